import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { quote } from "../../../src/protocol/text.ts";
import { runningApp } from "../../engine/apps/admission.ts";
import type { CallContext } from "../../engine/context.ts";
import { assertionOf } from "../../engine/locate/assertions.ts";
import type { Step } from "../batch/step.ts";
import type { Run } from "./journal.ts";

/** How long an effect that is still on its way is waited for. */
const LATE_MS = 1_500;

/**
 * Deals with a step that an earlier run may have sent. Resolves to an outcome if its effect is there, and to undefined
 * if it may be sent. An effect that is not there proves nothing, since it may have come and gone.
 */
export async function settleUnconfirmed(
  { number, verb, args }: Step,
  doubt: NonNullable<Run["doubt"]>,
  run: Run,
  context: CallContext,
): Promise<Outcome | undefined> {
  const { session, call } = context;
  if (doubt.repeatable) return undefined;
  const assertion = assertionOf(args);
  // That something has gone proves nothing: the user may have closed it since.
  // Nor does a file or a line of output, which may be older than the step.
  if (assertion?.target && !assertion.file && !assertion.absent && doubt.heldBefore === false) {
    const { result } = await context.run("check", {
      app: args.app,
      window: args.window,
      ...assertion,
      timeout: LATE_MS,
    });
    if (result.status === "ok")
      return { status: "ok", summary: `the earlier run had sent this ${verb}: ${result.summary}` };
    call.signal.throwIfAborted();
  }
  const why = `an earlier run may have sent this ${verb}, and the app does not show whether it did`;
  const skip = `resume with range ${quote(`${number + 1}-`)}`;
  // The user's own calls are shown no card, so the user answers with range.
  if (session.role === "user") {
    throw new Problem("not-approved", why, {
      next: `To skip it, ${skip}; to send it again, with ${quote(`${number}-`)}.`,
    });
  }
  try {
    await context.approve(
      {
        kind: "resume",
        app: args.app === undefined ? undefined : await runningApp(args.app, context),
        action: `send step ${number} of the recipe ${quote(run.recipe)} again`,
        detail: `${verb} ${args.target ? quote(args.target) : ""}\n\nIt may already have been sent, and the app does not show whether it was. Deny if it has had its effect.`,
        key: `${run.recipe} ${run.started} ${number}`,
        covers: "sending this step of this run again",
      },
      call,
    );
  } catch (error) {
    if (!hasCode(error, "denied", "not-approved")) throw error;
    throw new Problem(error.code, `${why}; ${error.message}`, {
      next: `Ask the user. If it has had its effect, ${skip}.`,
    });
  }
  return undefined;
}
