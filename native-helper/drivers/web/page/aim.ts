/** Finds the point at which a person would press an element, or says what is in the way. */

import { centre, contains, type Point, type Rect, type UiNode } from "../../../../src/protocol/node.ts";
import { intersection } from "../../../../src/protocol/rect.ts";
import { BUTTONS, CONTROLS } from "../../../../src/protocol/roles.ts";
import { isClickable, isIcon, NATIVE_CONTROLS } from "./clickable.ts";
import { type Cover, coverOf } from "./covers.ts";
import { boxOf, elementAt, isElement, isInside, labelsOf, lineage, rangeOver, viewport } from "./dom.ts";
import { editorAround, isUnseenField } from "./key-catcher.ts";
import { keyOf } from "./keys.ts";
import { slotOf } from "./read.ts";
import { roleOf } from "./roles.ts";
import { tickDrawnFor } from "./sight.ts";
import { describeWidget } from "./widget.ts";

export interface Aimed {
  /** Absent if no part of the element can be reached. */
  point?: Point;
  cover?: Cover;
  /** The key of the frame that the point lies in. */
  frame?: string;
  scrolled?: boolean;
  /** The control that a press there goes to, if that is not the target itself. */
  control?: UiNode;
}

/** The part of the window's height, at its top and at its bottom, in which a drag may set off scrolling. */
const EDGE = 0.2;
const SPOTS = [0.5, 0.15, 0.85];
const ALIGNMENTS: ScrollLogicalPosition[] = ["center", "end", "start"];

/** The part of a box that is clipped neither by the window nor by what scrolls around the element. */
export function shownPart(element: Element, box: Rect): Rect {
  let shown = intersection(box, viewport());
  let escaping = false;
  for (const around of lineage(element)) {
    if (around === document.body) break;
    const { overflow, position, display } = getComputedStyle(around);
    if (position !== "static") escaping = false;
    const clips = around !== element && !escaping && overflow !== "visible" && !/^(inline|contents)$/.test(display);
    if (clips) shown = intersection(shown, around.getBoundingClientRect());
    if (position === "fixed") break;
    if (position === "absolute") escaping = true;
  }
  return shown;
}

/** What takes a press on the node's behalf: itself, the labels of a control, and what is drawn in its place. */
function surfacesOf(node: Node): Node[] {
  return [node, ...labelsOf(node), tickDrawnFor(node) ?? []].flat();
}

function boxesOf(node: Node): Rect[] {
  const boxes = isElement(node) ? [...node.getClientRects()].filter(({ width, height }) => width * height > 0) : [];
  // A group of shapes takes a press only on them, and they may fill little of its box.
  const shapes =
    node instanceof SVGElement ? [...node.querySelectorAll(":not(g, defs, defs *, title)")].slice(0, 6) : [];
  // A slider's handle may be a mere point, with its knob hung around it.
  const hung = boxes.length === 0 && isElement(node) && roleOf(node) === "slider" ? [...node.children].map(boxOf) : [];
  const own = (boxes.length > 0 ? boxes : [...hung, ...rangeOver(node).getClientRects()]).slice(0, 6);
  return [...own, ...shapes.map((shape) => shape.getBoundingClientRect())];
}

/** A control of its own inside the target, such as the Delete button in the middle of a row, is not the target. */
function isOtherControl(hit: Element, target: Node): boolean {
  const between = lineage(hit);
  const inner = between.slice(0, between.indexOf(target as Element));
  const { control } = target as HTMLLabelElement;
  return inner.some((element) => element !== control && (CONTROLS.has(roleOf(element)) || isClickable(element)));
}

/** Custom controls lay their looks over a real, transparent control, or a placeholder over a field. */
function isDressing(hit: Element, target: Element): boolean {
  const select = target.matches("input") && target.parentElement?.closest("[role=combobox]");
  if (select && isInside(hit, select) && !isOtherControl(hit, select)) return true;
  const shell = lineage(target)
    .slice(1, 4)
    .find((around) => isInside(hit, around));
  if (
    !shell ||
    !target.matches("input, select, textarea, [contenteditable], [role=slider]") ||
    CONTROLS.has(roleOf(hit))
  )
    return false;
  const [outer, inner] = [shell.getBoundingClientRect(), target.getBoundingClientRect()];
  // A combobox shares its frame with the crosses of its chips, and with an input that holds its value for the form.
  const alone =
    target.role === "combobox"
      ? !isOtherControl(hit, shell) && shell.querySelectorAll("[role=combobox]").length === 1
      : shell.querySelectorAll("input, select, textarea, button").length <= 1;
  const snug = alone && outer.height <= Math.max(inner.height, 24) + 24;
  return (
    snug &&
    shell !== document.body &&
    lineage(hit).every((at) => isInside(shell, at) || getComputedStyle(at).position !== "fixed")
  );
}

/** A label that lets presses through is pressed on the shape that is drawn under it, which comes before it. */
function liesOn(label: Element, hit: Element): boolean {
  if (CONTROLS.has(roleOf(label)) || getComputedStyle(label).pointerEvents !== "none") return false;
  const shell = lineage(label)
    .slice(1, 4)
    .find((around) => around !== document.body && isInside(hit, around));
  const earlier = (label.compareDocumentPosition(hit) & Node.DOCUMENT_POSITION_PRECEDING) !== 0;
  return shell !== undefined && earlier && (hit instanceof SVGElement || getComputedStyle(hit).zIndex === "auto");
}

/** A diagram lays an unseen shape over each of its figures, to take the presses for the figure and its label. */
function isHitAreaOf(label: Element, hit: Element): boolean {
  if (!(hit instanceof SVGGeometryElement && label instanceof SVGTextContentElement)) return false;
  const figure = hit.parentElement;
  if (figure?.localName !== "g" || !lineage(label).slice(1, 4).includes(figure)) return false;
  const { fill, fillOpacity, opacity } = getComputedStyle(hit);
  return /^(none|rgba\(.*, 0\))$/.test(fill) || fillOpacity === "0" || opacity === "0";
}

/** A custom element may take the presses for the one control in its shadow root, which then lets them through. */
function isPressedThroughHost(control: Element, hit: Element): boolean {
  const root = control.getRootNode();
  return (
    root instanceof ShadowRoot &&
    hit === root.host &&
    getComputedStyle(control).pointerEvents === "none" &&
    root.querySelectorAll(NATIVE_CONTROLS).length === 1
  );
}

export function reaches(hit: Element | undefined, node: Node): boolean {
  const [element] = lineage(isUnseenField(node) ? editorAround(node) : node);
  if (!hit || !element) return false;
  if (surfacesOf(element).some((surface) => isInside(hit, surface)) || isDressing(hit, element)) return true;
  if (isPressedThroughHost(element, hit) || isHitAreaOf(element, hit)) return true;
  // Text that takes no pointer events, or that lies in a slot, is pressed through what is around it.
  const passive = !isElement(node) || (!CONTROLS.has(roleOf(node)) && getComputedStyle(node).pointerEvents === "none");
  return (passive && isInside(element, hit)) || liesOn(element, hit);
}

function probe(node: Node): Aimed {
  let blocked: Aimed = {};
  let second: Aimed | undefined;
  for (const surface of surfacesOf(node)) {
    const [element] = lineage(surface);
    for (const box of element ? boxesOf(surface) : []) {
      const shown = shownPart(element as Element, box);
      if (shown.width < 1 || shown.height < 1) continue;
      for (const [across, down] of SPOTS.flatMap((y) => SPOTS.map((x) => [x, y] as const))) {
        const point = { x: shown.x + shown.width * across, y: shown.y + shown.height * down };
        const hit = elementAt(point);
        if (!hit) continue;
        if (!reaches(hit, node)) blocked = blocked.cover ? blocked : { cover: coverOf(hit, node) };
        else if (isInside(hit, surface) && !isInside(hit, node) === (surface !== node) && isOtherControl(hit, surface))
          second ??= { point };
        else return { point };
      }
    }
  }
  return second ?? blocked;
}

function positions(element: Element): string {
  return lineage(element)
    .map(({ scrollLeft, scrollTop }) => `${scrollLeft},${scrollTop}`)
    .join();
}

/** Tries the element where it is, and then at each alignment in turn, to get it out from under a sticky bar. */
function scrollUntil(element: Element, attempt: () => Aimed): Aimed {
  let aimed = attempt();
  if (aimed.point) return aimed;
  const before = positions(element);
  const offsets = lineage(element).map((around) => ({ around, left: around.scrollLeft, top: around.scrollTop }));
  for (const block of ALIGNMENTS) {
    element.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    aimed = attempt();
    if (aimed.point) return { ...aimed, scrolled: positions(element) !== before };
  }
  for (const { around, left, top } of offsets) around.scrollTo({ left, top, behavior: "instant" });
  return aimed;
}

export function drawnElement(node: Node): Element {
  const elements = [...surfacesOf(node), ...lineage(node)].filter(isElement);
  return elements.find((element) => element.getClientRects().length > 0) ?? document.documentElement;
}

/** An icon with a title may be a command whose presses the box around it hears. */
function mayBePressed(element: Element): boolean {
  return isClickable(element) || (element.matches("[title], [aria-label]") && isIcon(element, boxOf(element)));
}

/** Adds the control that the point would press: one inside the target, one around it, or the one that a label is for. */
function withControl(aimed: Aimed, target: Node | undefined): Aimed {
  const hit = aimed.point && elementAt(aimed.point);
  const around = hit ? lineage(hit) : [];
  const proper = around.find((element) => CONTROLS.has(roleOf(element)) || element.localName === "label");
  const inner = around.slice(0, proper && around.indexOf(proper));
  const plain = inner.find((element) => mayBePressed(element) && !(target && isInside(target, element)));
  const pressed = proper && proper !== target && BUTTONS.has(roleOf(proper)) ? proper : (plain ?? proper);
  const control = pressed instanceof HTMLLabelElement ? pressed.control : pressed;
  return control && control !== target ? { ...aimed, control: describeWidget(control, roleOf(control)) } : aimed;
}

export function aimAtNode(node: Node): Aimed {
  if (node instanceof Document) return aimAtPoint(centre(viewport()));
  const drawn = isUnseenField(node) ? editorAround(node) : node;
  return withControl(
    scrollUntil(drawnElement(drawn), () => probe(drawn)),
    node,
  );
}

export function aimAtPoint(point: Point): Aimed {
  const hit = contains(viewport(), point) ? (elementAt(point) ?? document.documentElement) : undefined;
  if (!hit) return {};
  if (roleOf(hit) !== "iframe") return withControl({ point }, undefined);
  const { box, scale } = slotOf(hit, viewport());
  return { frame: keyOf(hit), point: { x: (point.x - box.x) / scale, y: (point.y - box.y) / scale } };
}

/** Where a point of a frame's document lies in this one. */
export function aimThroughFrame(frame: Element, inner: Point): Aimed {
  return scrollUntil(frame, () => {
    const { box, scale } = slotOf(frame, viewport());
    const point = { x: box.x + inner.x * scale, y: box.y + inner.y * scale };
    const hit = elementAt(point);
    return hit === frame ? { point } : { cover: hit && coverOf(hit, frame) };
  });
}

/** Many pages scroll under a drag that nears the window's edge, and the goal then moves away from the pointer. */
export function scrollClearOfEdges(nodes: Node[]): boolean {
  const heights = nodes.map((node) => centre(drawnElement(node).getBoundingClientRect()).y);
  const [top, bottom] = [Math.min(...heights), Math.max(...heights)];
  const margin = innerHeight * EDGE;
  if ((top > margin && bottom < innerHeight - margin) || bottom - top > innerHeight - 2 * margin) return false;
  const before = scrollY;
  scrollBy({ top: (top + bottom - innerHeight) / 2, behavior: "instant" });
  return scrollY !== before;
}
