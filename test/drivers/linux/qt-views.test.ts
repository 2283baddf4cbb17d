import { afterAll, beforeAll, expect, test } from "vitest";
import { type Fixture, type Stage, startStage } from "./support.ts";

const foreground = { foreground: true, timeout: 30_000 };
let stage: Stage;
let app: Fixture;

beforeAll(async () => {
  stage = await startStage();
  app = await stage.fixture("files");
});
afterAll(() => stage.stop());

test("every icon in view is read, and no hidden column", async () => {
  const { text } = await app.call("snapshot");
  expect(text.split("out of view")[0].match(/listitem/g)).toHaveLength(7);
  expect(text).toContain('"Ann"');
  expect(text).not.toContain("Inner key");
});

test("the field that opens over an item is read, and takes text", async () => {
  expect((await app.call("click", { target: "menu:Edit > Rename" })).text).toMatch(
    /^verified.*\+ textbox e\d+ = "Ash"/s,
  );
  const reply = await app.call("type", { target: "list > textbox", text: "Alder", submit: true, ...foreground });
  expect(reply.status, reply.text).toBe("verified");
  expect(app.events()).toEqual([["renamed", "Alder"]]);
});

test("typing into an item is confirmed where the view then sorts it elsewhere", async () => {
  const reply = await app.call("type", { target: "Beech", text: "Yew", ...foreground });
  expect(reply.status, reply.text).toBe("verified");
  expect(app.events()).toEqual([["renamed", "Yew"]]);
});

test("a shortcut does not overtake the keys before it", async () => {
  await app.call("press", { target: "Notes", keys: "a b ctrl+k c ctrl+k", ...foreground });
  expect(app.events()).toEqual([
    ["kept", "ab"],
    ["kept", "c"],
  ]);
});

test("a number that the app takes only with Enter is said to wait for it", async () => {
  expect((await app.call("set", { target: "Page", value: 3 })).text).toContain("waits for Enter");
  expect(app.events()).toEqual([]);
  await app.call("type", { target: "Page", text: "3", submit: true, ...foreground });
  expect(app.events()).toEqual([["page", 3]]);
});

test("the app's own copy is evidence each time, and another program's is not", async () => {
  for (const _ of [1, 2])
    expect((await app.call("click", { target: "menu:Edit > Copy" })).text).toMatch(/^verified.*on the clipboard/s);
  const other = await stage.fixture("files");
  const [dead] = await Promise.all([
    app.call("click", { target: "menu:Edit > Nothing" }),
    other.call("click", { target: "menu:Edit > Copy" }),
  ]);
  expect(dead.status, dead.text).toBe("unverified");
});
