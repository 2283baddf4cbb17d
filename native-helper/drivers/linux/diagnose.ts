import { messageOf } from "../../../src/protocol/errors.ts";
import { plural } from "../../../src/protocol/text.ts";
import type { Call } from "../../call.ts";
import type { Diagnosis } from "../driver.ts";
import { dialogProgram } from "./ask.ts";
import { isSwitchedOn } from "./atspi/session.ts";
import { type Desktop, onWayland } from "./desktop.ts";
import { desktopName } from "./wayland/environment.ts";
import { describeClipboard } from "./wayland/kde/clipboard.ts";
import { describeEntry } from "./wayland/kde/install.ts";
import { describePortal } from "./wayland/portal.ts";
import { captureScreen } from "./x11/capture.ts";
import { readKeymap } from "./x11/keyboard.ts";
import { managerName } from "./x11/windows.ts";

export const SWITCH = "Accessibility in Qt apps and browsers";
export const EXTENSION = "GNOME Shell extension";
export const ENTRY = "KDE desktop entry";
const [WINDOWS, CAPTURE, INPUT] = ["Windows", "Screen capture", "Real pointer and keyboard"];
const TRY_MS = 3000;

async function attempt(name: string, fix: string, work: () => Promise<string>, call: Call): Promise<Diagnosis> {
  try {
    return { name, status: "ok", detail: await call.within(TRY_MS, work) };
  } catch (error) {
    return { name, status: "failed", detail: messageOf(error), fix };
  }
}

function onWaylandDesktop(desktop: Desktop, call: Call): (Promise<Diagnosis> | Diagnosis)[] {
  const name = desktopName();
  if (!name) {
    const detail = "under Wayland this needs GNOME or KDE, and elsewhere reaches only apps that run through XWayland";
    const fix = "Targets by name work without it. For the rest, log in to GNOME, to KDE Plasma or to an X11 session.";
    return [WINDOWS, CAPTURE, INPUT].map((each) => ({ name: each, status: "failed", detail, fix }));
  }
  const windows = async (): Promise<string> => {
    const compositor = await desktop.compositor.get();
    return `${compositor.name} shows ${plural((await compositor.state()).windows.length, "window")}`;
  };
  const input = attempt(INPUT, `Install xdg-desktop-portal-${name}.`, describePortal, call);
  if (name === "gnome") {
    const install =
      "Windows, pictures, real input and the clipboard need it under Wayland. `deskhand doctor --fix` installs it, and it starts at your next log-in.";
    return [attempt(EXTENSION, install, windows, call), input];
  }
  const clipboard = (): Promise<string> => describeClipboard(call);
  const entry =
    "Pictures and real input need it. `deskhand doctor --fix` installs it, which lets the helper's program take screenshots without asking.";
  return [
    attempt(WINDOWS, "Run Deskhand inside a session of Plasma 5.27 or later.", windows, call),
    attempt(ENTRY, entry, describeEntry, call),
    input,
    attempt("Clipboard", "Install wl-clipboard.", clipboard, call),
  ];
}

export function diagnose(desktop: Desktop, call: Call): Promise<Diagnosis[]> {
  const bus = async (): Promise<string> =>
    `${plural((await (await desktop.bus.get()).links()).length, "app")} on the bus`;
  const switched = async (): Promise<string> => {
    if (await isSwitchedOn()) return "switched on";
    throw new Error("switched off, so these apps show no controls unless Deskhand starts them");
  };
  const manager = async (): Promise<string> =>
    `${await managerName(await desktop.x.get())} manages display ${process.env.DISPLAY}`;
  const capture = async (): Promise<string> => {
    const x = await desktop.x.get();
    await Promise.all([
      x.require("composite"),
      x.require("damage"),
      captureScreen(x, { x: 0, y: 0, width: 8, height: 8 }),
    ]);
    return "pixels were read from the screen";
  };
  const input = async (): Promise<string> => {
    const x = await desktop.x.get();
    const [test, keymap] = await Promise.all([
      x.require("xtest"),
      readKeymap(x),
      x.require("xkb"),
      x.require("screen-saver"),
    ]);
    const spare = keymap.filter((row) => row.every((keysym) => keysym === 0)).length;
    return `XTEST ${(await test.ask<number[]>("GetVersion", 2, 2))?.join(".")} answers, with ${plural(spare, "unused key")} for other characters`;
  };
  const session = "Run Deskhand inside the desktop session, with DISPLAY set and a window manager running.";
  const program = dialogProgram();
  const prompts: Diagnosis = program
    ? { name: "Prompts outside the editor", status: "ok", detail: `shown by ${program}` }
    : {
        name: "Prompts outside the editor",
        status: "absent",
        detail: "no dialog program is installed",
        fix: "Install zenity or kdialog.",
      };
  return Promise.all([
    attempt("Accessibility bus", "Install at-spi2-core, and run Deskhand inside the desktop session.", bus, call),
    attempt(
      SWITCH,
      "Run `gsettings set org.gnome.desktop.interface toolkit-accessibility true`, then restart those apps.",
      switched,
      call,
    ),
    ...(onWayland()
      ? onWaylandDesktop(desktop, call)
      : [
          attempt(WINDOWS, session, manager, call),
          attempt(CAPTURE, session, capture, call),
          attempt(INPUT, session, input, call),
        ]),
    prompts,
  ]);
}
