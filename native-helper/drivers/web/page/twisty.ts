/** How an item of a tree or a menu folds. A click on the item itself may choose it, or follow its link. */
import { keyOf } from "./keys.ts";

const ITEMS = "[role=treeitem], [role=row], [role=menu] [role=menuitem]";
const TWISTY = /twist|toggle|expand|switcher|chevron|caret|arrow|disclosure/i;

/** `keys` for an item that takes the arrow keys, as ARIA's patterns have it, or else the key of its arrow. */
export function twistyOf(item: Element): "keys" | { key: string } | undefined {
  if (!item.matches(ITEMS)) return undefined;
  if (item.matches("[tabindex], a[href], button")) return "keys";
  const twisty = [...item.querySelectorAll("[class]")].find(
    (part) =>
      TWISTY.test(part.getAttribute("class") ?? "") &&
      part.closest(ITEMS) === item &&
      !/\p{L}/u.test(part.textContent) &&
      part.getBoundingClientRect().width > 0,
  );
  return twisty && { key: keyOf(twisty) };
}
