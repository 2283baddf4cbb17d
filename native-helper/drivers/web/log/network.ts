/** A tab's requests, with their status, time and bodies. Headers are never kept. */
import type { Protocol } from "devtools-protocol";
import { clip } from "../../../../src/protocol/text.ts";
import { LOG_TEXT, LogBuffer, type LogEntry } from "../../common/logs.ts";
import type { Session } from "../cdp.ts";
import { shortAddress } from "../origins.ts";
import type { Frames, Origin } from "./frames.ts";

/** The browser keeps the latest bodies, and is asked for one only when it is to be shown. */
const BUFFERS = { maxTotalBufferSize: 4_000_000, maxResourceBufferSize: 500_000, maxPostDataSize: LOG_TEXT };
const TEXT = /json|xml|text\/plain|urlencoded|graphql/;
const CREDENTIAL_HEADER = /auth|token|key|secret|csrf|xsrf|session/i;
const MOST_CREDENTIALS = 200;

export interface Exchange extends LogEntry {
  id: string;
  session: Session;
  loaderId: string;
  url: string;
  type: string;
  /** The page's code asked for it or went to it, unlike a picture, a style sheet or a script. */
  data: boolean;
  /** By the browser's own clock, in seconds. */
  started: number;
  status?: number;
  mimeType?: string;
  ended?: boolean;
  sent?: string;
  received?: string;
}

export class NetworkLog {
  readonly buffer = new LogBuffer<Exchange>();
  /** What requests have carried in headers such as Authorization, to be hidden wherever else it turns up. */
  readonly credentials = new Set<string>();
  readonly #open = new Map<string, Exchange>();

  static enable(session: Session): void {
    session.post("Network.enable", BUFFERS);
  }

  listen(session: Session, frames: Frames): void {
    session.on("Network.requestWillBeSent", (event) => this.#begin(event, frames.of(event.frameId)));
    session.on("Network.responseReceived", ({ requestId, response: { status, mimeType } }) => {
      const exchange = this.#open.get(requestId);
      if (exchange) Object.assign(exchange, { status, mimeType, label: String(status), error: status >= 400 });
    });
    session.on("Network.loadingFinished", ({ requestId, timestamp }) => this.#end(requestId, timestamp));
    session.on("Network.loadingFailed", ({ requestId, timestamp, errorText, canceled }) => {
      const reason = /^net::\w+$/.test(errorText) ? errorText : "failed";
      const status = this.#open.get(requestId)?.status;
      // The browser drops what it has no use for, such as the body of a script that is not found.
      if (canceled) this.#end(requestId, timestamp, status ? undefined : "cancelled");
      else this.#end(requestId, timestamp, status ? `${status}, then ${reason}` : reason, true);
    });
  }

  /** A new page has come with this loader. */
  reset(loaderId: string): void {
    this.buffer.reset((exchange) => exchange.loaderId === loaderId);
    for (const [id, exchange] of this.#open) if (exchange.loaderId !== loaderId) this.#open.delete(id);
  }

  /** Fills in `received`, if that is text and the browser still has it. */
  async fetchBody(exchange: Exchange): Promise<void> {
    const { session, id, data, error, ended, mimeType = "" } = exchange;
    if (
      exchange.received !== undefined ||
      !ended ||
      !data ||
      !(TEXT.test(mimeType) || (error && mimeType === "text/html"))
    )
      return;
    exchange.received = clip(await bodyOf(session, id), LOG_TEXT);
  }

  #begin(event: Protocol.Network.RequestWillBeSentEvent, { session, page: shown }: Origin): void {
    const { requestId: id, request, loaderId, documentURL, type, timestamp, wallTime, redirectResponse } = event;
    const page = /^(https?|file):/.test(documentURL) ? documentURL : shown;
    if (redirectResponse) this.#end(id, timestamp, String(redirectResponse.status));
    if (!/^https?:/.test(request.url) || type === "Preflight") return;
    for (const [name, value] of Object.entries(request.headers)) {
      if (CREDENTIAL_HEADER.test(name)) this.credentials.add(value.replace(/^\w+ /, ""));
    }
    if (this.credentials.size > MOST_CREDENTIALS) this.credentials.delete(this.credentials.values().next().value ?? "");
    const exchange: Exchange = {
      kind: "network",
      at: wallTime * 1000,
      label: "unanswered",
      text: requestText(request.method, request.url, page),
      page,
      id,
      session,
      loaderId,
      url: request.url,
      type: type ?? "",
      data: /^(Fetch|XHR|Document|EventSource|Ping)$/.test(type ?? ""),
      started: timestamp,
      sent: sentWith(request),
    };
    this.#open.set(id, exchange);
    this.buffer.add(exchange);
  }

  #end(id: string, timestamp: number, outcome?: string, failed = false): void {
    const exchange = this.#open.get(id);
    if (!exchange) return;
    this.#open.delete(id);
    exchange.label = `${outcome ?? exchange.label} in ${Math.round((timestamp - exchange.started) * 1000)} ms`;
    exchange.error ||= failed;
    exchange.ended = true;
  }
}

/** The browser gives a request's body along only if it is short. */
export function sentWith({ postDataEntries }: Protocol.Network.Request): string | undefined {
  return postDataEntries?.map(({ bytes = "" }) => Buffer.from(bytes, "base64").toString()).join("");
}

export function requestText(method: string, url: string, page: string): string {
  return `${method} ${shortAddress(url, page)}${URL.parse(url)?.search ?? ""}`.trimStart();
}

/** Empty if the browser has not kept it. */
export function bodyOf(session: Session, requestId: string): Promise<string> {
  return session.send("Network.getResponseBody", { requestId }).then(
    ({ body, base64Encoded }) => (base64Encoded ? Buffer.from(body, "base64").toString() : body),
    () => "",
  );
}
