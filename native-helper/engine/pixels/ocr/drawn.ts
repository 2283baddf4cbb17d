/** The parts of a window that an app draws without describing them. */

import type { Rect, UiNode } from "../../../../src/protocol/node.ts";
import type { Window } from "../../../drivers/driver.ts";
import { instanceOf, isEmbedded } from "../../apps/windows.ts";
import type { WindowTree } from "../../tree/window-tree.ts";

const REMEMBERED = 100;
const WINDOW_BUTTON = /^(?:close|minimi[sz]e|maximi[sz]e|restore|zoom|full ?screen)(?: button)?$/i;

/** Windows in which text was found that their tree lacks. */
const partlyDrawn = new Set<string>();

export function windowKey({ app, id, url }: Window): string {
  return `${instanceOf(app)} ${id} ${url ?? ""}`;
}

export function rememberDrawn({ window }: WindowTree): void {
  partlyDrawn.add(windowKey(window));
  if (partlyDrawn.size > REMEMBERED) partlyDrawn.delete(partlyDrawn.values().next().value as string);
}

function isChrome(node: UiNode, tree: WindowTree): boolean {
  if (node.fromPixels || node.role === "canvas" || node.role === "scrollbar" || node.role.startsWith("menu"))
    return true;
  if (node.role === "button") return !isEmbedded(tree) && WINDOW_BUTTON.test(node.name || (node.description ?? ""));
  return !node.editable && !node.value && (node.children.length > 0 || !node.name || node.name === tree.window.title);
}

/** The tree holds nothing but the window's frame, its menus and canvases. */
export function isTreeless(tree: WindowTree): boolean {
  if (tree.withheld.size > 0 || tree.partial) return false;
  for (const node of tree.nodes()) if (node !== tree.root && !isChrome(node, tree)) return false;
  return true;
}

function isLargeEnough(bounds: Rect | undefined): boolean {
  return !bounds || (bounds.width >= 40 && bounds.height >= 16);
}

/** An open menu or list whose items only its pixels tell. */
export function isDrawnMenu(tree: WindowTree): boolean {
  const { window, root } = tree;
  return window.kind === "popup" && root.role === "menu" && root.children.every(({ fromPixels }) => fromPixels);
}

/** The nodes whose content is only in pixels. The root stands for whatever the tree leaves uncovered. */
export function drawnParts(tree: WindowTree): UiNode[] {
  if (isDrawnMenu(tree)) return [tree.root];
  if (tree.window.kind === "popup" || tree.window.minimized) return [];
  const modal = tree.modal();
  if (partlyDrawn.has(windowKey(tree.window))) return [modal ?? tree.root];
  const parts = [...tree.nodes()].filter(
    (node) =>
      (node.role === "canvas" || (node.role === "terminal" && node.value === undefined)) &&
      !node.offscreen &&
      isLargeEnough(node.bounds) &&
      (!modal || tree.lineage(node).includes(modal)),
  );
  return parts.length === 0 && isTreeless(tree) ? [tree.root] : parts;
}

/** The controls that take input like any other, and whose value only their pixels tell. */
export function drawnValues(tree: WindowTree): UiNode[] {
  if (tree.window.minimized) return [];
  return [...tree.nodes()].filter(({ drawnValue, offscreen, expanded }) => drawnValue && !offscreen && !expanded);
}
