/** Puts a verdict and its evidence into the words of a result. */

import { Problem } from "../../../src/protocol/errors.ts";
import { LOOK_FIRST, type Outcome, type Verdict } from "../../../src/protocol/result.ts";
import { mention, quote } from "../../../src/protocol/text.ts";
import { windowLine } from "../apps/listing.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { type Assertion, describeAssertion, type Expectation, evaluate } from "../locate/assertions.ts";
import type { AppSnapshot } from "../tree/app-snapshot.ts";
import { changeLines } from "../tree/diff.ts";
import { netChanges } from "../tree/net-changes.ts";
import type { ActionEvidence, SentInput } from "./evidence.ts";
import { factLines } from "./facts.ts";
import type { StepResult } from "./plan.ts";

/** Tells of the windows that have no tree in the snapshot: tabs that opened, and pages that may not be read. */
function windowNotes({ baseline }: SentInput, snapshot: AppSnapshot, { access }: CallContext): string[] {
  return snapshot.handles.flatMap(({ window }) => {
    if (snapshot.trees.some((tree) => tree.window.id === window.id)) return [];
    const known = baseline.handles.some((handle) => handle.window.id === window.id);
    if (known && !baseline.trees.some((tree) => tree.window.id === window.id)) return [];
    return [`${known ? "now" : "opened"}: ${windowLine(window, access) ?? "something that is never offered"}`];
  });
}

export function expectationLines(expectation: Expectation | undefined): string[] {
  if (!expectation?.result.holds) return [];
  const { heldBefore, result } = expectation;
  return [heldBefore ? "expect held before the input too, so it proves nothing" : `expect holds: ${result.found}`];
}

/** `summary` is what was done, as in `clicked button "7" in Calculator`. */
export function outcomeOf(
  { status, code, why }: Verdict,
  summary: string,
  rest: Pick<Outcome, "evidence" | "changes" | "data">,
): Outcome {
  return {
    status,
    code,
    summary: why ? `${summary}, but ${why}` : summary,
    next: status === "verified" ? undefined : LOOK_FIRST,
    ...rest,
  };
}

export function reportInput(
  verdict: Verdict,
  summary: string,
  sent: SentInput,
  seen: ActionEvidence,
  context: CallContext,
): Outcome {
  const { delivery, foreground } = sent.route;
  const changes = changeLines(seen.changes, context.refs);
  const evidence = [
    ...factLines(seen.facts),
    ...seen.running.map((what) => `still running: ${quote(what)}`),
    ...windowNotes(sent, seen.snapshot, context),
    ...expectationLines(seen.expectation),
    ...(verdict.status !== "verified" && seen.effects.length === 0 && delivery.caveat ? [delivery.caveat] : []),
    ...(foreground ? [`used the foreground (${delivery.route})`] : []),
  ];
  if (verdict.status === "verified" && changes.length + evidence.length + seen.facts.length === 0) {
    evidence.push(seen.reached ? "read back as asked" : "the scroll position changed");
  }
  return outcomeOf(verdict, `${summary} in ${mention(sent.admitted.app.name)}`, { evidence, changes });
}

/** The outcome when the state asked for is there already. */
export async function reportAlreadySo(
  admitted: AdmittedWindow,
  summary: string,
  expect: Assertion | undefined,
  context: CallContext,
): Promise<Outcome> {
  if (expect && !(await evaluate(admitted, expect, {}, context)).holds) {
    throw new Problem("not-found", `${summary}, yet it does not hold that ${describeAssertion(expect)}`, {
      next: "Take a snapshot.",
    });
  }
  return { status: "verified", summary: `${summary} in ${mention(admitted.app.name)}; nothing needed sending` };
}

/** The outcome of a verb's last input, with the changes of an earlier one in front of its own. */
export function withEarlierChanges(last: Outcome, earlier: Outcome): Outcome {
  const own = last.changes ?? [];
  return { ...last, changes: [...(earlier.changes ?? []).filter((line) => !own.includes(line)), ...own] };
}

/** The outcome of several inputs, without what came and went between them, such as a list and what it hid. */
export function asOneChange(inputs: StepResult[], outcome: Outcome, { refs }: CallContext): Outcome {
  const records = inputs.flatMap(({ observed }) => observed ?? []);
  const unsent = inputs.find((each) => each.outcome === outcome && !each.observed);
  if (records.length <= (unsent ? 0 : 1)) return outcome;
  // The usual words for a state that was there already say that nothing was sent.
  const { summary } = unsent?.plan ?? outcome;
  return { ...outcome, summary, changes: changeLines(netChanges(records), refs) };
}
