/** Choosing among the options of a list, for `set`. */
import { Problem } from "../../../src/protocol/errors.ts";
import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { LOOK_FIRST, type Outcome } from "../../../src/protocol/result.ts";
import { fold, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { outcomeOf, type Verdict } from "../action/judge.ts";
import type { ChangeMonitor } from "../action/noise/monitor.ts";
import type { Plan } from "../action/observe.ts";
import { actOnce } from "../action/pipeline.ts";
import { type Postcondition, statePostcondition } from "../action/postconditions.ts";
import type { AdmittedWindow } from "../apps/admission.ts";
import type { CallContext } from "../context.ts";
import { type ResolvedTarget, resolveControl } from "../locate/resolve.ts";
import { label, valueText } from "../tree/lines.ts";
import { type AppSnapshot, findByKey, readApp } from "../tree/read.ts";
import type { WindowTree } from "../tree/window-tree.ts";
import { plainClick } from "./click.ts";
import { isDone, planTyping } from "./type.ts";

const OPTIONS = new Set(["option", "menuitem", "menuitemradio", "radio", "tab", "listitem", "cell", "treeitem"]);
const DROPPED = /^(?:listbox|option|menu|tree)$/;

export function optionsIn(node: UiNode): UiNode[] {
  return [...walk(node)].filter((each) => each !== node && OPTIONS.has(each.role));
}

export function optionText(option: UiNode): string {
  return [...walk(option)].find(({ name }) => name)?.name ?? "";
}

export function pick(options: UiNode[], text: string): UiNode {
  const tests = [
    (each: UiNode) => optionText(each) === text,
    (each: UiNode) => fold(optionText(each)) === fold(text),
    (each: UiNode) => each.value === text,
  ];
  const matches = tests.map((test) => options.filter(test)).find((each) => each.length > 0) ?? [];
  const [option] = matches.filter(
    (each) => !matches.some((other) => other !== each && [...walk(other)].includes(each)),
  );
  const lines = options.slice(0, 30).map((each) => quote(optionText(each)));
  if (!option) throw new Problem("not-found", `the list has no option ${quote(text)} among these`, { lines });
  if (option.disabled)
    throw new Problem("disabled", `the option ${quote(text)} is disabled`, { next: "Choose another." });
  return option;
}

export function choicePostcondition(node: UiNode, option: UiNode | string): Postcondition {
  const text = typeof option === "string" ? option : optionText(option);
  const shown = (now: UiNode): string | undefined =>
    now.role === "combobox"
      ? (now.value ?? now.children.find((child) => child.editable)?.value ?? now.name)
      : optionsIn(now)
          .filter((each) => each.selected ?? each.checked)
          .map(optionText)
          .find((each, _, all) => each === text || !all.includes(text));
  // Options may differ in nothing but case or spacing, as "Mb" and "MB" do.
  const rivals = optionsIn(node)
    .map(optionText)
    .filter((each) => typeof option !== "string" && each !== text);
  return statePostcondition(
    node,
    (now) => fold(shown(now) ?? "") === fold(text) && !rivals.includes(shown(now) ?? ""),
    (now) => `it shows ${valueText(shown(now) ?? "")}`,
  );
}

/** For a list that builds its options only when it is open: opens it, then clicks the option. */
export async function chooseByClicking(
  admitted: AdmittedWindow,
  args: Args<"set">,
  chooser: ResolvedTarget & { node: UiNode },
  monitor: ChangeMonitor,
  context: CallContext,
): Promise<Outcome> {
  const text = String(args.value);
  const { node } = chooser;
  if (!node.expanded) {
    const opened = await actOnce(
      admitted,
      { ...args, expect: undefined },
      async (_, after) => plainClick(after ? await resolveControl(admitted, args.target, { after }, context) : chooser),
      monitor,
      context,
    );
    if (opened.status !== "verified") return { ...opened, next: `No option was chosen. ${LOOK_FIRST}` };
  }
  return actOnce(
    admitted,
    args,
    async (_, after) => {
      const snapshot = await readApp(
        admitted,
        { after: after ?? chooser.snapshot, seek: { keys: [node.key], texts: [text] } },
        context,
      );
      const isNew = ({ key }: UiNode): boolean =>
        node.expanded === true ||
        findByKey(chooser.snapshot, key)?.node.offscreen === true ||
        !findByKey(chooser.snapshot, key);
      // Of a list that was found open it is not known what it brought, and the window's other items are no options.
      const isListed = (each: UiNode, tree: WindowTree): boolean =>
        !node.expanded ||
        tree.window.kind === "popup" ||
        tree.lineage(each).some(({ key, role }) => key === node.key || DROPPED.test(role));
      const options = snapshot.trees
        .flatMap((tree) => optionsIn(tree.root).filter((each) => isListed(each, tree)))
        .filter(isNew);
      // Some lists give their options no role, so whatever opening one has brought may be an option.
      const brought = snapshot.trees.flatMap((tree) =>
        [...tree.nodes()].filter((each) => each.name && isNew(each) && isListed(each, tree)),
      );
      const option = pick(
        options.length > 0 ? options : brought.filter(({ role }) => /^(?:text|generic)$/.test(role)),
        text,
      );
      const located = findByKey(snapshot, option.key) as ResolvedTarget;
      return {
        ...plainClick({ ...located, snapshot }),
        summary: `set ${label(node)} to ${quote(optionText(option))}`,
        postcondition: choicePostcondition(node, option),
      };
    },
    monitor,
    context,
  );
}

/**
 * The typed text is in the field before its option is clicked, so finding it there proves nothing. But if it is then
 * neither there, nor newly shown as a tag is, nor marked in the list, the page has not taken it.
 */
function suggestionPostcondition(field: UiNode, option: UiNode, before: AppSnapshot): Postcondition {
  const text = fold(optionText(option));
  const shows = (node: UiNode): boolean =>
    node.role === "option"
      ? Boolean(node.selected ?? node.checked) && fold(optionText(node)) === text
      : (node.key === field.key || !findByKey(before, node.key)) && fold(node.value || node.name).includes(text);
  const valueIn = (snapshot: AppSnapshot): string | undefined => findByKey(snapshot, field.key)?.node.value;
  return {
    implied: true,
    holds: (snapshot) =>
      valueIn(snapshot) === undefined || snapshot.trees.some((tree) => [...tree.nodes()].some(shows))
        ? undefined
        : false,
    instead: (snapshot) => `it shows ${valueText(valueIn(snapshot) ?? "")}`,
  };
}

/** In a page's combobox, typing only narrows the list. The value is not the page's until its option is clicked. */
export async function chooseByTyping(
  admitted: AdmittedWindow,
  args: Args<"set">,
  typing: Plan,
  monitor: ChangeMonitor,
  context: CallContext,
): Promise<Outcome> {
  const text = String(args.value);
  const field = typing.found.node as UiNode;
  const suggestion = async (): Promise<ResolvedTarget | undefined> => {
    const snapshot = await readApp(admitted, { after: typing.found.snapshot, seek: { keys: [field.key] } }, context);
    const own = findByKey(snapshot, field.key);
    const open = own?.tree.lineage(own.node).some(({ role, expanded }) => role === "combobox" && expanded);
    if (!own || !open) return undefined;
    const hits = [...own.tree.nodes()].filter(
      (each) => each.role === "option" && !each.offscreen && fold(optionText(each)) === fold(text),
    );
    // A list that was there all along is another control's, unless this one was open already.
    const fresh = hits.filter(({ key }) => !findByKey(typing.found.snapshot, key));
    const among = fresh.length > 0 || !field.expanded ? fresh : hits;
    return among.length > 0 ? { snapshot, tree: own.tree, node: pick(among, text) } : undefined;
  };
  const again = async (after: AppSnapshot): Promise<Plan> =>
    planTyping(await resolveControl(admitted, args.target, { after }, context), text, "replace", context);
  const typed = isDone(typing)
    ? undefined
    : await actOnce(
        admitted,
        { ...args, expect: undefined },
        async (_, after) => (after ? again(after) : typing),
        monitor,
        context,
      );
  if (typed && typed.status !== "verified") return typed;
  const option = await suggestion();
  if (!option) {
    const why = `no option ${quote(text)} was offered`;
    if (!typed) throw new Problem("not-found", why, { next: "For text that needs no option, use type." });
    const verdict: Verdict = { status: "unverified", code: "no-option", why: `${why}, so the page may not keep it` };
    return outcomeOf(verdict, typed.summary, { changes: typed.changes });
  }
  return actOnce(
    admitted,
    args,
    async (_, after) => {
      const now = after ? await suggestion() : option;
      if (!now) throw new Problem("stale", `the option ${quote(text)} has gone`, { next: "Take a snapshot." });
      const chosen = now.node as UiNode;
      return {
        ...plainClick(now),
        summary: `set ${label(field)} to ${quote(optionText(chosen))}`,
        postcondition: suggestionPostcondition(field, chosen, now.snapshot),
      };
    },
    monitor,
    context,
  );
}
