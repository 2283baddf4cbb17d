/** Typing into a field that is only drawn and shows some text: that is selected first, as a person would do it. */

import { Problem } from "../../../src/protocol/errors.ts";
import { parseKeys } from "../../../src/protocol/keys.ts";
import { LOOK_FIRST } from "../../../src/protocol/result.ts";
import { isOpening } from "../action/noise/changes.ts";
import { type ActionArgs, input, onTheWay, type Plan, type Step, type StepResult } from "../action/plan.ts";
import { plainClick } from "../action/planners/click.ts";
import { outcomeOf } from "../action/report.ts";
import { isBeside } from "../action/route.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import type { DrawnField } from "../pixels/ocr/fields.ts";
import type { AppSnapshot } from "../tree/app-snapshot.ts";
import { readApp } from "../tree/read.ts";

/** Select All has other keys in each toolkit, but these are the same in all. */
const [TO_END, SELECT_TO_START] =
  process.platform === "darwin" ? ["cmd+right", "cmd+shift+left"] : ["end", "shift+home"];

/** The gate judges what is pressed, and that is not the field's label. */
export function clickField(found: DrawnField): Plan {
  return plainClick(isBeside(found) ? { ...found, node: undefined } : found);
}

export interface Typing {
  first: DrawnField;
  locate(after: AppSnapshot | undefined): Promise<DrawnField>;
  plan(found: DrawnField): Plan;
}

/** Yields the typing, after whatever a drawn field that holds text needs first. */
export async function* typeInto(
  admitted: AdmittedWindow,
  args: ActionArgs,
  typing: Typing,
  append: boolean,
  context: CallContext,
): AsyncGenerator<Step, StepResult, unknown> {
  const { first, locate } = typing;
  const { filled } = first;
  const plan = filled && typing.plan(first);
  if (plan?.input?.kind !== "type") return yield* input(args, typing);
  const { text } = plan.input;
  const clicked = yield* input(onTheWay(args), { first, locate, plan: clickField });
  if (clicked.outcome.status === "failed" || clicked.observed?.changes.some(isOpening)) {
    const why = "that is no plain text field, so nothing was typed";
    const outcome = outcomeOf({ status: "failed", code: "mismatch", why }, clicked.plan.summary, {
      changes: clicked.outcome.changes,
    });
    return { plan: clicked.plan, outcome: { ...outcome, next: LOOK_FIRST } };
  }
  const inWindow = async (after: AppSnapshot | undefined): Promise<DrawnField> => {
    const snapshot = await readApp(admitted, { after: after ?? first.snapshot }, context);
    const tree = snapshot.trees.find(({ window }) => window.id === first.tree.window.id);
    if (!tree) throw new Problem("no-window", "the window has closed");
    return { snapshot, tree, filled: append ? undefined : filled };
  };
  const keys = append ? [TO_END] : [TO_END, SELECT_TO_START, ...(text === "" ? ["backspace"] : [])];
  const pressed = yield* input(onTheWay(args), {
    locate: inWindow,
    plan: (found) => ({ found, input: { kind: "press", chords: keys.flatMap(parseKeys) }, summary: plan.summary }),
  });
  if (text === "") return { ...pressed, plan };
  return yield* input(args, {
    locate: inWindow,
    plan: (found) => ({
      ...plan,
      found,
      input: { kind: "type", text, mode: "keys" },
      followUp: plan.followUp && { ...plan.followUp, input: { kind: "submit" } },
    }),
  });
}
