import { Problem } from "../../../src/protocol/errors.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { mention, quote } from "../../../src/protocol/text.ts";
import { addressOf } from "../../gate/gate.ts";
import { expectationLines, judgeExpectation, outcomeOf } from "../action/judge.ts";
import { assertionOf, holding } from "../action/pipeline.ts";
import type { Handler } from "../context.ts";
import { awaitAssertion, evaluate } from "../locate/assertions.ts";
import { changeLines, diffSnapshots } from "../tree/diff.ts";
import { textOutcome } from "../tree/outline.ts";
import { readApp } from "../tree/read.ts";

/** A script that ran to its end is no proof of an effect, so without `expect` the status is `ok` and never `verified`. */
export const script: Handler<"script"> = (args, context) =>
  holding(args, "run a script in it", context, async (admitted, monitor) => {
    const { gate, session, call } = context;
    const { app, handle } = admitted;
    const { language, source, args: values = [] } = args;
    const detail = [
      source,
      ...values.map((value, index) => `Argument ${index + 1}: ${quote(value, value.length)}`),
    ].join("\n");
    const url = addressOf(handle.window);
    // A script could leave a timer behind that answers a later prompt.
    if (language === "javascript" && gate.hostsControls(handle.window)) {
      throw new Problem("denied", "scripts never run in a window that can show Deskhand's prompts", {
        next: "Use the other verbs.",
      });
    }
    await gate.confirm(
      session,
      { kind: "script", app, url, action: `run this ${language}`, detail, covers: detail },
      call,
    );
    const assertion = assertionOf(args);
    const heldBefore = assertion !== undefined && (await evaluate(admitted, assertion, undefined, context)).holds;
    const before = await readApp(admitted, { after: { trees: [], handles: [], at: 0 } }, context);
    const now = before.handles.find(({ window }) => window.id === handle.window.id)?.window;
    if (!now || addressOf(now) !== url)
      throw new Problem("stale", "the window changed while the user was asked", { next: "Try again." });
    // AppleScript and Shortcuts can reach any window, whichever app they are run for.
    const endInput = gate.beginInput(
      session,
      language === "javascript" ? now : { app: { ...app, traits: ["terminal"] }, title: "" },
    );
    monitor.acting++;
    let text: string | undefined;
    try {
      call.step("running the script");
      text = await context.registry.firstAnswer(call, (driver) =>
        driver.script?.(app, now, { language, source, args: values }, call),
      );
    } finally {
      monitor.acting--;
      endInput();
    }
    if (text === undefined)
      throw new Problem("unsupported", `${language} cannot be run in ${mention(app.name)} here`, {
        next: "Use the other verbs.",
      });
    const expectation = assertion && {
      assertion,
      heldBefore,
      result: await awaitAssertion(admitted, assertion, { monitor, after: before }, context),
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
  });
