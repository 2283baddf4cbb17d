/** `set` on a list that takes several inputs: one to bring up its options, and a click on one of them. */

import { Problem } from "../../../src/protocol/errors.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { LOOK_FIRST, type Outcome, type Verdict } from "../../../src/protocol/result.ts";
import { BUTTONS, DROP_DOWN_PARTS, OPTIONS } from "../../../src/protocol/roles.ts";
import { fold, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { type InputPlan, input, onTheWay, type Plan, type StepResult, type Steps } from "../action/plan.ts";
import { openedListPostcondition, optionText, pick, suggestionPostcondition } from "../action/planners/choice.ts";
import { plainClick } from "../action/planners/click.ts";
import { isDone, planTyping } from "../action/planners/typing.ts";
import type { Postcondition } from "../action/postconditions.ts";
import { outcomeOf } from "../action/report.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { type ResolvedElement, resolveControl } from "../locate/resolve.ts";
import type { InputRecord } from "../record.ts";
import { type AppSnapshot, findByKey, type TreeNode } from "../tree/app-snapshot.ts";
import { changeLines } from "../tree/diff.ts";
import { label } from "../tree/lines.ts";
import { netChanges } from "../tree/net-changes.ts";
import { readApp } from "../tree/read.ts";
import type { WindowTree } from "../tree/window-tree.ts";

/** The option with this text among what opening `chooser` has brought up. */
async function findOption(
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
  const options = brought.filter(({ role }) => OPTIONS.has(role));
  // Some lists give their options no role, so whatever opening one has brought may be an option.
  const roleless = brought.filter(
    ({ role, name }) => name && (role === "text" || role === "generic" || (node.hasPopup && BUTTONS.has(role))),
  );
  const option = pick(options.length > 0 ? options : roleless, text);
  return { ...(findByKey(snapshot, option.key) as TreeNode), snapshot };
}

function planOption(option: ResolvedElement, list: UiNode, postcondition: Postcondition): Plan {
  return { ...plainClick(option), summary: `set ${label(list)} to ${quote(optionText(option.node))}`, postcondition };
}

/** Leaves out the list that came and went, and the page that was hidden behind it meanwhile. */
function asOneChange(
  first: InputRecord | undefined,
  { outcome, observed }: StepResult,
  { refs }: CallContext,
): Outcome {
  return first && observed ? { ...outcome, changes: changeLines(netChanges([first, observed]), refs) } : outcome;
}

/** For a list that builds its options only when it is open: opens it, then clicks the option. */
export async function* chooseByClicking(
  admitted: AdmittedWindow,
  args: Args<"set">,
  chooser: ResolvedElement,
  context: CallContext,
): Steps {
  const { node } = chooser;
  let opening: InputRecord | undefined;
  if (!node.expanded) {
    const { outcome, observed } = yield* input(onTheWay(args), {
      first: chooser,
      locate: (after) => resolveControl(admitted, args.target, { after }, context),
      plan: plainClick,
    });
    if (outcome.status !== "verified") return { ...outcome, next: `No option was chosen. ${LOOK_FIRST}` };
    opening = observed;
  }
  const chosen = yield* input(args, {
    locate: (after) => findOption(admitted, chooser, String(args.value), after, context),
    plan: (option) => planOption(option, node, openedListPostcondition(node, option.node, option.snapshot)),
    others: () => [chooser],
  });
  return asOneChange(opening, chosen, context);
}

/** The option with this text that a combobox offers now. `field` is as it was before the typing. */
async function findSuggestion(
  admitted: AdmittedWindow,
  { node: field, snapshot: before }: ResolvedElement,
  text: string,
  context: CallContext,
): Promise<ResolvedElement | undefined> {
  const snapshot = await readApp(admitted, { after: before, seek: { keys: [field.key] } }, context);
  const own = findByKey(snapshot, field.key);
  const open = own?.tree.lineage(own.node).some(({ role, expanded }) => role === "combobox" && expanded);
  if (!own || !open) return undefined;
  const hits = [...own.tree.nodes()].filter(
    (each) => each.role === "option" && !each.offscreen && fold(optionText(each)) === fold(text),
  );
  // A list that was there all along is another control's, unless this one was open already.
  const fresh = hits.filter(({ key }) => !findByKey(before, key));
  const among = fresh.length > 0 || !field.expanded ? fresh : hits;
  return among.length > 0 ? { snapshot, tree: own.tree, node: pick(among, text) } : undefined;
}

/** In a page's combobox, typing only narrows the list. The value is not the page's until its option is clicked. */
export async function* chooseByTyping(
  admitted: AdmittedWindow,
  args: Args<"set">,
  chooser: ResolvedElement,
  typing: InputPlan,
  context: CallContext,
): Steps {
  const text = String(args.value);
  const field = typing.found as ResolvedElement;
  let typed: Outcome | undefined;
  let narrowing: InputRecord | undefined;
  if (!isDone(typing)) {
    ({ outcome: typed, observed: narrowing } = yield* input(onTheWay(args), {
      first: chooser,
      locate: (after) => resolveControl(admitted, args.target, { after }, context),
      plan: (found) => planTyping(found, text, "replace", context.refs),
    }));
    if (typed.status !== "verified") return typed;
  }
  const first = await findSuggestion(admitted, field, text, context);
  if (!first) {
    const why = `no option ${quote(text)} was offered`;
    if (!typed) throw new Problem("not-found", why, { next: "For text that needs no option, use type." });
    const verdict: Verdict = { status: "unverified", code: "no-option", why: `${why}, so the page may not keep it` };
    return outcomeOf(verdict, typed.summary, { changes: typed.changes });
  }
  const chosen = yield* input(args, {
    first,
    locate: async () => {
      const now = await findSuggestion(admitted, field, text, context);
      if (!now) throw new Problem("stale", `the option ${quote(text)} has gone`, { next: "Take a snapshot." });
      return now;
    },
    plan: (option) => planOption(option, field.node, suggestionPostcondition(field.node, option.node, option.snapshot)),
    others: () => [chooser],
  });
  return asOneChange(narrowing, chosen, context);
}
