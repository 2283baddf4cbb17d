/** Choosing among the options of a list, for `set`. */
import { Problem } from "../../../src/protocol/errors.ts";
import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { LOOK_FIRST, type Outcome } from "../../../src/protocol/result.ts";
import { fold, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { actOnce } from "../action.ts";
import type { Plan } from "../deliver.ts";
import { type Goal, stateGoal } from "../goal.ts";
import { outcomeOf, type Verdict } from "../judge.ts";
import { label, valueText } from "../lines.ts";
import type { Listener } from "../listener.ts";
import { type Found, resolveControl } from "../resolve.ts";
import { findByKey, readScene, type Scene } from "../scene.ts";
import type { Scope } from "../scope.ts";
import type { Site } from "../site.ts";
import type { View } from "../view.ts";
import { isDone, planTyping } from "./keyboard.ts";
import { plainClick } from "./pointer.ts";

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

export function choiceGoal(node: UiNode, option: UiNode | string): Goal {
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
  return stateGoal(
    node,
    (now) => fold(shown(now) ?? "") === fold(text) && !rivals.includes(shown(now) ?? ""),
    (now) => `it shows ${valueText(shown(now) ?? "")}`,
  );
}

/** For a list that builds its options only when it is open: opens it, then clicks the option. */
export async function chooseByClicking(
  site: Site,
  args: Args<"set">,
  chooser: Found & { node: UiNode },
  listener: Listener,
  scope: Scope,
): Promise<Outcome> {
  const text = String(args.value);
  const { node } = chooser;
  if (!node.expanded) {
    const opened = await actOnce(
      site,
      { ...args, expect: undefined },
      async (_, after) => plainClick(after ? await resolveControl(site, args.target, { after }, scope) : chooser),
      listener,
      scope,
    );
    if (opened.status !== "verified") return { ...opened, next: `No option was chosen. ${LOOK_FIRST}` };
  }
  return actOnce(
    site,
    args,
    async (_, after) => {
      const scene = await readScene(
        site,
        { after: after ?? chooser.scene, seek: { keys: [node.key], texts: [text] } },
        scope,
      );
      const isNew = ({ key }: UiNode): boolean =>
        node.expanded === true ||
        findByKey(chooser.scene, key)?.node.offscreen === true ||
        !findByKey(chooser.scene, key);
      // Of a list that was found open it is not known what it brought, and the window's other items are no options.
      const isListed = (each: UiNode, view: View): boolean =>
        !node.expanded ||
        view.window.kind === "popup" ||
        view.line(each).some(({ key, role }) => key === node.key || DROPPED.test(role));
      const options = scene.views
        .flatMap((view) => optionsIn(view.root).filter((each) => isListed(each, view)))
        .filter(isNew);
      // Some lists give their options no role, so whatever opening one has brought may be an option.
      const brought = scene.views.flatMap((view) =>
        [...view.nodes()].filter((each) => each.name && isNew(each) && isListed(each, view)),
      );
      const option = pick(
        options.length > 0 ? options : brought.filter(({ role }) => /^(?:text|generic)$/.test(role)),
        text,
      );
      const located = findByKey(scene, option.key) as Found;
      return {
        ...plainClick({ ...located, scene }),
        deed: `set ${label(node)} to ${quote(optionText(option))}`,
        goal: choiceGoal(node, option),
      };
    },
    listener,
    scope,
  );
}

/**
 * The typed text is in the field before its option is clicked, so finding it there proves nothing. But if it is then
 * neither there, nor newly shown as a tag is, nor marked in the list, the page has not taken it.
 */
function suggestionGoal(field: UiNode, option: UiNode, before: Scene): Goal {
  const text = fold(optionText(option));
  const shows = (node: UiNode): boolean =>
    node.role === "option"
      ? Boolean(node.selected ?? node.checked) && fold(optionText(node)) === text
      : (node.key === field.key || !findByKey(before, node.key)) && fold(node.value || node.name).includes(text);
  const valueIn = (scene: Scene): string | undefined => findByKey(scene, field.key)?.node.value;
  return {
    implied: true,
    holds: (scene) =>
      valueIn(scene) === undefined || scene.views.some((view) => [...view.nodes()].some(shows)) ? undefined : false,
    instead: (scene) => `it shows ${valueText(valueIn(scene) ?? "")}`,
  };
}

/** In a page's combobox, typing only narrows the list. The value is not the page's until its option is clicked. */
export async function chooseByTyping(
  site: Site,
  args: Args<"set">,
  typing: Plan,
  listener: Listener,
  scope: Scope,
): Promise<Outcome> {
  const text = String(args.value);
  const field = typing.found.node as UiNode;
  const suggestion = async (): Promise<Found | undefined> => {
    const scene = await readScene(site, { after: typing.found.scene, seek: { keys: [field.key] } }, scope);
    const own = findByKey(scene, field.key);
    const open = own?.view.line(own.node).some(({ role, expanded }) => role === "combobox" && expanded);
    if (!own || !open) return undefined;
    const hits = [...own.view.nodes()].filter(
      (each) => each.role === "option" && !each.offscreen && fold(optionText(each)) === fold(text),
    );
    // A list that was there all along is another control's, unless this one was open already.
    const fresh = hits.filter(({ key }) => !findByKey(typing.found.scene, key));
    const among = fresh.length > 0 || !field.expanded ? fresh : hits;
    return among.length > 0 ? { scene, view: own.view, node: pick(among, text) } : undefined;
  };
  const again = async (after: Scene): Promise<Plan> =>
    planTyping(await resolveControl(site, args.target, { after }, scope), text, "replace", scope);
  const typed = isDone(typing)
    ? undefined
    : await actOnce(
        site,
        { ...args, expect: undefined },
        async (_, after) => (after ? again(after) : typing),
        listener,
        scope,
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
    site,
    args,
    async (_, after) => {
      const now = after ? await suggestion() : option;
      if (!now) throw new Problem("stale", `the option ${quote(text)} has gone`, { next: "Take a snapshot." });
      const chosen = now.node as UiNode;
      return {
        ...plainClick(now),
        deed: `set ${label(field)} to ${quote(optionText(chosen))}`,
        goal: suggestionGoal(field, chosen, now.scene),
      };
    },
    listener,
    scope,
  );
}
