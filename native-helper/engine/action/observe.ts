/** Gathers the evidence for an input that has been sent: settles, waits for `expect`, and takes the driver's measurements. */

import type { CallContext } from "../context.ts";
import { type Assertion, awaitAssertion, evaluate } from "../locate/assertions.ts";
import type { PixelWatcher } from "../pixels/watch/watcher.ts";
import { type ActionEvidence, measuredFacts, type SentInput, tracedFacts } from "./evidence.ts";
import { type Fact, hasEffect } from "./facts.ts";
import { DOUBTS } from "./noise/attribution.ts";
import type { ChangeMonitor } from "./noise/monitor.ts";
import { settleTraced, settleWatched } from "./settle.ts";

/** What was set up before the input left. */
export interface Watch {
  monitor: ChangeMonitor;
  pixels: PixelWatcher | undefined;
  expect: Assertion | undefined;
  heldBefore: boolean;
}

export async function observe(sent: SentInput, watch: Watch, context: CallContext): Promise<ActionEvidence> {
  const { monitor, pixels, expect: assertion, heldBefore } = watch;
  const { admitted, baseline } = sent;
  const { trace } = sent.route.delivery;
  const settleTree = (own: CallContext, proven: boolean): Promise<ActionEvidence> =>
    trace ? settleTraced(sent, trace, own) : settleWatched({ ...sent, proven }, monitor, own);
  const settle = (proven: boolean): Promise<ActionEvidence> =>
    pixels ? pixels.settle(sent, settleTree, proven, context) : settleTree(context, proven);
  const withFacts = async (seen: ActionEvidence): Promise<ActionEvidence> => {
    const measured = await measuredFacts(sent, context.call);
    // The pixels do not show whose input changed them.
    const shared = hasEffect(seen.facts) && monitor.background.userWasActive(sent.from, performance.now());
    const drawn = shared ? seen.facts.map((fact): Fact => ({ ...fact, kind: "note" })) : seen.facts;
    return { ...seen, doubt: shared ? DOUBTS.user : seen.doubt, facts: [...tracedFacts(sent), ...measured, ...drawn] };
  };
  if (!assertion) return withFacts(await settle(false));

  const early = heldBefore || trace ? await settle(false) : undefined;
  // A dialog that the input opened is where the expected thing may be.
  const anywhere = { ...admitted, pinned: false };
  let result = await awaitAssertion(anywhere, assertion, { after: baseline }, context);
  const seen = early ?? (await settle(true));
  if (!early && result.holds && monitor.lastChangeAt > result.snapshot.at)
    result = await evaluate(anywhere, assertion, { after: baseline }, context);
  return withFacts({ ...seen, expectation: { assertion, heldBefore, result } });
}
