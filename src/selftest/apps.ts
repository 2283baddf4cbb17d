/** The steps against the system's calculator and a scratch document in its text editor. */
import { readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Point } from "../protocol/node.ts";
import { shows, type Trial } from "./trial.ts";

export interface Profile {
  calculator: string;
  /** The targets of its buttons. */
  buttons: Record<"clear" | "times" | "equals", string>;
  editor: string;
  /** On a Mac each document has a window to itself, and keys reach an app in the background. */
  mac: boolean;
}

export const PROFILES = {
  // The identifiers are the same in every language.
  darwin: {
    calculator: "com.apple.calculator",
    buttons: { clear: "AllClear", times: "Multiply", equals: "Equals" },
    editor: "com.apple.TextEdit",
    mac: true,
  },
  linux: {
    calculator: "gnome-calculator",
    buttons: { clear: "C", times: "×", equals: "=" },
    editor: "mousepad",
    mac: false,
  },
} satisfies Record<string, Profile>;

const MARKER = "Deskhand checks itself";
const AWKWARD = "y-z & a|b Grüße Мир 你好 🙂";
const DIGITS = "40 96";
const SAMPLES = 5;
const SAVE_POLLS = 30;
const SAVE_POLL_MS = 100;

async function isRunning(trial: Trial, app: string): Promise<boolean> {
  return (await trial.subject.call("apps", { app })).code !== "no-app";
}

async function timeReads(trial: Trial, app: string): Promise<void> {
  const times: number[] = [];
  while (times.length < SAMPLES) {
    const { status, ms } = await trial.subject.call("snapshot", { app, timeout: 2_000 });
    if (status !== "ok") return trial.note("latency", "Snapshot", "fail", `a snapshot was ${status}`);
    times.push(ms);
  }
  trial.note("latency", "Snapshot", "seen", `median of ${SAMPLES}`, times.sort((a, b) => a - b)[SAMPLES >> 1]);
}

export async function tryCalculator(trial: Trial, { calculator: app, buttons, mac }: Profile): Promise<void> {
  if (await isRunning(trial, app))
    return trial.note(
      "background",
      "Calculator",
      "not run",
      "it is open and may hold your numbers; quit it and run this again",
    );
  if (!(await trial.step("frameworks", "Open the calculator, with a window", "open", { app, timeout: 20_000 }))) return;
  const button = (name: string): string => `button ${JSON.stringify(name)}`;
  // It may come back with the number that it last showed.
  await trial.subject.call("click", { app, target: button(buttons.clear) });
  for (const name of ["1", "2", buttons.times, "3", "4", buttons.equals]) {
    await trial.step("background", `Press ${name}`, "click", { app, target: button(name) });
  }
  await trial.step("background", "It shows 408", "check", { app, target: '"408"', timeout: 2_000 });
  await timeReads(trial, app);
  await trial.step(
    "background",
    "A missing control is refused",
    "click",
    { app, target: "No such control" },
    { want: "refused" },
  );
  // Holding a button has no accessibility action, so it goes by the pointer. This is the hold of a plain click.
  const held = { app, target: button("7"), duration: 30 };
  if (mac) await trial.step("background", "A click posted to the app", "click", held, { want: "any" });
  await trial.step("foreground", "A click with the real pointer", "click", { ...held, foreground: true });
  await trial.step("foreground", "A key on the real keyboard", "press", { app, keys: "5", foreground: true });
  await trial.step("cleanup", "Quit the calculator", "window", { app, action: "quit" });
}

async function fileFault(path: string, text: string): Promise<string | undefined> {
  for (let poll = 0; poll < SAVE_POLLS; poll++) {
    if ((await readFile(path, "utf8")).includes(text)) return undefined;
    await delay(SAVE_POLL_MS);
  }
  return "the file on disk does not hold the text";
}

/** As when the user's editor is in full screen, which `fullScreen` stands for: the calculator opens on another Space. */
async function tryFromFullScreen(trial: Trial, fullScreen: object, app: string): Promise<void> {
  if (await isRunning(trial, app)) return;
  const any = { want: "any" } as const;
  await trial.step("displays", "Go to that Space", "window", { ...fullScreen, action: "raise" }, any);
  await trial.step("displays", "Open the calculator from there", "open", { app, timeout: 20_000 }, any);
  await trial.step("displays", "Read it from there", "snapshot", { app }, any);
  await trial.step("displays", "Raise it", "window", { app, action: "raise" }, any);
  await trial.step("displays", "It can be read once raised", "check", { app, target: 'button "7"', timeout: 3_000 });
  await trial.step("cleanup", "Quit the calculator again", "window", { app, action: "quit" });
}

async function tryWindow(
  trial: Trial,
  place: { app: string; window: string },
  corners: Point[],
  mac: boolean,
): Promise<void> {
  for (const [i, { x, y }] of corners.entries()) {
    await trial.step("displays", `Move to display ${i + 1}`, "window", {
      ...place,
      action: "move",
      x: x + 120,
      y: y + 120,
    });
    await trial.step("displays", `Capture on display ${i + 1}`, "screenshot", place);
  }
  if (await trial.step("displays", "Minimize", "window", { ...place, action: "minimize" })) {
    await trial.step("displays", "Read while minimized", "snapshot", place, { want: "any" });
    await trial.step("displays", "Capture while minimized", "screenshot", place, { want: "any" });
    await trial.step("displays", "Raise", "window", { ...place, action: "raise", foreground: true });
  }
  if (!mac) return;
  // A full-screen window has a Space to itself, and focus then goes back to an app on the first one.
  const toggle = { ...place, keys: "ctrl+cmd+f", foreground: true };
  if (!(await trial.step("displays", "Go to a Space of its own", "press", toggle, { want: "any" }))) {
    return trial.note("displays", "Another Space", "not run", "the window was not seen to go there");
  }
  await trial.step("displays", "Read in that Space", "snapshot", place, { want: "any" });
  await trial.step("displays", "Capture in that Space", "screenshot", place, { want: "any" });
  await tryFromFullScreen(trial, place, PROFILES.darwin.calculator);
  await trial.step("displays", "Come back from it", "press", toggle, { want: "any" });
}

/** `corners` are those of the displays. */
export async function tryEditor(
  trial: Trial,
  { editor: app, mac }: Profile,
  scratch: string,
  corners: Point[],
): Promise<void> {
  const wasRunning = await isRunning(trial, app);
  if (wasRunning && !mac)
    return trial.note("keys", "Text editor", "not run", "it is open with your documents; quit it and run this again");
  const path = join(scratch, `${basename(scratch)}.txt`);
  // Without the byte order mark TextEdit would guess the encoding, and might not be able to save what is typed.
  await writeFile(path, `${mac ? "\ufeff" : ""}${MARKER}\n`);
  if (!(await trial.step("frameworks", "Open a scratch document", "open", { app, path, timeout: 20_000 }))) return;
  // Every step names the window, so that none can reach another document.
  const place = { app, window: basename(scratch) };
  const field = { ...place, target: "textbox" };
  await trial.step("frameworks", "Read it", "snapshot", place, { fault: shows(MARKER) });
  await trial.step(
    "capture",
    "Its picture shows its text",
    "screenshot",
    { ...place, ocr: true, timeout: 20_000 },
    { fault: shows("checks") },
  );
  await trial.step("background", "Write text", "type", { ...field, text: `${AWKWARD}\n`, mode: "append" });
  if (mac)
    await trial.step(
      "keys",
      "Keys posted to the app",
      "type",
      { ...field, text: `1 ${AWKWARD}\n`, mode: "keys" },
      { want: "any" },
    );
  const press = (name: string, text: string, limit?: "unsupported"): Promise<unknown> =>
    trial.step("keys", name, "type", { ...field, text: `2 ${text}`, mode: "keys", foreground: true }, { limit });
  // KDE on Wayland takes only the keys that the layout has.
  const typed = (await press("Keys on the real keyboard", AWKWARD, mac ? undefined : "unsupported")) ? AWKWARD : DIGITS;
  if (typed === DIGITS) await press("Keys that every layout has", DIGITS);
  await trial.step("background", "Write a long text", "type", { ...field, text: "\nline".repeat(300), mode: "append" });
  await trial.step("background", "Scroll down", "scroll", { ...field, direction: "down" }, { want: "any" });
  await trial.step("background", "Scroll up", "scroll", { ...field, direction: "up" }, { want: "any" });
  if (mac)
    await trial.step(
      "background",
      "A shortcut through its menu item",
      "press",
      { ...place, keys: "cmd+s" },
      { want: "any" },
    );
  await trial.step(
    "foreground",
    "Save by shortcut",
    "press",
    { ...place, keys: "cmd+s", foreground: true },
    { want: "any" },
  );
  const unsaved = await fileFault(path, `2 ${typed}`);
  trial.note("keys", "The saved file holds what was typed", unsaved ? "fail" : "pass", unsaved ?? "read from disk");
  if (mac) {
    const source = `on run argv\n  tell application id "${app}" to count windows\n  return item 1 of argv\nend run`;
    await trial.step(
      "entitlements",
      "An Apple event, if you allow it",
      "script",
      { ...place, language: "applescript", source, args: [AWKWARD] },
      { want: "any", fault: shows(AWKWARD) },
    );
  }
  await tryWindow(trial, place, corners, mac);
  await trial.step("cleanup", "Close the document", "window", { ...place, action: "close" });
  if (!wasRunning && (await isRunning(trial, app)))
    await trial.step("cleanup", "Quit the editor", "window", { app, action: "quit" });
}
