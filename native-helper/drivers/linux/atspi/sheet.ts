/**
 * A spreadsheet has billions of cells, nearly all empty. What is read of it is what holds text in view, and what is
 * sought. LibreOffice announces no change of a cell, so each read asks for the text of every cell in view.
 */
import type { CellContent } from "../../../../src/protocol/cell.ts";
import type { Element, Reference } from "./element.ts";
import { has, ROLE, type States } from "./roles.ts";
import { type Grid, range } from "./table.ts";

const ADDRESS = /^([a-z]{1,3})(\d{1,7})$/;
const SHEET_COLUMNS = 256;
/** The most rows and columns that are taken to be in view. */
const [MOST_ROWS, MOST_COLUMNS] = [120, 40];

type Spot = [row: number, column: number];

export interface SheetCell {
  element: Element;
  address: string;
  text: string;
  states: States;
  shown: boolean;
  content?: CellContent;
}

/**
 * For each sheet, the cells that its last read found empty. The app lends a cell for some seconds, and making one costs
 * it as much as reading it. Others are not kept: a cell that has been emptied goes on giving its last text.
 */
const lent = new WeakMap<Element, Map<string, Element>>();

/** For each sheet, the places where a formula without a text was found. Asking every empty cell would take too long. */
const silent = new WeakMap<Element, Set<string>>();

export function isSheet({ width }: Grid): boolean {
  return width >= SHEET_COLUMNS;
}

export function isSheetCell(element: Element): boolean {
  return element.role === ROLE.cell && element.offers("Value") && element.offers("Text");
}

function spotOf(address: string): Spot[] {
  const [, letters, digits] = ADDRESS.exec(address.toLowerCase()) ?? [];
  if (!letters) return [];
  return [[Number(digits) - 1, [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 96, 0) - 1]];
}

function lettersOf(column: number): string {
  return column < 0 ? "" : lettersOf(Math.floor(column / 26) - 1) + String.fromCharCode(65 + (column % 26));
}

function textOf(cell: Element | undefined): Promise<string | undefined> | undefined {
  return cell?.ask<string>("Text.GetText", "ii", 0, -1);
}

/** LibreOffice escapes a formula's punctuation, and then cuts it at the first colon or semicolon all the same. */
async function contentOf(cell: Element): Promise<CellContent> {
  const [attributes, number] = await Promise.all([
    cell.ask<Record<string, string>>("Accessible.GetAttributes"),
    cell.get<number>("Value", "CurrentValue"),
  ]);
  const escaped = attributes?.Formula;
  if (!escaped) return { number };
  const cut = escaped.replace(/\\./gs, "").endsWith("\\");
  return { number, formula: `=${escaped.replace(/\\(.?)/gs, "$1")}`, ...(cut && { cut: true }) };
}

/** The corners of the view and the first selected cell. A cell is named after its address; its index overflows. */
async function landmarks(table: Element): Promise<Spot[][]> {
  const { x, y, width, height } = (await table.box()) ?? { x: 0, y: 0, width: 0, height: 0 };
  const at = (left: number, top: number): Promise<Reference | undefined> =>
    table.ask("Component.GetAccessibleAtPoint", "iiu", left, top, table.link.coordinates);
  // The app logs an error when it is asked for a selected cell and has none.
  const selected = table
    .get<number>("Selection", "NSelectedChildren")
    .then((count) => (count ? table.ask<Reference>("Selection.GetSelectedChild", "i", 0) : undefined));
  return Promise.all(
    [at(x + 2, y + 2), at(x + width - 3, y + height - 3), selected].map(async (finding) =>
      spotOf((await table.link.passing(await finding)?.get<string>("Accessible", "Name")) ?? ""),
    ),
  );
}

/** The cells to show, and the rows in view. `sought` are folded texts, some of which may be addresses. */
export async function sheetCells(
  { table, rows, width }: Grid,
  sought: string[],
): Promise<{ cells: SheetCell[]; view: [number, number] }> {
  const [[[top, left] = [0, 0]] = [], [[bottom, right] = [top, left]] = [], selected = []] = await landmarks(table);
  const view: [number, number] = [top, Math.min(bottom, top + MOST_ROWS)];
  const named = sought.flatMap(spotOf).filter(([row, column]) => row >= 0 && row < rows && column < width);
  const inView = range(...view).flatMap((row) =>
    range(left, Math.min(right, left + MOST_COLUMNS)).map((column): Spot => [row, column]),
  );
  const always = new Set([...selected, ...named].map(String));
  const spots = new Map([...inView, ...selected, ...named].map((spot) => [String(spot), spot]));
  const [old, now] = [lent.get(table), new Map<string, Element>()];
  const formulas = silent.get(table) ?? new Set<string>();
  silent.set(table, formulas);
  let interfaces: Promise<string[] | undefined> | undefined;

  const read = async ([place, [row, column]]: [string, Spot]): Promise<SheetCell | []> => {
    // A cell that may get input is borrowed anew, so that it lasts until then.
    let element = always.has(place) ? undefined : old?.get(place);
    let text = await textOf(element);
    if (text === undefined) {
      element = table.link.passing(await table.ask<Reference>("Table.GetAccessibleAt", "ii", row, column));
      text = await textOf(element);
    }
    if (!element || text === undefined) return [];
    if (!text) now.set(place, element);
    if (!text && !always.has(place) && !formulas.has(place)) return [];
    interfaces ??= element.ask<string[]>("Accessible.GetInterfaces");
    const [states, content] = await Promise.all([
      element.states(),
      !text || always.has(place) ? contentOf(element) : undefined,
    ]);
    // A formula that ends in an error or in an empty text gives no text, yet its cell is not empty.
    const value = text || (content?.formula ?? "") + (content?.cut ? "…" : "");
    if (value === text) formulas.delete(place);
    else formulas.add(place);
    // A filter hides rows in the middle of the view.
    const shown = has(states, "visible") && row >= top && row <= bottom && column >= left && column <= right;
    if (!shown && !always.has(place)) return [];
    const address = lettersOf(column) + (row + 1);
    Object.assign(element, { key: `${table.key}/${place}`, role: ROLE.cell, interfaces: await interfaces });
    return { element, address, text: value, states, shown, content };
  };
  const cells = await Promise.all([...spots].sort(([, a], [, b]) => a[0] - b[0] || a[1] - b[1]).map(read));
  lent.set(table, now);
  return { cells: cells.flat(), view };
}
