/** Ends a call shortly before its client would give up, since a client that gives up never learns what was sent. */
import { SDK_WAIT_MS, traitsOf } from "../protocol/known-clients.ts";
import { LIMITS } from "../protocol/limits.ts";
import type { Result } from "../protocol/result.ts";

/** The part of the client's time that a call may use. The rest is for the verdict's way back. */
const USABLE = 11 / 12;

/** How long the client waits, or undefined if that is not known. */
function waitOf(client: string): number | undefined {
  const { DESKHAND_WAIT_SEC: given, CLAUDE_CODE_ENTRYPOINT: host } = process.env;
  if (Number(given) > 0) return Number(given) * 1000;
  // Inside Claude's desktop app, Claude Code has the app's limit.
  return host === "claude-desktop" ? SDK_WAIT_MS : traitsOf(client).waitMs;
}

/** At any depth, and also in a part that came as a JSON string. */
function hasTimeout(args: object): boolean {
  return /"timeout\\*":\s*\\*"?\d/.test(JSON.stringify(args));
}

/** A client of which nothing is known is taken to wait as the SDK does, unless the call itself asks for a time. */
export async function inTime(
  client: string,
  { timeout, expect, steps }: Record<string, unknown>,
  cancelled: AbortSignal,
  run: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const known = waitOf(client);
  const wait = known ?? SDK_WAIT_MS;
  const late = new AbortController();
  const end = (): void => {
    if (known !== undefined || !hasTimeout({ timeout, expect, steps })) late.abort();
  };
  const timer = wait <= 2 * LIMITS.timeout ? setTimeout(end, wait * USABLE) : undefined;
  const result = await run(AbortSignal.any([cancelled, late.signal])).finally(() => clearTimeout(timer));
  if (!late.signal.aborted || result.code !== "cancelled") return result;
  const why = `The call was cut short, since this client waits only ${wait / 1000} s.`;
  const advice = known === undefined ? "If it can wait for longer, give a timeout." : "Do the rest in another call.";
  return { ...result, code: "timeout", next: [why, result.next, advice].filter(Boolean).join(" ") };
}
