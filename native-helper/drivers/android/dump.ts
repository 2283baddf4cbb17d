/** Takes a hierarchy dump, without sitting out all of the ten seconds for which it waits on a moving screen. */
import { TOAST_QUEUE_COMMAND } from "./overlays.ts";
import { STATUS_COMMAND } from "./status.ts";

/** How long `uiautomator` waits for a still screen before it gives up, and how long the screen must be still. */
const IDLE_LIMIT_MS = 10_000;
const STILL_MS = 1_000;
const SHORTEST_LIMIT_MS = 4_000;
/** A toast shows for two seconds, which is less than a dump takes. */
const TOAST_DELAY_S = 0.3;
/** The codes of toybox's `timeout`, by version. */
const CUT_SHORT = /^deskhand-exit=(?:124|142|143)\s*$/m;
const NEVER_STILL = /could not get idle state/;

export const TOAST_MARK = "deskhand-toasts";

/** Knows how long one device's dumps take. */
export class DumpTimer {
  #usualMs: number | undefined;
  #moving = false;

  /**
   * The first dump after input to a still screen gets the whole wait, since what moves then is usually a spinner that
   * ends. It also looks for a toast meanwhile.
   */
  command(afterInput: boolean): string {
    const patient = this.#usualMs === undefined || (afterInput && !this.#moving);
    const seconds = Math.ceil(Math.max(SHORTEST_LIMIT_MS, 2 * (this.#usualMs ?? 0)) / 1_000);
    // Straight to the output: a file could be an earlier dump, since a failed one exits with 0 too.
    const dump = `${patient ? "" : `timeout ${seconds} `}uiautomator dump /dev/tty 2>&1; code=$?; echo; echo deskhand-exit=$code`;
    if (!afterInput) return `${dump}; ${STATUS_COMMAND}`;
    const toasts = `sleep ${TOAST_DELAY_S}; dumpsys window windows | grep -E 'Window #| package=| ty=|mHasSurface=|isVisible='; ${TOAST_QUEUE_COMMAND}`;
    return `{ early=$({ ${toasts}; } & { ${dump}; } >&3; wait); } 3>&1; ${STATUS_COMMAND}; echo ${TOAST_MARK}; echo "$early"`;
  }

  /** `said` is what the system printed beside the dump. Returns whether the screen never stood still. */
  ended(said: string, gaveDump: boolean, ms: number): boolean {
    this.#moving = !gaveDump && (NEVER_STILL.test(said) || CUT_SHORT.test(said));
    // A dump that waited for a spinner says little of the device, so the estimate rises only slowly.
    if (gaveDump) this.#usualMs = Math.min(ms, 1.25 * (this.#usualMs ?? ms));
    else if (NEVER_STILL.test(said)) this.#usualMs ??= Math.max(0, ms - IDLE_LIMIT_MS) + STILL_MS;
    // A device that has merely become slower must come through in the end.
    else if (this.#moving) this.#usualMs = 1.1 * Math.max(this.#usualMs ?? 0, SHORTEST_LIMIT_MS / 2);
    return this.#moving;
  }
}
