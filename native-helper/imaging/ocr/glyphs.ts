/** Tells the shapes that may be letters from the outlines of buttons, fields and tables. */
import { centre, type Rect } from "../../../src/protocol/node.ts";
import { bottom, encloses, hull, right } from "../../../src/protocol/rect.ts";
import { type Blob, blobsOf, contrast, edgesOf, type Mask } from "../blobs.ts";

const EDGE_STEP = 36;
/** Large text is never as faint as the edge of a grey button. */
const FAINT_STEP = 60;
const LARGE = 20;
const TALLEST = 160;
/** A taller field has room enough round its text. */
const FIELD_HEIGHT = 26;
/** More shapes than this are a photograph or noise. */
const MOST_SHAPES = 60_000;

export interface Glyph extends Rect {
  /** What it is if it stands alone. */
  sign?: string;
}

function differs({ data, width }: Mask, x: number, y: number, otherX: number, otherY: number, step: number): boolean {
  return contrast(data, (y * width + x) * 3, data, (otherY * width + otherX) * 3) > step;
}

/** The share of a shape's box that has the colour of one pixel. */
function shareOf(image: Mask, box: Rect, x: number, y: number): number {
  let count = 0;
  for (let row = box.y + 1; row < bottom(box); row++) {
    for (let column = box.x + 1; column < right(box); column++) {
      if (!differs(image, column, row, x, y, EDGE_STEP)) count++;
    }
  }
  return count / Math.max(1, (box.width - 1) * (box.height - 1));
}

export function isSolid(image: Mask, box: Rect): boolean {
  return shareOf(image, box, box.x + (box.width >> 1), box.y + (box.height >> 1)) > 0.95;
}

function isRule(image: Mask, { width, height, runs }: Blob): boolean {
  if (height < LARGE) return height <= 3 && width >= 60;
  if (height > TALLEST || width <= 2 || height > 14 * width) return true;
  return !runs.some(
    ({ left, right: end, y }) =>
      differs(image, left, y, Math.min(end, image.width - 1), Math.min(y + 1, image.height - 1), FAINT_STEP) ||
      differs(image, left, y, Math.min(left + 2, image.width - 1), y, FAINT_STEP),
  );
}

/** One side may be open, where an outline is too faint to be seen. */
function surrounds({ runs }: Blob, inner: Rect): boolean {
  const { x, y } = centre(inner);
  const column = runs.filter((run) => run.left <= x && x < run.right);
  const row = runs.filter((run) => run.y === Math.floor(y));
  const sides = [
    column.some((run) => run.y < y),
    column.some((run) => run.y > y),
    row.some((run) => run.left < x),
    row.some((run) => run.right > x),
  ];
  return sides.filter(Boolean).length >= 3;
}

/** The counter of a large letter shows the background again, behind a stroke that is thin for its size. */
function isCounter(image: Mask, inner: Blob, outer: Blob): boolean {
  const stroke = Math.min(inner.y - outer.y, bottom(outer) - bottom(inner));
  if (stroke > 0.3 * outer.height || inner.width <= 3) return false;
  const inked = differs(image, inner.x - 1, inner.y + (inner.height >> 1), outer.x, outer.y, EDGE_STEP);
  return inked && shareOf(image, inner, outer.x, outer.y) > 0.4;
}

function isBar({ width, height }: Rect): boolean {
  return width >= 4 && width <= 48 && height <= Math.max(3, width / 2);
}

/** The minus or the equals sign that is all there is on a key. */
function signOf(image: Mask, inside: Blob[]): Glyph | undefined {
  const [first, second, third] = inside;
  if (!first || third || inside.some((shape) => shape.height > 8 && !isSolid(image, shape))) return undefined;
  const box = hull(first, second ?? first);
  if (second) return inside.every(isBar) && box.width <= first.width + 1 ? { ...box, sign: "=" } : undefined;
  if (isBar(first) && (first.height <= 4 || (first.height <= first.width / 3 && isSolid(image, first))))
    return { ...box, sign: "-" };
  // The edges of a small equals sign touch, and fill its box.
  const flat =
    first.height < first.width &&
    first.width <= 16 &&
    first.height <= 8 &&
    first.count > 0.8 * first.width * first.height;
  return flat ? { ...box, sign: first.height > 4 ? "=" : "-" } : undefined;
}

function isFieldFrame({ y, width, height, runs }: Blob): boolean {
  const ruled = runs.some((run) => run.y <= y + 1 && run.right - run.left >= 0.85 * width);
  return height >= 14 && height <= FIELD_HEIGHT && width > 5 * height && ruled;
}

/** Rubs out the frames of fields, since a letter or a caret that touches one would count as a part of it. */
function shapesOf(image: Mask): Blob[] {
  const edges = edgesOf(image, EDGE_STEP);
  const shapes = blobsOf(edges);
  const frames = shapes.filter(isFieldFrame);
  for (const frame of frames) {
    for (const { left, right: end, y } of frame.runs) {
      const clear = (from: number, to: number): unknown =>
        edges.data.fill(0, y * edges.width + Math.max(left, from), y * edges.width + Math.min(end, to));
      if (end - left >= frame.width / 2) clear(left, end);
      clear(frame.x, frame.x + 2);
      clear(right(frame) - 2, right(frame));
    }
  }
  return frames.length > 0 ? blobsOf(edges) : shapes;
}

export function glyphsOf(image: Mask): Glyph[] {
  const shapes = shapesOf(image)
    .filter((shape) => !isRule(image, shape))
    .slice(0, MOST_SHAPES)
    .sort((a, b) => a.x - b.x);
  const dropped = new Set<Blob>();
  const signs: Glyph[] = [];
  // Backwards, so that what is inside a shape has been judged before it.
  for (let index = shapes.length - 1; index >= 0; index--) {
    const outer = shapes[index] as Blob;
    if (outer.height < 14) continue;
    const inside: Blob[] = [];
    let nested = false;
    for (let next = index + 1; next < shapes.length && (shapes[next] as Blob).x < right(outer); next++) {
      const inner = shapes[next] as Blob;
      if (!encloses(outer, inner) || !surrounds(outer, inner)) continue;
      if (dropped.has(inner)) nested ||= outer.height >= LARGE && (inner.height > 0.7 * outer.height || isBar(inner));
      else inside.push(inner);
    }
    const content = inside.filter(
      (inner) => Math.max(inner.width, inner.height) >= 5 && !isCounter(image, inner, outer),
    );
    const tallest = content.reduce((most, { height }) => Math.max(most, height), 0);
    const frame = nested || (tallest > 0 && outer.height > tallest + 5);
    const sign = frame && outer.height >= LARGE ? signOf(image, content) : undefined;
    if (frame) dropped.add(outer);
    if (sign) signs.push(sign);
    if (sign || !frame) for (const inner of inside) dropped.add(inner);
  }
  return [...shapes.filter((shape) => !dropped.has(shape)), ...signs];
}
