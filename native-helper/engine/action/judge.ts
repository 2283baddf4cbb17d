/** The verdict, as a pure function of the evidence. Nothing else in the helper says `verified` of an input to a window, or weighs an `expect`. */

import type { Verdict } from "../../../src/protocol/result.ts";
import { describeAssertion, type Expectation } from "../locate/assertions.ts";
import { label } from "../tree/lines.ts";
import type { ActionEvidence, SentInput } from "./evidence.ts";
import { type Fact, hasEffect, hasFault } from "./facts.ts";
import { isOpening } from "./noise/changes.ts";
import { rowSelectedInstead } from "./stray-click.ts";

/** Controls after which an app may well be gone. After any other, an app that has gone may have crashed. */
const LEAVES = /quit|exit|close|cancel|^ok$|^yes$|^no$|done|finish|don.t save|discard|beenden|schließen|quitter|salir/i;

const APP_ERROR: Verdict = { status: "failed", code: "app-error", why: "it went wrong" };

function meantToLeave({ input, target, baseline }: SentInput): boolean {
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

/** For work that only a driver can see the result of, such as installing. */
export function judgeFacts(facts: Fact[]): Verdict {
  if (hasFault(facts)) return { status: "failed" };
  return { status: hasEffect(facts) ? "verified" : "unverified" };
}

/** `shown` is whether a window came or changed. */
export function judgeOpening(faults: Fact[], shown: boolean): Verdict {
  if (faults.length > 0) return APP_ERROR;
  return shown ? { status: "verified" } : { status: "unverified", code: "no-effect", why: "no window changed" };
}

/** For an app that was handed a file and has no window that names it. */
export const FILE_NOT_SHOWN: Verdict = { status: "unverified", code: "no-effect", why: "no window names the file" };

/** For an app that was asked to quit and has only closed its windows. */
export const STILL_RUNS: Verdict = {
  status: "unverified",
  code: "still-running",
  why: "it only closed its windows and still runs, as an app does that hides in the tray",
};

export function judge(sent: SentInput, evidence: ActionEvidence): Verdict {
  const { postcondition } = sent;
  const { snapshot, effects, reached, reverted, running, facts, expectation } = evidence;
  const gone = snapshot.handles.length === 0 && !meantToLeave(sent);
  const expected = judgeExpectation(expectation, gone);
  if (expected) return expected;
  if (facts.some(({ missed }) => missed)) return { status: "failed", code: "stale", why: "it was stopped on its way" };
  if (hasFault(facts)) return APP_ERROR;
  if (gone) {
    return { status: "unverified", code: "app-gone", why: "the app has exited or has no window left" };
  }
  if (facts.some(({ kind }) => kind === "pending"))
    return { status: "unverified", code: "still-running", why: "the outcome is still open" };
  if (facts.some(({ kind }) => kind === "doubt"))
    return { status: "unverified", code: "unconfirmed", why: "the server may have made only a part of the change" };
  if (reached && sent.route.delivery.echoes) {
    const beyond = effects.some(({ node }) => node.key !== sent.target?.key);
    return beyond
      ? { status: "verified" }
      : { status: "unverified", code: "echo", why: "this app echoes such a write whether or not it takes it" };
  }
  if (reached) return { status: "verified" };
  const shown = effects.length > 0 || hasEffect(facts);
  if (postcondition && reached === false) {
    if (postcondition.implied && effects.some(isOpening)) return { status: "verified" };
    if (running.length > 0 || (postcondition.slow && !evidence.changes.some(isOpening)))
      return { status: "unverified", code: "still-running", why: `so far ${postcondition.instead(snapshot)}` };
    return {
      status: "failed",
      code: reverted ? "reverted" : "mismatch",
      why: `${reverted ? "the app undid it: " : ""}${postcondition.instead(snapshot)}`,
    };
  }
  if (postcondition && !postcondition.implied) {
    if (hasEffect(facts) && sent.target?.password) return { status: "verified" };
    return { status: "unverified", code: "unreadable", why: "the result cannot be read back" };
  }
  const other = rowSelectedInstead(sent, snapshot);
  if (other) return { status: "unverified", code: "unconfirmed", why: `${label(other)} was selected instead` };
  if (shown) return { status: "verified" };
  if (facts.some(({ kind }) => kind === "symptom")) return APP_ERROR;
  if (evidence.doubt)
    return { status: "unverified", code: "no-effect", why: `what changed may not be its effect: ${evidence.doubt}` };
  return {
    status: "unverified",
    code: "no-effect",
    why: running.length > 0 ? "no effect was seen yet" : "no effect was seen",
  };
}
