/** Selecting a cell or a range of a spreadsheet. */
import { Problem } from "../../../../src/protocol/errors.ts";
import type { UiNode } from "../../../../src/protocol/node.ts";
import type { Call } from "../../../call.ts";
import { soon } from "../../common/soon.ts";
import type { Delivery } from "../../driver.ts";
import type { Measurement } from "../../measurements.ts";
import { type Span, type Spot, sizeOf, spanOf, spotOf, spotsIn } from "../atspi/addresses.ts";
import type { Element } from "../atspi/element.ts";
import { nameBoxOf } from "../atspi/formula-bar.ts";
import { contentOf } from "../atspi/sheet.ts";
import { cellAt, measureGrid } from "../atspi/table.ts";
import { action, byBus, type Message, message, post } from "./message.ts";

/** The time to select cells one by one grows with the square of their number: LibreOffice takes 2 s for 500. */
const MOST_CELLS = 300;
const COMMIT_MS = 1000;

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

/** Enter leaves the cell, and only the current cell's formula can be read whole. A cell that is still being edited is let be. */
export async function returnToFormula(cell: Element, node: UiNode, call: Call): Promise<void> {
  const hasLeft = async (): Promise<boolean> => {
    const box = await nameBoxOf(cell);
    return box !== undefined && box.shows !== node.name && spotOf(box.shows).length > 0;
  };
  if (!(await soon(hasLeft, COMMIT_MS, call))) return;
  // The element that the cell had while it was the current one has gone.
  const anew = await call.race(cellAt(cell.parent as Element, ...(spotOf(node.name)[0] as Spot)));
  if (anew && (await call.race(contentOf(anew))).cut)
    await post([message(anew, "Component.GrabFocus")], call, () => call.markSent());
}
