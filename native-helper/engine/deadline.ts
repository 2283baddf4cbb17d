/** How long a call may take. It is worked out before the arguments are checked, so any of them may be nonsense. */
import { LIMITS } from "../../src/protocol/limits.ts";
import type { VerbName } from "../../src/protocol/verbs.ts";
import { DEADLINE_MS, DEVICE_KEYSTROKE_MS, DEVICE_MS, KEYSTROKE_MS, VERB_DEADLINES_MS } from "./timing.ts";

function millisecondsIn(value: unknown): number {
  return typeof value === "number" && value > 0 ? Math.min(value, LIMITS.timeout) : 0;
}

function lengthOf(text: unknown): number {
  return typeof text === "string" ? text.length : 0;
}

export function deadlineOf(verb: string, args: Record<string, unknown>): number {
  const usual = Object.hasOwn(VERB_DEADLINES_MS, verb) ? (VERB_DEADLINES_MS[verb as VerbName] as number) : DEADLINE_MS;
  // For `check` the timeout is how long to wait for the condition, and the last read comes on top.
  if (verb === "check") return args.timeout ? millisecondsIn(args.timeout) + usual / 4 : usual;
  const typing = args.foreground || args.mode === "keys" ? lengthOf(args.text) * KEYSTROKE_MS : 0;
  const waiting =
    millisecondsIn((args.expect as { timeout?: unknown } | undefined)?.timeout) + millisecondsIn(args.duration);
  return millisecondsIn(args.timeout) || Math.min(usual + typing + waiting, LIMITS.timeout);
}

/** What a call to a device gets on top. A deadline that the caller gave is left as it is. */
export function deviceAllowanceOf(verb: string, { timeout, text }: Record<string, unknown>): number {
  return timeout === undefined || verb === "check" ? DEVICE_MS + lengthOf(text) * DEVICE_KEYSTROKE_MS : 0;
}
