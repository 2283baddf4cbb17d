import { Problem } from "../../../src/protocol/errors.ts";
import { parseTarget, type Target } from "../../../src/protocol/target.ts";
import { plural, quote } from "../../../src/protocol/text.ts";
import type { App, Window } from "../../drivers/driver.ts";
import { originOf } from "../../gate/origins.ts";
import type { Session } from "../../session.ts";
import type { CallContext } from "../context.ts";
import { queueOf } from "../nature.ts";
import { locateSpot } from "../pixels/screenshot/points.ts";
import { frontOf, instanceOf, type WindowHandle, windowsNamed } from "./registry.ts";

/** A phone's tools take seconds where a desktop takes milliseconds, so its calls get this much longer. */
const DEVICE_MS = 30_000;
const DEVICE_KEYSTROKE_MS = 20;

/** Where a call works, once the gate has let it in. */
export interface AdmittedWindow {
  app: App;
  handle: WindowHandle;
  /** All of the app's windows. */
  handles: WindowHandle[];
  /** The caller named the window, so targets are looked for in no other. */
  pinned: boolean;
}

export interface Address {
  app: string;
  window?: string;
  target?: string;
}

/** A window as `apps` lists it. The title of a page that is not approved is withheld. */
export function windowLine(window: Window, { gate, session }: CallContext): string | undefined {
  const level = gate.windowLevel(session, window);
  if (level === "never") return undefined;
  const { kind, id, title, url, bounds, active, minimized, modal, guest, app } = window;
  if (level !== "allowed") return `${kind} id ${id} at ${quote(originOf(url ?? "", app) ?? "")} (not approved)`;
  return [
    `${kind} ${quote(title)} id ${id}`,
    url && quote(url),
    guest && `showing ${quote(guest.id)}`,
    bounds && kind !== "tab" && `at ${bounds.x},${bounds.y} size ${bounds.width}x${bounds.height}`,
    active && "active",
    minimized && "minimized",
    modal && "modal",
  ]
    .filter(Boolean)
    .join(" ");
}

export function appLine({ name, id, pid, state }: App): string {
  return [quote(name), id !== name && `id ${quote(id)}`, pid && `pid ${pid}`, state && `(${state})`]
    .filter(Boolean)
    .join(" ");
}

export function isOffered(app: App, { gate, session }: CallContext): boolean {
  return gate.level(session, app) !== "never";
}

/** By app id, the copy of it and the tab that a session last worked in. They stay its default, in front or not. */
const lastWindows = new WeakMap<Session, Map<string, { instance: string; tab?: string }>>();

function lastWindow(app: App, { session }: CallContext): { instance: string; tab?: string } | undefined {
  return lastWindows.get(session)?.get(app.id);
}

export function rememberWindow({ window }: WindowHandle, context: CallContext): void {
  const tab = window.kind === "tab" ? window.id : lastWindow(window.app, context)?.tab;
  const handles = lastWindows.get(context.session) ?? new Map();
  lastWindows.set(context.session, handles.set(window.app.id, { instance: instanceOf(window.app), tab }));
}

export async function runningApp(name: string, context: CallContext): Promise<App | undefined> {
  const { registry, call, record } = context;
  const offered = (app: App): boolean => isOffered(app, context);
  const app = await registry.running(
    name.trim(),
    offered,
    call,
    (each) => lastWindow(each, context)?.instance === instanceOf(each),
  );
  const { timeout, text } = record.args;
  if (app?.traits.includes("device") && (timeout === undefined || record.verb === "check")) {
    call.extend(DEVICE_MS + (typeof text === "string" ? text.length * DEVICE_KEYSTROKE_MS : 0));
  }
  return app;
}

/** The running app that a name means, if the gate could admit it. */
export async function findApp(name: string, context: CallContext): Promise<App> {
  const { registry, gate, session, call } = context;
  const offered = (app: App): boolean => isOffered(app, context);
  const app = await runningApp(name, context);
  if (!app) {
    const lines = (await registry.all(call)).apps.filter(offered).slice(0, 30).map(appLine);
    const next = lines.length > 0 ? "Start it with open, or use one of:" : "Start it with open.";
    throw new Problem("no-app", `no running app is called ${quote(name)}`, { next, lines });
  }
  gate.screen(session, app);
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
  const { gate, session, call } = context;
  // Titles are the app's content, so even matching against them needs its approval.
  const byId = handles.find(({ window }) => window.id === name);
  if (byId) return byId;
  // Matching a part of a title that is withheld would give it away, guess by guess.
  const matchable = handles.filter(({ window }) => {
    const level = gate.windowLevel(session, window);
    return level === "allowed" || (level === "ask" && [window.title, window.url].includes(name));
  });
  const [first, ...others] = windowsNamed(matchable, name);
  if (first && others.length === 0) return first;
  await gate.admit(session, app, undefined, action, call);
  const lines = (first ? [first, ...others] : handles).flatMap(({ window }) => windowLine(window, context) ?? []);
  const next = "Give the id of one of these as window:";
  throw first
    ? new Problem("ambiguous", `${plural(others.length + 1, "window")} match ${quote(name)}`, { next, lines })
    : new Problem("no-window", `${quote(app.name)} has no window ${quote(name)}`, { next, lines });
}

export function defaultWindow(app: App, handles: WindowHandle[], context: CallContext): WindowHandle | undefined {
  const front = frontOf(handles);
  const last = lastWindow(app, context);
  const tab = last?.instance === instanceOf(app) && handles.find(({ window }) => window.id === last.tab);
  return (front?.window.kind === "tab" && tab) || front;
}

/** Step 1 of every call: finds the app and the window, and passes the gate. `action` completes "wants to …". */
export async function admitWindow(address: Address, action: string, context: CallContext): Promise<AdmittedWindow> {
  const { registry, gate, session, call } = context;
  const target = address.target === undefined ? undefined : parseTarget(address.target);
  const app = await findApp(address.app, context);
  // This app may be frozen or need approval, which must not hold up the one that a batch worked in before.
  if (!context.record.lease.key?.startsWith(queueOf(app))) context.record.lease.end();
  const handles = await registry.handles(app, call);
  const handle = address.window
    ? await chooseWindow(address.window, app, handles, action, context)
    : (impliedBy(target, app, handles, context) ?? defaultWindow(app, handles, context));
  if (!handle) {
    const state = app.state ? ` (it is ${app.state})` : "";
    throw new Problem("no-window", `${quote(app.name)} has no window${state}`, { next: "Use open to get one." });
  }
  const approved = gate.shows(session, handle.window);
  await gate.admit(session, app, handle.window, action, call);
  context.record.handle = handle;
  rememberWindow(handle, context);
  // While the user was asked, the window may have gone on to another page.
  if (!approved) return admitWindow(address, action, context);
  return { app, handle, handles, pinned: Boolean(address.window) };
}
