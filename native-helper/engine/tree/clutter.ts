/** What a tree holds that tells a reader nothing, and so gets no line. */

import type { UiNode } from "../../../src/protocol/node.ts";
import { BUTTONS, IMAGES } from "../../../src/protocol/roles.ts";
import { fold } from "../../../src/protocol/text.ts";
import { stateOf } from "./lines.ts";

const PUNCTUATION = /^[|»«›‹·•,.;:/()]$/;

/** It has no state to show, and no point or selector has asked for it. */
export function isPlain(node: UiNode): boolean {
  return !node.hit && !stateOf(node).some(Boolean);
}

function isSeparator(node: UiNode, index: number, siblings: UiNode[]): boolean {
  const isBesideLink = siblings[index - 1]?.role === "link" || siblings[index + 1]?.role === "link";
  return isBesideLink && node.role === "text" && PUNCTUATION.test(node.name) && isPlain(node);
}

/** The icon or the words from which a button has its name. */
function repeatsName(node: UiNode, parent: UiNode | undefined): boolean {
  if (!parent || !BUTTONS.has(parent.role) || node.children.length > 0 || !isPlain(node)) return false;
  return (node.role === "text" || IMAGES.has(node.role)) && fold(parent.name).includes(fold(node.name));
}

/** A list item that adds nothing to the one link in it, and to the list of further links under that. */
function isBareItem(node: UiNode): boolean {
  if (node.role !== "listitem" || node.name || !isPlain(node)) return false;
  const [first, ...rest] = node.children.filter((child, index, all) => !isSeparator(child, index, all));
  return first?.role === "link" && rest.every(({ role }) => role === "list");
}

/** Those of a node's children that are worth a line, with each bare item replaced by what it holds. */
export function childrenToShow(parent: UiNode, shown: (node: UiNode) => boolean): UiNode[] {
  return parent.children
    .filter((node, index, all) => shown(node) && !isSeparator(node, index, all) && !repeatsName(node, parent))
    .flatMap((node) => (isBareItem(node) ? childrenToShow(node, shown) : node));
}
