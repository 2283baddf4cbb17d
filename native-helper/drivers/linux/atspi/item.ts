import type { Rect, UiNode } from "../../../../src/protocol/node.ts";
import type { Element, Look } from "./element.ts";

/** Why something is out of view: it is `scrolled` away, or in a closed `menu` or a closed list of `options`. */
export type Away = "scrolled" | "menu" | "options";

/** An element while a read is under way. */
export interface Item {
  element: Element;
  look: Look;
  parent?: Item;
  depth: number;
  away?: Away;
  /** In the toolkit's coordinates, where it was measured. */
  box?: Rect;
  /** The part of the window in which its children can be seen, where that is less than they take up. */
  clip?: Rect;
  /** Stays the same for as long as the same children are out of view. */
  view?: string;
  /** A part of its parent's text, which has no element of its own. */
  isRun?: true;
  /** Absent until it has been read. What is out of view is read last, if at all. */
  node?: UiNode;
  children: Item[];
}

export function within(item: Item | undefined, test: (ancestor: Item) => boolean): Item | undefined {
  let at = item;
  while (at && !test(at)) at = at.parent;
  return at;
}

/** The item and its ancestors, nearest first. */
export function lineOf(item: Item | undefined): Item[] {
  return item ? [item, ...lineOf(item.parent)] : [];
}
