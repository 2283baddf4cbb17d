/** Steps 5 to 8 of an action: watch, send once, settle, judge. */
import { Problem } from "../../src/protocol/errors.ts";
import type { Outcome } from "../../src/protocol/result.ts";
import { mention, quote } from "../../src/protocol/text.ts";
import type { Delivery, Fact, Input } from "../drivers/driver.ts";
import { looksDestructive } from "../gate/destructive.ts";
import { leaveAftermath } from "./aftermath.ts";
import { type Assertion, awaitAssertion, evaluate } from "./condition.ts";
import { changeLines } from "./diff.ts";
import type { Goal } from "./goal.ts";
import { type Case, expectationLines, factLine, judge, outcomeOf } from "./judge.ts";
import type { Listener } from "./listener.ts";
import { release } from "./release.ts";
import type { Found } from "./resolve.ts";
import { findByKey, readScene, type Scene } from "./scene.ts";
import type { Scope } from "./scope.ts";
import { type Observation, type Sent, settleTraced, settleWatched } from "./settle.ts";
import { type Lookout, lookOut } from "./sight/lookout.ts";
import { type Site, windowLine } from "./site.ts";
import { requireUsable } from "./vet.ts";

/** What a verb wants done, worked out from the target as it is now. */
export interface Plan {
  found: Found;
  input: Input;
  /** In the past tense, as in `clicked button "7"`. */
  deed: string;
  goal?: Goal;
  /** Input that a later step will send, such as Enter after typing. It is vetted now, so that none is left half done. */
  followUp?: { input: Input; text: string };
}

/** What tells of the windows that the scene's views do not: tabs that opened, and pages that may not be read. */
function windowNotes({ baseline }: Sent, scene: Scene, scope: Scope): string[] {
  return scene.places.flatMap(({ window }) => {
    if (scene.views.some((view) => view.window.id === window.id)) return [];
    const known = baseline.places.some((place) => place.window.id === window.id);
    if (known && !baseline.views.some((view) => view.window.id === window.id)) return [];
    return [`${known ? "now" : "opened"}: ${windowLine(window, scope) ?? "something that is never offered"}`];
  });
}

async function observe(
  sent: Sent,
  listener: Listener,
  assertion: Assertion | undefined,
  heldBefore: boolean,
  lookout: Lookout | undefined,
  scope: Scope,
): Promise<Case> {
  const { call } = scope;
  const { site, delivery, baseline } = sent;
  const settleTree = (own: Scope, proven: boolean): Promise<Observation> =>
    delivery.trace ? settleTraced(sent, delivery.trace, own) : settleWatched({ ...sent, proven }, listener, own);
  const settle = (proven: boolean): Promise<Observation> =>
    lookout ? lookout.settle(sent, settleTree, proven, scope) : settleTree(scope, proven);
  const settleFirst = !assertion || heldBefore || delivery.trace;
  let observation = settleFirst ? await settle(false) : undefined;
  let expectation: Case["expectation"];
  if (assertion) {
    // A dialog that the input opened is where the expected thing may be.
    const anywhere = { ...site, pinned: false };
    let finding = await scope.listeners.during(site.place, call, (waiting) =>
      awaitAssertion(anywhere, assertion, { listener: waiting, after: baseline }, scope),
    );
    if (!observation) {
      observation = await settle(true);
      if (finding.holds && listener.stirred > finding.scene.at)
        finding = await evaluate(anywhere, assertion, baseline, scope);
    }
    expectation = { assertion, heldBefore, finding };
  }
  const own: Fact[] = delivery.facts ? await call.race(delivery.facts(call)) : [];
  return {
    sent,
    observation: observation as Observation,
    facts: [...(delivery.trace?.facts() ?? []), ...own, ...(observation?.facts ?? [])],
    expectation,
  };
}

function report(seen: Case, deed: string, scope: Scope): Outcome {
  const { sent, observation, facts, expectation } = seen;
  const { scene, changes, effects, running, reached } = observation;
  const verdict = judge(seen);
  scope.trail.effects = effects;
  const unaided = judge({ ...seen, expectation: undefined });
  scope.trail.observed = [...(scope.trail.observed ?? []), { before: sent.baseline, after: scene, changes, unaided }];
  const goal = reached ? sent.goal : undefined;
  leaveAftermath(
    { site: sent.site, scene, deed, goal, open: verdict.status !== "verified" || running.length > 0 },
    scope,
  );
  const lines = changeLines(changes, scope.refs);
  const evidence = [
    ...facts.map(factLine),
    ...running.map((what) => `still running: ${quote(what)}`),
    ...windowNotes(sent, scene, scope),
    ...expectationLines(expectation),
    ...(verdict.status !== "verified" && effects.length === 0 && sent.delivery.caveat ? [sent.delivery.caveat] : []),
    ...(sent.delivery.foreground ? [`used the foreground (${sent.delivery.route})`] : []),
  ];
  if (verdict.status === "verified" && lines.length === 0 && evidence.length === 0) {
    evidence.push(reached ? "read back as asked" : "the scroll position changed");
  }
  return outcomeOf(verdict, `${deed} in ${mention(sent.site.app.name)}`, { evidence, changes: lines });
}

/** Nothing in here runs twice. */
export async function deliver(
  entered: Site,
  plan: Plan,
  delivery: Delivery,
  assertion: Assertion | undefined,
  listener: Listener,
  scope: Scope,
): Promise<Outcome> {
  const { call, gate, session } = scope;
  const { found, input, goal } = plan;
  const target = found.node;
  const own = found.view.window.kind === "popup" ? entered.place : found.view;
  const site: Site = { ...entered, place: { window: own.window, driver: own.driver } };
  listener.acting++;
  try {
    call.step("getting ready to act");
    const moved = delivery.ready && (await call.race(delivery.ready(call)));
    const heldBefore = assertion
      ? (await evaluate({ ...site, pinned: false }, assertion, found.scene, scope)).holds
      : false;
    scope.trail.heldBefore = assertion && heldBefore;
    await scope.announce(input);
    const lookout = goal || found.scene.blind ? undefined : await lookOut(found, input, delivery, scope);
    let baseline = found.scene;
    if (moved || assertion || lookout || listener.stirred >= baseline.at) {
      baseline = await readScene(site, { after: found.scene, seek: target && { keys: [target.key] } }, scope);
      listener.see(baseline);
      const now = target && findByKey(baseline, target.key);
      if (
        target &&
        !target.fromPixels &&
        (now
          ? now.view.itemLabel(now.node) !== found.view.itemLabel(target) ||
            (now.node.name !== target.name && looksDestructive(now.node))
          : !target.offscreen)
      ) {
        throw new Problem("stale", "the element changed just before the input", { next: "Try again." });
      }
      if (now) requireUsable({ ...now, scene: baseline }, input, scope);
    }
    // A prompt may have opened meanwhile.
    gate.beginInput(session, found.view.window)();
    call.step(`sending the input (${delivery.route})`);
    const from = performance.now();
    await call.race(delivery.send(call));
    call.markSent();
    const sent: Sent = { site, input, delivery, target, goal, baseline, from, to: performance.now() };
    return report(await observe(sent, listener, assertion, heldBefore, lookout, scope), plan.deed, scope);
  } finally {
    await release(delivery);
    listener.acting--;
    if (call.sent) session.acted = performance.now();
    listener.acted = performance.now();
  }
}
