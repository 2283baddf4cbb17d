/** `set` on a drop-down list that is only drawn: opens it, clicks the option, and reads the field back. */

import { Problem } from "../../../src/protocol/errors.ts";
import { centre, contains, type Rect } from "../../../src/protocol/node.ts";
import { LOOK_FIRST } from "../../../src/protocol/result.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { input, onTheWay, type Steps } from "../action/plan.ts";
import { plainClick } from "../action/planners/click.ts";
import { outcomeOf } from "../action/report.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { type ResolvedElement, resolveControl } from "../locate/resolve.ts";
import { isDrawnMenu } from "../pixels/ocr/drawn.ts";
import { type DrawnField, findDrawnField } from "../pixels/ocr/fields.ts";
import { addDrawnNodes } from "../pixels/ocr/nodes.ts";
import { readsAs } from "../pixels/ocr/text.ts";
import type { AppSnapshot } from "../tree/app-snapshot.ts";
import { label } from "../tree/lines.ts";
import { readApp, readTree } from "../tree/read.ts";
import { clickField } from "./type-drawn.ts";

async function fieldOf(found: ResolvedElement, context: CallContext): Promise<DrawnField> {
  const field = await findDrawnField(found, context);
  if (field?.filled) return field;
  throw new Problem("unsupported", `no drop-down list can be made out at or beside ${label(found.node)}`, {
    next: "Use click, or type for a text field.",
  });
}

async function shows({ tree, filled }: DrawnField, text: string, context: CallContext): Promise<boolean> {
  const now = await readTree(tree, {}, context);
  await addDrawnNodes(now, context);
  return [...now.nodes()].some(
    ({ fromPixels, name, bounds }) =>
      fromPixels && readsAs(name, text) && contains(filled as Rect, centre(bounds as Rect)),
  );
}

async function findOption(
  admitted: AdmittedWindow,
  text: string,
  after: AppSnapshot,
  context: CallContext,
): Promise<ResolvedElement> {
  const snapshot = await readApp(admitted, { after }, context);
  const tree = snapshot.trees.find(isDrawnMenu);
  if (!tree) throw new Problem("not-found", "the field was clicked, but no list opened");
  await addDrawnNodes(tree, context);
  const options = tree.root.children;
  const node = options.find(({ name }) => name === text) ?? options.find(({ name }) => readsAs(name, text));
  if (node) return { snapshot, tree, node };
  const lines = options.map(({ name }) => quote(name));
  throw new Problem("not-found", `the open list shows no option ${quote(text)} among these`, { lines });
}

export async function* chooseDrawn(
  admitted: AdmittedWindow,
  args: Args<"set">,
  found: ResolvedElement,
  context: CallContext,
): Steps {
  const text = String(args.value);
  const first = await fieldOf(found, context);
  const locate = async (after?: AppSnapshot): Promise<DrawnField> =>
    fieldOf(await resolveControl(admitted, args.target, { after }, context), context);
  if (await shows(first, text, context)) {
    const summary = `${label(found.node)} already has that value`;
    return (yield* input(args, { first, locate, plan: () => ({ found, summary }) })).outcome;
  }
  const opened = (yield* input(onTheWay(args), { first, locate, plan: clickField })).outcome;
  if (opened.status !== "verified") return { ...opened, next: `No option was chosen. ${LOOK_FIRST}` };
  const summary = `set ${label(found.node)} to ${quote(text)}`;
  const { outcome } = yield* input(args, {
    locate: (after) => findOption(admitted, text, after ?? first.snapshot, context),
    plan: (option) => ({ ...plainClick(option), summary }),
    others: () => [found],
  });
  if (outcome.status !== "verified" || args.expect || (await shows(first, text, context))) return outcome;
  const why = "the field does not read so";
  return outcomeOf({ status: "unverified", code: "unreadable", why }, outcome.summary, { changes: outcome.changes });
}
