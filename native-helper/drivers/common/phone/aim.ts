/** Where a finger goes. */

import { Problem } from "../../../../src/protocol/errors.ts";
import { centre, contains, type Point, type UiNode } from "../../../../src/protocol/node.ts";
import { overlap } from "../../../../src/protocol/rect.ts";
import { quote } from "../../../../src/protocol/text.ts";
import type { Aim, Direction } from "../../driver.ts";
import { type Screen, type Sketch, type Stroke, unsupported } from "./phone.ts";
import { sketches } from "./screens.ts";

/** Places to try across an element, the middle first. */
const SPOTS = [0.5, 0.25, 0.75, 0.1, 0.9];
const MAX_PAGES = 50;
/** The part of a scrolling area that one swipe crosses. The rest is margin, where the system's own gestures start. */
const REACH = 0.7;
/** Slow enough that little is flung past unseen. */
const SCROLL_MS = 700;

const OVERLAID = "behind a notification or another app's overlay";
const AWAIT_OVERLAY = "Try again in a few seconds. If it stays, ask the user to close it.";

function isOverlaid({ overlays = [] }: Screen, point: Point): boolean {
  return overlays.some(({ bounds, takesTouches }) => takesTouches && contains(bounds, point));
}

export function sketchOf(screen: Screen, node: UiNode): Sketch {
  const found = sketches(screen.root).find(({ key }) => key === node.key);
  if (found) return found;
  throw new Problem("stale", `${node.role} ${quote(node.name)} has left the screen`, { next: "Take a new snapshot." });
}

/** A point at which a tap reaches this element, and neither the keyboard, something over it nor a control inside it. */
function spotOn(screen: Screen, node: Sketch): Point {
  const covered = (by: string, next: string): Problem =>
    new Problem("covered", `${node.role} ${quote(node.name)} is ${by}`, { next });
  const box = overlap(node.grip ?? node.bounds, screen.area);
  if (!box) throw covered("off the screen", "Scroll it into view.");
  const clear = SPOTS.flatMap((down) =>
    SPOTS.map((across) => ({ x: box.x + box.width * across, y: box.y + box.height * down })),
  ).filter((spot) => !screen.keyboard || !contains(screen.keyboard, spot));
  if (clear.length === 0) throw covered("behind the keyboard", "Press back to hide the keyboard, or scroll.");
  const spots = clear.filter((spot) => !isOverlaid(screen, spot));
  if (spots.length === 0) throw covered(OVERLAID, AWAIT_OVERLAY);
  const all = sketches(screen.root);
  const inside = sketches(node).slice(1);
  const later = all.slice(all.indexOf(node) + inside.length + 1);
  const taker = (nodes: Sketch[], spot: Point): Sketch | undefined =>
    nodes.findLast((other) => other.tappable && contains(other.bounds, spot));
  const open = spots.filter((spot) => !taker(later, spot));
  const spot = open.find((each) => !taker(inside, each)) ?? open[0];
  if (spot) return spot;
  const cover = taker(later, spots[0] as Point) as Sketch;
  throw covered(`behind ${cover.role} ${quote(cover.name)}`, "Close that, or scroll.");
}

export function pointOf(screen: Screen, aim: Aim): Point {
  if (!aim.point) return spotOn(screen, sketchOf(screen, aim.node as UiNode));
  if (isOverlaid(screen, aim.point)) throw new Problem("covered", `the point is ${OVERLAID}`, { next: AWAIT_OVERLAY });
  if (contains(screen.area, aim.point)) return aim.point;
  const { width, height } = screen.area;
  throw new Problem("bad-arguments", `the point is outside the screen, which is ${width} by ${height}`);
}

/** Swipes that scroll by `pages` around a point, or else in the largest thing that scrolls. */
export function scrollStrokes(screen: Screen, at: Aim | undefined, direction: Direction, pages: number): Stroke[] {
  if (pages > MAX_PAGES) throw new Problem("too-large", `a device scrolls ${MAX_PAGES} pages at most in one call`);
  const vertical = direction === "up" || direction === "down";
  const [axis, extent] = vertical ? (["y", "height"] as const) : (["x", "width"] as const);
  const { area, keyboard } = screen;
  // Clear of the status bar, the home gesture and the keyboard.
  const top = area.height * 0.06;
  const free = { ...area, y: top, height: (keyboard?.y ?? area.height - top) - top };
  const target = at?.node && sketchOf(screen, at.node);
  const near = at?.point ?? (target && centre(overlap(target.bounds, area) ?? area));
  // Anything shorter could be taken for a tap.
  const shortest = Math.min(area.width, area.height) * 0.06;
  const boxes = sketches(screen.root)
    .filter((node) => node.scrolls || (node === target && node.children.length > 0))
    .flatMap((node) => overlap(node.bounds, free) ?? [])
    .filter((box) => box[extent] * REACH >= shortest * 2 && (!near || contains(box, near)))
    .sort((a, b) => a.width * a.height - b.width * b.height);
  const box = (near ? boxes[0] : boxes.at(-1)) ?? free;
  if (box[extent] * REACH < shortest) throw unsupported("there is no room to swipe", "Hide the keyboard first.");
  const middle = { ...(near && contains(box, near) ? near : centre(box)), [axis]: centre(box)[axis] };
  const count = Math.ceil(pages);
  const length = Math.max(shortest, (box[extent] * REACH * pages) / count);
  const half = (direction === "down" || direction === "right" ? length : -length) / 2;
  const [from, to] = [
    { ...middle, [axis]: middle[axis] + half },
    { ...middle, [axis]: middle[axis] - half },
  ];
  return Array.from({ length: count }, () => ({ kind: "swipe", from, to, ms: SCROLL_MS }));
}

/** One swipe that brings an element nearer to the middle of the screen. */
export function strokesTowards(screen: Screen, node: Sketch): Stroke[] {
  const [{ x, y }, { width, height }] = [centre(node.bounds), screen.area];
  if (y >= 0 && y < height) {
    return scrollStrokes(screen, { point: { x: width / 2, y } }, x < 0 ? "left" : "right", 1);
  }
  const pages = Math.min(1, Math.abs(y - height / 2) / height);
  return scrollStrokes(screen, undefined, y < 0 ? "up" : "down", pages);
}
