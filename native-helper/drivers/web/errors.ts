/** The errors that an input's code throws or logs, and those of a page that it loads, each with its file and line. */
import { setTimeout as delay } from "node:timers/promises";
import { clip } from "../../../src/protocol/text.ts";
import type { Measurement } from "../measurements.ts";
import { tellingPart } from "./log/bodies.ts";
import type { ConsoleEntry } from "./log/page-log.ts";
import { placeOf } from "./log/source-maps.ts";
import { sameOrigin, shortAddress } from "./origins.ts";
import { MESSAGE_LENGTH, type RequestHost } from "./requests.ts";
import type { Tab } from "./tab.ts";

/** How long source maps and bodies are waited for. */
const DETAIL_MS = 2_000;
/** Of each sort. The rest is in the log. */
const MOST_ERRORS = 3;

function orElse<T>(work: Promise<T>, otherwise: T): Promise<T> {
  return Promise.race([work, delay(DETAIL_MS, otherwise, { ref: false })]);
}

export class PageErrors {
  /** The errors that the input's code was handed, and may have left uncaught. */
  readonly handed = new Set<string>();
  readonly #tab: Tab;
  readonly #host: RequestHost;
  readonly #logged = new Set<string>();
  readonly #thrown = new Set<string>();
  /** The page has said that the input's code threw. The browser tells where a moment later. */
  #awaited: { text: string; measurement: Measurement } | undefined;

  constructor(tab: Tab, host: RequestHost) {
    this.#tab = tab;
    this.#host = host;
  }

  listen(): () => void {
    const hear = (entry: ConsoleEntry): void => {
      if (entry.label === "uncaught" && this.handed.has(entry.text)) this.threw(entry.text, entry.origin.page);
      const awaited = this.#awaited;
      // A script of another origin shows its own page no more of an exception than "Script error."
      if (entry.label === "uncaught" && (awaited?.text.includes(entry.text) || awaited?.text === "Script error.")) {
        this.#awaited = undefined;
        this.#host.wait(this.#describe(entry).then((described) => Object.assign(awaited.measurement, described)));
      } else if (entry.label === "error" && this.#host.isCaused(entry.origin.session)) {
        if (this.#logged.size >= MOST_ERRORS || this.#logged.has(entry.text)) return;
        this.#logged.add(entry.text);
        this.#host.wait(
          this.#describe(entry).then((described) => this.#host.add({ of: "console-error", ...described })),
        );
      }
    };
    this.#tab.log.on("entry", hear);
    return () => this.#tab.log.off("entry", hear);
  }

  /** The input's code in the document at `page` has thrown this. */
  threw(text: string, page: string): void {
    const message = text.replace(/^Uncaught /, "");
    if (this.#thrown.size >= MOST_ERRORS || this.#thrown.has(message)) return;
    this.#thrown.add(message);
    const measurement: Measurement = { of: "handler-threw" };
    this.#host.add(measurement, true);
    this.#awaited = { text, measurement };
    const described = this.#host.tell(page, (hide) => clip(hide(message), MESSAGE_LENGTH));
    this.#host.wait(described.then((told) => measurement.detail ?? Object.assign(measurement, told)));
  }

  /** What has gone wrong in the tab's own document since it was loaded. */
  async sinceLoad(page: string, blank: boolean): Promise<Measurement[]> {
    const { log, session } = this.#tab;
    const own = log.console.entries.filter(({ origin }) => sameOrigin(origin.page, page));
    const labelled = (wanted: string): ConsoleEntry[] =>
      [...new Map(own.filter(({ label }) => label === wanted).map((entry) => [entry.text, entry])).values()].slice(
        0,
        MOST_ERRORS,
      );
    const [thrown, logged] = [labelled("uncaught"), labelled("error")];
    const failed = log.network.buffer.entries
      .filter(({ error, type, url }) => error && /^(Script|Stylesheet|Fetch|XHR)$/.test(type) && sameOrigin(url, page))
      .slice(0, MOST_ERRORS);
    if (thrown.length + logged.length + failed.length === 0) return [];
    const scripts = failed.filter(({ type }) => type === "Script");
    // Working pages throw now and then, and lack a script that they can do without.
    const broken =
      scripts.some(({ status = 0 }) => status >= 500) ||
      [thrown.length > 0, scripts.length > 0, blank].filter(Boolean).length > 1;
    const hide = await log.hider(session);
    await orElse(Promise.all(failed.map((exchange) => log.network.fetchBody(exchange))), []);
    const described = (entries: ConsoleEntry[], sort: "exception" | "console"): Promise<Measurement>[] =>
      entries.map(async (entry): Promise<Measurement> => {
        const detail = withPlace(hide(entry.text), await this.#locate(entry));
        return { of: "load-error", sort, broken: broken && sort === "exception", detail };
      });
    return Promise.all([
      ...failed.map(({ type, url, status, received = "" }): Measurement => {
        const detail = [shortAddress(url, page), clip(tellingPart(hide(received)), MESSAGE_LENGTH)]
          .filter(Boolean)
          .join(" → ");
        const sort = type === "Script" ? "script" : "request";
        return { of: "load-error", sort, status, broken: broken && sort === "script", detail };
      }),
      ...described(thrown, "exception"),
      ...described(logged, "console"),
    ]);
  }

  #locate(entry: ConsoleEntry): Promise<string | undefined> {
    const [frame] = entry.frames;
    return orElse(this.#tab.log.locate(entry), frame && placeOf(frame, entry.origin.page));
  }

  async #describe(entry: ConsoleEntry): Promise<Pick<Measurement, "detail" | "inOtherSite">> {
    const place = await this.#locate(entry);
    return this.#host.tell(entry.origin.page, (hide) => withPlace(hide(entry.text), place));
  }
}

function withPlace(message: string, place: string | undefined): string {
  return clip(message.replace(/\s+/g, " "), MESSAGE_LENGTH) + (place ? ` at ${place}` : "");
}
