import { CATALOG } from "../protocol/catalog.ts?static";
import { Problem } from "../protocol/errors.ts";
import { callVerb, type Identity, type Method } from "../protocol/messages.ts";
import { requireShallow } from "../protocol/nesting.ts";
import { outcomeOfError, type Result, toResult } from "../protocol/result.ts";
import { ConnectionLost, type Exchange, NeverTaken, type Peer } from "../shared/peer.ts";
import { connect } from "./connect.ts";
import { unlessFrozen } from "./watchdog.ts";

/** Runs verbs, over the socket or over HTTP. It never throws: whatever happens has a status. */
export interface Caller {
  call(verb: string, args: Record<string, unknown>, exchange?: Exchange): Promise<Result>;
  close(): void;
}

export interface ClientOptions {
  home: string;
  /** The folder of the running build, from which a helper is started. */
  dist: string;
  identity: Identity;
  /** Runs for each new connection, before any request: the place to listen for notices. */
  onConnect?: (peer: Peer) => void;
}

export function onlyReads(verb: string): boolean {
  return CATALOG.some((entry) => entry.name === verb && entry.kind === "read");
}

/** The result of a call whose reply never came. Only a read is known to have sent nothing. */
export function lostResult(verb: string, why: string, ms: number): Result {
  const problem = new Problem("unavailable", why, { next: "Try again." });
  return toResult(verb, outcomeOfError(problem, !onlyReads(verb)), ms);
}

/** A connection to the helper that is made on first use, and again after it drops. */
export class HelperClient implements Caller {
  readonly #options: ClientOptions;
  #peer: Promise<Peer> | undefined;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  peer(): Promise<Peer> {
    const { home, dist, identity, onConnect } = this.#options;
    const forget = (): void => {
      this.#peer = undefined;
    };
    this.#peer ??= connect(home, dist, identity).then(
      (peer) => {
        void peer.closed.then(forget);
        onConnect?.(peer);
        return peer;
      },
      (error: unknown) => {
        forget();
        throw error;
      },
    );
    return this.#peer;
  }

  async request<Params, Reply>(method: Method<Params, Reply>, params: Params, exchange?: Exchange): Promise<Reply> {
    const peer = await this.peer();
    return unlessFrozen(peer, this.#options.home, peer.request(method, params, exchange));
  }

  async call(verb: string, args: Record<string, unknown>, exchange?: Exchange): Promise<Result> {
    const started = Date.now();
    for (let mayRepeat = onlyReads(verb); ; ) {
      let peer: Peer | undefined;
      try {
        requireShallow(args);
        peer = await this.peer();
        const result = peer.open ? await this.request(callVerb, { verb, args }, exchange) : null;
        if (result) return result;
        await peer.closed;
      } catch (error) {
        if (error instanceof NeverTaken) {
          await peer?.closed;
          continue;
        }
        const ms = Date.now() - started;
        if (!(error instanceof ConnectionLost)) return toResult(verb, outcomeOfError(error, false), ms);
        if (!mayRepeat) return lostResult(verb, "the helper went away during the call", ms);
        mayRepeat = false;
      }
    }
  }

  close(): void {
    void this.#peer?.then(
      (peer) => peer.close(),
      () => undefined,
    );
  }
}
