import { Problem } from "../../../../src/protocol/errors.ts";
import { type UiNode, walk } from "../../../../src/protocol/node.ts";
import { CHOOSERS, OPTIONS } from "../../../../src/protocol/roles.ts";
import { fold, quote } from "../../../../src/protocol/text.ts";
import { type AppSnapshot, findByKey } from "../../tree/app-snapshot.ts";
import { valueText } from "../../tree/lines.ts";
import { type Postcondition, statePostcondition } from "../postconditions.ts";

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

export function choicePostcondition(node: UiNode, option: UiNode | string): Postcondition {
  const text = typeof option === "string" ? option : optionText(option);
  if (node.hasPopup && !CHOOSERS.has(node.role)) return buttonPostcondition(node, text);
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
    (now) => (fold(shown(now) ?? "") === fold(text) && !rivals.includes(shown(now) ?? "")) || hasChip(now, text),
    (now) => `it shows ${valueText(shown(now) ?? "")}`,
  );
}

/** A custom select may keep its field empty, and write the choice as plain text beside it. `open` has its list open. */
export function openedListPostcondition(node: UiNode, option: UiNode, open: AppSnapshot): Postcondition {
  const own = choicePostcondition(node, option);
  const timesBeside = (snapshot: AppSnapshot): number => {
    const now = findByKey(snapshot, node.key);
    const around = now?.node.value === "" ? now.tree.parent(now.node) : undefined;
    return around?.children.filter(({ role, name }) => role === "text" && name === optionText(option)).length ?? 0;
  };
  return { ...own, holds: (snapshot) => timesBeside(snapshot) > timesBeside(open) || own.holds(snapshot) };
}

/**
 * The typed text is in the field before its option is clicked, so finding it there proves nothing. But if it is then
 * neither there, nor newly shown as a tag is, nor marked in the list, the page has not taken it.
 */
export function suggestionPostcondition(field: UiNode, option: UiNode, before: AppSnapshot): Postcondition {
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
