/** A node with what accessibility leaves out: that it is clickable, what to call it, and how it is worked. */
import type { UiNode } from "../../../../src/protocol/node.ts";
import { BUTTONS, FIELDS, SWITCHES } from "../../../../src/protocol/roles.ts";
import { chipRemovedBy } from "./chips.ts";
import { isClickable, isIcon, NATIVE_CONTROLS } from "./clickable.ts";
import { describe } from "./describe.ts";
import { askForHandlers } from "./handlers.ts";
import { hintFor, looseLabel } from "./hints.ts";
import { keyOf } from "./keys.ts";
import { visibleLabel } from "./labels.ts";
import { textOf } from "./names.ts";
import { partsFrom } from "./parts.ts";
import { faceOf, plainSelectOf, takesSeveral } from "./plain-selects.ts";
import { fieldBehind } from "./stand-ins.ts";

const LONGEST_LABEL = 100;

type WidgetTraits = Pick<UiNode, "multiple" | "hasPopup" | "opensDialog" | "suggests" | "continuesIn">;

/** The words of a clickable that holds one short line and no control. One that holds more shows them as its children. */
function lineIn(element: Element): string {
  if (element.textContent.length > 10 * LONGEST_LABEL || element.querySelector(`${NATIVE_CONTROLS}, [role]`)) return "";
  const text = textOf(element);
  // biome-ignore lint/performance/useDomNodeTextContent: only the layout tells where lines end
  return text.length > LONGEST_LABEL || (element as HTMLElement).innerText?.trim().includes("\n") ? "" : text;
}

function traitsOf(element: Element): WidgetTraits {
  const traits: WidgetTraits = {};
  if (element.ariaMultiSelectable === "true" || (element instanceof HTMLSelectElement && element.multiple))
    traits.multiple = true;
  if (/^(true|listbox|menu|tree)$/.test(element.ariaHasPopup ?? "")) traits.hasPopup = true;
  if (element.ariaHasPopup === "dialog" && element.role === "combobox") traits.opensDialog = true;
  if (element.ariaAutoComplete === "list" && element.matches("input[type=text]:not([role])")) traits.suggests = true;
  const next = partsFrom(element)[1];
  if (next) traits.continuesIn = keyOf(next);
  return traits;
}

function addHint(node: UiNode, element: Element): void {
  const { role, clickable, identifier = "" } = node;
  const pictured = clickable && (role === "image" || isIcon(element, element.getBoundingClientRect()));
  // The gate goes by every class and file name, as it does for a button's icon.
  if (pictured) node.icon = describe(element, "button", undefined).icon ?? "";
  // An id with a digit or a colon in it was made up by a library.
  const needsHint = (pictured || BUTTONS.has(role) || role === "tab") && !/^[^\d:]+$/.test(identifier);
  const hint = !node.description && (needsHint || FIELDS.has(role) || SWITCHES.has(role)) && hintFor(element, role);
  if (hint) node.description = hint;
}

function noteChoices(node: UiNode, choices: string[]): void {
  node.choices = choices;
  node.value = choices.join(", ");
}

function addLabel(node: UiNode, element: Element): void {
  const isBuilt =
    node.role === "combobox" || node.role === "iframe" || (node.editable && !(element instanceof HTMLInputElement));
  const behind = isBuilt ? fieldBehind(element) : undefined;
  const byPlaceholder = node.name !== "" && node.name === element.getAttribute("placeholder");
  const label = visibleLabel(element, behind) || behind?.ariaLabel || (byPlaceholder && looseLabel(element, node.role));
  if (label && label !== node.name) node.label = label;
  if (node.label && !node.name) node.description = node.label;
  if (!(behind instanceof HTMLSelectElement)) return;
  if (behind.parentElement === element && !element.role) node.hasPopup = true;
  if (behind.multiple) node.multiple = true;
  // A library may keep the markup that it draws an option with as the text of the hidden one.
  const chosen = [...behind.selectedOptions].map(({ label }) => label.replace(/^<(\w+)[^>]*>(.*)<\/\1>$/, "$2"));
  if (!node.editable) noteChoices(node, chosen);
}

function markSelect(node: UiNode, element: Element): void {
  const box = plainSelectOf(element);
  if (!box) return;
  node.hasPopup = true;
  node.plainSelect = true;
  if (node.value && node.focused && node.editable && !node.readonly) node.searching = true;
  if (takesSeveral(box)) node.multiple = true;
  const face = faceOf(box);
  noteChoices(node, node.value?.trim() ? [node.value] : face.choices);
  const label = face.label || looseLabel(box, "combobox");
  if (label) node.label = label;
}

function markCross(node: UiNode, element: Element): void {
  const chip = chipRemovedBy(element, node);
  if (chip === undefined) return;
  node.removesChip = chip;
  if (!node.name.includes(chip)) node.description = `remove ${chip}`;
}

export function describeWidget(element: Element, role: string, focused?: Element, bare = false): UiNode {
  const node = describe(element, role, focused, bare);
  if (!bare || node.editable) Object.assign(node, traitsOf(element));
  if (node.editable && element instanceof HTMLInputElement) askForHandlers(element);
  if (isClickable(element)) {
    node.clickable = true;
    node.name ||= lineIn(element);
  }
  if (
    node.clickable
      ? !isIcon(element, element.getBoundingClientRect())
      : role === "textbox" && element instanceof HTMLInputElement && !node.password
  )
    markSelect(node, element);
  if (FIELDS.has(role) || SWITCHES.has(role) || node.hasPopup || node.expanded !== undefined || role === "iframe")
    addLabel(node, element);
  if (!/[\p{L}\p{N}]/u.test(node.name)) addHint(node, element);
  if (role === "button" || node.clickable) markCross(node, element);
  return node;
}
