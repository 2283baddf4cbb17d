/** A select that a page draws with no role: a low box that its classes call one, with or without a field in it. */
import { childrenOf, isElement, isInside, isShown, isText, lineage, rangeOver, shadowOf, squeeze } from "./dom.ts";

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
  const fits = (box: Element): boolean => box.getBoundingClientRect().height <= TALLEST_PX && isOnFace(opener, box);
  const around = lineage(opener);
  return (
    around.slice(0, LEVELS).findLast((box) => called.test(box.getAttribute("class") ?? "") && fits(box)) ??
    // A custom element says by its own name what it is, however deep its parts lie.
    around.find((box) => box.localName.endsWith("-select") && fits(box))
  );
}

/** The list hangs out of the box, and its items are no part of what the box shows. */
function isOnFace(part: Node, box: Element): boolean {
  const { top, bottom } = box.getBoundingClientRect();
  const { y, height } = (isElement(part) ? part : rangeOver(part)).getBoundingClientRect();
  return y + height / 2 > top && y + height / 2 < bottom && isShown(part);
}

function textsIn(node: Node): Text[] {
  return isElement(node) ? childrenOf(node).flatMap(textsIn) : isText(node) ? [node] : [];
}

/** A label that floats in the box, over the place of the choice or above it. */
function isFloatingLabel(part: Text, box: Element): boolean {
  const label = part.parentElement?.closest("label");
  return !!label && label !== box && isInside(label, box) && getComputedStyle(label).position === "absolute";
}

/** What the box shows, without its arrow and the crosses of its chips. */
export function faceOf(box: Element): { label: string; choices: string[] } {
  const parts = textsIn(box).filter((part) => /[\p{L}\p{N}]/u.test(part.data));
  const wordsOf = ({ data }: Text): string => squeeze(data.replace(/[▾▼▴▲⌄×✕]/g, ""));
  const label = parts.filter((part) => isFloatingLabel(part, box) && isShown(part));
  const choices = parts.filter((part) => !label.includes(part) && isOnFace(part, box));
  return { label: label.map(wordsOf).join(" "), choices: choices.map(wordsOf) };
}

/** The select that it keeps for the form says so. */
export function takesSeveral(box: Element): boolean {
  return (shadowOf(box) ?? box).querySelector("select[multiple]") !== null;
}
