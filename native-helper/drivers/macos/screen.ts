/** What the window server knows. It answers for every app, also for one that hangs. */
import { Problem } from "../../../src/protocol/errors.ts";
import type { Rect } from "../../../src/protocol/node.ts";
import { area, hasArea, intersection } from "../../../src/protocol/rect.ts";
import type { Display, Window } from "../driver.ts";
import type { Ref } from "./native/bind.ts";
import { K } from "./native/constants.ts";
import type { System } from "./native/system.ts";
import { lockedScreen } from "./problems.ts";
import type { Workspace } from "./workspace.ts";

export interface ScreenWindow {
  number: number;
  pid: number;
  layer: number;
  bounds: Rect;
}

const MAX_DISPLAYS = 32;
const CURSOR_LAYER = 2_147_483_630;
/** Has `CGSCopySpacesForWindows` give only the Spaces that do not show. */
const OTHER_SPACES = 6;
/** Apps keep strips and badges as windows, which are smaller than this. */
const SMALLEST_WINDOW = 60;
const SHEET_OWNERS = /^com\.apple\.(dock|notificationcenterui|screencaptureui|WindowManager)$/;

/** Accessibility and the window server round a frame differently. */
export function sameFrame(a: Rect, b: Rect | undefined): boolean {
  return (
    !!b && (["x", "y", "width", "height"] as const).reduce((sum, side) => sum + Math.abs(a[side] - b[side]), 0) < 4
  );
}

export class Screen {
  readonly #system: System;
  readonly #workspace: Workspace;

  constructor(system: System, workspace: Workspace) {
    this.#system = system;
    this.#workspace = workspace;
  }

  /** The primary one first. */
  displays(): Display[] {
    const system = this.#system;
    const { c } = system;
    const ids = new Uint32Array(MAX_DISPLAYS);
    const count = new Uint32Array(1);
    if (c.CGGetActiveDisplayList(ids.length, ids, count) !== 0 || count[0] === 0) {
      throw new Problem("unavailable", "no display is awake", { next: "Ask the user to wake the Mac." });
    }
    const own = Array.from(ids.subarray(0, count[0])).filter((id) => c.CGDisplayMirrorsDisplay(id) === 0);
    return system.scoped(() =>
      own.map((id) => {
        const { origin, size } = c.CGDisplayBounds(id);
        const mode = system.own(c.CGDisplayCopyDisplayMode(id));
        return {
          bounds: { ...origin, ...size },
          scale: mode ? c.CGDisplayModeGetPixelWidth(mode) / c.CGDisplayModeGetWidth(mode) : 1,
        };
      }),
    );
  }

  /** The display that holds most of this frame, without the menu bar and the Dock. */
  workAreaAround(frame: Rect): Rect | undefined {
    const system = this.#system;
    const { NSScreen } = system.objc;
    return system.scoped(() => {
      const screens = system.items(NSScreen["+screens"]());
      // AppKit counts upwards from the bottom of the first screen.
      const top = screens[0] ? NSScreen["-frame"](screens[0]).size.height : 0;
      return screens
        .map((screen) => NSScreen["-visibleFrame"](screen))
        .map(({ origin, size }): Rect => ({ x: origin.x, y: top - origin.y - size.height, ...size }))
        .sort((a, b) => area(intersection(b, frame)) - area(intersection(a, frame)))[0];
    });
  }

  /** Those that show, front first. */
  windows(): ScreenWindow[] {
    return this.#list(K.kCGWindowListOptionOnScreenOnly);
  }

  /** AppKit's word on this comes from a cache that is known to freeze, so the window server's counts first. */
  frontApp(): number | undefined {
    return this.windows().find(({ layer }) => layer === 0)?.pid ?? this.#workspace.frontmost();
  }

  /** An app also keeps windows that it has closed or never shown, which are on no Space. */
  onOtherSpaces(pid: number | undefined): ScreenWindow[] {
    const system = this.#system;
    const { c } = system;
    if (!system.has("CGSCopySpacesForWindows") || !system.has("CGSMainConnectionID")) return [];
    const showing = new Set(this.windows().map(({ number }) => number));
    const spacesOf = (number: number): unknown[] => {
      const ids = system.array([system.own(c.CFNumberCreate(null, K.kCFNumberSInt32Type, Int32Array.of(number)))]);
      return system.items(system.own(c.CGSCopySpacesForWindows(c.CGSMainConnectionID(), OTHER_SPACES, ids)));
    };
    return this.#list(K.kCGWindowListOptionAll)
      .filter((window) => window.pid === pid && window.layer === 0 && !showing.has(window.number))
      .filter(({ bounds }) => Math.min(bounds.width, bounds.height) >= SMALLEST_WINDOW)
      .filter(({ number }) => system.scoped(() => spacesOf(number).length > 0));
  }

  isOnAnotherSpace({ id, app }: Window): boolean {
    return this.onOtherSpaces(app.pid).some(({ number }) => String(number) === id);
  }

  #list(option: number): ScreenWindow[] {
    const system = this.#system;
    const { c, symbols } = system;
    const rect = new Float64Array(4);
    return system.scoped(() => {
      const list = system.own(c.CGWindowListCopyWindowInfo(option, K.kCGNullWindowID));
      if (!list) throw new Problem("unavailable", "the helper is not running in a desktop session");
      return system.items(list).flatMap((entry) => {
        const number = (key: Ref): number => Number(system.decode(system.entry(entry, key)));
        const frame = system.entry(entry, symbols.kCGWindowBounds);
        if (!frame || !c.CGRectMakeWithDictionaryRepresentation(frame, rect) || number(symbols.kCGWindowAlpha) === 0)
          return [];
        const [x = 0, y = 0, width = 0, height = 0] = rect;
        const window = {
          number: number(symbols.kCGWindowNumber),
          pid: number(symbols.kCGWindowOwnerPID),
          layer: number(symbols.kCGWindowLayer),
          bounds: { x, y, width, height },
        };
        return hasArea(window.bounds) ? [window] : [];
      });
    });
  }

  /** Without the pointer, and the clear sheets that the Dock and Notification Center spread over whole displays. */
  solidWindows(): ScreenWindow[] {
    const displays = this.displays();
    const fills = ({ width, height }: Rect): boolean =>
      displays.some(({ bounds }) => width >= bounds.width && height >= bounds.height);
    return this.windows().filter(({ pid, layer, bounds }) => {
      if (layer <= 0 || (layer < CURSOR_LAYER && !fills(bounds))) return true;
      const owner = this.#workspace.withPid(pid)?.id;
      return owner !== undefined && !SHEET_OWNERS.test(owner);
    });
  }

  assertUnlocked(): void {
    const system = this.#system;
    const locked = system.scoped(() =>
      system.decode(
        system.entry(system.own(system.c.CGSessionCopyCurrentDictionary()), system.string("CGSSessionScreenIsLocked")),
      ),
    );
    if (locked) throw lockedScreen();
  }
}
