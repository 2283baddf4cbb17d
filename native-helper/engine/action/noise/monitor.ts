import { type Call, withCall } from "../../../call.ts";
import type { App, Driver, Signal } from "../../../drivers/driver.ts";
import { instanceOf, type WindowHandle } from "../../apps/windows.ts";
import { MONITOR_LINGER_MS, MONITOR_START_MS, POLL_MS, TRACED_LINGER_MS } from "../../timing.ts";
import type { AppSnapshot } from "../../tree/app-snapshot.ts";
import { type Change, diffSnapshots, keysOf } from "../../tree/diff.ts";
import { type InputTiming, NoiseModel, type Stability } from "./model.ts";

/** Hears one app's changes, during calls and between them. */
export class ChangeMonitor {
  /** Whether the driver signals changes. Otherwise they are only found by reading. */
  live = false;
  /** How many actions are under way. What changes while there is none, changes by itself. */
  acting = 0;
  /** When something last changed that is not known to change by itself. */
  lastChangeAt = Number.NEGATIVE_INFINITY;
  /** When the last input was sent, if it has shown no effect yet. */
  awaited: number | undefined;
  /** When the last action ended. */
  acted = Number.NEGATIVE_INFINITY;
  firstRead = Number.POSITIVE_INFINITY;
  readonly since = performance.now();
  readonly #noise = new NoiseModel();
  readonly #windowsSeen = new Map<string, number>();
  readonly #wakers = new Set<(selfUpdating: boolean) => void>();
  #snapshot: AppSnapshot | undefined;

  hear({ key }: Signal): void {
    const now = performance.now();
    if (key !== undefined) {
      const tree = this.#snapshot?.trees.find((each) => each.get(key));
      this.#noise.note(key, now, this.acting > 0, this.#windowsSeen.get(tree?.window.id ?? "") ?? this.since);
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
    for (const { window } of snapshot.trees) {
      if (!this.#windowsSeen.has(window.id)) this.#windowsSeen.set(window.id, earlier ? snapshot.at : this.since);
    }
    for (const id of this.#windowsSeen.keys()) {
      if (!snapshot.handles.some(({ window }) => window.id === id)) this.#windowsSeen.delete(id);
    }
    for (const change of earlier ? diffSnapshots(earlier, snapshot) : []) {
      const keys = keysOf(change);
      if (change.fields.every((field) => field === "focused") && change.kind === "changed") continue;
      if (keys.some((key) => this.#noise.changedSince(key, earlier?.at ?? 0))) continue;
      // What comes and goes has a new key each time, so it is its container that has a history.
      const watched = this.#windowsSeen.get(change.tree.window.id) ?? this.since;
      this.#noise.note(keys.at(-1) as string, snapshot.at, this.acting > 0, watched);
    }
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
