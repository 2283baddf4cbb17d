import { Problem } from "../../../src/protocol/errors.ts";
import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { CHOOSERS, DATA_CELLS, FIELDS, SELECTABLE, SWITCHES } from "../../../src/protocol/roles.ts";
import { fold, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import type { Input } from "../../drivers/driver.ts";
import { type InputPlan, input, onTheWay, type Plan, type Steps } from "../action/plan.ts";
import { isClosedCell } from "../action/planners/cell.ts";
import { choicePostcondition, opensList, optionsIn, optionText, pick } from "../action/planners/choice.ts";
import { planRating, radioAfter } from "../action/planners/radios.ts";
import { planFolding, planSelection, planToggle } from "../action/planners/states.ts";
import { fieldAfter, isDone, planTyping } from "../action/planners/typing.ts";
import { statePostcondition } from "../action/postconditions.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { type Verb, windowAction } from "../job.ts";
import { findAgain } from "../locate/again.ts";
import { asNumber } from "../locate/assertions.ts";
import { isControl } from "../locate/match.ts";
import { type ResolvedElement, type ResolvedTarget, resolveControl } from "../locate/resolve.ts";
import { fieldOfRow } from "../locate/row-field.ts";
import type { AppSnapshot } from "../tree/app-snapshot.ts";
import { label, valueText } from "../tree/lines.ts";
import { existingPath } from "./paths.ts";
import { tickCell } from "./set-cell-tick.ts";
import { chooseByClicking } from "./set-choice.ts";
import { datePartsOf, setDate } from "./set-date.ts";
import { chooseDrawn } from "./set-drawn.ts";
import { chooseFile, isFileDialogCall } from "./set-file.ts";
import { chooseByTyping } from "./set-suggestion.ts";
import { editCell } from "./type-cell.ts";

type Value = Args<"set">["value"];

function planNumber(found: ResolvedTarget, node: UiNode, value: Value): InputPlan {
  const number = asNumber(value);
  const { min = Number.NEGATIVE_INFINITY, max = Number.POSITIVE_INFINITY } = node.range ?? {};
  if (number === undefined || number < min || number > max) {
    const range = node.range ? ` from ${min} to ${max}` : "";
    throw new Problem("bad-arguments", `${label(node)} takes a number${range}`, { next: "Give one of those." });
  }
  // Some toolkits keep the number with less precision than it was given in.
  const holds = (now: UiNode): boolean | undefined =>
    now.value === undefined
      ? undefined
      : Math.abs((asNumber(now.value) ?? Number.NaN) - number) <= Math.min(Math.abs(number) * 1e-6, 1e-4);
  const postcondition = statePostcondition(node, holds, (now) => `it is at ${valueText(now.value ?? "")}`);
  return {
    found,
    input: { kind: "number", node, value: number },
    summary: `set ${label(node)} to ${number}`,
    postcondition,
  };
}

/** A list that does not say when it is open may have a field for searching it, but takes its value by a click. */
function onlyClicks({ role, hasPopup, expanded, editable, plainSelect }: UiNode): boolean {
  return plainSelect === true || (role === "combobox" && hasPopup === true && expanded === undefined && !editable);
}

/** Undefined for a list that shows its options only once it is open. */
function planInput(
  found: ResolvedElement,
  value: Value,
  { access, refs }: Pick<CallContext, "access" | "refs">,
): InputPlan | undefined {
  const { node } = found;
  const text = String(value);
  // Pages often hide the real input behind a button, and empty it as soon as they have taken the file.
  const inPage = found.tree.driver.capabilities.freeformControls;
  const opensChooser = inPage && /^(?:button|link|text|menuitem)$/.test(node.role) && /^~?\//.test(text);
  if (node.checked !== undefined && !opensChooser) return planToggle(found, value);
  if (node.actions?.includes("files") || opensChooser) {
    const paths = text
      .split("\n")
      .filter(Boolean)
      .map((path) => existingPath(path, access));
    const holds = (now: UiNode): boolean =>
      paths.every((path) => now.value?.includes(path.slice(path.lastIndexOf("/") + 1)));
    const postcondition = inPage
      ? undefined
      : statePostcondition(node, holds, (now) => `it holds ${valueText(now.value ?? "")}`);
    return {
      found,
      input: { kind: "files", node, paths },
      summary: `chose ${quote(paths.join(", "))} for ${label(node)}`,
      postcondition,
    };
  }
  if (node.role === "slider" || node.role === "scrollbar" || (node.role === "spinbutton" && node.range))
    return planNumber(found, node, value);
  const rating = inPage ? planRating(found, text) : undefined;
  if (rating) return rating;
  // The items of a plain list in a page's combobox are the choices made so far, and so are those that it shows closed.
  const isChip = ({ role, selected }: UiNode): boolean =>
    inPage === true &&
    node.role === "combobox" &&
    (role === "listitem" || (node.expanded === false && selected === true));
  const options = CHOOSERS.has(node.role) ? optionsIn(node).filter((each) => !isChip(each)) : [];
  const typable = !onlyClicks(node) && [node, ...node.children].some((each) => each.editable && !each.readonly);
  if (options.length > 0 && (!typable || options.some((each) => fold(optionText(each)) === fold(text)))) {
    const option = pick(options, text);
    return {
      found,
      input: { kind: "choose", node, option },
      summary: `set ${label(node)} to ${quote(optionText(option))}`,
      postcondition: choicePostcondition(node, option),
    };
  }
  const isState = /^(?:true|false)$/i.test(text);
  if ((inPage ? opensList(node) : node.hasPopup) && !typable && !isState) return undefined;
  if (typable || node.editable) return planTyping(found, text, "replace", refs);
  if (node.role === "combobox") return undefined;
  if (inPage && SELECTABLE.has(node.role) && node.role !== "listitem") return planSelection(found, value);
  // Qt does not tell a cell whose box is not ticked from one that has no box.
  if (node.opensEditor && isState && !/^(?:true|false)$/i.test(node.name)) {
    if (/^true$/i.test(text) || node.checked !== undefined) return planToggle(found, value);
    throw new Problem("unsupported", `${label(node)} has no tick to take away`, {
      next: "Use type to change its text.",
    });
  }
  if (node.expanded !== undefined && isState) return planFolding(found, value);
  const advice = fieldAfter(found, isControl, refs) ?? { next: "Use click or act." };
  throw new Problem("unsupported", `${label(node)} has no value to set`, advice);
}

/** Whether typing into it only narrows a list, from which an option must then be clicked. */
function suggests({ node, tree }: ResolvedElement): boolean {
  const lists = node.role === "combobox" && node.expanded !== undefined && !node.opensDialog;
  return (lists || node.suggests === true) && tree.driver.capabilities.freeformControls === true;
}

function hasValueAlready(found: ResolvedElement, plan: InputPlan | undefined, value: Value): boolean {
  if (found.node.searching) return false;
  if (found.node.multiple && suggests(found))
    return choicePostcondition(found.node, String(value)).holds(found.snapshot) === true;
  if (plan?.input.kind === "type") return isDone(plan) && !(suggests(found) && found.node.expanded);
  const postcondition = plan ? plan.postcondition : choicePostcondition(found.node, String(value));
  return plan?.input.kind !== "files" && postcondition?.holds(found.snapshot) === true;
}

function planSet(found: ResolvedElement, value: Value, context: CallContext): Plan {
  const plan = planInput(found, value, context);
  if (hasValueAlready(found, plan, value)) return { found, summary: `${label(found.node)} already has that value` };
  if (!plan) throw new Problem("stale", `${label(found.node)} no longer lists its options`, { next: "Try again." });
  return plan;
}

function holdsValue({ role }: UiNode): boolean {
  return FIELDS.has(role) || SWITCHES.has(role);
}

/**
 * A combobox may show its choice in a text box of the same name, or hold one that narrows its list. A cell stands for
 * the one control in it that has a value.
 */
function valueHolder(named: ResolvedElement): ResolvedElement {
  const found = fieldOfRow(named, holdsValue);
  const inner = DATA_CELLS.has(found.node.role) ? [...walk(found.node)].filter(holdsValue) : [];
  if (inner.length === 1) return { ...found, node: inner[0] as UiNode };
  const outer = found.tree.parent(found.node);
  const isPart = found.node.editable
    ? outer && (onlyClicks(outer) || suggests({ ...found, node: outer }))
    : found.node.role === "textbox";
  return isPart && outer?.role === "combobox" ? { ...found, node: outer } : found;
}

async function findWithOptions(
  admitted: AdmittedWindow,
  target: string,
  after: AppSnapshot | undefined,
  context: CallContext,
): Promise<ResolvedElement> {
  const prefer = (node: UiNode): boolean =>
    (isControl(node) && !node.readonly) ||
    node.plainSelect ||
    node.role === "radiogroup" ||
    datePartsOf(node) !== undefined;
  const found = valueHolder(await resolveControl(admitted, target, { after, prefer }, context));
  // The options of a closed list are read only on request. A page's select gives all of them or none.
  const { node, tree } = found;
  const whole =
    tree.driver.capabilities.freeformControls &&
    node.role === "combobox" &&
    node.expanded === undefined &&
    optionsIn(node).length > 0;
  if (!CHOOSERS.has(node.role) || whole) return found;
  const options = { after, prefer, scope: "all", within: node.key, seek: { menus: true } } as const;
  return valueHolder(await resolveControl(admitted, target, options, context));
}

async function* tick(admitted: AdmittedWindow, args: Args<"set">, first: ResolvedElement, context: CallContext): Steps {
  const locate = (after?: AppSnapshot): Promise<ResolvedElement> => findAgain(admitted, first, after, context);
  return (yield* input(args, { first, locate, plan: (found) => planSet(found, true, context) })).outcome;
}

/** A rating may take its value from the star that the pointer has rested on. If it shows that already, only an effect is proof. */
async function* rate(
  admitted: AdmittedWindow,
  args: Args<"set">,
  first: ResolvedElement,
  plan: InputPlan,
  context: CallContext,
): Steps {
  const locate = (after?: AppSnapshot): Promise<ResolvedElement> => findAgain(admitted, first, after, context);
  const hover: Input = { kind: "hover", at: plan.input.kind === "click" ? plan.input.at : { node: first.node } };
  yield* input(onTheWay(args), { first, locate, plan: (found) => ({ found, input: hover, summary: plan.summary }) });
  const { postcondition } = plan;
  const click = (found: ResolvedElement): Plan => ({
    ...plan,
    found,
    postcondition: postcondition?.holds(found.snapshot) ? undefined : postcondition,
  });
  return (yield* input(args, { locate, plan: click })).outcome;
}

export const set: Verb<"set"> = (args) =>
  windowAction(args, "change a value in it", async function* (admitted, context): Steps {
    const locate = (after?: AppSnapshot): Promise<ResolvedElement> =>
      findWithOptions(admitted, args.target, after, context);
    let first = await locate();
    if (isFileDialogCall(first, args.value)) return yield* chooseFile(admitted, args, first, context);
    if (first.node.fromPixels) return yield* chooseDrawn(admitted, args, first, context);
    const radio = radioAfter(first, String(args.value));
    if (radio) return yield* tick(admitted, args, { ...first, node: radio }, context);
    const dateParts = datePartsOf(first.node);
    if (dateParts) return yield* setDate(admitted, args, first, dateParts, context);
    if (isClosedCell(first) && first.node.checked !== undefined) {
      const isSet = hasValueAlready(first, planToggle(first, args.value), args.value);
      if (!isSet) return yield* tickCell(admitted, args, first, context);
    } else if (isClosedCell(first))
      return yield* editCell(admitted, args, { cell: first, text: String(args.value), append: false }, context);
    if (first.node.checked === "mixed") {
      const plan = (found: ResolvedElement): Plan => planToggle(found, args.value, true);
      const { outcome, observed } = yield* input(onTheWay(args), { first, locate, plan });
      if (outcome.status !== "verified") return outcome;
      first = await locate(observed?.after);
      if (!args.expect && hasValueAlready(first, planToggle(first, args.value), args.value)) return outcome;
    }
    const plan = planInput(first, args.value, context);
    if (!hasValueAlready(first, plan, args.value)) {
      if (!plan) return yield* chooseByClicking(admitted, args, first, context);
      if (plan.input.kind === "click" && first.node.role === "radiogroup")
        return yield* rate(admitted, args, first, plan, context);
      if (plan.input.kind === "type" && suggests(first))
        return yield* chooseByTyping(admitted, args, first, plan, context);
    }
    const { outcome } = yield* input(args, { first, locate, plan: (found) => planSet(found, args.value, context) });
    return outcome;
  });
