/**
 * The user's presses, for a recording. Mutter shows an extension no event that goes to an app, except a press while it
 * notes the window's time of use. It does not for a menu of XWayland, nor for a release, so the buttons are polled too.
 */
import type { Press } from "../../../window-system.ts";
import type { Gnome, GObject } from "./gnome.ts";
import { layoutOf } from "./seat.ts";

const POLL_MS = 8;
const BUTTONS = [1, 2, 3];
/** Clutter's masks are X11's, which has the buttons above the modifiers and the layout above those. */
const [MODIFIERS, BUTTON_SHIFT, LAYOUT_SHIFT] = [0xff, 7, 13];

export class Recorder {
  readonly #gnome: Gnome;
  readonly #tell: (press: Press) => void;
  readonly #down = new Set<number>();
  /** Those of them for which no event has come. */
  readonly #polled = new Set<number>();
  #pids: number[] = [];
  #timer = 0;

  constructor(gnome: Gnome, tell: (press: Press) => void) {
    this.#gnome = gnome;
    this.#tell = tell;
  }

  /** With none it stops. */
  follow(pids: number[]): void {
    const { GLib } = this.#gnome;
    this.#pids = pids;
    if (this.#timer) GLib.source_remove(this.#timer);
    this.#timer = pids.length > 0 ? GLib.timeout_add(GLib.PRIORITY_DEFAULT, POLL_MS, () => this.#poll()) : 0;
  }

  hear(event: GObject): void {
    if (this.#pids.length === 0) return;
    const { Clutter, global } = this.#gnome;
    if (event.type() === Clutter.EventType.KEY_PRESS) {
      const named = this.#pids.includes(global.display.focus_window?.get_pid());
      this.#report("key", named ? event.get_key_code() : 0, named ? event.get_state() : 0, [0, 0]);
      return;
    }
    const button = event.type() === Clutter.EventType.BUTTON_PRESS ? event.get_button() : 1;
    // The pointer's state comes from another thread, and may have been polled before its event is handled.
    if (this.#polled.delete(button)) return;
    this.#down.add(button);
    this.#report("button", button, event.get_state(), event.get_coords());
  }

  #poll(): boolean {
    const [x, y, state] = this.#gnome.global.get_pointer();
    for (const button of BUTTONS) {
      const down = Boolean(state & (1 << (BUTTON_SHIFT + button)));
      if (down === this.#down.has(button)) continue;
      for (const set of [this.#down, this.#polled]) set[down ? "add" : "delete"](button);
      this.#report(down ? "button" : "release", button, state, [x, y]);
    }
    return true;
  }

  #report(kind: Press["kind"], detail: number, modifiers: number, [x, y]: [number, number]): void {
    const state = (modifiers & MODIFIERS) | (layoutOf(this.#gnome) << LAYOUT_SHIFT);
    const time = this.#gnome.GLib.get_monotonic_time() / 1000;
    this.#tell({ kind, detail, state, time, point: { x: Math.floor(x), y: Math.floor(y) } });
  }
}
