/**
 * A glance: a page as a reply shows it on arriving there. It has every control in view, so that the next call can be
 * planned, and only as much prose as a short page holds. A snapshot has the rest.
 */

import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { DIALOGS, FIELDS, IMAGES, LIVE_REGIONS, PAGE_MARGINS, SWITCHES } from "../../../src/protocol/roles.ts";
import { clip } from "../../../src/protocol/text.ts";
import { childrenToShow, isPlain } from "./clutter.ts";
import { nodeLine } from "./lines.ts";
import type { Refs } from "./refs.ts";
import { foldRuns } from "./runs.ts";
import type { WindowTree } from "./window-tree.ts";

/** A page whose lines come to about this many characters is shown whole. */
const SMALL_PAGE = 1_000;
/** About what a line takes besides its name. */
const LINE_OVERHEAD = 16;
/** A text up to this long is a label or a message, and is never cut. */
const SHORT_TEXT = 100;
/** Longer texts are whole until they come to this many characters. Of the others only the start is shown. */
const PROSE = 500;
const TEXT_START = 50;
const LINE = 200;
const INLINE: ReadonlySet<string> = new Set(["text", "link", ...IMAGES]);
/** Around the content of a page, these say nothing unless they have a name. */
const WRAPPERS: ReadonlySet<string> = new Set(["list", "listitem", "search", "form", "blockquote"]);

export const FORM_CONTROLS: string[] = [...FIELDS, ...SWITCHES, "button"];
export const GLANCE_NOTE = "(shortened: a snapshot has the whole texts and what is out of view)";

export function needsGlance(root: UiNode): boolean {
  const size = [...walk(root)].reduce((sum, { name }) => sum + name.length + LINE_OVERHEAD, 0);
  return root.role === "document" && size > SMALL_PAGE;
}

function isWithin(node: UiNode, tree: WindowTree, ...groups: ReadonlySet<string>[]): boolean {
  return tree.lineage(node).some(({ role }) => groups.some((group) => group.has(role)));
}

/** A form often goes on below the view, and can be filled in with one call only if all of it is known. */
export function isPartOfForm(node: UiNode, tree: WindowTree): boolean {
  return FORM_CONTROLS.includes(node.role) && !isWithin(node, tree, PAGE_MARGINS);
}

/** Cuts the long texts of one page, and writes links on one line with their neighbours. */
export function glanceAt(
  tree: WindowTree,
  refs: Refs,
  shown: (node: UiNode) => boolean,
): (siblings: UiNode[]) => Generator<UiNode | string> {
  let prose = PROSE;
  const shortened = (node: UiNode): UiNode => {
    const { role, name } = node;
    if (role !== "text" || name.length <= SHORT_TEXT || isWithin(node, tree, LIVE_REGIONS, DIALOGS)) return node;
    if (name.length > prose || isWithin(node, tree, PAGE_MARGINS)) return { ...node, name: clip(name, TEXT_START) };
    prose -= name.length;
    return node;
  };
  const isInline = (node: UiNode): boolean =>
    INLINE.has(node.role) && isPlain(node) && childrenToShow(node, shown).length === 0;
  const unwrapped = (node: UiNode): UiNode[] => {
    if (node.name || !WRAPPERS.has(node.role) || !isPlain(node)) return [node];
    const inside = childrenToShow(node, shown).flatMap(unwrapped);
    const isListOfLinks = node.role === "list" && !inside.some(({ role }) => role === "listitem");
    return isListOfLinks || isWithin(node, tree, PAGE_MARGINS) ? inside : [node];
  };
  return function* (siblings: UiNode[]): Generator<UiNode | string> {
    let line = "";
    let afterText = false;
    for (const node of foldRuns(siblings.flatMap(unwrapped))) {
      const inline = typeof node !== "string" && isInline(node) ? node : undefined;
      // Two texts in a row are two paragraphs.
      if (line && (!inline || line.length > LINE || (afterText && inline.role === "text"))) {
        yield line;
        line = "";
      }
      afterText = inline?.role === "text";
      if (inline) line += `${line && ", "}${nodeLine(shortened(inline), tree, refs)}`;
      else yield node;
    }
    if (line) yield line;
  };
}
