/** One read of this document, and what is remembered of it. */
import { type Rect, type UiNode, walk } from "../../../../src/protocol/node.ts";
import { intersection } from "../../../../src/protocol/rect.ts";
import type { ReadRequest } from "../../driver.ts";
import { elementAt, focusedElement, isMuted, touches, viewport } from "./dom.ts";
import { hasUnasked } from "./handlers.ts";
import { hasSuspects } from "./hosts.ts";
import { holderOf, keyOf, liveNode } from "./keys.ts";
import { addPath, findWanted, type Wanted } from "./seek.ts";
import { Walk } from "./walk.ts";

/** Up to this many elements, looking at every one is cheaper than probing for what floats over the page. */
const SMALL = 600;
/** Up to this many, reading every one is cheaper than searching. */
const TINY = 60;
const PROBES = 4;

export interface FrameSlot {
  key: string;
  /** Where the frame's document is drawn, and how much it is scaled. */
  box: Rect;
  scale: number;
  /** The part of it that shows, in the frame's own units. */
  view: Rect;
}

export interface Reading {
  root: UiNode;
  frames: FrameSlot[];
  selects: string[];
  /** Some elements should be checked for closed shadow roots. */
  suspects: boolean;
  /** Some should be checked for listeners. */
  unasked: boolean;
}

/** What the latest read saw. */
export interface Seen {
  nodes: Map<string, UiNode>;
  texts: Map<string, Text[]>;
  roots: ShadowRoot[];
  /** Elements that were passed over because they did not show. */
  hidden: Element[];
}

export let seen: Seen = { nodes: new Map(), texts: new Map(), roots: [], hidden: [] };
/** Elements that input has changed. They may lie far from their parent's box. */
const floating = new Set<WeakRef<Node>>();

let probed: WeakRef<Element>[] | undefined;

export function keepInSight(node: Node): void {
  floating.add(new WeakRef(node));
  if (floating.size > 200) floating.delete(floating.values().next().value as WeakRef<Node>);
}

/** What a look at the screen finds. The walk skips what is out of view, and would miss a bar declared at the end. */
function probe(view: Rect): Element[] {
  // The browser has a quick way for a single selector, and none for a list.
  const found = ["[role]", "iframe", "dialog"].flatMap((selector) => [...document.querySelectorAll(selector)]);
  const along = (length: number, step: number): number => 24 + ((length - 48) * step) / PROBES;
  for (let row = 0; row <= PROBES; row++) {
    for (let column = 0; column <= PROBES; column += row % 2 ? PROBES : 2) {
      const hit = elementAt({ x: view.x + along(view.width, column), y: view.y + along(view.height, row) });
      if (hit) found.push(hit);
    }
  }
  return found.filter((element) => isInView(element, view));
}

function isInView(node: Node | undefined, view: Rect): node is Element {
  const box = node instanceof Element ? node.getBoundingClientRect() : undefined;
  return !!box?.height && touches(box, view) && !isMuted(node as Element);
}

/** A read for a target goes by the last probe: it reaches its target anyway, and is told of what the input brings. */
function addFloating(wanted: Wanted, view: Rect, targeted: boolean): void {
  if (!probed || !targeted) probed = probe(view).map((element) => new WeakRef(element));
  const candidates = [focusedElement(), ...[...floating, ...probed].map((ref) => ref.deref())];
  for (const node of candidates) if (isInView(node, view)) addPath(wanted, node);
}

export function slotOf(frame: Element, view: Rect): FrameSlot {
  const outer = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scale = outer.width / (frame as HTMLElement).offsetWidth || 1;
  const [left, top] = [Number.parseFloat(style.paddingLeft), Number.parseFloat(style.paddingTop)];
  const box = {
    x: outer.x + (frame.clientLeft + left) * scale,
    y: outer.y + (frame.clientTop + top) * scale,
    width: (frame.clientWidth - left - Number.parseFloat(style.paddingRight)) * scale,
    height: (frame.clientHeight - top - Number.parseFloat(style.paddingBottom)) * scale,
  };
  const shown = intersection(box, view);
  const [x, y] = [(shown.x - box.x) / scale, (shown.y - box.y) / scale];
  return { key: keyOf(frame), box, scale, view: { x, y, width: shown.width / scale, height: shown.height / scale } };
}

export function readDocument(request: ReadRequest, shown: Rect = viewport()): Reading {
  const view = intersection(shown, viewport());
  const elements = document.getElementsByTagName("*").length;
  const { texts, roles, ...precise } = request.seek ?? {};
  const readsAll = elements <= TINY && seen.roots.length === 0 && (texts ?? roles) !== undefined;
  const wanted = findWanted(readsAll ? precise : (request.seek ?? {}), request.limit);
  const within = request.scope === "all" && request.within ? liveNode(request.within) : undefined;
  if (within) {
    wanted.whole.add(within);
    addPath(wanted, within);
  }
  const exhaustive = elements <= SMALL;
  if (!exhaustive) addFloating(wanted, view, wanted.whole.size > 0 && !request.bounds);
  const root: UiNode = {
    key: keyOf(document),
    role: "document",
    name: document.title,
    url: location.href,
    children: [],
  };
  if (request.bounds) root.bounds = viewport();
  if (wanted.overflows) root.unsearched = true;
  const walker = new Walk({ view, wanted, exhaustive, limit: request.limit, bounds: !!request.bounds });
  walker.read(root, readsAll || (request.scope === "all" && (!request.within || within === document)));

  seen = { nodes: new Map(), texts: walker.texts, roots: walker.roots, hidden: walker.hidden };
  const frames: FrameSlot[] = [];
  const selects: string[] = [];
  for (const node of walk(root)) {
    seen.nodes.set(node.key, node);
    if (node.role === "combobox" && holderOf(node.key) instanceof HTMLSelectElement) selects.push(node.key);
    if (node.role === "iframe")
      frames.push(slotOf(holderOf(node.key) as Element, node.offscreen ? { ...view, width: 0 } : view));
  }
  return { root, frames, selects, suspects: hasSuspects(), unasked: hasUnasked() };
}
