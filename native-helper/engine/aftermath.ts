/** What happened after a reply, told with the session's next result. */

import type { Session } from "../session.ts";
import { changeLines, diffScenes } from "./diff.ts";
import { isClockTick, isOpening } from "./evidence.ts";
import type { Goal } from "./goal.ts";
import { laneOf, natureOf } from "./nature.ts";
import { readScene, type Scene } from "./scene.ts";
import type { Scope } from "./scope.ts";
import type { Site } from "./site.ts";

const LINES = 8;
const READ_MS = 500;

interface Pending {
  site: Site;
  scene: Scene;
  deed: string;
  /** The state that was reported as reached. */
  goal?: Goal;
  /** No effect had been seen, or work was still running. */
  open: boolean;
}

const pendings = new WeakMap<Session, Pending>();
/** What an action elsewhere has taken the place of before it was looked at again. */
const displaced = new WeakMap<Session, Pending>();

export function leaveAftermath(pending: Pending, { session }: Scope): void {
  const earlier = pendings.get(session);
  if (earlier && !displaced.has(session)) displaced.set(session, earlier);
  pendings.set(session, pending);
}

function report({ site, scene: earlier, deed, goal, open }: Pending, scene: Scene, scope: Scope): void {
  const listener = scope.listeners.peek(site.place);
  const knowsNoise = listener?.live && !natureOf(site.place.window).traced;
  if (goal?.holds(scene) === false) scope.trail.notes.push(`later: after it was ${deed}, ${goal.instead(scene)}`);
  const late = diffScenes(earlier, scene).filter((change) => {
    if (change.kind === "removed" && change.view.window.kind === "tab" && change.node === change.view.root)
      return false;
    // An empty cell is read only while it is sought or selected.
    if (change.kind !== "changed" && change.node.sheetCell && !change.node.value) return false;
    if (isClockTick(change) || listener?.isRestless(change)) return false;
    if (change.kind === "changed" && change.fields.every((field) => field === "focused")) return false;
    return open || knowsNoise || isOpening(change) || (change.kind === "added" && change.node.role === "alert");
  });
  const lines = changeLines(late, scope.refs);
  scope.trail.notes.push(...lines.slice(0, LINES).map((line) => `later: ${line}`));
  if (lines.length > LINES) scope.trail.notes.push("later: more changed");
}

/** Reports from a scene that the call has read anyway, if it covers the window of the session's last action. */
export function noticeAftermath(scene: Scene, scope: Scope): void {
  const pending = pendings.get(scope.session);
  if (!pending) return;
  const { window: own } = pending.site.place;
  const lane = laneOf(own.app, own);
  if (!scene.views.some(({ window }) => laneOf(window.app, window) === lane)) return;
  pendings.delete(scope.session);
  report(pending, scene, scope);
}

async function lookBack(pending: Pending, scope: Scope): Promise<boolean> {
  const { site, scene } = pending;
  const listener = scope.listeners.peek(site.place);
  const stirred = natureOf(site.place.window).traced ? pending.open : listener?.live && listener.stirred > scene.at;
  if (!stirred) return false;
  try {
    // The user may have taken the app away since.
    if (scope.gate.standing(scope.session, site.app) !== "allowed") return true;
    const now = await scope.call.within(READ_MS, (call) => readScene(site, { after: scene }, { ...scope, call }));
    report(pending, now, scope);
  } catch {
    scope.trail.notes.push("later: the app of the last action changed, and could not be read");
  }
  return true;
}

/** Looks at the last action's window, for a call that was about something else, if there is reason to. */
export async function revisit(since: number, scope: Scope): Promise<void> {
  const { session } = scope;
  const earlier = displaced.get(session);
  displaced.delete(session);
  if (earlier && earlier.scene.at < since) await lookBack(earlier, scope);
  const pending = pendings.get(session);
  if (!pending || pending.scene.at >= since) return;
  if ((await lookBack(pending, scope)) && pendings.get(session) === pending) pendings.delete(session);
}
