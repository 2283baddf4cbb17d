/** LibreOffice places what it draws itself as if the window had no menu bar, which shows in where it says its own root is. */
import type { Point, Rect } from "../../../../src/protocol/node.ts";
import { isBrittle } from "./brittle.ts";
import type { Element } from "./element.ts";
import { ROLE } from "./roles.ts";

async function driftOf(pane: Element): Promise<Point> {
  const [said, real] = await Promise.all([pane.box(), pane.parent?.box()]);
  return said && real ? { x: real.x - said.x, y: real.y - said.y } : { x: 0, y: 0 };
}

/** Where an element's box really is. `drifts` lets the elements of one read share what is asked of their root. */
export async function withoutDrift(
  element: Element,
  box: Rect | undefined,
  drifts: Map<Element, Promise<Point>> = new Map(),
): Promise<Rect | undefined> {
  const pane = box && (await isBrittle(element.link)) && element.lineage().find(({ role }) => role === ROLE.rootPane);
  if (!box || !pane) return box;
  // The GTK widgets that lie among them know their places. A table's cells are of the same make as the table.
  const { toolkit } = await (element.role === ROLE.cell ? (element.parent ?? element) : element).attributes();
  if (toolkit) return box;
  if (!drifts.has(pane)) drifts.set(pane, driftOf(pane));
  const { x, y } = await (drifts.get(pane) as Promise<Point>);
  return { ...box, x: box.x + x, y: box.y + y };
}
