/** One action up to the moment of sending: its turn, its plan, its checks and its confirmations. */

import { Problem } from "../../src/protocol/errors.ts";
import type { Outcome } from "../../src/protocol/result.ts";
import { mention } from "../../src/protocol/text.ts";
import type { Condition } from "../../src/protocol/verbs.ts";
import type { Delivery, Input } from "../drivers/driver.ts";
import { noticeAftermath } from "./aftermath.ts";
import { type Assertion, describe, evaluate, validate } from "./condition.ts";
import { deliver, type Plan } from "./deliver.ts";
import { Listener } from "./listener.ts";
import { laneOf, natureOf } from "./nature.ts";
import { DESKTOP } from "./queues.ts";
import { release } from "./release.ts";
import type { Found } from "./resolve.ts";
import { type Scene, successorOf } from "./scene.ts";
import type { Scope } from "./scope.ts";
import { prepareInput } from "./sight/hands.ts";
import { type Address, enter, type Site } from "./site.ts";
import { admitReceiver, confirmInput, requireUsable } from "./vet.ts";

const ENABLE_MS = 500;

/** Returns an outcome instead if nothing needs to be sent. It runs again after the user has been asked anything. */
export type Planner = (site: Site, after: Scene | undefined) => Promise<Plan | Outcome>;

export interface ActionArgs extends Address {
  expect?: Condition;
  foreground?: boolean;
}

export function assertionOf({ expect, target }: Pick<ActionArgs, "expect" | "target">): Assertion | undefined {
  if (!expect) return undefined;
  const assertion = { ...expect, target: expect.target ?? target ?? "" };
  if (!assertion.target) throw new Problem("bad-arguments", "expect has no target", { next: "Say what to look for." });
  validate(assertion);
  return assertion;
}

/** A yes is for the element that was there when the user was asked, not for another that now answers to its target. */
function requireSame({ node: agreed, scene }: Found, now: Found): void {
  if (!agreed || agreed.fromPixels || agreed.key === now.node?.key) return;
  if (now.node && successorOf(agreed.key, scene, now.scene)?.key === now.node.key) return;
  throw new Problem("stale", "the target came to mean another element while the user was asked", {
    next: "Take a new snapshot.",
  });
}

/** An app often enables the next control a moment after the previous input, as Save after a file's name. */
function awaitsEnabling({ node, view }: Found, input: Input): boolean {
  const enter = input.kind === "submit" || (input.kind === "press" && input.chords[0]?.key === "enter");
  return node?.disabled === true || (enter && [...view.nodes()].some((each) => each.default && each.disabled));
}

/** Plans, vets and delivers one input in a site that the call already holds. */
export async function actOnce(
  site: Site,
  args: ActionArgs,
  planner: Planner,
  listener: Listener,
  scope: Scope,
): Promise<Outcome> {
  const { call } = scope;
  let agreed: Found | undefined;
  for (let after: Scene | undefined; ; ) {
    const plan = await planner(site, after);
    if ("status" in plan) return plan;
    const { found, input } = plan;
    if (agreed) requireSame(agreed, found);
    if (await admitReceiver(found, input, scope)) {
      after = found.scene;
      continue;
    }
    listener.see(found.scene);
    noticeAftermath(found.scene, scope);
    scope.trail.element = found.node && { node: found.node, view: found.view };
    if (found.scene.at < listener.acted + ENABLE_MS && awaitsEnabling(found, input)) {
      await listener.next(found.scene.at, listener.acted + ENABLE_MS, call);
      after = found.scene;
      continue;
    }
    requireUsable(found, input, scope);
    const prepare = (each: Input): Promise<Delivery> => {
      call.step("choosing a route");
      return call.race(prepareInput(found, each, args.foreground ?? false, call));
    };
    const delivery = await prepare(input);
    let asked = true;
    try {
      let prompted = await confirmInput(found, input, delivery, undefined, scope);
      if (plan.followUp) {
        const next = await prepare(plan.followUp.input);
        await release(next);
        prompted = (await confirmInput(found, plan.followUp.input, next, plan.followUp.text, scope)) || prompted;
      }
      asked = prompted;
    } finally {
      if (asked) await release(delivery);
    }
    if (asked) {
      // The user agreed to what was there then. Whatever is there now is resolved and classified afresh.
      agreed = found;
      after = found.scene;
      continue;
    }
    // `expect` is about the last input.
    const assertion = plan.followUp ? undefined : assertionOf(args);
    let begun = false;
    const run = (): Promise<Outcome> => {
      const endInput = scope.gate.beginInput(scope.session, found.view.window);
      begun = true;
      return deliver(site, plan, delivery, assertion, listener, scope).finally(() => {
        if (endInput())
          scope.trail.notes.push("one of Deskhand's own files was written during this action; that was undone");
      });
    };
    try {
      return await (delivery.foreground ? scope.queues.hold(DESKTOP, call, run) : run());
    } finally {
      if (!begun) await release(delivery);
    }
  }
}

/** Passes the gate, waits for the app's turn and runs `work` while listening to it. */
export async function holding<T>(
  args: ActionArgs,
  intent: string,
  scope: Scope,
  work: (site: Site, listener: Listener) => Promise<T>,
): Promise<T> {
  assertionOf(args);
  const { call, queues, listeners } = scope;
  const entered = await enter(args, intent, scope);
  const { window } = entered.place;
  const queue = laneOf(entered.app, window);
  const waited = queues.busy(queue, scope.trail.lease);
  const turn = async (): Promise<T> => {
    // The action ahead may have opened or closed windows.
    const site = waited ? await enter(args, intent, scope) : entered;
    return natureOf(window).traced
      ? work(site, new Listener())
      : listeners.during(site.place, call, (listener) => work(site, listener));
  };
  return queues.hold(queue, call, turn, scope.trail.lease);
}

/** A whole action, for a verb that sends one input. `intent` completes "wants to …". */
export function act(args: ActionArgs, intent: string, scope: Scope, planner: Planner): Promise<Outcome> {
  return holding(args, intent, scope, (site, listener) => actOnce(site, args, planner, listener, scope));
}

/** The outcome when the state asked for is there already. */
export async function alreadySo(site: Site, args: ActionArgs, summary: string, scope: Scope): Promise<Outcome> {
  const assertion = assertionOf(args);
  const finding = assertion && (await evaluate(site, assertion, undefined, scope));
  if (assertion && !finding?.holds) {
    throw new Problem("not-found", `${summary}, yet it does not hold that ${describe(assertion)}`, {
      next: "Take a snapshot.",
    });
  }
  return { status: "verified", summary: `${summary} in ${mention(site.app.name)}; nothing needed sending` };
}
