/** Reads a window into nodes: first what shows, then as much beyond it as was asked for and there is time for. */
import { LIMITS } from "../../../../src/protocol/limits.ts";
import { contains, type Point, type Rect, type UiNode, walk } from "../../../../src/protocol/node.ts";
import { hasArea, intersection, onDesktop, relativeTo } from "../../../../src/protocol/rect.ts";
import { MENU_PARTS } from "../../../../src/protocol/roles.ts";
import type { ReadRequest } from "../../driver.ts";
import { gone } from "../problems.ts";
import { type Attributes, actionName, frameOf, numberOf, textOf } from "./attributes.ts";
import { type Element, type Elements, elementOf, elementsOf } from "./elements.ts";
import { menuBarItems } from "./menus.ts";
import { isField, toNode } from "./nodes.ts";
import { Seeking } from "./seeking.ts";
import { type Rows, Survey } from "./survey.ts";

/** These lie above the window and are not cut off by it. */
const FLOATING = new Set(["AXMenu", "AXMenuBar", "AXSheet", "AXPopover", "AXDrawer", "AXHelpTag"]);
/** Nodes out of view that a search looks at unless it is thorough. */
const CHEAP = 300;
/** How long a search goes on for further matches once everything sought has been found, in ms. */
const LINGER = 500;
/** Matches whose actions are asked for. That takes a message each, so other nodes list none. */
const WITH_ACTIONS = 4;
const EVERYWHERE: Rect = { x: -1e9, y: -1e9, width: 2e9, height: 2e9 };

interface Place {
  parent?: Element;
  view: Rect;
  depth: number;
  offscreen: boolean;
  web: boolean;
  /** What is out of view here may be read. */
  beyond: boolean;
  /** Everything here is read, in view or not: a menu that was asked for, or a row. */
  whole: boolean;
}

export interface TreeOptions {
  terminal: boolean;
  /** Open menus, which are listed as windows of their own. */
  apart: Set<Element>;
  /** The time after which nothing more is read out of view, by `Date.now()`. */
  until: number;
}

export class TreeReader {
  readonly #elements: Elements;
  readonly #survey: Survey;
  readonly #request: ReadRequest;
  readonly #options: TreeOptions;
  readonly #seeking: Seeking;
  /** The elements sought by key, and their ancestors. */
  readonly #wanted: Set<Element>;
  readonly #nodes = new Map<Element, UiNode>();
  readonly #matches = new Set<Element>();
  #origin: Point = { x: 0, y: 0 };

  #until: number;
  #shown = 0;
  #spare = 0;

  constructor(elements: Elements, request: ReadRequest, options: TreeOptions) {
    this.#elements = elements;
    this.#survey = new Survey(elements);
    this.#request = request;
    this.#options = options;
    this.#until = options.until;
    this.#seeking = new Seeking(request.seek);
    const keys = [...(request.seek?.keys ?? []), ...(request.within ? [request.within] : [])];
    this.#wanted = new Set(keys.flatMap((key) => elements.known(key)?.lineage() ?? []));
  }

  read(window: Element): UiNode {
    const { scope, seek, limit } = this.#request;
    let root = this.#pass(window);
    if (scope === "all") this.#spare = limit - this.#nodes.size;
    if (this.#seeking.active && seek?.thorough) this.#spare = Number.POSITIVE_INFINITY;
    else if (!this.#seeking.satisfied) this.#spare = Math.max(this.#spare, CHEAP);
    if (this.#spare > 0) {
      root = this.#pass(window);
      if (scope === "view") this.#seeking.prune(root);
    }
    this.#label();
    for (const element of [...this.#matches].slice(0, WITH_ACTIONS)) {
      const node = this.#nodes.get(element);
      const actions = node ? this.#elements.actions(element).map(actionName) : [];
      if (node && actions.length > 0) node.actions = actions;
    }
    if (seek?.point) this.#markHit(root, seek.point);
    return root;
  }

  #pass(window: Element): UiNode {
    const { seek, within } = this.#request;
    this.#nodes.clear();
    this.#shown = 0;
    const frame = frameOf(this.#survey.look(window) ?? {});
    this.#origin = frame ?? this.#origin;
    const view = hasArea(frame) ? frame : EVERYWHERE;
    const place: Place = { view, depth: 0, offscreen: false, web: false, beyond: !within, whole: false };
    const { app } = this.#elements;
    const bar =
      seek?.menus || this.#wantsMenuBar() ? elementOf(this.#elements.get(app, ["AXMenuBar"])?.AXMenuBar) : undefined;
    const root = this.#visit(window, place);
    if (!root) throw gone();

    this.#shown = 0;
    const menus = bar && this.#visit(bar, { ...place, parent: window, depth: 1, offscreen: true, whole: true });
    if (menus) root.children.push(menus);
    return root;
  }

  #wantsMenuBar(): boolean {
    return [...this.#wanted].some(({ role }) => role === "AXMenuBar");
  }

  /** Returns undefined for what is not there to be read, and null for what was left out. */
  #visit(element: Element, place: Place): UiNode | undefined | null {
    if (this.#nodes.has(element)) return undefined;
    const wanted = this.#wanted.has(element);
    if (place.depth > LIMITS.depth || (this.#shown >= this.#request.limit && place.parent && !wanted)) return null;
    if (place.offscreen && !place.whole && !wanted && !this.#mayGoBeyond(place)) return null;
    const attributes = this.#survey.look(element, place.parent);
    if (!attributes) return undefined;
    const role = textOf(attributes.AXRole);
    const frame = frameOf(attributes);
    const inBar = place.parent?.role === "AXMenuBarItem";
    if (place.parent && !(inBar && this.#request.seek?.menus) && this.#options.apart.has(element)) return undefined;
    const closed = role === "AXMenu" && !hasArea(frame);
    if (closed && !wanted && !this.#request.seek?.menus) return undefined;
    const offscreen =
      role === "AXMenu" ? closed : place.offscreen || (!FLOATING.has(role) && isOutside(attributes, frame, place));
    if (offscreen && !closed && !place.whole && !wanted && !this.#mayGoBeyond(place)) return null;
    if (offscreen && !role.startsWith("AXMenu")) this.#spare--;
    else this.#shown++;

    element.parent = place.parent;
    const { terminal } = this.#options;
    const node = toNode(element.key, attributes, { parentRole: place.parent?.role, web: place.web, terminal });
    this.#nodes.set(element, node);
    if (offscreen) node.offscreen = true;
    if (hasArea(frame)) node.bounds = relativeTo(this.#origin, frame);
    // In a closed menu this is left over from when it was last open, or says only that the app is in the background.
    if (offscreen && role === "AXMenuItem") delete node.disabled;
    if (isField(attributes) && node.role !== "terminal" && !node.password && !node.disabled) {
      if (!this.#survey.isWritable(element)) node.readonly = true;
    }
    if (this.#seeking.note(node)) this.#matches.add(element);
    const enough = this.#seeking.active && this.#seeking.satisfied && !this.#request.seek?.every;
    if (enough && this.#spare > 0 && this.#request.scope === "view") {
      this.#until = Math.min(this.#until, Date.now() + LINGER);
    }

    const clips = hasArea(frame) && (role === "AXScrollArea" || FLOATING.has(role));
    this.#addChildren(element, attributes, node, {
      parent: element,
      view: !clips ? place.view : FLOATING.has(role) ? frame : intersection(place.view, frame),
      depth: place.depth + 1,
      offscreen,
      web: place.web || role === "AXWebArea",
      beyond: place.beyond || element.key === this.#request.within,
      whole: place.whole || closed || (role === "AXRow" && (offscreen || this.#request.seek !== undefined)),
    });
    return node;
  }

  #mayGoBeyond(place: Place): boolean {
    return place.beyond && this.#spare > 0 && Date.now() < this.#until;
  }

  #addChildren(element: Element, attributes: Attributes, node: UiNode, place: Place): void {
    const rows = this.#survey.rows(element);
    let children = rows ? elementsOf([attributes.AXHeader]) : elementsOf(attributes.AXChildren);
    const count = children.length;
    if (element.role === "AXMenuBar") children = menuBarItems(element, children, this.#elements);
    else if (place.offscreen && element.role?.endsWith("Item") && this.#isOffThePath(element, node)) children = [];
    else if (!place.offscreen && !place.whole && !this.#mayGoBeyond(place)) {
      const near = new Set(this.#survey.nearView(element, children, place.view));
      children = children.filter((child) => near.has(child) || this.#wanted.has(child));
    }
    if ((children.length < count && element.role !== "AXMenuBar") || attributes.failed?.includes("AXChildren"))
      this.#leaveOut(node);
    for (const child of children) this.#add(node, child, place);
    if (rows) this.#addRows(element, rows, node, place);
  }

  /** A thorough read leaves out only what it has no room or no time for. The items of closed menus are never sought. */
  #leaveOut(parent: UiNode): void {
    parent.more = true;
    if (this.#request.seek?.thorough && !MENU_PARTS.has(parent.role)) parent.unsearched = true;
  }

  #add(parent: UiNode, element: Element, place: Place): UiNode | undefined {
    const node = this.#visit(element, place);
    if (node) parent.children.push(node);
    if (node === null) this.#leaveOut(parent);
    return node ?? undefined;
  }

  /** A menu bar can hold thousands of items. Where a path names one of a menu's items, only that one is opened. */
  #isOffThePath(item: Element, node: UiNode): boolean {
    if (this.#wanted.has(item) || this.#seeking.isNamed(node.name) || !item.parent) return false;
    if (!this.#request.seek?.menus) return true;
    const siblings = elementsOf(this.#survey.look(item.parent)?.AXChildren);
    return siblings.some((sibling) => this.#seeking.isNamed(textOf(this.#survey.look(sibling, item.parent)?.AXTitle)));
  }

  #addRows(table: Element, rows: Rows, node: UiNode, place: Place): void {
    const header = node.children.splice(0);
    const indexes = new Map<UiNode, number>();
    const add = (row: Element, at: Place, index?: number): void => {
      const added = this.#add(node, row, at) ?? this.#nodes.get(row);
      const known = added && (numberOf(this.#survey.look(row, table)?.AXIndex) ?? index);
      if (added && known !== undefined) indexes.set(added, known);
    };
    const hidden = { ...place, offscreen: true };
    for (const row of this.#survey.nearView(table, rows.shown, place.view)) add(row, place);
    const shown = [...indexes.values()];
    for (const row of this.#wanted)
      if (row.parent === table && !header.includes(this.#nodes.get(row) as UiNode)) add(row, hidden);
    if ((this.#request.scope === "all" || this.#request.seek?.thorough) && this.#mayGoBeyond(place)) {
      let index = 0;
      for (const row of this.#survey.everyRow(table, rows)) {
        if (!this.#mayGoBeyond(place)) break;
        add(row, hidden, index++);
      }
    }
    node.children.sort((a, b) => (indexes.get(a) ?? rows.total) - (indexes.get(b) ?? rows.total));
    if (node.children.length < rows.total) {
      this.#leaveOut(node);
      const all = [...indexes.values()].sort((a, b) => a - b);
      const unbroken = (all.at(-1) ?? 0) - (all[0] ?? 0) === all.length - 1;
      const run = unbroken && this.#request.scope === "all" ? all : shown;
      if (run.length > 0)
        node.rows = { first: (run[0] as number) + 1, last: (run.at(-1) as number) + 1, total: rows.total };
    }
    node.children.unshift(...header);
  }

  /** Names controls after the labels that they point to, and marks each dialog's default button. */
  #label(): void {
    for (const [element, node] of this.#nodes) {
      const attributes = this.#survey.look(element) ?? {};
      const label = node.name || node.role === "menu" ? undefined : elementOf(attributes.AXTitleUIElement);
      const text = label && this.#survey.look(label, element);
      if (label && text) node.name = toNode(label.key, text, {}).name;
      const button = this.#nodes.get(elementOf(attributes.AXDefaultButton) as Element);
      if (button) button.default = true;
    }
  }

  /** The app's own hit test knows what lies on top, but it may answer for another of its windows. */
  #markHit(root: UiNode, point: Point): void {
    const top = this.#elements.at(onDesktop(this.#origin, point));
    const hit =
      (top && this.#nodes.get(top)) ??
      [...walk(root)].findLast(({ bounds, offscreen }) => !offscreen && bounds && contains(bounds, point));
    if (hit) hit.hit = true;
  }
}

function isOutside(attributes: Attributes, frame: Rect | undefined, { view, web }: Place): boolean {
  if (!frame) return false;
  // Chromium squeezes what is scrolled away into a line at the edge of whichever box cuts it off.
  const thinnest = Math.min(frame.width, frame.height);
  if (web && thinnest <= 1) return thinnest > 0 || elementsOf(attributes.AXChildren).length === 0;
  return hasArea(frame) && !hasArea(intersection(frame, view));
}
