/** Accessible names, by the W3C computation as Chromium carries it out. */
import { CONTROLS, NAMED_BY_CONTENT } from "../../../../src/protocol/roles.ts";
import { childrenOf, isElement, isText, labelsOf, squeeze } from "./dom.ts";
import { roleOf, words } from "./roles.ts";

/** A name is for telling elements apart, so gathering text stops here however much the element holds. */
const LONGEST = 1000;
const UNSPOKEN = words("script style template noscript title desc");
/** What is inside these does not name the element around them. */
const OPAQUE = words(`
  alert alertdialog application article banner blockquote complementary contentinfo dialog document feed figure form
  grid group iframe log main menu menubar navigation note radiogroup search status tablist tabpanel timer toolbar
  tree treegrid`);
const BUTTON_DEFAULTS: Record<string, string> = { submit: "Submit", reset: "Reset", image: "Submit", button: "" };

interface Naming {
  visited: Set<Node>;
  length: number;
  /** Inside an `aria-labelledby`, which is not followed twice. */
  referenced?: boolean;
  /** The referenced element is hidden itself, so hidden text counts. */
  hidden?: boolean;
}

export function referencedBy(element: Element, attribute: string): Element[] {
  const root = element.getRootNode() as Document | ShadowRoot;
  const ids = element.getAttribute(attribute)?.split(/\s+/) ?? [];
  return ids.flatMap((id) => root.getElementById?.(id) ?? []);
}

/** A password stays one when the page is told to show it. */
const secrets = new WeakSet<Element>();

/** The latest password fields, and the fields that were there as ordinary ones. */
let recent: { value: string; isConnected: boolean }[] = [];
const ordinary = new WeakSet<Element>();

/** Whether a field draws dots in place of its text. */
export function isDotted(element: Element): boolean {
  if (element instanceof HTMLInputElement && element.type === "password") return true;
  return /disc|circle|square/.test(getComputedStyle(element).getPropertyValue("-webkit-text-security"));
}

export function isSecret(element: Element): boolean {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return false;
  // Some pages show a password by putting a plain field with its text in the place of the real one.
  const isSwappedIn =
    !ordinary.has(element) && recent.some((old) => !old.isConnected && old.value && old.value === element.value);
  if (!secrets.has(element) && (element.type === "password" || isSwappedIn)) {
    secrets.add(element);
    recent = [...recent.slice(-7), element];
  }
  if (!secrets.has(element)) ordinary.add(element);
  // Many a field that is no password calls itself a new one, to keep the browser's suggestions away.
  const fresh = element.autocomplete.endsWith("new-password") && /pass/i.test(element.name + element.id);
  if (secrets.has(element) || fresh || element.autocomplete.endsWith("current-password")) return true;
  return isDotted(element);
}

export function transformed(text: string, style: CSSStyleDeclaration): string {
  const transform = style.textTransform;
  if (transform === "uppercase") return text.toUpperCase();
  if (transform === "lowercase") return text.toLowerCase();
  return transform === "capitalize" ? text.replace(/(?<!\S)\p{Ll}/gu, (letter) => letter.toUpperCase()) : text;
}

function generated(element: Element, pseudo: string): string {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.includes('"') || style.display === "none") return "";
  const parts: string[] = content.match(/url\("(?:[^"\\]|\\.)*"\)|"(?:[^"\\]|\\.)*"|\//g) ?? [];
  const strings = parts.slice(parts.indexOf("/") + 1).filter((part) => part.startsWith('"'));
  const text = strings.map((part) => part.slice(1, -1).replace(/\\a ?/g, " ").replace(/\\(.)/g, "$1")).join("");
  // An icon font's private characters say nothing to a reader.
  const legible = text.replace(/\p{Co}/gu, "");
  return style.display === "inline" && !parts.includes("/") ? legible : ` ${legible} `;
}

function fromContent(element: Element, naming: Naming): string {
  const style = getComputedStyle(element);
  const visible = naming.hidden || style.visibility === "visible";
  let text = generated(element, "::before");
  for (const child of childrenOf(element)) {
    if (naming.length > LONGEST) break;
    if (isElement(child)) text += fromDescendant(child, naming);
    else if (isText(child) && visible) {
      const piece = transformed(child.data.slice(0, 4 * LONGEST), style);
      naming.length += piece.trim().length;
      text += piece;
    }
  }
  return text + generated(element, "::after");
}

function embeddedValue(element: Element, role: string): string | undefined {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(" ");
  const field = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  if (!field || !/textbox|searchbox|combobox|spinbutton|slider/.test(role)) return undefined;
  return isSecret(element) ? "" : element.value.slice(0, LONGEST) || undefined;
}

function fromDescendant(element: Element, naming: Naming): string {
  if (naming.visited.has(element) || UNSPOKEN.has(element.localName)) return "";
  if (element.localName === "br") return " ";
  const { display, visibility } = getComputedStyle(element);
  if (!naming.hidden && (display === "none" || element.getAttribute("aria-hidden") === "true")) return "";
  naming.visited.add(element);
  naming.length++;
  const role = roleOf(element);
  const shown = naming.hidden || visibility === "visible";
  const given = shown ? (embeddedValue(element, role) ?? givenName(element, naming)) : "";
  if (given) return ` ${given} `;
  const opaque = OPAQUE.has(role) && !naming.referenced && !/^(details|address)$/.test(element.localName);
  const content = opaque ? "" : fromContent(element, naming);
  if (!content.trim() && shown && role !== "generic") return ` ${element.getAttribute("title") ?? ""} `;
  return ((display === "inline" || display === "contents") && !CONTROLS.has(role)) ||
    (role === "link" && display === "inline")
    ? content
    : ` ${content} `;
}

function fromMarkup(element: Element, naming: Naming): string {
  const labels = labelsOf(element);
  const labelled = labels.map((label) => fromDescendant(label, naming)).join(" ");
  if (labelled.trim()) return labelled;
  if (element instanceof HTMLInputElement) {
    if (element.type === "file") return element.title || "Choose File";
    const fallback = BUTTON_DEFAULTS[element.type];
    return fallback === undefined ? "" : element.alt || (element.getAttribute("value") ?? fallback);
  }
  if (element instanceof HTMLOptionElement || element instanceof HTMLOptGroupElement) return element.label;
  if (element instanceof SVGElement) return element.querySelector(":scope > title")?.textContent ?? "";
  if (element.localName === "img" || element.localName === "area") return element.getAttribute("alt") ?? "";
  const heading =
    element instanceof HTMLTableElement
      ? element.caption
      : element instanceof HTMLFieldSetElement && element.querySelector(":scope > legend");
  return heading ? fromDescendant(heading, naming) : "";
}

function givenName(element: Element, naming: Naming): string {
  if (!naming.referenced && element.hasAttribute("aria-labelledby")) {
    const texts = referencedBy(element, "aria-labelledby").map((label) => {
      const hidden = !label.checkVisibility({ visibilityProperty: true }) || label.ariaHidden === "true";
      const visited = new Set<Node>(label === element ? [] : [element]);
      return fromDescendant(label, { visited, length: 0, referenced: true, hidden });
    });
    if (texts.join("").trim()) return texts.join(" ");
  }
  return element.getAttribute("aria-label")?.trim() || fromMarkup(element, naming).trim();
}

export function nameOf(element: Element, role: string): string {
  const naming: Naming = { visited: new Set([element]), length: 0 };
  const byContent = NAMED_BY_CONTENT.has(role) || (role === "row" && element.closest("[role=grid], [role=treegrid]"));
  const name =
    squeeze(givenName(element, naming)) ||
    (byContent && squeeze(fromContent(element, naming))) ||
    element.getAttribute("title") ||
    placeholderOf(element);
  return squeeze(name).slice(0, LONGEST);
}

/** The text of an element whatever its role, such as a label that stands in for a hidden control. */
export function textOf(element: Element, ...except: Element[]): string {
  return squeeze(fromContent(element, { visited: new Set([element, ...except]), length: 0 })).slice(0, LONGEST);
}

export function placeholderOf(element: Element): string {
  return element.getAttribute("placeholder") ?? element.getAttribute("aria-placeholder") ?? "";
}
