/** Changes of appearance alone, away from the target: a lamp that lights, or a page that turns dark. */
import { CONTROLS, SWITCHES } from "../../../../src/protocol/roles.ts";
import type { Measurement } from "../../measurements.ts";
import { shownPart } from "./aim.ts";
import { isClickable } from "./clickable.ts";
import { isElement, isInside, isShown, lineage } from "./dom.ts";
import type { Ledger } from "./ledger.ts";
import { nameOf, textOf } from "./names.ts";
import { isPlainSwitch } from "./plain-switches.ts";
import { roleOf } from "./roles.ts";
import { writing } from "./unseen.ts";

/** Classes that say no more than that the pointer or the focus has been there. */
const PASSING = /focus|hover|over|press|down|click|touch|ripple|wave|anim|tooltip/i;

const CHOSEN = /(?<!un|de|in|not-)(selected|checked|current|active)$/i;
const MARK = /^(pressed|(data-)?(selected|checked))$/;
const ITEM_LEVELS = 4;

function lastingClasses(classes: string | null): string {
  return (classes ?? "")
    .split(/\s+/)
    .filter((name) => name && !PASSING.test(name))
    .sort()
    .join();
}

function showsInTree(ledger: Ledger): boolean {
  const { restated, attributes } = ledger.caused;
  const isSwitch = (node: Node): boolean => isElement(node) && SWITCHES.has(roleOf(node));
  return writing(ledger) !== "none" || [...restated].some(isSwitch) || [...attributes.keys()].some(isPlainSwitch);
}

function pageColours(): string {
  const styles = [document.documentElement, document.body]
    .filter(isElement)
    .map((element) => getComputedStyle(element));
  return styles
    .map(({ color, backgroundColor, colorScheme, fontSize }) => [color, backgroundColor, colorScheme, fontSize])
    .join();
}

/** It starts at the click, since what changes as the button goes down is mostly a pressed look or lost focus. */
export class Looks {
  readonly #colours = pageColours();
  readonly #from: number;
  readonly #target: Node;
  /** What was pressed and what is close around it, unless that is a control, which has states of its own. */
  readonly #item: Element[];
  readonly #plain: [element: Element, classes: string] | undefined;

  constructor({ caused }: Ledger, event: Event) {
    this.#from = caused.records.length;
    const around = lineage(event.composedPath().find(isElement) ?? document);
    this.#target = around.find((element) => CONTROLS.has(roleOf(element))) ?? around[0] ?? document;
    this.#item = around.some((element) => CONTROLS.has(roleOf(element))) ? [] : around.slice(0, ITEM_LEVELS);
    const plain = around.find(isClickable);
    this.#plain = plain && [plain, lastingClasses(plain.getAttribute("class"))];
  }

  /** An item with no role is shown as the chosen one by a class or an attribute, on itself or on its row. */
  #hasMarked(element: Element, { caused }: Ledger): boolean {
    const first = caused.attributes.get(element);
    if (!first || !this.#item.includes(element)) return false;
    const isSet = (value: string | null): boolean => value !== null && value !== "false";
    if ([...first].some(([name, old]) => MARK.test(name) && !isSet(old) && isSet(element.getAttribute(name))))
      return true;
    const marks = (classes: string | null | undefined): number =>
      lastingClasses(classes ?? "")
        .split(",")
        .filter((name) => CHOSEN.test(name)).length;
    return first.has("class") && marks(element.getAttribute("class")) > marks(first.get("class"));
  }

  change(ledger: Ledger): Measurement | undefined {
    const { caused, noise } = ledger;
    const styled = caused.records
      .slice(this.#from)
      .flatMap(({ target, attributeName }) => (attributeName && isElement(target) ? [{ target, attributeName }] : []));
    const lasting = styled.filter(({ target }) => caused.restyled(target) && !noise.attributes.has(target));
    if (lasting.length > 0 && pageColours() !== this.#colours) return { of: "page-restyled" };
    if (!showsInTree(ledger) && styled.some(({ target }) => this.#hasMarked(target, ledger)))
      return { of: "target-marked" };
    // A change in the tree says more, and says it already.
    if (caused.moved.size > 0 || caused.restated.size > 0) return undefined;
    const other = lasting.find(({ target, attributeName }) => {
      if (!/^(class|style)$/.test(attributeName) || isInside(target, this.#target) || isInside(this.#target, target))
        return false;
      const { width, height } = shownPart(target, target.getBoundingClientRect());
      return width * height > 1 && isShown(target) && !target.closest("[role=tooltip]");
    })?.target;
    if (other) {
      return {
        of: "element-restyled",
        detail: (nameOf(other, roleOf(other)) || textOf(other) || other.id).slice(0, 80),
      };
    }
    // What has no role has no state either, and shows that it is on by a class, as a star or a swatch does.
    const [plain, classes] = this.#plain ?? [];
    const switched =
      styled.some(({ target }) => target === plain) && lastingClasses(plain?.getAttribute("class") ?? "") !== classes;
    return switched ? { of: "target-restyled" } : undefined;
  }
}
