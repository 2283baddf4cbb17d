/**
 * LibreOffice replaces each GTK combobox with a toggle button that only draws the choice, and a table in a popup. The
 * combobox stays beside the button, hidden and empty. The table joins the bus when it first opens, and keeps the choice.
 */
import { isBrittle } from "./brittle.ts";
import type { Element } from "./element.ts";
import type { Link } from "./link.ts";
import { has, ROLE } from "./roles.ts";
import { readCell } from "./table-search.ts";

const REMEMBERED = 200;
/** For each app, the buttons that have been read, each with its list once that has been seen. */
const known = new WeakMap<Link, Map<Element, Element | undefined>>();

/** The hidden combobox that this button stands for. One with a field beside it is only that field's arrow. */
export async function replacedCombo(button: Element): Promise<Element | undefined> {
  const siblings = button.parent?.children ?? [];
  if (button.role !== ROLE.toggle || siblings.length !== 3 || !(await isBrittle(button.link))) return undefined;
  await Promise.all(siblings.map((sibling) => sibling.role || sibling.readRole()));
  const [combo, field] = [ROLE.combo, ROLE.text].map((role) => siblings.find((sibling) => sibling.role === role));
  if (!combo || !field || has(await field.states(), "visible")) return undefined;
  const lists = known.get(button.link) ?? new Map<Element, Element | undefined>();
  known.set(button.link, lists.set(button, lists.get(button)));
  if (lists.size > REMEMBERED) lists.delete(lists.keys().next().value as Element);
  return combo;
}

export function isDropDownList(table: Element): boolean {
  return table.link.toolkit === "atk" && table.lineage().some(({ role }) => role === ROLE.window);
}

/** Ties a list that is open to the button that is down. */
export async function noteOpenList(table: Element): Promise<void> {
  const lists = known.get(table.link);
  if (!lists || [...lists.values()].includes(table)) return;
  const buttons = [...lists.keys()];
  const states = await Promise.all(buttons.map((button) => button.states()));
  const [down, another] = buttons.filter((_, at) => has(states[at] ?? [], "checked"));
  if (down && !another) lists.set(down, table);
}

/** For a button whose list is closed. Undefined until that has been open once. */
export async function choiceOf(button: Element): Promise<string | undefined> {
  const list = known.get(button.link)?.get(button);
  const [row] = (await list?.ask<number[]>("Table.GetSelectedRows")) ?? [];
  return list && row !== undefined ? (await readCell(list, row, 0)).text || undefined : undefined;
}
