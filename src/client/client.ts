import { CATALOG } from "../protocol/catalog.ts?static";
import { Problem } from "../protocol/errors.ts";
import { callVerb, type Identity, type Method } from "../protocol/messages.ts";
import { requireShallow } from "../protocol/nesting.ts";
import { outcomeOfError, type Result, toResult } from "../protocol/result.ts";
import { ConnectionLost, type Exchange, NeverTaken, type Peer } from "../shared/peer.ts";
import { connect, connectIfRunning } from "./connect.ts";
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
  #peer: Promise<Peer | undefined> | undefined;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  /** Connects, starting the helper if need be. */
  async peer(): Promise<Peer> {
    const { home, dist, identity } = this.#options;
    return (await this.#join(() => connect(home, dist, identity))) ?? this.peer();
  }

  /** Connects if a helper is running, and never starts one. */
  peerIfRunning(): Promise<Peer | undefined> {
    const { home, identity } = this.#options;
    return this.#join(() => connectIfRunning(home, identity));
  }

  /** The connection that there is or that is being made, or else a new one by `open`. */
  #join(open: () => Promise<Peer | undefined>): Promise<Peer | undefined> {
    const forget = (): void => {
      this.#peer = undefined;
    };
    this.#peer ??= open().then(
      (peer) => {
        if (!peer) forget();
        void peer?.closed.then(forget);
        if (peer) this.#options.onConnect?.(peer);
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
      (peer) => peer?.close(),
      () => undefined,
    );
  }
}
