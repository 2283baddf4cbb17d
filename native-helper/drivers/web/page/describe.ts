/** One element as a node, without its children. */

import { LIMITS } from "../../../../src/protocol/limits.ts";
import type { UiNode } from "../../../../src/protocol/node.ts";
import { BUTTONS, CONTROLS, RANGES, TOGGLES } from "../../../../src/protocol/roles.ts";
import { isElement, isText, lineage, squeeze } from "./dom.ts";
import { isKeyCatcher } from "./key-catcher.ts";
import { keyOf } from "./keys.ts";
import { isDotted, isSecret, nameOf, placeholderOf, referencedBy, textOf } from "./names.ts";
import { isPlainRating, starsOf, valueOfRating } from "./plain-ratings.ts";
import { stateOfPlainSwitch } from "./plain-switches.ts";
import { isEditingHost, words } from "./roles.ts";
import { rangeAround, valueOfHandle } from "./sliders.ts";

const BARE_NAMELESS = words("paragraph list listitem definition blockquote");
const BARE_BY_CONTENT = words("heading term cell columnheader rowheader");
const ICON_ATTRIBUTES = [
  "data-icon",
  "data-lucide",
  "data-testid",
  "icon",
  "name",
  "src",
  "href",
  "xlink:href",
  "class",
];
const NOT_TYPED = words("button checkbox file hidden image radio range reset submit");

export type Field = HTMLInputElement | HTMLTextAreaElement;

export function isField(element: unknown): element is Field {
  return (
    element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && !NOT_TYPED.has(element.type))
  );
}

export function isTickable(element: unknown): element is HTMLInputElement {
  return element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio");
}

export function takesText(element: Element): boolean {
  return isField(element) || isEditingHost(element);
}

/** The lines of a rich-text editor as they were typed. `innerText` would double the breaks between paragraphs. */
function editorText(host: Element): string {
  const lines: string[] = [];
  let line: string | undefined;
  const endLine = (): void => {
    if (line !== undefined) lines.push(line);
    line = undefined;
  };
  const visit = (parent: Element): void => {
    const collapses = getComputedStyle(parent).getPropertyValue("white-space-collapse") === "collapse";
    for (const child of parent.childNodes) {
      if (isText(child)) {
        const text = collapses ? child.data.replace(/[ \t\n]+/g, " ") : child.data;
        if (!collapses || text !== " " || line) line = (line ?? "") + text;
      } else if (child.nodeName === "BR") {
        line ??= "";
        endLine();
      } else if (
        isElement(child) &&
        !child.matches("[contenteditable=false][class*=placeholder i], [data-slate-placeholder]")
      ) {
        const { display } = getComputedStyle(child);
        const block = !display.startsWith("inline") && display !== "contents";
        if (display === "none") continue;
        if (block) endLine();
        visit(child);
        if (block) endLine();
      }
    }
  };
  visit(host);
  endLine();
  return lines
    .join("\n")
    .replaceAll("\u00a0", " ")
    .replace(/[\ufeff\u200b]/g, "");
}

/** A custom select keeps its input empty for searching, and shows the choice in an element beside it. */
function choiceBeside(input: Element): string {
  // Such an input is unseen inside the select's frame. Beside one with a frame of its own is only the page's text.
  if (Number.parseFloat(getComputedStyle(input).borderBottomWidth) > 0) return "";
  for (const shell of lineage(input).slice(1, 3)) {
    if (
      shell.getBoundingClientRect().height > 60 ||
      shell.querySelectorAll("input, button, label, [role=button][aria-expanded]").length > 1
    )
      break;
    if (shell.querySelector("[class*=placeholder i], [id*=placeholder i]")?.textContent || shell.closest("label"))
      break;
    const text = textOf(shell, input);
    if (text && text !== nameOf(input, "combobox")) return text;
  }
  return "";
}

function valueIn(element: Element, role: string): string | undefined {
  if (element.role === "combobox" && isField(element)) return element.value || choiceBeside(element);
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(", ");
  if (element instanceof HTMLInputElement && element.files)
    return [...element.files].map(({ name }) => name).join(", ");
  if (isField(element) || (element instanceof HTMLInputElement && element.type === "range")) return element.value;
  if (element instanceof HTMLInputElement && role === "button")
    return element.value && !nameOf(element, role).includes(squeeze(element.value)) && element.type !== "image"
      ? element.value
      : undefined;
  if (element instanceof HTMLProgressElement) return element.position < 0 ? undefined : String(element.value);
  if (element instanceof HTMLMeterElement) return String(element.value);
  if (isEditingHost(element)) return editorText(element);
  if (role === "slider" && isPlainRating(element)) return valueOfRating(element)?.toString();
  if (RANGES.has(role) || role === "scrollbar")
    return element.ariaValueNow ?? element.ariaValueText ?? valueOfHandle(element)?.toString();
  if (role !== "combobox") return role === "textbox" ? textOf(element) : undefined;
  // The icons that clear or open it are no part of its choice.
  const icons = [...element.querySelectorAll("button, [role=button], [role=img]")];
  return textOf(element, ...icons.filter(({ textContent }) => !/[\p{L}\p{N}]/u.test(textContent)));
}

/** The `aria-checked` that each real checkbox had when it was first read, or `LIVE` once that has changed. */
const firstWritten = new WeakMap<Element, string | null>();
const LIVE = "live";

/** A page that cancels a checkbox's clicks keeps the state in `aria-checked`. Others write that once and forget it. */
function keepsOwnState(box: HTMLInputElement): boolean {
  if (!firstWritten.has(box)) firstWritten.set(box, box.ariaChecked);
  else if (firstWritten.get(box) !== box.ariaChecked) firstWritten.set(box, LIVE);
  return firstWritten.get(box) === LIVE && box.ariaChecked !== null;
}

function checkedState(element: Element, role: string): UiNode["checked"] {
  if (isTickable(element) && !keepsOwnState(element))
    return element.indeterminate && element.type === "checkbox" ? "mixed" : element.checked;
  const written = role === "menuitem" ? null : element.ariaChecked || element.ariaPressed || null;
  if (written === null && role === "switch" && !element.role) return stateOfPlainSwitch(element);
  if (written === null) return TOGGLES.has(role) ? false : undefined;
  return written === "mixed" ? "mixed" : written === "true";
}

function expandedState(element: Element): boolean | undefined {
  const { parentElement } = element;
  if (element.localName === "summary" && parentElement instanceof HTMLDetailsElement) return parentElement.open;
  if (element instanceof HTMLSelectElement) return undefined;
  const written = element.getAttribute("aria-expanded");
  if (written) return written === "true";
  return (element as HTMLButtonElement).popoverTargetElement?.matches(":popover-open");
}

function rangeOf(element: Element): UiNode["range"] {
  if (isPlainRating(element)) return { min: 1, max: starsOf(element).length };
  const slider = element instanceof HTMLInputElement && element.type === "range";
  const min = element.ariaValueMin ?? element.getAttribute("min") ?? (slider ? "0" : "");
  const max = element.ariaValueMax ?? element.getAttribute("max") ?? (slider ? "100" : "");
  const range = { min: Number.parseFloat(min), max: Number.parseFloat(max) };
  return Number.isFinite(range.min + range.max) ? range : rangeAround(element);
}

function addEditing(node: UiNode, element: Element): void {
  node.editable = true;
  if ((element as Field).readOnly || element.ariaReadOnly === "true") node.readonly = true;
  if (!(element instanceof HTMLInputElement) && element.ariaMultiLine !== "false" && node.role !== "spinbutton")
    node.multiline = true;
  if (isSecret(element)) node.password = true;
  if (node.password && (element as Field).value && !isDotted(element)) node.revealed = true;
}

/** None of its attributes bears on its role, name or state, but for a link's address. */
export function isBare(element: Element): boolean {
  return element.getAttributeNames().every((name) => /^(class$|style$|href$|data-)/.test(name));
}

/** For a bare element with one of these roles, there is nothing to ask but its text. */
function describeBare(element: Element, role: string): UiNode | undefined {
  const named = BARE_BY_CONTENT.has(role);
  if (!(named || BARE_NAMELESS.has(role)) || (element as HTMLElement).isContentEditable || isKeyCatcher(element))
    return undefined;
  return { key: keyOf(element), role, name: named ? textOf(element) : "", children: [] };
}

/** What the page calls the icon of a control with no words: the classes, files and symbols of what is drawn in it. */
function iconOf(control: Element): string | undefined {
  const parts = [...control.querySelectorAll("*")].slice(0, 6).concat(control);
  const names = parts.flatMap((part) =>
    ICON_ATTRIBUTES.flatMap((name) =>
      part === control && name === "href" ? [] : (part.getAttribute(name)?.split(/\s+/) ?? []),
    ),
  );
  const telling = names.map((name) => name.replace(/[?].*|.*\//g, "")).filter((name) => /^[\w.#-]{3,40}$/.test(name));
  return [...new Set(telling)].slice(0, 12).join(" ") || undefined;
}

export function describe(element: Element, role: string, focused: Element | undefined, bare = false): UiNode {
  const plain = bare && element !== focused && describeBare(element, role);
  if (plain) return plain;
  const node: UiNode = { key: keyOf(element), role, name: nameOf(element, role), children: [] };
  const id = element.getAttribute("id");
  if (id) node.identifier = id;
  if (element instanceof HTMLAnchorElement && element.href) node.url = element.href.slice(0, 2000);
  if (element === focused) node.focused = true;
  if (BUTTONS.has(role) && !/\p{L}/u.test(node.name)) node.icon = iconOf(element);
  if (!bare && element.hasAttribute("accesskey")) node.accessKey = element.getAttribute("accesskey")?.toLowerCase();
  // A custom select makes its input read-only to say that it takes no typing, and can be changed all the same.
  const onlyChooses =
    role === "combobox" && element.matches("[readonly], [inputmode=none]:not([aria-haspopup=dialog])");
  if (takesText(element) && !onlyChooses) addEditing(node, element);
  const value = isSecret(element) || isKeyCatcher(element) ? undefined : valueIn(element, role);
  if (value !== undefined) node.value = value.slice(0, LIMITS.text);
  if (value && value.length > LIMITS.text) node.valueCut = true;
  if (bare && role === "link" && element.closest("[aria-disabled=true]")) node.disabled = true;
  if (bare && role === "link") return node;
  if (!element.hasAttributes() && role !== "option" && role !== "button" && !node.editable) return node;

  const help = referencedBy(element, "aria-describedby")
    .map((help) => textOf(help))
    .join(" ");
  const description = [help, element.getAttribute("title") ?? "", placeholderOf(element)]
    .map(squeeze)
    .find((text) => text && text !== node.name);
  if (description) node.description = description;
  const checked = checkedState(element, role);
  if (checked !== undefined) node.checked = checked;
  const expanded = expandedState(element);
  if (expanded !== undefined) node.expanded = expanded;
  if (element.ariaSelected === "true" || (element instanceof HTMLOptionElement && element.selected))
    node.selected = true;
  if ((element.ariaCurrent ?? "false") !== "false") node.selected = true;
  const { ariaSort } = element;
  if (ariaSort === "ascending" || ariaSort === "descending") node.sorted = ariaSort;
  if (element.ariaBusy === "true") node.busy = true;
  if (RANGES.has(role) || role === "scrollbar") node.range = rangeOf(element);
  if (role.endsWith("dialog") && element.matches(":modal")) node.modal = true;
  if (!CONTROLS.has(role)) {
    if (element.ariaDisabled === "true") node.disabled = true;
    if (role === "gridcell" && element.ariaReadOnly === "true") node.readonly = true;
    return node;
  }
  if (element.matches(":disabled") || element.closest("[aria-disabled=true]")) node.disabled = true;
  if (element.ariaInvalid === "true" || element.matches(":user-invalid")) node.invalid = true;
  if (role === "button" && element.matches(":default")) node.default = true;
  if (element instanceof HTMLInputElement && element.type === "file") node.actions = ["files"];
  return node;
}
