/** The document as it is drawn: through shadow roots and slots. */
import type { Point, Rect } from "../../../../src/protocol/node.ts";

/** Script cannot enter a closed shadow root, so the helper finds these through the protocol and hands them in. */
const closedRoots = new WeakMap<Element, ShadowRoot>();

export function adoptClosedRoot(root: ShadowRoot): void {
  closedRoots.set(root.host, root);
}

export function shadowOf(element: Element): ShadowRoot | undefined {
  return element.shadowRoot ?? closedRoots.get(element);
}

export function isElement(node: unknown): node is Element {
  return node instanceof Element;
}

export function isText(node: Node): node is Text {
  return node instanceof Text;
}

export function childrenOf(element: Element): Node[] {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length > 0) return assigned;
  const children: Node[] = [];
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

export function parentOf(node: Node): Element | undefined {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!isElement(parent)) return undefined;
  const slots = shadowOf(parent)?.querySelectorAll("slot");
  return (slots && [...slots].find((slot) => slot.assignedNodes().includes(node))) ?? parent;
}

/** The node, if it is an element, and then each element around it. */
export function lineage(node: Node): Element[] {
  const elements: Element[] = [];
  for (let at = isElement(node) ? node : parentOf(node); at; at = parentOf(at)) elements.push(at);
  return elements;
}

export function isInside(node: Node, container: Node): boolean {
  return node === container || lineage(node).includes(container as Element);
}

/** Asking a control for its labels searches the whole document each time, which most documents can be spared. */
export function labelsOf(node: Node): HTMLLabelElement[] {
  // A form answers to the names of its fields, and one of them may be called "labels".
  if (node instanceof HTMLFormElement) return [];
  // A custom element that acts as a field has labels, and only its own script can list them.
  if (isElement(node) && node.localName.includes("-") && node.matches(":enabled, :disabled"))
    return [...(node.getRootNode() as ParentNode).querySelectorAll("label")].filter(({ control }) => control === node);
  const none =
    !("labels" in node) || (node.getRootNode() === document && !document.getElementsByTagName("label").length);
  return none ? [] : [...((node as HTMLInputElement).labels ?? [])];
}

export function focusedElement(): Element | undefined {
  let active = document.activeElement ?? undefined;
  while (active && shadowOf(active)?.activeElement) active = shadowOf(active)?.activeElement ?? undefined;
  return active;
}

export function elementAt({ x, y }: Point): Element | undefined {
  let hit = document.elementFromPoint(x, y) ?? undefined;
  for (let root = hit && shadowOf(hit); root; root = hit && shadowOf(hit)) {
    const inner = root.elementFromPoint(x, y);
    if (!inner || inner.getRootNode() !== root) break;
    hit = inner;
  }
  return hit;
}

export function isShown(node: Node): boolean {
  const element = lineage(node).find((at) => getComputedStyle(at).display !== "contents");
  return element?.checkVisibility({ visibilityProperty: true }) ?? false;
}

/** Hidden from readers, as the page behind a dialog often is. */
export function isMuted(element: Element): boolean {
  return element.closest("[aria-hidden=true], [inert]") !== null;
}

/** The document keeps each range up to date until it is collected, so there is only this one. */
const range = new Range();

/** Valid until the next call. */
export function rangeOver(first: Node, last: Node = first): Range {
  range.setStartBefore(first);
  range.setEndAfter(last);
  return range;
}

/** As plain numbers, since each look at the browser's own rectangle is a call into it. */
export function boxOf(measured: Element | Range): Rect {
  const { x, y, width, height } = measured.getBoundingClientRect();
  return { x, y, width, height };
}

export function viewport(): Rect {
  return { x: 0, y: 0, width: innerWidth, height: innerHeight };
}

export function touches(box: Rect, view: Rect): boolean {
  if (view.width === 0 || view.height === 0) return false;
  const across = box.x < view.x + view.width && box.x + Math.max(box.width, 1) > view.x;
  return across && box.y < view.y + view.height && box.y + Math.max(box.height, 1) > view.y;
}

export function squeeze(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
