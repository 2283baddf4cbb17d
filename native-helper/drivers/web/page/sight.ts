/** Where what a person sees differs from what an element's box or attributes say. */
import { centre, type Rect } from "../../../../src/protocol/node.ts";
import { intersection } from "../../../../src/protocol/rect.ts";
import { isTickable } from "./describe.ts";
import { boxOf, elementAt, isInside, shadowOf, touches } from "./dom.ts";
import { isStoodIn } from "./stand-ins.ts";

/** The box that a library draws after a checkbox or a radio button which it has hidden. */
export function tickDrawnFor(input: Node | null): Element | undefined {
  if (!isTickable(input) || input.checkVisibility()) return undefined;
  const box = input.nextElementSibling;
  const isTick = box?.matches(":is(div, span):not([role])") && /check|radio|switch/i.test(box.className);
  return box && isTick && !input.labels?.length ? box : undefined;
}

/** A control that is not drawn, and that a person works through this label or box. */
export function hiddenControl(element: Element): HTMLElement | undefined {
  const before = element.previousElementSibling;
  if (tickDrawnFor(before) === element) return before as HTMLElement;
  const control = element instanceof HTMLLabelElement ? element.control : null;
  const operable = isTickable(control) || (control instanceof HTMLInputElement && control.type === "file");
  if (!operable || control.checkVisibility({ visibilityProperty: true }) || isStoodIn(control)) return undefined;
  return control.labels?.[0] === element ? control : undefined;
}

/**
 * Code editors and terminals hide their text from screen readers, which they serve in another way. The page behind a
 * dialog is hidden too, but is not what a press would meet, and an icon is small.
 */
export function isPlainlyVisible(element: Element, box: Rect, clip: Rect): boolean {
  const shown = intersection(box, clip);
  if (shown.width < 150 || shown.height < 10 || !/\S/.test(element.textContent)) return false;
  const hit = elementAt(centre(shown));
  return hit !== undefined && isInside(hit, element);
}

/** A box above the view whose content overflows into it, as the body of a page that is 100% high does. */
export function spills(element: Element, box: Rect, view: Rect): boolean {
  return box.y < 0 && box.height >= view.height / 2 && box.y + element.scrollHeight > 0;
}

/** It shows although what scrolls around it would clip it. */
export function escapes(element: Element, { position }: CSSStyleDeclaration): boolean {
  return position === "fixed" || (position === "absolute" && (element as HTMLElement).offsetParent === document.body);
}

/** Everything in it is drawn, and none of that where it could be seen. Measuring is far cheaper than reading. */
export function isWhollyOutside(parts: Element[], clip: Rect, view: Rect): boolean {
  return parts.every((part) => {
    const box = boxOf(part);
    if (box.width * box.height === 0 || touches(box, clip) || shadowOf(part) || part.localName === "slot") return false;
    return !touches(box, view) || !escapes(part, getComputedStyle(part));
  });
}

/** What is fading in counts as there already. */
export function isTransparent(element: Element, style: CSSStyleDeclaration): boolean {
  return style.opacity === "0" && element.getAnimations().length === 0;
}
