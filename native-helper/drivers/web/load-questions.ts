/** The questions that a page has the browser put to the user while it loads, before an input's trace can reach it. */
import { randomBytes } from "node:crypto";
import { type Measurement, QUESTIONS } from "../measurements.ts";
import type { Session } from "./cdp.ts";
import loadingSource from "./page/loading.page.ts?source";

/** The name of the event by which the page's world is asked, so that it needs no global. */
const EVENT = JSON.stringify(randomBytes(8).toString("hex"));
const INSTALL = `if (window === top) (() => { ${loadingSource}; exported.install(${EVENT}) })()`;
const TAKE = `((detail) => (dispatchEvent(new CustomEvent(${EVENT}, { detail })), detail.open))({})`;

export class LoadQuestions {
  readonly #session: Session;
  #script: Promise<{ identifier: string } | undefined> | undefined;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Applies to the pages that the tab loads from now on. */
  watch(): void {
    this.#script ??= this.#session
      .send("Page.addScriptToEvaluateOnNewDocument", { source: INSTALL })
      .catch(() => undefined);
  }

  unwatch(): void {
    void this.#script?.then(
      (script) => script && this.#session.post("Page.removeScriptToEvaluateOnNewDocument", script),
    );
    this.#script = undefined;
  }

  /** The questions that wait for the user. A page is asked once, and none is known of one that has gone meanwhile. */
  async take(): Promise<Measurement[]> {
    const request = { expression: TAKE, awaitPromise: true, returnByValue: true, silent: true };
    const open: unknown = (await this.#session.send("Runtime.evaluate", request).catch(() => undefined))?.result.value;
    // The answer has come through the page's own world, so only known words are taken from it.
    const known = QUESTIONS.filter((about) => Array.isArray(open) && open.includes(about));
    return known.map((about) => ({ of: "browser-asks", about }));
  }
}
