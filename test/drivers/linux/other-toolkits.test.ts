/** Whole jobs in GTK 2, Swing, wxWidgets and Firefox, each checked outside Deskhand. */
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import sharp from "sharp";
import { afterAll, beforeAll, expect, test } from "vitest";
import { FIXTURES, type Stage, startStage } from "./support.ts";

const PATIENT = { timeout: 60_000 };
let stage: Stage;

beforeAll(async () => {
  stage = await startStage({ config: { allowCommands: ["java"] } });
  const entries = join(stage.desktop.env.XDG_DATA_HOME, "applications");
  mkdirSync(entries);
  const commands = {
    Tasks: `java ${join(FIXTURES, "Tasks.java")}`,
    // Java ignores HOME, so the installed entry would use the real home's settings.
    jEdit: `jedit -noserver -nosplash -settings=${join(stage.folder, "jedit")} %F`,
  };
  for (const [name, exec] of Object.entries(commands)) {
    const entry = `[Desktop Entry]\nType=Application\nName=${name}\nExec=${exec}\n`;
    writeFileSync(join(entries, `${name.toLowerCase()}.desktop`), entry);
  }
});
afterAll(() => stage.stop());

function working(app: string) {
  const call = (verb: string, args: object = {}) => stage.deskhand.call(verb, { app, ...PATIENT, ...args });
  const done = async (verb: string, args: object = {}) => {
    const reply = await call(verb, args);
    expect(reply.status, reply.text).toBe("verified");
  };
  const shows = (text: string) => expect.poll(async () => (await call("snapshot")).text, PATIENT).toContain(text);
  return { call, done, shows };
}

test("open gives GIMP 2 a tree, and its plug-in's dialog is GIMP's", { timeout: 240_000 }, async () => {
  const { call, done, shows } = working("gimp");
  const [path, exported] = [join(stage.folder, "red.png"), join(stage.folder, "red.jpg")];
  await sharp({ create: { width: 64, height: 48, channels: 3, background: "red" } })
    .png()
    .toFile(path);
  await done("open", { path, timeout: 120_000 });
  await shows("[red]");
  await done("click", { target: "menu:File > Export As" });
  await shows('dialog "Export Image"');
  await call("set", { target: "dialog", value: exported, timeout: 10_000 });
  await shows('dialog "Export Image as JPEG"');
  await done("click", { target: 'button "Export"' });
  await expect.poll(async () => existsSync(exported) && (await sharp(exported).metadata()).format).toBe("jpeg");
});

test("open gives Swing a tree, whose combobox takes the real pointer", async () => {
  const { done, shows } = working("Tasks");
  await done("open");
  await shows('combobox "Priority"');
  await done("type", { target: "Title", text: "Plan" });
  await done("set", { target: "Priority", value: "High", foreground: true });
  await done("click", { target: "Save As" });
  await shows("File Name");
  const path = join(stage.folder, "tasks.txt");
  await done("set", { target: "dialog", value: path });
  await expect.poll(() => readFileSync(path, "utf8")).toBe("Plan High");
});

test("a Swing file dialog that has no owner is a dialog too", async () => {
  const { done, shows } = working("Tasks");
  await done("click", { target: "Export" });
  await shows("File Name");
  const path = join(stage.folder, "title.txt");
  await done("set", { target: "dialog", value: path });
  await expect.poll(() => readFileSync(path, "utf8")).toBe("Plan");
});

test("a Java app that a script starts keeps its name, and keys reach an editor that its tree lacks", async () => {
  const { done, shows } = working("jEdit");
  const path = join(stage.folder, "list.txt");
  writeFileSync(path, "");
  await done("open", { path });
  await shows("list.txt");
  const window = "jEdit - list.txt";
  await done("type", { window, text: "red apple", mode: "keys", foreground: true });
  await done("click", { window, target: "menu:File > Save" });
  expect(readFileSync(path, "utf8")).toContain("red apple");
});

test("a Java program that is started by its command has a tree too", async () => {
  await working("Tasks").call("window", { action: "quit" });
  const command = ["java", join(FIXTURES, "Tasks.java")];
  const { status, text } = await stage.deskhand.call("open", { command, ...PATIENT });
  expect(status, text).toBe("verified");
  await working("Tasks").shows("combobox");
});

test("in wxWidgets, Enter and a row's click are real, so they reach the app and not its default button", async () => {
  const app = await stage.fixture("sites");
  const mine = await stage.userWindow();
  const rename = { target: "textbox", text: "Backup", submit: true };
  expect((await app.call("type", rename)).code).toBe("needs-foreground");
  expect((await app.call("click", { target: "Work" })).code).toBe("needs-foreground");
  expect((await app.call("type", { ...rename, foreground: true })).status).toBe("verified");
  expect((await app.call("click", { target: "Work", foreground: true })).status).toBe("verified");
  expect(app.events()).toEqual([
    ["renamed", "Backup"],
    ["row", 1],
  ]);
  mine.child.kill();
  await app.end();
});

test("Firefox's form is filled in, and its other tabs hold nothing that a check finds", async () => {
  const sent: string[] = [];
  const server = createServer(({ url = "" }, response) => {
    if (url.startsWith("/sent")) sent.push(url);
    response.setHeader("content-type", "text/html");
    response.end(
      url === "/form"
        ? `<form action=/sent><label>Name <input name=name></label><button>Go on</button>
           <label>Size <select name=size><option>Small<option>Large</select></label></form>
           <details><summary>More</summary>Small print</details>
           <p style=text-align:center onclick="fetch('/sent-' + event.target.tagName)">Read the <a href=#>terms of sale</a> first</p>`
        : "<title>Behind</title><a href=/form>Link in another tab</a>",
    );
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const profile = join(stage.folder, "firefox");
  mkdirSync(profile);
  const preferences = {
    "network.dns.disabled": true,
    "browser.aboutwelcome.enabled": false,
    "browser.preonboarding.enabled": false,
    "datareporting.policy.dataSubmissionEnabled": false,
    "termsofuse.bypassNotification": true,
  };
  const lines = Object.entries(preferences).map(([name, value]) => `user_pref("${name}", ${value});`);
  writeFileSync(join(profile, "user.js"), lines.join("\n"));
  const args = ["--no-remote", "--profile", profile, `${origin}/form`, `${origin}/behind`];
  const { app, end } = await stage.launch("firefox-esr", args, 'textbox "Name"', { GNOME_ACCESSIBILITY: "1" });
  const { call, done, shows } = working(app);
  await shows('tab "Behind"');
  expect((await call("check", { target: "Link in another tab", timeout: 0 })).status).toBe("failed");
  expect((await call("snapshot")).text.match(/^ *document /gm)).toHaveLength(1);
  expect((await call("snapshot")).text).toMatch(/text "Read the"\n *link "terms of sale" e\d+\n *text "first"/);
  expect((await call("type", { target: 'textbox "Name"', text: "Ann" })).code).toBe("needs-foreground");
  await done("type", { target: 'textbox "Name"', text: "Ann", foreground: true });
  await done("set", { target: 'combobox "Size"', value: "Large" });
  await done("click", { target: "More", expect: { target: "Small print" } });
  await call("click", { target: "first", foreground: true });
  await expect.poll(() => sent.splice(0)).toEqual(["/sent-P"]);
  await call("click", { target: "Go on" });
  await expect.poll(() => sent).toEqual(["/sent?name=Ann&size=Large"]);

  // The browser's own switches are plain buttons until they are pressed.
  await done("type", { target: "combobox", text: "about:newtab", submit: true, foreground: true });
  await shows('button "Customize"');
  await done("click", { target: 'button "Customize"' });
  await shows('button "Wallpapers"');
  await done("click", { target: 'button "Wallpapers"', expect: { target: 'button "Wallpapers"', value: true } });
  await done("set", { target: 'button "Wallpapers"', value: false });
  await end();
  server.close();
});
