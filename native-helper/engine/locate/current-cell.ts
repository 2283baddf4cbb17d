/** Finds the cell that keys would go to in a spreadsheet, which keeps the focus for the sheet as a whole. */

import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { type ResolvedTarget, resolve } from "./resolve.ts";

const ADDRESS = /^[A-Z]{1,3}[1-9]\d*$/;
/** The fewest rows that any spreadsheet has. */
const SHEET_ROWS = 65_536;

/** Goes by the box that shows its address, if only one field could be that. */
export async function findCurrentCell(
  admitted: AdmittedWindow,
  { tree, snapshot }: ResolvedTarget,
  context: CallContext,
): Promise<ResolvedTarget | undefined> {
  if ((tree.focused()?.rows?.total ?? 0) < SHEET_ROWS) return undefined;
  const [box, another] = [...tree.nodes()].filter(({ role, value }) => role === "textbox" && ADDRESS.test(value ?? ""));
  if (!box || another) return undefined;
  const cell = await resolve(admitted, `cell "${box.value}"`, { after: snapshot }, context);
  return cell.node?.sheetCell ? cell : undefined;
}
