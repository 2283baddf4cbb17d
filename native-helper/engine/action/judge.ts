/** Step 8: the verdict. Nothing else in the helper says `verified` of an input to a window, or weighs an `expect`. */
import { LOOK_FIRST, type Outcome } from "../../../src/protocol/result.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Fact } from "../../drivers/driver.ts";
import { describeAssertion, type Expectation } from "../locate/assertions.ts";
import { isOpening } from "./noise/changes.ts";
import type { Observation, Sent } from "./settle.ts";

/** Controls after which an app may well be gone. After any other, an app that has gone may have crashed. */
const LEAVES = /quit|exit|close|cancel|^ok$|^yes$|^no$|done|finish|don.t save|discard|beenden|schließen|quitter|salir/i;

export interface Case {
  sent: Sent;
  observation: Observation;
  facts: Fact[];
  expectation?: Expectation;
}

/** `why` follows the deed in the summary, when the status needs explaining. */
export interface Verdict {
  status: "verified" | "unverified" | "failed";
  code?: string;
  why?: string;
}

const APP_ERROR: Verdict = { status: "failed", code: "app-error", why: "it went wrong" };

export function factLine({ what, detail }: Fact): string {
  return detail === undefined ? what : `${what} ${quote(detail, 400)}`;
}

function meantToLeave({ input, target, baseline }: Sent): boolean {
  if (input.kind === "window" || baseline.trees.every(({ window }) => window.kind === "dialog")) return true;
  if (input.kind === "press") return input.chords.some(({ key }) => ["q", "w", "f4", "escape"].includes(key));
  return LEAVES.test(target?.name ?? "");
}

/** What `expect` settles by itself, if anything. Everything is absent from an app that has crashed, hence `gone`. */
export function judgeExpectation(expectation: Expectation | undefined, gone: boolean): Verdict | undefined {
  if (!expectation) return undefined;
  const { assertion, heldBefore, result } = expectation;
  if (result.holds) return heldBefore || gone ? undefined : { status: "verified" };
  const why = `it does not hold that ${describeAssertion(assertion)}: ${result.found}`;
  return { status: "failed", code: "expect-not-met", why };
}

export function expectationLines(expectation: Expectation | undefined): string[] {
  if (!expectation?.result.holds) return [];
  const { heldBefore, result } = expectation;
  return [heldBefore ? "expect held before the input too, so it proves nothing" : `expect holds: ${result.found}`];
}

/** For work that only a driver can see the result of, such as installing. */
export function judgeFacts(facts: Fact[]): Verdict {
  if (facts.some(({ kind }) => kind === "fault")) return { status: "failed" };
  return { status: facts.some(({ kind }) => kind === "effect") ? "verified" : "unverified" };
}

/** `shown` is whether a window came or changed. */
export function judgeOpening(faults: Fact[], shown: boolean): Verdict {
  if (faults.length > 0) return APP_ERROR;
  return shown ? { status: "verified" } : { status: "unverified", code: "no-effect", why: "no window changed" };
}

export function judge({ sent, observation, facts, expectation }: Case): Verdict {
  const { postcondition, delivery } = sent;
  const { snapshot, effects, reached, reverted, running } = observation;
  const gone = snapshot.handles.length === 0 && !meantToLeave(sent);
  const expected = judgeExpectation(expectation, gone);
  if (expected) return expected;
  if (facts.some(({ kind }) => kind === "fault")) return APP_ERROR;
  if (gone) {
    return { status: "unverified", code: "app-gone", why: "the app has exited or has no window left" };
  }
  if (reached && delivery.echoes) {
    const beyond = effects.some(({ node }) => node.key !== sent.target?.key);
    return beyond
      ? { status: "verified" }
      : { status: "unverified", code: "echo", why: "this app echoes such a write whether or not it takes it" };
  }
  if (reached) return { status: "verified" };
  const shown = effects.length > 0 || facts.some(({ kind }) => kind === "effect");
  if (postcondition && reached === false) {
    if (postcondition.implied && effects.some(isOpening)) return { status: "verified" };
    if (running.length > 0 || (postcondition.slow && !observation.changes.some(isOpening)))
      return { status: "unverified", code: "still-running", why: `so far ${postcondition.instead(snapshot)}` };
    return {
      status: "failed",
      code: reverted ? "reverted" : "mismatch",
      why: `${reverted ? "the app undid it: " : ""}${postcondition.instead(snapshot)}`,
    };
  }
  if (postcondition && !postcondition.implied) {
    if (facts.some(({ kind }) => kind === "effect") && sent.target?.password) return { status: "verified" };
    return { status: "unverified", code: "unreadable", why: "the result cannot be read back" };
  }
  if (shown) return { status: "verified" };
  return {
    status: "unverified",
    code: "no-effect",
    why: running.length > 0 ? "no effect was seen yet" : "no effect was seen",
  };
}

/** `deed` is what was done, as in `clicked button "7" in "Calculator"`. */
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
