/** An app's windows, and the other things that it shows outside them: open menus, status items, the Dock, the desktop. */
import { Problem } from "../../../../src/protocol/errors.ts";
import { hasArea } from "../../../../src/protocol/rect.ts";
import type { Window } from "../../driver.ts";
import { lockedScreen } from "../problems.ts";
import { type Attributes, FRAME, flagOf, frameOf, textOf } from "./attributes.ts";
import { type Element, type Elements, elementOf, elementsOf } from "./elements.ts";

export type WindowFacts = Omit<Window, "app">;

const APP = [
  "AXRole",
  "AXWindows",
  "AXChildren",
  "AXFocusedWindow",
  "AXMainWindow",
  "AXMenuBar",
  "AXExtrasMenuBar",
  "AXFrontmost",
  "AXHidden",
];
const WINDOW = [
  "AXRole",
  "AXSubrole",
  "AXTitle",
  "AXDescription",
  "AXModal",
  "AXMinimized",
  "AXDocument",
  "AXChildren",
  ...FRAME,
];
const PANE = ["AXRole", "AXURL", "AXChildren", ...FRAME];
const PANES = new Set(["AXGroup", "AXSplitGroup", "AXTabGroup", "AXScrollArea", "AXWebArea", "AXUnknown"]);
const PANES_SEARCHED = 120;
/** The input-source and caps-lock badges at the caret are windows of the app, and smaller than this. */
const BADGE = 100;

/** A real window's id is its number with the window server. */
export function hasNumber(id: string): boolean {
  return /^\d+$/.test(id);
}

function kindOf({ AXRole, AXSubrole, AXModal }: Attributes): Window["kind"] {
  if (AXRole === "AXMenu" || AXRole === "AXHelpTag" || AXRole === "AXPopover") return "popup";
  if (flagOf(AXModal) || AXRole === "AXSheet" || AXSubrole === "AXDialog" || AXSubrole === "AXSystemDialog")
    return "dialog";
  return AXRole === "AXWindow" && AXSubrole === "AXUnknown" ? "popup" : "window";
}

/** A closed menu, an empty bar, the Touch Bar or a badge. */
function isNoWindow(attributes: Attributes): boolean {
  const { AXRole, AXSubrole, AXTitle, AXChildren } = attributes;
  const frame = frameOf(attributes);
  if (AXRole === "AXMenu") return !hasArea(frame);
  if (AXRole === "AXMenuBar") return elementsOf(AXChildren).length === 0;
  if (AXRole === "AXFunctionRowTopLevelElement") return true;
  return AXSubrole === "AXDialog" && !AXTitle && !!frame && frame.width < BADGE && frame.height < BADGE;
}

export class Windows {
  /** Kept by the observer, since a menu need not be anybody's child. */
  readonly openMenus = new Set<Element>();
  readonly #elements: Elements;
  readonly #browser: boolean;
  #ids = new Map<Element, string>();
  /** AppKit calls a window a dialog for as long as it is minimized, or its app is hidden. */
  readonly #stowed = new WeakSet<Element>();

  constructor(elements: Elements, browser: boolean) {
    this.#elements = elements;
    this.#browser = browser;
  }

  find(id: string): Element {
    const lookUp = (): Element | undefined => [...this.#ids].find(([, known]) => known === id)?.[0];
    if (!lookUp()) this.list();
    const element = lookUp();
    if (!element) throw new Problem("no-window", "the window has closed", { next: "List the app's windows again." });
    return element;
  }

  isStowed(window: Element): boolean {
    return this.#stowed.has(window);
  }

  list(): WindowFacts[] {
    const elements = this.#elements;
    const app = elements.get(elements.app, APP) ?? {};
    const [bar, extras, focused] = [app.AXMenuBar, app.AXExtrasMenuBar, app.AXFocusedWindow].map(elementOf);
    // AXWindows holds only those on the present Space, while the main and the focused one may be on another.
    const shown = new Set([
      ...this.openMenus,
      ...[app.AXWindows, [app.AXMainWindow], app.AXChildren].flatMap(elementsOf),
    ]);
    // Behind a locked screen, an app gives itself in place of each window.
    if (shown.has(elements.app)) throw lockedScreen();
    // A sheet has the focus too, but is a part of its window.
    if (focused && (focused.role ?? elements.get(focused, ["AXRole"])?.AXRole) === "AXWindow") shown.add(focused);
    const ids = new Map<Element, string>();
    const describe = (element: Element, title?: string): WindowFacts[] => {
      const attributes = elements.get(element, WINDOW);
      if (!attributes || isNoWindow(attributes) || (attributes.AXRole === "AXMenuBar" && !title)) {
        this.openMenus.delete(element);
        return [];
      }
      const real = attributes.AXRole === "AXWindow";
      const id = this.#ids.get(element) ?? String((real && elements.windowNumber(element)) || `w${element.key}`);
      ids.set(element, id);
      const stowed = real && (flagOf(attributes.AXMinimized) || flagOf(app.AXHidden)) && !flagOf(attributes.AXModal);
      this.#stowed[stowed ? "add" : "delete"](element);
      const active =
        flagOf(app.AXFrontmost) &&
        (element === focused || elementsOf(attributes.AXChildren).includes(focused as Element));
      const window: WindowFacts = {
        id,
        title: title ?? (textOf(attributes.AXTitle) || textOf(attributes.AXDescription)),
        kind: stowed && attributes.AXSubrole === "AXDialog" ? "window" : kindOf(attributes),
        bounds: frameOf(attributes),
      };
      if (!real && window.kind === "window") window.permanent = true;
      if (active) window.active = true;
      if (flagOf(attributes.AXMinimized)) window.minimized = true;
      if (flagOf(attributes.AXModal)) window.modal = true;
      const url = this.#browser && real ? this.#address(attributes) : undefined;
      return [url ? { ...window, url } : window];
    };
    const windows = [...shown].flatMap((element) => (element === bar || element === extras ? [] : describe(element)));
    if (windows.length === 0 && app.failed?.includes("AXWindows")) {
      throw new Problem("unavailable", "the app failed to list its windows", { next: "Try again." });
    }
    if (extras) windows.push(...describe(extras, "Status items"));
    // Without this, an app with no window open could not be told File > New.
    if (bar && windows.length === 0) windows.push(...describe(bar, "Menu bar"));
    this.#ids = ids;
    return windows;
  }

  /** Chromium states it on the window. Elsewhere it is looked for each time, as a tab left behind still answers. */
  #address(window: Attributes): string | undefined {
    if (window.AXDocument) return textOf(window.AXDocument);
    const queue = new Set(elementsOf(window.AXChildren));
    let largest = { area: -1, url: "" };
    let asked = 0;
    for (const element of queue) {
      if (element.role && !PANES.has(element.role)) continue;
      if (++asked > PANES_SEARCHED) break;
      const pane = this.#elements.get(element, PANE) ?? {};
      const { width = 0, height = 0 } = frameOf(pane) ?? {};
      if (pane.AXRole === "AXWebArea") {
        if (width * height > largest.area) largest = { area: width * height, url: textOf(pane.AXURL) };
      } else if (PANES.has(textOf(pane.AXRole))) for (const child of elementsOf(pane.AXChildren)) queue.add(child);
    }
    return largest.url || undefined;
  }
}
