/**
 * Decides which changes an input accounts for, in an app that does not say why it changed. A change needs a tie:
 *
 * - it is the target's own, or a menu or a dialog came or went;
 * - it came while the app was handling the input, in a place that is not known for changing by itself, and the app
 *   has been heard for far longer than it was free to make news of its own meanwhile;
 * - it came later, and the app has kept still for far longer than that delay, before it or after it; or
 * - it has followed this same input three times running, each time as soon.
 *
 * While the user works in the app, only the target's own changes count. A change without a tie is shown, with the doubt.
 */
import {
  AT_ONCE_MS,
  CALM_MS,
  CALM_PER_DELAY,
  CLOCK_TICK_MS,
  OVERDUE_MS,
  PATIENCE_MS,
  PROMPT_MS,
  SAME_DELAY_MS,
} from "../../timing.ts";
import type { AppSnapshot } from "../../tree/app-snapshot.ts";
import { type Change, diffSnapshots } from "../../tree/diff.ts";
import type { ActionEvidence, SentInput } from "../evidence.ts";
import type { Sequel } from "./background.ts";
import {
  canBeEvidence,
  concernsTarget,
  isClockTick,
  isMenu,
  isNotice,
  isSelfEvident,
  looksUnfinished,
} from "./changes.ts";
import type { Stability } from "./model.ts";
import type { ChangeMonitor } from "./monitor.ts";
import { type Place, placeOf } from "./places.ts";

/** A change in more places than this is no ticker's, and no piece of news. */
export const SMALL_CHANGE = 4;

export const DOUBTS = {
  user: "the user was working in the app too",
  habit: "it also changes by itself",
  earlier: "an earlier input may be the cause",
  idle: "the same input did nothing just before",
  chance: "it came late, in an app that has not kept still for long enough to rule out chance",
};

/** A doubt, or the time from which the change counts if the app keeps still. */
type Tie = "effect" | { doubt: string } | { calmAt: number };

export interface Attribution extends Pick<ActionEvidence, "changes" | "effects" | "doubt"> {
  /** When the first of the changes that may yet be a ticker's can be told. */
  undecidedUntil?: number;
  /** When the first of those that wait for the app to keep still can count. */
  calmAt?: number;
}

/** Weighs the readings that follow one input. */
export class Attributor {
  readonly #sent: SentInput;
  readonly #monitor: ChangeMonitor;
  readonly #deadline: number;
  /** The same for each use of one input on one element. */
  readonly #input: string;
  /** The changes of the last reading that could have been evidence. */
  #candidates: Change[] = [];

  constructor(sent: SentInput, monitor: ChangeMonitor, deadline: number) {
    const { input, target } = sent;
    this.#sent = sent;
    this.#monitor = monitor;
    this.#deadline = deadline;
    this.#input = JSON.stringify([target?.key, input], (key, value) =>
      key === "node" || key === "option" ? value?.key : value,
    );
    monitor.background.learnUntil(sent.from);
  }

  /** By when the app has run its handler, and the toolkit has shown what that did. */
  get #due(): number {
    const { to, route } = this.#sent;
    return Math.max(to, route.delivery.handledAt?.() ?? 0) + route.delivery.latency;
  }

  /** Sorts the changes since the baseline into effects and the rest. */
  weigh(snapshot: AppSnapshot): Attribution {
    const { baseline, input, target } = this.#sent;
    const all = diffSnapshots(baseline, snapshot).map((change) => ({
      change,
      stability: this.#stability(change, snapshot),
    }));
    const moved = all.filter(({ change }) => canBeEvidence(change, input, target) && !this.#isTicker(change));
    this.#candidates = moved.map(({ change }) => change);
    const unrest = moved.flatMap(({ change }) => (this.#monitor.isSelfUpdating(change) ? [] : change));
    const stillSince = unrest.reduce((latest, change) => Math.max(latest, this.#monitor.lastChange(change)), 0);
    const large = new Set(unrest.map((change) => placeOf(change).id)).size > SMALL_CHANGE;
    const found: Attribution = { changes: [], effects: [] };
    for (const { change, stability } of all) {
      const own = change.node.key === target?.key || change.node === change.tree.root;
      if (stability !== "noise" || own) found.changes.push(change);
      if (stability === "noise" || !canBeEvidence(change, input, target)) continue;
      const tie = this.#tie(change, stillSince, large, snapshot.at);
      if (tie !== "effect" && "doubt" in tie) found.doubt ??= tie.doubt;
      else if (stability !== "stable") found.undecidedUntil = Math.min(found.undecidedUntil ?? stability, stability);
      else if (tie === "effect") found.effects.push(change);
      else found.calmAt = Math.min(found.calmAt ?? tie.calmAt, tie.calmAt);
    }
    if (found.calmAt) found.doubt ??= DOUBTS.chance;
    return found;
  }

  /** Tells the monitor what came of the input, going by the last reading. */
  conclude({ effects, changes }: Attribution): void {
    const { from, to, postcondition, proven } = this.#sent;
    const monitor = this.#monitor;
    const worked = effects.length > 0 || postcondition !== undefined || proven === true;
    const end = this.#due + PATIENCE_MS;
    const sequels = this.#candidates.flatMap((change): [Place, Sequel][] => {
      const first = monitor.firstChange(change, from);
      const delay = this.#mayBeOverdue(first) ? undefined : first - to;
      return first > end ? [] : [[placeOf(change), { from, to: end, delay }]];
    });
    monitor.background.noteSequels(this.#input, sequels);
    monitor.background.noteOutcome(this.#input, worked, from);
    if (worked) monitor.background.explain(from, performance.now());
    const pending = worked ? !proven && effects.some(looksUnfinished) : changes.length === 0 || monitor.live;
    monitor.awaited = pending ? { input: this.#input, at: to, unfinished: worked } : undefined;
    monitor.idleInput = worked || sequels.length > 0 ? undefined : this.#input;
  }

  /** What comes late may be the effect of the input before, if that has not shown its own. */
  #mayBeOverdue(first: number): boolean {
    const { awaited, background } = this.#monitor;
    const { from } = this.#sent;
    if (!awaited || from - awaited.at >= OVERDUE_MS || background.isDead(awaited.input, from)) return false;
    return first > this.#due + (awaited.unfinished ? 0 : 2 * PROMPT_MS);
  }

  #isTicker(change: Change): boolean {
    return isClockTick(change) || (this.#monitor.periodOf(change) ?? Number.POSITIVE_INFINITY) <= CLOCK_TICK_MS;
  }

  #stability(change: Change, snapshot: AppSnapshot): Stability {
    const { baseline, from, target } = this.#sent;
    const monitor = this.#monitor;
    if (isSelfEvident(change, target) && !monitor.isSelfUpdating(change)) return "stable";
    if (isClockTick(change)) return "noise";
    const timing = { read: baseline.at, sent: from, promptUntil: this.#due + PROMPT_MS };
    const stability = monitor.stability(change, timing, snapshot.at);
    if (stability !== "noise" || !monitor.live || this.#isTicker(change)) return stability;
    // A line that both the app's news and this input write to.
    const first = monitor.firstChange(change, from);
    return monitor.lastChange(change) >= from && first <= this.#due && this.#repeats(change, first)
      ? "stable"
      : "noise";
  }

  #repeats(change: Change, first: number): boolean {
    const delay = first - this.#sent.to;
    const earlier = this.#monitor.background.sequels(this.#input, placeOf(change)).slice(-2);
    const isAsSoon = (each: Sequel): boolean =>
      each.delay !== undefined && Math.abs(each.delay - delay) <= SAME_DELAY_MS + delay / 20;
    return earlier.length === 2 && earlier.every(isAsSoon);
  }

  #tie(change: Change, stillSince: number, large: boolean, now: number): Tie {
    const { from, target, admitted } = this.#sent;
    const monitor = this.#monitor;
    const { background } = monitor;
    const first = monitor.firstChange(change, from);
    const evident = isSelfEvident(change, target);
    const own = concernsTarget(change, target);
    if (!own && background.userWasActive(from, Math.max(from, first))) return { doubt: DOUBTS.user };
    if (monitor.live && this.#repeats(change, first)) return "effect";
    if (this.#mayBeOverdue(first)) return { doubt: DOUBTS.earlier };
    // The times of an app that is only polled are those of its readings, and tell too little.
    if (!monitor.live || isMenu(change)) return "effect";
    // A change that was not announced is found a moment after it was made.
    const delay = first - this.#due - (monitor.wasAnnounced(first) || isNotice(change) ? 0 : PROMPT_MS);
    const place = placeOf(change);
    const idle = monitor.idleInput === this.#input;
    const surprises = background.surprisesAt(place, now, delay > 0 || idle ? this.#input : undefined);
    if (own && delay <= 0) return "effect";
    if (surprises > 1) return { doubt: DOUBTS.habit };
    if (idle && delay > PROMPT_MS) return { doubt: DOUBTS.idle };
    if (evident && !(idle && surprises > 0) && !change.fields.includes("disabled")) return "effect";
    // A notice goes by itself.
    const leaving = isNotice(change) && change.kind === "removed";
    if (leaving && change.tree.window.id === admitted.handle.window.id) return "effect";
    if (leaving || (surprises > 0 && (delay > 0 || idle)) || background.isFamilyRestless(place, now, delay > 0))
      return { doubt: DOUBTS.habit };
    const forDelay = delay > (large ? PROMPT_MS : 0) ? delay * CALM_PER_DELAY : 0;
    const forExposure = large ? 0 : Math.min(CALM_MS, (this.#exposure(first) - AT_ONCE_MS) * CALM_PER_DELAY);
    const calmFrom = surprises > 0 ? background.lastSurprise : monitor.firstRead;
    const wanted = idle ? CALM_MS : Math.max(forDelay, first - calmFrom < forExposure ? forExposure : 0);
    return wanted > 0 ? this.#byCalm(first, wanted, stillSince, now) : "effect";
  }

  /**
   * For how long before this change the app was free to do things of its own: until it took the input, as on a busy
   * machine, and since its handler or the toolkit's showing of the press ended.
   */
  #exposure(first: number): number {
    const { from, to, route } = this.#sent;
    const { takenAt, handledAt, pressDelay = 0 } = route.delivery;
    const taken = takenAt?.() ?? to;
    const handled = Math.max(taken, handledAt?.() ?? 0);
    const released = taken + pressDelay;
    const acted = first > released - SAME_DELAY_MS ? Math.max(handled, released) : handled;
    return taken - from + Math.max(0, first - acted);
  }

  /** `wanted` is how long the app must keep still for a change this late to be no chance. */
  #byCalm(first: number, wanted: number, stillSince: number, now: number): Tie {
    const { background, firstRead } = this.#monitor;
    const restless = background.isRestless(now);
    const needed = restless ? wanted : Math.min(wanted, CALM_MS);
    const latest = this.#due + PATIENCE_MS + PROMPT_MS;
    if (first > latest && this.#monitor.wasAnnounced(first)) return { doubt: DOUBTS.chance };
    if (first - Math.max(firstRead, background.lastSurprise) >= needed) return "effect";
    const calmAt = Math.max(first, stillSince) + needed;
    if (restless || calmAt > Math.min(this.#deadline, latest + CALM_MS)) return { doubt: DOUBTS.chance };
    return now >= calmAt ? "effect" : { calmAt };
  }
}
