/** The first look at what `open` has opened. */

import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { judgeExpectation } from "../action/judge.ts";
import type { ActionOutcome } from "../action/plan.ts";
import { outcomeOf } from "../action/report.ts";
import { rememberWindow } from "../apps/admission.ts";
import { type AdmittedWindow, isEmbedded } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { assertionOf, awaitAssertion } from "../locate/assertions.ts";
import { hasContent } from "../programs/readiness.ts";
import { RECENT_MS, TREE_MS, WINDOW_POLL_MS } from "../timing.ts";
import { type AppSnapshot, ownTree } from "../tree/app-snapshot.ts";
import type { WindowTree } from "../tree/window-tree.ts";
import { snapshotOf } from "./snapshot.ts";

/** The page as going to it has just read it, unless a prompt or a wait has come between. */
function justRead(admitted: AdmittedWindow, latest: AppSnapshot | undefined): WindowTree | undefined {
  const tree = latest && performance.now() - latest.at < RECENT_MS ? ownTree(admitted, latest) : undefined;
  return tree?.driver.capabilities.tracesEffects && tree.withheld.size === 0 ? tree : undefined;
}

/** Adds the first snapshot, and `expect`, to what opening came to. */
export async function present(
  admitted: AdmittedWindow,
  opened: Outcome,
  args: Args<"open">,
  context: CallContext,
  latest?: AppSnapshot,
): Promise<ActionOutcome> {
  const { call } = context;
  const { app, handle } = admitted;
  const outcome = { ...opened, handle };
  rememberWindow(handle, context);
  const wasShown = context.access.shows(handle.window);
  try {
    await context.approve(
      { kind: "access", app, shown: handle.window, action: "read the page that this led to" },
      call,
    );
  } catch (error) {
    if (!call.sent || !hasCode(error, "denied", "not-approved")) throw error;
    return { ...outcome, changes: [], evidence: [`what it shows now is withheld: ${error.message}`] };
  }
  // Until it was approved, there was no telling whether a new program's window had been filled.
  const until = args.command && !wasShown ? performance.now() + TREE_MS : 0;
  while (performance.now() < until && !(await hasContent(handle, context))) await call.sleep(WINDOW_POLL_MS);
  const assertion = assertionOf(args);
  const result = assertion && (await awaitAssertion(admitted, assertion, {}, context));
  const reading = snapshotOf(
    admitted,
    { openedBy: args },
    context,
    assertion ? undefined : justRead(admitted, latest),
  ).catch((error: unknown): Omit<Outcome, "status"> => {
    if (!handle.driver.capabilities.treeMayBeMissing || !hasCode(error, "unavailable")) throw error;
    return { summary: `a screen that cannot be read: ${error.message}`, next: error.next };
  });
  const { summary, evidence = [], data, next } = await reading;
  const shown = {
    ...outcome,
    changes: [],
    evidence: [
      ...(outcome.evidence ?? []),
      `showing ${summary}${isEmbedded(handle) ? `, id ${handle.window.id}` : ""}`,
      ...evidence,
    ],
    data,
    next: outcome.next ?? next,
  };
  // What held before is not known, since there may have been no window to look at. So `expect` can only count against.
  const unmet = judgeExpectation(assertion && result && { assertion, heldBefore: true, result }, false);
  if (!unmet) return shown;
  if (!call.sent) throw new Problem("not-found", `${outcome.summary}, and ${unmet.why}`, { next: "Take a snapshot." });
  return { ...outcomeOf(unmet, outcome.summary, { changes: [], evidence: shown.evidence, data }), handle };
}
