/** Open menus and lists are windows of their own, but a person sees them as a part of the window that they hang from. */

import { centre, contains, type Rect } from "../../../../src/protocol/node.ts";
import { hull, onDesktop, project, relativeTo, snap, whole } from "../../../../src/protocol/rect.ts";
import { blank, type Colour, paste, resize } from "../../../imaging/bitmap.ts";
import type { WindowHandle } from "../../apps/windows.ts";
import type { CallContext } from "../../context.ts";
import type { TreeNode } from "../../tree/app-snapshot.ts";
import { readTree } from "../../tree/read.ts";
import type { WindowTree } from "../../tree/window-tree.ts";
import { captureWindow, type Shot, scaleOf } from "../capture.ts";
import { addDrawnNodes, cannotSee } from "../ocr/nodes.ts";

const BESIDE_WINDOW: Colour = [64, 64, 64];

interface Popup extends WindowHandle {
  /** Relative to the window. */
  place: Rect;
}

/** Those that may be seen, front first. */
export function popupsOver({ window, driver }: WindowHandle, handles: WindowHandle[], context: CallContext): Popup[] {
  const origin = window.bounds;
  if (!origin || window.kind === "popup") return [];
  return handles.flatMap((handle) => {
    const { kind, bounds } = handle.window;
    const shown = kind === "popup" && handle.driver === driver && context.access.shows(handle.window);
    return shown && bounds ? { ...handle, place: relativeTo(origin, bounds) } : [];
  });
}

/** The shot with the popups laid over it, grown to hold them. */
export async function withPopups(shot: Shot, popups: Popup[], context: CallContext): Promise<Shot> {
  if (popups.length === 0) return shot;
  const area = popups.map(({ place }) => place).reduce(hull, shot.area);
  const scale = scaleOf(shot);
  const size = { width: Math.ceil(area.width * scale), height: Math.ceil(area.height * scale) };
  const image = blank(size, BESIDE_WINDOW);
  const draw = async (own: Shot, place: Rect): Promise<void> => {
    const at = snap(project(place, area, whole(size)));
    paste(image, await resize(own.image, at), at.x, at.y);
  };
  await draw(shot, shot.area);
  for (const popup of popups.toReversed()) {
    try {
      await draw(await captureWindow(popup, context), popup.place);
    } catch (error) {
      if (!cannotSee(error)) throw error;
    }
  }
  return { ...shot, image, size, area };
}

/** The nodes of the popups, and those of the window that they leave in view, each with its place in the window. */
export async function uncovered(
  tree: WindowTree,
  popups: Popup[],
  context: CallContext,
): Promise<(TreeNode & { place: Rect })[]> {
  const layers = popups.map(async (popup) => {
    const own = await readTree(popup, { bounds: true }, context);
    await addDrawnNodes(own, context);
    return { tree: own, origin: popup.place };
  });
  return [...(await Promise.all(layers)), { tree, origin: { x: 0, y: 0 } }].flatMap((layer, depth) =>
    [...layer.tree.nodes()].flatMap((node) => {
      const place = node.bounds && { ...node.bounds, ...onDesktop(layer.origin, node.bounds) };
      const hidden = !place || popups.slice(0, depth).some((front) => contains(front.place, centre(place)));
      return hidden ? [] : { node, tree: layer.tree, place };
    }),
  );
}
