/** Successive pictures of the drawn parts of one window, and what differs between them. */
import { centre, contains, type Rect, type UiNode } from "../../../../src/protocol/node.ts";
import { encloses, grow, overlap } from "../../../../src/protocol/rect.ts";
import { type Bitmap, BLACK, blank, paste } from "../../../imaging/bitmap.ts";
import { type Patch, patchesBetween } from "../../../imaging/diff.ts";
import type { CallContext } from "../../context.ts";
import type { Change } from "../../tree/diff.ts";
import type { WindowTree } from "../../tree/window-tree.ts";
import { capturePixels, decoded, pixelsOf, type Shot, scaleOf, unitsOf } from "../capture.ts";
import { asRead, type Line, linesIn, nodesOf, type OcrArea, readsAs, wordsReading } from "../ocr/text.ts";

/** Captures are exact, so this only has to pass over dithering. */
const STEP = 8;
/** How far a focus ring or a shadow reaches beyond its control, in units. */
const RING = 6;

export interface Frame extends Shot<Bitmap> {
  /** When its capture began. */
  at: number;
}

/** A line that came, went or reads differently. */
export interface TextChange {
  before?: Line;
  after?: Line;
}

export class FrameSampler {
  readonly tree: WindowTree;
  readonly #ocrArea: OcrArea;
  readonly #lines = new WeakMap<Frame, Promise<Line[]>>();

  constructor(tree: WindowTree, ocrArea: OcrArea) {
    this.tree = tree;
    this.#ocrArea = ocrArea;
  }

  /** A window that has been resized is cut or padded to the size of `like`. */
  async take(context: CallContext, like?: Frame): Promise<Frame> {
    const at = performance.now();
    const shot = await decoded(await capturePixels(this.tree, context));
    if (!like || (like.size.width === shot.size.width && like.size.height === shot.size.height)) return { ...shot, at };
    const image = blank(like.size, BLACK);
    paste(image, shot.image, 0, 0);
    return { ...like, image, masked: shot.masked, at };
  }

  patches(from: Frame, to: Frame): Patch[] {
    const areas = this.#ocrArea.parts.flatMap(({ bounds }) => pixelsOf(to, bounds ?? to.area) ?? []);
    // What the tree describes is judged by the tree, also where it lies over a canvas.
    const described = this.#ocrArea.described.flatMap((bounds) => pixelsOf(to, grow(bounds, RING)) ?? []);
    const isDescribed = ({ bounds }: { bounds: Rect }): boolean => described.some((rect) => encloses(rect, bounds));
    return patchesBetween(from.image, to.image, areas, STEP, scaleOf(to)).filter(
      (patch) => !(patch.pieces.length > 0 ? patch.pieces.every(isDescribed) : isDescribed(patch)),
    );
  }

  lines(frame: Frame, context: CallContext): Promise<Line[]> {
    const lines = this.#lines.get(frame) ?? linesIn(frame, this.#ocrArea, context);
    this.#lines.set(frame, lines);
    lines.catch(() => this.#lines.delete(frame));
    return lines;
  }

  /** Whether a node that was read from an earlier picture is still in its place. */
  async shows(frame: Frame, { name, bounds }: UiNode, context: CallContext): Promise<boolean> {
    const lines = await linesIn(frame, { ...this.#ocrArea, described: [] }, context, { near: [bounds as Rect] });
    const texts = lines.flatMap((line) => (readsAs(line.text, name) ? line : wordsReading(line.words, name)));
    return texts.some((text) => contains(text.bounds, centre(bounds as Rect)));
  }

  /** The changes of text within `patches`. A line that only moved, as in a terminal that scrolls, has not changed. */
  async textChanges(from: Frame, to: Frame, patches: Patch[], context: CallContext): Promise<TextChange[]> {
    if (patches.length === 0) return [];
    const near = patches.map(({ bounds }) => unitsOf(to, bounds));
    const [old, now] = await Promise.all([
      linesIn(from, this.#ocrArea, context, { near }),
      linesIn(to, this.#ocrArea, context, { near }),
    ]);
    let [went, came] = [old, now];
    for (const inPlace of [true, false]) {
      came = came.filter((line) => {
        const twin = went.find(
          ({ text, bounds }) => asRead(text) === asRead(line.text) && (!inPlace || overlap(bounds, line.bounds)),
        );
        went = went.filter((each) => each !== twin);
        return !twin;
      });
    }
    const changes = came.map((after): TextChange => {
      const before = went.find(({ bounds }) => overlap(bounds, after.bounds));
      went = went.filter((each) => each !== before);
      return { before, after };
    });
    return [...went.map((before) => ({ before })), ...changes];
  }

  /** Every line in the rows where text has come. */
  rowsOf(changes: TextChange[], frame: Frame, context: CallContext): Promise<Line[]> {
    const near = changes.flatMap(({ after }) => (after ? grow(after.bounds, frame.area.width, 0) : []));
    return linesIn(frame, this.#ocrArea, context, { near });
  }

  /** The same as changes of the tree. With `all`, the lines around them, their refs can be used as targets. */
  asChanges(changes: TextChange[], all: Line[] = []): Change[] {
    const nodes = nodesOf(all, this.#ocrArea);
    const nodeOf = (line: Line): UiNode =>
      nodes.find(({ name, bounds }) => name === line.text && overlap(bounds as Rect, line.bounds)) ??
      (nodesOf([line], this.#ocrArea)[0] as UiNode);
    const { tree } = this;
    return changes.map(({ before, after }): Change => {
      if (!after) return { kind: "removed", node: nodeOf(before as Line), tree, fields: [] };
      if (!before) return { kind: "added", node: nodeOf(after), tree, fields: [] };
      return { kind: "changed", node: nodeOf(after), before: nodeOf(before), tree, fields: ["name"] };
    });
  }
}
