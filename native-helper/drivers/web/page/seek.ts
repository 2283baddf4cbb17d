/** Finds what a read must reach outside the view, without visiting the whole document in script. */

import { LIMITS } from "../../../../src/protocol/limits.ts";
import { NAMED_BY_CONTENT } from "../../../../src/protocol/roles.ts";
import { fold } from "../../../../src/protocol/text.ts";
import type { Seek } from "../../driver.ts";
import { elementAt, isElement, isMuted, lineage, parentOf, shadowOf } from "./dom.ts";
import { suspectIfLikely } from "./hosts.ts";
import { liveNode } from "./keys.ts";
import { isSecret, referencedBy } from "./names.ts";
import { roleOf, words } from "./roles.ts";

/** Each match costs a walk of its own. Beyond this many, those that only contain the text are left out. */
const PARTIAL_MATCHES = 40;
/** An item with more elements than this is a section of the page rather than a row. */
const LARGEST_ITEM = 200;
/** About how many nodes a row has. Matches past the limit's worth of rows come without theirs. */
const ITEM_NODES = 10;
const LARGE_PAGE = 3000;
const MANY_CHILDREN = 30;
const SURVEY_MS = 30_000;
const ITEMS = words("row listitem treeitem option article");
const UNREAD = words("script style head template noscript");
const GAP = "[\\s\\u200b\\u200e\\u200f\\u202a-\\u202e\\u2066-\\u2069]*";

type Root = Document | ShadowRoot;

export interface Wanted {
  /** Read with everything inside. */
  whole: Set<Node>;
  /** Entered on the way to something else. */
  path: Set<Node>;
  hits: Set<Node>;
  /** Asked for by key, and so a node even if it means nothing. */
  named: Set<Node | undefined>;
  /** There were more matches than the read may hold. */
  overflows?: boolean;
}

let surveyed: { roots: Root[]; elements: number; at: number } | undefined;

/** The document and every shadow root that can be reached from it. A large document is not searched twice running. */
function allRoots(thorough: boolean): Root[] {
  const elements = document.getElementsByTagName("*").length;
  const recent = surveyed?.elements === elements && performance.now() - surveyed.at < SURVEY_MS;
  if (surveyed?.roots.length === 1 && recent && elements > LARGE_PAGE && !thorough) return surveyed.roots;
  const roots: Root[] = [document];
  for (const root of roots) {
    const all = root.querySelectorAll("*");
    for (let i = 0, count = all.length; i < count; i++) {
      const element = all[i] as Element;
      const shadow = shadowOf(element);
      if (shadow) roots.push(shadow);
      else suspectIfLikely(element);
    }
  }
  surveyed = { roots, elements, at: performance.now() };
  return roots;
}

/** Matches what `fold` would, in text that has not been folded: folding a whole page takes several times as long. */
function patternFor(needles: string[]): RegExp {
  const spaced = needles.map((needle) =>
    [...needle]
      .slice(0, 200)
      .map((char) => char.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&"))
      .join(GAP),
  );
  return new RegExp(spaced.join("|"), "iu");
}

/** Without the page's scripts and styles, which are often longer than all that it says. */
function wordsOf(parent: Element | Root): string {
  if (parent === document.documentElement) return "";
  if (parent !== document.body) return parent.textContent ?? "";
  const read = [...parent.childNodes].filter((child) => !(isElement(child) && UNREAD.has(child.localName)));
  return read.map((child) => child.textContent).join("");
}

/** The innermost elements whose text holds the pattern. */
function holders(root: Root, holds: (text: string) => boolean): Element[] {
  const found: Element[] = [];
  const search = (parent: Element | Root, depth: number): boolean => {
    if (depth > LIMITS.depth) return false;
    let below = false;
    let ownText = "";
    // Measuring each of a table's thousands of rows would cost more than reading them.
    const few = parent.childElementCount < MANY_CHILDREN;
    for (let child = parent.firstChild; child; child = child.nextSibling) {
      if (!isElement(child)) ownText += child.nodeValue ?? "";
      else if (!UNREAD.has(child.localName) && ((few && isWrapper(child)) || holds(child.textContent))) {
        below = search(child, depth + 1) || below;
      }
    }
    const element = parent instanceof ShadowRoot ? parent.host : parent;
    const own = below ? holds(ownText) : holds(wordsOf(parent));
    if (own && isElement(element)) found.push(element);
    return own || below;
  };
  // Pages wrap their content many times over, and asking each wrapper for its text would read the page as often.
  const isWrapper = (element: Element): boolean => {
    if (element === document.documentElement || element === document.body) return true;
    const count = element.childElementCount;
    return count > 0 && count < 4 && (element as HTMLElement).offsetHeight > 10 * innerHeight;
  };
  search(root, 0);
  return found;
}

function isLarge(element: Element): boolean {
  return element.getElementsByTagName("*").item(LARGEST_ITEM) !== null;
}

/** The wordless elements that may go by this name for want of their own. */
function iconsCalled(root: Root, name: string): Element[] {
  const [word] = /[a-z]{3,}/.exec(name) ?? [];
  const selector = ["class", "src", "data-testid", "data-icon"]
    .map((attribute) => `[${attribute}*="${word}" i]`)
    .join();
  const icons = word
    ? [...root.querySelectorAll(selector)].filter(({ textContent }) => !/\p{L}/u.test(textContent))
    : [];
  return icons.map((icon) => (icon.ariaHidden === "true" && icon.parentElement) || icon);
}

function byText(roots: Root[], texts: string[], thorough: boolean): Element[] {
  const needles = texts.map(fold).filter(Boolean);
  if (needles.length === 0) return [];
  const pattern = patternFor(needles);
  const holds = (text: string): boolean => pattern.test(text.normalize("NFKC"));
  const exact: Element[] = [];
  const partial: Element[] = [];
  const add = (element: Element, text: string, byId = false): void => {
    const equal = text.length < 4000 && needles.includes(fold(text));
    // A long section is worth reading whole only if it could be what a target names.
    if (byId && isLarge(element) && (!equal || roleOf(element) === "generic")) return;
    (equal ? exact : partial).push(element);
  };
  for (const root of roots) {
    for (const element of holders(root, holds)) {
      add(element, element.textContent);
      const control = element.closest("label")?.control;
      if (control) exact.push(control);
      const titled = element.closest("legend, caption")?.parentElement;
      if (titled) add(titled, element.textContent);
    }
    for (const element of texts.flatMap((text) => root.getElementById(text) ?? [])) add(element, element.id, true);
    for (const attribute of ["aria-label", "title", "alt", ...(thorough ? ["id"] : [])]) {
      for (const element of root.querySelectorAll(`[${attribute}]`)) {
        const text = element.getAttribute(attribute) ?? "";
        if (holds(text)) add(element, text, attribute === "id");
      }
    }
    if (thorough) partial.push(...needles.flatMap((needle) => iconsCalled(root, needle)));
    for (const element of root.querySelectorAll("[aria-labelledby]")) {
      const labels = referencedBy(element, "aria-labelledby");
      const text = labels.map((label) => label.ariaLabel ?? label.textContent).join(" ");
      if (holds(text)) add(element, text);
    }
    for (const tag of ["input", "textarea"] as const) {
      for (const field of root.querySelectorAll(tag)) {
        const text = [field.placeholder, field.value || field.type].find(holds);
        if (text && (text === field.placeholder || !isSecret(field))) add(field, text);
      }
    }
  }
  return [...exact, ...(thorough ? partial : partial.slice(0, PARTIAL_MATCHES))];
}

function byRole(roots: Root[], roles: string[]): Element[] {
  return roots.flatMap((root) => [...root.querySelectorAll("*")].filter((element) => roles.includes(roleOf(element))));
}

/** The row or item that an element is in, or else the line of text. */
function contextOf(element: Element): Element {
  let context: Element | undefined;
  for (const around of lineage(element)) {
    const role = roleOf(around);
    const isLine = !context && !getComputedStyle(around).display.startsWith("inline");
    if (!isLine && !ITEMS.has(role) && !NAMED_BY_CONTENT.has(role)) continue;
    if (isLarge(around)) break;
    context = around;
    if (ITEMS.has(role)) break;
  }
  return context ?? element;
}

export function addPath(wanted: Wanted, node: Node): void {
  for (let at: Node | undefined = node; at && !wanted.path.has(at); at = parentOf(at)) wanted.path.add(at);
}

/** React copies a password into the `value` attribute, where a selector could try it out letter by letter. */
function requireNoProbe(css: string, roots: Root[]): void {
  if (!/\[[^\]=]*(value|\\|\/\*)/i.test(css)) return;
  const fields = roots.flatMap((root) => [...root.querySelectorAll('input[value]:not([value=""])')]);
  if (fields.some(isSecret)) throw new DOMException("the selector could test a password", "SecurityError");
}

export function findWanted(seek: Seek, limit: number): Wanted {
  const { texts = [], roles = [], keys = [], css, point } = seek;
  const wanted: Wanted = { whole: new Set(), path: new Set(), hits: new Set(), named: new Set(keys.map(liveNode)) };
  const searching = texts.length > 0 || roles.length > 0 || css !== undefined;
  const roots = searching ? allRoots(!!seek.thorough) : [];
  if (css !== undefined) requireNoProbe(css, roots);
  const hits = css === undefined ? [] : roots.flatMap((root) => [...root.querySelectorAll(css)]);
  const under = point && elementAt(point);
  if (under) wanted.hits.add(under);
  for (const hit of hits) wanted.hits.add(hit);
  const found = [
    ...keys.flatMap((key) => lineage(liveNode(key) ?? document).slice(0, 1)),
    ...hits,
    ...[...byText(roots, texts, !!seek.thorough), ...(roles.length > 0 ? byRole(roots, roles) : [])].filter(
      (element) => !isMuted(element),
    ),
  ];
  for (const [index, element] of found.slice(0, limit).entries()) {
    wanted.whole.add(index < limit / ITEM_NODES ? contextOf(element) : element);
    addPath(wanted, element);
  }
  wanted.overflows = found.length > limit;
  if (under) addPath(wanted, under);
  if (!searching) return wanted;
  // What is sought may be inside a frame, which only the frame's own document can tell.
  for (const root of roots)
    for (const frame of root.querySelectorAll("iframe")) if (!isMuted(frame)) addPath(wanted, frame);
  return wanted;
}
