/** Searching a long table's rows by their text. */
import { fold } from "../../../../src/protocol/text.ts";
import type { Call } from "../../../call.ts";
import type { Element, Reference } from "./element.ts";
import { type Grid, range } from "./table.ts";

const BATCH = 250;

/** A cell's text, and the elements that it is the names of. */
interface Reading {
  text: string;
  holders: Element[];
}

/** GTK 3 keeps a cell for as long as its row, so a second search asks one question a row where the first asked five. */
interface Column {
  version: number;
  /** The path of its first cell. All cells are new once the table shows another model, which it does not announce. */
  first: string | undefined;
  holders: Element[][];
}

const searched = new WeakMap<Element, Map<number, Column>>();

async function namesOf(elements: Element[]): Promise<string[]> {
  return Promise.all(elements.map(async (each) => (await each.get<string>("Accessible", "Name")) ?? ""));
}

export async function readCell(table: Element, row: number, column: number): Promise<Reading> {
  const { link } = table;
  const cell = link.passing(await table.ask<Reference>("Table.GetAccessibleAt", "ii", row, column));
  const [name = ""] = await namesOf(cell ? [cell] : []);
  if (name || !cell || link.toolkit !== "atk") return { text: name, holders: cell ? [cell] : [] };
  // A GTK 3 cell with an icon beside its text keeps the text in a child.
  const references = (await cell.ask<Reference[]>("Accessible.GetChildren")) ?? [];
  const parts = references.flatMap((part) => link.passing(part) ?? []);
  const names = await namesOf(parts);
  const named = parts.filter((_, at) => names[at]);
  return { text: names.join(""), holders: named.length > 0 ? named : [cell, ...parts] };
}

async function inBatches<T>(rows: number, read: (row: number) => Promise<T>, call: Call): Promise<T[]> {
  const all: T[] = [];
  for (let start = 0; start < rows; start += BATCH) {
    call.signal.throwIfAborted();
    all.push(...(await Promise.all(range(start, Math.min(rows, start + BATCH) - 1).map(read))));
  }
  return all;
}

/** The folded text of each row. That none of `sought` is there is only ever told from cells that were asked for anew. */
async function columnTexts({ table, rows }: Grid, column: number, sought: string[], call: Call): Promise<string[]> {
  const { memory, toolkit, dialect } = table.link;
  const version = memory.version("rows");
  const first = (await table.ask<Reference>("Table.GetAccessibleAt", "ii", 0, column))?.[1];
  const known = searched.get(table)?.get(column);
  if (known?.version === version && known.first === first && known.holders.length === rows) {
    const again = async (row: number): Promise<string> => fold((await namesOf(known.holders[row] ?? [])).join(""));
    const texts = await inBatches(rows, again, call);
    if (memory.version("rows") === version && texts.some((text) => sought.includes(text))) return texts;
  }
  const readings = await inBatches(rows, (row) => readCell(table, row, column), call);
  const texts = readings.map(({ text }) => fold(text));
  if (toolkit === "atk" && !dialect && texts.some((text) => sought.includes(text))) {
    const holders = readings.map((reading) => reading.holders);
    searched.set(table, (searched.get(table) ?? new Map()).set(column, { version, first, holders }));
  }
  return texts;
}

/** The rows that hold one of the folded texts. The search ends with the first column that has one exactly. */
export async function searchRows(grid: Grid, texts: string[], every: boolean, call: Call): Promise<number[]> {
  call.step("searching a long table");
  const exact = new Set<number>();
  const partial = new Set<number>();
  for (const column of grid.columns) {
    for (const [row, text] of (await columnTexts(grid, column, texts, call)).entries()) {
      if (texts.includes(text)) exact.add(row);
      else if (texts.some((sought) => text.includes(sought))) partial.add(row);
    }
    if (exact.size > 0 && !every) break;
  }
  return [...new Set([...exact, ...partial])];
}
