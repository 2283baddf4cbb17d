import { Problem } from "../../src/protocol/errors.ts";
import { parseTarget, type Target } from "../../src/protocol/target.ts";
import { plural, quote } from "../../src/protocol/text.ts";
import type { App, Window } from "../drivers/driver.ts";
import { originOf } from "../gate/origins.ts";
import type { Session } from "../session.ts";
import { frontOf, instanceOf, type Place, placesNamed } from "./directory.ts";
import { laneOf } from "./nature.ts";
import type { Scope } from "./scope.ts";
import { locateSpot } from "./sight/points.ts";

/** A phone's tools take seconds where a desktop takes milliseconds, so its calls get this much longer. */
const DEVICE_MS = 30_000;
const DEVICE_KEYSTROKE_MS = 20;

/** Where a call works, once the gate has let it in. */
export interface Site {
  app: App;
  place: Place;
  /** All of the app's windows. */
  places: Place[];
  /** The caller named the window, so targets are looked for in no other. */
  pinned: boolean;
}

export interface Address {
  app: string;
  window?: string;
  target?: string;
}

/** A window as `apps` lists it. The title of a page that is not approved is withheld. */
export function windowLine(window: Window, { gate, session }: Scope): string | undefined {
  const standing = gate.windowStanding(session, window);
  if (standing === "never") return undefined;
  const { kind, id, title, url, bounds, active, minimized, modal, guest, app } = window;
  if (standing !== "allowed") return `${kind} id ${id} at ${quote(originOf(url ?? "", app) ?? "")} (not approved)`;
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

export function isOffered(app: App, { gate, session }: Scope): boolean {
  return gate.standing(session, app) !== "never";
}

/** By app id, the copy of it and the tab that a session last worked in. They stay its default, in front or not. */
const lastPlaces = new WeakMap<Session, Map<string, { instance: string; tab?: string }>>();

function lastPlace(app: App, { session }: Scope): { instance: string; tab?: string } | undefined {
  return lastPlaces.get(session)?.get(app.id);
}

export function rememberPlace({ window }: Place, scope: Scope): void {
  const tab = window.kind === "tab" ? window.id : lastPlace(window.app, scope)?.tab;
  const places = lastPlaces.get(scope.session) ?? new Map();
  lastPlaces.set(scope.session, places.set(window.app.id, { instance: instanceOf(window.app), tab }));
}

export async function runningApp(name: string, scope: Scope): Promise<App | undefined> {
  const { directory, call, trail } = scope;
  const offered = (app: App): boolean => isOffered(app, scope);
  const app = await directory.running(
    name.trim(),
    offered,
    call,
    (each) => lastPlace(each, scope)?.instance === instanceOf(each),
  );
  const { timeout, text } = trail.args;
  if (app?.traits.includes("device") && (timeout === undefined || trail.verb === "check")) {
    call.extend(DEVICE_MS + (typeof text === "string" ? text.length * DEVICE_KEYSTROKE_MS : 0));
  }
  return app;
}

/** The running app that a name means, if the gate could admit it. */
export async function findApp(name: string, scope: Scope): Promise<App> {
  const { directory, gate, session, call } = scope;
  const offered = (app: App): boolean => isOffered(app, scope);
  const app = await runningApp(name, scope);
  if (!app) {
    const lines = (await directory.all(call)).apps.filter(offered).slice(0, 30).map(appLine);
    const next = lines.length > 0 ? "Start it with open, or use one of:" : "Start it with open.";
    throw new Problem("no-app", `no running app is called ${quote(name)}`, { next, lines });
  }
  gate.screen(session, app);
  return app;
}

/** The window that a target belongs to, where the target itself says so. */
function impliedBy(target: Target | undefined, app: App, places: Place[], scope: Scope): Place | undefined {
  if (target?.kind === "point") return locateSpot(target, places, scope)?.place;
  if (target?.kind === "menu") return frontOf(places.filter(({ driver }) => driver === scope.directory.desktop));
  const entry = target?.kind === "path" ? scope.refs.lookup(target.steps[0]?.ref ?? "") : undefined;
  if (entry?.instance !== instanceOf(app)) return undefined;
  return places.find(({ window }) => window.id === entry.window && window.kind !== "popup");
}

async function chooseWindow(name: string, app: App, places: Place[], action: string, scope: Scope): Promise<Place> {
  const { gate, session, call } = scope;
  // Titles are the app's content, so even matching against them needs its approval.
  const byId = places.find(({ window }) => window.id === name);
  if (byId) return byId;
  // Matching a part of a title that is withheld would give it away, guess by guess.
  const matchable = places.filter(({ window }) => {
    const standing = gate.windowStanding(session, window);
    return standing === "allowed" || (standing === "ask" && [window.title, window.url].includes(name));
  });
  const [first, ...others] = placesNamed(matchable, name);
  if (first && others.length === 0) return first;
  await gate.admit(session, app, undefined, action, call);
  const lines = (first ? [first, ...others] : places).flatMap(({ window }) => windowLine(window, scope) ?? []);
  const next = "Give the id of one of these as window:";
  throw first
    ? new Problem("ambiguous", `${plural(others.length + 1, "window")} match ${quote(name)}`, { next, lines })
    : new Problem("no-window", `${quote(app.name)} has no window ${quote(name)}`, { next, lines });
}

export function defaultPlace(app: App, places: Place[], scope: Scope): Place | undefined {
  const front = frontOf(places);
  const last = lastPlace(app, scope);
  const tab = last?.instance === instanceOf(app) && places.find(({ window }) => window.id === last.tab);
  return (front?.window.kind === "tab" && tab) || front;
}

/** Step 1 of every call: finds the app and the window, and passes the gate. `action` completes "wants to …". */
export async function enter(address: Address, action: string, scope: Scope): Promise<Site> {
  const { directory, gate, session, call } = scope;
  const target = address.target === undefined ? undefined : parseTarget(address.target);
  const app = await findApp(address.app, scope);
  // This app may be frozen or need approval, which must not hold up the one that a batch worked in before.
  if (!scope.trail.lease.key?.startsWith(laneOf(app))) scope.trail.lease.end();
  const places = await directory.places(app, call);
  const place = address.window
    ? await chooseWindow(address.window, app, places, action, scope)
    : (impliedBy(target, app, places, scope) ?? defaultPlace(app, places, scope));
  if (!place) {
    const state = app.state ? ` (it is ${app.state})` : "";
    throw new Problem("no-window", `${quote(app.name)} has no window${state}`, { next: "Use open to get one." });
  }
  const approved = gate.shows(session, place.window);
  await gate.admit(session, app, place.window, action, call);
  scope.trail.place = place;
  rememberPlace(place, scope);
  // While the user was asked, the window may have gone on to another page.
  if (!approved) return enter(address, action, scope);
  return { app, place, places, pinned: Boolean(address.window) };
}
