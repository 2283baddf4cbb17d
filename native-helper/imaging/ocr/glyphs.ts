/** Tells the shapes that may be letters from the outlines of buttons, fields and tables. */
import { centre, contains, type Rect } from "../../../src/protocol/node.ts";
import { bottom, encloses, hull, overlap, right } from "../../../src/protocol/rect.ts";
import { type Blob, blobsOf, contrast, edgesOf, type Mask } from "../blobs.ts";

const EDGE_STEP = 36;
/** Large text is never as faint as the edge of a grey button. */
const FAINT_STEP = 60;
const LARGE = 20;
const TALLEST = 160;
/** A taller field has room enough round its text. */
const FIELD_HEIGHT = 26;
/** A straight stretch of edge this long is no part of a small letter. */
const STRAIGHT = 24;
/** More shapes than this are a photograph or noise. */
const MOST_SHAPES = 60_000;

export interface Glyph extends Rect {
  /** What it is if it stands alone. */
  sign?: string;
  /** The frame of the field that it is in. */
  field?: Rect;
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

/** Whether a shape is a box that is one line high, and this many times as wide. */
function isLineBox({ y, width, height, runs }: Blob, tallest: number, ratio: number): boolean {
  if (height < 14 || height > tallest || width <= ratio * height) return false;
  return runs.some((run) => run.y <= y + 1 && run.right - run.left >= 0.85 * width);
}

/** A caret, and each end of a selection, reaches from the top of its field to the bottom, as no letter does. */
function rubUprights({ data, width }: Mask, field: Rect): void {
  const rows = Array.from({ length: field.height - 7 }, (_, at) => (field.y + 4 + at) * width);
  for (let x = field.x; x < right(field) && field.height >= LARGE; x++) {
    if (rows.every((row) => data[row + x])) for (let y = field.y; y < bottom(field); y++) data[y * width + x] = 0;
  }
}

/** A frame with nothing in it, of which a bevel may show only two sides. No letter is so wide and so hollow. */
function isEmptyBox(shape: Blob): boolean {
  const { width, height, count } = shape;
  return height >= LARGE && isLineBox(shape, TALLEST, 1.3) && count <= 5 * (width + height);
}

/** The small letters that touch a large frame, as the first of each line may in a text area. */
function lettersOn({ x, y, width, height, runs }: Blob): Rect[] {
  const data = new Uint8Array(width * height);
  for (const { left, right: end, y: row } of runs) {
    if (end - left < 2 * STRAIGHT) data.fill(1, (row - y) * width + left - x, (row - y) * width + end - x);
  }
  for (let column = 0; column < width; column++) {
    let length = 0;
    for (let row = 0; row < height && length < STRAIGHT; row++) length = data[row * width + column] ? length + 1 : 0;
    // A letter breaks the edge where it touches it, so all of the column goes.
    if (length === STRAIGHT) for (let row = 0; row < height; row++) data[row * width + column] = 0;
  }
  // What lies at the very top or bottom is a round corner.
  return blobsOf({ data, width, height })
    .filter((piece) => piece.height >= 7 && piece.height < LARGE && piece.y > 2 && bottom(piece) < height - 2)
    .map((piece) => ({ x: piece.x + x, y: piece.y + y, width: piece.width, height: piece.height }));
}

/** The arrow of a scroll bar touches a frame too. It is not as long as a word, and no letters follow it. */
function beginsText(piece: Rect, others: Rect[]): boolean {
  const next = { ...piece, x: right(piece), width: piece.height };
  return piece.width >= 2 * piece.height || (piece.width >= 6 && others.some((other) => overlap(other, next)));
}

/** Rubs out the frames of fields, since a letter or a caret that touches one would count as a part of it. */
function shapesOf(image: Mask): { shapes: Blob[]; fields: Rect[] } {
  const edges = edgesOf(image, EDGE_STEP);
  const shapes = blobsOf(edges);
  const fields = shapes.filter((shape) => isLineBox(shape, FIELD_HEIGHT, 5));
  // A drop-down list's own border is as close to its text.
  const borders = shapes.filter(({ width, height }) => width >= image.width - 2 && height >= image.height - 2);
  const frames = new Set([...fields, ...borders]);
  // The ground of selected text ends where its letters do.
  for (const shape of shapes) if (isLineBox(shape, LARGE - 1, 1.5)) frames.add(shape);
  for (const field of fields) rubUprights(edges, field);
  for (const frame of frames) {
    const side = fields.includes(frame) ? 2 : 1;
    for (const { left, right: end, y } of frame.runs) {
      const clear = (from: number, to: number): unknown =>
        edges.data.fill(0, y * edges.width + Math.max(left, from), y * edges.width + Math.min(end, to));
      // The ground of a field's selected text touches its frame.
      const rim = side > 1 && (y < frame.y + 4 || y >= bottom(frame) - 4) && end - left >= 16;
      if (rim || end - left >= frame.width / 2) clear(left, end);
      clear(frame.x, frame.x + side);
      clear(right(frame) - side, right(frame));
    }
  }
  return { shapes: frames.size > 0 ? blobsOf(edges) : shapes, fields };
}

export function glyphsOf(image: Mask): Glyph[] {
  const { shapes: all, fields } = shapesOf(image);
  const shapes = all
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
  const glyphs: Glyph[] = [...shapes.filter((shape) => !dropped.has(shape) && !isEmptyBox(shape)), ...signs];
  const areas = all.filter(({ width, height }) => height > 3 * FIELD_HEIGHT && width > TALLEST);
  glyphs.push(...areas.flatMap(lettersOn).filter((piece) => beginsText(piece, glyphs)));
  for (const glyph of glyphs) glyph.field = fields.find((field) => contains(field, centre(glyph)));
  return glyphs;
}
