/** Whole jobs in GNOME's calculator, Mousepad, FeatherPad, Thunar and LibreOffice Calc. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type App, python } from "../native/apps.ts";
import { isField, type Raw } from "../native/raw.ts";
import { mousepad } from "../native/real.ts";
import { type Action, click, type WholeJob } from "./play.ts";

export interface DesktopJob extends WholeJob {
  /** The app's command, given an empty folder. */
  app(folder: string): string[];
  done(truth: { folder: string; app: App; raw: Raw }): unknown;
}

const fill = (text: string, nth = 1): Action => ({ do: "fill", on: { role: "textbox", nth }, text });
const inDialog = (...actions: Action[]): Action[] =>
  actions.map((action) => ("on" in action ? { ...action, on: { ...action.on, inDialog: true } } : action));
const press = (keys: string): Action => ({ do: "press", keys });

const LETTER = "Dear Ann, the tea is cold. Bring more tea.";
const editor = mousepad(LETTER).app;
const saved =
  (name: string, text: string): DesktopJob["done"] =>
  ({ folder }) =>
    existsSync(join(folder, name)) && readFileSync(join(folder, name), "utf8").trim() === text;
const showing =
  (text: string): DesktopJob["done"] =>
  async ({ app, raw }) =>
    (await raw.atspi(await raw.find(app.pid, isField), "Text.GetText", "ii", 0, text.length + 1)) === text;

/** A session bus of its own keeps an app from handing its work to an earlier copy. */
const alone = (folder: string, ...command: string[]): string[] => [
  ...["env", "-C", folder, `XDG_CONFIG_HOME=${folder}`, "dbus-run-session"],
  ...command,
];

function thunar(folder: string): string[] {
  mkdirSync(join(folder, "files"));
  writeFileSync(join(folder, "files/draft.txt"), LETTER);
  return alone(folder, "thunar", "files");
}

export const DESKTOP_JOBS: Record<string, DesktopJob> = {
  "Calculator, type a product": {
    goal: "What is 128 times 46?",
    app: () => ["gnome-calculator"],
    turns: [[fill("128×46"), click("button", "=")]],
    shows: "5888",
    done: showing("5888"),
  },
  "Calculator, press its keys": {
    goal: "Work out 789 times 6 with the keys",
    app: () => ["gnome-calculator"],
    turns: [[..."789×6="].map((key) => click("button", key))],
    shows: "4734",
    done: showing("4734"),
  },
  "Mousepad, write and save": {
    goal: "Replace the letter with Back at noon, and save it",
    app: editor,
    turns: [[fill("Back at noon"), press("ctrl+s")]],
    done: saved("letter.txt", "Back at noon"),
  },
  "Mousepad, save under another name": {
    goal: "Keep a copy of the letter as copy.txt",
    app: editor,
    turns: [[press("ctrl+shift+s")], inDialog(fill("copy.txt"), click("button", "Save"))],
    done: saved("copy.txt", LETTER),
  },
  "Mousepad, replace a word everywhere": {
    goal: "Change tea to soup, with the editor's own dialog",
    app: editor,
    turns: [
      [press("ctrl+r")],
      inDialog(fill("tea"), fill("soup", 2), { do: "tick", on: { role: "checkbox", name: "Replace all in:" } }),
      inDialog(click("button", "Replace All")),
    ],
    done: showing(LETTER.replaceAll("tea", "soup")),
  },
  "FeatherPad, write and save": {
    goal: "Replace the letter with Back at noon, and save it",
    app(folder) {
      writeFileSync(join(folder, "letter.txt"), LETTER);
      return alone(folder, "featherpad", "--standalone", "letter.txt");
    },
    turns: [[fill("Back at noon"), press("ctrl+s")]],
    done: saved("letter.txt", "Back at noon"),
  },
  "Thunar, make a folder": {
    goal: "Make a folder called Invoices",
    app: thunar,
    turns: [[press("ctrl+shift+n")], inDialog(fill("Invoices"), click("button", "Create"))],
    done: ({ folder }) => existsSync(join(folder, "files/Invoices")),
  },
  "Thunar, rename a file": {
    goal: "Call the only file here final.txt",
    app: thunar,
    turns: [[press("ctrl+a"), press("f2")], inDialog(fill("final.txt"), click("button", "Rename"))],
    done: saved("files/final.txt", LETTER),
  },
  "Calc, add up a column": {
    goal: "Put the sum of column C in E1, the current cell, and tell me what it is",
    app: (folder) => python("calc.py", folder),
    turns: [[{ do: "enter", on: { role: "cell", name: "E1" }, text: "=SUM(C1:C2000)" }]],
    shows: "5997000",
    done: async ({ app }) => (await app.ask()).notes.join() === "5997000",
  },
};
