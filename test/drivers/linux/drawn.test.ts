/** A Tk form has no tree, so all of it goes by pixels. The app's own log is the truth. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Fixture, type Stage, startStage } from "./support.ts";

let stage: Stage;
let form: Fixture;

const act = (verb: string, args: object) => form.call(verb, { foreground: true, timeout: 60_000, ...args });
async function done(verb: string, args: object) {
  const reply = await act(verb, args);
  expect(reply.status, reply.text).toBe("verified");
  return reply.text;
}

beforeAll(async () => {
  stage = await startStage();
  form = await stage.fixture("tk_form");
});
afterAll(() => stage.stop());

test("an open list shows in the reply, the snapshot and the picture, and covers what is under it", async () => {
  expect(await done("click", { target: "Free" })).toContain("Enterprise");
  expect((await form.call("snapshot")).text).toMatch(/menu e\d+\n.*text "Team"/s);
  const { image, text } = await form.call("screenshot", { ocr: true });
  expect(text).toContain("Enterprise");
  // The window's own pixels are black where the list lies.
  expect((await sharp(image?.data).stats()).channels[0].mean).toBeGreaterThan(210);
  expect((await act("click", { target: "Submit" })).text).toMatch(/^refused \(covered\)/);
  await done("click", { target: "Enterprise" });
  await done("set", { target: "Plan", value: "Team" });
  expect(form.events()).toEqual([]);
});

test("text goes to the field beside its label and replaces what is there, or is refused", async () => {
  expect((await act("type", { text: "Lost" })).text).toMatch(/^refused.*already holds text/);
  expect((await act("type", { target: "Submit", text: "Lost" })).text).toMatch(/^refused.*no text field/);
  await done("type", { target: "Name", text: "Grace Hopper" });
  await done("type", { target: "Email", text: "grace@example.com" });
  await done("click", { target: "Submit" });
  expect(form.events()).toEqual([["Submit", ["Grace Hopper", "grace@example.com", "Team"]]]);
});

test("menu paths lead through a drawn menu bar, and its file dialog takes a path", async () => {
  await done("click", { target: "menu:Edit > Tidy" });
  await done("click", { target: "menu:File > Save As" });
  await expect.poll(async () => (await form.call("snapshot")).text).toContain("File name");
  const path = join(stage.folder, "signup.txt");
  await done("set", { target: "dialog", value: path });
  expect(form.events()).toEqual([
    ["Tidy", null],
    ["saved", path],
  ]);
});

test("an empty text area under its label takes text, and one that holds some is not replaced", async () => {
  await done("type", { target: "Remarks", text: "Add notes" });
  expect((await act("type", { target: "Remarks", text: "Lost" })).status).toBe("refused");
  await act("press", { keys: "enter" });
  expect(form.events()).toEqual([["remarks", "Add notes"]]);
});

test("Motif's menus are read, its caret proves nothing, and no word is taken for an icon", async () => {
  const path = join(stage.folder, "pets.txt");
  writeFileSync(path, "cat one\ndog cat\n");
  const { call, end } = await stage.launch("nedit", [path], "Search");
  const work = (verb: string, args: object) => call(verb, { foreground: true, timeout: 60_000, ...args });
  expect((await call("snapshot")).text).toContain('"dog cat"');
  for (let round = 0; round < 2; round++) expect((await work("press", { keys: "f11" })).status).toBe("unverified");
  for (const [verb, args] of [
    ["click", { target: "menu:Search > Replace" }],
    ["type", { target: "String to Find", text: "one" }],
    ["type", { target: "Replace With", text: "two", submit: true }],
    ["click", { target: "menu:File > Save" }],
  ] as const) {
    const reply = await work(verb, args);
    expect(reply.status, reply.text).toBe("verified");
  }
  expect(readFileSync(path, "utf8")).toBe("cat two\ndog cat\n");
  await end();
});
