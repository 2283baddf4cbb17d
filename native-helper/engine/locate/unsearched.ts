/** Where a target could be although no read shows it. Finding nothing says nothing about these places. */
import { LIMITS } from "../../../src/protocol/limits.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { DIALOGS, MENU_PARTS } from "../../../src/protocol/roles.ts";
import type { Target } from "../../../src/protocol/target.ts";
import { label } from "../tree/lines.ts";
import type { Refs } from "../tree/refs.ts";
import type { WindowTree } from "../tree/window-tree.ts";
import { matchSteps } from "./match.ts";
import { soughtWords } from "./passages.ts";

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

/** Menus and dialogs open over a list, and are not among its rows. */
function mayBeInRows(target: Target): boolean {
  const role = (target.kind === "path" && target.steps.at(-1)?.role) || "";
  return !DIALOGS.has(role) && !MENU_PARTS.has(role);
}

function whyUnsearched(node: UiNode, tree: WindowTree, target: Target): string | undefined {
  if (tree.withheld.has(node)) return showsAnything(node) ? "not approved" : undefined;
  if (tree.withheldTabs.has(node))
    return target.kind === "path" && target.steps.at(-1)?.role === "tab" && target.steps.at(-1)?.name
      ? "not approved"
      : undefined;
  if (node.role === "iframe" && node.busy && node.children.length === 0)
    return showsAnything(node) ? "not answering" : undefined;
  if (node.virtual || (node.unsearched && node.rows)) return mayBeInRows(target) ? "unbuilt items" : undefined;
  if (node.unsearched === "toast") return soughtWords(target) && "a toast, which is in no snapshot";
  if (node.unsearched === "hung") return "not answering";
  if (node.unsearched) return "too large or too deep to read whole";
  const isCut = node.valueCut || node.name.length >= LIMITS.text;
  return isCut && soughtWords(target) ? "too long to read whole" : undefined;
}

/** The places, in words. */
export function unsearched(target: Target, trees: WindowTree[], refs: Refs): string[] {
  return trees.flatMap((tree) => {
    const candidates = [...tree.nodes()].filter((node) => whyUnsearched(node, tree, target));
    return (candidates.length > 0 ? candidates.filter(withinReach(target, tree, refs)) : []).map(
      (node) => `${label(node)} ${refs.of(node, tree)} (${whyUnsearched(node, tree, target)})`,
    );
  });
}
