/** A cell of a page's grid, which takes a value through an editor that the grid opens for it. */
import { centre, contains, type UiNode, walk } from "../../../../src/protocol/node.ts";
import { CELLS, DATA_CELLS, DIALOGS, FIELDS, TABLES } from "../../../../src/protocol/roles.ts";
import type { ResolvedElement, ResolvedTarget } from "../../locate/resolve.ts";
import { type AppSnapshot, findByKey, type TreeNode } from "../../tree/app-snapshot.ts";
import { valueText } from "../../tree/lines.ts";
import type { Postcondition } from "../postconditions.ts";
import { isReformatted } from "./formats.ts";

function isEditor(node: UiNode): boolean {
  return node.editable === true || FIELDS.has(node.role);
}

/** A page's grid may draw a cell's control anew when it changes. The new one is then read in its place. */
export function evenIfRebuilt(postcondition: Postcondition, { node, tree }: TreeNode): Postcondition {
  const cell = tree.driver.capabilities.freeformControls && tree.lineage(node).find(({ role }) => DATA_CELLS.has(role));
  if (!cell) return postcondition;
  const withSuccessor = (snapshot: AppSnapshot): AppSnapshot => {
    const now = cellIn(snapshot, { node: cell, tree });
    const [control, another] = now ? [...walk(now.node)].filter(({ role }) => role === node.role) : [];
    return control && !another ? { ...snapshot, successor: { of: node.key, node: control } } : snapshot;
  };
  return {
    ...postcondition,
    holds: (snapshot) => postcondition.holds(withSuccessor(snapshot)),
    instead: (snapshot) => postcondition.instead(withSuccessor(snapshot)),
  };
}

/** A cell that shows a tick or a cross may put a checkbox in its place while it is edited. */
export function tickEditorIn(snapshot: AppSnapshot, cell: TreeNode): TreeNode | undefined {
  const now = cell.node.checked === undefined ? undefined : cellIn(snapshot, cell);
  const node = now && [...walk(now.node)].find(({ role }) => role === "checkbox");
  return now && node && { node, tree: now.tree };
}

/** Whether it is a cell in a page, with no field in it yet. */
export function isClosedCell({ node, tree }: ResolvedTarget): boolean {
  if (!node || !DATA_CELLS.has(node.role) || !tree.driver.capabilities.freeformControls) return false;
  return ![...walk(node)].some(isEditor);
}

function cellsBeside({ node, tree }: TreeNode): UiNode[] {
  return tree.parent(node)?.children.filter(({ role }) => CELLS.has(role)) ?? [];
}

/** A grid may build a row anew when it changes, and sort it elsewhere. It is then known by the cells that set it apart. */
export function cellIn(snapshot: AppSnapshot, cell: TreeNode): TreeNode | undefined {
  const same = findByKey(snapshot, cell.node.key);
  const old = cellsBeside(cell);
  const column = old.indexOf(cell.node);
  const rowsIn = (top: UiNode): UiNode[][] =>
    [...walk(top)]
      .map(({ children }) => children.filter(({ role }) => CELLS.has(role)))
      .filter((cells) => cells.length === old.length);
  const grid = cell.tree.lineage(cell.node).find(({ role }) => TABLES.has(role));
  const others = rowsIn(grid ?? cell.tree.root).filter((cells) => !cells.includes(cell.node));
  const filled = [...old.entries()].filter(([at, { name }]) => at !== column && name !== "");
  const unique = filled.filter(([at, { name }]) => others.every((cells) => cells[at]?.name !== name));
  const likeness = (cells: UiNode[]): number => {
    const alike = (marks: typeof filled): number => marks.filter(([at, { name }]) => cells[at]?.name === name).length;
    // With no cell of its own, only all of them together tell a row.
    return unique.length > 0 ? alike(unique) : Number(filled.length > 0 && alike(filled) === filled.length);
  };
  const now = grid && findByKey(snapshot, grid.key);
  const tree = now?.tree ?? snapshot.trees.find(({ root }) => root.key === cell.tree.root.key);
  if (!tree) return same;
  const rows = rowsIn(now?.node ?? tree.root);
  const most = Math.max(1, ...rows.map(likeness));
  // Some grids keep their elements in place and move the data through them.
  if (same && (likeness(cellsBeside(same)) === most || filled.length === 0)) return same;
  const [row, rival] = rows.filter((cells) => likeness(cells) === most);
  const node = rival ? undefined : row?.[column];
  return node && { node, tree };
}

export function editorIn(snapshot: AppSnapshot, cell: TreeNode): TreeNode | undefined {
  const now = cellIn(snapshot, cell);
  const node = now && [...walk(now.node)].find(isEditor);
  return now && node && { node, tree: now.tree };
}

/**
 * The field that has the focus, if it is this cell's editor: it lies in the cell or over it, or it has come up with the
 * cell's text. The snapshot must have bounds. A form for the whole row is no such editor.
 */
export function editorOf(cell: ResolvedElement, snapshot: AppSnapshot): TreeNode | undefined {
  const inner = editorIn(snapshot, cell);
  if (inner) return inner;
  const now = cellIn(snapshot, cell);
  const tree = now?.tree ?? snapshot.trees.find(({ root }) => root.key === cell.tree.root.key);
  const node = tree?.focused();
  // An editor's list may take the focus, and hide the grid for as long as it is open.
  const list = node && tree?.lineage(node).find(({ role }) => role === "listbox");
  if (tree && list && !findByKey(cell.snapshot, list.key)) return { node: list, tree };
  if (!tree || !node || !isEditor(node)) return undefined;
  const before = findByKey(cell.snapshot, node.key)?.node;
  const dialog = tree.lineage(node).find(({ role }) => DIALOGS.has(role));
  const apart = dialog && !findByKey(cell.snapshot, dialog.key);
  if (apart && [...walk(dialog)].filter(isEditor).length > 1) return undefined;
  const over = !apart && node.bounds && now?.node.bounds && contains(node.bounds, centre(now.node.bounds));
  const took = cell.node.name !== "" && node.value?.trim() === cell.node.name && before?.value !== node.value;
  return over || took ? { node, tree } : undefined;
}

/** While its editor is in it, a cell's name holds the editor's text, which the grid has not taken yet. */
export function editedCellPostcondition(cell: TreeNode, editor: UiNode, wanted: string): Postcondition {
  const isOpen = (snapshot: AppSnapshot): boolean => editorIn(snapshot, cell) !== undefined;
  const shown = (snapshot: AppSnapshot): string | undefined => cellIn(snapshot, cell)?.node.name;
  const { name: before } = cell.node;
  return {
    holds(snapshot) {
      const text = shown(snapshot);
      if (text === undefined) return undefined;
      if (isOpen(snapshot)) return false;
      if (text === wanted.trim().replace(/\s+/g, " ") || (text !== before && isReformatted(text, wanted))) return true;
      // A cell may show a formula's result, or a value in words of its own.
      const refused = text === before && !isReformatted(before, wanted) && !wanted.startsWith("=");
      return refused || findByKey(snapshot, editor.key)?.node.invalid ? false : undefined;
    },
    instead: (snapshot) =>
      isOpen(snapshot) ? "its editor has stayed open" : `it holds ${valueText(shown(snapshot) ?? "")}`,
  };
}

/** `editor` is as it opened after the entry. A sheet may change a formula's case and spacing. */
export function formulaPostcondition({ value }: UiNode, formula: string): Postcondition {
  const plain = (text: string): string =>
    text.replace(/"[^"]*"|[^"]+/g, (part) => (part.startsWith('"') ? part : part.replace(/\s/g, "").toUpperCase()));
  return {
    holds: () => (value === undefined ? undefined : plain(value) === plain(formula)),
    instead: () => `it holds ${valueText(value ?? "")}`,
  };
}
