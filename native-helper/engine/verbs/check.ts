import { Problem } from "../../../src/protocol/errors.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { reportLateEffects } from "../action/late-effects.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import type { Verb } from "../job.ts";
import { awaitAssertion, describeAssertion, evaluate, validateAssertion } from "../locate/assertions.ts";
import { CANDIDATES } from "../locate/recover/refusal.ts";

async function checkIn(admitted: AdmittedWindow, args: Args<"check">, context: CallContext): Promise<Outcome> {
  const until = performance.now() + (args.timeout ?? 0);
  let result = await evaluate(admitted, args, { exhaustive: true }, context);
  reportLateEffects(result.snapshot, context);
  const wasThere = result.count > 0;
  if (!result.holds && args.timeout) {
    const after = result.snapshot;
    // What is waited for may be another client's doing.
    context.lease.end();
    result = await awaitAssertion(admitted, args, { until, after, exhaustive: true }, context);
  }
  // What was seen to go has gone. What was never seen may be in a part that was not searched.
  const sawItGo = wasThere && result.count === 0;
  if (result.holds && !sawItGo && result.unsearched.length > 0) {
    throw new Problem("unavailable", `it cannot be checked that ${describeAssertion(args)}: a part was not searched`, {
      next: "Give a ref or a part of the window to look in, as in `main > …`, or look at these first:",
      lines: result.unsearched.slice(0, CANDIDATES),
    });
  }
  return result.holds
    ? { status: "ok", summary: describeAssertion(args), evidence: [result.found] }
    : {
        status: "failed",
        code: "not-held",
        summary: `it does not hold that ${describeAssertion(args)}`,
        evidence: [result.found],
      };
}

export const check: Verb<"check"> = (args, context) => {
  validateAssertion(args);
  return {
    kind: "window-read",
    window: args,
    intent: "read its window",
    read: (admitted) => checkIn(admitted, args, context),
  };
};
