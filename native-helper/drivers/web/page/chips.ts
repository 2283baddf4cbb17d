/** Chips and tags: short texts in a box of their own size, with a cross that takes them away. */
import type { UiNode } from "../../../../src/protocol/node.ts";
import { lineage } from "./dom.ts";
import { textOf } from "./names.ts";

const CROSS_PX = 40;
const TALLEST_PX = 44;
/** What a chip has beside its text: padding, the cross, and perhaps a picture. */
const TRIMMINGS_PX = 90;
const LEVELS = 5;
const REMOVES = /remove|delete|close|cancel|clear|dismiss|times|xmark|cross|\bx\b|[×✕✖⨯]/i;
const BIN = /trash|\bbin\b|🗑/iu;

/** Round corners tell of a background that another element draws. */
function isBoxed(element: Element): boolean {
  const { backgroundColor, borderTopWidth, borderLeftWidth, borderRadius } = getComputedStyle(element);
  const framed = borderTopWidth !== "0px" && borderLeftWidth !== "0px";
  return backgroundColor !== "rgba(0, 0, 0, 0)" || framed || borderRadius !== "0px";
}

/** The text of the chip whose cross this button is. A row is wider than its text, and a bin is no cross. */
export function chipRemovedBy(button: Element, { name, description, icon }: UiNode): string | undefined {
  if (!REMOVES.test(`${name} ${description} ${icon}`)) return undefined;
  const own = button.getBoundingClientRect();
  if (own.width > CROSS_PX || own.height > TALLEST_PX || BIN.test(button.outerHTML)) return undefined;
  for (const around of lineage(button).slice(1, LEVELS + 1)) {
    const { width, height } = around.getBoundingClientRect();
    if (height > TALLEST_PX || around.matches("td, tr, :has(input)")) break;
    const text = textOf(around, button);
    const beside = [...around.children].filter((part) => !part.contains(button));
    if (text === "" || ![around, ...beside].some(isBoxed)) continue;
    const widest = TRIMMINGS_PX + text.length * Number.parseFloat(getComputedStyle(around).fontSize) * 0.75;
    return width <= widest ? text : undefined;
  }
  return undefined;
}
