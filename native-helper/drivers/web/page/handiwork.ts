/** What an input does that leaves every name and state as it was: it moves, draws, formats or selects. */
import { CONTROLS, ITEMS } from "../../../../src/protocol/roles.ts";
import type { Measurement } from "../../measurements.ts";
import { isClickable } from "./clickable.ts";
import { isField } from "./describe.ts";
import { isElement, isInside, isShown, lineage, squeeze } from "./dom.ts";
import { holderOf } from "./keys.ts";
import type { Ledger } from "./ledger.ts";
import { textOf } from "./names.ts";
import { seen } from "./read.ts";
import { roleOf } from "./roles.ts";

/** Less is a pressed look, or rounding. */
const LEAST_PX = 4;
const MOST_TEXTS = 500;
const CARRIED_LEVELS = 4;
const PLACE = ["left", "top", "width", "height", "transform", "translate", "flex-basis", "grid-template-columns"];
const GEOMETRY = /^(d|points|[cr]?[xy][12]?|r|width|height|transform|viewBox)$/;
// biome-ignore format: a table
const FORMATS = [
  "font-weight", "font-style", "font-size", "font-family", "-webkit-text-decorations-in-effect", "color", "text-align",
  "vertical-align",
];

/** Within its parent, so that scrolling and what grows above it do not count. */
function placeOf(element: Element): number[] {
  const { x, y, width, height } = element.getBoundingClientRect();
  const parent = element.parentElement ?? element;
  const { left, top } = parent.getBoundingClientRect();
  return [x - left + parent.scrollLeft, y - top + parent.scrollTop, width, height];
}

function differ(before: number[], after: number[]): boolean {
  return before.some((number, index) => Math.abs(number - (after[index] ?? number)) >= LEAST_PX);
}

/** Whether a length that was written in the element's style has become another. */
function isRestyledElsewhere(element: Element, oldStyle: string): boolean {
  const old = document.createElement("div").style;
  old.cssText = oldStyle;
  const numbers = (style: CSSStyleDeclaration, name: string): number[] =>
    style
      .getPropertyValue(name)
      .match(/-?[\d.]+(?=px|%|fr)/g)
      ?.map(Number) ?? [];
  return PLACE.some((name) => differ(numbers(old, name), numbers((element as HTMLElement).style, name)));
}

/** How each stretch of an editor's text is set. Its classes would not do, since they change with the focus. */
function formatOf(editor: Element): string {
  const walker = document.createTreeWalker(editor, NodeFilter.SHOW_TEXT);
  let [all, last] = ["", ""];
  for (let count = 0; count < MOST_TEXTS && walker.nextNode(); count++) {
    const holder = walker.currentNode.parentElement ?? editor;
    const style = getComputedStyle(holder);
    const block = holder.closest("a, li, mark, code, pre, blockquote, h1, h2, h3, h4, h5, h6")?.localName;
    const highlight = holder.localName === "span" ? style.backgroundColor.replace("rgba(0, 0, 0, 0)", "") : "";
    const format = [...FORMATS.map((name) => style.getPropertyValue(name)), block, highlight].join();
    all += (format === last ? "" : format) + walker.currentNode.nodeValue;
    last = format;
  }
  return all;
}

function selectedText(): string {
  const selection = getSelection();
  // A field's selection shows here too, as collapsed, and may be a password.
  return selection && !selection.isCollapsed ? squeeze(selection.toString()) : "";
}

/** The browser fires `copy` also with nothing selected, and takes nothing from a password. */
export function copiesSomething(from: Element): boolean {
  if (!isField(from)) return selectedText() !== "";
  return from.type !== "password" && getSelection()?.toString() !== "";
}

/** A double click or a drag selects text wherever the page ignores it. Only in plain text is that what it was for. */
function isProse(around: Element[]): boolean {
  const [first] = around;
  if (!first || !/^(auto|text)$/.test(getComputedStyle(first).cursor)) return false;
  const isWidget = (each: Element): boolean =>
    isClickable(each) ||
    each.matches("label, td, [draggable=true]") ||
    CONTROLS.has(roleOf(each)) ||
    ITEMS.has(roleOf(each));
  return around.some((each) => each.matches("p, pre, blockquote, h1, h2, h3, h4, h5, h6")) && !around.some(isWidget);
}

/** It starts as the button or the key goes down. */
export class Handiwork {
  readonly #around: Element[];
  readonly #carried: Map<Element, number[]> | undefined;
  readonly #editors = new Map<Element, { text: string; format: string }>();
  /** The handle of a slider that has no role, which keys move. */
  readonly #handle: [Element, number[]] | undefined;
  /** What held each of the carried elements. */
  readonly #holders: Element[] = [];
  readonly #selected: string | undefined;

  constructor(event: Event, drags: boolean) {
    this.#around = lineage(event.composedPath().find(isElement) ?? document);
    if (drags) this.#carried = new Map(this.#around.slice(0, CARRIED_LEVELS).map((each) => [each, placeOf(each)]));
    const [first] = this.#around;
    if (event instanceof KeyboardEvent && first && isClickable(first)) this.#handle = [first, placeOf(first)];
    if (drags) this.#holders = this.#around.slice(1, CARRIED_LEVELS + 1);
    if (event instanceof MouseEvent) this.#selected = selectedText();
    if (
      event instanceof KeyboardEvent &&
      event.key.length === 1 &&
      !event.ctrlKey &&
      !event.metaKey &&
      this.#around[0]?.matches(":read-write")
    )
      return;
    for (const { key, multiline } of seen.nodes.values()) {
      const editor = multiline && holderOf(key);
      if (editor instanceof HTMLElement && editor.isContentEditable)
        this.#editors.set(editor, { text: editor.textContent, format: formatOf(editor) });
    }
  }

  change(ledger: Ledger): Measurement | undefined {
    const [handle, place = []] = this.#handle ?? [];
    if (handle?.isConnected && ledger.caused.attributes.get(handle)?.has("style") && differ(place, placeOf(handle)))
      return { of: "element-moved" };
    return (
      (this.#carried && (this.#moved(this.#carried, ledger) ?? drawn(ledger))) ??
      this.#formatted(ledger) ??
      this.#selection()
    );
  }

  #moved(carried: Map<Element, number[]>, { caused, noise }: Ledger): Measurement | undefined {
    const rehomed = this.#holders.findIndex((holder, index) => {
      const element = this.#around[index] as Element;
      return caused.moved.has(element) && element.isConnected && !isInside(element, holder) && holder.isConnected;
    });
    const [restyled] =
      [...caused.attributes].find(([element, old]) => {
        if (!caused.restyled(element) || noise.attributes.has(element) || !element.isConnected || !isShown(element))
          return false;
        const before = carried.get(element);
        if (before) return (old.has("style") || element instanceof SVGElement) && differ(before, placeOf(element));
        // What follows the pointer without being dragged, such as a tooltip, takes no presses.
        return (
          getComputedStyle(element).pointerEvents !== "none" && isRestyledElsewhere(element, old.get("style") ?? "")
        );
      }) ?? [];
    const moved = this.#around[rehomed] ?? restyled;
    return moved && { of: "element-moved", detail: textOf(moved).slice(0, 80) || undefined };
  }

  #formatted({ caused }: Ledger): Measurement | undefined {
    for (const [editor, { text, format }] of this.#editors) {
      const touched = caused.around.has(editor) || [...caused.attributes.keys()].some((each) => isInside(each, editor));
      if (touched && editor.textContent === text && formatOf(editor) !== format) return { of: "text-formatted" };
    }
    return undefined;
  }

  #selection(): Measurement | undefined {
    const text = this.#selected === undefined ? "" : selectedText();
    return text && text !== this.#selected && isProse(this.#around)
      ? { of: "text-selected", detail: text.slice(0, 200) }
      : undefined;
  }
}

function drawn({ caused, noise }: Ledger): Measurement | undefined {
  const isShape = (node: Node): node is SVGGraphicsElement =>
    node instanceof SVGGraphicsElement &&
    node.isConnected &&
    (node.ownerSVGElement?.getBoundingClientRect().width ?? 0) > 50 &&
    !noise.attributes.has(node) &&
    node.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  const reshaped = [...caused.attributes].some(
    ([element, old]) =>
      isShape(element) && [...old].some(([name, value]) => GEOMETRY.test(name) && element.getAttribute(name) !== value),
  );
  // A drawing that is rebuilt as it was loses as many shapes as it gains.
  const gained = [...caused.moved].reduce(
    (sum, node) =>
      sum +
      (isShape(node) ? 1 : node instanceof SVGElement && !node.isConnected && wasThere(node, caused.records) ? -1 : 0),
    0,
  );
  return reshaped || gained > 0 ? { of: "shape-drawn" } : undefined;
}

function wasThere(node: Node, records: MutationRecord[]): boolean {
  return !records.some(({ addedNodes }) => [...addedNodes].includes(node));
}
