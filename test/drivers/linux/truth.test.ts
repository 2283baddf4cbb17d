/** Input that could wipe text or go astray, and requests that an app only seems to obey. */
import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { FIXTURES, PYTHON, startStage, TOOLKITS } from "./support.ts";

const foreground = true;
const stage = await startStage();
afterAll(() => stage.stop());

test.each(TOOLKITS)("%s: keys for a field without the focus are added to its text", async (toolkit) => {
  const form = await stage.fixture(toolkit);
  const leave = () => form.call("type", { target: "Short", text: "a", mode: "keys", foreground });
  const held = () => form.events().findLast(([event]) => event === "Name")?.[1];
  await leave();
  await form.call("type", { target: "Name", text: "Quarterly report" });
  const typed = await form.call("type", { target: "Name", text: " v2", mode: "keys", foreground });
  expect([typed.status, held()], typed.text).toEqual(["verified", "Quarterly report v2"]);
  await leave();
  await form.call("press", { target: "Name", keys: "backspace", foreground });
  expect(held()).toBe("Quarterly report v");
  await leave();
  await form.call("act", { target: "Name", action: "focus", foreground });
  await form.call("press", { keys: "backspace", foreground });
  expect(held()).toBe("Quarterly report ");
  await leave();
  await form.call("type", { target: "Name", text: "Annual" });
  await form.call("type", { target: "Name", text: " plan", mode: "keys" });
  expect(held()).toBe("Annual plan");
  await form.end();
});

test("typing stops when the person clicks another field, and none of it lands there", async () => {
  const app = await stage.fixture("inbox");
  const window = await stage.run("xdotool", "search", "--onlyvisible", "--name", "^Inbox$");
  for (let round = 0; round < Number(process.env.INTERRUPTIONS ?? 3); round++) {
    const text = `${round} ${"abcdefghij".repeat(300)}`;
    const typing = app.call("type", { target: "To", text, mode: "keys", foreground, timeout: 60_000 });
    await expect.poll(() => app.events().some(([event]) => event === "To"), { interval: 5 }).toBe(true);
    await stage.run("xdotool", "mousemove", "--window", window, "200", "323", "click", "1");
    expect((await typing).text).toMatch(/^unverified \(user-active\): the user took over after \d+ of \d+ keys/);
    await expect
      .poll(async () => (await app.call("snapshot")).text)
      .toMatch(/"Subject" e\d+ = "Quarterly report" focused/);
    await app.call("type", { target: "To", text: "" });
    expect(app.events().filter(([event]) => event === "Subject")).toEqual([]);
  }
  await app.end();
});

test("a tree that hangs gives way to pixels and keys, is no evidence, and comes back", async () => {
  const app = await stage.fixture("stalling");
  const slowly = { foreground, timeout: 50_000 };
  const stalled = await app.call("press", { keys: "s", ...slowly });
  expect(stalled.text).toContain("stopped answering");
  expect(stalled.text).not.toMatch(/^[-+~] /m);
  expect((await app.call("snapshot", { timeout: 50_000 })).text).toMatch(
    /stopped answering[\s\S]*"Store".*from pixels/,
  );
  expect((await app.call("check", { target: 'button "Store"', absent: true })).text).toMatch(
    /^refused[\s\S]*not answering/,
  );
  expect((await app.call("screenshot")).text).toContain("blacked out: a password");
  expect((await app.call("click", { target: "Store", ...slowly })).status).toBe("verified");
  await app.call("click", { target: "Resume", ...slowly });
  expect(app.events()).toEqual(["Stall", "Store", "Resume"].map((name) => [name, null]));
  await expect.poll(async () => (await app.call("snapshot")).text).toContain('button "Store"');
  await app.end();
}, 150_000);

test.each(["5", "6"])("Qt %s: a cell takes text, unless it opens no editor", async (version) => {
  const app = await stage.fixture("stock", [], { FIXTURE_QT: version });
  const type = async (target: string, text: string, more = {}) =>
    (await app.call("type", { target, text, foreground, timeout: 30_000, ...more })).text;
  expect(await type("Nails", "Tacks", { foreground: false })).toMatch(/^refused \(needs-foreground\)/);
  expect(await type("Nails", "Tacks", { submit: true })).toMatch(/^verified/);
  expect(await type("Tacks", " Ø2", { mode: "append" })).toMatch(/^verified/);
  expect(await type("12", "40")).toMatch(/^verified/);
  expect(await type('row "Glue" > cell #3', "dry")).toMatch(/^verified/);
  expect(await type("Glue", "Tape")).toMatch(/^unverified.*opened no text field/);
  expect(await type("7", "many")).not.toMatch(/^verified/);
  expect(app.events()).toEqual(["Tacks", "Tacks Ø2", "40", "dry"].map((text) => ["changed", text]));
  await app.end();
});

test("text with no target does not go to a toolbar's only field when a drawn document may be meant", async () => {
  const draft = await stage.fixture("draft");
  const mine = await stage.userWindow();
  const { text } = await draft.call("type", { text: "Dear Ann", foreground });
  expect(text).toMatch(/^refused \(not-found\)[\s\S]*textbox e\d+\s+canvas e\d+/);
  expect(draft.events()).toEqual([]);
  mine.child.kill();
  await draft.end();
});

test("an app that hides in the tray has not quit", async () => {
  const [hiding, leaving] = await Promise.all([stage.fixture("inbox", [], { TRAY: "1" }), stage.fixture("inbox")]);
  expect((await hiding.call("window", { action: "quit" })).text).toMatch(/^unverified \(still-running\).*still runs/);
  expect(hiding.child.exitCode).toBe(null);
  expect((await leaving.call("window", { action: "quit", timeout: 30_000 })).status).toBe("verified");
  await hiding.end();
});

test("a file that the launcher ignores is not opened, whether the app starts or runs already", async () => {
  const [folder, launcher, path] = [
    join(stage.desktop.env.XDG_DATA_HOME as string, "applications"),
    join(stage.folder, "deaf-reader"),
    join(stage.folder, "minutes.txt"),
  ];
  mkdirSync(folder, { recursive: true });
  writeFileSync(path, "text");
  writeFileSync(
    launcher,
    `#!${PYTHON} -B\nimport os, runpy, sys\nif os.path.exists("${launcher}.on"): sys.exit()\nopen("${launcher}.on", "w")\n` +
      `sys.argv[1:] = []\nsys.path.append("${FIXTURES}")\nrunpy.run_path("${FIXTURES}/inbox.py")\n`,
  );
  chmodSync(launcher, 0o755);
  writeFileSync(join(folder, "deaf.desktop"), `[Desktop Entry]\nType=Application\nName=Deaf\nExec=${launcher} %f\n`);
  const open = async () => (await stage.deskhand.call("open", { app: "Deaf", path })).text;
  try {
    await expect.poll(open, { timeout: 40_000 }).toMatch(/^(un)?verified/);
    expect(await open()).toMatch(/^unverified \(no-effect\).*no window names the file/);
    await stage.deskhand.call("window", { app: "Deaf", action: "quit" });
    await stage.run("rm", `${launcher}.on`);
    expect(await open()).toMatch(/^unverified \(no-effect\).*no window names the file/);
  } finally {
    await stage.deskhand.call("window", { app: "Deaf", action: "quit" });
  }
});

test.each(TOOLKITS)(
  "%s: a key that moves the caret or selects is confirmed, and one that cannot is not",
  async (toolkit) => {
    const form = await stage.fixture(toolkit);
    await form.call("type", { target: "Name", text: "Ann", mode: "keys", foreground });
    const press = async (keys: string) => (await form.call("press", { keys, foreground })).text;
    expect(await press("home")).toMatch(/^verified.*the caret or the selection moved/s);
    expect(await press("home")).toMatch(/^unverified/);
    expect(await press("shift+end")).toMatch(/^verified/);
    await form.end();
  },
);

test("a document's page is read as text, and a tool is found without its key", async () => {
  const app = await stage.fixture("viewer");
  expect((await app.call("snapshot")).text).toContain('text "Total due: 42"');
  await app.call("click", { target: "Box" });
  expect(app.events()).toEqual([["Box (R)", null]]);
  await app.end();
});

test("a popover goes with the input that closes it, not with the next", async () => {
  const app = await stage.fixture("viewer");
  await app.call("click", { target: "More", expect: { target: "Zoom" } });
  expect((await app.call("press", { keys: "escape", foreground })).text).toContain("- dialog");
  expect((await app.call("click", { target: "Box" })).status).toBe("unverified");
  await app.end();
});

test("a second search of a long table finds what has changed out of view since the first", async () => {
  const app = await stage.fixture("ledger");
  for (const [change, count] of [
    ["Edit", 2],
    ["Replace", 3],
    ["Reload", 2],
  ]) {
    await app.call("snapshot", { find: "Entry 200" });
    await app.call("click", { target: change });
    const reply = await app.call("check", { target: 'cell "Entry 200"', count, timeout: 0 });
    expect(reply.status, reply.text).toBe("ok");
  }
  await app.end();
});

test("a Qt widget that is given the id of one that has gone is read as itself", async () => {
  const app = await stage.fixture("swap");
  await app.call("click", { target: "Next", expect: { target: "Loading", timeout: 20_000 } });
  await app.call("click", { target: "Next", expect: { target: "Title", timeout: 20_000 } });
  expect((await app.call("type", { target: 'textbox "Title"', text: "Notes" })).status).toBe("verified");
  expect(app.events()).toEqual([["title", "Notes"]]);
  await app.end();
});

test("a row that is clicked in a window behind is said not to be current, and with foreground it is", async () => {
  const app = await stage.fixture("ledger");
  const mine = await stage.userWindow();
  expect((await app.call("click", { target: "Entry 2" })).text).toContain("click with foreground");
  expect((await app.call("click", { target: "Entry 3", foreground })).status).toBe("verified");
  expect(app.events().at(-1)).toEqual(["current", "3"]);
  mine.child.kill();
  await app.end();
});

test("keys with no target go to the drawn part that has the focus, and never to a button", async () => {
  const draft = await stage.fixture("draft");
  const mine = await stage.userWindow();
  const keys = { text: "a b", mode: "keys", foreground };
  expect((await draft.call("type", keys)).text).toMatch(/^refused.*the focus is on button "Write"/);
  await draft.call("press", { keys: "shift+tab", foreground });
  await draft.call("type", keys);
  expect(draft.events()).toEqual([..."a b"].map((char) => ["key", char]));
  mine.child.kill();
  await draft.end();
});
