/** When each part of a window changed. Pixels do not say why, so this tells an effect from what moves by itself. */

import type { Rect } from "../../../../src/protocol/node.ts";
import { encloses, grow, hull, overlap } from "../../../../src/protocol/rect.ts";
import type { Patch } from "../../../imaging/diff.ts";
import { BRIEF_STILL_MS, SLOW_POLLER_MS, STILL_MS } from "../../timing.ts";

/** Stillness that was looked at fewer times than this may be a blink, caught in the same phase. */
const LOOKS = 4;
const KEPT = 100;
const NEAR = 8;

/** What is known of a window from earlier actions, in its pixels. */
export interface NoiseRegions {
  /** Parts that changed right after an input and then kept still. */
  answering: Rect[];
  /** Parts that changed between two actions. */
  unasked: Rect[];
  /** Parts that keep changing. */
  moving: Rect[];
}

/** Changes that touch one another, whenever they came. */
interface Track {
  bounds: Rect;
  /** It began after `from` and by `first`. */
  from: number;
  first: number;
  last: number;
  /** When it last reached a new place. */
  grew: number;
  /** It reached a new place after the app had had its time to react. */
  grewLate: boolean;
  count: number;
}

export function touches(rect: Rect, others: Rect[]): boolean {
  return others.some((other) => overlap(grow(rect, NEAR), other));
}

export function remember(known: Rect[], rects: Rect[]): Rect[] {
  return [...known.filter((old) => !rects.some((rect) => encloses(rect, old))), ...rects].slice(-KEPT);
}

export class Motion {
  readonly #regions: NoiseRegions;
  /** By then the app has reacted. */
  readonly #promptUntil: number;
  readonly #looks: number[] = [];
  #seen: (Patch & { from: number; at: number })[] = [];
  readonly #blinking: Rect[] = [];
  #tracks: Track[] = [];

  constructor(regions: NoiseRegions, promptUntil: number) {
    this.#regions = regions;
    this.#promptUntil = promptUntil;
  }

  /** Takes what changed between the looks at `from` and `at`. */
  see(patches: Patch[], from: number, at: number): void {
    this.#looks.push(at);
    // A caret comes back to one place. A progress bar, which grows by the same shape, does not.
    for (const { bounds } of patches.filter(({ kind }) => kind === "caret")) {
      if (this.#seen.some((old) => encloses(grow(old.bounds, 1), bounds) && old.kind === "caret"))
        this.#blinking.push(bounds);
    }
    this.#seen = [...this.#seen, ...patches.map((patch) => ({ ...patch, from, at }))].filter(
      ({ bounds, kind }) => kind !== "caret" || !this.#blinking.some((rect) => encloses(grow(rect, 1), bounds)),
    );
    this.#tracks = [];
    for (const { bounds, from: start, at: time } of this.#seen) {
      const met = this.#tracks.filter((track) => touches(bounds, [track.bounds]));
      const known = met.some((track) => encloses(grow(track.bounds, NEAR), bounds));
      const joined = met.reduce<Track>(
        (sum, track) => ({
          bounds: hull(sum.bounds, track.bounds),
          from: Math.min(sum.from, track.from),
          first: Math.min(sum.first, track.first),
          last: time,
          grew: Math.max(sum.grew, track.grew),
          grewLate: sum.grewLate || track.grewLate,
          count: Math.max(sum.count, track.count + Number(track.last < time)),
        }),
        {
          bounds,
          from: start,
          first: time,
          last: time,
          grew: known ? 0 : time,
          grewLate: !known && start > this.#promptUntil,
          count: 1,
        },
      );
      this.#tracks = [...this.#tracks.filter((track) => !met.includes(track)), joined];
    }
  }

  /** The parts that have been found to keep changing. */
  moving(): Rect[] {
    const lasting = this.#tracks.filter(({ first, last, count }) => count >= 3 && last - first > STILL_MS);
    return [...this.#regions.moving, ...lasting.map(({ bounds }) => bounds)];
  }

  isLate(bounds: Rect): boolean {
    return this.#tracksAt(bounds).every(({ from }) => from > this.#promptUntil);
  }

  grewLate(bounds: Rect): boolean {
    return this.#tracksAt(bounds).some(({ grewLate }) => grewLate);
  }

  /** Whether nothing but what always moves has changed for `ms`. */
  isQuiet(ms: number, now: number): boolean {
    return this.#tracks.every(({ bounds, last }) => now - last >= ms || touches(bounds, this.#regions.moving));
  }

  /**
   * Whether a change can be put down to the input. Something that roams leaves places behind that change once and keep
   * still, so only a change that has been `read` as text is believed while anything is reaching new places.
   */
  stability(bounds: Rect, read: boolean, now: number): "stable" | "noise" | "undecided" {
    const { answering, unasked } = this.#regions;
    const tracks = this.#tracksAt(bounds);
    const late = this.isLate(bounds);
    const moving = this.moving();
    if (touches(bounds, moving) || tracks.some((track) => touches(track.bounds, moving))) return "noise";
    if (late && touches(bounds, unasked)) return "noise";
    const proven = !late && touches(bounds, answering);
    const needed = proven ? BRIEF_STILL_MS : late || touches(bounds, unasked) ? SLOW_POLLER_MS : STILL_MS;
    const last = Math.max(
      ...tracks.map((track) => track.last),
      ...(read || proven ? [] : this.#tracks.map(({ grew }) => grew)),
    );
    const looks = this.#looks.filter((time) => time > last).length;
    return now - last >= needed && looks >= (proven ? 1 : LOOKS) && tracks.length > 0 ? "stable" : "undecided";
  }

  #tracksAt(bounds: Rect): Track[] {
    return this.#tracks.filter((track) => touches(bounds, [track.bounds]));
  }
}
