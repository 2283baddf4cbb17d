import type { Identity } from "../src/protocol/messages.ts";

const IDLE_MS = 30 * 60_000;

/** One client's stay. Parts that keep something for a session key a `WeakMap` by it. */
export class Session {
  readonly id: string;
  readonly client: string;
  readonly role: Identity["role"];
  /** When its client connected, which may be before this helper started. */
  readonly started: number;
  used: number = Date.now();
  calls = 0;
  /** What it last put on the clipboard, which it may paste without a question. */
  copied: string | undefined;
  /** When its last action ended, by `performance.now()`. */
  acted: number = Number.NEGATIVE_INFINITY;
  /** Aborts each call that is under way. */
  readonly running = new Set<AbortController>();

  constructor({ session, client, role, started = Date.now() }: Identity) {
    this.started = started;
    this.id = session;
    this.client = client;
    this.role = role;
  }
}

export class Sessions {
  readonly #byId = new Map<string, Session>();

  /** The client's session, which starts afresh after it has been idle. */
  of(identity: Identity): Session {
    const session = this.all().find(({ id }) => id === identity.session) ?? new Session(identity);
    this.#byId.set(session.id, session);
    session.used = Date.now();
    return session;
  }

  all(): Session[] {
    for (const [id, { used, running }] of this.#byId) {
      if (running.size === 0 && Date.now() - used > IDLE_MS) this.#byId.delete(id);
    }
    return [...this.#byId.values()];
  }

  end(id: string): void {
    this.#byId.delete(id);
  }
}
