/** What the helper and its KWin script say to each other, as JSON over the session bus. */
import type { Point, Rect } from "../../../../../src/protocol/node.ts";
import type { WindowMethods } from "../messages.ts";

export const INTERFACE = "deskhand.KWin";
export const PATH = "/deskhand/KWin";
export const KWIN = "org.kde.KWin";
export const SCRIPTING = { path: "/Scripting", interface: "org.kde.kwin.Scripting" };
/** A script cannot be called. It calls the helper, which answers when it has something to ask, or after this long. */
export const POLL_MS = 15_000;

export interface Settings {
  /** The helper's name on the bus. */
  helper: string;
  /** The script's name in KWin. */
  plugin: string;
  /** Windows are numbered from here, so that an earlier script's number names none. */
  firstId: number;
}

export interface PointerState {
  position: Point;
  /** The user is moving or resizing a window. */
  dragging: boolean;
  focusPid?: number;
}

/** What it takes to get a picture of a window. */
export interface Subject {
  /** KWin's own name for the window. */
  handle: string;
  /** Counts the window's repaints. */
  version: number;
  bounds: Rect;
  surface: Rect;
}

export interface Methods extends WindowMethods {
  hello(): { version: string };
  pointer(): PointerState;
  /** Null unless the window is followed. */
  subject(id: number): Subject | null;
}

export type Question = [serial: number, method: keyof Methods, args: unknown[]];

export type Report = { serial: number; value?: unknown; error?: string } | { painted: number } | { changed: true };
