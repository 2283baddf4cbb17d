import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, test, vi } from "vitest";
import { USER_EFFECT_MS } from "../../../native-helper/engine/timing.ts";
import { readRecipes, startRecording, stopRecording } from "../../../src/protocol/recipes.ts";
import { OPEN } from "../../support/agent.ts";
import { startBrowser, startSite } from "../../support/browser.ts";
import { useDesktop } from "../../support/stage.ts";
import { DESK, fileOf, record } from "../support.ts";

const { desktop, deskhand } = await useDesktop();

const run = (command: string, ...args: unknown[]) =>
  promisify(execFile)(command, args.map(String), { env: desktop.env });

/** The real pointer and keyboard, at a person's pace: nobody acts on what has not been on the screen for a moment. */
async function hand(...args: unknown[]) {
  await run("xdotool", ...args);
  await delay(700);
}
const typeText = (words: string) => hand("type", "--delay", 40, words);

async function replay(...words: string[]) {
  // Until then, what changes may be the effect of the person's last input.
  await delay(USER_EFFECT_MS);
  const { code, stdout } = await deskhand.cli("replay", ...words);
  expect(code, stdout).toBe(0);
}

test("a recording made in a page replays, without its password", { timeout: 180_000 }, async () => {
  const [browser, site] = await Promise.all([startBrowser({ headed: true, env: desktop.env }), startSite()]);
  try {
    const url = site.page(DESK);
    const tab = await browser.open(url);
    async function clickOn(selector: string) {
      const [x, y] = await tab.evaluate(`(({ x, y, width, height }) =>
        [screenX + (outerWidth - innerWidth) / 2 + x + width / 2, screenY + outerHeight - innerHeight + y + height / 2]
      )(document.querySelector("${selector}").getBoundingClientRect())`);
      await hand("mousemove", Math.round(x), Math.round(y), "click", 1);
    }
    const finish = await record(deskhand, browser.app, "page");
    await clickOn("#who");
    await typeText("Annx");
    await hand("key", "BackSpace", "Tab");
    await typeText("hunter2-marker");
    await hand("key", "Tab", "Down");
    await clickOn("#urgent");
    await clickOn("#add");
    await clickOn("#details");
    await clickOn("#ok");
    await clickOn("#message");
    await typeText("Hello there");
    await hand("key", "Return");
    await expect
      .poll(() => tab.evaluate("log"))
      .toEqual(["add Ann hunter2-marker Lima true", "details", "ok", "sent Hello there"]);
    expect(await finish()).toEqual([
      "open",
      'type textbox "Name" {{name}}',
      'type textbox "Password" {{password}}',
      'set combobox "City" {{city}}',
      'set checkbox "Urgent" true',
      'click button "Add"',
      'click button "Details"',
      'click button "OK"',
      'type textbox "Message" {{message}}',
    ]);
    expect(fileOf(deskhand, "page")).not.toMatch(/marker|Priscilla/);

    await replay("page", "name=Bo", "password=other");
    const { targetInfos } = await browser.send("Target.getTargets");
    const opened = targetInfos.find((each) => each.url === url && each.targetId !== tab.targetId);
    const log = await (await browser.attach(opened.targetId)).evaluate("log");
    expect(log).toEqual(["add Bo other Lima true", "details", "ok", "sent Hello there"]);
  } finally {
    await Promise.all([browser.stop(), site.stop()]);
  }
});

const LOCATE = join(import.meta.dirname, "../../fixtures/linux/locate.py");

async function startForm(file: string, name: string) {
  const path = join(desktop.env.DESKTOP_DIR, `${name}.log`);
  const child = desktop.launch("/usr/bin/python3", [
    join(import.meta.dirname, "../../fixtures/linux", file),
    "--log",
    path,
  ]);
  const events = () =>
    readFileSync(path, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  await expect
    .poll(async () => (await deskhand.call("check", { app: String(child.pid), target: "Add" })).status, {
      timeout: 60_000,
    })
    .toBe("ok");
  return {
    pid: String(child.pid),
    /** The log without each keystroke's own entry. */
    log: () =>
      events()
        .filter(({ event }) => !["ready", "page", "Name", "Secret"].includes(event))
        .map(({ event, value }) => `${event} ${value ?? ""}`.trim()),
    last: (name: string) => events().findLast(({ event }) => event === name)?.value,
    async click(role: string, label: string) {
      const locate = () => run("/usr/bin/python3", LOCATE, child.pid, role, label, "SCREEN");
      const { stdout } = await vi.waitFor(locate, { timeout: 30_000, interval: 200 });
      await hand("mousemove", ...stdout.trim().split(" "), "click", 1);
    },
    stop: () => Promise.all([once(child, "exit"), child.kill("SIGKILL")]),
  };
}

test("a recording made in a native app replays, and holds nothing from another app", { timeout: 180_000 }, async () => {
  const form = await startForm("gtk3.py", "taught");
  const finish = await record(deskhand, form.pid, "native");
  await form.click("push button", "Add");
  await form.click("text", "Name");
  await typeText("Ann Lee");
  await hand("key", "Return");
  await form.click("password text", "Secret");
  await hand("key", "ctrl+a");
  await typeText("typed-marker");
  await form.click("check box", "Agree");
  await form.click("combo box", "Colour");
  await form.click("menu item", "Blue");
  await form.click("menu", "Tools");
  await form.click("menu item", "Bump");
  await form.click("push button", "Ask");
  await form.click("push button", "Yes");
  const other = await startForm("qt.py", "other");
  await other.click("push button", "Add");
  await typeText("elsewhere");
  await other.stop();
  const done = ["Add", "submit Ann Lee", "Agree true", "Colour Blue", "Bump", "Ask", "answer 1"];
  await expect.poll(form.log).toEqual(done);
  expect(await finish()).toEqual([
    "open",
    'click button "Add"',
    'type textbox "Name" {{name}}',
    'type textbox "Secret" {{password}}',
    'set checkbox "Agree" true',
    'set combobox "Colour" {{colour}}',
    "click menu:Tools > Bump",
    'click button "Ask"',
    'click button "Yes"',
  ]);
  expect(fileOf(deskhand, "native")).not.toMatch(/marker|elsewhere/);
  await form.stop();

  const again = await startForm("gtk3.py", "replayed");
  await replay("native", "password=other", "colour=Green");
  expect([again.log(), again.last("Secret")]).toEqual([done.with(3, "Colour Green"), "other"]);
  await again.stop();
});

test("a recording is shown to the user, is the only one, and ends with whoever started it", async () => {
  const form = await startForm("gtk3.py", "shown");
  const [editor, starter] = [await deskhand.user(), await deskhand.user()];
  const shown = async () => (await editor.peer.request(readRecipes, null)).recording;
  await starter.peer.request(startRecording, { app: form.pid });
  expect(await shown()).toMatchObject({ client: "Test editor", steps: 0 });
  await expect(editor.peer.request(startRecording, { app: form.pid })).rejects.toThrow("another recording");
  expect(await editor.peer.request(stopRecording, { name: "../x" })).toMatchObject({ status: "refused" });
  expect(await shown()).toBeDefined();
  starter.peer.close();
  await expect.poll(shown).toMatchObject({ ended: true });
  await editor.peer.request(stopRecording, null);
  expect(await shown()).toBeUndefined();
  deskhand.configure({ denyApps: ["*"] });
  expect(await deskhand.cli("record", form.pid, "denied")).toMatchObject({ code: 2 });
  await form.stop();
});

/** Starts a real app and gives it the keyboard. */
async function startApp(command: string, ...args: string[]) {
  const child = desktop.launch(command, args);
  const app = String(child.pid);
  const ready = async () => (await deskhand.call("check", { app, target: "textbox" })).status;
  await expect.poll(ready, { timeout: 60_000 }).toBe("ok");
  await hand("search", "--sync", "--all", "--onlyvisible", "--pid", app, "--name", ".", "windowactivate", "--sync");
  return { app, stop: () => Promise.all([once(child, "exit"), child.kill("SIGKILL")]) };
}

test("Enter is a line break in an editor, and keys typed under a list of completions reach their field", {
  timeout: 180_000,
}, async () => {
  deskhand.configure(OPEN);
  const [first, second] = ["first.txt", "second.txt"].map((name) => join(desktop.env.DESKTOP_DIR, name));
  const { app, stop } = await startApp("mousepad", "--disable-server");
  const finish = await record(deskhand, app, "memo");
  await typeText("One");
  await hand("key", "Return");
  await typeText("Two");
  await hand("key", "ctrl+s");
  await deskhand.call("check", { app, target: 'textbox "Name"', timeout: 30_000 });
  await delay(500);
  await typeText(first);
  await hand("key", "Return");
  await expect.poll(() => existsSync(first)).toBe(true);
  expect(await finish()).toEqual(["open", "type textbox {{text}}", "press  ctrl+s", 'type textbox "Name:" {{name}}']);
  await deskhand.call("click", { app, target: "menu:File > New" });
  await replay("memo", `name=${second}`);
  await expect.poll(() => readFileSync(second, "utf8")).toBe("One\nTwo");
  await stop();
});

test("Enter that works out a sum is a submit, although the field has several lines", { timeout: 180_000 }, async () => {
  const { app, stop } = await startApp("gnome-calculator");
  const finish = await record(deskhand, app, "sum");
  await typeText("40+2");
  await hand("key", "Return");
  await deskhand.call("check", { app, target: "textbox", value: "42", timeout: 30_000 });
  await finish();
  await replay("sum", "text=50+7");
  expect((await deskhand.call("check", { app, target: "textbox", value: "57" })).status).toBe("ok");
  await stop();
});
