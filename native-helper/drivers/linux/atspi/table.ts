/** Tables, trees and lists that make their cells on demand. They are read by rows, never through their children. */
import type { Rect } from "../../../../src/protocol/node.ts";
import { overlap } from "../../../../src/protocol/rect.ts";
import type { Element, Reference } from "./element.ts";
import { has, ROLE } from "./roles.ts";

const MAX_COLUMNS = 64;
const [ITEMS_AT_ONCE, MOST_ITEMS] = [12, 600];
/** No row is lower than this many pixels, which bounds the rows that fit in a view. */
const MIN_ROW_HEIGHT = 12;

export interface Grid {
  table: Element;
  rows: number;
  /** All of its columns, and those that are read. */
  width: number;
  columns: number[];
}

export function range(first: number, last: number): number[] {
  return Array.from({ length: Math.max(0, last - first + 1) }, (_, at) => first + at);
}

export async function measureGrid(table: Element): Promise<Grid> {
  const [rows = 0, columns = 0] = await Promise.all(
    ["NRows", "NColumns"].map((name) => table.get<number>("Table", name)),
  );
  const grid = { table, rows, width: columns, columns: range(0, Math.min(columns, MAX_COLUMNS) - 1) };
  if (table.link.toolkit !== "qt" || columns < 2) return grid;
  // Qt counts the columns that an app hides, and gives their headers no width.
  const boxes = await Promise.all((await headersOf(grid)).map((header) => header?.box()));
  const shown = grid.columns.filter((at) => boxes[at]?.width !== 0);
  return shown.length > 0 ? { ...grid, columns: shown } : grid;
}

export function cellAt(table: Element, row: number, column: number): Promise<Element | undefined> {
  return table.find("Table.GetAccessibleAt", "ii", row, column);
}

/** Qt makes a new element each time that it is asked for a header, but keeps those that are a table's first children. */
export function headersOf({ table, columns }: Grid): Promise<(Element | undefined)[]> {
  if (table.role === ROLE.list) return Promise.resolve([]);
  const qt = table.link.toolkit === "qt";
  const corner = Number(qt && table.role === ROLE.table);
  return Promise.all(
    columns.map((at) => table.find(qt ? "Accessible.GetChildAtIndex" : "Table.GetColumnHeader", "i", at + corner)),
  );
}

async function rowAtPoint(table: Element, x: number, y: number): Promise<number | undefined> {
  const cell = await table.find("Component.GetAccessibleAtPoint", "iiu", x, y, table.link.coordinates);
  const index = await cell?.ask<number>("Accessible.GetIndexInParent");
  const row = index === undefined || index < 0 ? undefined : await table.ask<number>("Table.GetRowAtIndex", "i", index);
  return row === undefined || row < 0 ? undefined : row;
}

/** A list may lay its items out side by side, as icons. So its view is found by going outwards from the items that were hit. */
async function itemsInView(
  list: Element,
  count: number,
  view: Rect,
  first: number,
  last: number,
): Promise<[number, number]> {
  const isInView = async (index: number): Promise<boolean> => {
    const item = list.link.passing(await list.ask<Reference>("Table.GetAccessibleAt", "ii", index, 0));
    const box = await item?.box();
    return box !== undefined && overlap(box, view) !== undefined;
  };
  const edge = async (from: number, way: number): Promise<number> => {
    const next = range(1, ITEMS_AT_ONCE)
      .map((step) => from + way * step)
      .filter((index) => index >= 0 && index < count);
    const shown = (await Promise.all(next.map(isInView))).lastIndexOf(true);
    const reached = next[shown] ?? from;
    return shown === ITEMS_AT_ONCE - 1 && Math.abs(reached - first) < MOST_ITEMS ? edge(reached, way) : reached;
  };
  return Promise.all([edge(first, -1), edge(Math.max(first, last), 1)]);
}

/** The first and last row in view, found by pointing at the table's top and bottom. */
export async function visibleRows({ table, rows }: Grid, header: Element | undefined): Promise<[number, number]> {
  const [box, headerBox, states = []] = await Promise.all([table.box(), header?.box(), header?.states()]);
  if (!box || rows === 0) return [0, -1];
  const top = box.y + (headerBox && has(states, "showing") ? headerBox.height : 0);
  const bottom = box.y + box.height;
  const probe = async (ys: number[]): Promise<number | undefined> => {
    // A row header or a border may lie at the edge, and a scroll bar at the bottom.
    for (const y of ys) {
      for (const x of [box.x + box.width / 2, box.x + 48, box.x + 6]) {
        const row = await rowAtPoint(table, Math.round(x), y);
        if (row !== undefined) return row;
      }
    }
    return undefined;
  };
  const [first = 0, last] = await Promise.all([probe([top + 4, top + 12]), probe([bottom - 4, bottom - 22])]);
  if (table.role === ROLE.list && table.link.toolkit === "qt")
    return itemsInView(table, rows, box, first, last ?? first);
  const most = first + Math.ceil(box.height / MIN_ROW_HEIGHT);
  return [first, Math.min(rows - 1, most, Math.max(first, last ?? most))];
}
