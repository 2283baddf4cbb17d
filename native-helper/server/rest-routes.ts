import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { unescape as decodePercent } from "node:querystring";
import { type ErrorCode, messageOf, Problem } from "../../src/protocol/errors.ts";
import { LIMITS } from "../../src/protocol/limits.ts";
import type { Identity } from "../../src/protocol/messages.ts";
import {
  CLIENT_HEADER,
  CONTAINER_HOST,
  REST_SESSION,
  type RestStatus,
  SESSION_HEADER,
} from "../../src/protocol/rest.ts";
import { outcomeOfError, toResult } from "../../src/protocol/result.ts";
import { clip } from "../../src/protocol/text.ts";
import { VERBS } from "../../src/protocol/verbs.ts";
import { BUILD } from "../../src/shared/build.ts";
import { readToken, tokenPath } from "../../src/shared/token.ts";
import type { Host } from "./connection.ts";

const HOSTS = ["localhost", "127.0.0.1", "[::1]", CONTAINER_HOST, "host.containers.internal"];
const MAX_SESSIONS = 256;

/** A request that is turned away before it becomes a call. */
class Rejection extends Problem {
  readonly http: number;

  constructor(http: number, code: ErrorCode, message: string, next: string) {
    super(code, message, { next });
    this.http = http;
  }
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

/** A web page can reach loopback too, by a name that it controls or across origins, so both are shut out. */
function authorize({ headers, socket }: IncomingMessage, home: string): void {
  const host = headers.host?.toLowerCase().replace(/:\d+$/, "") ?? "";
  if (!HOSTS.includes(host) && host !== socket.localAddress)
    throw new Rejection(403, "denied", "that Host is not accepted", `Use ${HOSTS.join(", ")}.`);
  if (headers.origin !== undefined)
    throw new Rejection(403, "denied", "requests from web pages are not accepted", "Send no Origin header.");
  const token = readToken(tokenPath(home));
  const given = /^bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
  if (!token || !given || !timingSafeEqual(digest(token), digest(given))) {
    throw new Rejection(401, "denied", "the token is missing or wrong", "Ask the user for the current one.");
  }
}

async function argumentsOf(request: IncomingMessage): Promise<Record<string, unknown>> {
  const tooLarge = (): Rejection =>
    new Rejection(413, "too-large", `the body is larger than ${LIMITS.messageBytes} bytes`, "Split it up.");
  if (Number(request.headers["content-length"]) > LIMITS.messageBytes) throw tooLarge();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > LIMITS.messageBytes) throw tooLarge();
    chunks.push(chunk);
  }
  try {
    const args = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks)).trim() || "{}");
    if (typeof args !== "object" || args === null || Array.isArray(args)) throw new Error("it is not an object");
    return args;
  } catch (error) {
    // The parser's message quotes the body, which may hold a password.
    const where = /at position \d+|not an object|not valid for encoding utf-8/.exec(messageOf(error))?.[0];
    throw new Rejection(
      400,
      "bad-arguments",
      `the body is not a JSON object${where ? ` (${where})` : ""}`,
      "Send the verb's arguments as one.",
    );
  }
}

function identityOf({ headers }: IncomingMessage): Identity {
  const client = clip(decodePercent(String(headers[CLIENT_HEADER] ?? "")).trim(), 80) || "REST client";
  return {
    client,
    role: "agent",
    session: `${REST_SESSION}${digest(`${client}\n${headers[SESSION_HEADER] ?? ""}`).toString("hex", 0, 12)}`,
  };
}

async function answer(
  name: string,
  request: IncomingMessage,
  signal: AbortSignal,
  { runner, sessions, lifetime }: Host,
): Promise<object> {
  const { gate, services } = runner;
  authorize(request, services.home);
  if (name !== "status" && !Object.hasOwn(VERBS, name))
    throw new Rejection(404, "bad-arguments", "there is no such route", "Use /v1/status or /v1/<verb>.");
  const method = name === "status" ? "GET" : "POST";
  if (request.method !== method)
    throw new Rejection(405, "bad-arguments", `this route takes ${method}`, `Use ${method}.`);
  if (name === "status") return { ...BUILD, paused: gate.control.paused } satisfies RestStatus;
  const args = await argumentsOf(request);
  const identity = identityOf(request);
  const open = sessions.all();
  if (open.length >= MAX_SESSIONS && !open.some(({ id }) => id === identity.session)) {
    throw new Rejection(429, "too-large", `there are ${MAX_SESSIONS} sessions already`, "Reuse a session.");
  }
  if (lifetime.leaving) throw new Rejection(503, "unavailable", "the helper is restarting", "Try again.");
  return lifetime.during(() => runner.run(sessions.of(identity), name, args, { signal }));
}

/** Every verdict is HTTP 200, so that nothing between the caller and the helper takes one for a reason to retry. */
export async function handleRest(request: IncomingMessage, response: ServerResponse, host: Host): Promise<void> {
  const name = /^\/v1\/([a-z]+)\/?(?:\?|$)/.exec(request.url ?? "")?.[1] ?? "";
  const controller = new AbortController();
  response.once("close", () => controller.abort());
  const body = await answer(name, request, controller.signal, host).catch((error: unknown) => {
    response.statusCode = error instanceof Rejection ? error.http : 400;
    request.resume();
    return toResult(name, outcomeOfError(error, false), 0);
  });
  response
    .setHeader("content-type", "application/json")
    .setHeader("cache-control", "no-store")
    .end(JSON.stringify(body));
}
