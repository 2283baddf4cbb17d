/** The real pointer and keyboard, aimed at one window. */

import { Problem } from "../../../../src/protocol/errors.ts";
import type { Chord, Modifier } from "../../../../src/protocol/keys.ts";
import type { Point } from "../../../../src/protocol/node.ts";
import type { Call } from "../../../call.ts";
import { interruption } from "../../common/interruption.ts";
import type { Toolkit } from "../atspi/link.ts";
import type { Keys, WindowSystem } from "../window-system.ts";
import type { Foreground } from "./foreground.ts";

/** Keys between two checks that the app still has the focus and that the call is still wanted. */
const KEYS_AT_ONCE = 16;
const NOTCHES_AT_ONCE = 50;
const DRAIN_MS = 2000;
/** An input method looks at the key map again after the app has. */
const KEYMAP_MS = 40;

/** With accessibility on, Qt shows each key to the bus before it handles it, but not a shortcut, which can overtake it. */
const OVERTAKING_MS = 30;

function isPlain({ modifiers, key }: Chord): boolean {
  return modifiers.length === 0 && [...key].length === 1;
}

/** The chords up to the first that is no plain character, since that may move the focus. `apart` leaves that one for later. */
function nextRun(chords: Chord[], apart: boolean): Chord[] {
  const moving = chords.findIndex((chord) => !isPlain(chord));
  return moving < 0 ? chords : chords.slice(0, apart && moving > 0 ? moving : moving + 1);
}

export class RealInput {
  readonly #foreground: Foreground;
  readonly #system: WindowSystem;
  readonly #window: number;
  readonly #pid: number | undefined;
  /** Whether a shortcut can overtake the keys before it. */
  readonly #reorders: boolean;
  #keyboard: Keys | undefined;
  /** Whether the user has pressed a key or a button since the keyboard was taken, and so may have moved the focus. */
  #interrupted = false;
  #stopWatching: (() => void) | undefined;

  constructor(foreground: Foreground, window: number, pid: number | undefined, toolkit: Toolkit | undefined) {
    this.#reorders = toolkit === "qt";
    this.#foreground = foreground;
    this.#system = foreground.system;
    this.#window = window;
    this.#pid = pid;
  }

  get interrupted(): boolean {
    return this.#interrupted;
  }

  async take(chords: Chord[], call: Call): Promise<void> {
    // Presses before the user's pause do not count, and none after it may be missed.
    const hear = (): void => {
      this.#interrupted ||= this.#foreground.inUse;
    };
    if (chords.length > 0) this.#stopWatching = await this.#system.seat.watchUser?.(hear).catch(() => undefined);
    if (call.signal.aborted) this.#stopWatching?.();
    await this.#foreground.take(this.#window, this.#pid, call);
    if (chords.length > 0) (await this.#keys()).check(chords);
  }

  /** Throws unless a click at this point of the screen would go to the window, or to a popup of its app. */
  async checkClear(point: Point, menuMayBeOpen = false): Promise<void> {
    const chain = await this.#system.seat.windowsAt(point);
    if (chain[0] && (await this.#system.pidOf(chain[0])) === this.#pid) return;
    if (chain.includes(this.#window)) {
      if (menuMayBeOpen || !(await this.#system.menus()).some(({ pid }) => pid === this.#pid)) return;
      throw new Problem("covered", "a menu is open, and a click outside would only close it", {
        next: "Press escape first.",
      });
    }
    const why = chain.length > 0 ? "another window covers that point" : "that point is off the screen";
    throw new Problem("covered", why, { next: "Move the window, or close what covers it." });
  }

  move(point: Point, before: () => void): Promise<void> {
    return this.#foreground.move(point, before);
  }

  async wheel(button: number, notches: number, call: Call, before: () => void): Promise<void> {
    const pointer = await this.#system.seat.pointer();
    for (let notch = 1; notch <= notches; notch++) {
      before();
      for (const down of [true, false]) pointer.button(button, down);
      if (notch % NOTCHES_AT_ONCE === 0 || notch === notches) await this.drain(call);
    }
  }

  async drain(call: Call): Promise<void> {
    await this.#system.drained(this.#window, 300, call);
  }

  /** Waits until the app has come round to the input so far, where it can be asked. */
  async awaitApp(patience: number, call: Call): Promise<void> {
    await this.#system.drained(this.#window, patience, call, 0);
  }

  isCarrying(): Promise<boolean> {
    return this.#system.seat.isCarrying();
  }

  /** A click meant for a list would go to the window behind it if it came before the list had opened. */
  async awaitMenu(call: Call): Promise<void> {
    call.step("waiting for the list to open");
    while (!(await this.#system.menus()).some(({ pid }) => pid === this.#pid)) await call.sleep(10);
    await this.drain(call);
  }

  /** Reads the layout ahead, since a compositor is slow to answer while it paints a move of the pointer. */
  async prepareToHold(modifiers: Modifier[]): Promise<void> {
    if (modifiers.length > 0) await this.#keys();
  }

  /** Holds a button, with modifiers, for as long as `meanwhile` takes, and lets go however that ends. */
  async holding(button: number, modifiers: Modifier[], call: Call, meanwhile?: () => Promise<void>): Promise<void> {
    const pointer = await this.#system.seat.pointer();
    const keyboard = modifiers.length > 0 ? await this.#keys() : undefined;
    call.markSent();
    const release = keyboard?.hold(modifiers);
    pointer.button(button, true);
    try {
      await meanwhile?.();
    } finally {
      pointer.button(button, false);
      release?.();
    }
  }

  async type(chords: Chord[], call: Call): Promise<void> {
    const { seat } = this.#system;
    const hearsUser = this.#stopWatching && !seat.deafWhileSending;
    const [keyboard, start] = await Promise.all([this.#keys(), hearsUser ? undefined : seat.position()]);
    await keyboard.ready?.(chords, call);
    for (let at = 0; at < chords.length; ) {
      // A key that is given another character before the app has read it would type the wrong one.
      if (keyboard.hasLent) await this.#settleKeys(call);
      const end = at + keyboard.lend(chords, at);
      if (keyboard.hasLent) await this.#settleKeys(call);
      while (at < end) {
        // A click between the checks and the keys would send these to what it hit.
        const letClicksGo = await seat.holdClicks?.();
        try {
          await call.race(this.#foreground.checkFocus(this.#pid));
          if (this.#interrupted || (start && (await this.#hasLeft(start)))) throw interruption(at, chords.length);
          for (const chord of nextRun(chords.slice(at, Math.min(end, at + KEYS_AT_ONCE)), this.#reorders)) {
            call.markSent();
            keyboard.press(chord);
            at++;
          }
        } finally {
          letClicksGo?.();
        }
        const next = chords[at];
        if (next) await this.drain(call);
        if (next && this.#reorders && !isPlain(next)) await call.sleep(OVERTAKING_MS);
      }
    }
  }

  noteInput(): Promise<void> {
    return this.#foreground.noteInput();
  }

  async giveBack(call: Call): Promise<void> {
    try {
      if (this.#keyboard?.hasLent) await this.#settleKeys(call);
    } finally {
      this.#stopWatching?.();
      this.#keyboard?.restore?.();
      await this.#foreground.giveBack(this.#pid, call);
    }
  }

  /** Where the user's presses cannot be heard, a pointer that has moved stands for them. */
  async #hasLeft(start: Point): Promise<boolean> {
    const { x, y } = await this.#system.seat.position();
    return x !== start.x || y !== start.y;
  }

  async #settleKeys(call: Call): Promise<void> {
    await this.#system.drained(this.#window, Math.min(DRAIN_MS, call.remaining() / 2), call);
    await call.sleep(KEYMAP_MS);
  }

  async #keys(): Promise<Keys> {
    this.#keyboard ??= await this.#system.seat.keys();
    return this.#keyboard;
  }
}
