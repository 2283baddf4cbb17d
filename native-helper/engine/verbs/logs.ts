import { Problem } from "../../../src/protocol/errors.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { mention, plural, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import type { Log } from "../../drivers/common/logs.ts";
import type { App } from "../../drivers/driver.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import type { Verb } from "../job.ts";
import { logLines } from "../logs/lines.ts";
import { readableProgram } from "../programs/causes.ts";
import { hasWindow } from "./check-app.ts";

/** One answer from each source, which is undefined if it keeps no log for this app. */
function askSources(
  { handle: { window, driver } }: AdmittedWindow,
  { kind }: Args<"logs">,
  context: CallContext,
): Promise<(Log | undefined)[]> {
  const { call } = context;
  const output = !kind || kind === "output" ? readableProgram(window, context)?.log() : undefined;
  return call.race(Promise.all([driver.logs?.(window, kind, call), output]));
}

function present(app: App, answers: (Log | undefined)[], { kind, find }: Args<"logs">, context: CallContext): Outcome {
  const kept = answers.filter((log) => log !== undefined);
  if (kept.length === 0) {
    throw new Problem("unsupported", `no ${kind ? `${kind} ` : ""}log is kept for ${mention(app.name)}`, {
      next: "A page has a console and a network log once its browser or app can be debugged, and a program has its output if open has started it.",
    });
  }
  const all = kept.flatMap(({ entries }) => entries).filter((entry) => !kind || entry.kind === kind);
  const approved = all.filter(({ page }) => context.access.pageLevel(app, page) === "allowed");
  const { lines, matching } = logLines(approved, context.passwords, find);
  const holding = find ? ` holding ${quote(find)}` : "";
  return {
    status: "ok",
    summary: `${plural(matching, "line")}${holding} in the log of ${mention(app.name)}`,
    evidence: [
      ...kept.flatMap(({ gaps }) => gaps ?? []),
      ...(approved.length < all.length ? ["what frames of sites that are not approved have logged is withheld"] : []),
    ],
    data: { lines },
    next:
      lines.length < matching
        ? `Only ${lines.length} are shown, errors and the newest first. Use kind or find.`
        : undefined,
  };
}

export const logs: Verb<"logs"> = async (args, context) => {
  const program = context.registry.programs.named(args.app);
  if (program && !(await hasWindow(args.app, context))) {
    const { app } = program;
    return {
      kind: "app-read",
      app,
      intent: "read its output",
      read: async () => present(app, [program.log()], args, context),
    };
  }
  return {
    kind: "window-read",
    window: args,
    intent: "read its log",
    read: async (admitted) => {
      context.call.step("reading the log");
      return present(admitted.app, await askSources(admitted, args, context), args, context);
    },
  };
};
