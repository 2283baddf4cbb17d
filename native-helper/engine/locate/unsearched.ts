/** Where a target could be although no read shows it. Finding nothing says nothing about these places. */
import type { UiNode } from "../../../src/protocol/node.ts";
import type { Target } from "../../../src/protocol/target.ts";
import { label } from "../tree/lines.ts";
import type { Refs } from "../tree/refs.ts";
import type { WindowTree } from "../tree/window-tree.ts";
import { matchSteps } from "./match.ts";

export interface Unsearched {
  /** Frames that are not approved or do not answer, in words. */
  frames: string[];
  /** Lists that build only the items near their view, in words. */
  lists: string[];
}

/** A ref names one element, which was read. Any other target could lie in whatever its outer steps hold. */
function withinReach(target: Target, tree: WindowTree, refs: Refs): (node: UiNode) => boolean {
  if (target.kind === "css") return () => true;
  if (target.kind !== "path" || target.steps.at(-1)?.ref) return () => false;
  if (target.steps.length === 1) return () => true;
  const containers = new Set(target.steps.flatMap((_, end) => matchSteps(target.steps.slice(0, end), tree, refs)));
  return (node) => tree.lineage(node).some((each) => containers.has(each));
}

/** Trackers use frames of one pixel or none. */
function showsAnything({ bounds }: UiNode): boolean {
  return !bounds || (bounds.width > 1 && bounds.height > 1);
}

export function unsearched(target: Target, trees: WindowTree[], refs: Refs): Unsearched {
  const places: Unsearched = { frames: [], lists: [] };
  for (const tree of trees) {
    const isClosed = (node: UiNode): boolean =>
      tree.withheld.has(node) || (node.role === "iframe" && node.busy === true && node.children.length === 0);
    const candidates = [...tree.nodes()].filter((node) => node.virtual || (isClosed(node) && showsAnything(node)));
    for (const node of candidates.length > 0 ? candidates.filter(withinReach(target, tree, refs)) : []) {
      const why = node.virtual ? "unbuilt items" : tree.withheld.has(node) ? "not approved" : "not answering";
      places[node.virtual ? "lists" : "frames"].push(`${label(node)} ${refs.of(node, tree)} (${why})`);
    }
  }
  return places;
}
