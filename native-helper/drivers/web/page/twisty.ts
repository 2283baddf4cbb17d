/** How an item of a tree or a menu folds. A click on the item itself may choose it, or follow its link. */
import { isText, rangeOver } from "./dom.ts";
import { keyOf } from "./keys.ts";

const ITEMS = "[role=treeitem], [role=row], [role=menu] [role=menuitem]";
const TICK = "input, [role=checkbox], [role=switch]";
const TWISTY = /twist|toggle|expand|switcher|chevron|caret|arrow|disclosure|(tree|node)[-_](closed?|open(ed)?)(\s|$)/i;
const WIDEST_PX = 40;

/** It is small, comes before the item's words, and looks as if it could be pressed. A tick box may be called a toggle too. */
function isLeadingArrow(part: Element, item: Element): boolean {
  const walker = document.createTreeWalker(item, NodeFilter.SHOW_TEXT);
  let words = walker.nextNode();
  while (words && !(isText(words) && /\S/.test(words.data))) words = walker.nextNode();
  const { x, width } = part.getBoundingClientRect();
  const ahead = words ? rangeOver(words).getBoundingClientRect().x - x : 0;
  return (
    width <= WIDEST_PX &&
    (item.matches(":dir(rtl)") ? ahead < 0 : ahead > 0) &&
    getComputedStyle(part).cursor === "pointer" &&
    !part.closest(TICK) &&
    !part.querySelector(TICK)
  );
}

/** The key of its arrow, or `keys` for an item that should take the arrow keys, as ARIA's patterns have it. Not every tree does. */
export function twistyOf(item: Element): "keys" | { key: string } | undefined {
  if (!item.matches(ITEMS)) return undefined;
  const parts = [...item.querySelectorAll("[class]")].filter(
    (part) =>
      TWISTY.test(part.getAttribute("class") ?? "") &&
      part.closest(ITEMS) === item &&
      !/\p{L}/u.test(part.textContent) &&
      part.getBoundingClientRect().width > 0,
  );
  const takesKeys = item.matches("[tabindex], a[href], button");
  const twisty = parts.find((part) => !takesKeys || (item.role === "treeitem" && isLeadingArrow(part, item)));
  return twisty ? { key: keyOf(twisty) } : takesKeys ? "keys" : undefined;
}
