/** Step 7: waits on events until the effect is there and has stopped, or until it is plain that none is coming. */
import { type UiNode, walk } from "../../src/protocol/node.ts";
import type { Delivery, Fact, Input, Trace } from "../drivers/driver.ts";
import { type Change, diffScenes } from "./diff.ts";
import { canBeEvidence, isClockTick, isOpening, isPrelude, isSelfEvident, onlyNumbersChanged } from "./evidence.ts";
import { type Goal, TOGGLE_HOLD_MS } from "./goal.ts";
import type { Listener } from "./listener.ts";
import { readScene, readSceneOrSkip, type Scene, successorOf } from "./scene.ts";
import type { Scope } from "./scope.ts";
import type { Site } from "./site.ts";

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
  site: Site;
  input: Input;
  delivery: Delivery;
  target?: UiNode;
  goal?: Goal;
  baseline: Scene;
  /** When the input began to leave, and when all of it had. */
  from: number;
  to: number;
  /** Something else already proves the effect, so only what is there now is wanted. */
  proven?: boolean;
}

export interface Observation {
  scene: Scene;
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

async function readAfter({ site, input, target, goal, baseline }: Sent, scope: Scope): Promise<Scene> {
  if (input.kind === "window" || input.kind === "place") return readSceneOrSkip(site, baseline, scope);
  const scene = await readScene(site, { after: baseline, seek: target && { keys: [target.key] } }, scope);
  // A click that leads on to a fresh control of the same name has not failed, so only a state asked for is followed.
  const node = target && goal && !goal.implied && successorOf(target.key, baseline, scene);
  return node ? { ...scene, successor: { of: target.key, node } } : scene;
}

export async function settleTraced(sent: Sent, trace: Trace, scope: Scope): Promise<Observation> {
  const { call } = scope;
  call.step("waiting for the page to finish");
  const patience = sent.proven ? 0 : Math.min(TRACE_PATIENCE_MS, call.remaining() - RESERVE_MS);
  const running = await call.race(trace.idle(Math.max(0, patience), call));
  const scene = await readAfter(sent, scope);
  const all = diffScenes(sent.baseline, scene);
  const keysIn = ({ kind, node }: Change): string[] =>
    (kind === "changed" ? [node] : [...walk(node)].slice(0, 20)).map(({ key }) => key);
  const caused = all.length > 0 ? await call.race(trace.explain(all.flatMap(keysIn), call)) : new Set<string>();
  const isCaused = (change: Change): boolean => keysIn(change).some((key) => caused.has(key));
  const changes = all.filter(
    (change) => isCaused(change) || change.node.key === sent.target?.key || change.node === change.view.root,
  );
  const effects = changes.filter(
    (change) =>
      canBeEvidence(change, sent.input, sent.target) &&
      (isCaused(change) || (change.kind === "removed" && change.node === change.view.root)),
  );
  return { scene, changes, effects, reached: sent.goal?.holds(scene), running };
}

/** `doubt` is when the first of the undecided changes can be told. */
type Weighed = Pick<Observation, "changes" | "effects"> & { doubt?: number };

/** Sorts changes into effects and noise. */
function weigh(sent: Sent, scene: Scene, listener: Listener): Weighed {
  const prompt = sent.to + sent.delivery.latency + PROMPT_MS;
  // What comes late may be the effect of an earlier input that has shown none so far.
  const overdue = listener.awaited !== undefined && sent.from - listener.awaited < OVERDUE_MS;
  const changes: Change[] = [];
  const effects: Change[] = [];
  let doubt: number | undefined;
  for (const change of diffScenes(sent.baseline, scene)) {
    const own = change.node.key === sent.target?.key;
    const evident = isSelfEvident(change, sent.target) && !listener.isRestless(change);
    const trust = evident
      ? "calm"
      : isClockTick(change)
        ? "noise"
        : listener.trust(change, { read: sent.baseline.at, sent: sent.from, prompt }, scene.at);
    if (trust !== "noise" || own || change.node === change.view.root) changes.push(change);
    if (trust === "noise" || !canBeEvidence(change, sent.input, sent.target)) continue;
    if (overdue && listener.firstChange(change, sent.from) > prompt + PROMPT_MS) continue;
    if (trust === "calm") effects.push(change);
    else doubt = Math.min(doubt ?? trust, trust);
  }
  return { changes, effects, doubt };
}

/** The time from which a reading like this one may be taken as final. */
function finalFrom(sent: Sent, seen: Weighed, reached: boolean | undefined, listener: Listener): number {
  const { effects, doubt = 0 } = seen;
  const due = sent.to + sent.delivery.latency;
  const patience = due + PATIENCE_MS;
  if (sent.proven || (sent.goal?.implied && effects.some(isOpening))) return 0;
  if (reached === false && sent.goal?.slow) return seen.changes.some(isOpening) ? 0 : Number.POSITIVE_INFINITY;
  // Text may arrive in pieces, so a goal is waited for as long as the app keeps changing.
  if (reached === false)
    return Math.min(Math.max(patience, listener.stirred + FOLLOW_UP_MS), patience + 4 * PATIENCE_MS);
  if (effects.length === 0) return doubt || patience;
  // A toggle button may flip back, or be about to show what it opens.
  const toggled = effects.every(({ node, fields }) => node.key === sent.target?.key && fields.includes("checked"));
  if (toggled) return Math.max(due + TOGGLE_HOLD_MS, doubt);
  return effects.every(isPrelude) ? Math.max(due + FOLLOW_UP_MS, doubt) : 0;
}

/**
 * An app that is only polled has not been heard to keep still. A number that changed may be a counter, and on first
 * contact any small change may be a ticker's. One more reading, a tick later, shows whether it goes on by itself.
 */
async function withoutTickers(
  sent: Sent,
  seen: Observation,
  readMs: number,
  listener: Listener,
  scope: Scope,
): Promise<Observation> {
  const { effects, scene } = seen;
  const evident = effects.some((change) => isSelfEvident(change, sent.target));
  const unknown =
    sent.baseline.at - listener.firstRead < COUNTER_MS && effects.length > 0 && effects.length <= SMALL_CHANGE;
  if (sent.goal || sent.proven || sent.input.kind === "scroll" || evident || !(unknown || onlyNumbersChanged(effects)))
    return seen;
  await scope.call.sleep(Math.max(PROMPT_MS, COUNTER_MS - readMs));
  const later = await readAfter(sent, scope);
  const keys = new Set(effects.map(({ node }) => node.key));
  const goesOn = diffScenes(scene, later).some(({ node }) => keys.has(node.key));
  return goesOn ? { ...seen, scene: later, effects: [] } : seen;
}

/** What the tree cannot show is asked of the driver: that a password is what was typed, or that a text has scrolled. */
async function driverSawEffect({ delivery }: Sent, { call }: Scope): Promise<true | undefined> {
  const facts = (await call.race(Promise.resolve(delivery.facts?.(call)))) ?? [];
  return facts.some(({ kind }) => kind === "effect") || undefined;
}

export async function settleWatched(sent: Sent, listener: Listener, scope: Scope): Promise<Observation> {
  const { call } = scope;
  const { goal, delivery } = sent;
  const last = performance.now() + call.remaining() - RESERVE_MS;
  const due = sent.to + delivery.latency;
  const hold = Math.max(goal?.hold ?? 0, sent.from - listener.since < FIRST_CONTACT_MS ? FIRST_CONTACT_MS : 0);
  let heldSince: number | undefined;
  let reverted = false;
  call.step("waiting for the effect");
  if (!listener.live) await call.sleep(due - performance.now());
  // A value may have been written by the time the app replied, with no signal to say so.
  else if (!sent.proven) await listener.next(sent.from, Math.min(goal ? due : due + PATIENCE_MS, last), call);
  for (;;) {
    const scene = await readAfter(sent, scope);
    const readMs = performance.now() - scene.at;
    listener.see(scene);
    const seen = weigh(sent, scene, listener);
    const reached = goal && sent.target?.password ? await driverSawEffect(sent, scope) : goal?.holds(scene);
    reverted ||= reached === false && heldSince !== undefined;
    heldSince = reached ? (heldSince ?? Math.max(sent.to, Math.min(scene.at, listener.stirred))) : undefined;
    const scrolled = sent.input.kind === "scroll" && seen.effects.length === 0 && (await driverSawEffect(sent, scope));
    const wake =
      heldSince !== undefined ? heldSince + hold : reverted || scrolled ? 0 : finalFrom(sent, seen, reached, listener);
    // The read has used up most of the quiet that must follow the last signal.
    call.step("waiting for the effect");
    await listener.quiet(QUIET_MS, BURST_LIMIT_MS, call);
    const now = performance.now();
    const moving = listener.stirred >= scene.at && now - Math.max(wake, due) < BURST_LIMIT_MS;
    if ((scene.at >= wake && !moving) || now + readMs >= last) {
      listener.awaited = seen.changes.length === 0 && !goal && !sent.proven ? sent.to : undefined;
      const observation = { scene, ...seen, reached, reverted, running: [] };
      return listener.live ? observation : withoutTickers(sent, observation, readMs, listener, scope);
    }
    // An app that exits may do so without a signal.
    await listener.next(scene.at, Math.min(wake, last, goal?.slow ? now + PROMPT_MS : last), call);
  }
}
