/** Borrowing the user's pointer, keyboard and focus, and giving them back. */
import { Problem } from "../../../../src/protocol/errors.ts";
import type { Point } from "../../../../src/protocol/node.ts";
import { type Call, withCall } from "../../../call.ts";
import type { WindowSystem } from "../window-system.ts";

/** How long the user must have left the pointer and the keyboard alone. */
const PAUSE_MS = 600;
/** What is kept of a call's time for the input itself while waiting for that. */
const RESERVE_MS = 1000;
const ACTIVATION_MS = 2000;

export async function activate(system: WindowSystem, id: number, call: Call): Promise<boolean> {
  const send = await system.request(id, "raise");
  const deadline = performance.now() + ACTIVATION_MS;
  const isActive = async (): Promise<boolean> => (await system.active()) === id && system.isViewable(id);
  if (await isActive()) return true;
  send();
  while (performance.now() < deadline) {
    if (await isActive()) return true;
    await call.sleep(4);
  }
  return false;
}

/** Some apps take the focus back whenever they lose it. Which one is not said, since it may not be approved. */
async function notActivated(system: WindowSystem, pid: number | undefined): Promise<Problem> {
  const [active, windows] = await Promise.all([system.active(), system.list()]);
  const holder = windows.find((window) => window.id === active)?.pid ?? pid;
  return holder === pid
    ? new Problem("covered", "the window manager did not give the window the focus", {
        next: "A dialog may be in the way. Take a snapshot.",
      })
    : new Problem("covered", "another app keeps the focus", {
        next: "Try once more, then ask the user to close the app that is in front.",
      });
}

export class Foreground {
  readonly system: WindowSystem;
  /** Whether the presses that the desktop sees now are ours. */
  inUse = false;
  /** When our own input last reset the desktop's idle time. */
  #lastInput = Number.NEGATIVE_INFINITY;
  /** The window that gets the focus back. It outlasts one input while a menu is open, which losing focus would close. */
  #owed: { window: number; stop?: () => void } | undefined;
  #home: Point | undefined;
  #left: Point | undefined;
  #homing: Promise<void> = Promise.resolve();

  constructor(system: WindowSystem) {
    this.system = system;
  }

  async take(id: number, pid: number | undefined, call: Call): Promise<void> {
    const { system } = this;
    await call.race(this.#homing);
    await system.seat.engage(call);
    await this.#awaitPause(call);
    call.signal.throwIfAborted();
    this.inUse = true;
    const [active, windows, menus] = await Promise.all([system.active(), system.list(), system.menus()]);
    // An open menu has the pointer and the keyboard, wherever the window manager has put the focus.
    if (menus.some((menu) => menu.pid !== pid)) {
      throw new Problem("user-active", "another app has a menu open, which would take the input", {
        next: "Try again once it has closed.",
      });
    }
    this.#owed?.stop?.();
    this.#owed = { window: this.#owed && (await system.pidOf(active)) === pid ? this.#owed.window : active };
    if (menus.length > 0 || windows.some((window) => window.id === id && !window.managed)) return;
    call.step("activating the window");
    if (!(await activate(system, id, call))) throw await notActivated(system, pid);
    if (active !== id) await system.drained(id, 500, call);
  }

  /** Throws unless keys would reach this app. */
  async checkFocus(pid: number | undefined): Promise<void> {
    const { system } = this;
    if (pid && (await system.seat.focusPid()) === pid) return;
    if ((await system.menus()).some((menu) => menu.pid === pid)) return;
    throw new Problem("user-active", "the focus went to another app", { next: "Try again when the user has paused." });
  }

  async move(point: Point, before: () => void): Promise<void> {
    const { seat } = this.system;
    const [pointer, home] = await Promise.all([seat.pointer(), this.#home ?? seat.position()]);
    before();
    this.#home = home;
    this.#left = point;
    pointer.move(point);
  }

  /** To be called after our own input, so that it is not taken for the user's. */
  async noteInput(): Promise<void> {
    await this.system.seat.sync();
    this.#lastInput = performance.now();
  }

  /** Leaves alone whatever the user has taken back meanwhile. */
  async giveBack(pid: number | undefined, call: Call): Promise<void> {
    this.inUse = false;
    // The reply does not wait for this, since a compositor is busy painting the input's effect.
    this.#homing = this.#returnPointer().catch(() => {});
    // But the next action must not begin while the user cannot be heard.
    if (this.system.seat.deafWhileSending) await call.race(this.#homing);
    const owed = this.#owed;
    if (!owed || (await this.#returnFocus(owed, pid, call))) return;
    owed.stop = this.system.watch(() => {
      withCall(ACTIVATION_MS, (later) => this.#returnFocus(owed, pid, later)).catch(() => {});
    });
  }

  async #returnPointer(): Promise<void> {
    try {
      const pointer = await this.system.seat.position();
      if (!this.#home || pointer.x !== this.#left?.x || pointer.y !== this.#left.y) return;
      await this.move(this.#home, () => {});
      await this.noteInput();
    } finally {
      this.#home = undefined;
    }
  }

  async #returnFocus(
    owed: { window: number; stop?: () => void },
    pid: number | undefined,
    call: Call,
  ): Promise<boolean> {
    const { system } = this;
    const [active, windows, menus] = await Promise.all([system.active(), system.list(), system.menus()]);
    if (this.#owed !== owed) return true;
    if (menus.some((menu) => menu.pid === pid)) return false;
    owed.stop?.();
    this.#owed = undefined;
    const pidAt = (id: number): number | undefined => windows.find((window) => window.id === id)?.pid;
    const back = windows.find((window) => window.id === owed.window);
    // Within one app, the focus stays where the input led it, such as in a new dialog.
    if (!back || back.pid === pid || (pidAt(active) ?? pid) !== pid) return true;
    // Where the focus follows the pointer, a later move would take it away again.
    await call.race(this.#homing);
    await activate(system, owed.window, call);
    return true;
  }

  async #awaitPause(call: Call): Promise<void> {
    const { system } = this;
    call.step("waiting for the user to pause");
    for (;;) {
      const asked = performance.now();
      const { idle, held } = await system.seat.activity();
      if (!held && (idle >= PAUSE_MS || asked - idle <= this.#lastInput + 2)) return;
      if (call.remaining() < RESERVE_MS) {
        throw new Problem("user-active", "the user is using the pointer or the keyboard", {
          next: "Try again when they have paused.",
        });
      }
      await call.sleep(50);
    }
  }
}
