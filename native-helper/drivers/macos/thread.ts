/** A thread for calls that may block. Each app has its own, so a hung app delays only calls to that app. */
import { Worker } from "node:worker_threads";
import { messageOf, Problem } from "../../../src/protocol/errors.ts";
import { type Call, withCall } from "../../call.ts";
import type { AppEvent, AppSetup } from "./ax/service.ts";
import type { System } from "./native/system.ts";
import source from "./thread.worker.ts?source";
import { ASLEEP, type ThreadMessage, type ThreadRequest, type ThreadSetup, WAITING } from "./thread-messages.ts";

type Method<S> = { [M in keyof S]: S[M] extends (...args: never[]) => unknown ? M : never }[keyof S] & string;
type Arguments<F> = F extends (...args: infer A) => unknown ? A : never;
type Answer<F> = F extends (...args: never[]) => infer R ? R : never;

const CLOSE_MS = 5_000;

export class Thread<S extends { close(): void }> {
  onEvent: (event: AppEvent) => void = () => {};
  readonly #system: System;
  readonly #worker: Worker;
  readonly #state = new Int32Array(new SharedArrayBuffer(8));
  readonly #waiting = new Map<number, { resolve(result: unknown): void; reject(error: Problem): void }>();
  #runLoop: bigint | undefined;
  #ended: Problem | undefined;
  #closing: Promise<void> | undefined;
  #requests = 0;

  constructor(system: System, standIn: string | undefined, app?: AppSetup) {
    this.#system = system;
    const workerData: ThreadSetup = { standIn, app, state: this.#state };
    this.#worker = new Worker(source, { eval: true, workerData });
    this.#worker.on("message", (message: ThreadMessage) => this.#receive(message));
    this.#worker.on("error", (error) => this.#end(`a thread of the helper failed: ${messageOf(error)}`));
    this.#worker.on("exit", () => this.#end("the connection to the app was closed"));
    this.#worker.unref();
  }

  get usable(): boolean {
    return !this.#ended && !this.#closing;
  }

  async ask<M extends Method<S>>(call: Call, method: M, ...args: Arguments<S[M]>): Promise<Answer<S[M]>> {
    call.signal.throwIfAborted();
    if (this.#ended) throw this.#ended;
    const request: ThreadRequest = {
      id: ++this.#requests,
      method,
      args,
      abandoned: new Int32Array(new SharedArrayBuffer(4)),
    };
    const answer = new Promise((resolve, reject) => this.#waiting.set(request.id, { resolve, reject }));
    Atomics.add(this.#state, WAITING, 1);
    this.#worker.postMessage(request);
    this.#wake();
    try {
      return (await call.race(answer)) as Answer<S[M]>;
    } finally {
      Atomics.store(request.abandoned, 0, 1);
      this.#waiting.delete(request.id);
    }
  }

  close(): Promise<void> {
    const thread = this as unknown as Thread<{ close(): void }>;
    // The thread ends whether or not the app is still there to be told.
    this.#closing ??= withCall(CLOSE_MS, (call) => thread.ask(call, "close"))
      .catch(() => {})
      .then(async () => void (await this.#worker.terminate()));
    return this.#closing;
  }

  /** A stop that comes just before the run loop is entered is lost, so it is repeated until the thread is up. */
  readonly #wake = (): void => {
    if (this.#ended || Atomics.load(this.#state, ASLEEP) === 0 || Atomics.load(this.#state, WAITING) === 0) return;
    if (this.#runLoop) this.#system.c.CFRunLoopStop(this.#runLoop);
    setTimeout(this.#wake, 1);
  };

  #receive(message: ThreadMessage): void {
    if ("runLoop" in message) this.#runLoop = message.runLoop;
    else if ("events" in message) for (const event of message.events) this.onEvent(event);
    else if ("code" in message)
      this.#waiting.get(message.id)?.reject(new Problem(message.code, message.message, message));
    else this.#waiting.get(message.id)?.resolve(message.result);
  }

  #end(why: string): void {
    this.#ended ??= new Problem("unavailable", why, { next: "Try again." });
    for (const { reject } of this.#waiting.values()) reject(this.#ended);
    if (this.#runLoop) this.#system.c.CFRelease(this.#runLoop);
    this.#runLoop = undefined;
  }
}
