/** Apps that we did not write, used as a new user would. */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Reply } from "../../support/agent.ts";
import { FIXTURES, PYTHON, type Stage, startStage } from "./support.ts";

const TEXT = "Grüße Мир 你好 🙂\nzweite Zeile";
let stage: Stage;

beforeAll(async () => {
  stage = await startStage();
});
afterAll(() => stage.stop());

async function verified(replying: Promise<Reply>) {
  const reply = await replying;
  expect(reply.status, reply.text).toBe("verified");
  return reply.text;
}

async function holds(replying: Promise<Reply>) {
  const reply = await replying;
  expect(reply.status, reply.text).toBe("ok");
}

test.each([
  ["mousepad", "Name"],
  ["featherpad", "File name"],
])("%s saves non-ASCII text through its menu and its file dialog", async (program, field) => {
  const { call, end } = await stage.launch(program, [], "textbox");
  const path = join(stage.folder, `${program} größe мир.txt`);
  const before = await stage.userState();
  const [, editor] = /^ *textbox (e\d+)/m.exec((await call("snapshot")).text) ?? [];

  await verified(call("type", { target: editor, text: TEXT }));
  expect(
    await verified(call("click", { target: "menu:File > Save As", expect: { target: field, timeout: 20_000 } })),
  ).toContain("+ dialog");
  await verified(call("type", { target: field, text: path }));
  // GTK enables the button a moment after the name has changed.
  await expect.poll(async () => (await call("snapshot", { target: 'button "Save"' })).text).not.toContain("disabled");
  await verified(call("click", { target: 'button "Save"' }));
  await expect.poll(() => readFileSync(path, "utf8").trimEnd()).toBe(TEXT);

  await holds(call("check", { target: "dialog", absent: true, timeout: 15_000 }));
  await verified(call("type", { target: editor, text: "ß", mode: "replace" }));
  await verified(call("press", { keys: "cmd+s" }));
  await expect.poll(() => readFileSync(path, "utf8").trimEnd()).toBe("ß");
  expect((await stage.userState()).pointer).toBe(before.pointer);
  await end();
});

test("each kind of control in gtk3-widget-factory can be worked", async () => {
  const { call, end } = await stage.launch("gtk3-widget-factory", [], "checkbutton");
  const mine = await stage.userWindow();
  const before = await stage.userState();
  // biome-ignore format: a table
  const steps: [verb: string, args: object, shows: string][] = [
    ["type", { target: "Click icon to change mode", text: "é日" }, '= "é日"'],
    ["set", { target: "combobox #1", value: "Mickey Mouse" }, '= "Mickey Mouse"'],
    ["set", { target: "combobox #1", value: "Goofy" }, '= "Goofy"'],
    ["set", { target: "combobox #3", value: "Right" }, '= "Right"'],
    ["set", { target: "spinbutton #1", value: 7 }, '= "7"'],
    ["act", { target: "spinbutton #1", action: "decrement" }, '= "6"'],
    ["click", { target: 'checkbox "checkbutton" #2' }, "checked"],
    ["click", { target: 'radio "radiobutton" #2' }, "checked"],
    ["click", { target: 'button "togglebutton" #1' }, "checked"],
    ["set", { target: "switch #1", value: true }, "checked"],
    ["set", { target: "slider #1", value: 75 }, '= "75"'],
    ["click", { target: 'cell "Otto"' }, "selected"],
    ["click", { target: 'tablist #2 > tab "page 3"' }, "selected"],
    ["type", { target: "textbox #6", text: "\nEnde", mode: "append" }, "textbox"],
    ["scroll", { target: "textbox #6", direction: "down" }, "the scroll bar moved"],
    ["click", { target: 'button "Menu"', expect: { target: "Dark Theme" } }, "Dark Theme"],
    ["click", { target: 'button "Menu"' }, "unchecked"],
    ["click", { target: 'radio "Page 2"' }, "checked"],
    ["act", { target: "Expander", action: "collapse" }, "Expander"],
    ["click", { target: 'radio "Page 3"' }, "checked"],
    ["click", { target: 'listitem "Address"' }, "selected"],
    ["act", { target: 'row "Charles Martel"', action: "collapse" }, '- row "Pepin of Herstal"'],
    ["act", { target: 'row "Charles Martel"', action: "expand" }, 'row "Pepin of Herstal"'],
  ];
  for (const [verb, args, shows] of steps) {
    const { target } = args as { target: string };
    await holds(call("check", { target, timeout: 15_000 }));
    expect(await verified(call(verb, args)), target).toContain(shows);
  }
  expect(await stage.userState()).toEqual(before);

  await verified(call("click", { target: 'radio "Page 2"' }));
  await holds(call("check", { target: "Inform", timeout: 15_000 }));
  expect(await verified(call("click", { target: "Inform", expect: { target: "dialog", timeout: 20_000 } }))).toContain(
    "+ dialog",
  );
  mine.child.kill();
  await end();
});

test("an installed app is opened with a file, and the user keeps the focus", async () => {
  const mine = await stage.userWindow();
  const path = join(stage.folder, "--help $(touch x); 'a'.txt");
  writeFileSync(path, "from disk");
  const opened = await stage.deskhand.call("open", { app: "Mousepad", path, timeout: 60_000 });
  try {
    expect(opened.status, opened.text).toBe("verified");
    await holds(stage.deskhand.call("check", { app: "mousepad", target: "from disk", timeout: 15_000 }));
    expect((await stage.userState()).active).toBe(mine.id);
  } finally {
    await verified(stage.deskhand.call("window", { app: "Mousepad", action: "quit" }));
  }
  expect((await stage.deskhand.call("open", { app: "touch" })).code).toBe("no-app");
});

test("a misspelt name is answered with those of listed apps that are offered", async () => {
  const folder = join(stage.desktop.env.XDG_DATA_HOME as string, "applications");
  mkdirSync(folder, { recursive: true });
  const entries = {
    Abacus: "Exec=true",
    "Abacus Vault": "Exec=false\nCategories=Security;",
    "Abacus Agent": "Exec=yes\nNoDisplay=true",
  };
  for (const [name, rest] of Object.entries(entries))
    writeFileSync(join(folder, `${name}.desktop`), `[Desktop Entry]\nType=Application\nName=${name}\n${rest}\n`);
  const suggested = async () => (await stage.deskhand.call("open", { app: "Abakus" })).text.match(/"Abacus[^"]*"/g);
  await expect.poll(suggested).toEqual(['"Abacus"']);
});

test("open waits for the window that follows a splash screen", async () => {
  const entries = join(stage.desktop.env.XDG_DATA_HOME, "applications");
  mkdirSync(entries, { recursive: true });
  const exec = `${PYTHON} ${join(FIXTURES, "splash.py")}`;
  writeFileSync(join(entries, "books.desktop"), `[Desktop Entry]\nType=Application\nName=Books\nExec=${exec}\n`);
  // Entries are looked for again only after a moment.
  await expect.poll(async () => (await stage.deskhand.call("open", { app: "Bookz" })).text).toContain("Books");
  expect(await verified(stage.deskhand.call("open", { app: "Books" }))).toContain('showing window "Ledger"');
});
