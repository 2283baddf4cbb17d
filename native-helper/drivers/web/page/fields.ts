/** Readies fields for trusted input, and sets the few that no key can fill. */

import type { Aimed } from "./aim.ts";
import { isField } from "./describe.ts";
import { focusedElement, isInside, lineage } from "./dom.ts";
import { handles } from "./handlers.ts";
import { isBoxedIn, isKeyCatcher, isKeySink } from "./key-catcher.ts";
import { partsFrom, spread } from "./parts.ts";

const PICKED = /^(date|time|datetime-local|month|week|color|range)$/;
const LONGEST_MASK = 40;

export interface FieldKind {
  /** The type of an input whose value is picked rather than typed. */
  picked?: string;
  isFileInput: boolean;
  takesLines: boolean;
  isTextArea: boolean;
  rich: boolean;
  /** One part of a date or a time, in which digits replace what is there. Select All would take the other parts too. */
  isSegment: boolean;
  /** A slider that runs up and down. */
  upright: boolean;
}

export function kindOf(element: Element | undefined): FieldKind {
  const type = element instanceof HTMLInputElement ? element.type : undefined;
  return {
    picked: type && PICKED.test(type) ? type : undefined,
    isFileInput: type === "file",
    takesLines: type === undefined,
    isTextArea: element instanceof HTMLTextAreaElement && !isKeyCatcher(element),
    rich: element instanceof HTMLElement && element.isContentEditable,
    isSegment: element instanceof HTMLElement && element.isContentEditable && element.role === "spinbutton",
    upright: element?.ariaOrientation === "vertical",
  };
}

/** A document names its body when nothing has the focus. That means more only in an editor that is a whole frame. */
function focusHolder(): Element | undefined {
  const focused = focusedElement();
  return focused !== document.body || (document.body.isContentEditable && document.hasFocus()) ? focused : undefined;
}

export function hasFocus(node: Node): boolean {
  const focused = focusHolder();
  if (focused === undefined) return false;
  return isInside(focused, node) || isInside(node, focused) || partsFrom(node).some((part) => part === focused);
}

/** Focuses the node, or what takes focus for it. */
export function focus(node: Node): boolean {
  const before = focusHolder();
  for (const element of lineage(node)) {
    if (element === document.body && !document.body.isContentEditable) break;
    if (element !== focusHolder()) (element as HTMLElement).focus?.({ preventScroll: true });
    const focused = focusHolder();
    // Focus that was on a neighbour all along lies inside the same ancestor, and is not the node's.
    const taken = element === node || focused === element || focused !== before;
    if (taken && focused && isInside(focused, element)) return true;
  }
  return false;
}

/** Selects all of a field, or puts the caret at its end. False if only keys can do that here. */
function placeCaret(field: Element | undefined, mode: "replace" | "append"): boolean {
  if (!isField(field) || isBoxedIn(field) || (mode === "append" && field.selectionStart === null)) return false;
  if (mode === "replace") field.select();
  else field.setSelectionRange(field.value.length, field.value.length);
  return true;
}

export interface Entry {
  aimed?: Aimed;
  /** The key of the frame that has the focus, if it is not this document itself. */
  frame?: string;
  focused: boolean;
  /** The page reacted to the focus. */
  changed: boolean;
  /** The caret is where the mode needs it. */
  placed: boolean;
  kind: FieldKind;
  /** How many characters at the end of the text must come as keys. */
  keyed: number;
  /** What goes into each part of a split field. */
  pieces?: string[];
}

/** A mask takes its digits key by key. A list of suggestions or a filter looks again when a key comes up. */
function keyedPart(field: Element | undefined, text: string): number {
  if (field && isKeySink(field)) return text.length;
  if (!(field instanceof HTMLInputElement) || /[^ -~]$/.test(text)) return 0;
  const masked = handles(field, /^key(down|press)$/) && handles(field, /^(paste|input|focus)$/);
  // A text field that acts as a spin button builds its number from the keys.
  if (field.role === "spinbutton" && field.type === "text" && /^[\d.,-]+$/.test(text)) return text.length;
  const fits = text.length <= LONGEST_MASK && partsFrom(field).length === 0;
  if (masked && fits && /\d\d/.test(text) && !/[^ -~]/.test(text)) return text.length;
  const suggests = field.closest("[role=combobox], [aria-autocomplete]") !== null || handles(field, /^keyup$/);
  return suggests ? Math.min(1, text.length) : 0;
}

export async function enter(
  node: Node | undefined,
  mode: "replace" | "append" | "keys" = "keys",
  text = "",
): Promise<Entry> {
  let changed = false;
  const observer = new MutationObserver(() => {
    changed = true;
  });
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  // Leaving a select is what ends a search that earlier keys began in it.
  if (node instanceof HTMLSelectElement) node.blur();
  const focused = !node || focus(node);
  const placed = focused && mode !== "keys" && placeCaret(focusedElement(), mode);
  await undefined;
  observer.disconnect();
  const field = focusedElement();
  const pieces = mode === "replace" ? spread(node, text) : undefined;
  return { focused, changed, placed, kind: kindOf(field), keyed: keyedPart(field, text), pieces };
}

/** Whether the browser would keep this as the value of such an input. */
export function accepts(type: string, value: string): boolean {
  const probe = Object.assign(document.createElement("input"), { type });
  probe.value = value;
  return (
    type === "range" || (type === "color" ? probe.value === value.toLowerCase() : probe.value !== "" || value === "")
  );
}

/** A page may require a policy of its own for all markup. */
export function takesMarkup(): boolean {
  try {
    document.createElement("template").innerHTML = "";
    return true;
  } catch {
    return false;
  }
}

/** Puts text into the focused text area in one edit, which only the command for markup does. */
export function insertAtOnce(field: Element, text: string): void {
  const init = { inputType: "insertText", data: text, bubbles: true, cancelable: true, composed: true };
  if (!field.dispatchEvent(new InputEvent("beforeinput", init)) || focusedElement() !== field) return;
  document.execCommand("insertHTML", false, text.replaceAll("&", "&amp;").replaceAll("<", "&lt;"));
}

export function announce(element: Element): void {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Readies a closed select so that one typed character chooses the option, with the browser's own events: typing goes
 * to the next option that starts with it, so the selection is put silently on the one before.
 */
export function lineUp(select: HTMLSelectElement, option: HTMLOptionElement): string | undefined {
  const [first = ""] = option.label.trim();
  if (!/^[\p{L}\p{N}]$/u.test(first) || first.length > 1 || select.multiple || select.length < 2) return undefined;
  select.selectedIndex = (option.index || select.length) - 1;
  return first;
}
