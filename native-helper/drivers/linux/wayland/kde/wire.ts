/** As much of a Wayland client as it takes to bind globals whose requests and events carry only numbers. */
import { createConnection, type Socket } from "node:net";
import { resolve } from "node:path";
import { unavailable } from "./channel.ts";

const DISPLAY = 1;
const [SYNC, GET_REGISTRY, DELETE_ID] = [0, 1, 1];
const [BIND, GLOBAL] = [0, 0];
const HEADER = 8;

type Listener = (event: number, args: Buffer) => void;

/** The machines that Deskhand is built for are little-endian. */
function encode(value: number | string): Buffer {
  if (typeof value === "number") return Buffer.from(Uint32Array.of(value).buffer);
  return Buffer.concat([encode(value.length + 1), Buffer.from(value.padEnd((value.length + 4) & ~3, "\0"))]);
}

export class WaylandClient {
  readonly #socket: Socket;
  readonly #listeners = new Map<number, Listener>();
  readonly #globals = new Map<string, { name: number; version: number }>();
  readonly #registry: number;
  readonly #freeIds: number[] = [];
  readonly #waiting = new Set<(error: Error) => void>();
  #lastId = DISPLAY;
  #unread: Buffer = Buffer.alloc(0);

  /** The globals are known after the first `roundTrip`. */
  constructor() {
    const { XDG_RUNTIME_DIR: runtime = "/", WAYLAND_DISPLAY: display = "wayland-0" } = process.env;
    this.#socket = createConnection(resolve(runtime, display));
    this.#socket.on("data", (bytes: Buffer) => this.#receive(bytes));
    this.#socket.on("error", () => {});
    this.#socket.on("close", () => {
      for (const reject of this.#waiting) reject(unavailable("has closed its Wayland connection"));
    });
    this.#listeners.set(DISPLAY, (event, args) => {
      if (event !== DELETE_ID) return this.close();
      this.#listeners.delete(args.readUInt32LE());
      this.#freeIds.push(args.readUInt32LE());
    });
    this.#registry = this.create((event, args) => {
      if (event !== GLOBAL) return;
      const iface = args.toString("latin1", 8, 7 + args.readUInt32LE(4));
      this.#globals.set(iface, { name: args.readUInt32LE(), version: args.readUInt32LE(args.length - 4) });
    });
    this.send(DISPLAY, GET_REGISTRY, this.#registry);
  }

  get open(): boolean {
    return !this.#socket.destroyed;
  }

  /** The id for a new object, to be named in the request that makes it. */
  create(listener: Listener): number {
    const id = this.#freeIds.pop() ?? ++this.#lastId;
    this.#listeners.set(id, listener);
    return id;
  }

  /** Undefined if the compositor does not offer it. */
  bind(iface: string, newest: number, listener: Listener = () => {}): { id: number; version: number } | undefined {
    const global = this.#globals.get(iface);
    if (!global) return undefined;
    const [id, version] = [this.create(listener), Math.min(newest, global.version)];
    this.send(this.#registry, BIND, global.name, iface, version, id);
    return { id, version };
  }

  send(object: number, request: number, ...args: (number | string)[]): void {
    const body = Buffer.concat(args.map(encode));
    this.#socket.write(Buffer.concat([encode(object), encode(((HEADER + body.length) << 16) | request), body]));
  }

  async roundTrip(): Promise<void> {
    if (!this.open) throw unavailable("has closed its Wayland connection");
    await new Promise<void>((done, reject) => {
      this.#waiting.add(reject);
      const callback = this.create(() => {
        this.#waiting.delete(reject);
        done();
      });
      this.send(DISPLAY, SYNC, callback);
    });
  }

  close(): void {
    this.#socket.destroy();
  }

  #receive(bytes: Buffer): void {
    let rest = Buffer.concat([this.#unread, bytes]);
    for (; rest.length >= HEADER && rest.length >= rest.readUInt16LE(6); rest = rest.subarray(rest.readUInt16LE(6)))
      this.#listeners.get(rest.readUInt32LE())?.(rest.readUInt16LE(4), rest.subarray(HEADER, rest.readUInt16LE(6)));
    this.#unread = rest;
  }
}
