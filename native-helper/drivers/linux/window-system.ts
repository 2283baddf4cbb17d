/** What the driver asks of X11 or of a Wayland compositor. Windows are numbers, and places are on the desktop. */
import type { Chord, Modifier } from "../../../src/protocol/keys.ts";
import type { Point, Rect } from "../../../src/protocol/node.ts";
import type { Call } from "../../call.ts";
import type { Capture, Display } from "../driver.ts";

export interface Owned {
  id: number;
  pid: number | undefined;
  /** False for a menu, a list or a tooltip, which the window manager does not place. */
  managed: boolean;
}

export interface Details {
  title: string;
  bounds: Rect;
  /** With the shadow, where the window system knows of one. */
  surface?: Rect;
  minimized: boolean;
  maximized: boolean;
  modal: boolean;
  /** Not every toolkit tells the window system that such a window is modal. */
  modalUnknown?: boolean;
  dialog: boolean;
  tooltip: boolean;
  owner: number | undefined;
}

/** Takes a toolkit's coordinates to the window's: times `scale`, plus `origin`. */
export interface Mapping {
  scale: number;
  origin: Point;
}

export interface Geometry {
  bounds: Rect;
  /** The app does not know where this window is. */
  unplaced?: boolean;
  /** From the box that the toolkit gives for the whole window. Undefined where it cannot be told. */
  mapping(box: Rect | undefined, toolkit: string | undefined): Mapping | undefined;
}

export type WindowRequest = "raise" | "minimize" | "maximize" | "close" | { bounds: Rect };

/** The keyboard for the length of one input. */
export interface Keys {
  /** Whether there are characters that the layout lacks, around which an app needs a pause. */
  readonly hasLent: boolean;
  /** Throws unless each chord can be pressed, so that nothing is typed in part. */
  check(chords: Chord[]): void;
  /** Runs once the field has the focus, and throws if that field cannot be given the chords. */
  ready?(chords: Chord[], call: Call): Promise<void>;
  /** Makes as many chords as it can ready to be pressed, and returns how many. */
  lend(chords: Chord[], from: number): number;
  /** Down and up together, so that no key can be left down. */
  press(chord: Chord): void;
  hold(modifiers: Modifier[]): () => void;
  restore?(): void;
}

/** Each of these sends in the tick in which it is called. Buttons have X11's numbers, where 4 to 7 are the wheel. */
export interface Pointer {
  move(point: Point): void;
  button(button: number, down: boolean): void;
}

/** What the user does with a key or a button, in X11's terms. */
export interface Press {
  kind: "key" | "button" | "release";
  /** A key code, or the number of a button. 0 for a key that the desktop keeps to itself. */
  detail: number;
  /** The modifiers and the layout. */
  state: number;
  time: number;
  point: Point;
}

/** The user's pointer and keyboard. */
export interface Seat {
  /** Gets whatever consent the desktop asks for. Comes before each input. */
  engage(call: Call): Promise<void>;
  /** `idle` is the time since the last input, ours included. `held` is whether a key or a button is down. */
  activity(): Promise<{ idle: number; held: boolean }>;
  position(): Promise<Point>;
  /** The process that keys would reach. */
  focusPid(): Promise<number | undefined>;
  /** The windows that a click here would be in, outermost first: a popup, or a frame and its window. Empty off the screen. */
  windowsAt(point: Point): Promise<number[]>;
  /** Whether a drag may be carrying data, and is not just moving a handle. */
  isCarrying(): Promise<boolean>;
  pointer(): Promise<Pointer>;
  keys(): Promise<Keys>;
  /** Resolves once the desktop has handled all input sent so far. */
  sync(): Promise<void>;
  /** Reports the user's own presses, and none of ours: a button with its place, and a key with none. */
  watchUser?(listener: (point: Point | undefined) => void): Promise<() => void>;
  /** Resolves once `watchUser` has heard of each press that an app has had, where that news can come after its effect. */
  catchUpWithUser?(): Promise<void>;
  /** `watchUser` cannot tell the user's presses from ours, so it reports none while ours are being sent. */
  readonly deafWhileSending?: boolean;
  /** Reports each press and each release of a button, ours included. Keys may be named only in the windows of `pid`. */
  record?(pid: number | undefined, listener: (press: Press) => void): Promise<() => void>;
  /** The keysyms of each key code. */
  keymap(): Promise<number[][]>;
  /** Keeps the user's clicks waiting, for a moment, until the result is called. */
  holdClicks?(): Promise<() => void>;
}

export interface SystemClipboard {
  /** What was written would be lost if the helper left now. */
  readonly held: boolean;
  read(call: Call): Promise<string>;
  write(text: string, call: Call): Promise<void>;
  /** Reports the window that takes the clipboard, each time that one does. What it holds is not read. */
  watch?(listener: (owner: number) => void): Promise<() => void>;
}

export interface WindowSystem {
  /** It knows only some of the desktop's windows, as XWayland does. */
  readonly partial?: boolean;
  readonly seat: Seat;
  readonly clipboard: SystemClipboard;
  /** What manages the windows. Throws if nothing does, since the desktop would otherwise look empty. */
  name(): Promise<string>;
  /** Every app's windows and open popups, front first. */
  list(): Promise<Owned[]>;
  /** Those that show on the screen, with their frames. */
  shown(): Promise<(Owned & { bounds: Rect })[]>;
  /** The popups that hold the pointer and the keyboard, as tooltips do not. */
  menus(): Promise<Owned[]>;
  /** 0 if there is none. */
  active(): Promise<number>;
  isViewable(id: number): Promise<boolean>;
  pidOf(id: number): Promise<number | undefined>;
  classes(id: number): Promise<string[]>;
  details(id: number): Promise<Details | undefined>;
  geometry(id: number): Promise<Geometry | undefined>;
  /** Makes a request ready to be sent in one tick. There is no reply: read the result after `caughtUp`. */
  request(id: number, request: WindowRequest): Promise<() => void>;
  caughtUp(call: Call): Promise<void>;
  /** Waits until the app has taken the input so far off its queue, or `guess` ms where it cannot be asked. */
  drained(id: number, patience: number, call: Call, guess?: number): Promise<unknown>;
  /** Whether the app would handle input now. Its accessibility tree has no say in this. */
  isResponsive(id: number, patience: number, call: Call): Promise<boolean>;
  /** Reports that some window may have come, gone, moved or changed its state. */
  watch(listener: () => void): () => void;
  watchPixels(id: number, listener: () => void): Promise<() => void>;
  /** The window's own pixels, and never those of what covers it. */
  capture(id: number, call: Call): Promise<Capture>;
  /** Absent where the screen shows more than `shown` tells, such as the notifications of a shell. */
  captureArea?(area: Rect): Promise<Capture>;
  displays(): Promise<Display[]>;
}

/** Reports when a window of this process comes, goes, moves, is minimized or restored, or changes places with another. */
export async function watchWindows(
  system: WindowSystem,
  pid: number | undefined,
  listener: () => void,
): Promise<() => void> {
  const describe = async (): Promise<string> => {
    const own = (await system.list()).filter((window) => window.pid === pid);
    return JSON.stringify(await Promise.all(own.map(async ({ id }) => [id, await system.details(id)])));
  };
  let last: string | undefined;
  let [looking, stale, stopped] = [false, false, false];
  const look = async (): Promise<void> => {
    stale = true;
    if (looking) return;
    looking = true;
    while (stale && !stopped) {
      stale = false;
      const now = await describe().catch(() => "");
      if (last !== undefined && now !== last && !stopped) listener();
      last = now;
    }
    looking = false;
  };
  const stop = system.watch(look);
  await look();
  return () => {
    stopped = true;
    stop();
  };
}
