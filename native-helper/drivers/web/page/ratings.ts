/** Puts a rating's stars in the order that they show in. */
import { starsIn, type UiNode, walk } from "../../../../src/protocol/node.ts";
import { labelsOf, lineage } from "./dom.ts";
import { liveNode } from "./keys.ts";

function leftOf({ key }: UiNode): number {
  const [star] = lineage(liveNode(key) ?? document);
  const [drawn = star] = star ? labelsOf(star) : [];
  return drawn?.getBoundingClientRect().left ?? 0;
}

/** A rating that is made with CSS alone lists its stars from the highest down, and draws them the other way round. */
export function orderStars(group: UiNode): void {
  const stars = starsIn(group);
  const [first, last] = [stars[0], stars.at(-1)];
  if (!first || !last) return;
  const step = leftOf(last) - leftOf(first);
  if (getComputedStyle(document.documentElement).direction === "rtl" ? step <= 0 : step >= 0) return;
  for (const part of [...walk(group)]) part.children.reverse();
}
