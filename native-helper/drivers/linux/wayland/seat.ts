/** The pointer and the keyboard. Input takes several steps here, so it is queued, and `sync` tells how it went. */
import { Problem } from "../../../../src/protocol/errors.ts";
import type { Point } from "../../../../src/protocol/node.ts";
import type { Call } from "../../../call.ts";
import type { Keys, Pointer, Seat } from "../window-system.ts";
import type { Compositor, Switch } from "./compositor.ts";
import { Keyboard, type KeyOutlet } from "./keyboard.ts";
import type { Portal } from "./portal.ts";

/** The kernel's codes for the left, the middle and the right button. */
const BUTTONS: Record<number, number> = { 1: 0x110, 2: 0x112, 3: 0x111 };
const WHEEL: Record<number, [axis: number, steps: number]> = { 4: [0, -1], 5: [0, 1], 6: [1, -1], 7: [1, 1] };

export class WaylandSeat implements Seat {
  readonly deafWhileSending: boolean;
  readonly catchUpWithUser: Seat["catchUpWithUser"];
  readonly record: Seat["record"];
  readonly keymap: Seat["keymap"];
  readonly #compositor: Compositor;
  readonly #portal: Portal;
  #queue: Promise<void> = Promise.resolve();
  #failure: unknown;
  readonly #down = new Set<number>();
  #text = "";
  readonly #userListeners = new Set<(point: Point | undefined) => void>();

  constructor(compositor: Compositor, portal: Portal, keymap: Seat["keymap"]) {
    this.#compositor = compositor;
    this.deafWhileSending = compositor.deafWhileSending;
    this.#portal = portal;
    this.catchUpWithUser = compositor.catchUpWithUser?.bind(compositor);
    this.record = compositor.record?.bind(compositor);
    this.keymap = keymap;
    compositor.onPress = (point): void => {
      for (const listener of this.#userListeners) listener(point);
    };
  }

  async watchUser(listener: (point: Point | undefined) => void): Promise<() => void> {
    this.#userListeners.add(listener);
    await this.#compositor.tellPresses(true);
    return () => {
      this.#userListeners.delete(listener);
      if (this.#userListeners.size === 0) this.#compositor.tellPresses(false).catch(() => {});
    };
  }

  async engage(call: Call): Promise<void> {
    await call.race(this.#queue);
    this.#failure = undefined;
    await this.#portal.engage(call);
  }

  activity(): ReturnType<Seat["activity"]> {
    return this.#compositor.seat();
  }

  async position(): Promise<Point> {
    await this.#queue;
    return (await this.#compositor.pointer()).position;
  }

  async focusPid(): Promise<number | undefined> {
    await this.sync();
    return (await this.#compositor.pointer()).focusPid;
  }

  async windowsAt(point: Point): Promise<number[]> {
    const id = await this.#compositor.windowAt(point);
    if (id === null) return [];
    const isPopup = (await this.#compositor.state()).windows.some((window) => window.id === id && !window.managed);
    return isPopup ? [id] : [0, id];
  }

  /** Only the compositor and the two apps know. */
  async isCarrying(): Promise<boolean> {
    return true;
  }

  async pointer(): Promise<Pointer> {
    return {
      move: (point) =>
        this.#enqueue(async () => {
          await this.#compositor.flush();
          if (!(await this.#compositor.movePointer(point)))
            throw new Problem("user-active", "the pointer did not go where it was sent", { next: "Try again." });
        }),
      button: (button, down) => {
        const wheel = WHEEL[button];
        if (!wheel) this.#switch("PointerButton", BUTTONS[button] as number, down);
        else if (down) this.#enqueue(() => this.#compositor.turnWheel(...wheel));
      },
    };
  }

  async keys(): Promise<Keys> {
    const outlet: KeyOutlet = {
      key: (code, down) => this.#switch("KeyboardKeycode", code, down),
      text: (text) => {
        // An app keeps only the last of several texts that come in one frame.
        if (!this.#text) this.#enqueue(() => this.#commit());
        this.#text += text;
      },
      takesText: async () => (await this.#compositor.seat()).takesText,
    };
    this.#text = "";
    return new Keyboard(outlet, ...(await Promise.all([this.keymap(), this.#compositor.seat()])));
  }

  async sync(): Promise<void> {
    this.#enqueue(() => this.#compositor.flush());
    await this.#queue;
    if (this.#failure) throw this.#failure;
  }

  /** After a step has failed, as a move may, nothing more is pressed until the next input. */
  #enqueue(step: () => Promise<void>, evenAfterFailure = false): void {
    this.#queue = this.#queue
      .then(() => (this.#failure && !evenAfterFailure ? undefined : step()))
      .catch((error: unknown) => {
        this.#failure ??= error;
      });
  }

  #switch(kind: Switch, code: number, down: boolean): void {
    this.#enqueue(async () => {
      if (down) this.#down.add(code);
      if (down || this.#down.delete(code)) await this.#compositor.press(kind, code, down);
    }, !down);
  }

  async #commit(): Promise<void> {
    const text = this.#text;
    this.#text = "";
    if (!(await this.#compositor.commitText(text)))
      throw new Problem("user-active", "the field lost the focus", { next: "Take a snapshot." });
  }
}
