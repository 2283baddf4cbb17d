/** One action up to the moment of sending: its turn, its plan, its checks and its confirmations. */

import { Problem } from "../../../src/protocol/errors.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { mention } from "../../../src/protocol/text.ts";
import type { Condition } from "../../../src/protocol/verbs.ts";
import type { Delivery, Input } from "../../drivers/driver.ts";
import { type Address, type AdmittedWindow, admitWindow } from "../apps/admission.ts";
import { DESKTOP } from "../apps/queues.ts";
import type { CallContext } from "../context.ts";
import { type Assertion, describeAssertion, evaluate, validateAssertion } from "../locate/assertions.ts";
import type { ResolvedTarget } from "../locate/resolve.ts";
import { natureOf, queueOf } from "../nature.ts";
import { type AppSnapshot, successorOf } from "../tree/read.ts";
import { admitReceiver, confirmInput, requireActionable } from "./actionability.ts";
import { reportLateEffects } from "./late-effects.ts";
import { ChangeMonitor } from "./noise/monitor.ts";
import { deliver, type Plan } from "./observe.ts";
import { release } from "./release.ts";
import { prepareInput } from "./route.ts";

const ENABLE_MS = 500;

/** Returns an outcome instead if nothing needs to be sent. It runs again after the user has been asked anything. */
export type Planner = (admitted: AdmittedWindow, after: AppSnapshot | undefined) => Promise<Plan | Outcome>;

export interface ActionArgs extends Address {
  expect?: Condition;
  foreground?: boolean;
}

export function assertionOf({ expect, target }: Pick<ActionArgs, "expect" | "target">): Assertion | undefined {
  if (!expect) return undefined;
  const assertion = { ...expect, target: expect.target ?? target ?? "" };
  if (!assertion.target) throw new Problem("bad-arguments", "expect has no target", { next: "Say what to look for." });
  validateAssertion(assertion);
  return assertion;
}

/** A yes is for the element that was there when the user was asked, not for another that now answers to its target. */
function requireSame({ node: agreed, snapshot }: ResolvedTarget, now: ResolvedTarget): void {
  if (!agreed || agreed.fromPixels || agreed.key === now.node?.key) return;
  if (now.node && successorOf(agreed.key, snapshot, now.snapshot)?.key === now.node.key) return;
  throw new Problem("stale", "the target came to mean another element while the user was asked", {
    next: "Take a new snapshot.",
  });
}

/** An app often enables the next control a moment after the previous input, as Save after a file's name. */
function awaitsEnabling({ node, tree }: ResolvedTarget, input: Input): boolean {
  const admitWindow = input.kind === "submit" || (input.kind === "press" && input.chords[0]?.key === "enter");
  return node?.disabled === true || (admitWindow && [...tree.nodes()].some((each) => each.default && each.disabled));
}

/** Plans, vets and delivers one input in a site that the call already holds. */
export async function actOnce(
  admitted: AdmittedWindow,
  args: ActionArgs,
  planner: Planner,
  monitor: ChangeMonitor,
  context: CallContext,
): Promise<Outcome> {
  const { call } = context;
  let agreed: ResolvedTarget | undefined;
  for (let after: AppSnapshot | undefined; ; ) {
    const plan = await planner(admitted, after);
    if ("status" in plan) return plan;
    const { found, input } = plan;
    if (agreed) requireSame(agreed, found);
    if (await admitReceiver(found, input, context)) {
      after = found.snapshot;
      continue;
    }
    monitor.see(found.snapshot);
    reportLateEffects(found.snapshot, context);
    context.record.element = found.node && { node: found.node, tree: found.tree };
    if (found.snapshot.at < monitor.acted + ENABLE_MS && awaitsEnabling(found, input)) {
      await monitor.next(found.snapshot.at, monitor.acted + ENABLE_MS, call);
      after = found.snapshot;
      continue;
    }
    requireActionable(found, input, context);
    const prepare = (each: Input): Promise<Delivery> => {
      call.step("choosing a route");
      return call.race(prepareInput(found, each, args.foreground ?? false, call));
    };
    const delivery = await prepare(input);
    let asked = true;
    try {
      let prompted = await confirmInput(found, input, delivery, undefined, context);
      if (plan.followUp) {
        const next = await prepare(plan.followUp.input);
        await release(next);
        prompted = (await confirmInput(found, plan.followUp.input, next, plan.followUp.text, context)) || prompted;
      }
      asked = prompted;
    } finally {
      if (asked) await release(delivery);
    }
    if (asked) {
      // The user agreed to what was there then. Whatever is there now is resolved and classified afresh.
      agreed = found;
      after = found.snapshot;
      continue;
    }
    // `expect` is about the last input.
    const assertion = plan.followUp ? undefined : assertionOf(args);
    let begun = false;
    const run = (): Promise<Outcome> => {
      const endInput = context.gate.beginInput(context.session, found.tree.window);
      begun = true;
      return deliver(admitted, plan, delivery, assertion, monitor, context).finally(() => {
        if (endInput())
          context.record.notes.push("one of Deskhand's own files was written during this action; that was undone");
      });
    };
    try {
      return await (delivery.foreground ? context.queues.hold(DESKTOP, call, run) : run());
    } finally {
      if (!begun) await release(delivery);
    }
  }
}

/** Passes the gate, waits for the app's turn and runs `work` while listening to it. */
export async function holding<T>(
  args: ActionArgs,
  intent: string,
  context: CallContext,
  work: (admitted: AdmittedWindow, monitor: ChangeMonitor) => Promise<T>,
): Promise<T> {
  assertionOf(args);
  const { call, queues, monitors } = context;
  const entered = await admitWindow(args, intent, context);
  const { window } = entered.handle;
  const queue = queueOf(entered.app, window);
  const waited = queues.busy(queue, context.record.lease);
  const turn = async (): Promise<T> => {
    // The action ahead may have opened or closed windows.
    const admitted = waited ? await admitWindow(args, intent, context) : entered;
    return natureOf(window).traced
      ? work(admitted, new ChangeMonitor())
      : monitors.during(admitted.handle, call, (monitor) => work(admitted, monitor));
  };
  return queues.hold(queue, call, turn, context.record.lease);
}

/** A whole action, for a verb that sends one input. `intent` completes "wants to …". */
export function act(args: ActionArgs, intent: string, context: CallContext, planner: Planner): Promise<Outcome> {
  return holding(args, intent, context, (admitted, monitor) => actOnce(admitted, args, planner, monitor, context));
}

/** The outcome when the state asked for is there already. */
export async function alreadySo(
  admitted: AdmittedWindow,
  args: ActionArgs,
  summary: string,
  context: CallContext,
): Promise<Outcome> {
  const assertion = assertionOf(args);
  const result = assertion && (await evaluate(admitted, assertion, undefined, context));
  if (assertion && !result?.holds) {
    throw new Problem("not-found", `${summary}, yet it does not hold that ${describeAssertion(assertion)}`, {
      next: "Take a snapshot.",
    });
  }
  return { status: "verified", summary: `${summary} in ${mention(admitted.app.name)}; nothing needed sending` };
}
