/** Adds what a window only draws to its tree, where targets and snapshots then find it. */
import { hasCode } from "../../../../src/protocol/errors.ts";
import { centre, contains, type Point, type Rect, type UiNode } from "../../../../src/protocol/node.ts";
import { grow, overlap } from "../../../../src/protocol/rect.ts";
import type { CallContext } from "../../context.ts";
import type { WindowTree } from "../../tree/window-tree.ts";
import { capturePixels, decoded, pixelsOf, type Shot, scaleOf, unitsOf } from "../capture.ts";
import { zoneAt } from "../screenshot/points.ts";
import { drawnParts, drawnValues, isTreeless } from "./drawn.ts";
import { type Line, linesIn, nodesOf, type OcrScope, ocrAreaOf } from "./text.ts";

/** How far from a point, in units, its control's label may lie. */
const LABEL_REACH = { x: 160, y: 48 };

interface OcrRequest {
  /** By default the parts that are known to be drawn. */
  parts?: UiNode[];
  reach?: OcrScope;
  shot?: Shot;
}

/** Resolves to the nodes read. */
export async function addOcrNodes(tree: WindowTree, request: OcrRequest, context: CallContext): Promise<UiNode[]> {
  const { parts = drawnParts(tree), reach = "drawn" } = request;
  if (parts.length === 0) return [];
  const [ocrArea, shot] = await Promise.all([
    ocrAreaOf(tree, parts, reach, context),
    request.shot ?? capturePixels(tree, context),
  ]);
  return nodesOf(await linesIn(await decoded(shot), ocrArea, context), ocrArea).map((node) => {
    const host = ocrArea.parts.findLast(({ bounds }) => !bounds || contains(bounds, centre(node.bounds as Rect)));
    return tree.addOcrNode(node, host?.node ?? tree.root);
  });
}

/** The label that is drawn at a point, or nearest to it on the same control, where the tree has `under` or nothing. */
export async function textAt(
  point: Point,
  under: UiNode | undefined,
  tree: WindowTree,
  context: CallContext,
): Promise<UiNode | undefined> {
  const parts = drawnParts(tree).filter(
    (part) => part === under || (part === tree.root && !under?.name && !under?.editable),
  );
  if (parts.length === 0) return undefined;
  const near = [grow({ ...point, width: 1, height: 1 }, LABEL_REACH.x, LABEL_REACH.y)];
  try {
    const [ocrArea, shot] = await Promise.all([
      ocrAreaOf(tree, parts, "drawn", context),
      capturePixels(tree, context).then(decoded),
    ]);
    const pixel = pixelsOf(shot, { ...point, width: 0.01, height: 0.01 });
    const zone = pixel && unitsOf(shot, zoneAt(shot.image, pixel, scaleOf(shot), 2));
    const lines = (await linesIn(shot, ocrArea, context, { near })).filter(
      ({ bounds }) => zone && overlap(zone, grow(bounds, 4)),
    );
    const away = ({ bounds }: Line): number => Math.hypot(centre(bounds).x - point.x, centre(bounds).y - point.y);
    const [node] = nodesOf(lines.sort((a, b) => away(a) - away(b)).slice(0, 1), ocrArea);
    return node && tree.addOcrNode(node, parts[0] as UiNode);
  } catch (error) {
    if (!cannotSee(error)) throw error;
    return undefined;
  }
}

export function cannotSee(error: unknown): error is Error {
  return hasCode(error, "unavailable", "unsupported", "permission", "covered", "no-window");
}

/** Where the pixels cannot be had, the tree alone serves, and the result says so. `needed` is for when it cannot. */
export async function addDrawnNodes(tree: WindowTree, context: CallContext, needed: boolean = false): Promise<void> {
  if ([...tree.nodes()].some((node) => node.fromPixels)) return;
  try {
    await addOcrNodes(tree, { parts: [...drawnParts(tree), ...drawnValues(tree)] }, context);
  } catch (error) {
    if (!cannotSee(error) || (needed && isTreeless(tree) && !hasCode(error, "no-window"))) throw error;
    context.note(`what the app draws could not be read: ${error.message}`);
  }
}
