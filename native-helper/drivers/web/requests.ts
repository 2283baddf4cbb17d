/** The requests that an input's own code makes. */
import type { Protocol } from "devtools-protocol";
import { clip } from "../../../src/protocol/text.ts";
import type { Measurement, RequestPurpose } from "../measurements.ts";
import type { Session } from "./cdp.ts";
import { isQuery, objection, tellingPart } from "./log/bodies.ts";
import { bodyOf, sentWith } from "./log/network.ts";
import { originOf, sameSite, shortAddress } from "./origins.ts";
import type { Answer } from "./page/settle.ts";

/** Pages report every click somewhere, whether or not it did anything, and blockers make such reports fail. */
const TELEMETRY =
  /(?<![a-z])(analytics?|telemetry|metrics?|track(ing|er)?|collect(or)?|beacon|pixel|events?|logs?|logging|stats?|rum|ping|heartbeat|sentry|doubleclick)(?![a-z])/i;
/** How long after its status a body is waited for. One that takes longer is a stream, or is no error. */
const BODY_MS = 500;
/** Characters told of an error's message. */
export const MESSAGE_LENGTH = 240;

interface Request {
  page: string;
  label: string;
  purpose: RequestPurpose;
  /** It may change something on the server, though it need not be proof of that. */
  writes: boolean;
  /** The page's wrappers saw it leave, and so follow its answer. */
  wrapped: boolean;
  /** A write of this input had been accepted when it left. */
  followsWrite: boolean;
  /** It is a GraphQL query, which is posted and changes nothing. */
  queries: boolean;
  /** Set once the status has come, while the body is waited for. */
  answered?: { status: number; timer: NodeJS.Timeout };
}

export interface RequestHost {
  isCaused(session: Session): boolean;
  /** With `always`, also if it looks like one that is there already. */
  add(measurement: Measurement, always?: boolean): void;
  changed(): void;
  /** Holds the reply back for work that completes a measurement. */
  wait(work: Promise<unknown>): void;
  /** A measurement's `detail` from the text of the document at `page`, with its credentials hidden, if it may be told. */
  tell(
    page: string,
    word: (hide: (text: string) => string) => string,
  ): Promise<Pick<Measurement, "detail" | "inOtherSite">>;
}

export function hasFailed({ status }: { status?: number }): boolean {
  return status === undefined || status >= 400;
}

export class Requests {
  /** What the page has said of the request that it is about to make. */
  next: "own" | "page-wide" | undefined;
  readonly answers: Answer[] = [];
  readonly #open = new Map<string, Request>();
  readonly #host: RequestHost;
  #wrote = false;

  constructor(host: RequestHost) {
    this.#host = host;
  }

  get running(): string[] {
    return [...this.#open.values()]
      .filter(({ purpose }) => purpose !== "report")
      .map(() => "a request that has no answer yet");
  }

  get unansweredWrites(): Measurement[] {
    const unanswered = [...this.#open.values()].filter(({ writes, answered }) => writes && !answered);
    return unanswered.slice(0, 1).map(({ label }) => ({ of: "write-unanswered", detail: label }));
  }

  listen(session: Session, pageUrl: () => string): (() => void)[] {
    return [
      session.on("Network.requestWillBeSent", (event) => this.#begin(session, event, pageUrl())),
      session.on("Network.responseReceived", ({ requestId, response: { status, mimeType } }) => {
        const request = this.#open.get(requestId);
        if (!request) return;
        const { purpose, writes, queries, wrapped } = request;
        if (purpose !== "report" && !wrapped) this.answers.push({ at: Date.now(), script: purpose === "script" });
        this.#wrote ||= writes && status < 400;
        const telling =
          status >= 400 ? purpose === "write" || purpose === "read" : (writes || queries) && /json/.test(mimeType);
        if (!telling) this.#end(requestId, { status });
        else request.answered = { status, timer: setTimeout(() => this.#end(requestId, { status }), BODY_MS).unref() };
      }),
      session.on("Network.loadingFinished", ({ requestId }) => {
        const answered = this.#open.get(requestId)?.answered;
        if (answered) this.#end(requestId, { status: answered.status }, bodyOf(session, requestId));
      }),
      session.on("Network.loadingFailed", ({ requestId, errorText, canceled, corsErrorStatus }) => {
        const answered = this.#open.get(requestId)?.answered;
        if (canceled && !answered) this.#open.delete(requestId);
        const reason = corsErrorStatus ? `the CORS error ${corsErrorStatus.corsError}` : errorText;
        const error = corsErrorStatus || /^net::\w+$/.test(errorText) ? reason : undefined;
        this.#end(requestId, answered ? { status: answered.status } : { error });
      }),
    ];
  }

  #begin(session: Session, event: Protocol.Network.RequestWillBeSentEvent, pageUrl: string): void {
    const { requestId, type = "", documentURL } = event;
    const { url, method } = event.request;
    if (!/^(Fetch|XHR|Script)$/.test(type) || !/^https?:/.test(url)) return;
    const caused = this.#open.has(requestId) || this.#host.isCaused(session);
    if (caused && !this.#open.has(requestId)) {
      const address = shortAddress(url, pageUrl);
      const pageWide = this.next === "page-wide";
      // jQuery, Svelte and older React hear every click at the document too, and an app's API has a host of its own.
      const suspect = sameSite(url, pageUrl)
        ? TELEMETRY.test(new URL(url).hostname)
        : TELEMETRY.test(address) || pageWide;
      const report = originOf(url) !== originOf(pageUrl) && suspect;
      const queries = !report && isQuery(sentWith(event.request) ?? "");
      const writes = !/^(GET|HEAD)$/.test(method) && !queries && !report && !TELEMETRY.test(address);
      this.#open.set(requestId, {
        page: /^(https?|file):/.test(documentURL) ? documentURL : pageUrl,
        label: `${method} ${address}`,
        purpose: type === "Script" ? "script" : report ? "report" : writes && !pageWide ? "write" : "read",
        writes,
        queries,
        wrapped: type !== "Script" && this.next !== undefined,
        followsWrite: this.#wrote,
      });
      this.next = undefined;
    }
  }

  #end(id: string, outcome: { status?: number; error?: string }, body?: Promise<string>): void {
    const request = this.#open.get(id);
    this.#open.delete(id);
    if (request) {
      clearTimeout(request.answered?.timer);
      const { purpose, label, followsWrite } = request;
      const measurement: Measurement = { of: "request", purpose, ...outcome, followsWrite, detail: label };
      if (body) this.#host.wait(this.#addWithBody(measurement, request, body));
      else if (hasFailed(outcome) || purpose === "write" || purpose === "read") this.#host.add(measurement);
    }
    this.#host.changed();
  }

  async #addWithBody(
    measurement: Measurement & { of: "request" },
    { label, page, writes }: Request,
    body: Promise<string>,
  ): Promise<void> {
    const text = await body;
    const objects = hasFailed(measurement) ? undefined : objection(text);
    const word = (hide: (text: string) => string): string =>
      [label, clip(tellingPart(hide(text)), MESSAGE_LENGTH)].filter(Boolean).join(" → ");
    const told = objects || hasFailed(measurement) ? await this.#host.tell(page, word) : {};
    this.#host.add({ ...measurement, objects, inDoubt: writes && objects === "partly", ...told });
  }
}
