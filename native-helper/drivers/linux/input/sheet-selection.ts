/** Selecting a cell or a range of a spreadsheet. */
import { Problem } from "../../../../src/protocol/errors.ts";
import type { UiNode } from "../../../../src/protocol/node.ts";
import type { Call } from "../../../call.ts";
import type { Delivery } from "../../driver.ts";
import type { Measurement } from "../../measurements.ts";
import { type Span, sizeOf, spanOf, spotsIn } from "../atspi/addresses.ts";
import type { Element } from "../atspi/element.ts";
import { ariaRole, ROLE } from "../atspi/roles.ts";
import { measureGrid } from "../atspi/table.ts";
import { readText } from "../atspi/text.ts";
import { action, byBus, type Message, message } from "./message.ts";

/** The time to select cells one by one grows with the square of their number: LibreOffice takes 2 s for 500. */
const MOST_CELLS = 300;
/** A cell, a range, or whole rows or columns. */
const SELECTION = /^[A-Z]{1,3}\d+(:[A-Z]{1,3}\d+)?$|^([A-Z]{1,3}|\d+):([A-Z]{1,3}|\d+)$/;

/** The Name Box has no name. It is the one field of a toolbar that shows an address. */
async function nameBoxOf(cell: Element): Promise<{ field: Element; shows: string } | undefined> {
  const fields = (cell.lineage().at(-1)?.inView() ?? []).filter(
    (field) => field.role === ROLE.text && field.lineage().some(({ role }) => ariaRole(role) === "toolbar"),
  );
  const read = await Promise.all(fields.map(async (field) => ({ field, shows: (await readText(field))?.text ?? "" })));
  const [box, another] = read.filter(({ shows }) => SELECTION.test(shows));
  return another ? undefined : box;
}

function toCell(cell: Element): Message[] {
  return [message(cell.parent as Element, "Selection.ClearSelection"), message(cell, "Component.GrabFocus")];
}

/**
 * Selects the node and nothing else that keys would act on. `cell` is its element, or for a range its first cell. A
 * range or a cell out of view goes through the Name Box, which scrolls there and activates the window.
 */
export async function goingTo(cell: Element, node: UiNode | undefined): Promise<Message[]> {
  const box = node?.sheetRange || node?.offscreen ? await nameBoxOf(cell) : undefined;
  const enter = box && (await action(box.field, "activate"));
  if (box && enter) return [message(box.field, "EditableText.SetTextContents", "s", node?.name), enter];
  if (!node?.sheetRange) return toCell(cell);
  throw new Problem("unsupported", "a range is selected through the Name Box, which shows no address now", {
    next: "Click one cell first, with the formula bar showing.",
  });
}

async function cellByCell(first: Element, span: Span): Promise<Delivery | undefined> {
  if (sizeOf(span) > MOST_CELLS) return undefined;
  const table = first.parent as Element;
  const { width } = await measureGrid(table);
  const indexes = spotsIn(span).map(([row, column]) => row * width + column);
  if (indexes.some((index) => index >= 2 ** 31)) return undefined;
  const additions = indexes.map((index) => message(table, "Selection.SelectChild", "i", index));
  return byBus("accessibility selection", ...toCell(first), ...additions);
}

/** The same in the background, where that can be done. */
export async function selectInSheet(cell: Element, node: UiNode | undefined): Promise<Delivery | undefined> {
  const [span] = node?.sheetRange ? spanOf(node.name) : [];
  if (span) return cellByCell(cell, span);
  const delivery = byBus("accessibility selection", ...toCell(cell));
  return {
    ...delivery,
    // In a window that is not active, only the Name Box tells which cell is the current one.
    async measure(call: Call): Promise<Measurement[]> {
      const [others = [], box] = await call.race(Promise.all([delivery.measure?.(call), nameBoxOf(cell)]));
      return box && box.shows === node?.name ? [...others, { of: "target-focused" }] : others;
    },
  };
}
