/**
 * The noise model: tells an input's effect from what an app changes by itself. A native app does not say why something
 * changed, so this keeps, for each element, when it did, and whether an action was under way then.
 *
 * An element that changes twice unasked within a few seconds is self-updating, and its changes are noise until it has
 * kept still for twice its period. Any other change is stable once the element has been silent, before or after it,
 * for longer than a clock's tick, or than a slow poller's period if it came late. Until then it is undecided.
 */
import { BURST_MS, CLOCK_TICK_MS, NOISE_MEMORY_MS, SELF_UPDATING_MS, SLOW_POLLER_MS } from "../../timing.ts";

const STREAK = 8;
const KEPT = 20_000;

interface ChangeLog {
  /** When each of its latest bursts of changes began and ended. */
  bursts: { start: number; end: number }[];
  /** When it last changed at all. */
  latest: number;
  /** How many times it has kept to its period. */
  streak: number;
  /** When it last changed with no action under way. */
  unasked?: number;
  /** Its longest silence since then. */
  silence: number;
  /** Set while it keeps changing by itself: the time between changes. */
  period?: number;
}

/** How long a self-updating element may keep still and stay so. One that has ticked steadily is forgiven its stalls. */
function allowance({ period, streak }: Pick<ChangeLog, "period" | "streak">): number {
  return period === undefined
    ? Number.NEGATIVE_INFINITY
    : Math.max(period * 2 + 200, streak >= 3 ? SELF_UPDATING_MS : 0);
}

/** When the app was last read before an input, when the input left, and by when the toolkit has reacted to it. */
export interface InputTiming {
  read: number;
  sent: number;
  promptUntil: number;
}

/** `stable`: it does not change by itself. `noise`: it does. A number: not known before that time. */
export type Stability = "stable" | "noise" | number;

/** When each element of one app has changed. All times are `performance.now()`. */
export class NoiseModel {
  readonly #entries = new Map<string, ChangeLog>();

  /** `watched` is when the element came under observation. */
  note(key: string, now: number, acting: boolean, watched: number): void {
    const entry = this.#entries.get(key) ?? { bursts: [], latest: now, streak: 0, silence: 0 };
    entry.latest = now;
    const burst = entry.bursts.at(-1);
    const last = burst?.start;
    if (burst && now - burst.start < BURST_MS) {
      burst.end = now;
      return;
    }
    const gap = now - (last ?? watched);
    entry.silence = Math.max(entry.silence, gap);
    if (gap > allowance(entry)) entry.period = undefined;
    if (entry.period === undefined) entry.streak = 0;
    else if (gap <= allowance({ period: entry.period, streak: 0 })) entry.streak = Math.min(entry.streak + 1, STREAK);
    // Stalls wear the streak down, or a field that a person once typed in would stay self-updating under an agent's edits.
    else entry.streak--;
    if (!acting) {
      if (entry.unasked !== undefined && now - entry.unasked < SELF_UPDATING_MS && entry.unasked === last)
        entry.period = gap;
      entry.unasked = now;
      entry.silence = 0;
    }
    entry.bursts = [...entry.bursts.slice(-31), { start: now, end: now }];
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    if (this.#entries.size > KEPT) this.#entries.delete(this.#entries.keys().next().value as string);
  }

  /** When this key's bursts of changes began, from the one under way at `time`. */
  since(key: string, time: number): number[] {
    return this.#entries.get(key)?.bursts.flatMap(({ start, end }) => (end >= time ? start : [])) ?? [];
  }

  lastChange(key: string): number {
    return this.#entries.get(key)?.latest ?? Number.NEGATIVE_INFINITY;
  }

  isSelfUpdating(key: string, now: number): boolean {
    const entry = this.#entries.get(key);
    return entry !== undefined && now - entry.latest <= allowance(entry);
  }

  /** The time between the changes of an element that is self-updating. */
  periodOf(key: string, now: number): number | undefined {
    return this.isSelfUpdating(key, now) ? this.#entries.get(key)?.period : undefined;
  }

  /** Whether what has become of this key since the read can be put down to the input. */
  stability(key: string, { read, sent, promptUntil }: InputTiming, now: number): Stability {
    const entry = this.#entries.get(key);
    if (!entry || entry.latest < read) return "stable";
    const since = this.since(key, sent);
    const [first] = since;
    if (entry.period !== undefined || entry.latest < sent || first === undefined) return "noise";
    const late = first > promptUntil;
    if (late && entry.unasked !== undefined && now - entry.unasked < NOISE_MEMORY_MS) return "noise";
    const needed = late ? SLOW_POLLER_MS : CLOCK_TICK_MS;
    const last = since.at(-1) as number;
    if (Math.max(entry.silence, now - last) >= needed) return "stable";
    if (since.length < 3) return last + needed;
    // An effect in several quick stages ends; a spinner does not.
    if (last - first < CLOCK_TICK_MS) return last + needed;
    entry.period = (last - first) / (since.length - 1);
    entry.streak = Math.min(since.length, STREAK);
    return "noise";
  }
}
