/** The part of a read that builds a table's rows, which have no elements of their own. */

import type { CellNode } from "../../../../src/protocol/cell.ts";
import type { UiNode } from "../../../../src/protocol/node.ts";
import { addressOf, isWithin, type Spot } from "./addresses.ts";
import { editorOf } from "./editors.ts";
import type { Element, Kin, Look } from "./element.ts";
import type { Away, Item } from "./item.ts";
import { ariaRole, ROLE } from "./roles.ts";
import { isSheet, type SheetRange, sheetCells } from "./sheet.ts";
import { cellAt, type Grid, headersOf, range, visibleRows } from "./table.ts";
import { RUN_MARK } from "./text-runs.ts";

const ROW_SUFFIX = "/row";
const RANGE_MARK = "/range/";
/** How many options of a closed list are read without being asked for. */
const CLOSED_ROWS = 300;

/** `look` is given where it is known already. */
export type Visit = (element: Element, parent: Item, away?: Away | "shown", look?: Look) => Promise<Item | undefined>;

/** A row goes by its first cell, and so does a range. A run of text goes by what holds it. */
export function elementKey(key: string): string {
  return key.endsWith(ROW_SUFFIX)
    ? key.slice(0, -ROW_SUFFIX.length)
    : (key.split(RANGE_MARK)[0]?.split(RUN_MARK)[0] as string);
}

/** The address in the key of a range, and nothing for any other key. */
export function rangeIn(key: string): string[] {
  return key.split(RANGE_MARK).slice(1);
}

/** Puts the cells of a range under a node for it, which takes the place of its first cell. */
function withRange(cells: [Item, Spot][], { span, selected, cut }: SheetRange): Item[] {
  const children = cells.filter(([, spot]) => isWithin(spot, span)).map(([cell]) => cell);
  const [first] = children;
  const name = span.map(addressOf).join(":");
  const node: UiNode = {
    key: `${first?.element.key}${RANGE_MARK}${name}`,
    role: "table",
    name,
    sheetRange: true,
    children: [],
    ...(selected && { selected }),
    ...(cut && { more: true, unsearched: true }),
    ...(first?.away && { offscreen: true }),
  };
  return cells.flatMap(([cell, spot]) =>
    cell === first ? { ...cell, node, children } : isWithin(spot, span) ? [] : cell,
  );
}

export class Rows {
  readonly item: Item;
  readonly grid: Grid;
  readonly #visit: Visit;
  readonly #columns: Kin[];
  /** By number, with the headers as -1 and a cell's editor last. */
  readonly #rows = new Map<number, Item>();

  constructor(item: Item, grid: Grid, visit: Visit) {
    this.item = item;
    this.grid = grid;
    this.#visit = visit;
    this.#columns = grid.columns.map(() => ({}));
  }

  /** Resolves to the first and last row in view. `sought` are folded texts. A read that is `surveying` follows no one element. */
  async readView(sought: string[], surveying: boolean): Promise<[number, number]> {
    const { item, grid } = this;
    if (isSheet(grid)) {
      const { cells, block, view } = await sheetCells(grid, sought, surveying);
      // With the empty cells left out, rows would not line up, so each cell stands alone under its address.
      const visits = cells.map(
        async ({ element, address, spot, text, states, shown, content }): Promise<[Item, Spot][]> => {
          const look = { name: address, description: "", states, text };
          const cell = await this.#visit(element, item, shown ? "shown" : "scrolled", look);
          if (cell?.node && content) (cell.node as CellNode).content = content;
          return cell ? [[cell, spot]] : [];
        },
      );
      const placed = (await Promise.all(visits)).flat();
      item.children = block ? withRange(placed, block) : placed.map(([cell]) => cell);
      return view;
    }
    const [headers, editor] = await Promise.all([headersOf(grid), editorOf(grid.table)]);
    const view: [number, number] = item.away
      ? [0, Math.min(grid.rows, CLOSED_ROWS) - 1]
      : await visibleRows(grid, headers[0]);
    await Promise.all([
      this.#build(-1, headers, `${grid.table.key}/head`),
      this.add(range(...view), "shown"),
      editor && this.#addEditor(editor),
    ]);
    this.#attach();
    return view;
  }

  async add(rows: number[], away: Away | "shown"): Promise<void> {
    const { item, grid } = this;
    // A tree in Qt 6 makes new elements for its cells each time that it is asked for them.
    const fleeting = grid.table.link.toolkit === "qt" && ariaRole(grid.table.role) === "tree";
    const adding = [...new Set(rows)]
      .filter((row) => !this.#rows.has(row))
      .map(async (row) => {
        const cells = await Promise.all(grid.columns.map((column) => cellAt(grid.table, row, column)));
        for (const [at, cell] of cells.entries()) {
          if (cell) Object.assign(cell, { row, column: cell.column ?? this.#columns[at] });
          if (cell && fleeting) cell.key = `${grid.table.key}/${row},${at}`;
        }
        const [first] = cells;
        if (!first || item.element.role !== ROLE.list) return this.#build(row, cells, first?.key + ROW_SUFFIX, away);
        const entry = await this.#visit(first, item, away);
        if (entry) this.#rows.set(row, entry);
      });
    await Promise.all(adding);
    this.#attach();
  }

  async #addEditor(editor: Element): Promise<void> {
    const field = await this.#visit(editor, this.item, "shown");
    if (field) this.#rows.set(Number.POSITIVE_INFINITY, field);
  }

  #attach(): void {
    this.item.children = [...this.#rows].sort(([a], [b]) => a - b).map(([, row]) => row);
  }

  async #build(row: number, cells: (Element | undefined)[], key: string, away?: Away | "shown"): Promise<void> {
    const children = (await Promise.all(cells.map((cell) => cell && this.#visit(cell, this.item, away)))).flatMap(
      (cell) => cell ?? [],
    );
    const [first] = children;
    if (!first) return;
    const node: UiNode = { key, role: "row", name: "", children: [], ...(first.away && { offscreen: true }) };
    const end = children.at(-1)?.box;
    const box = first.box && end && { ...first.box, width: end.x + end.width - first.box.x };
    this.#rows.set(row, { ...first, node, box, children });
  }
}
