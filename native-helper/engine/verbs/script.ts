import { Problem } from "../../../src/protocol/errors.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { mention, quote } from "../../../src/protocol/text.ts";
import type { ScriptRequest } from "../../drivers/driver.ts";
import type { Access } from "../../gate/access.ts";
import type { Confirmation } from "../../gate/needs.ts";
import { addressOf } from "../../gate/origins.ts";
import { judgeExpectation } from "../action/judge.ts";
import { command, type Steps } from "../action/plan.ts";
import { expectationLines, outcomeOf } from "../action/report.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { type Verb, windowAction } from "../job.ts";
import { type Assertion, assertionOf, awaitAssertion, evaluate } from "../locate/assertions.ts";
import { changeLines, diffSnapshots } from "../tree/diff.ts";
import { textOutcome } from "../tree/outline.ts";
import { readApp } from "../tree/read.ts";

function useOf(
  { app, handle: { window } }: AdmittedWindow,
  { language, source, args }: ScriptRequest,
  access: Access,
): Confirmation {
  // A script could leave a timer behind that answers a later prompt.
  if (language === "javascript" && access.hostsControls(window)) {
    throw new Problem("denied", "scripts never run in a window that can show Deskhand's prompts", {
      next: "Use the other verbs.",
    });
  }
  const detail = [source, ...args.map((value, index) => `Argument ${index + 1}: ${quote(value, value.length)}`)].join(
    "\n",
  );
  return {
    kind: "script",
    app,
    url: addressOf(window),
    window,
    action: `run this ${language}`,
    detail,
    key: detail,
    inPage: language === "javascript",
    covers: "every run of this very script",
  };
}

/** A script that ran to its end is no proof of an effect, so without `expect` the status is `ok` and never `verified`. */
async function* run(
  admitted: AdmittedWindow,
  request: ScriptRequest,
  assertion: Assertion | undefined,
  context: CallContext,
): Steps {
  const { app, handle } = admitted;
  const heldBefore = assertion !== undefined && (await evaluate(admitted, assertion, {}, context)).holds;
  const before = await readApp(admitted, { after: { trees: [], handles: [], at: 0 } }, context);
  const window = before.handles.find((each) => each.window.id === handle.window.id)?.window;
  if (!window || addressOf(window) !== addressOf(handle.window))
    throw new Problem("stale", "the window changed while the user was asked", { next: "Try again." });
  const text = yield* command({ kind: "script", window, request });
  if (text === undefined) {
    throw new Problem("unsupported", `${request.language} cannot be run in ${mention(app.name)} here`, {
      next: "Use the other verbs.",
    });
  }
  const expectation = assertion && {
    assertion,
    heldBefore,
    result: await awaitAssertion(admitted, assertion, { after: before }, context),
  };
  const after = await readApp(admitted, { after: before }, context);
  const { data, next } = textOutcome(text);
  const seen = {
    evidence: expectationLines(expectation),
    changes: changeLines(diffSnapshots(before, after), context.refs),
  };
  const summary = `the script ran in ${mention(app.name)}`;
  const verdict = judgeExpectation(expectation, after.handles.length === 0);
  const outcome: Outcome = verdict ? outcomeOf(verdict, summary, seen) : { status: "ok", summary, ...seen };
  return { ...outcome, data, next: outcome.next ?? next };
}

export const script: Verb<"script"> = (args, { access }) => {
  const request = { language: args.language, source: args.source, args: args.args ?? [] };
  return {
    ...windowAction(args, "run a script in it", (admitted, context) =>
      run(admitted, request, assertionOf(args), context),
    ),
    use: (admitted: AdmittedWindow) => useOf(admitted, request, access),
  };
};
