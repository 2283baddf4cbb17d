/** Reads the document into nodes, entering only what is in view or wanted. */

import { LIMITS } from "../../../../src/protocol/limits.ts";
import type { Rect, UiNode } from "../../../../src/protocol/node.ts";
import { intersection } from "../../../../src/protocol/rect.ts";
import { CONTROLS } from "../../../../src/protocol/roles.ts";
import { isIcon, judgeClickable } from "./clickable.ts";
import { describe, isBare } from "./describe.ts";
import { boxOf, childrenOf, focusedElement, isElement, isText, shadowOf, touches } from "./dom.ts";
import { isEmptyDropZone } from "./drop-zones.ts";
import { besideWhat } from "./hints.ts";
import { suspect } from "./hosts.ts";
import { editorAround, isBoxedIn } from "./key-catcher.ts";
import { keyOf } from "./keys.ts";
import { textOf } from "./names.ts";
import { isPlainRating } from "./plain-ratings.ts";
import { isPlainSwitch } from "./plain-switches.ts";
import { orderStars } from "./ratings.ts";
import { roleOf, words } from "./roles.ts";
import { countRows, isVirtual, skipAhead } from "./rows.ts";
import { Run } from "./runs.ts";
import type { Wanted } from "./seek.ts";
import { escapes, hiddenControl, isPlainlyVisible, isTransparent, isWhollyOutside, spills } from "./sight.ts";
import { isSliderHandle } from "./sliders.ts";
import { isStoodIn, wrapsSelect } from "./stand-ins.ts";
import { describeWidget } from "./widget.ts";

const UNDRAWN = words("script style template noscript head defs title desc wbr");
const LEAVES = words("iframe frame input textarea img canvas video audio progress meter object embed");
const FORM_FIELDS = words("select input textarea");
const CONTAINERS = words("form list listitem table row article figure");
const MEANINGFUL = "[aria-label], [aria-labelledby], [title], [tabindex], [draggable=true]";
const EVIDENT = { opacityProperty: true, visibilityProperty: true };

export interface WalkOptions {
  view: Rect;
  wanted: Wanted;
  /** Enter elements that are out of view too, for what may stick out of them into it. */
  exhaustive: boolean;
  limit: number;
  bounds: boolean;
}

/** What holds for an element, and is handed on to its children. */
interface Place {
  parent: UiNode;
  clip: Rect;
  /** Everything here is wanted, in view or not. */
  whole: boolean;
  transparent: boolean;
  /** Hidden from screen readers but plain to see. */
  textOnly: boolean;
  collapsed?: boolean;
  depth: number;
}

/** An element with what has been asked about it so far. */
interface Visited {
  element: Element;
  tag: string;
  box: Rect;
  style: CSSStyleDeclaration;
  drawn: boolean;
  bare: boolean;
}

/** A box without a name takes no line of a snapshot, and so little of the limit. */
function costOf({ role, name }: UiNode): number {
  return !name && (role === "paragraph" || role === "generic") ? 1 / 32 : 1;
}

/** A box's own role, unless that says nothing and the way it is built tells more. */
function apparentRole(box: Element, own: string, bare: boolean): string {
  if ((own === "generic" || own === "list") && isPlainRating(box)) return "slider";
  if (own !== "generic") return own;
  if (wrapsSelect(box)) return "combobox";
  if (isPlainSwitch(box)) return "switch";
  return !bare && isSliderHandle(box) ? "slider" : "generic";
}

export class Walk {
  /** The text nodes behind each `text` node. */
  readonly texts = new Map<string, Text[]>();
  readonly hidden: Element[] = [];
  readonly roots: ShadowRoot[] = [];
  readonly #options: WalkOptions;
  readonly #focused = focusedElement();
  #open: { run: Run; place: Place } | undefined;
  #spare: number;
  #spareInView: number;

  constructor(options: WalkOptions) {
    this.#options = options;
    this.#spare = options.limit;
    this.#spareInView = options.limit;
  }

  read(parent: UiNode, whole: boolean): void {
    const place = { parent, clip: this.#options.view, whole, transparent: false, textOnly: false, depth: 0 };
    if (document.documentElement) this.#visit(document.documentElement, place);
    this.#endRun();
  }

  /** Decides whether an element is read at all, cheapest test first. */
  #visit(element: Element, outer: Place): void {
    const tag = element.localName;
    if (UNDRAWN.has(tag) || (FORM_FIELDS.has(tag) && !this.#options.wanted.hits.has(element) && isStoodIn(element)))
      return;
    const { wanted, view, exhaustive } = this.#options;
    const box = boxOf(element);
    const onPath = wanted.path.has(element);
    const whole = !outer.collapsed && (wanted.whole.has(element) || (outer.whole && this.#spare > 0));
    const near =
      whole || exhaustive || box.width * box.height === 0 || touches(box, view) || spills(element, box, view);
    if (!onPath && (!near || this.#spareInView <= 0)) {
      this.#endRun();
      outer.parent.more = true;
      if (outer.whole && !outer.collapsed) outer.parent.unsearched = true;
      return;
    }
    const style = getComputedStyle(element);
    if (
      exhaustive &&
      !onPath &&
      !whole &&
      !outer.collapsed &&
      !touches(box, outer.clip) &&
      this.#passOver(element, style, outer)
    )
      return;
    // Most elements are plain to see and have no attribute that bears on a reading. Two calls tell, in place of dozens.
    const evident = element.checkVisibility(EVIDENT);
    const bare = isBare(element);
    if (!evident && !element.checkVisibility() && style.display !== "contents") {
      if (this.#isAskedFor(element) && element.matches("input[type=file]")) this.#add(element, "button", box, outer);
      this.hidden.push(element);
      return;
    }
    // Libraries hide from screen readers the small buttons whose work a key does too, such as a field's cross.
    const muted =
      !bare && element.getAttribute("aria-hidden") === "true" && !(tag === "button" && evident && isIcon(element, box));
    const textOnly =
      outer.textOnly || (muted && !CONTROLS.has(outer.parent.role) && isPlainlyVisible(element, box, outer.clip));
    // Icons are hidden from screen readers by habit, also those that are all there is to press.
    const silent =
      muted && !textOnly && !(isIcon(element, box) && judgeClickable(element, roleOf(element), box, style));
    if (!onPath && (silent || (!bare && element.hasAttribute("inert")))) this.#framesIn(element, outer);
    else if (tag === "br") this.#open?.run.breakLine();
    else {
      const { parent, depth } = outer;
      const clip = outer.clip === view || escapes(element, style) ? view : outer.clip;
      const collapsed = outer.collapsed && clip !== view;
      const transparent = outer.transparent || (!evident && isTransparent(element, style));
      if (transparent !== outer.transparent) this.hidden.push(element);
      const drawn = evident || style.visibility === "visible";
      this.#enter(
        { element, tag, box, style, drawn, bare },
        {
          parent,
          clip,
          whole,
          transparent,
          textOnly: textOnly || muted,
          collapsed,
          depth,
        },
      );
    }
  }

  /** Leaves out a block that is scrolled away, unless something sticks out of it. */
  #passOver(element: Element, { display }: CSSStyleDeclaration, outer: Place): boolean {
    if (display.startsWith("inline")) return false;
    const parts = [element, ...element.querySelectorAll("*")];
    if (!isWhollyOutside(parts, outer.clip, this.#options.view)) return false;
    for (const part of parts) suspect(part);
    this.#endRun();
    outer.parent.more = true;
    return true;
  }

  #enter({ element, tag, box, style, drawn, bare }: Visited, place: Place): void {
    const { display } = style;
    const inline = display === "inline" || display === "contents";
    const clips = !inline && place.depth > 0 && element !== document.body && style.overflow !== "visible";
    const virtual = clips && touches(box, place.clip) && isVirtual(element);
    const control = hiddenControl(element);
    const role = apparentRole(element, roleOf(control ?? element), bare);
    const marked = (): boolean => (!inline && element.hasAttribute("id")) || element.matches(MEANINGFUL);
    const matters = role !== "generic" || virtual || (!bare && marked());
    const clickable = drawn && (!place.textOnly || isIcon(element, box)) && judgeClickable(element, role, box, style);
    const zone = drawn && !place.textOnly && !clickable && isEmptyDropZone(element, role, box);
    const ownNode =
      drawn && (role === "iframe" || clickable || zone || (matters && !place.textOnly) || this.#isAskedFor(element));
    const shadow = shadowOf(element);
    if (shadow) this.roots.push(shadow);
    else suspect(element);
    if (!drawn) this.hidden.push(element);

    if (ownNode || !inline) this.#endRun();
    const node = ownNode ? this.#add(control ?? element, role, box, place, bare && !control) : undefined;
    if (node && zone) node.name ||= `drop zone ${besideWhat(element)}`.trim();
    if (node && virtual) node.virtual = true;
    if (node && control) node.name = textOf(element) || node.name;
    const sought = place.whole || (!place.collapsed && this.#options.wanted.path.has(element));
    const inner = { ...place, parent: node ?? place.parent, depth: place.depth + 1 };
    if (clips) inner.clip = intersection(place.clip, box);
    // What is clipped to nothing is collapsed, not scrolled away.
    if (clips && box.width * box.height === 0) inner.collapsed = true;
    if (element instanceof HTMLSelectElement) this.#optionsOf(element, node, sought);
    else if (place.depth >= LIMITS.depth) {
      inner.parent.more = true;
      if (sought) inner.parent.unsearched = true;
    } else if (!LEAVES.has(tag) && !control) this.#children(element, style, drawn, inline, inner);
    if (ownNode || !inline) this.#endRun();
    if (node) this.#finish(element, node, box, place.parent, sought);
  }

  /** Takes back a node that has turned out to say nothing. */
  #finish(element: Element, node: UiNode, box: Rect, parent: UiNode, sought: boolean): void {
    const [child, second] = node.children;
    countRows(element, node);
    if (node.role === "radiogroup") orderStars(node);
    if (node.offscreen && node.children.some(({ offscreen }) => !offscreen)) delete node.offscreen;
    if (this.#isAskedFor(element)) return;
    if (node.role === "generic" && child?.name === node.name && child.role !== "text" && !second) node.name = "";
    // A box around nothing but a control is no second thing to press.
    if (node.clickable && !node.name && child && !second && CONTROLS.has(child.role)) delete node.clickable;
    const namesParent =
      node.role === "image" && !node.clickable && CONTROLS.has(parent.role) && parent.name.includes(node.name);
    const unseen = node.offscreen && !sought && !child;
    const isShell = CONTAINERS.has(node.role) && !node.name && !child && !node.more && box.width * box.height === 0;
    if (namesParent || isShell || unseen) parent.children.pop();
    if (!unseen) return;
    parent.more = true;
    this.#spare += costOf(node);
  }

  #isAskedFor(element: Element): boolean {
    return this.#options.wanted.hits.has(element) || this.#options.wanted.named.has(element);
  }

  /** Pictures still show a frame that is hidden from readers, and the gate must know whose it is. */
  #framesIn(element: Element, place: Place): void {
    for (const frame of element.localName === "iframe" ? [element] : element.querySelectorAll("iframe")) {
      if (frame.checkVisibility()) this.#add(frame, "iframe", frame.getBoundingClientRect(), place);
    }
  }

  #add(element: Element, role: string, box: Rect, place: Place, bare = false): UiNode {
    const node = describeWidget(element, role, this.#focused, bare);
    if (this.#options.wanted.hits.has(element)) node.hit = true;
    if (isBoxedIn(element))
      return this.#append(node, boxOf(editorAround(element)), { ...place, clip: this.#options.view });
    return this.#append(node, box, place);
  }

  #append(node: UiNode, box: Rect, place: Place): UiNode {
    if (touches(box, place.clip)) this.#spareInView--;
    else node.offscreen = true;
    if (this.#options.bounds || node.role === "canvas" || node.role === "iframe") {
      node.bounds = { x: box.x, y: box.y, width: box.width, height: box.height };
    }
    this.#spare -= costOf(node);
    place.parent.children.push(node);
    return node;
  }

  #optionsOf(select: HTMLSelectElement, node: UiNode | undefined, sought: boolean): void {
    const closed = node?.role === "combobox";
    if (!node || (closed && !sought)) return;
    for (const option of select.options) {
      if (option.hidden) continue;
      const child = describe(option, "option", undefined);
      if (closed || node.offscreen) child.offscreen = true;
      node.children.push(child);
    }
  }

  #children(element: Element, style: CSSStyleDeclaration, drawn: boolean, inline: boolean, place: Place): void {
    if (!element.firstChild && !shadowOf(element) && element.localName !== "slot") return;
    if (!inline && style.contentVisibility === "hidden") return;
    const folded = element instanceof HTMLDetailsElement && !element.open;
    const readsText = drawn && !place.transparent && !folded;
    const long = !inline && !place.whole && !this.#options.exhaustive && !shadowOf(element);
    const some = long ? skipAhead(element, style, place.clip, this.#options.wanted.path) : undefined;
    if (some) place.parent.more = true;
    for (const child of some ?? childrenOf(element)) {
      if (isElement(child)) this.#visit(child, place);
      else if (readsText && isText(child)) {
        const blank = !/\S/.test(child.data);
        if (!blank && style.fontSize === "0px") continue;
        if (!this.#open && !blank) this.#open = { run: new Run(child, style), place };
        this.#open?.run.add(child, style);
      }
    }
  }

  #endRun(): void {
    if (!this.#open) return;
    const { run, place } = this.#open;
    this.#open = undefined;
    if (run.namesControl()) return;
    const box = run.box();
    const { whole } = this.#options.wanted;
    const sought = place.whole || run.parts.some(({ parentNode }) => parentNode && whole.has(parentNode));
    if (touches(box, place.clip) || (sought && !place.collapsed)) {
      const { key } = this.#append({ key: keyOf(run.first), role: "text", name: run.text(), children: [] }, box, place);
      this.texts.set(key, run.parts);
    } else if (!place.collapsed) place.parent.more = true;
  }
}
