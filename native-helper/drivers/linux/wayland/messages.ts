/** What the helper asks of the code that it has inside the compositor: a Shell extension, or a KWin script. */
import type { Point, Rect } from "../../../../src/protocol/node.ts";
import type { Display } from "../../driver.ts";
import type { Details, Owned, WindowRequest } from "../window-system.ts";

/** A tooltip is the same kind of popup as a menu. Where the compositor does not tell them apart, their height does. */
export const TOOLTIP_HEIGHT = 32;

export interface DesktopWindow extends Owned, Details {
  /** With the shadow. `bounds` is without. */
  surface: Rect;
  classes: string[];
  /** It is neither minimized nor on another workspace. */
  showing: boolean;
  /** It is a popup that holds the pointer and the keyboard. */
  menu: boolean;
  xwayland: boolean;
}

export interface DesktopState {
  /** Front first. */
  windows: DesktopWindow[];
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
  /** Absent while the desktop itself takes the keys, as in its overview. */
  focusPid?: number;
  /** Whether a field takes text from the input method. */
  takesText: boolean;
}

export interface WindowMethods {
  state(): DesktopState;
  /** Whether the window shows where its bounds say, and not in an animation or in the overview. */
  isSettled(id: number): boolean;
  /** The window that a click would reach, 0 for a part of the desktop itself, and null off the screen. */
  windowAt(point: Point): number | null;
  request(id: number, request: WindowRequest): void;
  /** While a window is followed it paints also when covered, and each repaint is signalled. */
  follow(id: number, on: boolean): void;
}

// biome-ignore lint/suspicious/noExplicitAny: only `any` matches the parameters of every function.
type Method = (...args: any[]) => unknown;

/** The same methods for a side that may have to wait for their results. */
export type Remote<Methods> = {
  [Name in keyof Methods]: Methods[Name] extends Method
    ? (...args: Parameters<Methods[Name]>) => Promise<ReturnType<Methods[Name]>>
    : never;
};
