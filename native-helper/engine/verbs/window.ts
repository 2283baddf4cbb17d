import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import type { Rect } from "../../../src/protocol/node.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import type { Input, Window } from "../../drivers/driver.ts";
import { STILL_RUNS } from "../action/judge.ts";
import { input as inputStep, onTheWay, type Plan, type Steps } from "../action/plan.ts";
import type { Postcondition } from "../action/postconditions.ts";
import { outcomeOf } from "../action/report.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { type Job, type Verb, type WindowAction, windowAction } from "../job.ts";
import { type ResolvedTarget, wholeWindow } from "../locate/resolve.ts";
import { EXIT_MS, EXIT_POLL_MS } from "../timing.ts";
import type { AppSnapshot } from "../tree/app-snapshot.ts";
import { stopping } from "./open-program.ts";
import { emulation, reloading } from "./window-page.ts";

type Placing = Args<"window"> & { action: keyof typeof PAST_TENSE };

const PAST_TENSE = {
  move: "moved",
  resize: "resized",
  raise: "raised",
  minimize: "minimized",
  maximize: "maximized",
  close: "closed",
  quit: "quit",
};

function boundsAsked({ action, x, y, width, height }: Placing, now: Rect | undefined): Rect {
  if (action === "move" ? (x ?? y) === undefined : (width ?? height) === undefined) {
    throw new Problem("bad-arguments", `${action} needs ${action === "move" ? "x or y" : "width or height"}`, {
      next: "Give it.",
    });
  }
  if (!now)
    throw new Problem("unsupported", "this window has no place of its own", { next: "Name the window that holds it." });
  return { x: x ?? now.x, y: y ?? now.y, width: width ?? now.width, height: height ?? now.height };
}

function postconditionOf(input: Input, { id }: Window, moving: boolean): Postcondition {
  const current = (snapshot: AppSnapshot): Window | undefined =>
    snapshot.handles.find(({ window }) => window.id === id)?.window;
  const of = (holds: (window: Window) => boolean, instead: (window: Window) => string): Postcondition => ({
    holds: (snapshot) => [current(snapshot)].map((window) => window && holds(window))[0],
    instead: (snapshot) => [current(snapshot)].map((window) => (window ? instead(window) : "it has gone"))[0] as string,
  });
  if (input.kind === "place") {
    const place = ({ x, y, width, height }: Partial<Rect> = {}): string => `at ${x},${y} size ${width}x${height}`;
    return of(
      // A window that is moved to a monitor of another scale may change its size.
      ({ bounds }) =>
        moving ? bounds?.x === input.bounds.x && bounds.y === input.bounds.y : place(bounds) === place(input.bounds),
      ({ bounds }) => `it is ${place(bounds)}`,
    );
  }
  const action = input.kind === "window" ? input.action : undefined;
  if (action === "raise")
    return of(
      ({ active, minimized }) => active === true && !minimized,
      () => "it is not in front",
    );
  if (action === "minimize")
    return of(
      ({ minimized }) => minimized === true,
      () => "it is still showing",
    );
  if (action === "maximize")
    return of(
      ({ maximized, minimized }) => maximized === true && !minimized,
      ({ bounds }) => (bounds ? `its size is ${bounds.width}x${bounds.height}` : "it does not fill the display"),
    );
  return {
    holds: (snapshot) => (action === "quit" ? snapshot.handles.length === 0 : !current(snapshot)),
    instead: () => "it is still open",
    slow: true,
  };
}

function planWindow(found: ResolvedTarget, args: Placing): Plan {
  const own = found.tree.window;
  const { action } = args;
  const input: Input =
    action === "move" || action === "resize"
      ? { kind: "place", bounds: boundsAsked(args, own.bounds) }
      : { kind: "window", action };
  const postcondition = postconditionOf(input, own, action === "move");
  const name = `${own.kind} ${quote(own.title)}`;
  if (postcondition.holds(found.snapshot)) return { found, summary: `${name} is already so` };
  return {
    found,
    input,
    postcondition,
    summary: action === "quit" ? "asked to quit" : `${PAST_TENSE[action]} ${name}`,
  };
}

/** Whether the app's process ends soon. A browser's tabs and a device's screen go with no process of this desktop's. */
async function hasExited({ app, handle }: AdmittedWindow, { registry, call }: CallContext): Promise<boolean> {
  if (handle.driver !== registry.desktop || !app.pid) return true;
  const end = performance.now() + Math.min(EXIT_MS, call.remaining() / 2);
  call.step("waiting for the app to exit");
  for (; performance.now() < end; await call.sleep(EXIT_POLL_MS)) {
    if (!(await call.race(registry.desktop.identify(app.pid, call)))) return true;
  }
  return false;
}

function placing(args: Placing): WindowAction {
  const quitting = args.action === "quit";
  const intent = `${args.action} ${quitting ? "it" : "its window"}`;
  return windowAction(args, intent, async function* (admitted, context): Steps {
    const locate = (after?: AppSnapshot): Promise<ResolvedTarget> =>
      wholeWindow(admitted, { after, frameOnly: true }, context);
    let first: ResolvedTarget | undefined;
    if (args.action === "maximize" && admitted.handle.window.minimized) {
      const raising: Placing = { ...args, action: "raise" };
      const raised = yield* inputStep(onTheWay(args), { locate, plan: (found) => planWindow(found, raising) });
      if (raised.outcome.status !== "verified") return raised.outcome;
      first = await locate(raised.observed?.after);
    }
    const { outcome } = yield* inputStep(args, { first, locate, plan: (found) => planWindow(found, args) });
    if (!quitting || outcome.status !== "verified" || (await hasExited(admitted, context))) return outcome;
    return outcomeOf(STILL_RUNS, outcome.summary, { evidence: outcome.evidence, changes: outcome.changes });
  });
}

export const window: Verb<"window"> = (args, { registry: { programs } }) => {
  const { action, app } = args;
  if (action === "emulate") return emulation(args);
  if ((args.device ?? args.colorScheme) !== undefined)
    throw new Problem("bad-arguments", "device and colorScheme go with emulate", { next: "Give that as action." });
  if (action === "reload") return reloading(args);
  const otherwise = (error: unknown): Job | undefined => {
    const program =
      action === "quit" && hasCode(error, "no-app", "no-window", "unavailable") ? programs.named(app) : undefined;
    return program?.isRunning() ? stopping(program) : undefined;
  };
  return { ...placing({ ...args, action }), otherwise };
};
