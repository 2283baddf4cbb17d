import type { Point } from "../../../src/protocol/node.ts";

/** How far a hand slips during a click. */
const SLIP = 10;

/** Whether a button that went down at one point and came up at the other was dragged. */
export function isDrag(from: Point, to: Point): boolean {
  return Math.hypot(to.x - from.x, to.y - from.y) > SLIP;
}
