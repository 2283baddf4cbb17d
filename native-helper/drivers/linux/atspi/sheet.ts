/**
 * A spreadsheet has billions of cells, nearly all empty. What is read of it is what holds text in view, and what is
 * sought. LibreOffice announces no change of a cell, so each read asks for the text of every cell in view.
 */
import type { CellContent } from "../../../../src/protocol/cell.ts";
import { addressOf, isWithin, type Span, type Spot, sizeOf, spanOf, spotOf, spotsIn } from "./addresses.ts";
import type { Element, Reference } from "./element.ts";
import { has, ROLE, type States } from "./roles.ts";
import type { Grid } from "./table.ts";

const SHEET_COLUMNS = 256;
/** The most rows and columns that are taken to be in view. */
const [MOST_ROWS, MOST_COLUMNS] = [120, 40];
/** The most cells of a range that are read. */
const MOST_CELLS = 2000;

export interface SheetCell {
  element: Element;
  address: string;
  spot: Spot;
  text: string;
  states: States;
  shown: boolean;
  content?: CellContent;
}

export interface SheetRange {
  span: Span;
  /** It is selected, and nothing else is. */
  selected: boolean;
  /** It is too large for its cells out of view to be read. */
  cut: boolean;
}

/**
 * For each sheet, the cells that its last read found empty. The app lends a cell for some seconds, and making one costs
 * it as much as reading it. Others are not kept: a cell that has been emptied goes on giving its last text.
 */
const lent = new WeakMap<Element, Map<string, Element>>();

/**
 * For each sheet, the places where a formula without a text was found. Asking every empty cell for one doubles the time
 * of a read, so that is done only for the sheet as a whole, and only if something may have changed since.
 */
const silent = new WeakMap<Element, { places: Set<string>; version: number }>();

export function isSheet({ width }: Grid): boolean {
  return width >= SHEET_COLUMNS;
}

export function isSheetCell(element: Element): boolean {
  return element.role === ROLE.cell && element.offers("Value") && element.offers("Text");
}

function textOf(cell: Element | undefined): Promise<string | undefined> | undefined {
  return cell?.ask<string>("Text.GetText", "ii", 0, -1);
}

async function formulaOf(cell: Element): Promise<string | undefined> {
  return (await cell.ask<Record<string, string>>("Accessible.GetAttributes"))?.Formula;
}

/** LibreOffice escapes a formula's punctuation, and then cuts it at the first colon or semicolon all the same. */
export async function contentOf(cell: Element): Promise<CellContent> {
  const [escaped, number] = await Promise.all([formulaOf(cell), cell.get<number>("Value", "CurrentValue")]);
  if (!escaped) return { number };
  const cut = escaped.replace(/\\./gs, "").endsWith("\\");
  return { number, formula: `=${escaped.replace(/\\(.?)/gs, "$1")}`, ...(cut && { cut: true }) };
}

export function formulaText({ formula = "", cut }: CellContent = {}): string {
  return cut ? `${formula}…` : formula;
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

async function isSelected(table: Element, span: Span): Promise<boolean> {
  const count = await table.get<number>("Selection", "NSelectedChildren");
  if (count !== sizeOf(span)) return false;
  const corners = [0, count - 1].map(async (index) =>
    table.link
      .passing(await table.ask<Reference>("Selection.GetSelectedChild", "i", index))
      ?.get<string>("Accessible", "Name"),
  );
  return String(await Promise.all(corners)) === String(span.map(addressOf));
}

/** The cells to show, a range if one is sought, and the rows in view. `sought` are texts, which may be addresses. */
export async function sheetCells(
  { table, rows, width }: Grid,
  sought: string[],
  surveying: boolean,
): Promise<{ cells: SheetCell[]; block?: SheetRange; view: [number, number] }> {
  const [[[top, left] = [0, 0]] = [], [[bottom, right] = [top, left]] = [], selected = []] = await landmarks(table);
  const view: [number, number] = [top, Math.min(bottom, top + MOST_ROWS)];
  const exists = ([row, column]: Spot): boolean => row < rows && column < width;
  const span = sought.flatMap(spanOf).find(([, last]) => exists(last));
  const block = span && { span, selected: await isSelected(table, span), cut: sizeOf(span) > MOST_CELLS };
  const named = [...sought.flatMap(spotOf).filter(exists), ...(span?.slice(0, 1) ?? [])];
  const inView = spotsIn([
    [top, left],
    [view[1], Math.min(right, left + MOST_COLUMNS)],
  ]);
  const inRange = block && !block.cut ? spotsIn(block.span) : [];
  const always = new Set([...selected, ...named].map(String));
  const spots = new Map([...inView, ...inRange, ...selected, ...named].map((spot) => [String(spot), spot]));
  const [old, now] = [lent.get(table), new Map<string, Element>()];
  const { places: formulas, version: asked } = silent.get(table) ?? { places: new Set<string>(), version: Number.NaN };
  const version = surveying && (named.length === 0 || span) ? table.link.memory.version("anything") : undefined;
  const askAll = version !== undefined && version !== asked;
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
    if (!text && !always.has(place) && !formulas.has(place)) {
      // A cell that was not empty at the last read may have a formula that has begun to fail.
      const mayHave = askAll || (old !== undefined && !old.has(place));
      if (!mayHave || !(await formulaOf(element))) return [];
    }
    interfaces ??= element.ask<string[]>("Accessible.GetInterfaces");
    const [states, content] = await Promise.all([
      element.states(),
      !text || always.has(place) ? contentOf(element) : undefined,
    ]);
    // A formula that ends in an error or in an empty text gives no text, yet its cell is not empty.
    const value = text || formulaText(content);
    if (value === text) formulas.delete(place);
    else formulas.add(place);
    // A filter hides rows in the middle of the view.
    const shown = has(states, "visible") && row >= top && row <= bottom && column >= left && column <= right;
    const spot: Spot = [row, column];
    const scrolledAway = span && isWithin(spot, span) && (row < top || row > bottom || column < left || column > right);
    if (!shown && !always.has(place) && !scrolledAway) return [];
    Object.assign(element, { key: `${table.key}/${place}`, role: ROLE.cell, interfaces: await interfaces });
    return { element, address: addressOf(spot), spot, text: value, states, shown, content };
  };
  const cells = await Promise.all([...spots].sort(([, a], [, b]) => a[0] - b[0] || a[1] - b[1]).map(read));
  lent.set(table, now);
  silent.set(table, { places: formulas, version: version ?? asked });
  return { cells: cells.flat(), block, view };
}
