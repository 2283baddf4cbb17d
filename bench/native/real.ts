/** Apps that Deskhand was not tuned to, with large documents. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { prose } from "../jobs.ts";
import { inTurn, NOTHING, type Step, until } from "../race.ts";
import type { Suite } from "../suite.ts";
import { type App, python } from "./apps.ts";
import { type Arena, type Contest, contestRow, startArena } from "./contest.ts";
import { isField, type Raw } from "./raw.ts";
import { longTable, menuItem, rowCount, tableSnapshot } from "./raw-tables.ts";
import { windowOf } from "./tools.ts";

const SNAPSHOT: Partial<Contest> = {
  request: () => ["snapshot", {}],
  cua: ({ app, tool }) => tool.snapshot(app),
  xa11y: ({ app, tool }) => tool.snapshot(app),
  floor: ({ app, raw }) => tableSnapshot(raw, app.pid),
};

interface Sheet {
  /** What column E holds. The cell below the last is the current one. */
  notes: string[];
  headers: boolean;
}

const CALC = { app: (folder: string) => python("calc.py", folder), state: (app: App) => app.ask(), rounds: 3 };
const NOTE = "paid in full";
const RETURN = 0xff0d;

/** Calc says nothing by itself, so it is asked until it has had the effect. */
const untilSheet =
  (app: App, send: () => unknown, done: (now: Sheet) => boolean): Step =>
  async () => {
    await send();
    await until("the effect", async () => done(await app.ask()), 1);
    return NOTHING;
  };

// Calc completes a text that begins like one above it, so each starts with its row's letter.
const noteAfter = ({ notes }: Sheet): string => `${String.fromCharCode(97 + notes.length)} ${NOTE}`;
const noted = (now: Sheet, before: Sheet): boolean =>
  now.notes.join().toLowerCase() === [...before.notes, noteAfter(before)].join().toLowerCase();
const toggled = (now: Sheet, before: Sheet): boolean => now.headers !== before.headers;

const CALC_ROWS: Record<string, Contest<Sheet>> = {
  "Calc, snapshot of a sheet of 2,000 rows": { ...CALC, ...SNAPSHOT, shows: () => "Item 20" },
  "Calc, type in a cell": {
    ...CALC,
    foreground: true,
    done: noted,
    request: (before) => ["type", { target: `E${before.notes.length + 1}`, text: noteAfter(before) }],
    cua: ({ before }) => ["type_text", { scope: "desktop", text: `${noteAfter(before)}\n` }],
    xa11y: ({ before, tool }) =>
      inTurn(
        () => tool.call("type", { text: noteAfter(before) }),
        () => tool.call("key", { key: "Enter" }),
      ),
    floor: ({ app, raw, before }) =>
      untilSheet(
        app,
        () => [...Buffer.from(noteAfter(before)), RETURN].map(raw.key),
        (now) => noted(now, before),
      ),
  },
  "Calc, choose a menu item": {
    ...CALC,
    // Each tool's window is put in front. Under another one, this item changes nothing that can be read.
    foreground: true,
    done: toggled,
    request: () => ["click", { target: "menu:View > View Headers" }],
    cua: ({ app }) => ["invoke_menu", { ...windowOf(app), path: ["View", "View Headers"] }],
    async floor({ app, raw, before }) {
      const item = await menuItem(raw, app.pid, "View Headers");
      return untilSheet(
        app,
        () => raw.atspi(item, "Action.DoAction", "i", 0),
        (now) => toggled(now, before),
      );
    },
  },
};

const FILES = 5_000;
const fileName = (row: number): string => `note ${row}.txt`;
const LIST_VIEW =
  '<channel name="thunar" version="1.0"><property name="last-view" type="string" value="ThunarDetailsView"/></channel>';

/** Its state is the selected row. A session bus of its own keeps it from handing the folder to another Thunar. */
const THUNAR = {
  rounds: 3,
  app(folder: string): string[] {
    const [files, settings] = [join(folder, "files"), join(folder, "xfce4/xfconf/xfce-perchannel-xml")];
    for (const path of [files, settings]) mkdirSync(path, { recursive: true });
    for (let row = 0; row < FILES; row++) writeFileSync(join(files, fileName(row)), "");
    writeFileSync(join(settings, "thunar.xml"), LIST_VIEW);
    return ["env", `XDG_CONFIG_HOME=${folder}`, "dbus-run-session", "thunar", files];
  },
  async state({ pid }: App, raw: Raw): Promise<number> {
    const table = await longTable(raw, pid);
    await until("all the files", async () => (await rowCount(raw, table)) === FILES);
    return (await raw.atspi(table, "Table.GetSelectedRows"))[0];
  },
};

/** By turns a file two fifths and three fifths of the way down. */
const farRow = (selected: number): number => (selected === 2_000 ? 3_000 : 2_000);

const THUNAR_ROWS: Record<string, Contest<number>> = {
  "Thunar, snapshot of a folder of 5,000 files": { ...THUNAR, ...SNAPSHOT, shows: () => ".txt" },
  "Thunar, select a file that is out of view": {
    ...THUNAR,
    done: (now, before) => now === farRow(before),
    request: (before) => ["click", { target: fileName(farRow(before)) }],
    async floor({ app, raw, before }) {
      const table = await longTable(raw, app.pid);
      await raw.atspi(table, "Table.RemoveRowSelection", "i", before ?? 0);
      return () => raw.atspi(table, "Table.AddRowSelection", "i", farRow(before)).then(() => NOTHING);
    },
  },
};

const wholeText = (raw: Raw, field: Awaited<ReturnType<Raw["find"]>>): Promise<string> =>
  raw.atspi(field, "Text.GetText", "ii", 0, -1);

/** Its state is the document's text. A data folder of its own keeps it from offering to restore another's session. */
export const mousepad = (text: string) => ({
  rounds: 5,
  app(folder: string): string[] {
    writeFileSync(join(folder, "letter.txt"), text);
    return ["env", `XDG_DATA_HOME=${folder}`, "mousepad", "--disable-server", join(folder, "letter.txt")];
  },
  state: async ({ pid }: App, raw: Raw): Promise<string> => wholeText(raw, await raw.find(pid, isField)),
});

const LENGTH = 100_000;
const nextText = (before: string): string => prose(LENGTH, Number.parseInt(before, 10) + 1);

const MOUSEPAD_ROWS: Record<string, Contest<string>> = {
  "Mousepad, type 100 kB": {
    ...mousepad("0"),
    done: (now, before) => now === nextText(before),
    request: (before) => ["type", { target: "textbox", text: nextText(before), mode: "replace" }],
    cua: ({ app, before, tool }) => tool.type(app, nextText(before)),
    xa11y: ({ app, before }) => [
      "action",
      { pid: app.pid, action: "set-value", selector: "text_area", value: nextText(before) },
    ],
    async floor({ app, raw, before }) {
      const [field, text] = [await raw.find(app.pid, isField), nextText(before)];
      return async () => {
        await raw.atspi(field, "EditableText.SetTextContents", "s", text);
        return { text: await wholeText(raw, field) };
      };
    },
  },
  "Mousepad, read 100 kB": {
    ...mousepad(prose(LENGTH, 0)),
    shows: (text) => text.slice(text.lastIndexOf("\n") + 1),
    ours:
      ({ app, tool }) =>
      async () => {
        const page = async (number: number): Promise<string> => {
          const { text } = await tool.call("snapshot", {
            app: String(app.pid),
            target: "textbox",
            format: "text",
            page: number,
          });
          return text.includes(`page ${number + 1}`) ? text + (await page(number + 1)) : text;
        };
        return { text: await page(1) };
      },
    cua: ({ app }) => [
      "get_window_state",
      { ...windowOf(app), include_screenshot: false, full_output: true, tree_format: "both" },
    ],
    xa11y: ({ app }) => ["find", { pid: app.pid, selector: "text_area", limit: 1 }],
    async floor({ app, raw }) {
      const field = await raw.find(app.pid, isField);
      return async () => ({ text: await wholeText(raw, field) });
    },
  },
};

export const real: Suite<Arena> = {
  start: (stack) => startArena(stack, "1920x1080x24"),
  rows: Object.entries({ ...CALC_ROWS, ...THUNAR_ROWS, ...MOUSEPAD_ROWS }).map(([name, contest]) =>
    contestRow([`real: ${name}`, contest]),
  ),
};
