/** A spreadsheet does not keep what is typed into a cell: it shows a formula's result, and a number in the cell's format. */
import type { UiNode } from "../../../src/protocol/node.ts";

/** A plain figure, with a currency sign and commas between thousands if any. */
const FIGURE = /^(-?)\p{Sc}?(\d{1,3}(?:,\d{3})+|\d+)(?:\.(\d+))?(?: ?\p{Sc})?(%?)$/u;
/** Whatever may be taken for a number, a date or a time. */
const FORMATTED = /^[^\p{L}]*\d[^\p{L}]*$/u;

function figureOf(text: string): { number: number; decimals: number; unit: string } | undefined {
  const [, sign, whole, fraction = "", unit = ""] = FIGURE.exec(text.trim()) ?? [];
  if (whole === undefined) return undefined;
  return { number: Number(`${sign}${whole.replaceAll(",", "")}.${fraction}`), decimals: fraction.length, unit };
}

/** Whether a cell that showed `before`, and now shows other text than was typed, has taken it. Undefined if unknown. */
export function cellTook(typed: string, before: string, shown: string): boolean | undefined {
  if (typed.startsWith("=")) return shown.startsWith("=") ? false : shown !== before || undefined;
  if (!FORMATTED.test(typed)) return false;
  const [given, held] = [figureOf(typed), figureOf(shown)];
  if (!given || !held || given.unit !== held.unit) return FORMATTED.test(shown) || shown !== before ? undefined : false;
  if (given.number === held.number) return true;
  const rounded = Math.abs(given.number - held.number) <= 0.500001 / 10 ** held.decimals;
  return rounded && (shown !== before || undefined);
}

/** The cells of a sheet that has no rows of its own, by their addresses: a head of columns, then a line for each row. */
export function sheetRows(table: UiNode): string[][] {
  const rows = new Map<string, Map<string, string>>();
  const used = new Set<string>();
  for (const { name, value } of table.children.filter(({ sheetCell }) => sheetCell)) {
    const [, column, row] = /^([A-Z]+)(\d+)$/.exec(name) ?? [];
    if (!column || !row || !value) continue;
    rows.set(row, (rows.get(row) ?? new Map()).set(column, value));
    used.add(column);
  }
  if (rows.size === 0) return [];
  const columns = [...used].sort((a, b) => a.length - b.length || a.localeCompare(b));
  return [["", ...columns], ...[...rows].map(([row, cells]) => [row, ...columns.map((each) => cells.get(each) ?? "")])];
}
