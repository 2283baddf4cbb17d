/** Steps 5 to 8 of an action: watch, send once, settle, judge. */
import { Problem } from "../../../src/protocol/errors.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { mention, quote } from "../../../src/protocol/text.ts";
import type { Delivery, Fact, Input } from "../../drivers/driver.ts";
import { looksDestructive } from "../../gate/destructive.ts";
import { type AdmittedWindow, windowLine } from "../apps/admission.ts";
import type { CallContext } from "../context.ts";
import { type Assertion, awaitAssertion, evaluate } from "../locate/assertions.ts";
import type { ResolvedTarget } from "../locate/resolve.ts";
import { type PixelWatcher, startPixelWatch } from "../pixels/watch/watcher.ts";
import { changeLines } from "../tree/diff.ts";
import { type AppSnapshot, findByKey, readApp } from "../tree/read.ts";
import { requireActionable } from "./actionability.ts";
import { type Case, expectationLines, factLine, judge, outcomeOf } from "./judge.ts";
import { watchForLateEffects } from "./late-effects.ts";
import type { ChangeMonitor } from "./noise/monitor.ts";
import type { Postcondition } from "./postconditions.ts";
import { release } from "./release.ts";
import { type Observation, type Sent, settleTraced, settleWatched } from "./settle.ts";

/** What a verb wants done, worked out from the target as it is now. */
export interface Plan {
  found: ResolvedTarget;
  input: Input;
  /** In the past tense, as in `clicked button "7"`. */
  summary: string;
  postcondition?: Postcondition;
  /** Input that a later step will send, such as Enter after typing. It is vetted now, so that none is left half done. */
  followUp?: { input: Input; text: string };
}

/** What tells of the windows that the scene's views do not: tabs that opened, and pages that may not be read. */
function windowNotes({ baseline }: Sent, snapshot: AppSnapshot, context: CallContext): string[] {
  return snapshot.handles.flatMap(({ window }) => {
    if (snapshot.trees.some((tree) => tree.window.id === window.id)) return [];
    const known = baseline.handles.some((handle) => handle.window.id === window.id);
    if (known && !baseline.trees.some((tree) => tree.window.id === window.id)) return [];
    return [`${known ? "now" : "opened"}: ${windowLine(window, context) ?? "something that is never offered"}`];
  });
}

async function observe(
  sent: Sent,
  monitor: ChangeMonitor,
  assertion: Assertion | undefined,
  heldBefore: boolean,
  watcher: PixelWatcher | undefined,
  context: CallContext,
): Promise<Case> {
  const { call } = context;
  const { admitted, delivery, baseline } = sent;
  const settleTree = (own: CallContext, proven: boolean): Promise<Observation> =>
    delivery.trace ? settleTraced(sent, delivery.trace, own) : settleWatched({ ...sent, proven }, monitor, own);
  const settle = (proven: boolean): Promise<Observation> =>
    watcher ? watcher.settle(sent, settleTree, proven, context) : settleTree(context, proven);
  const settleFirst = !assertion || heldBefore || delivery.trace;
  let observation = settleFirst ? await settle(false) : undefined;
  let expectation: Case["expectation"];
  if (assertion) {
    // A dialog that the input opened is where the expected thing may be.
    const anywhere = { ...admitted, pinned: false };
    let result = await context.monitors.during(admitted.handle, call, (waiting) =>
      awaitAssertion(anywhere, assertion, { monitor: waiting, after: baseline }, context),
    );
    if (!observation) {
      observation = await settle(true);
      if (result.holds && monitor.lastChangeAt > result.snapshot.at)
        result = await evaluate(anywhere, assertion, baseline, context);
    }
    expectation = { assertion, heldBefore, result };
  }
  const own: Fact[] = delivery.facts ? await call.race(delivery.facts(call)) : [];
  return {
    sent,
    observation: observation as Observation,
    facts: [...(delivery.trace?.facts() ?? []), ...own, ...(observation?.facts ?? [])],
    expectation,
  };
}

function report(seen: Case, summary: string, context: CallContext): Outcome {
  const { sent, observation, facts, expectation } = seen;
  const { snapshot, changes, effects, running, reached } = observation;
  const verdict = judge(seen);
  context.record.effects = effects;
  const unaided = judge({ ...seen, expectation: undefined });
  context.record.observed = [
    ...(context.record.observed ?? []),
    { before: sent.baseline, after: snapshot, changes, unaided },
  ];
  const postcondition = reached ? sent.postcondition : undefined;
  watchForLateEffects(
    {
      admitted: sent.admitted,
      snapshot,
      summary,
      postcondition,
      open: verdict.status !== "verified" || running.length > 0,
    },
    context,
  );
  const lines = changeLines(changes, context.refs);
  const evidence = [
    ...facts.map(factLine),
    ...running.map((what) => `still running: ${quote(what)}`),
    ...windowNotes(sent, snapshot, context),
    ...expectationLines(expectation),
    ...(verdict.status !== "verified" && effects.length === 0 && sent.delivery.caveat ? [sent.delivery.caveat] : []),
    ...(sent.delivery.foreground ? [`used the foreground (${sent.delivery.route})`] : []),
  ];
  if (verdict.status === "verified" && lines.length === 0 && evidence.length === 0) {
    evidence.push(reached ? "read back as asked" : "the scroll position changed");
  }
  return outcomeOf(verdict, `${summary} in ${mention(sent.admitted.app.name)}`, { evidence, changes: lines });
}

/** Nothing in here runs twice. */
export async function deliver(
  entered: AdmittedWindow,
  plan: Plan,
  delivery: Delivery,
  assertion: Assertion | undefined,
  monitor: ChangeMonitor,
  context: CallContext,
): Promise<Outcome> {
  const { call, gate, session } = context;
  const { found, input, postcondition } = plan;
  const target = found.node;
  const own = found.tree.window.kind === "popup" ? entered.handle : found.tree;
  const admitted: AdmittedWindow = { ...entered, handle: { window: own.window, driver: own.driver } };
  monitor.acting++;
  try {
    call.step("getting ready to act");
    const moved = delivery.ready && (await call.race(delivery.ready(call)));
    const heldBefore = assertion
      ? (await evaluate({ ...admitted, pinned: false }, assertion, found.snapshot, context)).holds
      : false;
    context.record.heldBefore = assertion && heldBefore;
    await context.announce(input);
    const watcher =
      postcondition || found.snapshot.blind ? undefined : await startPixelWatch(found, input, delivery, context);
    let baseline = found.snapshot;
    if (moved || assertion || watcher || monitor.lastChangeAt >= baseline.at) {
      baseline = await readApp(admitted, { after: found.snapshot, seek: target && { keys: [target.key] } }, context);
      monitor.see(baseline);
      const now = target && findByKey(baseline, target.key);
      if (
        target &&
        !target.fromPixels &&
        (now
          ? now.tree.itemLabel(now.node) !== found.tree.itemLabel(target) ||
            (now.node.name !== target.name && looksDestructive(now.node))
          : !target.offscreen)
      ) {
        throw new Problem("stale", "the element changed just before the input", { next: "Try again." });
      }
      if (now) requireActionable({ ...now, snapshot: baseline }, input, context);
    }
    // A prompt may have opened meanwhile.
    gate.beginInput(session, found.tree.window)();
    call.step(`sending the input (${delivery.route})`);
    const from = performance.now();
    await call.race(delivery.send(call));
    call.markSent();
    const sent: Sent = { admitted, input, delivery, target, postcondition, baseline, from, to: performance.now() };
    return report(await observe(sent, monitor, assertion, heldBefore, watcher, context), plan.summary, context);
  } finally {
    await release(delivery);
    monitor.acting--;
    if (call.sent) session.acted = performance.now();
    monitor.acted = performance.now();
  }
}
