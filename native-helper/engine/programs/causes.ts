/** Why an action went wrong, as far as the program behind its window tells. */

import { setTimeout as delay } from "node:timers/promises";
import { type Outcome, outcomeOfError } from "../../../src/protocol/result.ts";
import { mention } from "../../../src/protocol/text.ts";
import type { App, Window } from "../../drivers/driver.ts";
import type { Fact } from "../action/facts.ts";
import type { CallContext } from "../context.ts";
import { CRASH_MS, SELF_UPDATING_MS } from "../timing.ts";
import { excerpt, type OutputLine } from "./output.ts";
import type { Program } from "./program.ts";

/** How Python, Java, .NET, Node, Rust, Go, GJS, QML, Cocoa and a shell report an error that nothing caught. */
const UNCAUGHT =
  /^Traceback \(most recent call last\)|^Exception in (?:thread|Tkinter callback)|^Unhandled exception|\bUncaught (?:exception|\w*Error)|UnhandledPromiseRejection|^thread '.*panicked at|^panic: |\bJS ERROR: |\.(?:qml|js):\d+: \w+Error: |Segmentation fault|^Aborted\b/i;

/** Lines that differ only in their numbers, such as a time, are the same message. */
function shapeOf({ text }: OutputLine): string {
  return text.replace(/\d+/g, "0");
}

/** A program's output belongs to whoever may use the program, which a page that it serves does not imply. */
export function readableProgram(window: Window, { registry: { programs }, access }: CallContext): Program | undefined {
  const program = programs.behind(window);
  return program && (program.owns(window.app) || access.appLevel(program.app) === "allowed") ? program : undefined;
}

/** What came on stderr since an input left (0 for the start), less what the program had been printing by itself just before. */
export function stderrFacts(window: Window, from: number, context: CallContext): Fact[] {
  const program = readableProgram(window, context);
  if (!program) return [];
  const recent = program.output.since(from - SELF_UPDATING_MS, "stderr");
  const noise = new Set(recent.filter(({ at, prompted }) => at < from && !prompted).map(shapeOf));
  const caused = recent.filter((line) => line.at >= from && !noise.has(shapeOf(line)));
  if (from > 0) for (const line of caused) line.prompted = true;
  // A server's error counts against an input only through the request that it fails.
  const threw = program.owns(window.app) && caused.some(({ text }) => UNCAUGHT.test(text));
  return excerpt(caused).map((what) => ({ kind: threw ? "fault" : "note", what }));
}

/** Turns the outcome of an action into `failed` if its program has ended badly since it began. */
async function withCrash(outcome: Outcome, app: App, program: Program, began: number): Promise<Outcome> {
  // Its windows go a moment before its end is reported.
  const left = outcome.changes?.some((line) => /^- .*\b(?:window|dialog)\b/.test(line));
  if (!program.exit && (outcome.status !== "verified" || left)) await Promise.race([program.exited, delay(CRASH_MS)]);
  const { exit } = program;
  if (!exit || exit.clean || exit.at < began || program.stopped) return outcome;
  // A dialog may answer Cancel with an exit code.
  if (!exit.crashed && outcome.status === "verified" && !program.output.since(began, "stderr").length) return outcome;
  const done = outcome.changes
    ? outcome.summary.replace(/, but (?:[^"]|"(?:[^"\\]|\\.)*")*$/, "")
    : `sent input to ${mention(app.name)}`;
  return {
    status: "failed",
    code: "crashed",
    summary: `${done}, but it ${exit.crashed ? "crashed" : "ended"} with ${exit.cause}`,
    evidence: program.lastWords(began),
    next: "Input was sent. Start it again with open.",
  };
}

/** Runs an action on an app. A crash outweighs whatever else was seen, and explains an error that it caused. */
export async function watchingForCrash(
  app: App,
  act: () => Promise<Outcome>,
  { registry: { programs }, call }: CallContext,
): Promise<Outcome> {
  const program = programs.owning(app);
  if (!program) return act();
  const began = performance.now();
  try {
    const outcome = await act();
    return call.sent ? await withCrash(outcome, app, program, began) : outcome;
  } catch (error) {
    const crash = call.sent && (await withCrash(outcomeOfError(error, true), app, program, began));
    if (crash && crash.code === "crashed") return crash;
    throw error;
  }
}
