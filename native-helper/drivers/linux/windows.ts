import { setTimeout as delay } from "node:timers/promises";
import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import type { Rect } from "../../../src/protocol/node.ts";
import type { App, Window } from "../driver.ts";
import type { Place } from "./atspi/assemble.ts";
import type { Element } from "./atspi/element.ts";
import { ariaRole, has, ROLE } from "./atspi/roles.ts";
import type { Desktop } from "./desktop.ts";
import { distance, type Frame, framesOf, pageUrl } from "./frames.ts";
import { menuSurfaces } from "./menu-surfaces.ts";
import { isMistaken, twinsOf } from "./twins.ts";
import type { Owned, WindowSystem } from "./window-system.ts";

/** How long the window system may go on listing a window that its app has closed. */
const CLOSING_MS = 1000;
/** How long a listing waits to learn whether a window is modal, since a frozen app's windows are listed too. */
const MODAL_MS = 1000;

/** A window as it is at this moment. One that only the bus knows has no `systemId`, and one without accessibility no `frame`. */
export interface Located {
  systemId: number | undefined;
  frame: Element | undefined;
  bounds: Rect | undefined;
  place: Place;
}

export function windowId(systemId: number): string {
  return `x${systemId.toString(36)}`;
}

export function systemIdOf({ id }: Window): number | undefined {
  return id.startsWith("x") ? Number.parseInt(id.slice(1), 36) : undefined;
}

/** Lists windows, and finds the accessible frame of each. Listing asks the app only for what the window system cannot know. */
export class Windows {
  readonly #desktop: Desktop;
  readonly #frames = new Map<string, Element>();
  /** The windows whose frames have just gone. */
  readonly #closing = new Set<string>();
  readonly #located = new WeakMap<Window, Located>();
  readonly #ids = new WeakMap<Element, string>();
  #count = 0;

  constructor(desktop: Desktop) {
    this.#desktop = desktop;
  }

  async list(app: App): Promise<Window[]> {
    try {
      return await this.#list(app);
    } catch (error) {
      if (hasCode(error, "no-window")) return [];
      throw error;
    }
  }

  async #list(app: App): Promise<Window[]> {
    const system = await this.#desktop.optionalSystem();
    const owned = system ? (await system.list()).filter(({ pid }) => pid === app.pid) : [];
    const known = system && (owned.length > 0 || !system.partial);
    const windows = known ? await this.#fromSystem(system, app, owned) : await this.#fromBus(app);
    if (!app.traits.includes("browser")) return windows;
    const withUrl = windows.map(async (window) => {
      const frame = await this.#frameOf(window).catch(() => undefined);
      return { ...window, url: frame && (await pageUrl(frame)) };
    });
    return Promise.all(withUrl);
  }

  /** The frame that the window had when it was last located. */
  lastFrame({ app, id }: Window): Element | undefined {
    const frame = this.#frames.get(`${app.pid} ${id}`);
    return frame?.link.busFor(frame).open && !frame.link.hung ? frame : undefined;
  }

  /** Only with `popovers` does what lies in a GTK 4 popover get a place. */
  async locate(window: Window, popovers = false): Promise<Located> {
    const located = await this.#locate(window, popovers);
    this.#located.set(window, located);
    return located;
  }

  /** As the read found it that an input was planned from. */
  async asRead(window: Window): Promise<Located> {
    return this.#located.get(window) ?? this.locate(window);
  }

  async #locate(window: Window, popovers: boolean): Promise<Located> {
    const systemId = systemIdOf(window);
    if (systemId === undefined) {
      const frame = await this.#frameOf(window);
      if (!frame) throw new Problem("no-window", "the window has closed");
      return { systemId, frame, bounds: undefined, place: (box) => box };
    }
    const system = await this.#desktop.system();
    const likely = this.lastFrame(window);
    const [frame, likelyBox, geometry] = await Promise.all([
      this.#frameOf(window),
      likely?.box(),
      system.geometry(systemId),
    ]);
    const box = frame === likely ? likelyBox : await frame?.box();
    if (!geometry || (!frame && this.#isClosing(window))) throw new Problem("no-window", "the window has closed");
    const { bounds } = geometry;
    const mapping = geometry.mapping(box, frame?.link.toolkit);
    if (!mapping || (geometry.unplaced && frame && (await isMistaken(system, systemId, frame))))
      return { systemId, frame, bounds, place: () => undefined };
    const { scale, origin } = mapping;
    const open = popovers && frame?.link.toolkit === "gtk4" ? await system.shown() : [];
    const popups = open.filter(({ managed, pid }) => !managed && pid === window.app.pid).map((popup) => popup.bounds);
    const menus = frame?.link.misplacesMenus && (await menuSurfaces(system, window.app.pid));
    const place: Place = (box, popover, element) => {
      let { x: left, y: top } = origin;
      const depth = menus && element ? element.menuDepth() : 0;
      if (menus && depth > 0) {
        const menu = menus[depth - 1];
        if (!menu) return undefined;
        [left, top] = [menu.x - bounds.x, menu.y - bounds.y];
      } else if (popover) {
        // GTK 4 says that a popover lies where its button does. The window system knows better, and its size tells which it is.
        const unlike = ({ width, height }: Rect): number =>
          Math.abs(width - popover.width * scale) + Math.abs(height - popover.height * scale);
        const [popup] = popups.toSorted((a, b) => unlike(a) - unlike(b));
        if (!popup) return undefined;
        [left, top] = [popup.x - bounds.x - popover.x * scale, popup.y - bounds.y - popover.y * scale];
      }
      const [width, height] = [Math.round(box.width * scale), Math.round(box.height * scale)];
      return { x: Math.round(box.x * scale + left), y: Math.round(box.y * scale + top), width, height };
    };
    return { systemId, frame, bounds, place };
  }

  async #fromSystem(system: WindowSystem, app: App, owned: Owned[]): Promise<Window[]> {
    const [active, ...details] = await Promise.all([system.active(), ...owned.map(({ id }) => system.details(id))]);
    const windows = owned.flatMap(({ id, managed }, at): Window | [] => {
      const found = details[at];
      if (!found) return [];
      const { title, bounds, minimized, maximized, dialog, modal } = found;
      if (!managed) return { id: windowId(id), app, title: "", kind: "popup", bounds };
      const owner = owned.some((other) => other.id === found.owner) ? windowId(found.owner as number) : undefined;
      const kind = dialog || modal ? "dialog" : "window";
      return { id: windowId(id), app, title, kind, bounds, active: id === active, minimized, maximized, modal, owner };
    });
    // A menu that hangs from its window's tree has no frame, and is read there. A tooltip may be in no tree at all.
    const tooltips = owned.flatMap(({ id }, at) => (details[at]?.tooltip ? windowId(id) : []));
    const listed = await Promise.all(
      windows.map(
        async (window) =>
          (window.kind === "popup" ? tooltips.includes(window.id) : !this.#isClosing(window)) || this.#frameOf(window),
      ),
    );
    const several = owned.filter(({ managed }) => managed).length > 1;
    const unsure = owned.flatMap(({ id }, at) => (several && details[at]?.modalUnknown ? windowId(id) : []));
    const settled = windows
      .filter((_, at) => listed[at])
      .map(async (window): Promise<Window> => {
        const modal =
          window.kind !== "popup" && !window.modal && unsure.includes(window.id) && (await this.#isModal(window));
        return modal ? { ...window, kind: "dialog", modal } : window;
      });
    return Promise.all(settled);
  }

  /** A press would go through behind a modal dialog, so one counts as modal unless its app says otherwise. Qt never does. */
  async #isModal(window: Window): Promise<boolean> {
    const isDialog = window.kind === "dialog";
    const asking = async (): Promise<boolean> => {
      const frame = await this.#frameOf(window);
      return frame && frame.link.toolkit !== "qt" ? has(await frame.states(), "modal") : isDialog;
    };
    return Promise.race([asking(), delay(MODAL_MS, isDialog, { ref: false })]);
  }

  async #fromBus(app: App): Promise<Window[]> {
    const windows = (await this.#allFrames(app, true)).map(({ element, look: { name, states }, box }): Window => {
      const id = this.#ids.get(element) ?? `w${++this.#count}`;
      this.#ids.set(element, id);
      this.#frames.set(`${app.pid} ${id}`, element);
      const kind = isPopup(element) ? "popup" : ariaRole(element.role) === "generic" ? "window" : "dialog";
      const bounds = box && { ...box, x: 0, y: 0 };
      return { id, app, title: name, kind, bounds, active: has(states, "active"), modal: has(states, "modal") };
    });
    return windows.reverse().sort((a, b) => Number(b.active) - Number(a.active));
  }

  async #allFrames(app: App, popups: boolean): Promise<Frame[]> {
    return (await Promise.all((await this.#desktop.linksOf(app.pid)).map((link) => framesOf(link, popups)))).flat();
  }

  #isClosing({ app, id }: Window): boolean {
    return this.#closing.has(`${app.pid} ${id}`);
  }

  async #frameOf(window: Window): Promise<Element | undefined> {
    const { app, id, title, bounds, active = false, kind } = window;
    const key = `${app.pid} ${id}`;
    if (this.#frames.get(key)?.link.hung) return undefined;
    const known = this.lastFrame(window);
    const alive = await known?.states();
    if (alive && (has(alive, "visible") || has(alive, "iconified"))) return known;
    if (this.#frames.delete(key) && kind !== "popup") {
      this.#closing.add(key);
      setTimeout(() => this.#closing.delete(key), CLOSING_MS).unref();
    }
    const systemId = systemIdOf(window);
    if (!bounds || systemId === undefined) return undefined;
    const system = await this.#desktop.system();
    const [frames, geometry] = await Promise.all([this.#allFrames(app, kind === "popup"), system.geometry(systemId)]);
    // An app that does not know where its window is can be held only to the size.
    const expected = ({ box, element }: Frame): Rect => {
      if (!box || !geometry?.unplaced) return bounds;
      return geometry.mapping(box, element.link.toolkit) ? box : { ...bounds, x: box.x, y: box.y };
    };
    const taken = new Set<Element>();
    const open = new Set((await system.list()).map((other) => `${other.pid} ${windowId(other.id)}`));
    for (const [other, element] of this.#frames) {
      if (!open.has(other) && (other.includes(" x") || !system.partial)) this.#frames.delete(other);
      else if (other !== key) taken.add(element);
    }
    const ranked = frames
      .filter(
        ({ element }) =>
          !taken.has(element) &&
          (element.link.toolkit === "web" ||
            (kind === "popup") === isPopup(element) ||
            (kind !== "popup" && element.role === ROLE.window)),
      )
      // Nothing that merely lies in the same place stands in for a frame that has just gone.
      .filter(({ look }) => !this.#closing.has(key) || look.name === title)
      .map((frame) => ({ frame, unlike: distance(frame, title, expected(frame), active) }))
      .filter(({ unlike }) => Number.isFinite(unlike))
      .sort((a, b) => a.unlike - b.unlike);
    // Twins that know no place are paired in the order in which they opened.
    const twins = geometry?.unplaced ? await twinsOf(system, systemId) : [];
    const older = twins.filter((twin) => twin < systemId && !this.#frames.has(`${app.pid} ${windowId(twin)}`));
    const best = ranked
      .filter(({ unlike }) => unlike === ranked[0]?.unlike)
      .slice(0, older.length + 1)
      .at(-1);
    if (!best) return undefined;
    const { element } = best.frame;
    element.link.misplacesMenus = Boolean(geometry?.unplaced) && element.link.toolkit === "atk";
    this.#frames.set(key, element);
    return element;
  }
}

function isPopup({ role }: Element): boolean {
  return role === ROLE.window || ["menu", "tooltip"].includes(ariaRole(role));
}
