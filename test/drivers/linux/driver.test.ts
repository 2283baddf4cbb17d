/** What no verb reaches by itself, asked of the driver directly. */
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { type Call, withCall } from "../../../native-helper/call.ts";
import type { App, UserInput, Window } from "../../../native-helper/drivers/driver.ts";
import { createLinuxDriver } from "../../../native-helper/drivers/linux/index.ts";
import { formatKeys } from "../../../src/protocol/keys.ts";
import { centre, type Rect, type UiNode, walk } from "../../../src/protocol/node.ts";
import { type Desktop, startDesktop } from "../../support/desktop.ts";
import { FIXTURES, PATIENTLY, PYTHON } from "./support.ts";

const driver = createLinuxDriver();
const ask = <T>(work: (call: Call) => Promise<T>) => withCall(40_000, work);
let desktop: Desktop;

function enter(env: Record<string, string | undefined>) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
}

async function run(command: string, ...args: string[]) {
  return (await promisify(execFile)(command, args, { env: desktop.env, maxBuffer: 1 << 24 })).stdout;
}

async function nodes(window: Window) {
  return [...walk(await ask((call) => driver.read(window, { scope: "view", limit: 5000, bounds: true }, call)))];
}

/** Starts a program, and waits until its window shows something of this name. */
async function start(command: string, args: string[], name: string) {
  const child = desktop.launch(command, args, { HOME: desktop.env.DESKTOP_DIR as string });
  return vi.waitFor(async () => {
    const app = (await ask((call) => driver.identify(child.pid as number, call))) as App;
    const [window] = (await ask((call) => driver.windows(app, call))) as [Window];
    const node = (await nodes(window)).find((each) => each.name === name) as UiNode;
    return { child, app, window, node, box: { ...(node.bounds as Rect) } };
  }, PATIENTLY);
}

const form = (toolkit: string) => start(PYTHON, ["-B", join(FIXTURES, `${toolkit}.py`)], "Add");

beforeAll(async () => {
  desktop = await startDesktop();
});
afterEach(async () => {
  await driver.dispose();
  vi.unstubAllEnvs();
});
afterAll(() => desktop.stop());

test("with no display it says so, and still knows a process", async () => {
  enter({
    DISPLAY: undefined,
    WAYLAND_DISPLAY: undefined,
    XDG_SESSION_TYPE: undefined,
    DBUS_SESSION_BUS_ADDRESS: undefined,
    XDG_RUNTIME_DIR: undefined,
    AT_SPI_BUS_ADDRESS: undefined,
  });
  await expect(ask((call) => driver.apps(call))).rejects.toMatchObject({
    code: "unavailable",
    message: expect.stringContaining("DISPLAY"),
  });
  expect(await ask((call) => driver.identify(process.pid, call))).toMatchObject({ pid: process.pid, running: true });
  const failed = (await ask((call) => driver.diagnose(call))).filter(({ status }) => status === "failed");
  expect(failed.map(({ fix }) => Boolean(fix))).toEqual([true, true, true, true, true]);
});

test("it connects again after the desktop has gone and another has come", async () => {
  const other = await startDesktop();
  enter(other.env);
  const statuses = async () => (await ask((call) => driver.diagnose(call))).slice(0, 5).map(({ status }) => status);
  expect(await statuses()).toEqual(["ok", "ok", "ok", "ok", "ok"]);
  await other.stop();
  enter(desktop.env);
  await expect.poll(statuses).toEqual(["ok", "ok", "ok", "ok", "ok"]);
});

test("two Python apps are two apps, and only the presses that go to one are reported", async () => {
  enter(desktop.env);
  const other = await form("qt");
  const { app, window, box, child } = await form("gtk3");
  expect([app, other.app].map(({ id, signer }) => [id, signer])).toEqual(
    ["gtk3", "qt"].map((id) => [id, join(FIXTURES, `${id}.py`)]),
  );
  const seen: UserInput[] = [];
  const stop = await ask((call) => driver.observe?.(app, (input) => seen.push(input), call) as Promise<() => void>);
  const focus = async (title: string) => {
    await run("xdotool", "search", "--name", title, "windowactivate", "--sync", "sleep", "0.5");
  };
  await focus("^Form Qt$");
  await run("xdotool", "type", "private");
  await focus("^Form GTK 3$");
  const point = { x: Math.round(centre(box).x), y: Math.round(centre(box).y) };
  const { x, y } = window.bounds as Rect;
  await run("xdotool", "mousemove", `${x + point.x}`, `${y + point.y}`, "click", "1", "key", "a", "B", "ctrl+z");
  await expect.poll(() => seen.length).toBe(4);
  stop();
  expect(seen[0]).toEqual({ kind: "click", window: window.id, point, button: "left", count: 1, modifiers: [] });
  expect(formatKeys(seen.flatMap((input) => (input.kind === "key" ? input.chord : [])))).toBe("a shift+b ctrl+z");
  for (const each of [child, other.child]) each.kill();
});

test("without X, as under Wayland, the bus works and the rest is refused with the reason", async () => {
  enter({ ...desktop.env, DISPLAY: undefined, XDG_SESSION_TYPE: "wayland" });
  const { window, node, child } = await form("gtk3");
  const click = { kind: "click" as const, at: { node }, button: "left" as const, count: 1, modifiers: [] };
  await ask(async (call) => (await driver.prepare(window, click, false, call)).send(call));
  await expect.poll(async () => (await nodes(window)).map(({ name }) => name)).toContain("Count 1");
  const refused: ((call: Call) => Promise<unknown>)[] = [
    (call) => driver.prepare(window, { ...click, button: "right" }, true, call),
    (call) => driver.prepare(window, { kind: "window", action: "raise" }, true, call),
    (call) => driver.capture(window, call),
    (call) => driver.captureArea({ x: 0, y: 0, width: 9, height: 9 }, call),
  ];
  for (const work of refused) await expect(ask(work)).rejects.toThrow(/^Wayland does not let/);
  child.kill();
});

test("the clipboard goes both ways, also when it is long", async () => {
  enter(desktop.env);
  const prelude =
    'import gi; gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"}); from gi.repository import Gdk, Gtk; board = Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD)\n';
  expect(await ask((call) => driver.readClipboard(call))).toBe("");
  for (const count of [1, 200_000]) {
    const text = "é🙂".repeat(count);
    await ask((call) => driver.writeClipboard(text, call));
    expect(driver.mustStay?.()).toBe(true);
    expect((await run(PYTHON, "-c", `${prelude}print(board.wait_for_text(), end="")`)) === text).toBe(true);
    const owner = desktop.launch(PYTHON, ["-c", `${prelude}board.set_text("ж" * ${count * 2}, -1); Gtk.main()`]);
    await expect.poll(() => driver.mustStay?.()).toBe(false);
    expect((await ask((call) => driver.readClipboard(call))) === "ж".repeat(count * 2)).toBe(true);
    owner.kill();
  }
});

test("a question is no app, is never allowed by a stray key, and goes when it is withdrawn", async () => {
  enter(desktop.env);
  const withdraw = new AbortController();
  const question = (signal: AbortSignal) => driver.ask?.("--Question", "<b>Allow</b> & go?", ["Deny", "Allow"], signal);
  const shown = async () =>
    (await run("xdotool", "search", "--sync", "--onlyvisible", "--name", "^--Question$")).trim();
  const first = question(withdraw.signal);
  const id = await shown();
  expect((await ask((call) => driver.apps(call))).map((app) => app.id).join()).not.toContain("zenity");
  await run("xdotool", "windowactivate", "--sync", id, "key", "Return", "space", "sleep", "0.3");
  withdraw.abort();
  expect([undefined, "Deny"]).toContain(await first);

  await expect.poll(() => run("xdotool", "search", "--name", "^--Question$").catch(() => "")).toBe("");
  const second = question(new AbortController().signal);
  const next = await shown();
  const [, width, height] = /(\d+)x(\d+)/.exec(await run("xdotool", "getwindowgeometry", next)) ?? [];
  await run(
    "xdotool",
    "sleep",
    "0.5",
    "mousemove",
    "--window",
    next,
    `${Number(width) - 40}`,
    `${Number(height) - 22}`,
    "click",
    "1",
  );
  expect(await second).toBe("Allow");
});

test("a browser's window has the address of its front tab, and one identity before and after it starts", async () => {
  enter(desktop.env);
  const page = join(desktop.env.DESKTOP_DIR as string, "page.html");
  writeFileSync(
    page,
    "<label>Key <input type=password value=hunter2></label><button onclick=\"textContent='Done'\">Go</button><textarea></textarea>",
  );
  const url = pathToFileURL(page).href;
  const quiet = [
    "--no-sandbox",
    "--no-first-run",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
  ];
  const { app, window, node, child } = await start(
    "chromium",
    [...quiet, `--user-data-dir=${page}.profile`, url, `${url}?second`],
    "Go",
  );
  const { id, signer } = (await ask((call) => driver.locate("chromium", call))) as App;
  expect(app).toMatchObject({ id, signer, traits: ["browser"] });
  const address = async () => (await ask((call) => driver.windows(app, call)))[0]?.url;
  expect(await address()).toBe(url);
  expect(JSON.stringify(await nodes(window))).not.toContain("hunter2");
  await ask(async (call) =>
    (
      await driver.prepare(
        window,
        { kind: "click", at: { node }, button: "left", count: 1, modifiers: [] },
        false,
        call,
      )
    ).send(call),
  );
  await expect.poll(async () => (await nodes(window)).map(({ name }) => name)).toContain("Done");
  // Tab would leave the field, and the space would press whatever comes next.
  const area = (await nodes(window)).find(({ multiline }) => multiline);
  const typing = { kind: "type" as const, node: area, text: "a\t ", mode: "keys" as const };
  await expect(ask((call) => driver.prepare(window, typing, true, call))).rejects.toThrow("would submit or leave");
  await run("xdotool", "key", "ctrl+2");
  await expect.poll(address).toBe(`${url}?second`);
  child.kill();
}, 120_000);
