import { pathToFileURL } from "node:url";
import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { mention, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import type { App, OpenRequest } from "../../drivers/driver.ts";
import { act, assertionOf } from "../action.ts";
import { awaitAssertion } from "../condition.ts";
import { frontOf, type Place } from "../directory.ts";
import { factLine, judgeExpectation, judgeOpening, outcomeOf } from "../judge.ts";
import { laneOf, natureOf } from "../nature.ts";
import { ownView } from "../scene.ts";
import type { Handler, Scope } from "../scope.ts";
import { enter, rememberPlace, runningApp, type Site } from "../site.ts";
import type { View } from "../view.ts";
import { admitOpening, notInstalled, requestOf } from "./open-request.ts";
import { wholeWindow } from "./pointer.ts";
import { snapshotOf } from "./snapshot.ts";

const LOOK_MS = 60;
const RECENT_MS = 100;
/** How long a running app is given to show what it was asked to open. */
const SHOW_MS = 4_000;

/** Waits for the window that shows what was opened: the one the driver named, a new one, or one whose title changed. */
async function awaitWindow(
  opened: { app: App; window?: string },
  before: Place[],
  request: OpenRequest,
  scope: Scope,
): Promise<{ place: Place; places: Place[]; shown: boolean }> {
  const { call, directory } = scope;
  for (const started = performance.now(); ; await call.sleep(LOOK_MS)) {
    const places = await directory.places(opened.app, call).catch((error: unknown) => {
      if (hasCode(error, "no-app", "no-window")) return [];
      throw error;
    });
    const changed = places.filter(({ window }) => {
      if (opened.window !== undefined) return window.id === opened.window;
      const old = before.find((place) => place.window.id === window.id)?.window;
      return (
        !old ||
        old.title !== window.title ||
        old.guest?.id !== window.guest?.id ||
        (request.path !== undefined && window.title.includes(request.path))
      );
    });
    const place = frontOf(changed) ?? (performance.now() - started > SHOW_MS ? frontOf(places) : undefined);
    if (place) return { place, places, shown: changed.length > 0 };
    call.step(`waiting for a window of ${mention(opened.app.name)}`);
  }
}

/** The page as going to it has just read it, unless a prompt or a wait has come between. */
function justRead(site: Site, { trail }: Scope): View | undefined {
  const scene = trail.observed?.at(-1)?.after;
  const view = scene && performance.now() - scene.at < RECENT_MS ? ownView(site, scene) : undefined;
  const usable = view && natureOf(view.window).traced && view.withheld.size === 0 && !trail.args.expect;
  return usable ? view : undefined;
}

/** Adds the first snapshot, and `expect`, to what opening came to. */
async function present(site: Site, outcome: Outcome, args: Args<"open">, scope: Scope): Promise<Outcome> {
  const { gate, session, call } = scope;
  scope.trail.place = site.place;
  rememberPlace(site.place, scope);
  try {
    await gate.admit(session, site.app, site.place.window, "read the page that this led to", call);
  } catch (error) {
    if (!call.sent || !hasCode(error, "denied", "not-approved")) throw error;
    return { ...outcome, changes: [], evidence: [`what it shows now is withheld: ${error.message}`] };
  }
  const assertion = assertionOf(args);
  const finding =
    assertion &&
    (await scope.listeners.during(site.place, call, (listener) =>
      awaitAssertion(site, assertion, { listener }, scope),
    ));
  const snapshot = snapshotOf(site, {}, scope, justRead(site, scope)).catch(
    (error: unknown): Omit<Outcome, "status"> => {
      if (!natureOf(site.place.window).mayBeBlind || !hasCode(error, "unavailable")) throw error;
      return { summary: `a screen that cannot be read: ${error.message}`, next: error.next };
    },
  );
  const { summary, evidence = [], data, next } = await snapshot;
  const shown = {
    ...outcome,
    changes: [],
    evidence: [...(outcome.evidence ?? []), `showing ${summary}`, ...evidence],
    data,
    next: outcome.next ?? next,
  };
  // What held before is not known, since there may have been no window to look at. So `expect` can only count against.
  const unmet = judgeExpectation(assertion && finding && { assertion, heldBefore: true, finding }, false);
  if (!unmet) return shown;
  if (!call.sent) throw new Problem("not-found", `${outcome.summary}, and ${unmet.why}`, { next: "Take a snapshot." });
  return outcomeOf(unmet, outcome.summary, { changes: [], evidence: shown.evidence, data });
}

async function navigate(args: Args<"open">, app: App, url: string, scope: Scope): Promise<Outcome> {
  const address = { app: args.app, window: args.window };
  let id: string | undefined;
  const outcome = await act({ ...args, expect: undefined }, "go to another page", scope, async (site, after) => {
    id = site.place.window.id;
    return {
      found: await wholeWindow(site, after, scope, true),
      input: { kind: "navigate", url },
      deed: `went to ${quote(url)}`,
    };
  });
  const places = await scope.directory.places(app, scope.call);
  const place = places.find(({ window }) => window.id === (id ?? address.window));
  return place ? present({ app, place, places, pinned: true }, outcome, args, scope) : outcome;
}

export const open: Handler<"open"> = async (args, scope) => {
  const { directory, gate, session, call, queues } = scope;
  assertionOf(args);
  const running = await runningApp(args.app, scope).catch((error: unknown) => {
    if (hasCode(error, "unavailable") && args.profile === "throwaway") return undefined;
    throw error;
  });
  const app = running ?? (await directory.locate(args.app.trim(), call));
  if (!app) throw await notInstalled(args.app, scope);
  gate.screen(session, app);
  const request = requestOf(args, app, scope);
  const what = request.url ?? request.path;
  const device = app.traits.includes("device");
  const listing = app.running ? directory.places(app, call) : Promise.resolve([]);
  const before = await listing.catch((error: unknown): Place[] => {
    // Opening waits for a device that is booting, and wakes one that sleeps.
    if (device && hasCode(error, "unavailable")) return [];
    throw error;
  });
  const screen = device ? before[0]?.window : undefined;
  const showing = before.some(({ window }) => !window.permanent);
  if ((what === undefined || what === screen?.guest?.id) && !request.profile && showing) {
    return present(
      await enter(args, "read its window", scope),
      { status: "verified", summary: `${mention(app.name)} is already open` },
      args,
      scope,
    );
  }
  await admitOpening(app, request, scope);
  if (args.window && what !== undefined && app.traits.some((trait) => trait === "browser" || trait === "electron")) {
    return navigate(args, app, request.url ?? pathToFileURL(what).href, scope);
  }
  // A link may lead elsewhere in the same app, which only the screen's content shows.
  if (screen?.guest && request.url?.includes(":") && gate.shows(session, screen)) {
    return navigate(args, app, request.url, scope);
  }
  const turn = async (): Promise<Outcome> => {
    call.step(`opening ${mention(app.name)}`);
    const endInput = gate.beginInput(session, { app, title: "" });
    const opened = await directory.firstAnswer(call, (driver) => driver.open(app, request, call)).finally(endInput);
    if (!opened)
      throw new Problem("unsupported", `${mention(app.name)} cannot be opened in that way`, {
        next: "Leave out profile.",
      });
    const { place, places, shown } = await awaitWindow(opened, before, request, scope);
    const deed = `opened ${what === undefined ? "" : `${quote(what)} in `}${mention(app.name)}`;
    const { faults = [] } = opened;
    const outcome = outcomeOf(judgeOpening(faults, shown), deed, { evidence: faults.map(factLine) });
    return present({ app: place.window.app, place, places, pinned: true }, outcome, args, scope);
  };
  return queues.hold(laneOf(app), call, turn, scope.trail.lease);
};
