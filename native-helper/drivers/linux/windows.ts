import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import { centre, type Rect } from "../../../src/protocol/node.ts";
import type { App, Window } from "../driver.ts";
import type { Place } from "./atspi/assemble.ts";
import type { Element } from "./atspi/element.ts";
import { ariaRole, has, ROLE } from "./atspi/roles.ts";
import { type Desktop, onWayland } from "./desktop.ts";
import { distance, type Frame, framesOf, pageUrl, scaleOf } from "./frames.ts";
import type { Server } from "./x11/server.ts";
import { activeWindow, boundsOf, detailsOf, listWindows, type Owned, shownWindows } from "./x11/windows.ts";

/** How long X may go on listing a window that its app has closed. */
const CLOSING_MS = 1000;

/** A window as it is at this moment. Under Wayland there is no `xid`, and without accessibility no `frame`. */
export interface Located {
  xid: number | undefined;
  frame: Element | undefined;
  bounds: Rect | undefined;
  place: Place;
}

export function windowId(xid: number): string {
  return `x${xid.toString(36)}`;
}

export function xidOf({ id }: Window): number | undefined {
  return id.startsWith("x") ? Number.parseInt(id.slice(1), 36) : undefined;
}

/** Lists windows, and finds the accessible frame of each. Listing asks the app only for what X cannot know. */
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
    const x = await this.#desktop.optionalX();
    const owned = x ? (await listWindows(x)).filter(({ pid }) => pid === app.pid) : [];
    const windows =
      x && owned.length > 0 ? await this.#fromX(x, app, owned) : onWayland() ? await this.#fromBus(app) : [];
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
    return frame?.link.busFor(frame).open ? frame : undefined;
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
    const xid = xidOf(window);
    if (xid === undefined) {
      const frame = await this.#frameOf(window);
      if (!frame) throw new Problem("no-window", "the window has closed");
      return { xid, frame, bounds: undefined, place: (box) => box };
    }
    const x = await this.#desktop.x.get();
    const likely = this.lastFrame(window);
    const [frame, likelyBox, bounds, [left = 0, right = 0, top = 0, bottom = 0]] = await Promise.all([
      this.#frameOf(window),
      likely?.box(),
      boundsOf(x, xid),
      likely && likely.link.toolkit !== "gtk4" ? [] : x.numbers(xid, "_GTK_FRAME_EXTENTS"),
    ]);
    const box = frame === likely ? likelyBox : await frame?.box();
    if (!bounds || (!frame && this.#isClosing(window))) throw new Problem("no-window", "the window has closed");
    let scale = scaleOf(box, bounds);
    let origin = { x: -bounds.x, y: -bounds.y };
    if (box && frame?.link.toolkit === "gtk4") {
      // GTK 4 counts from inside the shadow and the border that it draws itself.

      const [width, height] = [bounds.width - left - right, bounds.height - top - bottom];
      scale = Math.max(1, Math.round(width / Math.max(1, box.width)));
      origin = { x: left + width / 2 - centre(box).x * scale, y: top + height / 2 - centre(box).y * scale };
    }
    const open = popovers && frame?.link.toolkit === "gtk4" ? await shownWindows(x) : [];
    const popups = open.filter(({ managed, pid }) => !managed && pid === window.app.pid).map((popup) => popup.bounds);
    const place: Place = (box, popover) => {
      let { x: left, y: top } = origin;
      if (popover) {
        // GTK 4 says that a popover lies where its button does. X knows better, and its size tells which it is.
        const unlike = ({ width, height }: Rect): number =>
          Math.abs(width - popover.width * scale) + Math.abs(height - popover.height * scale);
        const [popup] = popups.toSorted((a, b) => unlike(a) - unlike(b));
        if (!popup) return undefined;
        [left, top] = [popup.x - bounds.x - popover.x * scale, popup.y - bounds.y - popover.y * scale];
      }
      const [width, height] = [Math.round(box.width * scale), Math.round(box.height * scale)];
      return { x: Math.round(box.x * scale + left), y: Math.round(box.y * scale + top), width, height };
    };
    return { xid, frame, bounds, place };
  }

  async #fromX(x: Server, app: App, owned: Owned[]): Promise<Window[]> {
    const [active, ...details] = await Promise.all([activeWindow(x), ...owned.map(({ id }) => detailsOf(x, id))]);
    const windows = owned.flatMap(({ id, managed }, at): Window | [] => {
      const found = details[at];
      if (!found) return [];
      const { title, bounds, minimized, modal, dialog } = found;
      if (!managed) return { id: windowId(id), app, title: "", kind: "popup", bounds };
      const owner = owned.some((other) => other.id === found.owner) ? windowId(found.owner as number) : undefined;
      const kind = dialog || modal ? "dialog" : "window";
      return { id: windowId(id), app, title, kind, bounds, active: id === active, minimized, modal, owner };
    });
    // A menu that hangs from its window's tree has no frame, and is read there. A tooltip may be in no tree at all.
    const tooltips = owned.flatMap(({ id }, at) => (details[at]?.tooltip ? windowId(id) : []));
    const listed = await Promise.all(
      windows.map(
        async (window) =>
          (window.kind === "popup" ? tooltips.includes(window.id) : !this.#isClosing(window)) || this.#frameOf(window),
      ),
    );
    return windows.filter((_, at) => listed[at]);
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
    const known = this.lastFrame(window);
    const alive = await known?.states();
    if (alive && (has(alive, "visible") || has(alive, "iconified"))) return known;
    if (this.#frames.delete(key) && kind !== "popup") {
      this.#closing.add(key);
      setTimeout(() => this.#closing.delete(key), CLOSING_MS).unref();
    }
    if (!bounds || xidOf(window) === undefined) return undefined;
    const frames = await this.#allFrames(app, kind === "popup");
    const x = await this.#desktop.x.get();
    const taken = new Set<Element>();
    const open = new Set((await listWindows(x)).map((other) => `${other.pid} ${windowId(other.id)}`));
    for (const [other, element] of this.#frames) {
      if (!open.has(other) && other.includes(" x")) this.#frames.delete(other);
      else if (other !== key) taken.add(element);
    }
    const [best] = frames
      .filter(
        ({ element }) =>
          !taken.has(element) &&
          (element.link.toolkit === "web" ||
            (kind === "popup") === isPopup(element) ||
            (kind !== "popup" && element.role === ROLE.window)),
      )
      // Nothing that merely lies in the same place stands in for a frame that has just gone.
      .filter(({ look }) => !this.#closing.has(key) || look.name === title)
      .map((frame) => ({ frame, unlike: distance(frame, title, bounds, active) }))
      .filter(({ unlike }) => Number.isFinite(unlike))
      .sort((a, b) => a.unlike - b.unlike);
    if (best) this.#frames.set(key, best.frame.element);
    return best?.frame.element;
  }
}

function isPopup({ role }: Element): boolean {
  return role === ROLE.window || ["menu", "tooltip"].includes(ariaRole(role));
}
