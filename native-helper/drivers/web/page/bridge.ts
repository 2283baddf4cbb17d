/** Synchronous calls between the page's own world, where timers are wrapped, and the isolated one. */

import type { Question } from "../../measurements.ts";

export type WorkKind = "timer" | "frame" | "task" | "request" | "reply";

/** From the page's world. `begin` answers with an id for the work, or with 0 if the input did not start it. */
export type HookMessage =
  | { op: "begin"; kind: WorkKind; delay: number; requests?: boolean }
  | { op: "run" | "drop"; id: number }
  /** `source` is the work whose event was being handled, which the isolated world cannot see behind the error's own. */
  | { op: "thrown"; text: string; source: number }
  | { op: "rejected"; text: string }
  /** A promise of the browser's has failed. The page may yet catch that. */
  | { op: "failed"; text: string }
  | { op: "copied" }
  | { op: "asks"; about: Question }
  /** An XMLHttpRequest of the input's is about to end, or has ended. */
  | { op: "arriving" | "arrived" }
  | { op: "scroll" | "traverse" | "route" | "download" | "log" };

/** To the page's world. `source` answers with the id of the work that the current event belongs to, or with 0. */
export type HookCommand = { op: "start" | "stop" | "source" };

/**
 * One end of the bridge. Worlds share nodes and nothing else, so calls are events on a node that is in no document.
 * It lies in a shadow tree, because only there does a listener leave `window.event` as it is.
 */
export class Bridge<Out, In> {
  readonly #port: HTMLElement;
  readonly #outgoing: string;

  constructor(host: Element, side: "page" | "isolated", answer: (message: In) => number | undefined) {
    const port = host.shadowRoot?.firstChild as HTMLElement;
    this.#port = port;
    this.#outgoing = side === "page" ? "isolated" : "page";
    port.addEventListener(side, (event) => {
      port.tabIndex = answer((event as CustomEvent<In>).detail) ?? 0;
    });
  }

  static createHost(): Element {
    const create = (): Element => document.createElementNS("http://www.w3.org/1999/xhtml", "div");
    const host = create();
    host.attachShadow({ mode: "open" }).appendChild(create());
    return host;
  }

  call(detail: Out): number {
    this.#port.dispatchEvent(new CustomEvent(this.#outgoing, { detail }));
    return this.#port.tabIndex;
  }
}
