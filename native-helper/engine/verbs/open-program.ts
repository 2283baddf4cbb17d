/** `open` with a command. */

import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { mention, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { freePort, isListening, localPortOf } from "../../drivers/common/ports.ts";
import { commandKey } from "../../gate/commands.ts";
import { factLine, hasFault } from "../action/facts.ts";
import { judgeOpening } from "../action/judge.ts";
import { type ActionOutcome, command, type Steps } from "../action/plan.ts";
import { outcomeOf } from "../action/report.ts";
import type { CallContext } from "../context.ts";
import type { AppAction } from "../job.ts";
import { assertionOf, describeAssertion } from "../locate/assertions.ts";
import { noteFile } from "../locate/file-condition.ts";
import { evaluateWindowless, needsWindow } from "../locate/windowless.ts";
import { stderrFacts } from "../programs/causes.ts";
import { excerpt } from "../programs/output.ts";
import { appFor, type Program } from "../programs/program.ts";
import type { StartRequest } from "../programs/programs.ts";
import { awaitReadiness, desktopApps, type Readiness } from "../programs/readiness.ts";
import { CRASH_MS } from "../timing.ts";
import { needsOfStarting, startRequestOf, withDebuggingPort } from "./open-command.ts";
import { present } from "./open-present.ts";

const TAIL_LINES = 6;

function failedStart(summary: string, evidence: string[] = []): Outcome {
  return { status: "failed", code: "start-failed", summary, evidence, next: "Put that right, and open it again." };
}

function endedBadly(program: Program, started: string): Outcome | undefined {
  const { exit } = program;
  return exit && !exit.clean
    ? failedStart(`${started}, but it ended with ${exit.cause}`, program.lastWords())
    : undefined;
}

/** What a program with no window has come to. */
function withoutWindow(program: Program, ready: Readiness, started: string, args: Args<"open">): Outcome {
  const evidence = excerpt(program.output.lines.slice(-TAIL_LINES));
  const assertion = assertionOf(args);
  if (ready.kind === "expected" && assertion)
    return { status: "verified", summary: `${started}, and ${describeAssertion(assertion)}`, evidence };
  if (ready.kind === "serving" && !assertion)
    return { status: "verified", summary: `${started}, and ${quote(ready.url)} answers` };
  const state = program.exit ? "it ran to its end" : "it is still running";
  if (assertion) {
    const summary = `${started}, and ${state}, but it does not hold that ${describeAssertion(assertion)}`;
    return { status: "failed", code: "expect-not-met", summary, evidence };
  }
  const missing = args.url ? `${quote(args.url)} does not answer` : "it has no window";
  if (program.exit) {
    return args.url
      ? failedStart(`${started}, but ${state} and ${missing}`, evidence)
      : { status: "ok", summary: `${started}, and ${state} with exit code 0 and no window`, evidence };
  }
  return {
    status: "unverified",
    code: "still-running",
    summary: `${started}, but so far ${missing}`,
    evidence,
    next: "It is still running. Wait with check and a timeout, or read logs, giving the command as app.",
  };
}

async function withWindow(
  program: Program,
  { handle, handles }: Readiness & { kind: "window" },
  started: string,
  args: Args<"open">,
  context: CallContext,
): Promise<ActionOutcome> {
  const { app } = handle.window;
  const facts = stderrFacts(handle.window, 0, context);
  const faults = hasFault(facts) ? facts : [];
  const outcome = outcomeOf(judgeOpening(faults, true), `${started} as the app ${mention(app.name)}`, {
    evidence: faults.map(factLine),
  });
  try {
    const shown = await present({ app, handle, handles, pinned: true }, outcome, args, context);
    return endedBadly(program, started) ?? shown;
  } catch (error) {
    await Promise.race([program.exited, context.call.sleep(CRASH_MS)]);
    const ended = endedBadly(program, started);
    if (ended) return ended;
    throw error;
  }
}

async function* start(request: StartRequest, url: string | undefined, args: Args<"open">, context: CallContext): Steps {
  const {
    registry: { programs },
    access,
    call,
  } = context;
  const port = localPortOf(url);
  const earlier = programs.copyOf(request.line);
  if (port && !earlier && (await isListening(port))) {
    throw new Problem("unavailable", `another program answers at ${quote(url ?? "")} already`, {
      next: "Leave out command to use that one, or give another port.",
    });
  }
  const debuggingPort = args.profile === "debug" ? await freePort() : undefined;
  const assertion = assertionOf(args);
  await noteFile(assertion, context);
  const before = await desktopApps(context);
  const started = `${earlier ? "restarted" : "started"} ${quote(appFor(request.line).name)}`;
  let program: Program;
  try {
    program = yield* command({
      kind: "start",
      request: debuggingPort ? withDebuggingPort(request, debuggingPort) : request,
    });
  } catch (error) {
    if (call.sent && hasCode(error, "bad-file")) return failedStart(error.message);
    throw error;
  }
  for (const old of access.programs) if (commandKey(old.line) === commandKey(program.line)) access.programs.delete(old);
  access.programs.add(program);
  const holds =
    assertion &&
    (async (): Promise<boolean> => {
      // That something is absent is known only once the program has ended.
      if (needsWindow(assertion) || (assertion.absent && !program.exit)) return false;
      return (await evaluateWindowless(assertion, program, context)).holds;
    });
  const ready = await awaitReadiness(program, { url, debuggingPort, name: args.app, before, holds }, context);
  if (ready.kind === "window") return withWindow(program, ready, started, args, context);
  return endedBadly(program, started) ?? withoutWindow(program, ready, started, args);
}

/** `url` is the address that the program is to serve. */
export function starting(args: Args<"open">, url: string | undefined, context: CallContext): AppAction {
  if (url !== undefined && localPortOf(url) === undefined) {
    throw new Problem("bad-arguments", "with command, url is the address that the program serves on this computer", {
      next: "Give one such as http://localhost:5173.",
    });
  }
  if (args.profile === "throwaway" || args.window !== undefined) {
    throw new Problem("bad-arguments", `${args.window ? "window" : "a throwaway profile"} does not go with a command`, {
      next: "Leave it out.",
    });
  }
  const request = startRequestOf(args, context.access);
  return {
    kind: "app-action",
    app: appFor(request.line),
    intent: "start it",
    needs: needsOfStarting(request, args.profile === "debug"),
    steps: () => start(request, url, args, context),
  };
}

/** `window quit` for a program that has no window to ask. */
export function stopping(program: Program): AppAction {
  return {
    kind: "app-action",
    app: program.app,
    intent: "end it",
    async *steps(): Steps {
      yield* command({ kind: "stop", program });
      const summary = `ended ${quote(program.app.name)}`;
      return { status: "verified", summary, evidence: [`it ended with ${program.exit?.cause}`] };
    },
  };
}
