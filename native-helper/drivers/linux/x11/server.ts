import x11, { type XDisplay, type XEvent } from "x11";
import { messageOf, Problem } from "../../../../src/protocol/errors.ts";
import type { Call } from "../../../call.ts";

type Requests = Record<string, (...args: unknown[]) => unknown>;

export interface Property {
  type: number;
  data: Buffer;
}

/** The most that is read of one property, in 32-bit units. */
const PROPERTY_WORDS = 1 << 22;
/** GTK answers a ping to those who watch the root's children, and Qt to those who watch the root itself. */
const ROOT_EVENTS = x11.eventMask.PropertyChange | x11.eventMask.SubstructureNotify | x11.eventMask.StructureNotify;

function unavailable(why: string): Problem {
  return new Problem("unavailable", `the X display cannot be reached: ${why}`, {
    next: "Run Deskhand inside the desktop session, with DISPLAY and XAUTHORITY set. deskhand doctor tells more.",
  });
}

/** The requests of the core protocol or of one extension. */
export class Protocol {
  readonly #requests: Requests;
  readonly #waiting: Set<(error: Problem) => void>;
  readonly #check: () => void;

  constructor(requests: object, waiting: Set<(error: Problem) => void>, check: () => void) {
    this.#requests = requests as Requests;
    this.#waiting = waiting;
    this.#check = check;
  }

  /** Sends a request that has no reply. */
  send(name: string, ...args: unknown[]): void {
    this.#check();
    this.#requests[name]?.(...args);
  }

  /** Resolves to undefined on an X error, which nearly always means that a window has just gone. */
  ask<T>(name: string, ...args: unknown[]): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      this.send(name, ...args, (error: unknown, reply: T) => {
        this.#waiting.delete(reject);
        resolve(error ? undefined : reply);
        return true;
      });
      this.#waiting.add(reject);
    });
  }
}

/** One connection to the X server. It answers for every app, so nothing here waits for a frozen one. */
export class Server {
  readonly display: XDisplay;
  readonly root: number;
  readonly core: Protocol;
  readonly #listeners = new Set<(event: XEvent) => void>();
  readonly #waiting = new Set<(error: Problem) => void>();
  readonly #extensions = new Map<string, Promise<Protocol | undefined>>();
  readonly #atoms = new Map<string, Promise<number>>();
  #open = true;
  #rootWatchers = 0;
  readonly #kept = new Map<string, Promise<unknown>>();

  private constructor(display: XDisplay) {
    const { client } = display;
    this.display = display;
    this.root = (display.screen[Number(client.screenNum)] ?? display.screen[0])?.root ?? 0;
    this.core = this.#protocol(client);
    // The package shares its atoms between connections, where they would outlive the server that gave them.
    client.atoms = {};
    client.atom_names = {};
    client.on("event", (event: XEvent) => {
      if (event.name !== "DamageNotify") this.#kept.clear();
      for (const listener of this.#listeners) listener(event);
    });
    client.stream?.on("close", () => this.close());
  }

  static connect(): Promise<Server> {
    return new Promise<Server>((resolve, reject) => {
      if (!process.env.DISPLAY) throw new Error("DISPLAY is not set");
      const client = x11.createClient({ shm: false, bufferRequests: { flushOnReply: false } }, (error, display) =>
        error ? reject(error) : resolve(new Server(display)),
      );
      // Once connected, these are errors of requests without a reply, on windows that have gone.
      client.on("error", reject);
    }).catch((error: unknown) => {
      throw unavailable(messageOf(error));
    });
  }

  get open(): boolean {
    return this.#open;
  }

  extension(name: string): Promise<Protocol | undefined> {
    let extension = this.#extensions.get(name);
    if (!extension) {
      extension = new Promise((resolve) =>
        this.display.client.require(name, (error, requests) => resolve(error ? undefined : this.#protocol(requests))),
      );
      this.#extensions.set(name, extension);
    }
    return extension;
  }

  async require(name: string): Promise<Protocol> {
    const extension = await this.extension(name);
    if (!extension) throw new Problem("unavailable", `the X server lacks the ${name} extension`);
    return extension;
  }

  atom(name: string): Promise<number> {
    let atom = this.#atoms.get(name);
    if (!atom) {
      atom = this.core.ask<number>("InternAtom", false, name).then((id) => id ?? 0);
      this.#atoms.set(name, atom);
    }
    return atom;
  }

  async property(window: number, name: string, remove = false): Promise<Property | undefined> {
    const atom = await this.atom(name);
    const property = await this.core.ask<Property>("GetProperty", Number(remove), window, atom, 0, 0, PROPERTY_WORDS);
    return property?.type ? property : undefined;
  }

  async numbers(window: number, name: string): Promise<number[]> {
    const data = (await this.property(window, name))?.data ?? Buffer.alloc(0);
    return Array.from({ length: data.length >> 2 }, (_, at) => data.readUInt32LE(at * 4));
  }

  async decode({ type, data }: Property): Promise<string> {
    return data.toString(type === (await this.atom("STRING")) ? "latin1" : "utf8");
  }

  async text(window: number, name: string): Promise<string | undefined> {
    const property = await this.property(window, name);
    return property && this.decode(property);
  }

  /** Resolves once the server has handled everything sent so far. */
  async sync(): Promise<void> {
    await this.core.ask("GetInputFocus");
  }

  listen(listener: (event: XEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** As `listen`, with the events of the root window, which are asked for only while somebody wants them. */
  watchRoot(listener: (event: XEvent) => void): () => void {
    const select = (eventMask: number): void => {
      if (this.#open) this.core.send("ChangeWindowAttributes", this.root, { eventMask });
    };
    if (this.#rootWatchers++ === 0) select(ROOT_EVENTS);
    this.#listeners.add(listener);
    return () => {
      if (this.#listeners.delete(listener) && --this.#rootWatchers === 0) {
        select(0);
        this.#kept.clear();
      }
    };
  }

  /** For what cannot change without an event on the root: while those are heard, it is asked once between two of them. */
  whileRootIsStill<T>(name: string, ask: () => Promise<T>): Promise<T> {
    const answer = (this.#kept.get(name) as Promise<T> | undefined) ?? ask();
    if (this.#rootWatchers > 0) this.#kept.set(name, answer);
    return answer;
  }

  /** Runs `start`, and waits up to `patience` ms for an event that passes `test`. */
  async expect(
    test: (event: XEvent) => boolean,
    start: () => void,
    patience: number,
    call: Call,
  ): Promise<XEvent | undefined> {
    let stop = (): void => {};
    let timer: NodeJS.Timeout | undefined;
    const event = new Promise<XEvent | undefined>((resolve) => {
      stop = this.watchRoot((heard) => test(heard) && resolve(heard));
      timer = setTimeout(() => resolve(undefined), patience);
      start();
    });
    try {
      return await call.race(event);
    } finally {
      stop();
      clearTimeout(timer);
    }
  }

  close(): void {
    this.#open = false;
    this.display.client.stream?.destroy();
    for (const reject of this.#waiting) reject(unavailable("the connection was lost"));
    this.#waiting.clear();
  }

  #protocol(requests: object): Protocol {
    return new Protocol(requests, this.#waiting, () => {
      if (!this.#open) throw unavailable("the connection was lost");
    });
  }
}
