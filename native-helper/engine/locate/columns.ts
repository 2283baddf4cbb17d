/** Finds a cell by the header of its column, which is the only name that an empty cell has. */
import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { CELLS, DATA_CELLS, TABLES } from "../../../src/protocol/roles.ts";
import type { WindowTree } from "../tree/window-tree.ts";

function cellsOf(row: UiNode, roles: ReadonlySet<string>): UiNode[] {
  return row.children.filter(({ role }) => roles.has(role));
}

const HEADERS: ReadonlySet<string> = new Set(["columnheader"]);

function isHead(row: UiNode): boolean {
  return row.role === "row" && cellsOf(row, HEADERS).length > 0;
}

/** A grid keeps its headers from scrolling by giving them a table of their own, just before that of its rows. */
function headsBefore(table: UiNode, tree: WindowTree): UiNode[] {
  const tables = [...tree.nodes()].filter(({ role }) => TABLES.has(role));
  const before = tables[tables.indexOf(table) - 1];
  const rows = before ? [...walk(before)].filter(({ role }) => role === "row") : [];
  return rows.every(isHead) ? rows : [];
}

/** The row's cells by their headers. Where cells are merged or were not read, the counts differ and there is none. */
export function cellsByHeader(row: UiNode, tree: WindowTree): Map<UiNode, UiNode> {
  const table = tree.lineage(row).find(({ role }) => TABLES.has(role));
  if (!table || row.role !== "row" || row.more) return new Map();
  const rows = [...walk(table)].filter(({ role }) => role === "row");
  const own = rows.filter(isHead);
  const marked = own.length > 0 ? own : headsBefore(table, tree);
  // Where no header is marked as one, the first row has them.
  for (const head of marked.length > 0 ? marked : rows.slice(0, 1)) {
    if (head === row) continue;
    // The corner above the rows' own headers is a cell in some tables, and missing in others.
    for (const [above, below] of [
      [CELLS, CELLS],
      [HEADERS, DATA_CELLS],
    ] as const) {
      const [headers, cells] = [cellsOf(head, above), cellsOf(row, below)];
      if (headers.length === cells.length) return new Map(headers.map((header, at) => [header, cells[at] as UiNode]));
    }
  }
  return new Map();
}
