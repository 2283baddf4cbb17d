/** The lines of a snapshot in the tree format: what matters first, and what is out of view last. */

import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { DIALOGS } from "../../../src/protocol/roles.ts";
import { childrenToShow } from "./clutter.ts";
import { glanceAt, isPartOfForm } from "./glance.ts";
import { isFlatRow } from "./lines.ts";
import { reaching, SOFT_BREAK, treeLines } from "./outline.ts";
import type { Refs } from "./refs.ts";
import { foldRuns } from "./runs.ts";
import type { WindowTree } from "./window-tree.ts";

/** Toolkits list a window's parts in the order that they were made, so these often come last. */
function leadersOf(tree: WindowTree): Set<UiNode> {
  const parts = tree.root.children;
  const modal = tree.modal();
  return new Set([
    ...(modal ? [modal] : []),
    ...parts.filter(({ role }) => DIALOGS.has(role)),
    ...parts.filter(({ role }) => role === "menubar"),
  ]);
}

/** For a whole window, a dialog and the menu bar lead, and long runs of like controls are folded. */
export function* overviewLines(root: UiNode, tree: WindowTree, refs: Refs, glance = false): Generator<string> {
  const whole = root === tree.root;
  const roots = whole ? childrenToShow(root, () => true) : [root];
  const lines = (nodes: UiNode[], shown: (node: UiNode) => boolean): Generator<string> =>
    treeLines(nodes, tree, refs, shown, {
      condense: glance ? glanceAt(tree, refs, shown) : whole ? foldRuns : undefined,
    });
  const visible = reaching(roots, tree, (node) => !node.offscreen || root.offscreen === true);
  const leaders = whole ? leadersOf(tree) : new Set<UiNode>();
  const follows = (node: UiNode): boolean => visible.has(node) && !leaders.has(node);
  for (const leader of leaders) if (visible.has(leader)) yield* lines([leader], (n) => n === leader || follows(n));
  yield* lines(roots, follows);
  // A row's line has all of its cells, also those that lie beyond the edge.
  const told = new Set([...visible].filter(isFlatRow).flatMap((row) => [...walk(row)]));
  const isWanted = (node: UiNode): boolean => !glance || isPartOfForm(node, tree);
  const rest = reaching(roots, tree, (node) => !visible.has(node) && !told.has(node) && isWanted(node));
  if (rest.size === 0) return;
  yield SOFT_BREAK;
  yield* lines(roots, (node) => rest.has(node));
}
