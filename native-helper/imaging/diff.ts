/** What differs between two pictures of one size, and which differences are only a matter of looks. */
import type { Rect } from "../../src/protocol/node.ts";
import { bottom, encloses, grow, hull, overlap, right, snap, whole } from "../../src/protocol/rect.ts";
import { type Bitmap, crop } from "./bitmap.ts";
import { type Blob, blobsOf, contrast, edgesOf, type Mask } from "./blobs.ts";

/** Changes are grouped on a grid of this many pixels, so that the letters of a word are one change. */
const CELL = 8;
const EDGE_STEP = 32;
/** A new colour this far from the old one is more than a tint. */
const RECOLOURED = 80;

export interface Patch {
  bounds: Rect;
  /** A `caret` is a text cursor that blinked or moved. An `outline` is a ring or a rule, as focus draws. */
  kind: "caret" | "outline" | "content";
  /** Its connected pieces, but for carets and outlines. A `face` is a filled box, as of a button or a tooltip. */
  pieces: { bounds: Rect; face: boolean }[];
}

function differences(a: Bitmap, b: Bitmap, areas: Rect[], step: number): { pixels: Mask; cells: Mask } | undefined {
  const { width, height } = a;
  const [across, down] = [Math.ceil(width / CELL), Math.ceil(height / CELL)];
  let masks: { pixels: Mask; cells: Mask } | undefined;
  for (const area of areas.flatMap((each) => overlap(each, whole(a)) ?? [])) {
    for (let y = area.y; y < bottom(area); y++) {
      const [start, end] = [(y * width + area.x) * 3, (y * width + right(area)) * 3];
      if (a.data.compare(b.data, start, end, start, end) === 0) continue;
      masks ??= {
        pixels: { data: new Uint8Array(width * height), width, height },
        cells: { data: new Uint8Array(across * down), width: across, height: down },
      };
      for (let x = area.x, at = start; at < end; x++, at += 3) {
        if (contrast(a.data, at, b.data, at) <= step) continue;
        masks.pixels.data[y * width + x] = 1;
        masks.cells.data[Math.floor(y / CELL) * across + Math.floor(x / CELL)] = 1;
      }
    }
  }
  return masks;
}

function isCaret({ width, height, count }: Blob, scale: number): boolean {
  const upright = height >= 8 && height <= 80 * scale && width <= Math.min(0.7 * height, 14 * scale);
  const underscore = height <= 3 * scale && width >= 5 && width <= 14 * scale;
  return (
    (upright || underscore) && count >= 0.5 * width * height && (width <= 4 * scale || count >= 0.55 * width * height)
  );
}

/** Motif and Athena draw a caret as a stem with a bar at each end, and as dots in that shape while it has no focus. */
function isBeam({ x, y, width, height }: Rect, runs: Blob["runs"], scale: number): boolean {
  if (height < 10 || height > 40 * scale || width > 7 * scale || height < 2.2 * width) return false;
  const middle = x + width / 2;
  const inBar = (row: number): boolean => row < y + 2 * scale || row >= y + height - 2 * scale;
  return runs.every((run) => inBar(run.y) || (run.left >= middle - 1.5 * scale && run.right <= middle + 1.5 * scale));
}

function isOutline(blob: Blob, scale: number): boolean {
  const { width, height, runs, count } = blob;
  if (Math.min(width, height) <= 3 * scale) return Math.max(width, height) > 14 * scale;
  if (Math.min(width, height) < 14 || count > 10 * scale * (width + height)) return false;
  const middle = grow(blob, -0.25 * width, -0.25 * height);
  return !runs.some(({ y, left, right: end }) => overlap(middle, { x: left, y, width: end - left, height: 1 }));
}

function patchOf(pixels: Mask, { x, y, width, height, runs }: Blob, scale: number): Patch {
  const own: Mask = { data: new Uint8Array(width * height * CELL * CELL), width: width * CELL, height: height * CELL };
  for (const run of runs) {
    for (let row = run.y * CELL; row < Math.min((run.y + 1) * CELL, pixels.height); row++) {
      const line = pixels.data.subarray(row * pixels.width, (row + 1) * pixels.width);
      own.data.set(
        line.subarray(run.left * CELL, run.right * CELL),
        (row - y * CELL) * own.width + (run.left - x) * CELL,
      );
    }
  }
  const shapes = blobsOf(own);
  const placed = ({ x: left, y: top, ...size }: Rect): Rect => ({
    x: left + x * CELL,
    y: top + y * CELL,
    width: size.width,
    height: size.height,
  });
  const box = shapes.reduce<Rect>(hull, shapes[0] as Blob);
  const bounds = placed(box);
  const strokes = shapes.flatMap((shape) => shape.runs);
  if ((shapes.length <= 2 && shapes.every((shape) => isCaret(shape, scale))) || isBeam(box, strokes, scale))
    return { bounds, kind: "caret", pieces: [] };
  // A dotted ring is one shape only when taken as a whole.
  const count = shapes.reduce((sum, shape) => sum + shape.count, 0);
  const dotted = Math.min(box.width, box.height) >= 20 * scale && isOutline({ ...box, count, runs: strokes }, scale);
  const rest = dotted ? [] : shapes.filter((shape) => shape.width < 20 || !isOutline(shape, scale));
  const ringed = rest.length < shapes.length && rest.length <= 1 && rest.every((shape) => isCaret(shape, scale));
  const pieces = (ringed ? [] : rest).map((shape) => ({
    bounds: placed(shape),
    face: Math.min(shape.width, shape.height) >= 14 && shape.count >= 0.6 * shape.width * shape.height,
  }));
  return { bounds, kind: ringed ? "outline" : "content", pieces };
}

/** The changes in the pixels that `areas` touch and that exceed `step` in some channel. `scale` is pixels per unit of input. */
export function patchesBetween(a: Bitmap, b: Bitmap, areas: Rect[], step: number, scale: number): Patch[] {
  const masks = differences(a, b, areas.map(snap), step);
  return masks ? blobsOf(masks.cells, 2).map((group) => patchOf(masks.pixels, group, scale)) : [];
}

/** How many edges `mask` has in `area`, and how many of them have none of `other` within `reach`. */
function strays(mask: Mask, other: Mask, area: Rect, reach: number): { all: number; alone: number } {
  const count = { all: 0, alone: 0 };
  const near = (x: number, y: number): boolean => {
    for (let row = Math.max(0, y - reach); row <= Math.min(other.height - 1, y + reach); row++) {
      const start = row * other.width;
      if (other.data.subarray(start + Math.max(0, x - reach), start + Math.min(other.width, x + reach + 1)).includes(1))
        return true;
    }
    return false;
  };
  for (let y = area.y; y < bottom(area); y++) {
    for (let x = area.x; x < right(area); x++) {
      if (!mask.data[y * mask.width + x]) continue;
      count.all++;
      if (!near(x, y)) count.alone++;
    }
  }
  return count;
}

/** Whether a changed part shows the same control in another look: its label as it was, or a blank face in a new tint. */
function looksAlike(a: Bitmap, b: Bitmap, bounds: Rect, scale: number): boolean {
  const margin = Math.round(5 * scale);
  const [before, after] = [crop(a, grow(bounds, margin)), crop(b, grow(bounds, margin))];
  const inner = grow(whole(before), -2 * margin);
  if (inner.width < 4 || inner.height < 4) return false;
  // A strong edge in one picture need only be matched by a faint one, since a new colour changes the contrast.
  const compare = (from: Bitmap, to: Bitmap, area: Rect, reach: number): ReturnType<typeof strays> =>
    strays(edgesOf(from, 1.5 * EDGE_STEP), edgesOf(to, EDGE_STEP / 2), area, reach);
  const [lost, gained] = [compare(before, after, inner, 1), compare(after, before, inner, 1)];
  if (lost.all + gained.all > 0) return lost.alone + gained.alone <= 0.01 * (lost.all + gained.all);
  const middle = ((before.height >> 1) * before.width + (before.width >> 1)) * 3;
  return contrast(before.data, middle, after.data, middle) < RECOLOURED;
}

/** The pieces of a change that are more than a new look of a face that `mayRestyle`. */
export function beyondLooks(
  a: Bitmap,
  b: Bitmap,
  { pieces }: Patch,
  scale: number,
  mayRestyle: (face: Rect) => boolean,
): Patch["pieces"] {
  const restyled = pieces.filter(({ bounds, face }) => face && mayRestyle(bounds) && looksAlike(a, b, bounds, scale));
  return pieces.filter(({ bounds }) => !restyled.some((face) => encloses(grow(face.bounds, 2 * scale), bounds)));
}
