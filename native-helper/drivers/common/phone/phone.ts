/** What Android and the iOS Simulator have in common: a screen that is read whole, a finger and a US keyboard. */

import { Problem } from "../../../../src/protocol/errors.ts";
import type { Chord } from "../../../../src/protocol/keys.ts";
import type { Point, Rect, UiNode } from "../../../../src/protocol/node.ts";
import { quote } from "../../../../src/protocol/text.ts";
import type { Call } from "../../../call.ts";
import type { App, Capabilities, Trait, Window } from "../../driver.ts";

/** A node with what only the driver needs to know of it. Its key is empty until `Identities` gives it one. */
export interface Sketch extends UiNode {
  bounds: Rect;
  children: Sketch[];
  /** The platform's class, which stays the same when the role does not. */
  kind: string;
  tappable?: boolean;
  scrolls?: boolean;
  /** The part that answers to a tap, where that is not all of it. */
  grip?: Rect;
  /** Of a password field: how many characters it shows, and whether they are dots rather than a placeholder. */
  hidden?: { length: number; dots: boolean };
}

/** What is in front, as far as it is known without reading the tree. */
export interface Front {
  guest: App;
  beside?: App[];
  area: Rect;
  keyboard?: Rect;
  overlays?: Overlay[];
}

/** A notification's banner, or what another app shows over the one in front. No hierarchy holds it. */
export interface Overlay {
  bounds: Rect;
  takesTouches: boolean;
}

export interface Screen extends Front {
  /** Names the guest's window. Elements are never matched across two. */
  scope: string;
  root: Sketch;
  /** The guest's process, where the tree names it. */
  pid?: number;
  /** Set if the guest had a toast up: the texts that are known. */
  toasts?: string[];
}

export type Stroke =
  | { kind: "tap"; point: Point; count: number; hold?: number }
  /** With `grab` the finger rests first, as it must to pick something up. */
  | { kind: "swipe"; from: Point; to: Point; ms: number; grab?: boolean }
  /** One line, with no control character. */
  | { kind: "text"; text: string }
  /** Empties the focused field, or moves to its end, given its length and wherever the caret is. */
  | { kind: "erase" | "end"; length: number }
  | { kind: "chord"; chord: Chord };

/** Sends something, calling `markSent` before each piece. */
export type Sender = (call: Call) => Promise<void>;

export interface Phone {
  route: string;
  latency: number;
  /** Whether the tree says which field has the focus. */
  reportsFocus: boolean;
  look(call: Call): Promise<Screen>;
  /** Far quicker than `look`, where the platform has such a thing. */
  glance?(call: Call): Promise<Front | undefined>;
  /** Touches nothing, and throws `unsupported` for what this device cannot take. */
  compile(stroke: Stroke, front: Front): Sender;
}

export function blankSketch(kind: string, bounds: Rect): Sketch {
  return { key: "", role: "generic", name: "", kind, bounds, children: [] };
}

export function rootSketch(name: string, area: Rect, children: Sketch[]): Sketch {
  return { ...blankSketch("", area), role: "window", name, children };
}

/** Turns a field into a password field. Nothing of its text is kept but the length. */
export function conceal(node: Sketch): void {
  const text = node.value ?? "";
  // The character typed last shows for a moment.
  node.hidden = { length: text.length, dots: /^[•●∙*]*[•●∙*].?$/.test(text) };
  node.password = true;
  // A button inside it, such as "Show", stays. Anything else could be the text again.
  node.children = node.children.filter((child) => child.tappable && !child.editable);
  delete node.value;
}

export function guestApp(id: string, traits: Trait[]): App {
  return { id, name: id, aliases: [], signer: "", running: true, traits };
}

export function screenWindow(app: App, front: Partial<Front>): Window {
  const { guest, beside, area } = front;
  return {
    id: "screen",
    app,
    title: guest?.name ?? app.name,
    kind: "screen",
    active: true,
    bounds: area,
    guest,
    beside,
  };
}

export function unsupported(message: string, next: string): Problem {
  return new Problem("unsupported", message, { next });
}

export function isAscii(text: string): boolean {
  return /^[ -~]*$/.test(text);
}

/** Key presses give only the characters of a US keyboard. */
export function requireAscii(text: string, next: string): void {
  const at = text.search(/[^ -~]/);
  if (at >= 0) throw unsupported(`this device can be sent only ASCII text, and character ${at + 1} is not`, next);
}

/** Keys in one command. Stop takes effect between commands, Android drops old key events, and AXe takes no more. */
const PIECE = 100;

export function pieces<T>(keys: T[]): T[][] {
  return Array.from({ length: Math.ceil(keys.length / PIECE) }, (_, i) => keys.slice(i * PIECE, (i + 1) * PIECE));
}

const MAX_URL = 8_000;

/** Tells a URL from a package or bundle id, and refuses what is neither or could not arrive as it is. */
export function parseDestination(text: string): { url: string; id?: undefined } | { id: string; url?: undefined } {
  if (text.length > MAX_URL) throw new Problem("too-large", `a device takes a url of ${MAX_URL} characters at most`);
  if (/^[a-z][a-z\d+.-]*:[^\p{Cc}\p{Cs}]*$/iu.test(text)) return { url: text };
  if (/^\w[\w-]*(\.[\w-]+)+$/.test(text)) return { id: text };
  throw new Problem("bad-arguments", `${quote(text)} is neither a URL nor the id of an app`, {
    next: "Give a URL with its scheme and no control characters, or an id such as com.example.app.",
  });
}

export function refusePath(path: string | undefined): void {
  if (path !== undefined) throw unsupported("a device cannot open this computer's files", "Use install for a build.");
}

const PNG_START = Buffer.from("89504e470d0a1a0a", "hex");

/** The whole PNG in a tool's output, which a warning may precede, and its size. */
export function findPng(output: Buffer): { data: Buffer; width: number; height: number } | undefined {
  const start = output.indexOf(PNG_START);
  const end = output.lastIndexOf("IEND") + 8;
  if (start < 0 || end < start + 32 || end > output.length) return undefined;
  const data = output.subarray(start, end);
  return { data, width: data.readUInt32BE(16), height: data.readUInt32BE(20) };
}

export const PHONE_CAPABILITIES: Capabilities = {
  readsWhole: true,
  treeMayBeMissing: true,
  placeholderAsValue: true,
  touch: true,
};
