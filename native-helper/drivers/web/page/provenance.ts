/** Tells how sure it is that an input led to an event which is not one of its own, and which no wrapper has carried. */
import type { WorkKind } from "./bridge.ts";
import { type Cause, CERTAIN, type Level, LIKELY, NONE } from "./cause.ts";
import { isElement } from "./dom.ts";
import type { Ledger } from "./ledger.ts";
import { words } from "./roles.ts";
import { nextTask } from "./timers.ts";

/** These come later, and are the input's if it changed their target. */
const ECHOES = words("toggle close load transitionend animationend animationstart");
const HOVER = /^(mouse|pointer)(over|out|enter|leave|move)$/;
/** A message that names no request may be an answer only if it comes this promptly. */
export const REPLY_MS = 250;

/** The input that is being followed. */
interface Followed {
  readonly request: { id: string; scrolls?: boolean };
  readonly ledger: Ledger;
  readonly cause: Cause;
  /** Set once the input has arrived. */
  readonly before: object | undefined;
  /** Set if the input is for moving the caret. */
  readonly caret: object | undefined;
  disturbed: boolean;
  touched(element: Element): boolean;
}

function relatives(from: Window = top ?? window): Window[] {
  const frames = Array.from({ length: from.length }, (_, index) => from[index] as Window);
  // The prototype of another origin's window reads as null.
  const own = from !== window && Object.getPrototypeOf(from) ? [from] : [];
  return [...own, ...frames.flatMap((frame) => relatives(frame))];
}

export class Provenance {
  /** The input has changed the address, or is about to. */
  navigates = false;
  readonly #input: Followed;
  readonly #source: () => number;
  readonly #relatives = relatives();
  /** For each level, how many of its stretches have ended within the last two tasks. */
  readonly #justRan = { [NONE]: 0, [LIKELY]: 0, [CERTAIN]: 0 };
  /** The pointer's coming has asked for a render, so the next one proves nothing of the press. */
  #hoverRenders = false;
  #lastSent = 0;
  #heard: Event | undefined;

  /** `source` asks the wrappers for the work that the current event belongs to, and gives 0 for none. */
  constructor(input: Followed, source: () => number) {
    this.#input = input;
    this.#source = source;
  }

  /** The input's code has only just run, and a rejection that it left unhandled would be announced now. */
  get mayReject(): boolean {
    return this.#justRan[CERTAIN] > 0;
  }

  /** The page has begun some work, which the input has `caused` or not. */
  began(kind: WorkKind, caused: boolean): void {
    if (!caused && kind === "task" && HOVER.test(window.event?.type ?? "")) this.#hoverRenders = true;
    if (caused && kind === "reply") this.#lastSent = performance.now();
  }

  /** A stretch of the input's code has ended. An unhandled rejection is announced in a task of its own, right after. */
  ran(level: Level): void {
    this.#justRan[level]++;
    void nextTask()
      .then(() => nextTask())
      .then(() => this.#justRan[level]--);
  }

  of(event: Event | undefined): Level {
    const input = this.#input;
    for (const relative of this.#relatives) {
      if (Object.getPrototypeOf(relative) && !relative.dispatchEvent(new Event(input.request.id, { cancelable: true })))
        return CERTAIN;
    }
    // A bundler loads code by a script element, and what waits for that code runs as the script ends.
    if (!event) return document.currentScript && input.ledger.caused.moved.has(document.currentScript) ? CERTAIN : NONE;
    if (event.type === "hashchange" || event.type === "popstate") return this.navigates ? CERTAIN : NONE;
    if (event.type === "scroll" || event.type === "scrollend")
      return input.request.scrolls && input.before ? CERTAIN : NONE;
    if (event.type === "selectionchange") return input.caret ? CERTAIN : NONE;
    if (event instanceof MessageEvent && event.source && event.source !== window && event.target === window) {
      this.#heard ??= event;
      return this.#heard === event ? LIKELY : NONE;
    }
    if (ECHOES.has(event.type) && isElement(event.target)) return input.touched(event.target) ? CERTAIN : NONE;
    const level = input.cause.levelOf(this.#source());
    if (level === LIKELY && !(event.target instanceof MessagePort))
      input.disturbed ||= performance.now() - this.#lastSent > REPLY_MS;
    // A framework that had a render on its way already adds the input's changes to that one.
    return (
      level ||
      (event.target instanceof MessagePort && !this.#hoverRenders && this.#justRan[CERTAIN] + this.#justRan[LIKELY] > 0
        ? LIKELY
        : NONE)
    );
  }
}
