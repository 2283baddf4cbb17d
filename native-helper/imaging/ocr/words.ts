/** Tells where the words of a line lie, from the gaps in its ink, whichever engine read it. */
import type { Rect } from "../../../src/protocol/node.ts";
import { bottom, overlap, right, snap, whole } from "../../../src/protocol/rect.ts";
import type { Bitmap } from "../bitmap.ts";
import { contrast } from "../blobs.ts";

const INK = 48;
/** A gap of this many characters is more than a space, in a fixed-width font too. */
const WIDE = 1.85;
/** The same where a menu bar would be, whose names are often less than two characters apart. */
const WIDE_IN_BAR = 1.2;

export interface Word {
  text: string;
  bounds: Rect;
}

/** The blank stretches between the ink of a line. */
function gapsIn({ data, width }: Bitmap, line: Rect): [from: number, to: number][] {
  const gaps: [number, number][] = [];
  let last: number | undefined;
  for (let x = line.x; x < right(line); x++) {
    let inked = false;
    // A column of the ground is the same from top to bottom, and the same as the one before it.
    for (let y = line.y; y < bottom(line) && !inked; y++) {
      const at = (y * width + x) * 3;
      inked =
        contrast(data, at, data, (line.y * width + x) * 3) > INK || (x > 0 && contrast(data, at, data, at - 3) > INK);
    }
    if (inked && last !== undefined && x > last + 1) gaps.push([last + 1, x]);
    if (inked) last = x;
  }
  return gaps;
}

/** The words from left to right. The line as one word where its gaps do not fit its text. */
export function wordsOf(image: Bitmap, line: Word): Word[] {
  const texts = line.text.split(/\s+/).filter(Boolean);
  const bounds = overlap(snap(line.bounds), whole(image));
  const gaps = bounds && texts.length > 1 ? gapsIn(image, bounds) : [];
  if (!bounds || texts.length < 2 || gaps.length < texts.length - 1) return [line];
  const spaces = gaps
    .sort((a, b) => b[1] - b[0] - (a[1] - a[0]))
    .slice(0, texts.length - 1)
    .sort((a, b) => a[0] - b[0]);
  return texts.map((text, at) => {
    const x = spaces[at - 1]?.[1] ?? bounds.x;
    return { text, bounds: { ...bounds, x, width: (spaces[at]?.[0] ?? right(bounds)) - x } };
  });
}

/** Groups the words of a line into the labels that stand apart, as the names in a menu bar do. */
export function labelsOf<W extends Word>(words: W[], inBar: boolean): W[][] {
  const inked = words.reduce((sum, { bounds }) => sum + bounds.width, 0);
  const character = inked / words.reduce((sum, { text }) => sum + text.length, 0);
  const labels: W[][] = [];
  for (const [at, word] of words.entries()) {
    const before = words[at - 1];
    const gap = before ? word.bounds.x - right(before.bounds) : Number.POSITIVE_INFINITY;
    if (gap >= (inBar ? WIDE_IN_BAR : WIDE) * character && gap >= 0.7 * word.bounds.height) labels.push([word]);
    else labels.at(-1)?.push(word);
  }
  return labels;
}
