/** Finds text fields in a picture by their frames. All lengths are in pixels. */
import { centre, type Rect } from "../../src/protocol/node.ts";
import { bottom, right } from "../../src/protocol/rect.ts";
import type { Bitmap } from "./bitmap.ts";
import { contrast } from "./blobs.ts";

/** The least contrast of a frame with what is beside it, and of text with its ground. */
const [FRAME, INK] = [10, 60];
/** How far right of its label a field may begin, in heights of the label. */
const REACH = 30;

export interface Box {
  bounds: Rect;
  /** The stretch of it that holds text or an icon. Absent if it is empty, or holds only a caret. */
  ink?: { from: number; to: number };
  /** It has room for several lines. */
  tall?: true;
}

interface Stroke {
  y: number;
  from: number;
  to: number;
}

function differs({ data, width, height }: Bitmap, x: number, y: number, way: "x" | "y", step: number): boolean {
  if (x < 1 || y < 1 || x >= width || y >= height) return false;
  const at = (y * width + x) * 3;
  return contrast(data, at, data, at - (way === "x" ? 3 : width * 3)) > step;
}

/** The level lines that pass wholly over or under a place, nearest first. */
function strokes(image: Bitmap, place: Rect, way: 1 | -1, unit: number): Stroke[] {
  const found: Stroke[] = [];
  for (let step = 0; step <= 2.2 * unit; step++) {
    const y = (way > 0 ? bottom(place) : place.y) + way * step;
    let [from, to] = [place.x, place.x];
    while (differs(image, to, y, "y", FRAME)) to++;
    while (to > from && differs(image, from - 1, y, "y", FRAME)) from--;
    if (to >= right(place) && to - from >= 2 * unit) found.push({ y, from, to });
  }
  return found;
}

/** Whether an upright line joins two level ones near `x`. Their corners may be round. */
function hasSide(image: Bitmap, x: number, top: number, base: number, slack: number): boolean {
  const rows = [0.35, 0.5, 0.65].map((part) => Math.round(top + part * (base - top)));
  const near = Array.from({ length: 2 * slack + 1 }, (_, at) => x - slack + at);
  return rows.every((y) => near.some((column) => differs(image, column, y, "x", FRAME)));
}

function inkIn(image: Bitmap, bounds: Rect, unit: number): Box["ink"] {
  const inset = Math.max(3, Math.round(unit / 4));
  const columns: number[] = [];
  for (let x = bounds.x + inset; x < right(bounds) - inset; x++) {
    let inked = false;
    for (let y = bounds.y + inset; y < bottom(bounds) - inset && !inked; y++) inked = differs(image, x, y, "x", INK);
    if (inked) columns.push(x);
  }
  const [from = 0, to = 0] = [columns[0], columns.at(-1)];
  return to - from > inset ? { from, to } : undefined;
}

/** The frame round a place, if it is one line of text high. `unit` is the height of the window's text. */
export function boxAround(image: Bitmap, place: Rect, unit: number): Box | undefined {
  const slack = Math.round(0.7 * unit);
  const bases = strokes(image, place, 1, unit);
  for (const top of strokes(image, place, -1, unit)) {
    const base = bases.find(
      ({ y, from, to }) =>
        y - top.y > 1.1 * unit &&
        Math.abs(from - top.from) <= slack &&
        Math.abs(to - top.to) <= slack &&
        [from, to].every((x) => hasSide(image, x, top.y, y, slack)),
    );
    if (!base) continue;
    const [from, to] = [Math.max(top.from, base.from), Math.min(top.to, base.to)];
    const bounds = { x: from, y: top.y, width: to - from, height: base.y - top.y };
    return { bounds, ink: inkIn(image, bounds, unit) };
  }
  return undefined;
}

/** A frame several lines high whose top left corner is just under a label. */
function tallBoxUnder(image: Bitmap, label: Rect, unit: number): Box | undefined {
  const tops = strokes(image, { ...label, x: label.x + unit, width: 2 }, 1, unit);
  // A bevel is several lines, and the field lies inside the last.
  const top = tops.findLast(({ y, from }) => y <= bottom(label) + 1.2 * unit && Math.abs(from - label.x) <= unit);
  if (!top) return undefined;
  let base = top.y + 2;
  while (differs(image, top.from, base, "x", FRAME)) base++;
  if (base - top.y < 3 * unit || !hasSide(image, top.to, top.y, base, 2)) return undefined;
  const bounds = { x: top.from, y: top.y, width: top.to - top.from, height: base - top.y };
  return { bounds, ink: inkIn(image, bounds, unit), tall: true };
}

/** A button has its label in the middle, with room on both sides. */
export function isButton({ bounds, ink }: Box, unit: number): boolean {
  if (!ink) return false;
  const [before, after] = [ink.from - bounds.x, right(bounds) - ink.to];
  return Math.abs(before - after) <= 0.5 * unit && before >= 0.6 * unit;
}

/** The first frame to the right of a label, before `limit`, or else one just under it. */
export function boxBeside(image: Bitmap, label: Rect, limit: number, unit: number): Box | undefined {
  const y = Math.round(centre(label).y);
  const end = Math.min(limit, image.width, right(label) + REACH * unit);
  for (let x = right(label) + 2; x < end; x += 4) {
    const box = boxAround(image, { x, y, width: 2, height: 1 }, unit);
    if (box && box.bounds.x >= right(label)) return box;
  }
  const under = { x: label.x + unit, y: Math.round(bottom(label) + 1.6 * unit), width: 2, height: 1 };
  const box = boxAround(image, under, unit);
  const aligned = box && box.bounds.y >= bottom(label) && Math.abs(box.bounds.x - label.x) <= unit;
  return aligned ? box : tallBoxUnder(image, label, unit);
}
