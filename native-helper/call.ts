import { setTimeout as delay } from "node:timers/promises";
import { Problem } from "../src/protocol/errors.ts";

export interface CallOptions {
  /** Aborts the call. A `Problem` as its reason is reported as it is. */
  signal?: AbortSignal;
  onProgress?: (message: string) => void;
  /** Runs just before the first input leaves. */
  onSend?: () => void;
}

/** Shared, since every call ends and an error's stack is slow to make. */
const ENDED = new Problem("cancelled", "the call has ended");

/** One call's deadline, abort signal and step log, and the record of whether input has left. */
export class Call {
  readonly signal: AbortSignal;
  readonly steps: string[] = [];
  #sent = false;
  #deadline: number;
  #timer: NodeJS.Timeout | undefined;
  readonly #controller = new AbortController();
  readonly #options: CallOptions;
  readonly #waiters = new Set<(reason: unknown) => void>();

  constructor(timeout: number, options: CallOptions = {}) {
    this.#options = options;
    this.signal = this.#controller.signal;
    this.#deadline = performance.now() + timeout;
    this.#arm();
    if (options.signal?.aborted) this.#cancel();
    else options.signal?.addEventListener("abort", this.#cancel);
  }

  get sent(): boolean {
    return this.#sent;
  }

  remaining(): number {
    return Math.max(0, this.#deadline - performance.now());
  }

  /** Names what the call is doing, such as "reading the window". A timeout reports the last step. */
  step(name: string): void {
    this.steps.push(name);
  }

  progress(message: string): void {
    this.#options.onProgress?.(message);
  }

  /**
   * To be called in the same tick in which input leaves, and before each further piece of it. It throws once the call
   * has ended, so that nothing is sent after a reply that says `refused`, or after Stop.
   */
  markSent(): void {
    this.signal.throwIfAborted();
    if (!this.#sent) this.#options.onSend?.();
    this.#sent = true;
  }

  /** Waits for `work`, or throws when the call ends. The work itself is not recalled. */
  race<T>(work: PromiseLike<T>): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      const done = (): boolean => this.#waiters.delete(reject);
      Promise.resolve(work).then(resolve, reject).finally(done);
      if (this.signal.aborted) reject(this.signal.reason);
      else this.#waiters.add(reject);
    });
  }

  sleep(ms: number): Promise<void> {
    return this.race(delay(Math.max(0, ms)));
  }

  /** Moves the deadline later. */
  extend(ms: number): void {
    clearTimeout(this.#timer);
    this.#deadline += ms;
    this.#arm();
  }

  /** Stops the clock while `work` waits for a person. */
  async offTheClock<T>(work: Promise<T>): Promise<T> {
    const left = this.remaining();
    clearTimeout(this.#timer);
    try {
      return await this.race(work);
    } finally {
      this.#deadline = performance.now() + left;
      this.#arm();
    }
  }

  /** A part of this call with a deadline of its own. It ends with this call, and what it sends counts here too. */
  child(timeout: number, onSend?: () => void): Call {
    return new Call(timeout, {
      signal: this.signal,
      onProgress: this.#options.onProgress,
      onSend: () => {
        onSend?.();
        this.markSent();
      },
    });
  }

  /** Runs `work` as a child that may take `timeout` at most. */
  async within<T>(timeout: number, work: (call: Call) => Promise<T>): Promise<T> {
    const child = this.child(timeout);
    try {
      return await child.race(work(child));
    } finally {
      child.end();
    }
  }

  end(reason: Problem = ENDED): void {
    clearTimeout(this.#timer);
    this.#options.signal?.removeEventListener("abort", this.#cancel);
    this.#controller.abort(reason);
    for (const reject of this.#waiters) reject(this.signal.reason);
    this.#waiters.clear();
  }

  readonly #cancel = (): void => {
    const reason: unknown = this.#options.signal?.reason;
    this.end(reason instanceof Problem ? reason : new Problem("cancelled", "the call was cancelled"));
  };

  #arm(): void {
    if (this.signal.aborted) return;
    this.#timer = setTimeout(() => {
      const next = "The app may be busy or frozen. Try again, or give a longer timeout.";
      this.end(new Problem("timeout", `ran out of time while ${this.steps.at(-1) ?? "starting"}`, { next }));
    }, this.remaining());
  }
}

/** Runs work that belongs to no client's call, such as clean-up, under a deadline. */
export async function withCall<T>(timeout: number, work: (call: Call) => Promise<T>): Promise<T> {
  const call = new Call(timeout);
  try {
    return await call.race(work(call));
  } finally {
    call.end();
  }
}
