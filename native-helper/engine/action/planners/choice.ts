import { Problem } from "../../../../src/protocol/errors.ts";
import { type UiNode, walk } from "../../../../src/protocol/node.ts";
import { CHOOSERS, OPTIONS } from "../../../../src/protocol/roles.ts";
import { fold, quote } from "../../../../src/protocol/text.ts";
import { type AppSnapshot, findByKey, type TreeNode } from "../../tree/app-snapshot.ts";
import { valueText } from "../../tree/lines.ts";
import { type Postcondition, statePostcondition } from "../postconditions.ts";

export function optionsIn(node: UiNode): UiNode[] {
  return [...walk(node)].filter((each) => each !== node && OPTIONS.has(each.role));
}

export function optionText(option: UiNode): string {
  return [...walk(option)].find(({ name }) => name)?.name ?? "";
}

/** An option may go on after its title, with a second line or a remark in brackets. The title is what its field shows. */
function optionTitle(option: UiNode): string {
  const title = [...walk(option)].find(({ role, name }) => role === "text" && /[\p{L}\p{N}]/u.test(name))?.name;
  const text = optionText(option);
  // The name of an icon, such as a tick, may come before the only words that show.
  const isAll =
    title && [...walk(option)].filter(({ role }) => role === "text").length === 1 && text.endsWith(` ${title}`);
  const start = title && (isAll || fold(text).startsWith(fold(title))) ? title : text;
  // A label that is given twice, for the eye and for screen readers, is in the name twice.
  return start.replace(/^(.+) \1$/, "$1").replace(/(?<=\S) \([^()]*\)$/, "");
}

export function isCalled(option: UiNode, text: string): boolean {
  return [optionText(option), optionTitle(option)].some((each) => fold(each) === fold(text));
}

export function pick(options: UiNode[], text: string): UiNode {
  const tests = [
    (each: UiNode) => optionText(each) === text,
    (each: UiNode) => fold(optionText(each)) === fold(text),
    (each: UiNode) => each.value === text,
    (each: UiNode) => isCalled(each, text),
  ];
  const matches = tests.map((test) => options.filter(test)).find((each) => each.length > 0) ?? [];
  const [option] = matches.filter(
    (each) => !matches.some((other) => other !== each && [...walk(other)].includes(each)),
  );
  if (
    new Set(matches.map((each) => fold(optionText(each)))).size > 1 &&
    matches.every((each) => isCalled(each, text))
  ) {
    const lines = matches.slice(0, 30).map((each) => quote(optionText(each)));
    throw new Problem("ambiguous", `several options begin with ${quote(text)}`, { next: "Give one in full:", lines });
  }
  const lines = options.slice(0, 30).map((each) => quote(optionText(each)));
  if (!option) throw new Problem("not-found", `the list has no option ${quote(text)} among these`, { lines });
  if (option.disabled)
    throw new Problem("disabled", `the option ${quote(text)} is disabled`, { next: "Choose another." });
  return option;
}

/** A search is first tried without its last character. A page that then completes it proves that it took the option. */
export function attemptsAt(text: string): string[] {
  const start = [...text].slice(0, -1).join("").trim();
  return start ? [start, text] : [text];
}

/** Many a button says only that it opens something. */
export function opensList({ hasPopup, role, expanded }: UiNode): boolean {
  return hasPopup === true || (role === "button" && expanded !== undefined);
}

/** A button that opens a list may show the choice, beside its own label. If it does not, any effect will have to do. */
function buttonPostcondition(button: UiNode, text: string): Postcondition {
  const shows = (now: UiNode): boolean => [...walk(now)].some(({ name, value }) => fold(value || name) === fold(text));
  const names = ({ name }: UiNode): boolean => fold(name).includes(fold(text));
  const holds = (now: UiNode): true | undefined => shows(now) || (names(now) && !names(button)) || undefined;
  return statePostcondition(button, holds, ({ name }) => `it shows ${valueText(name)}`, { implied: true });
}

/** A combobox that takes several choices shows each as an item of a plain list, often with a cross to remove it. */
function hasChip(node: UiNode, text: string): boolean {
  const isChip = (item: UiNode): boolean =>
    item.role === "listitem" && [...walk(item)].some(({ name }) => name.replace(/^× ?| ?×$/, "") === text);
  return node.role === "combobox" && node.hasPopup === true && !node.expanded && [...walk(node)].some(isChip);
}

function lists({ role, choices, value = "" }: UiNode, text: string): boolean {
  return choices ? choices.includes(text) : role === "combobox" && `, ${value}, `.includes(`, ${text}, `);
}

/** Whether this is a selected option of a list that takes several. Some lists say so of the one that is highlighted. */
export function isOneOfSelected({ node, tree }: TreeNode): boolean {
  return (
    (node.selected ?? node.checked) === true &&
    tree.lineage(node).some(({ multiple, role }) => multiple || role === "menuitemcheckbox")
  );
}

/** Whether the option is among the choices that `chooser` showed, so that a click on it would take it away. */
export function isChosen(option: TreeNode, chooser: TreeNode): boolean {
  const title = optionTitle(option.node);
  const near = walk(chooser.tree.parent(chooser.node) ?? chooser.node);
  if (option.node.role === "menuitemcheckbox" && option.node.checked === true) return true;
  if (isOneOfSelected(option) && lists(chooser.node, title)) return true;
  return option.node.selected === true && [...near].some(({ removesChip }) => removesChip === title);
}

export function choicePostcondition(node: UiNode, option: UiNode | string): Postcondition {
  const [text, title] = typeof option === "string" ? [option, option] : [optionText(option), optionTitle(option)];
  if (node.plainSelect)
    return statePostcondition(
      node,
      (now) => lists(now, title),
      ({ value = "" }) => `it shows ${valueText(value)}`,
    );
  if (opensList(node) && !CHOOSERS.has(node.role)) return buttonPostcondition(node, title);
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
  // A field may have its label inside it, in front of the choice.
  const forms = [text, title, `${node.name} ${title}`].map(fold);
  const isChoice = (held: string): boolean => forms.includes(fold(held)) && !rivals.includes(held);
  return statePostcondition(
    node,
    (now) => isChoice(shown(now) ?? "") || hasChip(now, title) || (now.multiple === true && lists(now, title)),
    (now) => `it shows ${valueText(shown(now) ?? "")}`,
  );
}

/** A select with several levels shows the whole way to its choice, or the last step alone. */
export function pathPostcondition(node: UiNode, path: string[]): Postcondition {
  const forms = [path.join("/"), path.at(-1) ?? ""].map(fold);
  const isChoice = (text: string): boolean => forms.includes(fold(text.replace(/ ?[>/›] ?/g, "/")));
  return statePostcondition(
    node,
    ({ choices, name, value = name }) =>
      (choices ?? [value]).some(isChoice) || (fold(value).includes(fold(path.at(-1) ?? "")) ? undefined : false),
    ({ name, value = name }) => `it shows ${valueText(value)}`,
  );
}

/**
 * A custom select may keep its field empty, and write the choice as plain text beside it. One that takes several
 * choices may only mark them in its list. `open` has the list open.
 */
export function openedListPostcondition(node: UiNode, option: UiNode, open: AppSnapshot): Postcondition {
  const own = choicePostcondition(node, option);
  const timesBeside = (snapshot: AppSnapshot): number => {
    const now = findByKey(snapshot, node.key);
    const around = now?.node.value === "" ? now.tree.parent(now.node) : undefined;
    return around?.children.filter(({ role, name }) => role === "text" && name === optionTitle(option)).length ?? 0;
  };
  const isMarked = (snapshot: AppSnapshot): boolean => {
    const now = findByKey(snapshot, option.key);
    const field = findByKey(snapshot, node.key)?.node;
    return now !== undefined && isOneOfSelected(now) && (!field || field.value !== node.value);
  };
  const wasSought = findByKey(open, node.key)?.node.searching === true && own.holds(open) === true;
  const listed = [...(findByKey(open, option.key)?.tree.nodes() ?? [])].filter(({ role }) => role === option.role);
  // A field may show its choice in other words, as "US" for "United States". Only another option's are against it.
  const isReworded = (snapshot: AppSnapshot): boolean => {
    const value = findByKey(snapshot, node.key)?.node.value;
    return Boolean(value) && value !== node.value && !listed.some((each) => isCalled(each, value ?? ""));
  };
  const [text, title] = [optionText(option), optionTitle(option)];
  const sharesTitle = title !== text && listed.some((each) => optionText(each) !== text && isCalled(each, title));
  const showsWhole = (snapshot: AppSnapshot): boolean => {
    const { name = "", value = name } = findByKey(snapshot, node.key)?.node ?? {};
    return fold(value).includes(fold(text));
  };
  return {
    ...own,
    holds(snapshot) {
      // The text of a search was in the field before its option was clicked.
      if (wasSought) return undefined;
      const held = timesBeside(snapshot) > timesBeside(open) || isMarked(snapshot) || own.holds(snapshot);
      // A field that shows "Pro" does not tell "Pro (annual)" from "Pro".
      if (held && sharesTitle && !isMarked(snapshot) && !showsWhole(snapshot)) return undefined;
      return held === false && isReworded(snapshot) ? undefined : held;
    },
  };
}

/**
 * Text that was typed in full is in the field before its option is clicked, so finding it there proves nothing. But if
 * it is then neither there, nor newly shown as a tag is, nor marked in the list, the page has not taken it.
 */
export function suggestionPostcondition(field: UiNode, option: UiNode, before: AppSnapshot): Postcondition {
  const text = fold(optionTitle(option));
  const shows = (node: UiNode): boolean =>
    node.role === option.role
      ? Boolean(node.selected ?? node.checked) && isCalled(node, text)
      : (node.key === field.key || !findByKey(before, node.key)) && fold(node.value || node.name).includes(text);
  const valueIn = (snapshot: AppSnapshot): string | undefined => findByKey(snapshot, field.key)?.node.value;
  return {
    implied: true,
    holds(snapshot) {
      const value = valueIn(snapshot);
      if (value === undefined) return undefined;
      const now = findByKey(snapshot, option.key)?.node;
      if (now?.checked === true && option.checked === false) return true;
      if (isCalled(option, value) && !isCalled(option, valueIn(before) ?? "")) return true;
      const reworded = value !== "" && value !== valueIn(before) && fold(optionText(option)).includes(fold(value));
      return reworded || snapshot.trees.some((tree) => [...tree.nodes()].some(shows)) ? undefined : false;
    },
    instead: (snapshot) => `it shows ${valueText(valueIn(snapshot) ?? "")}`,
  };
}
