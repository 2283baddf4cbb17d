import type { Point } from "../../../src/protocol/node.ts";

/** How far a hand slips during a click. */
const SLIP = 10;

/** Whether a button that went down at one point and came up at the other was dragged. */
export function isDrag(from: Point, to: Point): boolean {
  return Math.hypot(to.x - from.x, to.y - from.y) > SLIP;
}

export function between(from: Point, to: Point, part: number): Point {
  return { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part };
}

/** At least `moves` points that lead from `start` through each of `stops`, with as many on each stretch. */
export function pathThrough(start: Point, stops: Point[], moves: number): Point[] {
  const each = Math.max(2, Math.ceil(moves / stops.length));
  return stops.flatMap((stop, index) =>
    Array.from({ length: each }, (_, move) => between(stops[index - 1] ?? start, stop, (move + 1) / each)),
  );
}
