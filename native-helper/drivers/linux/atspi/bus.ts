import { createConnection, type DBusConnection, type Message } from "dbus-native";
import { Problem } from "../../../../src/protocol/errors.ts";
import { type Address, encode, type MethodCall, methodCall } from "./wire.ts";

const METHOD_RETURN = 2;
const ERROR = 3;
const SIGNAL = 4;

const DAEMON: Address = { name: "org.freedesktop.DBus", path: "/org/freedesktop/DBus" };

/** The other side answered with an error, as it does for an element that has gone or lacks an interface. */
class Refusal extends Error {}

/** Settles to undefined where the other side refused, so that only a lost connection is an error. */
export function optional<T>(reply: Promise<T>): Promise<T | undefined> {
  return reply.catch((error: unknown) => {
    if (error instanceof Refusal) return undefined;
    throw error;
  });
}

function gone(): Problem {
  return new Problem("no-window", "the app has quit");
}

interface Pending {
  resolve: (value: never) => void;
  reject: (error: Error) => void;
}

/** One D-Bus connection, to a bus or straight into an app. Calls are pipelined, and the caller sets the deadline. */
export class Bus {
  onSignal: (message: Message) => void = () => {};
  onClose: () => void = () => {};
  /** Resolves to whether the other side let us in. */
  readonly connected: Promise<boolean>;
  readonly #connection: DBusConnection;
  readonly #pending = new Map<number, Pending>();
  readonly #outbox: MethodCall[] = [];
  readonly #peer: boolean;
  #serial = 0;
  #lost: Problem | undefined;

  /** A `peer` is one app, so losing it means that the app has quit. */
  constructor(address: string, peer = false) {
    this.#peer = peer;
    this.#connection = createConnection({ busAddress: address, plainValues: true, authMethods: ["EXTERNAL"] });
    this.#connection.on("message", (message: Message) => this.#receive(message));
    this.#connection.on("error", (error: Error) => this.close(error.message));
    this.#connection.on("close", () => this.close());
    this.connected = new Promise((resolve) => {
      this.#connection.once("connect", () => resolve(true));
      this.#connection.once("close", () => resolve(false));
    });
  }

  get open(): boolean {
    return !this.#lost;
  }

  /** Resolves to the reply's one value, or to all of them if there are several. The calls of one tick leave in one write. */
  call<T>(to: Address, iface: string, member: string, signature?: string, body?: unknown[]): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      if (this.#lost) return reject(this.#lost);
      const waiting = this.#outbox.push(methodCall(to, iface, member, signature, body));
      this.#pending.set(++this.#serial, { resolve, reject });
      if (waiting === 1) void this.connected.then(() => process.nextTick(() => this.#flush()));
    });
  }

  daemon<T>(member: string, argument?: string): Promise<T> {
    return argument === undefined
      ? this.call(DAEMON, DAEMON.name, member)
      : this.call(DAEMON, DAEMON.name, member, "s", [argument]);
  }

  close(why = "it was closed"): void {
    if (this.#lost) return;
    this.#lost = this.#peer
      ? gone()
      : new Problem("unavailable", `the connection to the bus was lost (${why})`, { next: "Try again." });
    this.#connection.stream.destroy();
    for (const { reject } of this.#pending.values()) reject(this.#lost);
    this.#pending.clear();
    this.onClose();
  }

  #flush(): void {
    const calls = this.#outbox.splice(0);
    if (!this.#lost) this.#connection.stream.write(encode(calls, this.#serial - calls.length + 1));
  }

  #receive(message: Message): void {
    if (message.type === SIGNAL) this.onSignal(message);
    if (message.type !== METHOD_RETURN && message.type !== ERROR) return;
    const pending = this.#pending.get(message.replySerial ?? 0);
    this.#pending.delete(message.replySerial ?? 0);
    const body = message.body ?? [];
    // The bus says this for an app that has left it. The rest of its tree must not look empty.
    const left = message.sender === DAEMON.name && /\.(ServiceUnknown|NoReply)$/.test(message.errorName ?? "");
    if (left) pending?.reject(gone());
    else if (message.type === ERROR) pending?.reject(new Refusal(`${message.errorName}: ${body[0] ?? ""}`));
    else pending?.resolve((body.length > 1 ? body : body[0]) as never);
  }
}
