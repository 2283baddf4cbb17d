/**
 * The settle loop: decides when an input's effect is complete, or that none is coming.
 *
 * Where the driver traces effects, `settleTraced` waits for the traced work to end and reads once. Elsewhere
 * `settleWatched` goes round: wait for a signal, read the app, sort the changes since the baseline into effects and
 * the rest (`noise/attribution.ts`), and work out from when such a reading may be taken as final. It ends once a reading is at least that late and
 * nothing has changed since it began. A prompt effect on a stable element ends it at once; no effect takes the longest.
 */

import { walk } from "../../../src/protocol/node.ts";
import { MUTE } from "../../../src/protocol/roles.ts";
import type { Trace } from "../../drivers/driver.ts";
import type { CallContext } from "../context.ts";
import {
  BURST_LIMIT_MS,
  CLOCK_TICK_MS,
  FIRST_CONTACT_MS,
  FOLLOW_UP_MS,
  PATIENCE_MS,
  PROMPT_MS,
  QUIET_MS,
  SETTLE_RESERVE_MS,
  TOGGLE_HOLD_MS,
  TRACE_PATIENCE_MS,
} from "../timing.ts";
import { type AppSnapshot, successorOf } from "../tree/app-snapshot.ts";
import { type Change, diffSnapshots } from "../tree/diff.ts";
import { readApp, readAppOrSkip } from "../tree/read.ts";
import { type ActionEvidence, measuredFacts, type SentInput } from "./evidence.ts";
import { hasEffect } from "./facts.ts";
import { type Attribution, Attributor, SMALL_CHANGE } from "./noise/attribution.ts";
import { canBeEvidence, isOpening, isPrelude, isSelfEvident, onlyNumbersChanged } from "./noise/changes.ts";
import type { ChangeMonitor } from "./noise/monitor.ts";

async function readAfter(
  { admitted, input, target, postcondition, baseline }: SentInput,
  context: CallContext,
): Promise<AppSnapshot> {
  if (input.kind === "window" || input.kind === "place") return readAppOrSkip(admitted, baseline, context);
  // A nameless box is in a tree only when it is asked for, and would seem to have gone if it were not asked for again.
  const boxes = baseline.trees.flatMap((tree) => [...tree.nodes()].filter(({ hit, role }) => hit && MUTE.has(role)));
  const keys = [...new Set([...(target ? [target] : []), ...boxes].map(({ key }) => key))];
  const snapshot = await readApp(admitted, { after: baseline, seek: keys.length > 0 ? { keys } : undefined }, context);
  // A click that leads on to a fresh control of the same name has not failed, so only a state asked for is followed.
  const node = target && postcondition && !postcondition.implied && successorOf(target.key, baseline, snapshot);
  return node ? { ...snapshot, successor: { of: target.key, node } } : snapshot;
}

export async function settleTraced(sent: SentInput, trace: Trace, context: CallContext): Promise<ActionEvidence> {
  const { call } = context;
  call.step("waiting for the page to finish");
  const patience = sent.proven ? 0 : Math.min(TRACE_PATIENCE_MS, call.remaining() - SETTLE_RESERVE_MS);
  const running = await call.race(trace.idle(Math.max(0, patience), call));
  const snapshot = await readAfter(sent, context);
  const all = diffSnapshots(sent.baseline, snapshot);
  const keysIn = ({ kind, node }: Change): string[] =>
    (kind === "changed" ? [node] : [...walk(node)].slice(0, 20)).map(({ key }) => key);
  const caused = all.length > 0 ? await call.race(trace.explain(all.flatMap(keysIn), call)) : new Set<string>();
  const isCaused = (change: Change): boolean => keysIn(change).some((key) => caused.has(key));
  const changes = all.filter(
    (change) => isCaused(change) || change.node.key === sent.target?.key || change.node === change.tree.root,
  );
  const effects = changes.filter(
    (change) =>
      canBeEvidence(change, sent.input, sent.target) &&
      (isCaused(change) || (change.kind === "removed" && change.node === change.tree.root)),
  );
  return { snapshot, changes, effects, reached: sent.postcondition?.holds(snapshot), running, facts: [] };
}

/** The time from which a reading like this one may be taken as final. */
function finalFrom(sent: SentInput, seen: Attribution, reached: boolean | undefined, monitor: ChangeMonitor): number {
  const { effects, undecidedUntil = 0, calmAt } = seen;
  const due = sent.to + sent.route.delivery.latency;
  const patience = due + PATIENCE_MS;
  if (sent.proven || (sent.postcondition?.implied && effects.some(isOpening))) return 0;
  if (reached === false && sent.postcondition?.slow) return seen.changes.some(isOpening) ? 0 : Number.POSITIVE_INFINITY;
  // Text may arrive in pieces, so a postcondition is waited for as long as the app keeps changing.
  if (reached === false)
    return Math.min(Math.max(patience, monitor.lastChangeAt + FOLLOW_UP_MS), patience + 4 * PATIENCE_MS);
  if (effects.length === 0) return undecidedUntil || calmAt || patience;
  // A toggle button may flip back, or be about to show what it opens.
  const toggled = effects.every(({ node, fields }) => node.key === sent.target?.key && fields.includes("checked"));
  if (toggled) return Math.max(due + TOGGLE_HOLD_MS, undecidedUntil);
  return effects.every(isPrelude) ? Math.max(due + FOLLOW_UP_MS, undecidedUntil) : 0;
}

/**
 * An app that is only polled has not been heard to keep still. A number that changed may be a counter, and on first
 * contact any small change may be a ticker's. One more reading, a tick later, shows whether it goes on by itself.
 */
async function withoutTickers(
  sent: SentInput,
  seen: ActionEvidence,
  readMs: number,
  monitor: ChangeMonitor,
  context: CallContext,
): Promise<ActionEvidence> {
  const { effects, snapshot } = seen;
  const evident = effects.some((change) => isSelfEvident(change, sent.target));
  const unknown =
    sent.baseline.at - monitor.firstRead < CLOCK_TICK_MS && effects.length > 0 && effects.length <= SMALL_CHANGE;
  if (
    sent.postcondition ||
    sent.proven ||
    sent.input.kind === "scroll" ||
    evident ||
    !(unknown || onlyNumbersChanged(effects))
  )
    return seen;
  await context.call.sleep(Math.max(PROMPT_MS, CLOCK_TICK_MS - readMs));
  const later = await readAfter(sent, context);
  const keys = new Set(effects.map(({ node }) => node.key));
  const goesOn = diffSnapshots(snapshot, later).some(({ node }) => keys.has(node.key));
  return goesOn ? { ...seen, snapshot: later, effects: [] } : seen;
}

export async function settleWatched(
  sent: SentInput,
  monitor: ChangeMonitor,
  context: CallContext,
): Promise<ActionEvidence> {
  const { call } = context;
  const { postcondition } = sent;
  const { delivery } = sent.route;
  // The tree cannot show that a password is what was typed, or that a text has scrolled.
  const measuredEffect = async (): Promise<true | undefined> => hasEffect(await measuredFacts(sent, call)) || undefined;
  const last = performance.now() + call.remaining() - SETTLE_RESERVE_MS;
  const due = sent.to + delivery.latency;
  const hold = Math.max(postcondition?.hold ?? 0, sent.from - monitor.since < FIRST_CONTACT_MS ? FIRST_CONTACT_MS : 0);
  const attributor = new Attributor(sent, monitor, last);
  let heldSince: number | undefined;
  let reverted = false;
  call.step("waiting for the effect");
  if (!monitor.live) await call.sleep(due - performance.now());
  // A value may have been written by the time the app replied, with no signal to say so.
  else if (!sent.proven) await monitor.next(sent.from, Math.min(postcondition ? due : due + PATIENCE_MS, last), call);
  for (;;) {
    const snapshot = await readAfter(sent, context);
    const readMs = performance.now() - snapshot.at;
    monitor.see(snapshot);
    const seen = attributor.weigh(snapshot);
    const reached = postcondition && sent.target?.password ? await measuredEffect() : postcondition?.holds(snapshot);
    reverted ||= reached === false && heldSince !== undefined;
    heldSince = reached ? (heldSince ?? Math.max(sent.to, Math.min(snapshot.at, monitor.lastChangeAt))) : undefined;
    const scrolled = sent.input.kind === "scroll" && seen.effects.length === 0 && (await measuredEffect());
    const wake =
      heldSince !== undefined ? heldSince + hold : reverted || scrolled ? 0 : finalFrom(sent, seen, reached, monitor);
    // The read has used up most of the quiet that must follow the last signal.
    call.step("waiting for the effect");
    await monitor.quiet(QUIET_MS, BURST_LIMIT_MS, call);
    const now = performance.now();
    const moving = monitor.lastChangeAt >= snapshot.at && now - Math.max(wake, due) < BURST_LIMIT_MS;
    if ((snapshot.at >= wake && !moving) || now + readMs >= last) {
      attributor.conclude(seen);
      const evidence = { snapshot, ...seen, reached, reverted, running: [], facts: [] };
      return monitor.live ? evidence : withoutTickers(sent, evidence, readMs, monitor, context);
    }
    // An app that exits may do so without a signal.
    await monitor.next(snapshot.at, Math.min(wake, last, postcondition?.slow ? now + PROMPT_MS : last), call);
  }
}
