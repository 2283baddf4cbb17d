/** The best word for a control that the page has not named. It is given as a description, never as the name. */
import { FIELDS, SWITCHES } from "../../../../src/protocol/roles.ts";
import { isElement, isShown, lineage, squeeze } from "./dom.ts";
import { words } from "./roles.ts";
import { isSliderHandle } from "./sliders.ts";

const LONGEST = 60;
const PARTS = 6;
/** How far out a label before a control is looked for. One before a radio button is its group's. */
const LABEL_LEVELS: Record<string, number> = { radio: 0, checkbox: 2 };
const LINE_PX = 80;
const FIELD_LEVELS = 7;
const TITLES = ["aria-label", "title", "alt", "data-tooltip", "data-title", "data-original-title", "data-bs-title"];
const IDS = [
  "data-icon",
  "data-lucide",
  "icon",
  "data-testid",
  "data-test",
  "data-cy",
  "data-action",
  "data-direction",
  "name",
];
const ICON_CLASS = /icon|^(fa|bi|mdi|lucide|pi|ti|ri|ph|bx|feather|ion)-/i;
/** Classes for layout and colour, and those that a build has made up. */
const UTILITY =
  /[\d:[/]|^-?([mp][trblxy]?|[wh]|d|bg|text|font|flex|grid|items|justify|self|border|rounded|shadow|ring|outline|cursor|transition|float|pull|align|col|fill|stroke|css|sc|ng|js|is|has)(-|$)/;
/** These say what kind of thing it is, or what state it is in, and not which one. */
const FILLER = words(`
  absolute active anticon block btn button clearfix clickable codicon control corner dark default disabled filled fixed
  focus focused font glyphicon group hover icon icons image img inline inner item large light lucide material medium
  octicon outline outlined pointer primary regular relative root rounded secondary selected size small solid state svg theme themeicon
  tool toolbar widget wrapper feather`);
/** Any other word this short in front of others is a library's prefix. */
const SHORT_WORDS = words("add cut eye go log new pin run up");

function asWords(token: string): string {
  const all = token
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
  const own = all.length > 1 && (all[0] ?? "").length <= 3 && !SHORT_WORDS.has(all[0] ?? "") ? all.slice(1) : all;
  const telling = own.filter((word) => !FILLER.has(word)).join(" ");
  return telling.length > 2 && !/^fa[srlb]$/.test(telling) ? telling : SHORT_WORDS.has(telling) ? telling : "";
}

/** A library starts the classes of all its parts with its own name. */
function withoutLibrary(name: string, element: Element): string {
  const [prefix = ""] = /^[a-z]{4,}-/.exec(name) ?? [];
  const shared = prefix && !ICON_CLASS.test(prefix) && element.parentElement?.closest(`[class*="${prefix}"]`);
  return shared ? name.slice(prefix.length) : name;
}

function fileOf(part: Element): string {
  const { backgroundImage, content } = getComputedStyle(part);
  const symbol = part.localName === "use" ? (part.getAttribute("href") ?? part.getAttribute("xlink:href")) : null;
  const address = symbol ?? part.getAttribute("src") ?? /url\("(.*?)"/.exec(content + backgroundImage)?.[1] ?? "";
  if (/^(data|blob):/.test(address)) return "";
  const name = address.replace(/\?.*|.*[/#]/g, "").replace(/\..*/, "");
  return /sprite|icons|\d{3}/.test(name) ? "" : name;
}

/** What the markup calls the picture in an element, in plain words. */
export function iconName(element: Element): string {
  const parts = [element, ...[...element.querySelectorAll("*")].slice(0, PARTS)];
  const given = (names: string[]): string[] =>
    parts.flatMap((part) => names.map((name) => part.getAttribute(name) ?? ""));
  const title = [...given(TITLES), element.querySelector("title")?.textContent ?? ""].map(squeeze).find(Boolean);
  if (title) return title.slice(0, LONGEST);
  const classes = parts.flatMap((part) => [...part.classList]).filter((name) => !UTILITY.test(name));
  // Of several classes for an icon, the later ones say which it is.
  const icons = classes.filter((name) => ICON_CLASS.test(name)).reverse();
  const own = (name: string): string => withoutLibrary(name, element);
  const name =
    [...given(IDS), ...icons.map(own), ...parts.map(fileOf), ...classes.map(own)].map(asWords).find(Boolean) ?? "";
  // A toolbar's buttons often share a class and differ in their value.
  return squeeze(
    `${name} ${name && element.localName === "button" ? (element.getAttribute("value") ?? "") : ""}`,
  ).slice(0, LONGEST);
}

/** A transparent text field that lies on a real one, and only catches its keys. */
function isUnseenHelper(field: Element): boolean {
  if (!field.matches("input[type=text]") || getComputedStyle(field).opacity !== "0") return false;
  return field.parentElement?.nextElementSibling?.matches("input[type=text]") === true;
}

/** The nearest short text on one side, unless another field lies in between. */
function neighbour(element: Element, side: "previousSibling" | "nextSibling", levels: number): Node | undefined {
  // A slider may show its value in a read-only field, which then has the label.
  const fields = isSliderHandle(element) ? "input:not([readonly]), select, textarea" : "input, select, textarea";
  for (const from of lineage(element).slice(0, levels)) {
    if (from === document.body) break;
    for (let node = from[side], steps = 0; node && steps < PARTS; node = node[side], steps++) {
      if (node instanceof Comment || !isShown(node)) continue;
      if (isElement(node) && (node.matches(fields) || node.querySelector(fields))) {
        const inner = node.matches(fields) ? [node] : [...node.querySelectorAll(fields)];
        if (node.getBoundingClientRect().height > 2 && !inner.every(isUnseenHelper)) return undefined;
      } else if (/\p{L}/u.test(node.textContent ?? "")) {
        return squeeze(node.textContent ?? "").length <= LONGEST ? node : undefined;
      }
    }
  }
  return undefined;
}

function textIn(node: Node | undefined): string {
  if (!node) return "";
  const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
  const parts = isElement(node) ? [] : [node];
  while (walker.nextNode()) parts.push(walker.currentNode);
  const isSeen = (part: Node): boolean =>
    isShown(part) && getComputedStyle(part.parentElement ?? document.documentElement).fontSize !== "0px";
  return squeeze(
    parts
      .filter(isSeen)
      .map(({ nodeValue }) => nodeValue)
      .join(""),
  );
}

/** A label that is tied to no field that shows, or a box that its class calls a label. */
function isLooseLabel(node: Node | undefined): boolean {
  if (!node || !isElement(node)) return false;
  const label = node instanceof HTMLLabelElement ? node : node.querySelector("label");
  if (label) return !(label.control && label.control.getBoundingClientRect().height > 2);
  return /label(\s|$)/i.test(node.getAttribute("class") ?? "");
}

/** The words and the control are all that one line of a form or of a list of settings holds. */
function isPairedWith(words: Node | undefined, control: Element): boolean {
  const line = words?.parentElement;
  if (!line || line === document.body || line.getBoundingClientRect().height > LINE_PX) return false;
  const others = [...line.querySelectorAll("a, button, input, select, textarea, [tabindex]")].filter(
    (each) => !each.contains(control) && !control.contains(each) && isShown(each),
  );
  return (
    others.length === 0 &&
    squeeze(line.textContent.replace(control.textContent, "")) === squeeze(words.textContent ?? "")
  );
}

/** Text before a field may be about anything, unless it is a label that its author forgot to tie to it. */
export function looseLabel(element: Element, role: string): string {
  if (!SWITCHES.has(role) && isUnseenHelper(element)) return "";
  const after = SWITCHES.has(role) ? neighbour(element, "nextSibling", 1) : undefined;
  const node = after ?? neighbour(element, "previousSibling", LABEL_LEVELS[role] ?? FIELD_LEVELS);
  return isLooseLabel(node) || isPairedWith(node, element) || (role === "slider" && !(node instanceof HTMLLabelElement))
    ? textIn(node)
    : "";
}

export function hintFor(element: Element, role: string): string {
  if (FIELDS.has(role) || SWITCHES.has(role))
    return looseLabel(element, role) || (role === "slider" && !element.id ? iconName(element) : "");
  return iconName(element) || besideWhat(element);
}

export function besideWhat(element: Element): string {
  const beside = textIn(neighbour(element, "previousSibling", 2) ?? neighbour(element, "nextSibling", 2));
  return beside && `beside ${beside}`;
}
