/** `check` on an app that is not there yet, on a program that has no window, and on a file alone. */

import { hasCode } from "../../../src/protocol/errors.ts";
import type { Condition } from "../../../src/protocol/verbs.ts";
import { runningApp } from "../apps/admission.ts";
import type { CallContext } from "../context.ts";
import { evaluateWindowless, type Finding } from "../locate/windowless.ts";
import type { Program } from "../programs/program.ts";
import { hasContent } from "../programs/readiness.ts";
import { TREE_MS, WINDOW_POLL_MS } from "../timing.ts";

/** An app that may not be used counts as there, so that it is refused at once. */
export async function hasWindow(name: string, context: CallContext, readable = false): Promise<boolean> {
  try {
    const app = await runningApp(name, context);
    if (!app || !["allowed", "ask"].includes(context.access.appLevel(app))) return app !== undefined;
    const [front] = await context.registry.handles(app, context.call);
    return front !== undefined && (!readable || (await hasContent(front, context)));
  } catch (error) {
    if (hasCode(error, "no-app", "no-window", "unavailable")) return false;
    throw error;
  }
}

/** Waits for an app that has no window yet. One whose program ends meanwhile will get none. */
export async function awaitApp(name: string, until: number, context: CallContext): Promise<void> {
  const {
    call,
    registry: { programs },
  } = context;
  const began = performance.now();
  call.step("waiting for the app");
  // Whatever starts it may be another client's call.
  context.lease.end();
  while (!(await hasWindow(name, context))) {
    if (performance.now() >= until || (programs.named(name)?.exit?.at ?? 0) > began) return;
    await call.sleep(WINDOW_POLL_MS);
  }
  const patience = Math.min(until, performance.now() + TREE_MS);
  while (performance.now() < patience && !(await hasWindow(name, context, true))) await call.sleep(WINDOW_POLL_MS);
}

/** Resolves to undefined if the program has opened a window meanwhile, where the text may be. */
export async function awaitWindowless(
  condition: Condition & { app?: string },
  program: Program | undefined,
  until: number,
  context: CallContext,
): Promise<Finding | undefined> {
  const { app, file } = condition;
  context.lease.end();
  context.call.step("waiting for the condition");
  for (; ; await context.call.sleep(WINDOW_POLL_MS)) {
    const ended = file === undefined && program?.exit !== undefined && !program.isRunning();
    const finding = await evaluateWindowless(condition, program, context);
    // Everything is absent from a program that has crashed.
    const crashed = ended && condition.absent && !program.exit?.clean;
    if (finding.holds && !crashed) return finding;
    if (ended) return { holds: false, found: `it has ended with ${program.exit?.cause}, and ${finding.found}` };
    if (performance.now() >= until) return finding;
    if (app !== undefined && file === undefined && (await hasWindow(app, context, true))) return undefined;
  }
}
