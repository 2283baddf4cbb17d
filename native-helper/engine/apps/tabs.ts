/** Which tab a session works in: the one that it last used, in front or not, and once that has closed, its opener. */

import type { App } from "../../drivers/driver.ts";
import type { Session } from "../../session.ts";
import { instanceOf, isEmbedded, type WindowHandle } from "./windows.ts";

interface Visit {
  /** The running copy of the app. */
  instance: string;
  /** When the session last came to it, by `performance.now()`. */
  at: number;
  tab?: string;
  /** For each tab, the one that the session was working in when it appeared. */
  openers: Map<string, string | undefined>;
}

/** By app id. */
const visits = new WeakMap<Session, Map<string, Visit>>();

/** Undefined unless this is the copy of the app that the session last worked in. */
export function lastVisit(app: App, session: Session): Visit | undefined {
  const visit = visits.get(session)?.get(app.id);
  return visit?.instance === instanceOf(app) ? visit : undefined;
}

/** The session now works in `handle`. `all` are the app's windows. */
export function recordVisit(handle: WindowHandle, all: WindowHandle[], session: Session): void {
  const { app, id } = handle.window;
  const visit: Visit = lastVisit(app, session) ?? { instance: instanceOf(app), at: 0, openers: new Map() };
  visit.at = performance.now();
  for (const { window } of all.filter(isEmbedded)) {
    if (!visit.openers.has(window.id)) visit.openers.set(window.id, visit.tab);
  }
  if (isEmbedded(handle)) visit.tab = id;
  visits.set(session, (visits.get(session) ?? new Map<string, Visit>()).set(app.id, visit));
}

/** Undefined if the session has used no tab, or if that has closed and so has whichever opened it. */
export function currentTab(app: App, handles: WindowHandle[], session: Session): WindowHandle | undefined {
  const visit = lastVisit(app, session);
  for (let id = visit?.tab; id !== undefined; id = visit?.openers.get(id)) {
    const open = handles.find(({ window }) => window.id === id);
    if (open) return open;
  }
  return undefined;
}
