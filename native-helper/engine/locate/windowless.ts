/** The conditions that need no window: on a file, and on what a started program has printed. */

import { quote } from "../../../src/protocol/text.ts";
import type { Condition } from "../../../src/protocol/verbs.ts";
import type { Call } from "../../call.ts";
import type { CallContext } from "../context.ts";
import { redact } from "../logs/redact.ts";
import type { Program } from "../programs/program.ts";
import { findFile } from "./file-condition.ts";

export interface Finding {
  holds: boolean;
  /** What was found, in words. */
  found: string;
}

/** The conditions that are an action's `expect`. For them, only what came after the input counts. */
export const expectations: WeakSet<Condition> = new WeakSet();
const firstLooks = new WeakMap<Call, number>();

export function needsWindow({ target, url }: Condition): boolean {
  return target !== undefined || url !== undefined;
}

/** Whether text holds a part, however either is spaced or broken into lines. */
export function holdsText(whole: string, part: string): boolean {
  const plain = (text: string): string =>
    text
      .replace(/[\u200e\u200f\u202a-\u202e\u2066-\u2069]/g, "")
      .replace(/\s+/g, " ")
      .normalize();
  return plain(whole).includes(plain(part));
}

/** The line of output that holds the condition's text. */
export function findPrinted(
  condition: Condition,
  program: Program | undefined,
  { call, passwords }: CallContext,
): string | undefined {
  const { contains = "" } = condition;
  // A program that this call has started has printed nothing before it.
  const since = firstLooks.get(call) ?? (call.sent ? 0 : performance.now());
  firstLooks.set(call, since);
  const lines = program?.output.since(expectations.has(condition) ? since : 0) ?? [];
  const line = lines.findLast(
    ({ text }) => holdsText(text, contains) && passwords.holds(redact(text), contains, holdsText),
  );
  return line && `it printed ${quote(redact(line.text.trim()))}`;
}

export async function evaluateWindowless(
  condition: Condition,
  program: Program | undefined,
  context: CallContext,
): Promise<Finding> {
  const { file, contains, target } = condition;
  // With a target, `absent` is about that alone.
  const absent = target === undefined && condition.absent === true;
  if (file !== undefined) {
    const { fits, found } = await findFile({ file, contains }, expectations.has(condition) && !absent, context);
    return { holds: fits !== absent, found };
  }
  const printed = findPrinted(condition, program, context);
  const last = program?.output.lines.at(-1);
  const found =
    printed ?? (last ? `the last that it printed is ${quote(redact(last.text.trim()))}` : "it has printed nothing");
  return { holds: (printed !== undefined) !== absent, found };
}
