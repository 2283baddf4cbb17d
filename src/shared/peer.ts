import type { Socket } from "node:net";
import { type ErrorCode, messageOf, Problem } from "../protocol/errors.ts";
import { LIMITS } from "../protocol/limits.ts";
import type { Method, Notice } from "../protocol/messages.ts";

export interface Exchange {
  signal?: AbortSignal;
  onProgress?: (message: string) => void;
}

interface Frame {
  id?: number;
  method?: string;
  params?: unknown;
  reply?: unknown;
  error?: { code: ErrorCode; message: string; next?: string };
  progress?: string;
  cancel?: true;
  dismissed?: true;
}

interface Waiting extends Exchange {
  resolve: (reply: unknown) => void;
  reject: (error: Error) => void;
}

type Handler = (params: unknown, exchange: Required<Exchange>) => unknown;

/** The other end went away with a request unanswered. It may or may not have acted on it. */
export class ConnectionLost extends Error {}

/** The other end is known not to have acted on the request, so even an action may be sent again. */
export class NeverTaken extends ConnectionLost {}

/** One end of the helper's socket: a line of JSON a message, with progress and cancellation. */
export class Peer {
  readonly closed: Promise<void>;
  readonly #socket: Socket;
  readonly #handlers = new Map<string, Handler>();
  readonly #waiting = new Map<number, Waiting>();
  readonly #serving = new Map<number, AbortController>();
  #lastId = 0;
  #dismissed = false;

  /** A message longer than `maxLength` ends the connection. */
  constructor(socket: Socket, maxLength: number = Number.POSITIVE_INFINITY) {
    this.#socket = socket;
    let partial = "";
    socket.setEncoding("utf8");
    socket.on("data", (chunk: string) => {
      const lines = chunk.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      if (partial.length > maxLength) socket.destroy();
      for (const line of lines) this.#receive(line);
    });
    socket.on("error", () => socket.destroy());
    this.closed = new Promise((resolve) => {
      socket.once("close", () => {
        const Lost = this.#dismissed ? NeverTaken : ConnectionLost;
        for (const { reject } of this.#waiting.values()) reject(new Lost("the helper's connection closed"));
        for (const controller of this.#serving.values()) controller.abort();
        this.#waiting.clear();
        resolve();
      });
    });
  }

  get open(): boolean {
    return this.#socket.writable;
  }

  /** The other end is not keeping up, so a notice that a later one replaces is better dropped. */
  get congested(): boolean {
    return this.#socket.writableNeedDrain;
  }

  request<Params, Reply>(method: Method<Params, Reply>, params: Params, exchange: Exchange = {}): Promise<Reply> {
    const id = ++this.#lastId;
    const cancel = (): void => this.#send({ id, cancel: true });
    return new Promise<unknown>((resolve, reject) => {
      const line = JSON.stringify({ id, method: method.name, params });
      if (Buffer.byteLength(line) > LIMITS.messageBytes) {
        throw new Problem("too-large", `the call is larger than ${LIMITS.messageBytes} bytes`, {
          next: "Split it up.",
        });
      }
      if (exchange.signal?.aborted) throw new Problem("cancelled", "the call was cancelled");
      if (!this.open) throw new ConnectionLost("the helper's connection closed");
      this.#waiting.set(id, { ...exchange, resolve, reject });
      exchange.signal?.addEventListener("abort", cancel);
      // Writes that queue are sent as one and fail as one, although the first of them may have arrived.
      const alone = this.#socket.writableLength === 0;
      this.#socket.write(`${line}\n`, (error) => {
        if (alone && (error as NodeJS.ErrnoException | null)?.code === "EPIPE")
          reject(new NeverTaken("the helper's connection closed"));
      });
    }).finally(() => exchange.signal?.removeEventListener("abort", cancel)) as Promise<Reply>;
  }

  serve<Params, Reply>(
    method: Method<Params, Reply>,
    handler: (params: Params, exchange: Required<Exchange>) => Reply | Promise<Reply>,
  ): void {
    this.#handlers.set(method.name, handler as Handler);
  }

  notify<Params>(notice: Notice<Params>, params: Params): void {
    this.#send({ method: notice.name, params });
  }

  on<Params>(notice: Notice<Params>, listener: (params: Params) => void): void {
    this.#handlers.set(notice.name, listener as Handler);
  }

  /** Says that every call which was taken has been answered, and that no other will be taken. */
  dismiss(): void {
    this.#send({ dismissed: true });
  }

  close(): void {
    this.#socket.destroySoon();
  }

  destroy(): void {
    this.#socket.destroy();
  }

  #send(frame: Frame): void {
    if (this.open) this.#socket.write(`${JSON.stringify(frame)}\n`);
  }

  #receive(line: string): void {
    let frame: Frame;
    try {
      frame = { ...JSON.parse(line) };
    } catch {
      this.#socket.destroy();
      return;
    }
    const { id = 0, error } = frame;
    const waiting = this.#waiting.get(id);
    if (frame.method !== undefined) void this.#handle(id, frame.method, frame.params);
    else if (frame.dismissed) this.#dismissed = true;
    else if (frame.cancel) this.#serving.get(id)?.abort();
    else if (frame.progress !== undefined) waiting?.onProgress?.(frame.progress);
    else {
      this.#waiting.delete(id);
      if (error) waiting?.reject(new Problem(error.code, error.message, { next: error.next }));
      else waiting?.resolve(frame.reply);
    }
  }

  async #handle(id: number, name: string, params: unknown): Promise<void> {
    const controller = new AbortController();
    this.#serving.set(id, controller);
    try {
      const handler = this.#handlers.get(name);
      if (!handler) throw new Problem("unsupported", `the helper does not offer ${name} to this client`);
      const onProgress = (progress: string): void => this.#send({ id, progress });
      const reply = await handler(params, { signal: controller.signal, onProgress });
      if (id) this.#send({ id, reply });
    } catch (error) {
      const { code, message, next } = error instanceof Problem ? error : new Problem("internal", messageOf(error));
      if (id) this.#send({ id, error: { code, message, next } });
    } finally {
      this.#serving.delete(id);
    }
  }
}
