import type { Build } from "../../src/protocol/messages.ts";
import { BUILD } from "../../src/shared/build.ts";
import { HANDOVER_MS } from "../../src/shared/succession.ts";
import { isNewer } from "../../src/shared/version.ts";
import { giveBackMemory } from "./memory.ts";

/** Longer than a model takes for a turn, since giving memory back costs the next calls a little. */
const REST_MS = 25_000;

/** Decides when the helper leaves: when it is unused, when it is told to, or to make way for another build. */
export class Lifetime {
  leaving = false;
  readonly #clients = new Set<{ build: Build; dismiss: () => void }>();
  readonly #idleMs: () => number;
  readonly #mustStay: () => boolean;
  readonly #exit: (successor?: Build) => void;
  readonly #rest = setTimeout(() => this.#calls === 0 && giveBackMemory(), REST_MS).unref();
  /** The client that started this helper may connect a moment after another build's. Until then it counts as in use. */
  #expectedUntil = performance.now() + HANDOVER_MS;
  #successor: Build | undefined;
  #calls = 0;
  #timer: NodeJS.Timeout | undefined;

  /** `mustStay` says that something would be lost by leaving, although no client is connected. */
  constructor(idleMs: () => number, mustStay: () => boolean, exit: (successor?: Build) => void) {
    this.#idleMs = idleMs;
    this.#mustStay = mustStay;
    this.#exit = exit;
    this.#review();
  }

  /**
   * Counts a client in, until the returned function is called. A newer build always takes over. Any other does only
   * once no client of this build is left, as after a roll-back, so that two editors do not take turns. A `passive`
   * client connects whenever there is a helper, not because it needs one, so it takes over only from an older build.
   */
  join(build: Build, passive: boolean, dismiss: () => void): () => void {
    const inUse =
      performance.now() < this.#expectedUntil || [...this.#clients].some((client) => client.build.id === BUILD.id);
    if (build.id === BUILD.id) this.#expectedUntil = 0;
    else if (isNewer(build.version, BUILD.version) || (!inUse && !passive)) {
      if (!this.#successor || isNewer(build.version, this.#successor.version)) this.#successor = build;
      this.leave();
    }
    const client = { build, dismiss };
    this.#clients.add(client);
    this.#review();
    return () => {
      this.#clients.delete(client);
      // An inspector takes pictures without making a call.
      this.#rest.refresh();
      this.#review();
    };
  }

  /** Keeps the helper from leaving until `work` is done. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    this.#calls++;
    try {
      return await work();
    } finally {
      this.#calls--;
      this.#rest.refresh();
      this.#review();
    }
  }

  /** Takes no more calls, and exits after those under way. */
  leave(): void {
    this.leaving = true;
    this.#review();
  }

  #depart(): void {
    for (const { dismiss } of this.#clients) dismiss();
    this.#exit(this.#successor);
  }

  #review(): void {
    clearTimeout(this.#timer);
    if (this.#calls > 0) return;
    // The timer lets the last reply be written first.
    if (this.leaving) this.#timer = setTimeout(() => this.#depart());
    else if (this.#clients.size === 0) {
      this.#timer = setTimeout(
        () => (this.#mustStay() || this.#calls > 0 ? this.#review() : this.leave()),
        this.#idleMs(),
      );
    }
  }
}
