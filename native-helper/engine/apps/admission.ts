/** Finds the app and the window that a call names, and has them approved. */

import { Problem } from "../../../src/protocol/errors.ts";
import { parseTarget, type Target } from "../../../src/protocol/target.ts";
import { plural, quote } from "../../../src/protocol/text.ts";
import type { App } from "../../drivers/driver.ts";
import type { CallContext } from "../context.ts";
import { locateSpot } from "../pixels/screenshot/points.ts";
import { appLine, windowLine } from "./listing.ts";
import { currentTab, lastVisit, recordVisit } from "./tabs.ts";
import {
  type Address,
  type AdmittedWindow,
  frontOf,
  instanceOf,
  isEmbedded,
  queueOf,
  type WindowHandle,
  windowsNamed,
} from "./windows.ts";

export function rememberWindow(handle: WindowHandle, context: CallContext): void {
  recordVisit(handle, [handle], context.session);
}

export async function runningApp(name: string, context: CallContext): Promise<App | undefined> {
  const { registry, call } = context;
  const offered = (app: App): boolean => context.access.isOffered(app);
  const app = await registry.running(
    name.trim(),
    offered,
    call,
    (each) => lastVisit(each, context.session) !== undefined,
  );
  if (app?.traits.includes("device")) call.extend(context.deviceAllowance);
  return app;
}

/** The running app that a name means, if the gate could admit it. */
export async function findApp(name: string, context: CallContext): Promise<App> {
  const { registry, call } = context;
  const offered = (app: App): boolean => context.access.isOffered(app);
  const app = await runningApp(name, context);
  if (!app) {
    const program = registry.programs.named(name);
    if (program?.exit && !program.stopped && context.access.programs.has(program)) {
      throw new Problem("no-app", `${quote(name)} has ended with ${program.exit.cause}`, {
        next: "Start it again with open.",
        lines: program.exit.clean ? [] : program.lastWords(),
      });
    }
    const lines = (await registry.all(call)).apps.filter(offered).slice(0, 30).map(appLine);
    const next = lines.length > 0 ? "Start it with open, or use one of:" : "Start it with open.";
    throw new Problem("no-app", `no running app is called ${quote(name)}`, { next, lines });
  }
  context.noteApp(app);
  context.access.requireOffered(app);
  return app;
}

/** The window that a target belongs to, where the target itself says so. */
function impliedBy(
  target: Target | undefined,
  app: App,
  handles: WindowHandle[],
  context: CallContext,
): WindowHandle | undefined {
  if (target?.kind === "point") return locateSpot(target, handles, context)?.handle;
  if (target?.kind === "menu") return frontOf(handles.filter(({ driver }) => driver === context.registry.desktop));
  const entry = target?.kind === "path" ? context.refs.lookup(target.steps[0]?.ref ?? "") : undefined;
  if (entry?.instance !== instanceOf(app)) return undefined;
  return handles.find(({ window }) => window.id === entry.window && window.kind !== "popup");
}

async function chooseWindow(
  name: string,
  app: App,
  handles: WindowHandle[],
  action: string,
  context: CallContext,
): Promise<WindowHandle> {
  const { access, call } = context;
  // Titles are the app's content, so even matching against them needs its approval.
  const byId = handles.find(({ window }) => window.id === name);
  if (byId) return byId;
  // Matching a part of a title that is withheld would give it away, guess by guess.
  const matchable = handles.filter(({ window }) => {
    const level = access.windowLevel(window);
    return level === "allowed" || (level === "ask" && [window.title, window.url].includes(name));
  });
  const [first, ...others] = windowsNamed(matchable, name);
  if (first && others.length === 0) return first;
  await context.approve({ kind: "access", app, action }, call);
  const lines = (first ? [first, ...others] : handles).flatMap(({ window }) => windowLine(window, access) ?? []);
  const next = "Give the id of one of these as window:";
  throw first
    ? new Problem("ambiguous", `${plural(others.length + 1, "window")} match ${quote(name)}`, { next, lines })
    : new Problem("no-window", `${quote(app.name)} has no window ${quote(name)}`, { next, lines });
}

export function defaultWindow(app: App, handles: WindowHandle[], context: CallContext): WindowHandle | undefined {
  const front = frontOf(handles);
  return (isEmbedded(front) && currentTab(app, handles, context.session)) || front;
}

/** Input must not go to whichever tab the user has in front, because the session's own has closed. */
function requireCurrentTab(app: App, handles: WindowHandle[], { session, access }: CallContext): void {
  if (!lastVisit(app, session)?.tab || !isEmbedded(frontOf(handles)) || currentTab(app, handles, session)) return;
  throw new Problem("no-window", "the tab that this session worked in has closed", {
    next: "Give the id of one of these as window:",
    lines: handles.flatMap(({ window }) => windowLine(window, access) ?? []),
  });
}

/** Finds the app and the window, and passes the gate. `action` completes "wants to …". */
export async function admitWindow(address: Address, action: string, context: CallContext): Promise<AdmittedWindow> {
  const { registry, access, lease, call } = context;
  const target = address.target === undefined ? undefined : parseTarget(address.target);
  const app = await findApp(address.app, context);
  // This app may be frozen or need approval, which must not hold up the one that a batch worked in before.
  if (!lease.key?.startsWith(queueOf(app))) lease.end();
  const handles = await registry.handles(app, call);
  const named = address.window
    ? await chooseWindow(address.window, app, handles, action, context)
    : impliedBy(target, app, handles, context);
  if (!named && address.takesInput) requireCurrentTab(app, handles, context);
  const handle = named ?? defaultWindow(app, handles, context);
  if (!handle) {
    const state = app.state ? ` (it is ${app.state})` : "";
    throw new Problem("no-window", `${quote(app.name)} has no window${state}`, { next: "Use open to get one." });
  }
  const approved = access.shows(handle.window);
  await context.approve({ kind: "access", app, shown: handle.window, action }, call);
  const before = lastVisit(app, context.session)?.tab;
  recordVisit(handle, handles, context.session);
  if (before && before !== handle.window.id && isEmbedded(handle) && !address.window)
    context.note(`now in ${windowLine(handle.window, access)}`);
  // While the user was asked, the window may have gone on to another page.
  if (!approved) return admitWindow(address, action, context);
  return { app, handle, handles, pinned: Boolean(address.window) };
}
