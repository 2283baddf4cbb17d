/** Which elements a picture shows, when popups lie over the window. */

import { centre, contains, type Rect, type UiNode } from "../../../../src/protocol/node.ts";
import { onDesktop } from "../../../../src/protocol/rect.ts";
import type { CallContext } from "../../context.ts";
import type { TreeNode } from "../../tree/app-snapshot.ts";
import { readTree } from "../../tree/read.ts";
import type { WindowTree } from "../../tree/window-tree.ts";
import { addDrawnNodes } from "../ocr/nodes.ts";
import type { Popup } from "./popups.ts";

/** In GTK 3 a submenu's items are the children of the item that opens it. */
const FLOATING = /^menu(item)?$/;

function floats(node: UiNode, tree: WindowTree): boolean {
  return tree
    .lineage(node)
    .slice(1)
    .some(({ role }) => FLOATING.test(role));
}

/** Whether one of the window's nodes lies under a menu that is in the same tree. */
function isUnderMenu(node: UiNode, tree: WindowTree, menus: Popup[]): boolean {
  const { bounds } = node;
  return bounds !== undefined && menus.some(({ place }) => contains(place, centre(bounds))) && !floats(node, tree);
}

/** The nodes of the popups, and those of the window that they leave in view, each with its place in the window. */
export async function uncovered(
  tree: WindowTree,
  popups: Popup[],
  context: CallContext,
): Promise<(TreeNode & { place: Rect })[]> {
  const listed = popups.filter(({ inTree }) => !inTree);
  const items = [...tree.nodes()].flatMap((node) =>
    node.bounds && !node.offscreen && floats(node, tree) ? node.bounds : [],
  );
  // Of any other popup, it is not known which nodes are in it and which under it.
  const menus = popups.filter(({ inTree, place }) => inTree && items.some((item) => contains(place, centre(item))));
  const layers = listed.map(async (popup) => {
    const own = await readTree(popup, { bounds: true }, context);
    await addDrawnNodes(own, context);
    return { tree: own, origin: popup.place };
  });
  return [...(await Promise.all(layers)), { tree, origin: { x: 0, y: 0 } }].flatMap((layer, depth) =>
    [...layer.tree.nodes()].flatMap((node) => {
      const place = node.bounds && { ...node.bounds, ...onDesktop(layer.origin, node.bounds) };
      const hidden =
        !place ||
        listed.slice(0, depth).some((front) => contains(front.place, centre(place))) ||
        (layer.tree === tree && isUnderMenu(node, tree, menus));
      return hidden ? [] : { node, tree: layer.tree, place };
    }),
  );
}
