/**
 * Finds the lines of text in a picture of a user interface. Tesseract's own layout analysis is made for printed pages:
 * it loses labels in boxes and light text on dark, and runs a row of buttons together.
 */
import { centre, type Rect } from "../../../src/protocol/node.ts";
import { bottom, grow, hull, overlap, right } from "../../../src/protocol/rect.ts";
import type { Mask } from "../blobs.ts";
import { type Glyph, glyphsOf, isSolid } from "./glyphs.ts";

const SHORTEST = 6;
/** A gap wider than this many times the height of the text ends a line. */
const GAP = 1.15;

interface Line extends Rect {
  glyphs: Glyph[];
}

interface TextBox {
  bounds: Rect;
  /** Set for a lone sign that is known by its shape. Tesseract cannot read one without letters to give the scale. */
  sign?: string;
}

function belongs(line: Rect, piece: Rect): boolean {
  const [short, tall] = [Math.min(line.height, piece.height), Math.max(line.height, piece.height)];
  const small = line.height < piece.height ? line : piece;
  const shared = Math.min(bottom(line), bottom(piece)) - Math.max(line.y, piece.y);
  if (Math.max(piece.x - right(line), line.x - right(piece)) > GAP * tall) return false;
  // Dots, quotes and underscores lie at the edge of a line, or just outside it.
  if (short < SHORTEST || (short < 0.45 * tall && small.width <= tall)) return shared >= -0.12 * tall;
  return shared >= 0.5 * short && tall <= 2.2 * short;
}

/** Joins pieces from left to right. Only the lines that end nearby are tried. */
function join(pieces: Line[]): Line[] {
  const lines: Line[] = [];
  let open: Line[] = [];
  for (const piece of pieces.sort((a, b) => a.x - b.x)) {
    const off = (line: Rect): number => Math.abs(centre(line).y - centre(piece).y);
    open = open.filter((line) => piece.x - right(line) <= GAP * Math.max(line.height, 40));
    const [line] = open
      .filter((each) => each.glyphs[0]?.field === piece.glyphs[0]?.field && belongs(each, piece))
      .sort((a, b) => off(a) - off(b));
    if (line) Object.assign(line, hull(line, piece)).glyphs.push(...piece.glyphs);
    else open.push(lines[lines.push(piece) - 1] as Line);
  }
  return lines;
}

/** Takes a caret, a block cursor, a checkbox or an icon off either end. They reach both above and below the letters. */
function trim(image: Mask, { glyphs }: Line): Rect | undefined {
  const sorted = glyphs.sort((a, b) => a.x - b.x);
  const isExtra = (end: Glyph, rest: Glyph[]): boolean => {
    if (rest.length === 0) return isSolid(image, end);
    const baseline = rest.map(bottom).sort((a, b) => a - b)[rest.length >> 1] as number;
    const others = rest.reduce<Rect>(hull, rest[0] as Glyph);
    if (end.y > others.y || bottom(end) < baseline + Math.max(1, 0.08 * end.height)) return false;
    // The letters of a small word run together, and one such as "dog" reaches above and below too.
    const square = end.width >= 0.75 * end.height && end.width <= 1.3 * end.height;
    return isSolid(image, end) || (square && !overlap(grow(end, 0.2 * end.height), others));
  };
  if (isExtra(sorted.at(-1) as Glyph, sorted.slice(0, -1))) sorted.pop();
  if (sorted.length > 1 && isExtra(sorted[0] as Glyph, sorted.slice(1))) sorted.shift();
  const [first] = sorted;
  return first && sorted.reduce<Rect>(hull, first);
}

/** The lines in an RGB image, in no order. */
export function findLines(image: Mask): TextBox[] {
  const pieces = glyphsOf(image).map((glyph): Line => ({ ...hull(glyph, glyph), glyphs: [glyph] }));
  // The second round knows the full height of each word.
  return join(join(pieces)).flatMap((line) => {
    const sign = line.glyphs.length === 1 ? line.glyphs[0]?.sign : undefined;
    const box = sign ? line : trim(image, line);
    if (!box || (!sign && (box.height <= SHORTEST || box.width < 3))) return [];
    // An edge is marked on the pixel before it.
    return { bounds: { x: box.x + 1, y: box.y + 1, width: box.width - 1, height: box.height - 1 }, sign };
  });
}
