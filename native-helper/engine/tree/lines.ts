/** How one node is written. What comes first in a line is a target that finds the node again. */

import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { CELLS, ROWS } from "../../../src/protocol/roles.ts";
import { quote } from "../../../src/protocol/text.ts";
import { isUsable } from "../locate/match.ts";
import type { Refs } from "./refs.ts";
import type { WindowTree } from "./window-tree.ts";

const NAME_LENGTH = 200;
const TEXT_LENGTH = 1_000;
const FLAGS = [
  "selected",
  "disabled",
  "readonly",
  "password",
  "invalid",
  "busy",
  "modal",
  "clickable",
  "focused",
] as const;

/** `button "Save"`. An element with no name is called by its tooltip or its id, which targets match as well. */
export function label(node: UiNode): string {
  const name = node.name || (isUsable(node) ? node.description || node.identifier : undefined);
  return name ? `${node.role} ${quote(name, node.role === "text" ? TEXT_LENGTH : NAME_LENGTH)}` : node.role;
}

export function valueText(value: string): string {
  return value.length > NAME_LENGTH ? `${quote(value, NAME_LENGTH)} (${value.length} characters)` : quote(value);
}

export function checkedText(checked: boolean | "mixed"): string {
  return checked === "mixed" ? "mixed" : checked ? "checked" : "unchecked";
}

export function stateOf(node: UiNode): string[] {
  const { value, range, rows, checked, expanded } = node;
  return [
    value === undefined || (value === "" && !node.editable) ? "" : `= ${valueText(value)}`,
    range && node.role !== "progressbar" ? `(${range.min} to ${range.max})` : "",
    rows && (rows.first > 1 || rows.last < rows.total) ? `(rows ${rows.first}-${rows.last} of ${rows.total})` : "",
    checked === undefined || (checked === false && node.role === "radio") ? "" : checkedText(checked),
    expanded === undefined || (!expanded && (node.role === "combobox" || node.role === "menuitem"))
      ? ""
      : expanded
        ? "expanded"
        : "collapsed",
    node.sorted ? `sorted ${node.sorted}` : "",
    ...FLAGS.filter((flag) => node[flag]),
    node.fromPixels ? "(from pixels)" : "",
  ];
}

export function nodeLine(node: UiNode, tree: WindowTree, refs: Refs): string {
  const ref = node.role === "text" && !node.fromPixels && !node.hit ? "" : refs.of(node, tree);
  const withheld = !tree.withheld.has(node)
    ? ""
    : node.name
      ? "(not approved: target it to ask the user)"
      : "(never offered)";
  return [label(node), ref, ...stateOf(node), withheld].filter(Boolean).join(" ");
}

/** Whether a row is flat enough to be written on one line. */
export function isFlatRow(node: UiNode): boolean {
  return (
    node.role === "row" &&
    node.children.length > 0 &&
    node.children.every(({ role }) => CELLS.has(role)) &&
    [...walk(node)].length <= 120
  );
}

function cellText(cell: UiNode, tree: WindowTree, refs: Refs): string {
  if (cell.role === "columnheader") {
    // A header may hold a filter's field or icon. What its name says already is not said again.
    const isExtra = (node: UiNode): boolean => isUsable(node) && (!node.name || !cell.name.includes(node.name));
    return [cell, ...[...walk(cell)].slice(1).filter(isExtra)].map((node) => nodeLine(node, tree, refs)).join(" ");
  }
  if (cell.checked !== undefined || cell.expanded !== undefined) return nodeLine(cell, tree, refs);
  const parts: string[] = [];
  const add = (node: UiNode): void => {
    if (isUsable(node) && node !== cell) parts.push(nodeLine(node, tree, refs));
    else if (node.children.length > 0 && (!node.name || [...walk(node)].some(isUsable))) node.children.forEach(add);
    else parts.push(quote(node.name || node.value || ""));
  };
  add(cell);
  return parts.join(" ");
}

/** `row "Ann" e7 | "42" | button "Edit" e8`. The first cell names the row when it is plain text. */
export function rowLine(row: UiNode, tree: WindowTree, refs: Refs): string {
  const cells = row.children.map((cell) => cellText(cell, tree, refs));
  const name = /^"(?:[^"\\]|\\.)+"$/.test(cells[0] ?? "") ? cells.shift() : undefined;
  const selected = row.selected ?? row.children[0]?.selected;
  const head = ["row", name, refs.of(row, tree), ...stateOf({ ...row, selected })].filter(Boolean).join(" ");
  return [head, ...cells].join(" | ");
}

/** A target that tells this node from others of its name: the nearest container worth naming, then its line. */
export function candidateLine(node: UiNode, tree: WindowTree, refs: Refs): string {
  const container = tree
    .lineage(node)
    .slice(1, -1)
    .find(({ name, role }) => !CELLS.has(role) && (name !== "" || role !== "document"));
  const item = ROWS.has(container?.role ?? "") ? tree.itemLabel(node) : undefined;
  const outer = container && label(item ? { ...container, name: item } : container);
  const own = node.role === "text" ? `${label(node)} ${refs.of(node, tree)}` : nodeLine(node, tree, refs);
  return outer ? `${outer} > ${own}` : own;
}
