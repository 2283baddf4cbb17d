/** Roles as Chromium computes them, in ARIA's words. */
import { lineage } from "./dom.ts";

export function words(list: string): ReadonlySet<string> {
  return new Set(list.trim().split(/\s+/));
}

const EXPLICIT = words(`
  alert alertdialog application article banner blockquote button caption cell checkbox columnheader combobox
  complementary contentinfo definition dialog document feed figure form grid gridcell group heading image link list
  listbox listitem log main marquee math menu menubar menuitem menuitemcheckbox menuitemradio meter navigation note
  option paragraph progressbar radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator
  slider spinbutton status switch tab table tablist tabpanel term textbox timer toolbar tooltip tree treegrid treeitem`);

// biome-ignore format: a table
const SYNONYMS = new Map(Object.entries({
  img: "image", directory: "list", "graphics-symbol": "image", "doc-noteref": "link", "doc-backlink": "link",
  "doc-biblioref": "link", "doc-glossref": "link", "doc-footnote": "note",
}));

// biome-ignore format: a table
const BY_TAG = new Map(Object.entries({
  address: "group", article: "article", blockquote: "blockquote", button: "button", canvas: "canvas",
  caption: "caption", dd: "definition", details: "group", dfn: "term", dialog: "dialog", dt: "term",
  fieldset: "group", figure: "figure", form: "form", frame: "iframe", h1: "heading", h2: "heading", h3: "heading",
  h4: "heading", h5: "heading", h6: "heading", hgroup: "group", hr: "separator", iframe: "iframe", main: "main",
  math: "math", menu: "list", meter: "meter", nav: "navigation", ol: "list", optgroup: "group", option: "option",
  output: "status", p: "paragraph", progress: "progressbar", search: "search", summary: "button",
  textarea: "textbox", ul: "list", video: "group", audio: "group",
}));

// biome-ignore format: a table
const BY_INPUT_TYPE = new Map(Object.entries({
  button: "button", checkbox: "checkbox", file: "button", image: "button", number: "spinbutton", radio: "radio",
  range: "slider", reset: "button", search: "searchbox", submit: "button",
}));

const SECTIONS = "article, aside, nav, section";
const LABELLED = "[aria-label], [aria-labelledby], [title]";

export function isEditingHost(element: Element): boolean {
  if (!(element instanceof HTMLElement)) return false;
  if ("editContext" in element && element.editContext) return true;
  return element.isContentEditable && !element.parentElement?.isContentEditable;
}

function isPresentational(element: Element | null | undefined): boolean {
  return /^(none|presentation)\b/.test(element?.getAttribute("role") ?? "");
}

/** A table with no headers that is a single row without controls, or that holds other tables, only lays out the page. */
function isLayout(table: HTMLTableElement | null): boolean {
  if (!table || table.hasAttribute("role")) return isPresentational(table);
  const [first, second] = [table.rows.item(0), table.rows.item(1)];
  const headed = table.caption ?? table.tHead ?? first?.querySelector(":scope > th") ?? table.ariaLabel;
  return (
    !headed && ((!second && !first?.querySelector("button, input")) || table.getElementsByTagName("table").length > 0)
  );
}

function cellRole(cell: Element): string {
  const table = cell.closest("table");
  if (isLayout(table)) return "generic";
  if (cell.localName === "td") return /grid/.test(table?.getAttribute("role") ?? "") ? "gridcell" : "cell";
  const scope = cell.getAttribute("scope");
  if (scope) return scope.startsWith("row") ? "rowheader" : "columnheader";
  const beside = [cell.previousElementSibling, cell.nextElementSibling, cell.parentElement?.lastElementChild];
  return beside.some((other) => other?.localName === "td" && other.hasChildNodes()) ? "rowheader" : "columnheader";
}

/** These can show a page as a frame does, and the gate must know whose it is. */
function embedsOtherOrigin(element: Element): boolean {
  const address = element instanceof HTMLObjectElement ? element.data : (element as HTMLEmbedElement).src;
  return /^https?:/.test(address) && !address.startsWith(`${location.origin}/`);
}

function nativeRole(element: Element): string {
  if (element instanceof HTMLInputElement) {
    const role = BY_INPUT_TYPE.get(element.type) ?? "textbox";
    return element.list && role !== "slider" ? "combobox" : role;
  }
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  switch (element.localName) {
    case "a":
    case "area":
      return element.hasAttribute("href") || element.hasAttribute("onclick") ? "link" : "generic";
    case "object":
    case "embed":
      if (element.getAttribute("type") === "application/x-google-chrome-pdf") return "canvas";
      return embedsOtherOrigin(element) ? "iframe" : "generic";
    case "img":
      return element.getAttribute("alt") === "" && !element.matches(LABELLED) ? "generic" : "image";
    case "svg":
      return element.matches(LABELLED) || element.querySelector(":scope > title") ? "image" : "generic";
    case "li":
      return /^(list|directory|)$/.test(element.parentElement?.role ?? "") ? "listitem" : "generic";
    case "table":
      return isLayout(element as HTMLTableElement) && !element.hasAttribute("role") ? "generic" : "table";
    case "tr":
      return isLayout(element.closest("table")) ? "generic" : "row";
    case "td":
    case "th":
      return cellRole(element);
    case "section":
      return element.matches(LABELLED) ? "region" : "generic";
    case "aside":
      return element.parentElement?.closest(SECTIONS) && !element.matches(LABELLED) ? "generic" : "complementary";
    case "header":
    case "footer":
      if (lineage(element).some((around) => around.matches(`${SECTIONS}, main, [role=main]`))) return "generic";
      return element.localName === "header" ? "banner" : "contentinfo";
    default:
      return isEditingHost(element) ? "textbox" : (BY_TAG.get(element.localName) ?? "generic");
  }
}

export function roleOf(element: Element): string {
  const written = element.getAttribute("role");
  if (!written || /^(i?frame|object|embed)$/.test(element.localName)) return nativeRole(element);
  for (const word of written.toLowerCase().split(/\s+/)) {
    const role = SYNONYMS.get(word) ?? word;
    if (role === "region" && !element.matches(LABELLED)) continue;
    // Libraries build a confirmation on their tooltip, but its coming is more than a hint.
    if (role === "tooltip" && element.querySelector("button, input")) return "dialog";
    if (EXPLICIT.has(role)) return role;
  }
  const keepsRole = (element as HTMLElement).tabIndex >= 0 || element.matches("[tabindex], [aria-label]");
  return isPresentational(element) && !keepsRole ? "generic" : nativeRole(element);
}
