/** A Wayland app does not know where its window is. The size that it reports tells which corner it counts from. */
import { centre, type Rect } from "../../../../src/protocol/node.ts";
import type { Mapping } from "../window-system.ts";

/** In the toolkit's pixels: what rounding and a drawn border may add, and the most that a decoration does. */
const SLACK = 2;
const SIDE = 8;
const TITLE = 64;

function scaleTo(box: Rect, { width }: Rect): number {
  return Math.max(1, Math.round((width / box.width) * 4) / 4);
}

/** `bounds` is the window, and `surface` the same with its shadow. Undefined if `box` fits neither. */
export function mappingOf(box: Rect | undefined, bounds: Rect, surface: Rect): Mapping | undefined {
  if (!box || box.width <= 0 || box.height <= 0) return undefined;
  for (const whole of [bounds, surface]) {
    const scale = scaleTo(box, whole);
    const gaps = [whole.width - box.width * scale, whole.height - box.height * scale];
    if (gaps.some((gap) => Math.abs(gap) > SLACK * scale)) continue;
    const [from, to] = [centre(box), centre(whole)];
    return { scale, origin: { x: to.x - bounds.x - from.x * scale, y: to.y - bounds.y - from.y * scale } };
  }
  // Qt leaves out the decoration: a title bar, and a border that is as wide below as at the sides.
  const scale = scaleTo(box, bounds);
  const side = (bounds.width - box.width * scale) / 2;
  const top = bounds.height - box.height * scale - side;
  if (side < 0 || side > SIDE * scale || top < side || top > TITLE * scale) return undefined;
  return { scale, origin: { x: side - box.x * scale, y: top - box.y * scale } };
}
