/** Text that reads as one piece, though it may run through several inline elements. */
import { LIMITS } from "../../../../src/protocol/limits.ts";
import type { Rect } from "../../../../src/protocol/node.ts";
import { boxOf, rangeOver, squeeze } from "./dom.ts";
import { nameOf, transformed } from "./names.ts";

export class Run {
  readonly first: Text;
  readonly parts: Text[] = [];
  readonly #preformatted: boolean;
  #text = "";

  constructor(first: Text, style: CSSStyleDeclaration) {
    this.first = first;
    this.#preformatted = /^(preserve|break)/.test(style.getPropertyValue("white-space-collapse"));
  }

  add(node: Text, style: CSSStyleDeclaration): void {
    const { data } = node;
    const spaced = this.#preformatted ? data : data.replace(/\s+/g, " ");
    const blank = !/\S/.test(data);
    if (!blank) this.parts.push(node);
    this.#text += blank ? spaced : transformed(spaced, style);
  }

  breakLine(): void {
    this.#text += "\n";
  }

  text(): string {
    return (this.#preformatted ? this.#text : this.#text.replace(/ {2,}/g, " ")).trim().slice(0, LIMITS.text);
  }

  box(): Rect {
    const last = this.parts.findLast((part) => part === this.first || part.getRootNode() === this.first.getRootNode());
    return boxOf(rangeOver(this.first, last));
  }

  /** It is the whole of a label, which its control shows as its name. */
  namesControl(): boolean {
    const label = this.first.parentElement?.closest("label");
    const control = label?.control;
    if (!control?.checkVisibility() || control.matches("[aria-hidden=true], [aria-label], [aria-labelledby]"))
      return false;
    const text = this.text();
    return squeeze(label?.textContent ?? "") === text || nameOf(control, "") === text;
  }
}
