/** What the helper and Deskhand's GNOME Shell extension say to each other, as JSON over a private D-Bus socket. */
import type { Point, Rect } from "../../../../src/protocol/node.ts";
import type { Display } from "../../driver.ts";
import type { Details, Owned, WindowRequest } from "../window-system.ts";

/** The socket is in XDG_RUNTIME_DIR, which other users, Flatpaks and snaps cannot reach. */
export const SOCKET = "deskhand-shell";
export const INTERFACE = "deskhand.Shell";
export const PATH = "/deskhand/Shell";
/** Goes up when these messages change, since a running Shell keeps the extension that it started with. */
export const REVISION = 3;

export interface ShellWindow extends Owned, Details {
  /** With the shadow. `bounds` is without. */
  surface: Rect;
  classes: string[];
  /** It is neither minimized nor on another workspace. */
  showing: boolean;
  /** It is a popup that holds the pointer and the keyboard. */
  menu: boolean;
  xwayland: boolean;
}

export interface ShellState {
  /** Front first. */
  windows: ShellWindow[];
  active: number;
  displays: Display[];
}

export interface SeatState {
  position: Point;
  idle: number;
  held: boolean;
  capsLock: boolean;
  /** Which of the key map's layouts is in use. */
  layout: number;
  /** Absent while the Shell itself takes the keys, as in its overview. */
  focusPid?: number;
  /** Whether a field takes text from the input method. */
  takesText: boolean;
}

export interface Picture {
  /** Counts the window's repaints. If it is the one that was asked with, no PNG comes with it. */
  version: number;
  area: Rect;
}

export interface Methods {
  hello(): { revision: number; name: string };
  state(): ShellState;
  seat(): SeatState;
  /** While on, each press in an app's window is signalled: a button with its place, and a key with null. */
  tellPresses(on: boolean): void;
  /** Whether the window shows where its bounds say, and not in an animation or in the overview. */
  isSettled(id: number): boolean;
  /** The window that a click would reach, 0 for a part of the Shell, and null off the screen. */
  windowAt(point: Point): number | null;
  /** Resolves to whether the pointer got there. */
  movePointer(point: Point): boolean;
  commitText(text: string): boolean;
  request(id: number, request: WindowRequest): void;
  /** While a window is followed it paints also when covered, and each repaint is signalled. */
  follow(id: number, on: boolean): void;
  /** Null if the window is not followed or has no pixels. */
  capture(id: number, known: number): Picture | null;
  readClipboard(): { text: string; secret: boolean };
  writeClipboard(text: string): void;
}
