/** Chips and tags: short texts in a box of their own size, with a cross that takes them away. */
import type { UiNode } from "../../../../src/protocol/node.ts";
import { lineage, parentOf } from "./dom.ts";
import { textOf } from "./names.ts";

const CROSS_PX = 40;
const TALLEST_PX = 44;
/** What a chip has beside its text: padding, the cross, and perhaps a picture. */
const TRIMMINGS_PX = 90;
const LEVELS = 5;
const CROSS = /(?<![a-z])(close|cancel|clear|dismiss|times|xmark|cross)|Close|Cancel|Clear|(^|[\s-])x(\s|$)|[×✕✖⨯]/;
/** An icon called "delete" is a bin in most sets, so that word needs a cross beside it. */
const DELETES = /delete/i;
const BIN = /trash|\bbin\b|🗑/iu;
/** All that a cross may say besides its chip's text. */
const PLAIN_WORD =
  /^(remove|delete|close|cancel|clear|dismiss|deselect|unselect|x|this|the|selected|item|tag|chip|token|option|value|selection|icon)$/i;

/** Round corners tell of a background that another element draws. */
function isBoxed(element: Element): boolean {
  const { backgroundColor, borderTopWidth, borderLeftWidth, borderRadius } = getComputedStyle(element);
  const framed = borderTopWidth !== "0px" && borderLeftWidth !== "0px";
  return backgroundColor !== "rgba(0, 0, 0, 0)" || framed || borderRadius !== "0px";
}

function looksLikeCross(button: Element, { name, description, icon }: UiNode): boolean {
  const said = `${name} ${description} ${icon}`;
  if (!/remove/i.test(said) && !DELETES.test(said) && !CROSS.test(said)) return false;
  const { width, height } = button.getBoundingClientRect();
  if (width > CROSS_PX || height > TALLEST_PX || BIN.test(button.outerHTML)) return false;
  return !DELETES.test(button.outerHTML) || CROSS.test(`${icon} ${button.textContent}`);
}

/** A row is stretched across its list, however short its text is. A chip leaves room for the next one. */
function isStretched(box: Element): boolean {
  for (const each of lineage(box)) {
    const { width, height } = each.getBoundingClientRect();
    const { display, flexGrow } = getComputedStyle(each);
    const outer = parentOf(each);
    if (!outer || height > TALLEST_PX || flexGrow !== "0") break;
    const { paddingLeft, paddingRight } = getComputedStyle(outer);
    const room = outer.clientWidth - Number.parseFloat(paddingLeft) - Number.parseFloat(paddingRight);
    if (display.startsWith("inline") || room - width > 1) return false;
  }
  return true;
}

function saysMore(button: Element, { name }: UiNode, chip: string): boolean {
  const said = [name, button.getAttribute("title") ?? ""].map((text) => text.replace(chip, "")).join(" ");
  return (said.match(/\p{L}+/gu) ?? []).some((word) => !PLAIN_WORD.test(word));
}

/** The text of the chip whose cross this button is. The gate asks nothing about such a button. */
export function chipRemovedBy(button: Element, node: UiNode): string | undefined {
  if (!looksLikeCross(button, node)) return undefined;
  for (const around of lineage(button).slice(1, LEVELS + 1)) {
    const { width, height } = around.getBoundingClientRect();
    if (height > TALLEST_PX || around.matches("td, tr, :has(input)")) break;
    const text = textOf(around, button);
    const beside = [...around.children].filter((part) => !part.contains(button));
    if (text === "" || ![around, ...beside].some(isBoxed)) continue;
    const widest = TRIMMINGS_PX + text.length * Number.parseFloat(getComputedStyle(around).fontSize) * 0.75;
    return width <= widest && !isStretched(around) && !saysMore(button, node, text) ? text : undefined;
  }
  return undefined;
}
