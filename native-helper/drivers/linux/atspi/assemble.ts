/** Builds the tree that the engine gets from what was read, and evens out what only shows in a node's children. */

import { centre, contains, type Point, type Rect, type UiNode, walk } from "../../../../src/protocol/node.ts";
import { area } from "../../../../src/protocol/rect.ts";
import { NAMED_BY_CONTENT } from "../../../../src/protocol/roles.ts";
import type { Element } from "./element.ts";
import type { Item } from "./item.ts";
import { has, ROLE } from "./roles.ts";

const VIEWS: ReadonlySet<string> = new Set(["list", "table", "tree", "treegrid"]);

function textsIn(node: UiNode): string[] {
  return node.children.flatMap((child) => {
    if (child.role === "text" || child.role === "cell") return child.name || [];
    return child.role === "generic" || child.role === "button" ? textsIn(child) : [];
  });
}

function nameByContent(node: UiNode, gtk4: boolean): void {
  const text = [...new Set(textsIn(node))].join(" ");
  if (!node.name || (gtk4 && node.name === `${text} ${text}`)) node.name = text;
}

/** A GTK 3 cell with several renderers has a cell for each. */
function mergeCell(node: UiNode): void {
  const parts = node.children.filter((child) => child.role === "cell");
  node.children = node.children.filter((child) => child.role !== "cell" || child.checked !== undefined);
  for (const box of parts.filter(({ checked }) => checked !== undefined))
    Object.assign(box, { role: "checkbox", name: box.name || node.name, selected: undefined });
}

function describeRow(row: UiNode): void {
  row.name = row.children.find((cell) => cell.name)?.name ?? "";
  if (row.children.some((cell) => cell.selected)) row.selected = true;
  const wholly = row.children.every((cell) => cell.selected);
  for (const cell of row.children) {
    if (cell.expanded !== undefined) row.expanded = cell.expanded;
    if (wholly || !cell.opensEditor) delete cell.selected;
    delete cell.expanded;
  }
}

/** A GTK 4 combobox shows its choice on a toggle button inside it. */
function showChoice(combo: UiNode): void {
  const button = [...walk(combo)].find(({ role }) => role === "button");
  if (!button) return;
  // From GTK 4.14 on the button bears the combobox's own name, and the choice is the text inside it.
  const choice = textsIn(button).join(" ") || (button.name === combo.name ? "" : button.name);
  if (choice) combo.value = choice;
  combo.expanded = button.checked === true;
  Object.assign(button, { role: "generic", name: "", checked: undefined, children: [] });
}

function tidy(node: UiNode, { element, children, look, parent }: Item): void {
  const { toolkit } = element.link;
  if (toolkit === "web") return;
  if (node.role === "row" && node.key !== element.key) describeRow(node);
  // A GTK 4 menu button is a button that does nothing, round the one that does.
  if (toolkit === "gtk4" && node.role === "button" && node.children[0]?.role === "button") {
    const [inner] = node.children;
    // While the popover is open, all of its text is added to the button's name.
    const own = textsIn(inner).join(" ");
    const name = own && inner.name.startsWith(own) ? own : inner.name;
    Object.assign(inner, { name, checked: undefined, expanded: inner.checked === true });
    Object.assign(node, { role: "generic", name: "", description: undefined, expanded: undefined });
  }
  const named = NAMED_BY_CONTENT.has(node.role) && !(node.role === "tab" && toolkit === "atk");
  if (named || (node.role === "listitem" && textsIn(node).length === 1)) nameByContent(node, toolkit === "gtk4");
  if (node.role === "cell") mergeCell(node);
  // A GTK 4 view that scrolls by itself, with no viewport round it, builds only the rows near the view.
  if (toolkit === "gtk4" && parent?.element.role === ROLE.scrollPane && VIEWS.has(node.role)) {
    node.virtual = true;
    // A row that has just left the view stays for a while, emptied.
    node.children = node.children.filter((row) => row.name || row.children.length > 0);
  }
  // A GtkTreeView describes its column headers and only draws its rows.
  const scrollsItself = toolkit === "gtk4" && parent?.element.role === ROLE.scrollPane && has(look.states, "focusable");
  if (scrollsItself && node.role === "generic" && node.children.every(({ role }) => role === "button"))
    node.role = "canvas";
  if (node.role === "combobox" && toolkit === "gtk4") showChoice(node);
  if (node.role === "combobox" && !node.value)
    node.value = node.children.find((child) => child.editable)?.value ?? node.value;
  if (
    node.role === "menuitem" &&
    (element.role === ROLE.menu || children.some((child) => child.element.role === ROLE.popupMenu))
  ) {
    node.expanded = children.some((child) => !child.away);
  }
  if (node.role === "generic" && node.name && node.children.length > 0) node.role = "group";
  if (!node.name && node.description && node.role !== "generic") {
    node.name = node.description;
    delete node.description;
  }
}

function isNoise({ role, name, children, more }: UiNode): boolean {
  return !name && !more && children.length === 0 && ["generic", "image", "separator", "text"].includes(role);
}

/** From the toolkit's coordinates to the window's. `popover` is the box of the GTK 4 popover that `box` lies in. */
export type Place = (box: Rect, popover?: Rect, element?: Element) => Rect | undefined;

export function assemble(item: Item, place: Place, outer?: Item): UiNode {
  const node: UiNode = { ...(item.node as UiNode), children: [] };
  const popover = item.element.popover ? item : outer;
  const bounds = item.box && (!popover || popover.box) ? place(item.box, popover?.box, item.element) : undefined;
  if (bounds) node.bounds = bounds;
  for (const child of item.children) {
    if (child.away === "scrolled" && !child.node) node.more = true;
    if (!child.node) continue;
    const built = assemble(child, place, popover);
    // GTK 3 puts each page inside its tab, and keeps a nameless tab for it where tabs are not shown.
    const page = built.role === "tab" && child.element.link.toolkit === "atk" ? built.children.splice(0) : undefined;
    if (!isNoise(built) && !(page && built.disabled && !child.look.name)) node.children.push(built);
    node.children.push(...(page ?? []));
  }
  tidy(node, item);
  return node;
}

/** GTK 4 gives the box of a button's content, which leaves out this much of the button on each side. */
const PADDING = { x: 17, y: 5 };
const PARTS: ReadonlySet<string> = new Set(["generic", "image", "text"]);

/** Marks the smallest control at a point, or else the smallest node, within the popup there if there is one. */
export function markHit(root: UiNode, point: Point, padded: boolean): void {
  const under = (top: UiNode, { x, y } = { x: 0, y: 0 }): UiNode[] =>
    [...walk(top)].filter(
      ({ offscreen, bounds: box }) =>
        !offscreen &&
        box &&
        contains({ x: box.x - x, y: box.y - y, width: box.width + 2 * x, height: box.height + 2 * y }, point),
    );
  const top = under(root).findLast((node) => node.role === "menu" || node.role === "dialog") ?? root;
  const smallest = (nodes: UiNode[]): UiNode | undefined =>
    nodes.findLast((node) => nodes.every((other) => area(node.bounds) <= area(other.bounds)));
  const exact = under(top);
  const control = smallest(exact.filter(({ role }) => !PARTS.has(role)));
  const gap = ({ bounds: box = { x: 0, y: 0, width: 0, height: 0 } }: UiNode): number =>
    Math.abs(centre(box).x - point.x) - box.width / 2;
  const near = padded && !control?.editable ? under(top, PADDING).filter(({ role }) => role === "button") : [];
  const hit =
    (control && NAMED_BY_CONTENT.has(control.role) ? control : near.sort((a, b) => gap(a) - gap(b))[0]) ??
    smallest(exact) ??
    top;
  hit.hit = true;
}
