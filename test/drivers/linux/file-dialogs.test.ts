/** `set` gives a file dialog its path, whichever toolkit or process shows it. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { OPEN } from "../../support/agent.ts";
import { type Fixture, type Stage, startStage } from "./support.ts";

let stage: Stage;
let old: string;

beforeAll(async () => {
  stage = await startStage();
  old = join(stage.folder, "größe 1.txt");
  writeFileSync(old, "old");
});
afterAll(() => stage.stop());

async function ask(app: Fixture, button: string) {
  await app.call("click", { target: button, timeout: 30_000 });
  await expect.poll(async () => (await app.call("snapshot")).text, { timeout: 40_000 }).toMatch(/^ok: dialog/);
}

const choose = (app: Fixture, value: string) =>
  app.call("set", { target: "dialog", value, foreground: true, timeout: 40_000 });

test.each([
  ["GTK 3", { FIXTURE_KIND: "gtk3" }],
  ["GTK 4", { FIXTURE_KIND: "gtk4" }],
  ["Qt", { FIXTURE_KIND: "qt" }],
  ["the portal", { FIXTURE_KIND: "gtk3", GTK_USE_PORTAL: "1" }],
])("%s opens one file and saves another", async (_, env) => {
  const app = await stage.fixture("choosers", [], env);
  stage.deskhand.configure({ ...OPEN, allowApps: ["choosers"] });
  for (const [button, path] of [
    ["Load", old],
    ["Keep", join(stage.folder, "new.txt")],
  ]) {
    await ask(app, button);
    expect((await app.call("snapshot")).text).toContain('button "Cancel"');
    expect((await app.call("click", { target: button })).code).toBe("covered");
    expect((await choose(app, join(stage.folder, "missing/new.txt"))).text).toMatch(/^refused \(not-found\)/);
    const reply = await choose(app, path);
    expect(reply.status, reply.text).toBe("verified");
    await expect.poll(() => app.events()).toEqual([[button, path]]);
  }
  await app.end();
});

test("a question about replacing a file is shown, and is not taken for success", async () => {
  const app = await stage.fixture("choosers", [], { FIXTURE_KIND: "gtk3" });
  await ask(app, "Keep");
  expect((await choose(app, old)).text).toMatch(/^unverified.*already exists/s);
  expect(app.events()).toEqual([]);
  await app.end();
});

test("a path does not go into a field that the app has added, and the app's own button confirms it", async () => {
  const app = await stage.fixture("choosers", [], { FIXTURE_KIND: "gtk3" });
  // The toolbar's button has no name but its item's tooltip.
  await ask(app, "Unpack");
  const reply = await app.call("set", { target: "dialog", value: stage.folder, timeout: 40_000 });
  expect(reply.status, reply.text).toBe("verified");
  await expect.poll(() => app.events()).toEqual([["Unpack", [stage.folder, ""]]]);
  await app.end();
});

test("Qt's dialog in the background takes the path it is given, not the file that it had selected", async () => {
  const app = await stage.fixture("choosers", [], { FIXTURE_KIND: "qt" });
  const fresh = join(stage.folder, "fresh.txt");
  for (const [button, path] of [
    ["Load", old],
    ["Load", old],
    ["Keep", fresh],
  ]) {
    await ask(app, button);
    const mine = await stage.userWindow();
    if (path === fresh) await app.call("type", { target: "File name", text: old });
    const reply = await app.call("set", { target: "dialog", value: path, timeout: 40_000 });
    expect(reply.status, reply.text).toBe("verified");
    await expect.poll(() => app.events()).toEqual([[button, path]]);
    mine.child.kill();
  }
  await app.end();
});

test("a dialog with one field for the folder and one for the name is given each", async () => {
  stage.deskhand.configure(OPEN);
  const app = await stage.fixture("own_chooser");
  await ask(app, "Keep");
  const path = join(stage.folder, "drawing.png");
  const reply = await app.call("set", { target: "dialog", value: path, timeout: 40_000 });
  expect(reply.status, reply.text).toBe("verified");
  await expect.poll(() => app.events()).toEqual([["Keep", path]]);
  await app.end();
});
