import { pathToFileURL } from "node:url";
import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { mention, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import type { App, Opened, OpenRequest } from "../../drivers/driver.ts";
import { needsOfOpening } from "../../gate/opening.ts";
import { factLines, factsOf } from "../action/facts.ts";
import { FILE_NOT_SHOWN, judgeOpening } from "../action/judge.ts";
import { command, input, onTheWay, type Steps } from "../action/plan.ts";
import { outcomeOf } from "../action/report.ts";
import { runningApp } from "../apps/admission.ts";
import { frontOf, type WindowHandle } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { type Job, type Verb, type WindowAction, windowAction } from "../job.ts";
import { assertionOf } from "../locate/assertions.ts";
import { noteFile } from "../locate/file-condition.ts";
import { wholeWindow } from "../locate/resolve.ts";
import { SHOW_MS, WINDOW_POLL_MS } from "../timing.ts";
import { windowOfFile } from "./open-file.ts";
import { present } from "./open-present.ts";
import { starting } from "./open-program.ts";
import { notInstalled, requestOf, webAddressOf } from "./open-request.ts";
import { NEW_TAB, noteMadeTab, spareTab } from "./open-tab.ts";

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

/** Sends a window that is open already to another address. */
function navigation(args: Args<"open"> & { app: string }, url: string, reload?: true): WindowAction {
  return windowAction(args, "go to another page", async function* (admitted, context): Steps {
    await noteFile(args.expect, context);
    const { outcome, observed } = yield* input(onTheWay(args), {
      locate: (after) => wholeWindow(admitted, { after, frameOnly: true }, context),
      plan: (found) => ({ found, input: { kind: "navigate", url, reload }, summary: `went to ${quote(url)}` }),
    });
    const { app } = admitted;
    const handles = await context.registry.handles(app, context.call);
    const handle = handles.find(({ window }) => window.id === admitted.handle.window.id);
    if (!handle) return outcome;
    return present({ app, handle, handles, pinned: true }, outcome, args, context, observed?.after);
  });
}

async function* launch(
  app: App,
  request: OpenRequest,
  before: WindowHandle[],
  args: Args<"open">,
  context: CallContext,
): Steps {
  await noteFile(args.expect, context);
  const opened = yield* command({ kind: "launch", app, request });
  if (!opened)
    throw new Problem("unsupported", `${mention(app.name)} cannot be opened in that way`, {
      next: "Leave out profile.",
    });
  const first = await awaitWindow(opened, before, request, context);
  if (request.url && opened.window && !before.some(({ window }) => window.id === opened.window))
    noteMadeTab(first.handle, context.session);
  if (!app.running || request.profile === "throwaway") context.access.noteLaunched(first.handle.window.app);
  // A browser's window is called after the page, and not after its file.
  const native = first.handle.driver === context.registry.desktop && !app.traits.includes("browser");
  const file = native ? request.path : undefined;
  const showing = file === undefined ? undefined : await windowOfFile(first.handle.window.app, file, context);
  const { handle, handles } = showing ?? first;
  const what = request.url ?? request.path;
  const summary = `opened ${what === undefined ? "" : `${quote(what)} in `}${mention(app.name)}`;
  const facts = factsOf(opened.measurements ?? [], what === undefined ? undefined : { kind: "navigate", url: what });
  const faults = facts.filter(({ kind }) => kind === "fault");
  const verdict = file && !showing ? FILE_NOT_SHOWN : judgeOpening(faults, first.shown || showing !== undefined);
  const outcome = outcomeOf(verdict, summary, { evidence: factLines(facts) });
  return present({ app: handle.window.app, handle, handles, pinned: true }, outcome, args, context);
}

/** The running app that the call names, or else the installed one. */
async function appToOpen({ app: name, profile }: Args<"open"> & { app: string }, context: CallContext): Promise<App> {
  const running = await runningApp(name, context).catch((error: unknown) => {
    if (hasCode(error, "unavailable") && profile === "throwaway") return undefined;
    throw error;
  });
  const usable = running && (!context.access.onlyStarted || context.access.isOffered(running)) ? running : undefined;
  const app = usable ?? (await context.registry.locate(name.trim(), context.call));
  if (!app) throw await notInstalled(name, context);
  context.access.requireOffered(app);
  return app;
}

async function opening(given: Args<"open"> & { app: string }, context: CallContext): Promise<Job> {
  const wantsNewTab = given.window === NEW_TAB;
  const args = wantsNewTab ? { ...given, window: undefined } : given;
  const { registry, access, session, call } = context;
  const app = await appToOpen(args, context);
  const request = { ...requestOf(args, app, access), outlivesClients: session.role !== "agent" };
  // A browser that is started in the usual way shows the user's own profile.
  if (access.onlyStarted && !app.running && app.traits.includes("browser")) request.profile = "throwaway";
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
  const job: Job = { kind: "app-action", app, intent, needs, steps: () => launch(app, request, before, args, context) };
  const { url } = request;
  const spare = url && !wantsNewTab && !request.profile ? spareTab(url, before, context) : undefined;
  if (!url || !spare) return job;
  // The tab may have closed since, or show a dialog.
  const otherwise = (error: unknown): Job | undefined =>
    hasCode(error, "no-window", "covered", "stale") ? job : undefined;
  // A browser loads nothing when it is sent to the fragment that it is at.
  const reload = (url === spare.window.url && url.includes("#")) || undefined;
  return { ...navigation({ ...args, window: spare.window.id }, url, reload), needs, otherwise };
}

/** Starts a server, and opens its page in a browser once it answers. */
async function serving(args: Args<"open"> & { app: string }, url: string, context: CallContext): Promise<Job> {
  const page = await opening({ ...args, window: NEW_TAB }, context);
  if (page.kind !== "app-action") {
    throw new Problem("bad-arguments", `${mention(args.app)} cannot show ${quote(url)}`, { next: "Name a browser." });
  }
  const server = starting({ ...args, profile: undefined, expect: undefined }, url, context);
  return {
    ...page,
    needs: [...(server.needs ?? []), ...(page.needs ?? [])],
    async *steps(app: App | undefined): Steps {
      const started = yield* server.steps(undefined);
      if (started.status !== "verified") return started;
      const opened = yield* page.steps(app);
      return { ...opened, evidence: [started.summary, ...(opened.evidence ?? [])] };
    },
  };
}

export const open: Verb<"open"> = (args, context) => {
  const { app, command: words, cwd, env } = args;
  assertionOf(args);
  if (words) {
    const url = args.url === undefined ? undefined : webAddressOf(args.url);
    return app && url ? serving({ ...args, app }, url, context) : starting(args, url, context);
  }
  if (app === undefined || cwd !== undefined || env !== undefined) {
    throw new Problem("bad-arguments", app === undefined ? "app is missing" : "cwd and env go with command", {
      next: "Give app to open an installed app, or command to start a program.",
    });
  }
  return opening({ ...args, app }, context);
};
