/** All of an app's windows that one call looks at, and finding things in them. */
import type { UiNode } from "../../../src/protocol/node.ts";
import type { Seek } from "../../drivers/driver.ts";
import { type AdmittedWindow, blockerOf, type WindowHandle } from "../apps/windows.ts";
import type { WindowTree } from "./window-tree.ts";

/** A node, and the tree that it is in. */
export interface TreeNode {
  node: UiNode;
  tree: WindowTree;
}

/** The windows that one call looks at, read at one moment. */
export interface AppSnapshot {
  /** Popups first, then the call's own window if it is still there, then others. */
  trees: WindowTree[];
  /** All of the app's windows, read or not. */
  handles: WindowHandle[];
  /** When the reading began. */
  at: number;
  /** What it was read to reach. */
  seek?: Seek;
  /** The window's content could not be read. Its tree is a bare root, and says nothing of what is there. */
  blind?: true;
  /** The element that took the place of the action's target, if the app rebuilt that. */
  successor?: { of: string; node: UiNode };
}

export function ownTree(admitted: AdmittedWindow, snapshot: AppSnapshot): WindowTree | undefined {
  return snapshot.trees.find(({ window }) => window.id === admitted.handle.window.id);
}

/** The views that a target may be in, likeliest first. */
export function searchOrder(admitted: AdmittedWindow, { trees, handles }: AppSnapshot): WindowTree[] {
  const usable = trees.filter(
    ({ window }) => !admitted.pinned || window.kind === "popup" || window.id === admitted.handle.window.id,
  );
  const blocked = usable.filter((tree) => blockerOf(tree, handles));
  return [...usable.filter((tree) => !blocked.includes(tree)), ...blocked];
}

export function findByKey(snapshot: AppSnapshot, key: string): TreeNode | undefined {
  const tree = snapshot.trees.find((each) => each.get(key));
  return tree && { node: tree.get(key) as UiNode, tree };
}

/** The one new element with the role, name, identifier and item of one that has gone from the same page. */
export function successorOf(key: string, before: AppSnapshot, after: AppSnapshot): UiNode | undefined {
  const old = findByKey(before, key);
  const tree = after.trees.find(({ root }) => root.key === old?.tree.root.key);
  if (!old || !tree || tree.get(key)) return undefined;
  const mark = ({ node, tree: own }: TreeNode): string =>
    JSON.stringify([node.name, node.identifier ?? "", own.itemLabel(node) ?? ""]);
  const wanted = mark(old);
  const alike = (each: WindowTree): UiNode[] =>
    [...each.nodes()].filter((node) => node.role === old.node.role && mark({ node, tree: each }) === wanted);
  const [twin, ...others] = alike(tree);
  return twin && others.length === 0 && alike(old.tree).length === 1 ? twin : undefined;
}
