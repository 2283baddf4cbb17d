/** Unseen fields that take the keys for an editor or a terminal, which draws its text elsewhere. */
import { lineage } from "./dom.ts";

/**
 * A terminal or a game takes keys in an unseen one-line field, whose value means nothing. The unseen fields of a
 * one-time code and of a combobox do keep what is typed.
 */
export function isKeySink(element: Element): boolean {
  if (!(element instanceof HTMLInputElement) || element.type !== "text") return false;
  const keepsText =
    "[maxlength], [inputmode=numeric], [autocomplete=one-time-code], [role=combobox], [aria-autocomplete]";
  return !element.matches(keepsText) && getComputedStyle(element).opacity === "0";
}

/** A text area, or the input of a custom select, in a box too small to show any of it, as CodeMirror 5 has. */
export function isBoxedIn(element: Element): boolean {
  const opensList = element instanceof HTMLInputElement && element.matches("[aria-haspopup], [role=combobox]");
  const box = opensList || element instanceof HTMLTextAreaElement ? element.parentElement : null;
  return (
    box !== null && Math.max(box.offsetWidth, box.offsetHeight) <= 4 && getComputedStyle(box).overflow === "hidden"
  );
}

/** Code editors take keys in an unseen element that holds a scrap of the text at most, and draw the text elsewhere. */
export function isKeyCatcher(element: Element): boolean {
  if (element instanceof HTMLInputElement) return isKeySink(element);
  if (!(element instanceof HTMLTextAreaElement)) return Boolean((element as { editContext?: object }).editContext);
  return (
    Math.min(element.offsetWidth, element.offsetHeight) <= 4 ||
    isBoxedIn(element) ||
    getComputedStyle(element).opacity === "0"
  );
}

/** Whether a person sees and presses what is around this field, and never the field. */
export function isUnseenField(node: Node): node is Element {
  return node instanceof Element && (isKeyCatcher(node) || isBoxedIn(node));
}

export function editorAround(catcher: Element): Element {
  return (
    lineage(catcher)
      .slice(isBoxedIn(catcher) ? 1 : 0)
      .find(({ clientWidth, clientHeight }) => clientWidth > 20 && clientHeight > 10) ?? catcher
  );
}
