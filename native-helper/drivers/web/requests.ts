/** The requests that an input's own code makes. */
import type { Measurement, RequestPurpose } from "../measurements.ts";
import type { Session } from "./cdp.ts";
import { originOf, sameSite } from "./origins.ts";
import type { Answer } from "./page/settle.ts";

/** Pages report every click somewhere, whether or not it did anything, and blockers make such reports fail. */
const TELEMETRY =
  /(?<![a-z])(analytics?|telemetry|metrics?|track(ing|er)?|collect(or)?|beacon|pixel|events?|logs?|logging|stats?|rum|ping|heartbeat|sentry|doubleclick)(?![a-z])/i;

interface Request {
  label: string;
  purpose: RequestPurpose;
}

export interface RequestHost {
  isCaused(session: Session): boolean;
  add(measurement: Measurement): void;
  changed(): void;
}

export function hasFailed({ status }: { status?: number }): boolean {
  return status === undefined || status >= 400;
}

export class Requests {
  nextIsPageWide = false;
  readonly answers: Answer[] = [];
  readonly #open = new Map<string, Request>();
  readonly #host: RequestHost;

  constructor(host: RequestHost) {
    this.#host = host;
  }

  get running(): string[] {
    return [...this.#open.values()]
      .filter(({ purpose }) => purpose !== "report")
      .map(() => "a request that has no answer yet");
  }

  listen(session: Session, pageUrl: () => string): (() => void)[] {
    return [
      session.on("Network.requestWillBeSent", ({ requestId, request, type }) => {
        if (!this.#host.isCaused(session) || !/^(Fetch|XHR|Script)$/.test(type ?? "")) return;
        if (this.#open.has(requestId) || !/^https?:/.test(request.url)) return;
        // The query is left out, since it so often carries a token.
        const { origin, hostname, pathname } = new URL(request.url);
        const address = origin === originOf(pageUrl()) ? pathname : origin + pathname;
        const writes = !/^(GET|HEAD)$/.test(request.method) && !this.nextIsPageWide && !TELEMETRY.test(address);
        // jQuery, Svelte and older React hear every click at the document too, and an app's API has a host of its own.
        const suspect = sameSite(request.url, pageUrl())
          ? TELEMETRY.test(hostname)
          : TELEMETRY.test(address) || this.nextIsPageWide;
        const report = address !== pathname && suspect;
        const purpose = type === "Script" ? "script" : report ? "report" : writes ? "write" : "read";
        this.nextIsPageWide = false;
        this.#open.set(requestId, { label: `${request.method} ${address}`, purpose });
      }),
      session.on("Network.responseReceived", ({ requestId, response }) => {
        this.#end(requestId, { status: response.status });
      }),
      session.on("Network.loadingFailed", ({ requestId, errorText, canceled }) => {
        if (canceled) this.#open.delete(requestId);
        this.#end(requestId, { error: /^net::\w+$/.test(errorText) ? errorText : undefined });
      }),
    ];
  }

  #end(id: string, outcome: { status?: number; error?: string }): void {
    const request = this.#open.get(id);
    this.#open.delete(id);
    if (request) {
      const { purpose, label } = request;
      if (purpose !== "report") this.answers.push({ at: Date.now(), script: purpose === "script" });
      const routine = (purpose === "script" || purpose === "report") && !hasFailed(outcome);
      if (!routine) this.#host.add({ of: "request", purpose, ...outcome, detail: label });
    }
    this.#host.changed();
  }
}
