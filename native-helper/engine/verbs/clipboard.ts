import type { Outcome } from "../../../src/protocol/result.ts";
import { plural } from "../../../src/protocol/text.ts";
import { READ_CLIPBOARD } from "../../gate/needs.ts";
import { command, type Steps } from "../action/plan.ts";
import { outcomeOf } from "../action/report.ts";
import type { CallContext } from "../context.ts";
import type { Verb } from "../job.ts";
import { textOutcome } from "../tree/outline.ts";

async function read({ registry, call }: CallContext): Promise<string> {
  call.step("reading the clipboard");
  return call.race(registry.desktop.readClipboard(call));
}

async function* write(text: string, context: CallContext): Steps {
  yield* command({ kind: "copy", text });
  context.session.copied = text;
  const summary = `put ${plural(text.length, "character")} on the clipboard`;
  return (await read(context)) === text
    ? { status: "verified", summary, evidence: ["read back as written"] }
    : outcomeOf({ status: "failed", code: "mismatch", why: "it holds something else" }, summary, {});
}

export const clipboard: Verb<"clipboard"> = ({ text }, context) => {
  const intent = "use the clipboard";
  // Writing gives nothing away.
  if (text !== undefined)
    return { kind: "app-action", intent, use: () => undefined, steps: () => write(text, context) };
  const show = (held: string): Outcome => ({
    status: "ok",
    summary: `the clipboard holds ${plural(held.length, "character")}`,
    ...textOutcome(held),
  });
  return { kind: "app-read", intent, use: () => READ_CLIPBOARD, read: () => read(context).then(show) };
};
