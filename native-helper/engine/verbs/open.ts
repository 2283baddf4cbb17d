import { pathToFileURL } from "node:url";
import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { mention, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import type { App, Opened, OpenRequest } from "../../drivers/driver.ts";
import { needsOfOpening } from "../../gate/opening.ts";
import { factLine, factsOf } from "../action/facts.ts";
import { judgeExpectation, judgeOpening } from "../action/judge.ts";
import { type ActionOutcome, command, input, onTheWay, type Steps } from "../action/plan.ts";
import { outcomeOf } from "../action/report.ts";
import { rememberWindow, runningApp } from "../apps/admission.ts";
import { type AdmittedWindow, frontOf, type WindowHandle } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { type Verb, type WindowAction, windowAction } from "../job.ts";
import { assertionOf, awaitAssertion } from "../locate/assertions.ts";
import { wholeWindow } from "../locate/resolve.ts";
import { RECENT_MS, SHOW_MS, WINDOW_POLL_MS } from "../timing.ts";
import { type AppSnapshot, ownTree } from "../tree/app-snapshot.ts";
import type { WindowTree } from "../tree/window-tree.ts";
import { notInstalled, requestOf } from "./open-request.ts";
import { snapshotOf } from "./snapshot.ts";

/** Waits for the window that shows what was opened: the one the driver named, a new one, or one whose title changed. */
async function awaitWindow(
  opened: Opened,
  before: WindowHandle[],
  request: OpenRequest,
  context: CallContext,
): Promise<{ handle: WindowHandle; handles: WindowHandle[]; shown: boolean }> {
  const { call, registry } = context;
  for (const started = performance.now(); ; await call.sleep(WINDOW_POLL_MS)) {
    const handles = await registry.handles(opened.app, call).catch((error: unknown) => {
      if (hasCode(error, "no-app", "no-window")) return [];
      throw error;
    });
    const changed = handles.filter(({ window }) => {
      if (opened.window !== undefined) return window.id === opened.window;
      const old = before.find((handle) => handle.window.id === window.id)?.window;
      return (
        !old ||
        old.title !== window.title ||
        old.guest?.id !== window.guest?.id ||
        (request.path !== undefined && window.title.includes(request.path))
      );
    });
    const handle = frontOf(changed) ?? (performance.now() - started > SHOW_MS ? frontOf(handles) : undefined);
    if (handle) return { handle, handles, shown: changed.length > 0 };
    call.step(`waiting for a window of ${mention(opened.app.name)}`);
  }
}

/** The page as going to it has just read it, unless a prompt or a wait has come between. */
function justRead(admitted: AdmittedWindow, latest: AppSnapshot | undefined): WindowTree | undefined {
  const tree = latest && performance.now() - latest.at < RECENT_MS ? ownTree(admitted, latest) : undefined;
  return tree?.driver.capabilities.tracesEffects && tree.withheld.size === 0 ? tree : undefined;
}

/** Adds the first snapshot, and `expect`, to what opening came to. */
async function present(
  admitted: AdmittedWindow,
  opened: Outcome,
  args: Args<"open">,
  context: CallContext,
  latest?: AppSnapshot,
): Promise<ActionOutcome> {
  const { call } = context;
  const { app, handle } = admitted;
  const outcome = { ...opened, handle };
  rememberWindow(handle, context);
  try {
    await context.approve(
      { kind: "access", app, shown: handle.window, action: "read the page that this led to" },
      call,
    );
  } catch (error) {
    if (!call.sent || !hasCode(error, "denied", "not-approved")) throw error;
    return { ...outcome, changes: [], evidence: [`what it shows now is withheld: ${error.message}`] };
  }
  const assertion = assertionOf(args);
  const result = assertion && (await awaitAssertion(admitted, assertion, {}, context));
  const reading = snapshotOf(admitted, {}, context, assertion ? undefined : justRead(admitted, latest)).catch(
    (error: unknown): Omit<Outcome, "status"> => {
      if (!handle.driver.capabilities.treeMayBeMissing || !hasCode(error, "unavailable")) throw error;
      return { summary: `a screen that cannot be read: ${error.message}`, next: error.next };
    },
  );
  const { summary, evidence = [], data, next } = await reading;
  const shown = {
    ...outcome,
    changes: [],
    evidence: [...(outcome.evidence ?? []), `showing ${summary}`, ...evidence],
    data,
    next: outcome.next ?? next,
  };
  // What held before is not known, since there may have been no window to look at. So `expect` can only count against.
  const unmet = judgeExpectation(assertion && result && { assertion, heldBefore: true, result }, false);
  if (!unmet) return shown;
  if (!call.sent) throw new Problem("not-found", `${outcome.summary}, and ${unmet.why}`, { next: "Take a snapshot." });
  return { ...outcomeOf(unmet, outcome.summary, { changes: [], evidence: shown.evidence, data }), handle };
}

/** Sends a window that is open already to another address. */
function navigation(args: Args<"open">, url: string): WindowAction {
  return windowAction(args, "go to another page", async function* (admitted, context): Steps {
    const { outcome, observed } = yield* input(onTheWay(args), {
      locate: (after) => wholeWindow(admitted, { after, frameOnly: true }, context),
      plan: (found) => ({ found, input: { kind: "navigate", url }, summary: `went to ${quote(url)}` }),
    });
    const { app } = admitted;
    const handles = await context.registry.handles(app, context.call);
    const handle = handles.find(({ window }) => window.id === admitted.handle.window.id);
    return handle ? present({ app, handle, handles, pinned: true }, outcome, args, context, observed?.after) : outcome;
  });
}

async function* launch(
  app: App,
  request: OpenRequest,
  before: WindowHandle[],
  args: Args<"open">,
  context: CallContext,
): Steps {
  const opened = yield* command({ kind: "launch", app, request });
  if (!opened)
    throw new Problem("unsupported", `${mention(app.name)} cannot be opened in that way`, {
      next: "Leave out profile.",
    });
  const { handle, handles, shown } = await awaitWindow(opened, before, request, context);
  const what = request.url ?? request.path;
  const summary = `opened ${what === undefined ? "" : `${quote(what)} in `}${mention(app.name)}`;
  const faults = factsOf(opened.measurements ?? []).filter(({ kind }) => kind === "fault");
  const outcome = outcomeOf(judgeOpening(faults, shown), summary, { evidence: faults.map(factLine) });
  return present({ app: handle.window.app, handle, handles, pinned: true }, outcome, args, context);
}

/** The running app that the call names, or else the installed one. */
async function appToOpen({ app: name, profile }: Args<"open">, context: CallContext): Promise<App> {
  const running = await runningApp(name, context).catch((error: unknown) => {
    if (hasCode(error, "unavailable") && profile === "throwaway") return undefined;
    throw error;
  });
  const app = running ?? (await context.registry.locate(name.trim(), context.call));
  if (!app) throw await notInstalled(name, context);
  context.access.requireOffered(app);
  return app;
}

export const open: Verb<"open"> = async (args, context) => {
  const { registry, access, session, call } = context;
  assertionOf(args);
  const app = await appToOpen(args, context);
  const request = { ...requestOf(args, app, access), outlivesClients: session.role !== "agent" };
  const what = request.url ?? request.path;
  const listing = app.running ? registry.handles(app, call) : Promise.resolve([]);
  const before = await listing.catch((error: unknown): WindowHandle[] => {
    // Opening waits for a device that is booting, and wakes one that sleeps.
    if (app.traits.includes("device") && hasCode(error, "unavailable")) return [];
    throw error;
  });
  const front = before[0]?.window;
  const showing = before.some(({ window }) => !window.permanent);
  if ((what === undefined || what === front?.guest?.id) && !request.profile && showing) {
    const outcome: Outcome = { status: "verified", summary: `${mention(app.name)} is already open` };
    return {
      kind: "window-read",
      window: args,
      intent: "read its window",
      read: (admitted) => present(admitted, outcome, args, context),
    };
  }
  const intent = app.running ? "open something in it" : "start it";
  const needs = needsOfOpening(app, request, intent);
  if (args.window && what !== undefined && app.traits.some((trait) => trait === "browser" || trait === "electron"))
    return { ...navigation(args, request.url ?? pathToFileURL(what).href), needs };
  // A link may lead elsewhere in the app that a device shows, which only the screen's content tells.
  if (front?.guest && request.url?.includes(":") && access.windowLevel(front) === "allowed")
    return { ...navigation(args, request.url), needs };
  return { kind: "app-action", app, intent, needs, steps: () => launch(app, request, before, args, context) };
};
