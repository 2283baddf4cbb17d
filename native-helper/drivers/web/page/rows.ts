/** Long tables and lists, of which only a few rows are in view. */
import { type Rect, type UiNode, walk } from "../../../../src/protocol/node.ts";
import { childrenOf, isElement } from "./dom.ts";
import { holderOf } from "./keys.ts";

const LONG = 200;
/** Bars, dialogs and scripts stand among the first and the last of a page's children. */
const ENDS = 8;

function isStacked(child: Element): boolean {
  const { display, position, float } = getComputedStyle(child);
  return (
    /^(block|flex|grid|list-item|table-row)$/.test(display) && float === "none" && !/absolute|fixed/.test(position)
  );
}

/**
 * The children of a long stack that are in view or on the way to something wanted, found by bisection. Undefined if
 * the element is short, or if its children do not simply follow one another down the page.
 */
export function skipAhead(
  element: Element,
  style: CSSStyleDeclaration,
  clip: Rect,
  path: Set<Node>,
): Node[] | undefined {
  if (element.childElementCount < LONG || !/^(block|table|table-row-group)$/.test(style.display)) return undefined;
  if (style.columnCount !== "auto" || style.columnWidth !== "auto") return undefined;
  const children = element instanceof HTMLFormElement ? childrenOf(element).filter(isElement) : element.children;
  const last = children.length - ENDS;
  let low = ENDS;
  for (let high = last; low < high; ) {
    const middle = (low + high) >> 1;
    const child = children[middle] as Element;
    if (!isStacked(child)) return undefined;
    if (child.getBoundingClientRect().bottom <= clip.y) low = middle + 1;
    else high = middle;
  }
  const chosen = new Set<Node>([...path].filter((node) => node.parentNode === element));
  // Putting nodes in order takes a pass over their siblings for each comparison.
  if (chosen.size > 20) return undefined;
  const stretch = (from: Node | null | undefined, ends: (child: Node) => boolean): Node[] => {
    const nodes: Node[] = [];
    for (let child = from; child && !ends(child); child = child.nextSibling) nodes.push(child);
    return nodes;
  };
  const isBelow = (child: Node): boolean =>
    child instanceof Element && child.getBoundingClientRect().top >= clip.y + clip.height;
  const [afterHead, tail] = [children[ENDS], children[last]];
  const nodes = [
    ...stretch(element.firstChild, (child) => child === afterHead),
    ...stretch(children[low], (child) => child === tail || isBelow(child)),
    ...stretch(tail, () => false),
  ];
  for (const node of nodes) chosen.delete(node);
  if (chosen.size === 0) return nodes;
  return [...nodes, ...chosen].sort((a, b) =>
    a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1,
  );
}

/** A grid that builds only some of its rows numbers them itself. Its head stays in view, and is left out. */
function declaredRows(grid: Element, node: UiNode): UiNode["rows"] {
  const total = Number(grid.ariaRowCount);
  const numbers = [...walk(node)]
    .filter(({ role, offscreen, children }) => role === "row" && !offscreen && !children.some(isColumnHeader))
    .map(({ key }) => Number((holderOf(key) as Element).ariaRowIndex))
    .filter((number) => number > 0);
  const built = grid.querySelectorAll("tr, [role=row]").length;
  if (numbers.length === 0 || !(total > built)) return undefined;
  return { first: Math.min(...numbers), last: Math.max(...numbers), total };
}

function isColumnHeader({ role }: UiNode): boolean {
  return role === "columnheader";
}

/** Says which rows of a partly read or partly built table or list are in view. */
export function countRows(element: Element, node: UiNode): void {
  const declared = /^(table|grid|treegrid)$/.test(node.role) && element.ariaRowCount && declaredRows(element, node);
  if (declared) Object.assign(node, { rows: declared, unsearched: true });
  const table = element instanceof HTMLTableElement;
  if (declared || !node.more || (!table && node.role !== "list")) return;
  const rows = node.children.filter(({ role, offscreen }) => (role === "row" || role === "listitem") && !offscreen);
  const numbers = [rows[0], rows.at(-1)].map((row) => {
    const item = row && holderOf(row.key);
    return 1 + (item instanceof HTMLTableRowElement ? item.rowIndex : [...element.children].indexOf(item as Element));
  });
  const [first = 0, last = 0] = numbers;
  const total = table ? element.rows.length : element.childElementCount;
  if (first > 0 && last - first + 1 < total) node.rows = { first, last, total };
}

/** Whether an element that scrolls holds only the rows near its view, and builds the others as they are reached. */
export function isVirtual(scroller: Element): boolean {
  const { scrollHeight, clientHeight } = scroller;
  if (clientHeight < 40 || scrollHeight < 1.5 * clientHeight) return false;
  // The rows are in the part with the most children, or, beside a head with more, in the tallest.
  return [(part: Element) => part.childElementCount, (part: Element) => part.clientHeight].some((size) =>
    fillOnlyTheView(rowsUnder(scroller, size), scroller),
  );
}

function rowsUnder(scroller: Element, size: (part: Element) => number): Element[] {
  let rows = [scroller];
  for (let depth = 0; depth < 5 && rows.length < 4; depth++) {
    const [largest] = rows.sort((a, b) => size(b) - size(a));
    if (!largest || largest.childElementCount > LONG) return [];
    rows = childrenOf(largest)
      .filter(isElement)
      .filter((child) => child.hasChildNodes());
  }
  return rows;
}

function fillOnlyTheView(rows: Element[], { scrollHeight, clientHeight }: Element): boolean {
  const boxes = rows.map((row) => row.getBoundingClientRect());
  const span = Math.max(...boxes.map(({ bottom }) => bottom)) - Math.min(...boxes.map(({ top }) => top));
  return rows.length >= 4 && span >= 0.8 * clientHeight && span < scrollHeight - clientHeight;
}
