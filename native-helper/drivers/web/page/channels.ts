/** In the page's own world: the sockets and workers that the input has sent something to, and what comes back. */
import { carriesId, isAnswer } from "./correlation.ts";

const MOST_CHARACTERS = 64_000;

/** Enough of a message to match it by. A worker's may be huge, so only its own plain fields are taken. */
function textOf(data: unknown): string {
  if (typeof data !== "object" || data === null) return String(data).slice(0, MOST_CHARACTERS);
  if (data instanceof ArrayBuffer || ArrayBuffer.isView(data))
    return data.byteLength > MOST_CHARACTERS ? "" : new TextDecoder().decode(data as ArrayBuffer);
  if (Object.getPrototypeOf(data) !== Object.prototype) return "";
  return JSON.stringify(data, (name, value) => (name && /object|bigint/.test(typeof value) ? null : value));
}

/** The page may have broken a built-in that this needs, and must not be thrown at for that. */
function attempt<T>(work: () => T, otherwise: T): T {
  try {
    return work() ?? otherwise;
  } catch {
    return otherwise;
  }
}

export class Channel {
  /** The ids of two pieces of work: for a message that is known to be an answer, and for one that may be. */
  readonly certain: number;
  readonly likely: number;
  readonly #sent: string[] = [];
  #first: MessageEvent | undefined;
  #latest: { event: MessageEvent; answers: boolean } | undefined;

  constructor(certain: number, likely: number) {
    this.certain = certain;
    this.likely = likely;
  }

  sent(data: unknown): void {
    this.#sent.push(attempt(() => textOf(data), ""));
  }

  /** The work that a message belongs to, or 0. Of those that name no request, only the first may be an answer. */
  workOf(event: MessageEvent): number {
    this.#first ??= event;
    if (this.#latest?.event !== event) {
      const answers = attempt(() => {
        const received = textOf(event.data);
        return this.#sent.some((sent) => isAnswer(sent, received));
      }, false);
      this.#latest = { event, answers };
    }
    return this.#latest.answers ? this.certain : this.#first === event ? this.likely : 0;
  }

  /** Whether there is nothing to wait for after this message. */
  endsWith(event: MessageEvent): boolean {
    return this.workOf(event) === this.certain || !attempt(() => this.#sent.some(carriesId), false);
  }
}
