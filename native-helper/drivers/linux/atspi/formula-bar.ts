/**
 * The formula bar of a spreadsheet, which tells of the current cell what the cell itself gets wrong. LibreOffice keeps
 * one element for that cell, which goes on giving its last text once emptied, and it cuts every cell's formula short.
 */
import type { CellNode } from "../../../../src/protocol/cell.ts";
import { spotOf } from "./addresses.ts";
import type { Element, Reference } from "./element.ts";
import type { Item } from "./item.ts";
import { ariaRole, ROLE } from "./roles.ts";
import { formulaText } from "./sheet.ts";
import { readText } from "./text.ts";

/** A cell, a range, or whole rows or columns. */
const SELECTION = /^[A-Z]{1,3}\d+(:[A-Z]{1,3}\d+)?$|^([A-Z]{1,3}|\d+):([A-Z]{1,3}|\d+)$/;

/** What the last read found in view in the toolbars of an element's window. */
function inToolbars(element: Element): Element[] {
  const all = element.lineage().at(-1)?.inView() ?? [];
  return all.filter(({ role }) => ariaRole(role) === "toolbar").flatMap((toolbar) => toolbar.inView());
}

/** The Name Box has no name. It is the one field of a toolbar that shows an address. */
export async function nameBoxOf(element: Element): Promise<{ field: Element; shows: string } | undefined> {
  const fields = inToolbars(element).filter(({ role }) => role === ROLE.text);
  const read = await Promise.all(fields.map(async (field) => ({ field, shows: (await readText(field))?.text ?? "" })));
  const [box, another] = read.filter(({ shows }) => SELECTION.test(shows));
  return another ? undefined : box;
}

/** The input line calls itself defunct, so no read enters it. It is safe to ask while the widget that holds it lists it. */
async function inputLineOf(table: Element): Promise<string | undefined> {
  const [holder, another] = inToolbars(table).filter(({ parent }) => parent?.role === ROLE.viewport);
  const [line] = holder && !another ? await holder.readChildren() : [];
  const references = (await line?.ask<Reference[]>("Accessible.GetChildren")) ?? [];
  const texts = await Promise.all(
    references.map((paragraph) => table.link.passing(paragraph)?.ask<string>("Text.GetText", "ii", 0, -1)),
  );
  return texts.length > 0 && !texts.includes(undefined) ? texts.join("\n") : undefined;
}

/** Any cell but the current one is a new element each time that it is asked for. */
async function isCurrent(table: Element, { element, look }: Item): Promise<boolean> {
  const again = await table.ask<Reference>("Table.GetAccessibleAt", "ii", ...(spotOf(look.name)[0] ?? []));
  return again?.[1] === element.path;
}

function cellsIn({ children }: Item): Item[] {
  return children.flatMap((child) => (child.node?.sheetCell ? child : cellsIn(child)));
}

/** Puts right the current cell of a sheet whose window has been read. */
export async function correctCurrentCell(sheet: Item): Promise<void> {
  const table = sheet.element;
  // While a cell is being edited its editor lies beside the table, and the input line shows what it may never take.
  if (table.parent?.children?.length !== 1) return;
  const [box, input] = await Promise.all([nameBoxOf(table), inputLineOf(table)]);
  const isWrong = ({ value, editable, content }: CellNode): boolean =>
    // A protected cell may keep what it holds out of the input line.
    input === ""
      ? Boolean(value && editable)
      : content?.cut === true && input?.startsWith(content.formula ?? "") === true;
  const named = spotOf(box?.shows ?? "").length > 0;
  const suspects = cellsIn(sheet).filter(
    ({ node, look }) => (!named || look.name === box?.shows) && isWrong(node as CellNode),
  );
  const corrections = suspects.map(async (item) => {
    const [current, still] = await Promise.all([isCurrent(table, item), inputLineOf(table)]);
    if (!current || still !== input) return;
    const cell = item.node as CellNode;
    if (input === "" || cell.value === formulaText(cell.content)) cell.value = input;
    cell.content &&= { number: cell.content.number, ...(input && { formula: input }) };
  });
  await Promise.all(corrections);
}
