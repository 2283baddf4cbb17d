/** A spreadsheet does not keep what is typed into a cell: it shows a formula's result, and a number in the cell's format. */

import type { CellNode } from "../../../src/protocol/cell.ts";
import type { UiNode } from "../../../src/protocol/node.ts";

/** A plain figure, with a currency sign and commas between thousands if any. */
const FIGURE = /^(-?)\p{Sc}?(\d{1,3}(?:,\d{3})+|\d+)(?:\.(\d+))?(?: ?\p{Sc})?(%?)$/u;
/** Whatever may be taken for a number, a date or a time. */
const FORMATTED = /^[^\p{L}]*\d[^\p{L}]*$/u;

type Cell = Pick<CellNode, "value" | "content">;

function numberOf(text: string): number | undefined {
  const [, sign, whole, fraction = "", percent] = FIGURE.exec(text.trim()) ?? [];
  return whole === undefined
    ? undefined
    : Number(`${sign}${whole.replaceAll(",", "")}.${fraction}0${percent ? "e-2" : ""}`);
}

/** The app chooses its own case, spacing and separators, outside quoted texts. */
function spelling(formula: string): string {
  return formula.replace(/"[^"]*"?|[^"]+/g, (part) =>
    part.startsWith('"') ? part : part.toUpperCase().replace(/\s/g, "").replaceAll(";", ","),
  );
}

function tookFormula(typed: string, before: Cell, { value, content }: Cell): boolean | undefined {
  if (!content) return undefined;
  if (content.formula === undefined) return false;
  const [given, held] = [spelling(typed), spelling(content.formula)];
  const changed = value !== before.value || content.formula !== before.content?.formula;
  if (content.cut ? given.startsWith(held) : given === held) return !content.cut || undefined;
  // The app may have written it in another way, as by closing a bracket.
  return changed ? undefined : false;
}

/** Whether a cell has taken what was typed. Undefined if that cannot be told. */
export function cellTook(typed: string, before: Cell, now: Cell): boolean | undefined {
  const { value: shown = "", content } = now;
  if (typed.length > 1 && typed.startsWith("=")) return tookFormula(typed, before, now);
  if (content?.formula !== undefined) return false;
  const given = numberOf(typed);
  if (given !== undefined && shown !== "" && content?.number === given) return true;
  // A text has the number 0. Another number that only looks the same is not what was typed.
  if (shown === typed) return given === undefined || !content?.number || (shown !== before.value ? undefined : false);
  if (!FORMATTED.test(typed)) return false;
  if (given !== undefined && content && numberOf(shown) !== undefined) return false;
  return FORMATTED.test(shown) || shown !== (before.value ?? "") ? undefined : false;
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
