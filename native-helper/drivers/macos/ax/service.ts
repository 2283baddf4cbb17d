/** What the helper can ask of one app. It runs on a thread of that app's own, and takes and returns plain data. */
import { Problem } from "../../../../src/protocol/errors.ts";
import { LIMITS } from "../../../../src/protocol/limits.ts";
import { type Point, type Rect, type UiNode, walk } from "../../../../src/protocol/node.ts";
import { intersection } from "../../../../src/protocol/rect.ts";
import type { ReadRequest, Signal } from "../../driver.ts";
import { K } from "../native/constants.ts";
import type { System } from "../native/system.ts";
import { gone } from "../problems.ts";
import { FRAME, flagOf, frameOf, numberOf, textOf } from "./attributes.ts";
import { type Element, Elements, elementOf, elementsOf, type Written } from "./elements.ts";
import { type MenuItem, Shortcuts } from "./menus.ts";
import { isPassword } from "./nodes.ts";
import { observeChanges, type Tapped, tapInput } from "./observer.ts";
import { findScroller, type Scroller } from "./scrolling.ts";
import { TreeReader } from "./tree.ts";
import { type WindowFacts, Windows } from "./windows.ts";

export interface AppSetup {
  pid: number;
  /** Starts every key, so that keys from an earlier thread for this app are stale. */
  prefix: string;
  terminal: boolean;
  browser: boolean;
}

export type AppEvent = { signal: Signal } | { input: Tapped };

/** An element as it is now, with what choosing a route needs to know. */
export interface Probe {
  key: string;
  role: string;
  enabled: boolean;
  password: boolean;
  web: boolean;
  filePanel: boolean;
  /** For an item under the menu bar, the items that open the menus on the way to it. */
  menuPath?: string[];
  /** On the desktop: all of it, and the part that its scroll areas leave in view. */
  frame?: Rect;
  visible?: Rect;
  actions: string[];
  settable: string[];
  /** The row that it is or is in. */
  row?: string;
  /** Its value if that is a number, and the length of its text. */
  number?: number;
  length: number;
}

/** An element, a window by its id, or the app itself. */
export type Address = string | { window: string } | "app";

const PROBE = ["AXRole", "AXSubrole", "AXEnabled", "AXValue", "AXNumberOfCharacters", ...FRAME];
const WINDOW_EVENTS = /^AX(Window|Sheet|Drawer|HelpTag|Menu)/;
const ENHANCED = "AXEnhancedUserInterface";

export class AppService {
  readonly elements: Elements;
  readonly #system: System;
  readonly #setup: AppSetup;
  readonly #emit: (event: AppEvent) => void;
  readonly #windows: Windows;
  readonly #shortcuts: Shortcuts;
  readonly #stops = new Map<string, () => void>();
  readonly #opened: Element[] = [];
  /** The attribute that was set to make the app build its web content's tree. */
  #woken: string | undefined;

  constructor(system: System, setup: AppSetup, emit: (event: AppEvent) => void) {
    this.#system = system;
    this.#setup = setup;
    this.#emit = emit;
    this.elements = new Elements(system, setup.pid, setup.prefix);
    this.#windows = new Windows(this.elements, setup.browser);
    this.#shortcuts = new Shortcuts(this.elements);
  }

  windows(): WindowFacts[] {
    // A submenu is read as a part of its menu.
    for (const menu of this.#opened.splice(0)) {
      if (this.#climb(menu, 2)[1]?.role !== "AXMenuItem") this.#windows.openMenus.add(menu);
    }
    return this.#windows.list();
  }

  read(window: string, request: ReadRequest, until: number): UiNode {
    const options = { terminal: this.#setup.terminal, apart: this.#windows.openMenus, until };
    const element = this.#windows.find(window);
    const root = new TreeReader(this.elements, request, options).read(element);
    return this.#windows.isStowed(element) ? { ...root, role: "window" } : root;
  }

  /** Has Chromium build the tree of its web content. Returns false if that was on already. */
  wake(): boolean {
    const { elements } = this;
    const names = ["AXManualAccessibility", ENHANCED];
    const state = elements.require(elements.app, ["AXRole", ...names]);
    if (this.#woken || names.some((name) => flagOf(state[name]))) return false;
    // Chrome answers "not implemented" to the second and acts on it all the same.
    this.#woken = names.find((name) => {
      const status = elements.set(elements.app, name, true);
      return name === ENHANCED || (status !== K.kAXErrorAttributeUnsupported && status !== K.kAXErrorNotImplemented);
    });
    return true;
  }

  probe(address: Address, settable: string[] = []): Probe {
    const { elements } = this;
    const element = this.#find(address);
    const attributes = elements.require(element, PROBE);
    const lineage = element.parent ? element.lineage() : this.#climb(element);
    const frame = frameOf(attributes);
    const above = lineage.findIndex(({ role }) => role === "AXMenu" || role === "AXPopover" || role === "AXSheet");
    const views = lineage
      .slice(1, above < 0 ? undefined : above)
      .filter(({ role }) => role === "AXScrollArea" || role === "AXWindow")
      .flatMap((view) => frameOf(elements.get(view, FRAME) ?? {}) ?? []);
    return {
      key: element.key,
      role: textOf(attributes.AXRole),
      enabled: flagOf(attributes.AXEnabled) !== false,
      password: isPassword(attributes),
      web: lineage.some(({ role }) => role === "AXWebArea"),
      filePanel: lineage.some(({ filePanel }) => filePanel),
      menuPath:
        element.role === "AXMenuItem" && lineage.some(({ role }) => role === "AXMenuBar")
          ? lineage
              .slice(1)
              .flatMap(({ role, key }) => (role?.endsWith("Item") ? [key] : []))
              .reverse()
          : undefined,
      frame,
      visible: frame && views.reduce(intersection, frame),
      actions: elements.actions(element),
      settable: settable.filter((name) => elements.settable(element, name)),
      row: lineage.slice(0, 4).find(({ role }) => role === "AXRow")?.key,
      number: numberOf(attributes.AXValue),
      length: numberOf(attributes.AXNumberOfCharacters) ?? textOf(attributes.AXValue).length,
    };
  }

  /** The key of the element that an attribute refers to. */
  follow(address: Address, name: string): string | undefined {
    return elementOf(this.elements.require(this.#find(address), [name])[name])?.key;
  }

  flag(address: Address, name: string): boolean | undefined {
    return flagOf(this.elements.require(this.#find(address), [name])[name]);
  }

  /** Whether keys sent to the app would go to this element or window, or to something in it. */
  hasFocus(address: Address): boolean {
    const { elements } = this;
    const target = this.#find(address);
    const { AXFocusedUIElement, AXFocusedWindow } = elements.require(elements.app, [
      "AXFocusedUIElement",
      "AXFocusedWindow",
    ]);
    const focused = elementOf(AXFocusedUIElement);
    if (AXFocusedWindow === target || focused === target || (focused && this.#climb(focused).includes(target)))
      return true;
    // In the background, an app names its web view and not the field in it.
    return (
      target.role !== "AXWindow" &&
      target.lineage().includes(AXFocusedWindow as Element) &&
      this.flag(address, "AXFocused") === true
    );
  }

  /** What a click at this point would hit in place of the element, in a few words. */
  cover(address: Address, point: Point): string | undefined {
    const target = this.#find(address);
    const top = this.elements.at(point);
    if (!top || target.lineage().includes(top) || this.#climb(top).includes(target)) return undefined;
    const { AXTitle, AXDescription, AXRole } = this.elements.get(top, ["AXRole", "AXTitle", "AXDescription"]) ?? {};
    return textOf(AXTitle) || textOf(AXDescription) || textOf(AXRole);
  }

  isTopmostAt(point: Point): boolean {
    return this.elements.isTopmostAt(point);
  }

  keyAt(point: Point): string | undefined {
    return this.elements.at(point)?.key;
  }

  /** For something under the menu bar: the titles on the way to it if it is a command, and else none. */
  commandPath(key: string): string[] | undefined {
    const line = this.#climb(this.#find(key));
    if (!line.some(({ role }) => role === "AXMenuBar")) return undefined;
    const items = line.filter(({ role }) => role?.endsWith("Item"));
    const facts = items.map((item) => this.elements.require(item, ["AXTitle", "AXChildren"]));
    if (line[0]?.role !== "AXMenuItem" || elementsOf(facts[0]?.AXChildren).length > 0) return [];
    return facts.map(({ AXTitle }) => textOf(AXTitle)).reverse();
  }

  /** The nearest scroll area at or around the element, or else the largest in the window. */
  scroller(window: string, key: string | undefined, vertical: boolean): Scroller | undefined {
    const isArea = (element: Element | undefined): element is Element => element?.role === "AXScrollArea";
    const around = key ? this.#climb(this.#find(key)).filter(isArea) : [];
    if (around.length > 0) return findScroller(this.elements, around, vertical);
    const size = ({ bounds }: UiNode): number => (bounds ? bounds.width * bounds.height : 0);
    const nodes = [...walk(this.read(window, { scope: "view", limit: LIMITS.nodes }, 0))].sort(
      (a, b) => size(b) - size(a),
    );
    return findScroller(this.elements, nodes.map((node) => this.elements.known(node.key)).filter(isArea), vertical);
  }

  shortcut(character: string, modifiers: number): MenuItem | undefined {
    return this.#shortcuts.find(character, modifiers);
  }

  perform(address: Address, action: string): number {
    return this.elements.perform(this.#find(address), action);
  }

  set(address: Address, name: string, value: Written): number {
    return this.elements.set(this.#find(address), name, value);
  }

  append(key: string, text: string): number {
    const element = this.#find(key);
    const before = textOf(this.elements.require(element, ["AXValue"]).AXValue);
    if (before.length > LIMITS.text)
      throw new Problem("too-large", "the field holds too much text to be written back whole");
    return this.elements.set(element, "AXValue", before + text);
  }

  /** Closes the menu that an item has opened. */
  dismiss(key: string): void {
    const [menu] = elementsOf(this.elements.require(this.#find(key), ["AXChildren"]).AXChildren);
    if (menu) this.elements.perform(menu, "AXCancel");
  }

  place(window: string, { x, y, width, height }: Rect): number {
    const { elements } = this;
    const element = this.#windows.find(window);
    const before = frameOf(elements.require(element, FRAME));
    // With this on, AppKit animates each change, and the next one cuts it short.
    const enhanced = this.flag("app", ENHANCED);
    if (enhanced) elements.set(elements.app, ENHANCED, false);
    const resize = (): number =>
      before?.width === width && before.height === height
        ? 0
        : elements.set(element, "AXSize", { size: [width, height] });
    // A size is held to the display that the window is on, so it is given before the move and again after it.
    resize();
    const statuses = [
      before?.x === x && before.y === y ? 0 : elements.set(element, "AXPosition", { point: { x, y } }),
      resize(),
    ];
    if (enhanced) elements.set(elements.app, ENHANCED, true);
    return statuses.find((status) => status !== 0) ?? 0;
  }

  listen(to: "signal" | "input", on: boolean): void {
    const { pid } = this.#setup;
    if (!on) {
      this.#stops.get(to)?.();
      this.#stops.delete(to);
    } else if (!this.#stops.has(to)) {
      const stop =
        to === "signal"
          ? observeChanges(this.#system, this.elements, pid, this.#changed)
          : tapInput(this.#system, pid, (input) => this.#emit({ input }));
      this.#stops.set(to, stop);
    }
  }

  close(): void {
    this.listen("signal", false);
    this.listen("input", false);
    try {
      if (this.#woken) this.elements.set(this.elements.app, this.#woken, false);
    } finally {
      this.elements.close();
    }
  }

  readonly #changed = (name: string, element: Element): void => {
    if (name === "AXMenuOpened") this.#opened.push(element);
    if (name === "AXMenuClosed") this.#windows.openMenus.delete(element);
    const destroyed = name === "AXUIElementDestroyed";
    if (destroyed) this.elements.forget(element);
    // Apps destroy elements all the time that no read ever came across.
    if (destroyed && element.role === undefined) return;
    const subject = destroyed ? element.parent : element;
    this.#emit({ signal: subject && !WINDOW_EVENTS.test(name) ? { key: subject.key } : {} });
  };

  #find(address: Address): Element {
    if (typeof address !== "string") return this.#windows.find(address.window);
    const element = address === "app" ? this.elements.app : this.elements.known(address);
    if (!element) throw gone();
    return element;
  }

  /** The element and its ancestors as the app gives them now. */
  #climb(element: Element, levels: number = LIMITS.depth): Element[] {
    const line = new Set([element]);
    for (const at of line) {
      const parent = elementOf(this.elements.get(at, ["AXRole", "AXParent"])?.AXParent);
      if (parent && line.size < levels) line.add(parent);
    }
    return [...line];
  }
}
