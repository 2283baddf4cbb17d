/** Step 7: waits on events until the effect is there and has stopped, or until it is plain that none is coming. */
import { type UiNode, walk } from "../../../src/protocol/node.ts";
import type { Delivery, Fact, Input, Trace } from "../../drivers/driver.ts";
import type { AdmittedWindow } from "../apps/admission.ts";
import type { CallContext } from "../context.ts";
import { type Change, diffSnapshots } from "../tree/diff.ts";
import { type AppSnapshot, readApp, readAppOrSkip, successorOf } from "../tree/read.ts";
import {
  canBeEvidence,
  isClockTick,
  isOpening,
  isPrelude,
  isSelfEvident,
  onlyNumbersChanged,
} from "./noise/changes.ts";
import type { ChangeMonitor } from "./noise/monitor.ts";
import { type Postcondition, TOGGLE_HOLD_MS } from "./postconditions.ts";

/** A pause this long between signals ends a burst. */
const QUIET_MS = 3;
const BURST_LIMIT_MS = 150;
/** How long after the toolkit's own delay a reaction still counts as prompt. */
const PROMPT_MS = 150;
/** How long after the toolkit's own delay an effect is waited for. */
const PATIENCE_MS = 1_000;
const FOLLOW_UP_MS = 600;
const OVERDUE_MS = 3_000;
/** A counter that keeps still for this long is taken to have stopped. */
const COUNTER_MS = 1_100;
const SMALL_CHANGE = 4;
const TRACE_PATIENCE_MS = 3_000;
/** An app that has just been met may undo a value after a moment. */
const FIRST_CONTACT_MS = 250;
/** Kept back from the call's deadline for the last read. */
const RESERVE_MS = 200;

export interface Sent {
  admitted: AdmittedWindow;
  input: Input;
  delivery: Delivery;
  target?: UiNode;
  postcondition?: Postcondition;
  baseline: AppSnapshot;
  /** When the input began to leave, and when all of it had. */
  from: number;
  to: number;
  /** Something else already proves the effect, so only what is there now is wanted. */
  proven?: boolean;
}

export interface Observation {
  snapshot: AppSnapshot;
  /** The changes worth showing: all but the known noise. */
  changes: Change[];
  /** Those that this input accounts for. */
  effects: Change[];
  /** Whether the goal holds, if there is one and it can be read. */
  reached?: boolean;
  /** The goal held for a moment and then no longer did. */
  reverted?: boolean;
  /** Work that the input started and that has not ended. */
  running: string[];
  /** What the pixels showed, where they were watched. */
  facts?: Fact[];
}

async function readAfter(
  { admitted, input, target, postcondition, baseline }: Sent,
  context: CallContext,
): Promise<AppSnapshot> {
  if (input.kind === "window" || input.kind === "place") return readAppOrSkip(admitted, baseline, context);
  const snapshot = await readApp(admitted, { after: baseline, seek: target && { keys: [target.key] } }, context);
  // A click that leads on to a fresh control of the same name has not failed, so only a state asked for is followed.
  const node = target && postcondition && !postcondition.implied && successorOf(target.key, baseline, snapshot);
  return node ? { ...snapshot, successor: { of: target.key, node } } : snapshot;
}

export async function settleTraced(sent: Sent, trace: Trace, context: CallContext): Promise<Observation> {
  const { call } = context;
  call.step("waiting for the page to finish");
  const patience = sent.proven ? 0 : Math.min(TRACE_PATIENCE_MS, call.remaining() - RESERVE_MS);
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
  return { snapshot, changes, effects, reached: sent.postcondition?.holds(snapshot), running };
}

/** `doubt` is when the first of the undecided changes can be told. */
type Weighed = Pick<Observation, "changes" | "effects"> & { undecidedUntil?: number };

/** Sorts changes into effects and noise. */
function weigh(sent: Sent, snapshot: AppSnapshot, monitor: ChangeMonitor): Weighed {
  const promptUntil = sent.to + sent.delivery.latency + PROMPT_MS;
  // What comes late may be the effect of an earlier input that has shown none so far.
  const overdue = monitor.awaited !== undefined && sent.from - monitor.awaited < OVERDUE_MS;
  const changes: Change[] = [];
  const effects: Change[] = [];
  let undecidedUntil: number | undefined;
  for (const change of diffSnapshots(sent.baseline, snapshot)) {
    const own = change.node.key === sent.target?.key;
    const evident = isSelfEvident(change, sent.target) && !monitor.isSelfUpdating(change);
    const stability = evident
      ? "calm"
      : isClockTick(change)
        ? "noise"
        : monitor.stability(change, { read: sent.baseline.at, sent: sent.from, promptUntil }, snapshot.at);
    if (stability !== "noise" || own || change.node === change.tree.root) changes.push(change);
    if (stability === "noise" || !canBeEvidence(change, sent.input, sent.target)) continue;
    if (overdue && monitor.firstChange(change, sent.from) > promptUntil + PROMPT_MS) continue;
    if (stability === "calm") effects.push(change);
    else undecidedUntil = Math.min(undecidedUntil ?? stability, stability);
  }
  return { changes, effects, undecidedUntil };
}

/** The time from which a reading like this one may be taken as final. */
function finalFrom(sent: Sent, seen: Weighed, reached: boolean | undefined, monitor: ChangeMonitor): number {
  const { effects, undecidedUntil = 0 } = seen;
  const due = sent.to + sent.delivery.latency;
  const patience = due + PATIENCE_MS;
  if (sent.proven || (sent.postcondition?.implied && effects.some(isOpening))) return 0;
  if (reached === false && sent.postcondition?.slow) return seen.changes.some(isOpening) ? 0 : Number.POSITIVE_INFINITY;
  // Text may arrive in pieces, so a goal is waited for as long as the app keeps changing.
  if (reached === false)
    return Math.min(Math.max(patience, monitor.lastChangeAt + FOLLOW_UP_MS), patience + 4 * PATIENCE_MS);
  if (effects.length === 0) return undecidedUntil || patience;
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
  sent: Sent,
  seen: Observation,
  readMs: number,
  monitor: ChangeMonitor,
  context: CallContext,
): Promise<Observation> {
  const { effects, snapshot } = seen;
  const evident = effects.some((change) => isSelfEvident(change, sent.target));
  const unknown =
    sent.baseline.at - monitor.firstRead < COUNTER_MS && effects.length > 0 && effects.length <= SMALL_CHANGE;
  if (
    sent.postcondition ||
    sent.proven ||
    sent.input.kind === "scroll" ||
    evident ||
    !(unknown || onlyNumbersChanged(effects))
  )
    return seen;
  await context.call.sleep(Math.max(PROMPT_MS, COUNTER_MS - readMs));
  const later = await readAfter(sent, context);
  const keys = new Set(effects.map(({ node }) => node.key));
  const goesOn = diffSnapshots(snapshot, later).some(({ node }) => keys.has(node.key));
  return goesOn ? { ...seen, snapshot: later, effects: [] } : seen;
}

/** What the tree cannot show is asked of the driver: that a password is what was typed, or that a text has scrolled. */
async function driverSawEffect({ delivery }: Sent, { call }: CallContext): Promise<true | undefined> {
  const facts = (await call.race(Promise.resolve(delivery.facts?.(call)))) ?? [];
  return facts.some(({ kind }) => kind === "effect") || undefined;
}

export async function settleWatched(sent: Sent, monitor: ChangeMonitor, context: CallContext): Promise<Observation> {
  const { call } = context;
  const { postcondition, delivery } = sent;
  const last = performance.now() + call.remaining() - RESERVE_MS;
  const due = sent.to + delivery.latency;
  const hold = Math.max(postcondition?.hold ?? 0, sent.from - monitor.since < FIRST_CONTACT_MS ? FIRST_CONTACT_MS : 0);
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
    const seen = weigh(sent, snapshot, monitor);
    const reached =
      postcondition && sent.target?.password ? await driverSawEffect(sent, context) : postcondition?.holds(snapshot);
    reverted ||= reached === false && heldSince !== undefined;
    heldSince = reached ? (heldSince ?? Math.max(sent.to, Math.min(snapshot.at, monitor.lastChangeAt))) : undefined;
    const scrolled =
      sent.input.kind === "scroll" && seen.effects.length === 0 && (await driverSawEffect(sent, context));
    const wake =
      heldSince !== undefined ? heldSince + hold : reverted || scrolled ? 0 : finalFrom(sent, seen, reached, monitor);
    // The read has used up most of the quiet that must follow the last signal.
    call.step("waiting for the effect");
    await monitor.quiet(QUIET_MS, BURST_LIMIT_MS, call);
    const now = performance.now();
    const moving = monitor.lastChangeAt >= snapshot.at && now - Math.max(wake, due) < BURST_LIMIT_MS;
    if ((snapshot.at >= wake && !moving) || now + readMs >= last) {
      monitor.awaited = seen.changes.length === 0 && !postcondition && !sent.proven ? sent.to : undefined;
      const observation = { snapshot, ...seen, reached, reverted, running: [] };
      return monitor.live ? observation : withoutTickers(sent, observation, readMs, monitor, context);
    }
    // An app that exits may do so without a signal.
    await monitor.next(snapshot.at, Math.min(wake, last, postcondition?.slow ? now + PROMPT_MS : last), call);
  }
}
