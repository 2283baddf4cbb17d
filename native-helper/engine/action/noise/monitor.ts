import { type Call, withCall } from "../../../call.ts";
import type { App, Driver, Signal } from "../../../drivers/driver.ts";
import { instanceOf, type WindowHandle } from "../../apps/windows.ts";
import { MONITOR_LINGER_MS, MONITOR_START_MS, OVERDUE_MS, POLL_MS, TRACED_LINGER_MS } from "../../timing.ts";
import type { AppSnapshot } from "../../tree/app-snapshot.ts";
import { type Change, diffSnapshots, keysOf } from "../../tree/diff.ts";
import { Background } from "./background.ts";
import { isClockTick, isIncidental } from "./changes.ts";
import { type InputTiming, NoiseModel, type Stability } from "./model.ts";
import { placeOf } from "./places.ts";

const READINGS_KEPT = 64;

/** Hears one app's changes, during calls and between them. */
export class ChangeMonitor {
  /** Whether the driver signals changes. Otherwise they are only found by reading. */
  live = false;
  /** How many actions are under way. What changes while there is none, changes by itself. */
  acting = 0;
  /** When something last changed that is not known to change by itself. */
  lastChangeAt = Number.NEGATIVE_INFINITY;
  /** The last input and when it was sent, if its effect may be still to come. `unfinished` if the app said so. */
  awaited: { input: string; at: number; unfinished: boolean } | undefined;
  /** The last input, if nothing at all came of it. */
  idleInput: string | undefined;
  /** When the last action ended. */
  acted = Number.NEGATIVE_INFINITY;
  firstRead = Number.POSITIVE_INFINITY;
  readonly since = performance.now();
  readonly background = new Background();
  readonly #noise = new NoiseModel();
  readonly #windowsSeen = new Map<string, number>();
  readonly #wakers = new Set<(selfUpdating: boolean) => void>();
  #snapshot: AppSnapshot | undefined;
  #readings: number[] = [];
  /** When the driver last signalled without naming an element, as it does for windows. */
  #lastUnnamed = Number.NEGATIVE_INFINITY;

  hear({ key, userInputAt }: Signal): void {
    if (userInputAt !== undefined) {
      this.background.userActed(userInputAt);
      return;
    }
    const now = performance.now();
    if (key === undefined) this.#lastUnnamed = now;
    else {
      const tree = this.#snapshot?.trees.find((each) => each.get(key));
      const asked = this.acting > 0 || this.background.userWasActive(now, now);
      this.#noise.note(key, now, asked, this.#windowsSeen.get(tree?.window.id ?? "") ?? this.since);
    }
    const selfUpdating = key !== undefined && this.#noise.isSelfUpdating(key, now);
    if (!selfUpdating) this.lastChangeAt = now;
    for (const wake of this.#wakers) wake(selfUpdating);
  }

  /** Learns from a new reading what the driver did not signal. */
  see(snapshot: AppSnapshot): void {
    const earlier = this.#snapshot;
    this.#snapshot = snapshot;
    this.firstRead = Math.min(this.firstRead, snapshot.at);
    this.#readings = [...this.#readings.slice(-READINGS_KEPT), snapshot.at];
    for (const { window } of snapshot.trees) {
      if (!this.#windowsSeen.has(window.id)) this.#windowsSeen.set(window.id, earlier ? snapshot.at : this.since);
    }
    for (const id of this.#windowsSeen.keys()) {
      if (!snapshot.handles.some(({ window }) => window.id === id)) this.#windowsSeen.delete(id);
    }
    if (earlier) for (const change of diffSnapshots(earlier, snapshot)) this.#learn(change, earlier.at, snapshot.at);
  }

  #learn(change: Change, earlier: number, at: number): void {
    if (change.fields.every((field) => field === "focused") && change.kind === "changed") return;
    const keys = keysOf(change);
    const announced = this.lastChange(change) >= earlier;
    let times = keys.flatMap((key) => this.#noise.since(key, earlier));
    if (!announced) {
      // What comes and goes has a new key each time, so it is its container that has a history.
      const watched = this.#windowsSeen.get(change.tree.window.id) ?? this.since;
      this.#noise.note(keys.at(-1) as string, at, this.acting > 0, watched);
      const ofWindow = change.node === change.tree.root && this.#lastUnnamed >= earlier;
      // Between actions, readings are too far apart to tell when it was, so it counts only if nobody can have caused it.
      const unasked = this.acted < earlier - OVERDUE_MS && !this.background.userWasActive(earlier, at);
      const placed = this.acting > 0 ? this.acted < earlier : unasked;
      times = ofWindow ? [Math.min(at, this.#lastUnnamed)] : placed ? [at] : [];
    }
    if (!this.live || isIncidental(change) || isClockTick(change)) return;
    const period = (): number | undefined => this.#periodOf(keys);
    const place = placeOf(change);
    for (const time of times) this.background.see({ place, at: time, period });
  }

  /** Whether a change's time is that of a signal, and not of the reading that found it. */
  wasAnnounced(time: number): boolean {
    return !this.#readings.includes(time);
  }

  lastChange(change: Change): number {
    return Math.max(...keysOf(change).map((key) => this.#noise.lastChange(key)));
  }

  periodOf(change: Change): number | undefined {
    return this.#periodOf(keysOf(change));
  }

  #periodOf(keys: string[]): number | undefined {
    return keys.map((key) => this.#noise.periodOf(key, performance.now())).find((period) => period !== undefined);
  }

  /** When a change first showed after `sent`. */
  firstChange(change: Change, sent: number): number {
    const times = keysOf(change).flatMap((key) => this.#noise.since(key, sent));
    return times.length > 0 ? Math.min(...times) : sent;
  }

  isSelfUpdating(change: Change): boolean {
    return keysOf(change).some((key) => this.#noise.isSelfUpdating(key, performance.now()));
  }

  stability(change: Change, timing: InputTiming, now: number): Stability {
    const verdicts = keysOf(change).map((key) => this.#noise.stability(key, timing, now));
    if (verdicts.includes("noise")) return "noise";
    const undecided = verdicts.filter((verdict) => typeof verdict === "number");
    return undecided.length > 0 ? Math.max(...undecided) : "stable";
  }

  /** Waits until something changes after `since`, or until `until`. `anything` counts self-updating elements as well. */
  async next(since: number, until: number, call: Call, anything = false): Promise<void> {
    const wait = until - performance.now();
    if (!this.live) return call.sleep(Math.min(wait, POLL_MS));
    if (this.lastChangeAt >= since || wait <= 0) return;
    let wake: (selfUpdating: boolean) => void = () => undefined;
    let timer: NodeJS.Timeout | undefined;
    try {
      await call.race(
        new Promise<void>((resolve) => {
          wake = (selfUpdating): void => void ((anything || !selfUpdating) && resolve());
          timer = setTimeout(resolve, Math.ceil(wait));
          this.#wakers.add(wake);
        }),
      );
    } finally {
      clearTimeout(timer);
      this.#wakers.delete(wake);
    }
  }

  /** Waits until nothing has changed for `ms`, but no longer than `limit`. */
  async quiet(ms: number, limit: number, call: Call): Promise<void> {
    const end = performance.now() + limit;
    for (let wait = 1; wait > 0; ) {
      wait = Math.min(this.lastChangeAt + ms, end) - performance.now();
      if (wait > 0) await call.sleep(Math.ceil(wait));
    }
  }
}

interface Held {
  monitor: ChangeMonitor;
  ready: Promise<(() => void) | undefined>;
  users: number;
  timer?: NodeJS.Timeout;
}

/** Keeps one monitor for each app that is in use. */
export class ChangeMonitors {
  readonly #held = new Map<string, Held>();

  /** The app's monitor if it has one, without starting any. */
  peek({ window, driver }: WindowHandle): ChangeMonitor | undefined {
    return this.#held.get(keyOf(window.app, driver))?.monitor;
  }

  /** Runs `work` with the app being monitored, and goes on with that for a while afterwards. */
  async during<T>(
    { window, driver }: WindowHandle,
    call: Call,
    work: (monitor: ChangeMonitor) => Promise<T>,
  ): Promise<T> {
    const key = keyOf(window.app, driver);
    const held = this.#held.get(key) ?? this.#start(key, window.app, driver);
    clearTimeout(held.timer);
    held.users++;
    try {
      call.step("subscribing to changes");
      await call.race(held.ready);
      return await work(held.monitor);
    } finally {
      if (--held.users === 0) {
        held.timer = setTimeout(
          () => this.#stop(key, held),
          driver.capabilities.tracesEffects ? TRACED_LINGER_MS : MONITOR_LINGER_MS,
        ).unref();
      }
    }
  }

  #start(key: string, app: App, driver: Driver): Held {
    const monitor = new ChangeMonitor();
    const ready = withCall(MONITOR_START_MS, async (call) => {
      const stop = await driver.watch?.(app, (signal) => monitor.hear(signal), call);
      monitor.live = stop !== undefined;
      return stop;
    }).catch(() => {
      // This call polls instead, and the next one tries again.
      this.#held.delete(key);
      return undefined;
    });
    const held: Held = { monitor, ready, users: 0 };
    this.#held.set(key, held);
    return held;
  }

  #stop(key: string, held: Held): void {
    if (this.#held.get(key) === held) this.#held.delete(key);
    void held.ready.then((stop) => stop?.());
  }
}

function keyOf(app: App, driver: Driver): string {
  return `${driver.name} ${instanceOf(app)}`;
}
