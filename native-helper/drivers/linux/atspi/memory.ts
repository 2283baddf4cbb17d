/**
 * The last read of each of an app's windows, kept while the app is listened to. Toolkits do not announce every change,
 * so it never stands in for a read on which a verdict rests by comparison. It serves in two places: to find a target,
 * which is then read again, and as the first look after an input, when all that was announced is a change of text.
 */

import type { Element } from "./element.ts";
import type { Item } from "./item.ts";

/** More changes than this are cheaper to read whole. */
const MOST_CHANGES = 16;

export interface Recollection {
  root: Item;
  /** What was sought out of view. */
  sought: string[];
  /** The keys of the elements whose text or number has changed since. */
  changed: Set<string>;
}

export class Memory {
  /** Whether a read has been served from here since the engine was last made to read again. */
  served = false;
  /** The next read may be what an input's effects are compared with. */
  barred = false;
  #listeners = 0;
  readonly #versions = { anything: 0, rows: 0 };
  /** From an input to its verdict: before the first read, and after it. A value that is read back stays `written`. */
  #phase: "idle" | "written" | "sent" | "settling" = "idle";
  readonly #windows = new Map<Element, Partial<Recollection> & Pick<Recollection, "changed">>();

  get afterInput(): boolean {
    return this.#phase !== "idle";
  }

  /** Returns what to call when the listening ends. */
  listen(): () => void {
    this.#listeners++;
    return () => {
      this.#listeners--;
      this.noteRows();
      this.forget();
    };
  }

  /** Stays the same for as long as no change of this kind is known of. It is NaN while one would not be. */
  version(of: "anything" | "rows"): number {
    const known = this.#listeners > 0 && (of === "rows" || !this.afterInput);
    return known ? this.#versions[of] : Number.NaN;
  }

  /** Input may change what the app does not announce. */
  noteInput(): void {
    this.#versions.anything++;
  }

  /** A table's rows have come, gone or moved. */
  noteRows(): void {
    this.#versions.rows++;
  }

  noteText(key: string): void {
    this.#versions.anything++;
    for (const [frame, { changed }] of this.#windows) {
      if (changed.add(key).size > MOST_CHANGES) this.#windows.delete(frame);
    }
  }

  forget(): void {
    this.#versions.anything++;
    this.#windows.clear();
  }

  beginInput(readBack: boolean): void {
    this.barred = false;
    this.#phase = readBack ? "written" : "sent";
  }

  endInput(): void {
    this.noteInput();
    this.barred = false;
    this.#phase = "idle";
  }

  /** Takes what is remembered, for the caller alone. Whatever is announced from now on counts for the next read. */
  recall(frame: Element): { known: Recollection | undefined; keep(root: Item, sought: string[]): void } {
    const { root, sought, changed } = this.#windows.get(frame) ?? {};
    const usable = this.#phase === "idle" || (this.#phase !== "settling" && Boolean(changed?.size));
    if (this.#phase === "sent") this.#phase = "settling";
    const next = { changed: new Set<string>() };
    if (this.#listeners > 0) this.#windows.set(frame, next);
    return {
      known: usable && !this.barred && root && sought && changed ? { root, sought, changed } : undefined,
      keep: (read, sought) => void Object.assign(next, { root: read, sought }),
    };
  }
}
