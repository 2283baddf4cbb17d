/** What happened after a reply, told with the session's next result from the same running app. */

import type { Verdict } from "../../../src/protocol/result.ts";
import type { App } from "../../drivers/driver.ts";
import type { Session } from "../../session.ts";
import { lastVisit } from "../apps/tabs.ts";
import { type AdmittedWindow, instanceOf, isEmbedded, queueOf } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { LATE_READ_MS } from "../timing.ts";
import type { AppSnapshot } from "../tree/app-snapshot.ts";
import { changeLines, diffSnapshots } from "../tree/diff.ts";
import { readApp } from "../tree/read.ts";
import type { ActionEvidence, SentInput } from "./evidence.ts";
import { isClockTick, isOpening } from "./noise/changes.ts";
import type { Postcondition } from "./postconditions.ts";

const LINES = 8;
/** How many apps a session's last action is remembered in. Each holds on to its trees. */
const APPS = 3;

interface Pending {
  admitted: AdmittedWindow;
  snapshot: AppSnapshot;
  summary: string;
  /** The state that was reported as reached. */
  postcondition?: Postcondition;
  /** No effect had been seen, or work was still running. */
  open: boolean;
}

/** A session's last action in one running app. */
interface Watch {
  app: App;
  pending?: Pending;
  /** What an action in another tab has taken the place of before it was looked at again. */
  displaced?: Pending;
}

/** By running app, the one last acted in last. */
const watches = new WeakMap<Session, Map<string, Watch>>();

export function watchForLateEffects(
  summary: string,
  verdict: Verdict,
  sent: SentInput,
  evidence: ActionEvidence,
  { session }: CallContext,
): void {
  const { snapshot, reached, running } = evidence;
  const postcondition = reached ? sent.postcondition : undefined;
  const pending = {
    admitted: sent.admitted,
    snapshot,
    summary,
    postcondition,
    open: verdict.status !== "verified" || running.length > 0,
  };
  const { app } = sent.admitted;
  const all = watches.get(session) ?? new Map<string, Watch>();
  const earlier = all.get(instanceOf(app));
  all.delete(instanceOf(app));
  all.set(instanceOf(app), { app, pending, displaced: earlier?.displaced ?? earlier?.pending });
  watches.set(session, new Map([...all].slice(-APPS)));
}

function report(
  { admitted, snapshot: earlier, summary, postcondition, open }: Pending,
  snapshot: AppSnapshot,
  context: CallContext,
): void {
  const monitor = context.monitors.peek(admitted.handle);
  const knowsNoise = monitor?.live && !admitted.handle.driver.capabilities.tracesEffects;
  if (postcondition?.holds(snapshot) === false)
    context.note(`later: after it was ${summary}, ${postcondition.instead(snapshot)}`);
  const late = diffSnapshots(earlier, snapshot).filter((change) => {
    if (change.kind === "removed" && isEmbedded(change.tree) && change.node === change.tree.root) return false;
    // An empty cell is read only while it is sought or selected.
    if (change.kind !== "changed" && change.node.sheetCell && !change.node.value) return false;
    if (isClockTick(change) || monitor?.isSelfUpdating(change)) return false;
    if (change.kind === "changed" && change.fields.every((field) => field === "focused")) return false;
    return open || knowsNoise || isOpening(change) || (change.kind === "added" && change.node.role === "alert");
  });
  const lines = changeLines(late, context.refs);
  for (const line of lines.slice(0, LINES)) context.note(`later: ${line}`);
  if (lines.length > LINES) context.note("later: more changed");
}

/** Reports from a snapshot that the call has read anyway, if it covers the window of the session's last action in that app. */
export function reportLateEffects(snapshot: AppSnapshot, context: CallContext): void {
  const [first] = snapshot.trees;
  const watch = first && watches.get(context.session)?.get(instanceOf(first.window.app));
  const pending = watch?.pending;
  if (!watch || !pending) return;
  const { app, handle } = pending.admitted;
  if (!snapshot.trees.some((tree) => queueOf(tree.window.app, tree) === queueOf(app, handle))) return;
  watch.pending = undefined;
  report(pending, snapshot, context);
}

async function lookBack(pending: Pending, context: CallContext): Promise<boolean> {
  const { admitted, snapshot } = pending;
  const monitor = context.monitors.peek(admitted.handle);
  const changed = admitted.handle.driver.capabilities.tracesEffects
    ? pending.open
    : monitor?.live && monitor.lastChangeAt > snapshot.at;
  if (!changed) return false;
  try {
    // The user may have taken the app away since.
    if (context.access.appLevel(admitted.app) !== "allowed") return true;
    const now = await context.call.within(LATE_READ_MS, (call) =>
      readApp(admitted, { after: snapshot }, { ...context, call }),
    );
    report(pending, now, context);
  } catch {
    context.note("later: the app of the last action changed, and could not be read");
  }
  return true;
}

/** For each app that the call has worked in, looks at a last action's window that it has not read, if there is reason to. */
export async function lookForLateEffects(since: number, context: CallContext): Promise<void> {
  const { session } = context;
  for (const watch of [...(watches.get(session)?.values() ?? [])]) {
    if ((lastVisit(watch.app, session)?.at ?? 0) < since) continue;
    const { displaced } = watch;
    watch.displaced = undefined;
    if (displaced && displaced.snapshot.at < since) await lookBack(displaced, context);
    const { pending } = watch;
    if (!pending || pending.snapshot.at >= since) continue;
    if ((await lookBack(pending, context)) && watch.pending === pending) watch.pending = undefined;
  }
}
