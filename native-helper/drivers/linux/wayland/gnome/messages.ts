/** What the helper and Deskhand's GNOME Shell extension say to each other, as JSON over a private D-Bus socket. */
import type { Point, Rect } from "../../../../../src/protocol/node.ts";
import type { SeatState, WindowMethods } from "../messages.ts";

/** The socket is in XDG_RUNTIME_DIR, which other users, Flatpaks and snaps cannot reach. */
export const SOCKET = "deskhand-shell";
export const INTERFACE = "deskhand.Shell";
export const PATH = "/deskhand/Shell";
/** Goes up when these messages change, since a running Shell keeps the extension that it started with. */
export const REVISION = 6;

export interface Layout {
  width: number;
  height: number;
  /** The bytes from one row to the next. */
  stride: number;
}

export interface Picture {
  /** Counts the window's repaints. */
  version: number;
  area: Rect;
  /**
   * Absent if the version is the one that was asked with. The RGB bytes that come with it start at the row `from`, and
   * the rows that they leave out are as in that version.
   */
  rows?: Layout & { from: number };
}

export interface Methods extends WindowMethods {
  hello(): { revision: number; name: string };
  seat(): SeatState;
  /** While on, each press in an app's window is signalled: a button with its place, and a key with null. */
  tellPresses(on: boolean): void;
  /** While there are any, each press is signalled in full. Keys are named only in the windows of these processes. */
  record(pids: number[]): void;
  /** Resolves to whether the pointer got there. */
  movePointer(point: Point): boolean;
  commitText(text: string): boolean;
  /** Null if the window is not followed or has no pixels. */
  capture(id: number, known: number): Picture | null;
  readClipboard(): { text: string; secret: boolean };
  writeClipboard(text: string): void;
}
