/** Where text goes in a window that only draws its fields, and whether some is there already. */

import { Problem } from "../../../../src/protocol/errors.ts";
import { centre, type Point, type Rect, type UiNode } from "../../../../src/protocol/node.ts";
import { bottom, right } from "../../../../src/protocol/rect.ts";
import type { Bitmap } from "../../../imaging/bitmap.ts";
import { type Box, boxAround, boxBeside, isButton } from "../../../imaging/fields.ts";
import type { CallContext } from "../../context.ts";
import type { ResolvedTarget } from "../../locate/resolve.ts";
import { label } from "../../tree/lines.ts";
import { capturePixels, decoded, pixelsOf, type Shot, scaleOf, unitsOf } from "../capture.ts";
import { drawnParts } from "./drawn.ts";
import { addDrawnNodes } from "./nodes.ts";

/** The height of text, in units, in a window that shows none. */
const USUAL_TEXT = 12;

export interface DrawnField extends ResolvedTarget {
  /** The frame of a field was made out there. */
  framed?: true;
  /** Where the field is, if it shows something. That may be a placeholder. */
  filled?: Rect;
}

interface View {
  shot: Shot<Bitmap>;
  /** The place of each text, in pixels. */
  texts: Rect[];
  /** The usual height of a text, in pixels. */
  unit: number;
}

async function viewOf({ tree }: ResolvedTarget, context: CallContext): Promise<View> {
  await addDrawnNodes(tree, context);
  const shot = await decoded(await capturePixels(tree, context));
  const texts = [...tree.nodes()].flatMap(
    ({ fromPixels, bounds }) => (fromPixels && bounds && pixelsOf(shot, bounds)) || [],
  );
  const heights = texts.map(({ height }) => height).sort((a, b) => a - b);
  return { shot, texts, unit: heights[heights.length >> 1] ?? Math.round(USUAL_TEXT * scaleOf(shot)) };
}

function asField(box: Box | undefined, { unit }: View): Box | undefined {
  // Only one line can be selected with keys that every toolkit knows, so a tall field that holds text is not replaced.
  return box && !isButton(box, unit) && !(box.tall && box.ink) ? box : undefined;
}

function stateOf({ bounds, ink }: Box, { shot }: View): Pick<DrawnField, "framed" | "filled"> {
  return { framed: true, filled: ink && unitsOf(shot, bounds) };
}

/** Near its start, since a field may have buttons at its end. */
function pointIn({ bounds, ink }: Box, { shot, unit }: View): Point {
  const x = Math.min((ink?.from ?? bounds.x + unit) + unit / 2, centre(bounds).x);
  return centre(unitsOf(shot, { x, y: centre(bounds).y, width: 0, height: 0 }));
}

/** The field that a text is in, or that it labels. */
function fieldOf(text: Rect, view: View): Box | undefined {
  const { shot, texts, unit } = view;
  const own = boxAround(shot.image, text, unit);
  if (own) return asField(own, view);
  const { y } = centre(text);
  // A field that comes after another text is that text's. One that holds the text begins before it.
  const next = texts.filter((other) => other.x >= right(text) && other.y <= y && bottom(other) >= y);
  return asField(boxBeside(shot.image, text, Math.min(...next.map(({ x }) => x)) + unit, unit), view);
}

/** Whether text for this target would go to something that only its pixels tell of. A terminal takes keys anywhere. */
export function isDrawnField({ tree, node, point }: ResolvedTarget): boolean {
  if (tree.window.app.traits.includes("terminal") || tree.lineage(node ?? tree.root).some(isTerminal)) return false;
  return (
    node?.fromPixels === true ||
    ((!node || node.role === "canvas") && (point !== undefined || drawnParts(tree).length > 0))
  );
}

function isTerminal({ role }: UiNode): boolean {
  return role === "terminal";
}

/** The target with the point at which its field takes a click. Undefined if no field can be made out. */
export async function findDrawnField(found: ResolvedTarget, context: CallContext): Promise<DrawnField | undefined> {
  const view = await viewOf(found, context);
  const { node, point } = found;
  if (point) {
    const place = pixelsOf(view.shot, { ...point, width: 1, height: 1 });
    const box = place && asField(boxAround(view.shot.image, place, view.unit), view);
    if (box) return { ...found, ...stateOf(box, view) };
    // The caller has seen something there that takes text. It is safe to use if it is blank.
    return node?.fromPixels ? undefined : found;
  }
  const text = node?.fromPixels && node.bounds && pixelsOf(view.shot, node.bounds);
  const box = text ? fieldOf(text, view) : undefined;
  return box && { ...found, point: pointIn(box, view), ...stateOf(box, view) };
}

/** Typing replaces a field's text unless a mode says otherwise, so text is not sent blindly where some may be. */
export async function requireDrawnField(found: ResolvedTarget, context: CallContext): Promise<DrawnField> {
  const { node, point } = found;
  if (point || node?.fromPixels) {
    const field = await findDrawnField(found, context);
    if (field) return field;
    throw new Problem("not-found", `no text field can be made out at or beside ${label(node as UiNode)}`, {
      next: "Give a point in the field, or mode: keys to click that text and type at the caret.",
    });
  }
  const view = await viewOf(found, context);
  if (!view.texts.some((text) => asField(boxAround(view.shot.image, text, view.unit), view))) return found;
  throw new Problem("bad-arguments", "the app does not say which field has the focus, and one already holds text", {
    next: "Give the field's label or text as target to replace that, or mode: keys to type at the caret.",
  });
}
