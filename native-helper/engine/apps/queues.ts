import type { Call } from "../../call.ts";

/** The queue for the real pointer and keyboard, which all apps share. */
export const DESKTOP = "desktop";

/** A turn that lasts from one step of a batch to the next. It is for one key at a time, so none can deadlock. */
export class Lease {
  key: string | undefined;
  #leave: (() => void) | undefined;

  keep(key: string, leave: () => void): void {
    this.key = key;
    this.#leave = leave;
  }

  end(): void {
    this.#leave?.();
    this.key = this.#leave = undefined;
  }
}

/** Lets one call at a time have whatever a key names, in the order of asking. */
export class Queues {
  readonly #tails = new Map<string, Promise<void>>();

  busy(key: string, lease?: Lease): boolean {
    return this.#tails.has(key) && lease?.key !== key;
  }

  /** With a `lease`, the turn goes on after `work`, until the lease ends or is used for another key. */
  async hold<T>(key: string, call: Call, work: () => Promise<T>, lease?: Lease): Promise<T> {
    if (lease?.key === key) return work();
    lease?.end();
    const leave = await this.#turn(key, call);
    lease?.keep(key, leave);
    try {
      return await work();
    } finally {
      if (!lease) leave();
    }
  }

  async #turn(key: string, call: Call): Promise<() => void> {
    const ahead = this.#tails.get(key);
    let leave = (): void => undefined;
    const turn = new Promise<void>((resolve) => {
      leave = resolve;
    });
    // A call that gives up waiting must not let the next one in before the one ahead of it is done.
    const tail = Promise.all([ahead, turn]).then(() => {
      if (this.#tails.get(key) === tail) this.#tails.delete(key);
    });
    this.#tails.set(key, tail);
    if (ahead) {
      call.step("waiting for an earlier action to end");
      await call.race(ahead).catch((error: unknown) => {
        leave();
        throw error;
      });
    }
    return leave;
  }
}
