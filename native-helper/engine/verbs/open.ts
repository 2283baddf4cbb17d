import { pathToFileURL } from "node:url";
import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { mention, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import type { App, OpenRequest } from "../../drivers/driver.ts";
import { factLine, judgeExpectation, judgeOpening, outcomeOf } from "../action/judge.ts";
import { act, assertionOf } from "../action/pipeline.ts";
import { type AdmittedWindow, admitWindow, rememberWindow, runningApp } from "../apps/admission.ts";
import { frontOf, type WindowHandle } from "../apps/registry.ts";
import type { CallContext, Handler } from "../context.ts";
import { awaitAssertion } from "../locate/assertions.ts";
import { natureOf, queueOf } from "../nature.ts";
import { ownTree } from "../tree/read.ts";
import type { WindowTree } from "../tree/window-tree.ts";
import { wholeWindow } from "./click.ts";
import { admitOpening, notInstalled, requestOf } from "./open-request.ts";
import { snapshotOf } from "./snapshot.ts";

const LOOK_MS = 60;
const RECENT_MS = 100;
/** How long a running app is given to show what it was asked to open. */
const SHOW_MS = 4_000;

/** Waits for the window that shows what was opened: the one the driver named, a new one, or one whose title changed. */
async function awaitWindow(
  opened: { app: App; window?: string },
  before: WindowHandle[],
  request: OpenRequest,
  context: CallContext,
): Promise<{ handle: WindowHandle; handles: WindowHandle[]; shown: boolean }> {
  const { call, registry } = context;
  for (const started = performance.now(); ; await call.sleep(LOOK_MS)) {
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
function justRead(admitted: AdmittedWindow, { record }: CallContext): WindowTree | undefined {
  const snapshot = record.observed?.at(-1)?.after;
  const tree = snapshot && performance.now() - snapshot.at < RECENT_MS ? ownTree(admitted, snapshot) : undefined;
  const usable = tree && natureOf(tree.window).traced && tree.withheld.size === 0 && !record.args.expect;
  return usable ? tree : undefined;
}

/** Adds the first snapshot, and `expect`, to what opening came to. */
async function present(
  admitted: AdmittedWindow,
  outcome: Outcome,
  args: Args<"open">,
  context: CallContext,
): Promise<Outcome> {
  const { gate, session, call } = context;
  context.record.handle = admitted.handle;
  rememberWindow(admitted.handle, context);
  try {
    await gate.admit(session, admitted.app, admitted.handle.window, "read the page that this led to", call);
  } catch (error) {
    if (!call.sent || !hasCode(error, "denied", "not-approved")) throw error;
    return { ...outcome, changes: [], evidence: [`what it shows now is withheld: ${error.message}`] };
  }
  const assertion = assertionOf(args);
  const result =
    assertion &&
    (await context.monitors.during(admitted.handle, call, (monitor) =>
      awaitAssertion(admitted, assertion, { monitor }, context),
    ));
  const reading = snapshotOf(admitted, {}, context, justRead(admitted, context)).catch(
    (error: unknown): Omit<Outcome, "status"> => {
      if (!natureOf(admitted.handle.window).mayBeBlind || !hasCode(error, "unavailable")) throw error;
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
  return outcomeOf(unmet, outcome.summary, { changes: [], evidence: shown.evidence, data });
}

async function navigate(args: Args<"open">, app: App, url: string, context: CallContext): Promise<Outcome> {
  const address = { app: args.app, window: args.window };
  let id: string | undefined;
  const outcome = await act({ ...args, expect: undefined }, "go to another page", context, async (admitted, after) => {
    id = admitted.handle.window.id;
    return {
      found: await wholeWindow(admitted, after, context, true),
      input: { kind: "navigate", url },
      summary: `went to ${quote(url)}`,
    };
  });
  const handles = await context.registry.handles(app, context.call);
  const handle = handles.find(({ window }) => window.id === (id ?? address.window));
  return handle ? present({ app, handle, handles, pinned: true }, outcome, args, context) : outcome;
}

export const open: Handler<"open"> = async (args, context) => {
  const { registry, gate, session, call, queues } = context;
  assertionOf(args);
  const running = await runningApp(args.app, context).catch((error: unknown) => {
    if (hasCode(error, "unavailable") && args.profile === "throwaway") return undefined;
    throw error;
  });
  const app = running ?? (await registry.locate(args.app.trim(), call));
  if (!app) throw await notInstalled(args.app, context);
  gate.screen(session, app);
  const request = requestOf(args, app, context);
  const what = request.url ?? request.path;
  const device = app.traits.includes("device");
  const listing = app.running ? registry.handles(app, call) : Promise.resolve([]);
  const before = await listing.catch((error: unknown): WindowHandle[] => {
    // Opening waits for a device that is booting, and wakes one that sleeps.
    if (device && hasCode(error, "unavailable")) return [];
    throw error;
  });
  const screen = device ? before[0]?.window : undefined;
  const showing = before.some(({ window }) => !window.permanent);
  if ((what === undefined || what === screen?.guest?.id) && !request.profile && showing) {
    return present(
      await admitWindow(args, "read its window", context),
      { status: "verified", summary: `${mention(app.name)} is already open` },
      args,
      context,
    );
  }
  await admitOpening(app, request, context);
  if (args.window && what !== undefined && app.traits.some((trait) => trait === "browser" || trait === "electron")) {
    return navigate(args, app, request.url ?? pathToFileURL(what).href, context);
  }
  // A link may lead elsewhere in the same app, which only the screen's content shows.
  if (screen?.guest && request.url?.includes(":") && gate.shows(session, screen)) {
    return navigate(args, app, request.url, context);
  }
  const turn = async (): Promise<Outcome> => {
    call.step(`opening ${mention(app.name)}`);
    const endInput = gate.beginInput(session, { app, title: "" });
    const opened = await registry.firstAnswer(call, (driver) => driver.open(app, request, call)).finally(endInput);
    if (!opened)
      throw new Problem("unsupported", `${mention(app.name)} cannot be opened in that way`, {
        next: "Leave out profile.",
      });
    const { handle, handles, shown } = await awaitWindow(opened, before, request, context);
    const summary = `opened ${what === undefined ? "" : `${quote(what)} in `}${mention(app.name)}`;
    const { faults = [] } = opened;
    const outcome = outcomeOf(judgeOpening(faults, shown), summary, { evidence: faults.map(factLine) });
    return present({ app: handle.window.app, handle, handles, pinned: true }, outcome, args, context);
  };
  return queues.hold(queueOf(app), call, turn, context.record.lease);
};
