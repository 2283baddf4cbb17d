/** `set` on a date that is spread over a spin button for each of its parts. */

import { Problem } from "../../../src/protocol/errors.ts";
import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { input, onTheWay, type Plan, type StepResult, type Steps } from "../action/plan.ts";
import type { Postcondition } from "../action/postconditions.ts";
import { asOneChange } from "../action/report.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { findAgain } from "../locate/again.ts";
import type { ResolvedElement } from "../locate/resolve.ts";
import { type AppSnapshot, findByKey } from "../tree/app-snapshot.ts";
import { label, valueText } from "../tree/lines.ts";

/** In the order of an ISO date, which is also the one in which each part's range is known. */
const PARTS = [/^year\b/i, /^month\b/i, /^day\b/i];

/** The year, the month and the day, if this is a group of just these. */
export function datePartsOf(node: UiNode): UiNode[] | undefined {
  const all = node.role === "group" ? [...walk(node)].filter(({ role }) => role === "spinbutton") : [];
  const parts = PARTS.flatMap((pattern) => all.find(({ name }) => pattern.test(name)) ?? []);
  return parts.length === PARTS.length && all.length === PARTS.length ? parts : undefined;
}

function numbersIn(text: string): number[] | undefined {
  const time = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : Number.NaN;
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(text) ? text.split("-").map(Number) : undefined;
}

export async function* setDate(
  admitted: AdmittedWindow,
  args: Args<"set">,
  group: ResolvedElement,
  parts: UiNode[],
  context: CallContext,
): Steps {
  const text = String(args.value);
  const numbers = numbersIn(text);
  if (!numbers)
    throw new Problem("bad-arguments", `${quote(text)} is not a date`, { next: "Write it like 2027-03-14." });
  const held = (snapshot: AppSnapshot): (string | undefined)[] =>
    parts.map(({ key }) => findByKey(snapshot, key)?.node.value);
  const upTo = (last: number): Postcondition => ({
    holds: (snapshot) => held(snapshot).every((value, at) => at > last || Number(value) === numbers[at]),
    instead: (snapshot) => `it holds ${valueText(held(snapshot).join("-"))}`,
  });
  const inputs: StepResult[] = [];
  for (let at = 0; ; at++) {
    const isLast = at === parts.length - 1;
    const plan = (found: ResolvedElement): Plan => ({
      found,
      input: { kind: "number", node: found.node, value: numbers[at] as number },
      summary: `set ${label(group.node)} to ${quote(text)}`,
      postcondition: upTo(at),
    });
    const result = yield* input(isLast ? args : onTheWay(args), {
      locate: (after) => findAgain(admitted, { ...group, node: parts[at] as UiNode }, after, context),
      plan,
      others: () => [group],
    });
    inputs.push(result);
    if (isLast || result.outcome.status !== "verified") return asOneChange(inputs, result.outcome, context);
  }
}
