/** The two tools that can touch a simulator's screen, and strokes as their arguments. */
import { realpathSync } from "node:fs";
import type { Chord, Modifier } from "../../../src/protocol/keys.ts";
import type { Point } from "../../../src/protocol/node.ts";
import { quote } from "../../../src/protocol/text.ts";
import { type Front, pieces, requireAscii, type Stroke, unsupported } from "../common/phone/phone.ts";
import { findPrograms } from "../common/phone/tool.ts";
import { IDB_LAUNCHER, pythonOf } from "./idb.ts";

/** A command, without the udid that goes last. */
interface Command {
  args: string[];
  stdin?: string;
}

interface Dialect {
  name: string;
  describe: string[];
  /** Describes the element at a point, for a tool whose whole description leaves out what is in a bar. */
  describePoint?(point: Point): string[];
  /** It takes points as the app is turned, rather than as the device stands upright. */
  turns: boolean;
  holdsModifiers: boolean;
  tap(point: Point, hold: number | undefined): string[];
  swipe(from: Point, to: Point, ms: number): string[];
  text(text: string): Command[];
  keys(codes: number[]): string[];
  combination(modifiers: number[], code: number): string[];
  button(name: "home" | "lock"): string[];
}

export interface Hid extends Dialect {
  path: string;
  /** The program to run for a command, with its whole command line. */
  invoke(command: Command): Command & { program: string };
}

const BACKSPACE = 42;
const MINUS = 45;
const RIGHT = 79;
// biome-ignore format: a table
/** USB HID usages. Letters, digits and function keys are counted instead. */
const CODES = new Map(Object.entries({
  enter: 40, escape: 41, backspace: BACKSPACE, tab: 43, space: 44, "-": MINUS, "=": 46, "[": 47, "]": 48, "\\": 49,
  ";": 51, "'": 52, "`": 53, ",": 54, ".": 55, "/": 56,
  pageup: 75, delete: 76, end: 77, pagedown: 78, right: RIGHT, left: 80, down: 81, up: 82,
}));
const MODIFIERS: Record<Modifier, number> = { ctrl: 224, shift: 225, alt: 226, cmd: 227, meta: 227 };
/** AXe's longest hold or swipe. */
const MAX_GESTURE_MS = 10_000;

const whole = (value: number): string => String(Math.floor(value));
const seconds = (ms: number): string => String(ms / 1000);

const AXE: Dialect = {
  name: "axe",
  describe: ["describe-ui"],
  turns: true,
  holdsModifiers: true,
  // Down and up apart, since a switch ignores the instant tap of `axe tap`.
  tap: ({ x, y }, hold) => ["touch", "-x", whole(x), "-y", whole(y), "--down", "--up", "--delay", seconds(hold || 50)],
  swipe: (from, to, ms) => [
    ...["swipe", "--start-x", whole(from.x), "--start-y", whole(from.y)],
    ...["--end-x", whole(to.x), "--end-y", whole(to.y), "--duration", seconds(ms)],
  ],
  text: (text) => [{ args: ["type", "--stdin"], stdin: text }],
  keys: (codes) => ["key-sequence", "--keycodes", codes.join(), "--delay", "0.01"],
  combination: (modifiers, code) => ["key-combo", "--modifiers", modifiers.join(), "--key", String(code)],
  button: (name) => ["button", name],
};

const IDB: Dialect = {
  name: "idb",
  describe: ["ui", "describe-all", "--nested"],
  describePoint: ({ x, y }) => ["ui", "describe-point", whole(x), whole(y)],
  turns: false,
  holdsModifiers: false,
  tap: ({ x, y }, hold) => ["ui", "tap", whole(x), whole(y), "--duration", seconds(hold || 50)],
  swipe: (from, to, ms) => ["ui", "swipe", ...[from.x, from.y, to.x, to.y].map(whole), "--duration", seconds(ms)],
  text(text) {
    // Text that starts with a hyphen would be read as an option, so those hyphens go as keys.
    const rest = text.replace(/^-+/, "");
    const hyphens = Array<number>(text.length - rest.length).fill(MINUS);
    return [
      ...(hyphens.length > 0 ? [{ args: this.keys(hyphens) }] : []),
      ...(rest ? [{ args: ["ui", "text", rest] }] : []),
    ];
  },
  keys: (codes) => ["ui", "key-sequence", ...codes.map(String)],
  combination() {
    throw unsupported("idb cannot hold a modifier key", "Use the app's own controls, or ask the user to install AXe.");
  },
  button: (name) => ["ui", "button", name.toUpperCase()],
};

export function findHid(): Hid | undefined {
  // npm has an unrelated `axe`, which starts a browser.
  const axe = findPrograms("axe").find((path) => !realpathSync(path).includes("/node_modules/"));
  if (axe) return { ...AXE, path: axe, invoke: (command) => ({ ...command, program: axe }) };
  const [idb] = findPrograms("idb");
  const python = idb && pythonOf(idb);
  if (!idb || !python) return undefined;
  const invoke: Hid["invoke"] = ({ args }) => ({
    program: python,
    args: ["-c", IDB_LAUNCHER],
    stdin: JSON.stringify(args),
  });
  return { ...IDB, path: idb, invoke };
}

function chordArguments(hid: Hid, { key, modifiers }: Chord): string[] {
  if (modifiers.length === 0 && (key === "home" || key === "power")) return hid.button(key === "home" ? key : "lock");
  const place = key.length === 1 ? "abcdefghijklmnopqrstuvwxyz1234567890".indexOf(key) : -1;
  const code = place >= 0 ? 4 + place : /^f\d+$/.test(key) ? 57 + Number(key.slice(1)) : CODES.get(key);
  if (code === undefined) throw unsupported(`iOS has no key ${quote(key)}`, "Click the app's own control for it.");
  const held = [...new Set(modifiers.map((modifier) => MODIFIERS[modifier]))];
  return held.length > 0 ? hid.combination(held, code) : hid.keys([code]);
}

/** The commands for a stroke, to be run in turn. */
export function commandsFor(hid: Hid, stroke: Stroke, { area }: Front): Command[] {
  if (stroke.kind === "tap" || stroke.kind === "swipe") {
    if (!hid.turns && area.width > area.height) {
      throw unsupported("idb's touches land in the wrong place in landscape", "Ask the user to install AXe.");
    }
    if (((stroke.kind === "tap" ? stroke.hold : stroke.ms) ?? 0) > MAX_GESTURE_MS) {
      throw unsupported(`a gesture in a simulator lasts ${MAX_GESTURE_MS} ms at most`, "Give a shorter duration.");
    }
  }
  switch (stroke.kind) {
    case "tap":
      if (stroke.count > 1) throw unsupported(`${hid.name} starts too slowly for a double tap`, "Click once.");
      return [{ args: hid.tap(stroke.point, stroke.hold) }];
    case "swipe":
      return [{ args: hid.swipe(stroke.from, stroke.to, stroke.ms) }];
    case "text":
      requireAscii(stroke.text, "Use type with the field as its target.");
      return hid.text(stroke.text);
    case "erase":
    case "end":
      return (stroke.kind === "end" ? [RIGHT] : [RIGHT, BACKSPACE]).flatMap((code) =>
        pieces(Array<number>(stroke.length).fill(code)).map((codes) => ({ args: hid.keys(codes) })),
      );
    case "chord":
      return [{ args: chordArguments(hid, stroke.chord) }];
  }
}
