import { Problem } from "../../../src/protocol/errors.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { reportLateEffects } from "../action/late-effects.ts";
import { admitWindow } from "../apps/admission.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import type { Verb } from "../job.ts";
import { awaitAssertion, describeAssertion, evaluate, validateAssertion } from "../locate/assertions.ts";
import { needOfFile } from "../locate/file-condition.ts";
import { CANDIDATES } from "../locate/recover/refusal.ts";
import { type Finding, needsWindow } from "../locate/windowless.ts";
import { appFor } from "../programs/program.ts";
import { awaitApp, awaitWindowless, hasWindow } from "./check-app.ts";

async function checkIn(
  admitted: AdmittedWindow,
  args: Args<"check">,
  until: number,
  context: CallContext,
): Promise<Outcome> {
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
  return outcomeOfCheck(result, args);
}

function outcomeOfCheck(result: Finding, args: Args<"check">): Outcome {
  return result.holds
    ? { status: "ok", summary: describeAssertion(args), evidence: [result.found] }
    : {
        status: "failed",
        code: "not-held",
        summary: `it does not hold that ${describeAssertion(args)}`,
        evidence: [result.found],
      };
}

export const check: Verb<"check"> = async (args, context) => {
  validateAssertion(args);
  const { app, file, timeout = 0 } = args;
  const until = performance.now() + timeout;
  const intent = "read its window";
  const program = app === undefined || needsWindow(args) ? undefined : context.registry.programs.named(app);
  const onlyFile = file !== undefined && !needsWindow(args);
  if (onlyFile || (app !== undefined && program && !(await hasWindow(app, context)))) {
    return {
      kind: "app-read",
      app: onlyFile ? appFor({ command: [] }) : program?.app,
      intent: "read its output",
      needs: file === undefined ? [] : [needOfFile(file)],
      async read() {
        const finding = await awaitWindowless(args, program, until, context);
        if (finding) return outcomeOfCheck(finding, args);
        return checkIn(await admitWindow({ ...args, app: app as string }, intent, context), args, until, context);
      },
    };
  }
  if (app === undefined) throw new Problem("bad-arguments", "app is missing", { next: "Only file needs none." });
  if (timeout > 0 && !(await hasWindow(app, context))) await awaitApp(app, until, context);
  return {
    kind: "window-read",
    window: { ...args, app },
    intent,
    read: (admitted) => checkIn(admitted, args, until, context),
  };
};
