/** `set` on a list that takes several inputs: one to bring up its options, and a click on one of them. */

import { hasCode } from "../../../src/protocol/errors.ts";
import { parseKeys } from "../../../src/protocol/keys.ts";
import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { LOOK_FIRST, type Outcome } from "../../../src/protocol/result.ts";
import { BUTTONS, DIALOGS, DROP_DOWN_PARTS, OPTIONS } from "../../../src/protocol/roles.ts";
import { fold, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { input, onTheWay, type Plan, type Step, type StepResult, type Steps } from "../action/plan.ts";
import {
  attemptsAt,
  isCalled,
  isChosen,
  isOneOfSelected,
  openedListPostcondition,
  opensList,
  optionText,
  pathPostcondition,
  pick,
} from "../action/planners/choice.ts";
import { plainClick } from "../action/planners/click.ts";
import { planFolding } from "../action/planners/states.ts";
import { planTyping } from "../action/planners/typing.ts";
import type { Postcondition } from "../action/postconditions.ts";
import { asOneChange, outcomeOf } from "../action/report.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { findAgain } from "../locate/again.ts";
import { type ResolvedElement, type ResolvedTarget, wholeWindow } from "../locate/resolve.ts";
import { type AppSnapshot, findByKey, type TreeNode } from "../tree/app-snapshot.ts";
import { label } from "../tree/lines.ts";
import { netChanges } from "../tree/net-changes.ts";
import { readApp } from "../tree/read.ts";
import type { WindowTree } from "../tree/window-tree.ts";

/** The option with this text among what opening `chooser` has brought up. */
export async function findOption(
  admitted: AdmittedWindow,
  chooser: ResolvedElement,
  text: string,
  after: AppSnapshot | undefined,
  context: CallContext,
): Promise<ResolvedElement> {
  const { node, snapshot: closed } = chooser;
  const snapshot = await readApp(
    admitted,
    { after: after ?? closed, seek: { keys: [node.key], texts: [text] } },
    context,
  );
  const isNew = ({ key }: UiNode): boolean => {
    const old = findByKey(closed, key)?.node;
    return node.expanded === true || !old || old.offscreen === true;
  };
  // Of a list that was found open it is not known what it brought, and the window's other items are no options.
  const isListed = (each: UiNode, tree: WindowTree): boolean =>
    !node.expanded ||
    tree.window.kind === "popup" ||
    tree.lineage(each).some(({ key, role }) => key === node.key || DROP_DOWN_PARTS.has(role));
  const brought = snapshot.trees.flatMap((tree) =>
    [...tree.nodes()].filter((each) => each !== tree.root && isNew(each) && isListed(each, tree)),
  );
  const options = brought.filter(({ role }) => OPTIONS.has(role) || role === "menuitemcheckbox");
  // Some lists give their options no role, so whatever opening one has brought may be an option.
  const roleless = brought.filter(
    ({ role, name }) => name && (role === "text" || role === "generic" || (opensList(node) && BUTTONS.has(role))),
  );
  const option = pick(options.length > 0 ? options : roleless, text);
  return { ...(findByKey(snapshot, option.key) as TreeNode), snapshot };
}

export function planOption(option: ResolvedElement, chooser: TreeNode, postcondition: Postcondition): Plan {
  const list = chooser.node;
  if (isChosen(option, chooser)) return { found: option, summary: `${label(list)} already has that value` };
  return { ...plainClick(option), summary: `set ${label(list)} to ${quote(optionText(option.node))}`, postcondition };
}

function takesSeveral({ node, tree }: TreeNode, option: UiNode): boolean {
  const near = [...walk(tree.parent(node) ?? node)];
  const hasBox = [...walk(option)].some(({ role }) => role === "checkbox");
  return (
    node.multiple === true || hasBox || near.some(({ removesChip }) => removesChip && isCalled(option, removesChip))
  );
}

/** For a list that does not say when it is open: an option that came next to this one still shows. */
function offersMore({ node, tree }: ResolvedTarget, closed: AppSnapshot, now: AppSnapshot): boolean {
  const shows = (snapshot: AppSnapshot, { key }: UiNode): boolean => {
    const found = findByKey(snapshot, key)?.node;
    return found !== undefined && !found.offscreen;
  };
  const alike = [...tree.nodes()].filter(
    (each) => each.role === node?.role && optionText(each) && !shows(closed, each),
  );
  const at = alike.indexOf(node as UiNode);
  return [alike[at - 1], alike[at + 1]].some((each) => each && shows(now, each));
}

/** A list that takes several choices stays open after one, and is then in the way of the rest of the page. */
function staysOpen(
  { node: chooser, snapshot: closed }: ResolvedElement,
  { plan: { found }, observed }: StepResult,
): boolean {
  const snapshot = observed?.after ?? found.snapshot;
  const [option, field] = [found.node, chooser].map((node) => findByKey(snapshot, node?.key ?? ""));
  if (!found.node || !found.tree.driver.capabilities.freeformControls) return false;
  // With the list closed, Escape would go to the dialog around it. And it may take back a field's single choice.
  const several = option !== undefined && isOneOfSelected(option);
  if (field && field.node.expanded === undefined)
    return takesSeveral(field, found.node) && offersMore(found, closed, snapshot);
  return field ? field.node.expanded === true && (several || !isCalled(found.node, field.node.value ?? "")) : several;
}

/** Whether the option is in a dialog that came with it and is still there, with buttons that may take it or drop it. */
function waitsInDialog({ node, snapshot: closed }: ResolvedElement, { plan, observed }: StepResult): boolean {
  const option = observed && findByKey(observed.after, plan.found.node?.key ?? "");
  const dialog = option?.tree.lineage(option.node).find(({ role }) => DIALOGS.has(role));
  if (!observed || !dialog || findByKey(closed, dialog.key)) return false;
  const field = findByKey(observed.after, node.key)?.node;
  const shown = field !== undefined && (field.name !== node.name || field.value !== node.value);
  return !shown && [...walk(dialog)].some(({ role }) => role === "button");
}

/** A click on an option may leave nothing with the focus, and the list then hears no key unless its field is given it. */
async function* closeList(
  admitted: AdmittedWindow,
  args: Args<"set">,
  { key }: UiNode,
  since: AppSnapshot,
  context: CallContext,
): AsyncGenerator<Step, StepResult, unknown> {
  const pressEscape = (inField: boolean): Generator<Step, StepResult, unknown> =>
    input(onTheWay(args), {
      locate: (after) => wholeWindow(admitted, { after: after ?? since }, context),
      plan(window) {
        const node = inField && !window.tree.focused() ? window.tree.get(key) : undefined;
        const found = node ? { ...window, node } : window;
        return { found, input: { kind: "press", node, chords: parseKeys("escape") }, summary: "closed the list" };
      },
    });
  try {
    return yield* pressEscape(true);
  } catch (error) {
    // These are refusals to focus the field, which come before the key.
    if (!hasCode(error, "covered") && !hasCode(error, "unsupported") && !hasCode(error, "disabled")) throw error;
    return yield* pressEscape(false);
  }
}

/** Closes a list that the `earlier` inputs opened, and gives the outcome of them all. */
export async function* finishChoice(
  admitted: AdmittedWindow,
  args: Args<"set">,
  chooser: ResolvedElement,
  { earlier, chosen }: { earlier: StepResult[]; chosen: StepResult },
  context: CallContext,
): Steps {
  const { node } = chooser;
  if (earlier.length === 0) return chosen.outcome;
  const inputs = [...earlier, chosen];
  const doubt = (why: string): Outcome =>
    asOneChange(
      inputs,
      outcomeOf({ status: "unverified", code: "unconfirmed", why }, chosen.plan.summary, {}),
      context,
    );
  const taken = chosen.outcome.status === "verified";
  if ((taken || chosen.outcome.code === "mismatch") && !args.expect && waitsInDialog(chooser, chosen))
    return doubt("the choice is in a dialog that has yet to be confirmed");
  if (taken && !node.expanded && staysOpen(chooser, chosen)) {
    inputs.push(yield* closeList(admitted, args, node, chosen.plan.found.snapshot, context));
    const lasting = netChanges(inputs.flatMap(({ observed }) => observed ?? [])).filter(
      ({ kind, fields }) => kind !== "changed" || fields.some((field) => field !== "focused"),
    );
    const closed = inputs.at(-1)?.observed?.after;
    const isChoice = ({ name, value = name }: UiNode): boolean => fold(value).includes(fold(String(args.value)));
    const named = lasting.some(({ kind, node: changed }) => kind !== "removed" && [...walk(changed)].some(isChoice));
    const undone = closed && !named && chosen.plan.postcondition?.holds(closed) === false;
    if (chosen.observed && (undone || lasting.length === 0))
      return doubt("nothing shows the choice now that its list is closed");
  }
  return asOneChange(inputs, chosen.outcome, context);
}

async function isOffered(option: Promise<ResolvedElement>): Promise<boolean> {
  try {
    await option;
    return true;
  } catch (error) {
    if (hasCode(error, "not-found")) return false;
    throw error;
  }
}

/** A click on a tree's branch would choose it. */
function planBranch(branch: ResolvedElement): Plan {
  const { node } = branch;
  if (node.role !== "treeitem" || node.expanded === undefined) return plainClick(branch);
  return node.expanded ? { found: branch, summary: `${label(node)} is expanded` } : planFolding(branch, true);
}

/** For a list in which each option brings up the next level, as in "Europe > Norway > Oslo". */
async function* chooseByPath(
  admitted: AdmittedWindow,
  args: Args<"set">,
  chooser: ResolvedElement,
  { path, earlier }: { path: string[]; earlier: StepResult[] },
  context: CallContext,
): Steps {
  let level = chooser;
  const locate = (text: string) => (after?: AppSnapshot) => findOption(admitted, level, text, after, context);
  for (const branch of path.slice(0, -1)) {
    const opened = yield* input(onTheWay(args), { locate: locate(branch), plan: planBranch });
    earlier.push(opened);
    if (opened.outcome.status === "failed") return opened.outcome;
    // The same name may be on two levels. A branch that was open already brings nothing new.
    if (opened.observed?.changes.some(({ kind }) => kind === "added"))
      level = { ...chooser, snapshot: opened.plan.found.snapshot };
  }
  const chosen = yield* input(args, {
    locate: locate(path.at(-1) ?? ""),
    plan: (option) => planOption(option, chooser, pathPostcondition(chooser.node, path)),
    others: () => [chooser],
  });
  return yield* finishChoice(admitted, args, chooser, { earlier, chosen }, context);
}

/** A list that does not say when it is open has been left so, and a click on it might close it. */
function showsOption(list: UiNode, text: string): boolean {
  const offered = [...walk(list)].some((each) => each !== list && !each.offscreen && isCalled(each, text));
  return list.expanded === undefined && list.choices?.includes(text) === false && offered;
}

/** For a list that builds its options only when it is open: opens it, then clicks the option. */
export async function* chooseByClicking(
  admitted: AdmittedWindow,
  args: Args<"set">,
  found: ResolvedElement,
  context: CallContext,
): Steps {
  const text = String(args.value);
  const chooser = showsOption(found.node, text) ? { ...found, node: { ...found.node, expanded: true } } : found;
  const { node } = chooser;
  const earlier: StepResult[] = [];
  if (!node.expanded) {
    const opening = yield* input(onTheWay(args), {
      first: chooser,
      locate: (after) => findAgain(admitted, chooser, after, context),
      plan: plainClick,
    });
    if (opening.outcome.status !== "verified")
      return { ...opening.outcome, next: `No option was chosen. ${LOOK_FIRST}` };
    earlier.push(opening);
  }
  const locate = (after?: AppSnapshot): Promise<ResolvedElement> => findOption(admitted, chooser, text, after, context);
  const path = text.split(/ [>/] /);
  const field = node.plainSelect && [...walk(node)].find(({ editable, readonly }) => editable && !readonly);
  const isMissing = (field || path.length > 1) && !(await isOffered(locate(earlier[0]?.observed?.after)));
  if (isMissing && path.length > 1) return yield* chooseByPath(admitted, args, chooser, { path, earlier }, context);
  // A search brings up the options that are in a closed branch, or further down than the list has been built.
  for (const part of isMissing && field ? attemptsAt(text) : []) {
    const search = yield* input(onTheWay(args), {
      locate: (after) => findAgain(admitted, { ...chooser, node: field as UiNode }, after, context),
      plan: (found) => planTyping(found, part, "replace", context.refs),
    });
    earlier.push(search);
    if (await isOffered(locate(search.observed?.after))) break;
  }
  const chosen = yield* input(args, {
    locate,
    plan: (option) => planOption(option, chooser, openedListPostcondition(node, option.node, option.snapshot)),
    others: () => [chooser],
  });
  return yield* finishChoice(admitted, args, chooser, { earlier, chosen }, context);
}
