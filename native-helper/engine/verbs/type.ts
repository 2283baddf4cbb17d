import { Problem } from "../../../src/protocol/errors.ts";
import { LOOK_FIRST } from "../../../src/protocol/result.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { input, type Plan, type Steps } from "../action/plan.ts";
import { isClosedCell } from "../action/planners/cell.ts";
import { isDone, planTyping, takesText } from "../action/planners/typing.ts";
import { asOneChange, withEarlierChanges } from "../action/report.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { type Verb, windowAction } from "../job.ts";
import { findCurrentCell } from "../locate/current-cell.ts";
import { isControl } from "../locate/match.ts";
import { nameOf, type ResolvedTarget, resolve, wholeWindow } from "../locate/resolve.ts";
import { fieldOfRow } from "../locate/row-field.ts";
import { type DrawnField, isDrawnField, requireDrawnField } from "../pixels/ocr/fields.ts";
import { type AppSnapshot, findByKey } from "../tree/app-snapshot.ts";
import { label } from "../tree/lines.ts";
import { readApp } from "../tree/read.ts";
import type { Refs } from "../tree/refs.ts";
import { editCell } from "./type-cell.ts";
import { type Typing, typeInto } from "./type-drawn.ts";

async function findField(
  admitted: AdmittedWindow,
  { target, mode, foreground }: Args<"type">,
  after: AppSnapshot | undefined,
  context: CallContext,
): Promise<ResolvedTarget> {
  if (target !== undefined)
    return fieldOfRow(await resolve(admitted, target, { after, prefer: takesText, presses: true }, context), takesText);
  const found = await wholeWindow(admitted, { after }, context);
  if (found.snapshot.blind) {
    throw new Problem("unavailable", "the screen cannot be read, so it is not known where the text would go", {
      next: "Take a snapshot to learn why.",
    });
  }
  const node = found.tree.focused();
  if (node?.editable || node?.role === "terminal" || node?.role === "canvas") return { ...found, node };
  const cell = await findCurrentCell(admitted, found, context);
  if (cell) return cell;
  const fields = [...found.tree.nodes()].filter(
    (each) => each.editable && !each.readonly && !each.disabled && !each.offscreen,
  );
  // A window in the background may not say where its focus is. With one field, that is not in doubt.
  // An app's canvas may be a document that has the focus instead.
  const { freeformControls } = found.tree.driver.capabilities;
  const canvases = [...found.tree.nodes()].filter(({ role }) => role === "canvas" && !freeformControls);
  if (fields.length === 1 && canvases.length === 0 && !node) return { ...found, node: fields[0] };
  if (fields.length === 0 && ![...found.tree.nodes()].some(isControl)) return found;
  // The focus may be on something that the app only draws. That shows once its window is active, before any key is sent.
  if (mode === "keys" && foreground && !node && !freeformControls) return found;
  const choices = [...fields.slice(0, 8), ...canvases.slice(0, 4)];
  throw new Problem("not-found", "no text field has the focus", {
    next: choices.length > 0 ? "Give a target, such as:" : "None is in view: open one first.",
    lines: choices.map((field) => `${label(field)} ${context.refs.of(field, found.tree)}`),
  });
}

/** Only `mode: keys` goes to wherever the caret is in a field that is only drawn. */
async function withDrawnField(
  found: ResolvedTarget,
  { mode }: Args<"type">,
  context: CallContext,
): Promise<DrawnField> {
  return mode !== "keys" && isDrawnField(found) ? requireDrawnField(found, context) : found;
}

function planType(found: ResolvedTarget, args: Args<"type">, refs: Refs): Plan {
  const plan = planTyping(found, args.text, args.mode, refs);
  const { node } = plan.found;
  const text = args.mode === "append" ? (node?.value ?? "") + args.text : args.text;
  // A cell takes its text with Enter anyway.
  const followUp: Plan["followUp"] =
    args.submit && !node?.sheetCell && !node?.opensEditor ? { input: { kind: "submit", node }, text } : undefined;
  return isDone(plan)
    ? { ...plan, followUp, input: undefined, summary: `${nameOf(plan.found)} already holds that text` }
    : { ...plan, followUp };
}

/** The field that was typed into, as it is now. */
async function findAgain(
  admitted: AdmittedWindow,
  { found, summary }: Plan,
  after: AppSnapshot | undefined,
  context: CallContext,
): Promise<ResolvedTarget> {
  const { node, tree } = found;
  const snapshot = await readApp(
    admitted,
    { after: after ?? found.snapshot, seek: node && { keys: [node.key] } },
    context,
  );
  const now = node && !node.fromPixels ? findByKey(snapshot, node.key) : { tree };
  if (!now) throw new Problem("stale", `${summary}, but the field went before it could be submitted`);
  return { ...now, snapshot };
}

async function* typeAndSubmit(admitted: AdmittedWindow, args: Args<"type">, context: CallContext): Steps {
  const locate = async (after?: AppSnapshot): Promise<DrawnField> =>
    withDrawnField(await findField(admitted, args, after, context), args, context);
  const first = await locate();
  if (args.mode !== "keys" && first.node && isClosedCell(first)) {
    const entry = { cell: { ...first, node: first.node }, text: args.text, append: args.mode === "append" };
    return yield* editCell(admitted, args, entry, context);
  }
  const typing: Typing = { first, locate, plan: (found) => planType(found, args, context.refs) };
  const entered = yield* typeInto(admitted, args, typing, args.mode === "append", context);
  const { outcome: typed, plan } = entered;
  if (!plan.followUp) return typed;
  // Text that is known to be wrong is never submitted. Text that cannot be read back, such as a password, is.
  const unreadable = typed.status === "unverified" && (plan.found.node?.password || !plan.postcondition);
  if (typed.status !== "verified" && !unreadable) return { ...typed, next: `It was not submitted. ${LOOK_FIRST}` };
  const submission = yield* input(args, {
    locate: (after) => findAgain(admitted, plan, after, context),
    plan: (found) => ({
      found,
      input: { kind: "submit", node: found.node },
      summary: plan.input ? `${plan.summary} and submitted it` : `submitted the text that ${nameOf(plan.found)} held`,
      secret: plan.secret,
    }),
  });
  const net = asOneChange([entered, submission], submission.outcome, context);
  // What was read from pixels is in no tree, and a field that only emptied itself again has no net change.
  const isTold = net.changes?.length && plan.postcondition && !plan.found.node?.fromPixels;
  return isTold ? net : withEarlierChanges(submission.outcome, typed);
}

export const type: Verb<"type"> = (args) => ({
  ...windowAction(args, "type in it", (admitted, context) => typeAndSubmit(admitted, args, context)),
  secret: true,
});
