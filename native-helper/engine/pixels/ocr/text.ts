/** Text read from pixels, as nodes. */

import { createHash } from "node:crypto";
import { Problem } from "../../../../src/protocol/errors.ts";
import { centre, contains, type Rect, type UiNode } from "../../../../src/protocol/node.ts";
import { bottom, grow, hull, overlap } from "../../../../src/protocol/rect.ts";
import { IMAGES } from "../../../../src/protocol/roles.ts";
import { fold } from "../../../../src/protocol/text.ts";
import type { RecognizedText } from "../../../drivers/driver.ts";
import { type Bitmap, BLACK, crop, fill } from "../../../imaging/bitmap.ts";
import { readText } from "../../../imaging/ocr/read.ts";
import { labelsOf, type Word, wordsOf } from "../../../imaging/ocr/words.ts";
import type { CallContext } from "../../context.ts";
import { isControl } from "../../locate/match.ts";
import { subjectOf } from "../../tree/fingerprint.ts";
import { readTree } from "../../tree/read.ts";
import type { WindowTree } from "../../tree/window-tree.ts";
import { pixelsOf, type Shot, unitsOf } from "../capture.ts";

/** A menu bar's text ends within this many units of its window's top. */
const MENU_BAR = 30;

/** `drawn` is the text that the tree lacks, and `all` includes what it has. */
export type OcrScope = "drawn" | "all";

/** Where in a window to read, in the units of input. */
export interface OcrArea {
  reach: OcrScope;
  parts: { node: UiNode; bounds?: Rect }[];
  /** What the tree describes. */
  described: Rect[];
  secrets: Rect[];
  /** In a terminal a row is one line, however wide its gaps. */
  rows: boolean;
  /** Its top may be a menu bar. */
  bar: boolean;
  window: string;
}

export interface Line {
  text: string;
  bounds: Rect;
  confidence: number;
  words: Word[];
}

/** The words of the lines that nodes were made of, by the bounds that a line and its node share. */
const wordsByBounds = new WeakMap<Rect, Word[]>();

function describes(node: UiNode): boolean {
  if (node.offscreen || node.fromPixels || node.role === "canvas" || node.drawnValue) return false;
  if (node.role === "terminal") return node.value !== undefined;
  if (IMAGES.has(node.role)) return false;
  return (
    (isControl(node) && node.role !== "listbox") || (node.children.length === 0 && Boolean(node.name || node.value))
  );
}

export async function ocrAreaOf(
  tree: WindowTree,
  parts: UiNode[],
  reach: OcrScope,
  context: CallContext,
): Promise<OcrArea> {
  const unplaced = [...tree.nodes()].some((node) => node !== tree.root && !node.bounds && !node.offscreen);
  const placed = unplaced ? await readTree(tree, { bounds: true }, context) : tree;
  const nodes = [...placed.nodes()].filter((node) => node !== placed.root);
  const secrets = nodes.filter(({ password, offscreen }) => password && !offscreen);
  if (secrets.some(({ bounds }) => !bounds)) {
    throw new Problem(
      "unavailable",
      "the window has a password field whose place is not known, so its pixels are not read",
    );
  }
  const { window } = tree;
  return {
    reach,
    parts: parts.flatMap((node) => {
      const bounds = placed.get(node.key)?.bounds;
      return node === tree.root ? { node } : bounds ? { node, bounds } : [];
    }),
    described: reach === "all" ? [] : nodes.flatMap((node) => (describes(node) && node.bounds) || []),
    secrets: secrets.map(({ bounds }) => bounds as Rect),
    rows: window.app.traits.includes("terminal") || parts.some(({ role }) => role === "terminal"),
    bar: window.kind === "window",
    window: window.id,
  };
}

function sharesRow(a: Rect, b: Rect): boolean {
  return Math.min(bottom(a), bottom(b)) - Math.max(a.y, b.y) >= 0.5 * Math.min(a.height, b.height);
}

/** From the top, and each from the left. */
function rowsOf(lines: Line[]): Line[][] {
  const rows: Line[][] = [];
  for (const line of [...lines].sort((a, b) => centre(a.bounds).y - centre(b.bounds).y)) {
    const row = rows.at(-1);
    if (row && sharesRow((row[0] as Line).bounds, line.bounds)) row.push(line);
    else rows.push([line]);
  }
  return rows.map((row) => row.sort((a, b) => a.bounds.x - b.bounds.x));
}

function joined(a: Line, b: Line): Line {
  return {
    text: `${a.text} ${b.text}`,
    bounds: hull(a.bounds, b.bounds),
    confidence: Math.min(a.confidence, b.confidence),
    words: [...a.words, ...b.words],
  };
}

/** Which lines to read, where not all are wanted. */
export interface Choice {
  /** Those that touch one of these places. */
  near?: Rect[];
  /** Those of a certain shape. */
  fits?: (bounds: Rect) => boolean;
}

/** The lines in a shot, in reading order. */
export async function linesIn(
  shot: Shot<Bitmap>,
  ocrArea: OcrArea,
  context: CallContext,
  { near, fits }: Choice = {},
): Promise<Line[]> {
  const toPixels = (rects: Rect[]): Rect[] => rects.flatMap((rect) => pixelsOf(shot, rect) ?? []);
  const areas = toPixels(ocrArea.parts.map(({ bounds }) => bounds ?? shot.area));
  if (areas.length === 0) return [];
  const frame = areas.reduce(hull);
  const local = (rects: Rect[]): Rect[] => rects.map((rect) => ({ ...rect, x: rect.x - frame.x, y: rect.y - frame.y }));
  const image = crop(shot.image, frame);
  for (const secret of local(toPixels(ocrArea.secrets))) fill(image, secret, BLACK);
  const inside = local(areas);
  const places = near && local(toPixels(near.map((rect) => (ocrArea.rows ? grow(rect, shot.area.width, 0) : rect))));
  const only = (bounds: Rect): boolean =>
    (fits?.(bounds) ?? true) &&
    inside.some((area) => contains(area, centre(bounds))) &&
    (places?.some((place) => overlap(place, bounds)) ?? true);
  const except = local(toPixels([...ocrArea.described, ...ocrArea.secrets, ...shot.masked]));
  const found = await readText(
    image,
    { except, terminal: ocrArea.rows, only, system: context.registry.desktop },
    context.call,
  );
  const placed = ({ text, bounds }: Word): Word => ({
    text,
    bounds: unitsOf(shot, { ...bounds, x: bounds.x + frame.x, y: bounds.y + frame.y }),
  });
  const rows = rowsOf(
    found.flatMap((line: RecognizedText): Line[] => {
      const { confidence } = line;
      const words = wordsOf(image, line).map(placed);
      const inBar = ocrArea.bar && bottom(placed(line).bounds) <= MENU_BAR;
      const labels = ocrArea.rows ? [words] : labelsOf(words, inBar);
      if (labels.length === 1) return [{ ...placed(line), confidence, words }];
      return labels.map((label) => label.map((word) => ({ ...word, confidence, words: [word] })).reduce(joined));
    }),
  );
  return ocrArea.rows ? rows.map((row) => row.reduce(joined)) : rows.flat();
}

/** What a node's key says of it. */
export interface PixelKey {
  reach: OcrScope;
  /** The same for the same text in the same row, if no other is like it. */
  identity?: string;
}

export function parseKey(key: string): PixelKey | undefined {
  const [, reach, digest, place] = /^pixels (drawn|all) (\S+) (only|twin)/.exec(key) ?? [];
  return reach ? { reach: reach as OcrScope, identity: place === "only" ? digest : undefined } : undefined;
}

/** Nothing lasts in pixels, so a line is the same one while its text, its place and the text before it in its row are. */
export function nodesOf(lines: Line[], { reach, window }: OcrArea): UiNode[] {
  const digests = lines.map(({ text, bounds }, index) => {
    const before = lines[index - 1];
    const row = before && sharesRow(before.bounds, bounds) ? subjectOf(before.text) : "";
    return createHash("sha1")
      .update(JSON.stringify([window, text, row]))
      .digest("base64url")
      .slice(0, 12);
  });
  return lines.map(({ text, bounds, words }, index) => {
    wordsByBounds.set(bounds, words);
    const digest = digests[index] as string;
    const alone = digests.indexOf(digest) === digests.lastIndexOf(digest);
    const { x, y } = centre(bounds);
    const key = `pixels ${reach} ${digest} ${alone ? "only" : "twin"} ${Math.round(x)},${Math.round(y)}`;
    return { key, role: "text", name: text, fromPixels: true, bounds, children: [] };
  });
}

/** The form in which text read from pixels is compared: without what recognition cannot tell apart. */
export function asRead(text: string): string {
  return text
    .replace(/\s+/g, "")
    .replace(/[Il|]/g, "1")
    .replace(/[CKOPSUVWXZ]/g, (letter) => letter.toLowerCase())
    .replaceAll("o", "0")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"');
}

/** Each run of a line's words that reads as `name`. */
export function wordsReading(words: Word[], name: string): Word[] {
  const count = name.trim().split(/\s+/).length;
  return words.flatMap((_, at) => {
    const run = words.slice(at, at + count);
    const text = run.map((word) => word.text).join(" ");
    return run.length === count && readsAs(text, name)
      ? { text, bounds: run.map(({ bounds }) => bounds).reduce(hull) }
      : [];
  });
}

/** The same for a node that was read from pixels, as nodes. */
export function wordNodes({ key, bounds }: UiNode, name: string): UiNode[] {
  return wordsReading((bounds && wordsByBounds.get(bounds)) ?? [], name).map(({ text, bounds: place }) => ({
    key: `word ${Math.round(place.x)} ${text} of ${key}`,
    role: "text",
    name: text,
    fromPixels: true,
    bounds: place,
    children: [],
  }));
}

export function readsAs(text: string, name: string): boolean {
  return fold(text) === fold(name) || asRead(text) === asRead(name);
}
