/** A widget that a library draws in place of a form's field, which it hides and keeps up to date. */
import { lineage } from "./dom.ts";

const LEVELS = 6;
const FIELD = "select, textarea, input:is([type=text], :not([type]))";
const WIDGET = "[role=combobox], [role=textbox], [contenteditable=true], textarea, iframe";

/** No person can see it or reach it with Tab. */
function isPutAway(field: HTMLElement): boolean {
  if (!field.checkVisibility()) return true;
  if (field.tabIndex >= 0) return false;
  return field.getBoundingClientRect().width <= 1 || !field.checkVisibility({ opacityProperty: true });
}

function isHiddenField(element: Element | null): element is HTMLElement {
  return element instanceof HTMLElement && element.matches(FIELD) && isPutAway(element);
}

/** A box with no role that is pressed in place of the hidden select in it, with no combobox in it or around it. */
export function wrapsSelect(box: Element): boolean {
  const select = box.firstElementChild;
  return (
    select instanceof HTMLSelectElement &&
    isPutAway(select) &&
    !box.querySelector("[role=combobox]") &&
    !box.closest("[role=combobox]") &&
    getComputedStyle(box).cursor.match(/pointer|text/) !== null
  );
}

/** Most libraries build their widget around the field or after it, and a few before it. */
function standInOf(field: Element): Element | undefined {
  const within = (box: Element | null): Element | null | undefined =>
    box?.matches("label, p, br, fieldset") || box?.querySelector("label[for]") || isHiddenField(box)
      ? undefined
      : box?.matches("[role=combobox]")
        ? box
        : box?.querySelector(WIDGET);
  return (
    field.parentElement?.closest("[role=combobox]") ??
    (field.parentElement && wrapsSelect(field.parentElement) ? field.parentElement : undefined) ??
    within(field.nextElementSibling) ??
    within(field.previousElementSibling) ??
    undefined
  );
}

function hasCheckboxBeside(input: Element): boolean {
  const { width, right } = input.getBoundingClientRect();
  const next = input.nextElementSibling;
  const drawn = next?.matches("[role=checkbox]") || next?.querySelector(":scope > [role=checkbox]");
  return Boolean(drawn) && (width <= 1 || right < 0);
}

function isHiddenInCheckbox(input: Element): boolean {
  const drawn = input.parentElement?.matches(":is([role=checkbox], [role=switch])[aria-checked]");
  return drawn === true && !input.checkVisibility({ visibilityProperty: true });
}

/** Whether this is a hidden field for which a widget stands in. */
export function isStoodIn(element: Element): boolean {
  if (element.matches("[type=checkbox]")) return hasCheckboxBeside(element) || isHiddenInCheckbox(element);
  return (element as HTMLElement).tabIndex < 0 && isHiddenField(element) && standInOf(element) !== undefined;
}

/** The hidden field that this widget stands in for. */
export function fieldBehind(widget: Element): HTMLElement | undefined {
  const beside = lineage(widget)
    .slice(0, LEVELS)
    .flatMap((box) => [box.previousElementSibling, box.nextElementSibling]);
  return [widget.querySelector("select"), ...beside].filter(isHiddenField).find((field) => standInOf(field) === widget);
}
