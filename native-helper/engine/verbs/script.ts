import { Problem } from "../../../src/protocol/errors.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { mention, quote } from "../../../src/protocol/text.ts";
import { addressOf } from "../../gate/gate.ts";
import { assertionOf, holding } from "../action.ts";
import { awaitAssertion, evaluate } from "../condition.ts";
import { changeLines, diffScenes } from "../diff.ts";
import { expectationLines, judgeExpectation, outcomeOf } from "../judge.ts";
import { textOutcome } from "../outline.ts";
import { readScene } from "../scene.ts";
import type { Handler } from "../scope.ts";

/** A script that ran to its end is no proof of an effect, so without `expect` the status is `ok` and never `verified`. */
export const script: Handler<"script"> = (args, scope) =>
  holding(args, "run a script in it", scope, async (site, listener) => {
    const { gate, session, call } = scope;
    const { app, place } = site;
    const { language, source, args: values = [] } = args;
    const detail = [
      source,
      ...values.map((value, index) => `Argument ${index + 1}: ${quote(value, value.length)}`),
    ].join("\n");
    const url = addressOf(place.window);
    // A script could leave a timer behind that answers a later prompt.
    if (language === "javascript" && gate.hostsControls(place.window)) {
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
    const heldBefore = assertion !== undefined && (await evaluate(site, assertion, undefined, scope)).holds;
    const before = await readScene(site, { after: { views: [], places: [], at: 0 } }, scope);
    const now = before.places.find(({ window }) => window.id === place.window.id)?.window;
    if (!now || addressOf(now) !== url)
      throw new Problem("stale", "the window changed while the user was asked", { next: "Try again." });
    // AppleScript and Shortcuts can reach any window, whichever app they are run for.
    const endInput = gate.beginInput(
      session,
      language === "javascript" ? now : { app: { ...app, traits: ["terminal"] }, title: "" },
    );
    listener.acting++;
    let text: string | undefined;
    try {
      call.step("running the script");
      text = await scope.directory.firstAnswer(call, (driver) =>
        driver.script?.(app, now, { language, source, args: values }, call),
      );
    } finally {
      listener.acting--;
      endInput();
    }
    if (text === undefined)
      throw new Problem("unsupported", `${language} cannot be run in ${mention(app.name)} here`, {
        next: "Use the other verbs.",
      });
    const expectation = assertion && {
      assertion,
      heldBefore,
      finding: await awaitAssertion(site, assertion, { listener, after: before }, scope),
    };
    const after = await readScene(site, { after: before }, scope);
    const { data, next } = textOutcome(text);
    const seen = {
      evidence: expectationLines(expectation),
      changes: changeLines(diffScenes(before, after), scope.refs),
    };
    const summary = `the script ran in ${mention(app.name)}`;
    const verdict = judgeExpectation(expectation, after.places.length === 0);
    const outcome: Outcome = verdict ? outcomeOf(verdict, summary, seen) : { status: "ok", summary, ...seen };
    return { ...outcome, data, next: outcome.next ?? next };
  });
