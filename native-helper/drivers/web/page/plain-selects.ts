/** A select that a page draws with no role: a low box that its classes call one, with or without a field in it. */
import { isElement, isShown, lineage, rangeOver, squeeze } from "./dom.ts";

const LEVELS = 4;
const TALLEST_PX = 60;
const PART = "(js)?([-_]+(box|trigger|toggle|control|title|input|wrap|wrapper|container|field|view))?(\\s|$)";
const SELECT = new RegExp(`(?<!un|de|user-|no-?)(select|cascader)${PART}`, "i");
/** A field that takes text and lies in a drop-down is more often a search with suggestions. */
const SELECT_OR_DROP_DOWN = new RegExp(`${SELECT.source}|drop-?down${PART}`, "i");

/** The box of the select that this clickable or text field opens. */
export function plainSelectOf(opener: Element): Element | undefined {
  if (opener.role || opener.matches("label") || opener.closest("[role=combobox]")) return undefined;
  const isField = opener instanceof HTMLInputElement;
  const called = isField && !opener.readOnly ? SELECT : SELECT_OR_DROP_DOWN;
  // A read-only field in a button shows what was chosen in the list that the button opens.
  const button = isField && opener.readOnly ? opener.closest("[role=button]") : null;
  if (button && button.getBoundingClientRect().height <= TALLEST_PX) return button;
  return lineage(opener)
    .slice(0, isField ? LEVELS : LEVELS - 1)
    .findLast(
      (box) =>
        called.test(box.getAttribute("class") ?? "") &&
        box.getBoundingClientRect().height <= TALLEST_PX &&
        isOnFace(opener, box),
    );
}

/** The list hangs out of the box, and its items are no part of what the box shows. */
function isOnFace(part: Node, box: Element): boolean {
  const { top, bottom } = box.getBoundingClientRect();
  const { y, height } = (isElement(part) ? part : rangeOver(part)).getBoundingClientRect();
  return y + height / 2 > top && y + height / 2 < bottom && isShown(part);
}

/** The choices that the box shows, without its arrow and the crosses of its chips. */
export function choicesIn(box: Element): string[] {
  const walker = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
  const texts: string[] = [];
  while (walker.nextNode()) {
    const text = squeeze(walker.currentNode.nodeValue?.replace(/[▾▼▴▲⌄×✕]/g, "") ?? "");
    if (/[\p{L}\p{N}]/u.test(text) && isOnFace(walker.currentNode, box)) texts.push(text);
  }
  return texts;
}
