import { existsSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { messageOf, Problem } from "../protocol/errors.ts";
import type { Identity } from "../protocol/messages.ts";
import { requireShallow } from "../protocol/nesting.ts";
import { CLIENT_HEADER, CONTAINER_HOST, DEFAULT_PORT, type RestStatus, SESSION_HEADER } from "../protocol/rest.ts";
import { outcomeOfError, type Result, toResult } from "../protocol/result.ts";
import { quote } from "../protocol/text.ts";
import { defaultHome } from "../shared/home.ts";
import type { Exchange } from "../shared/peer.ts";
import { readToken, tokenPath } from "../shared/token.ts";
import { type Caller, lostResult } from "./client.ts";

export interface Remote {
  url: string;
  tokenFile: string;
}

export function defaultUrl(inContainer: boolean): string {
  return `http://${inContainer ? CONTAINER_HOST : "127.0.0.1"}:${DEFAULT_PORT}`;
}

/** Reads `--url [address]` and `--token-file <file>`. Undefined means the local socket. */
export function remoteFrom(words: string[]): Remote | undefined {
  const spread = words.flatMap((word) => (word.startsWith("--") ? word.split(/=(.*)/s, 2) : word));
  const after = (flag: string): string | undefined =>
    spread.find((word, index) => spread[index - 1] === flag && !word.startsWith("--"));
  if (!spread.includes("--url") && !process.env.DESKHAND_URL) return undefined;
  const inContainer = ["/.dockerenv", "/run/.containerenv"].some((marker) => existsSync(marker));
  const given = after("--url") ?? (process.env.DESKHAND_URL || defaultUrl(inContainer));
  const url = given.includes("://") ? given : `http://${given}`;
  if (!URL.canParse(url))
    throw new Problem("bad-arguments", `${quote(given)} is not a URL`, {
      next: `Give one such as ${defaultUrl(true)}.`,
    });
  return {
    url: new URL(url).origin,
    tokenFile: after("--token-file") ?? (process.env.DESKHAND_TOKEN_FILE || tokenPath(defaultHome())),
  };
}

/** The request cannot have arrived. Each address of a name fails by itself. */
function neverConnected(error: NodeJS.ErrnoException): boolean {
  return error instanceof AggregateError || error.syscall === "connect" || error.syscall === "getaddrinfo";
}

/** Reaches a helper through its REST API, as from a container. It needs no native code. */
export class RemoteClient implements Caller {
  readonly #remote: Remote;
  readonly #identity: Identity;

  constructor(remote: Remote, identity: Identity) {
    this.#remote = remote;
    this.#identity = identity;
  }

  status(): Promise<RestStatus> {
    return this.#request("status", AbortSignal.timeout(5_000)) as Promise<RestStatus>;
  }

  async call(verb: string, args: Record<string, unknown>, { signal }: Exchange = {}): Promise<Result> {
    const started = Date.now();
    try {
      requireShallow(args);
      return (await this.#request(encodeURIComponent(verb), signal, JSON.stringify(args))) as Result;
    } catch (error) {
      const ms = Date.now() - started;
      return error instanceof Problem
        ? toResult(verb, outcomeOfError(error, false), ms)
        : lostResult(verb, `no reply came (${messageOf(error)})`, ms);
    }
  }

  close(): void {}

  /** Throws a `Problem` only if the helper is known not to have run the request. */
  async #request(path: string, signal: AbortSignal | undefined, sent?: string): Promise<unknown> {
    const { url, tokenFile } = this.#remote;
    // The file is read each time, so that a rotated token is picked up.
    const token = process.env.DESKHAND_TOKEN?.trim() || readToken(tokenFile);
    if (!token)
      throw new Problem("denied", "there is no token for the helper", { next: "Ask the user to provide it." });
    const headers = {
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
      [CLIENT_HEADER]: encodeURIComponent(this.#identity.client),
      [SESSION_HEADER]: this.#identity.session,
    };
    // `fetch` would give up on a reply after five minutes, and a call may wait for longer.
    const { request } = await (url.startsWith("https:") ? import("node:https") : import("node:http"));
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const method = sent === undefined ? "GET" : "POST";
      request(`${url}/v1/${path}`, { method, headers, signal }, resolve).on("error", reject).end(sent);
    }).catch((error: NodeJS.ErrnoException) => {
      if (!neverConnected(error)) throw error;
      throw new Problem("unavailable", `nothing answers at ${url} (${error.code})`, {
        next: "Ask the user to switch the REST API on.",
      });
    });
    const body = JSON.parse(await text(response));
    if (response.statusCode === 200) return body;
    if (body?.status !== "refused") throw new Error(`HTTP ${response.statusCode}`);
    throw new Problem(body.code, body.summary.replace(/; nothing was sent\.$/, ""), { next: body.next });
  }
}
