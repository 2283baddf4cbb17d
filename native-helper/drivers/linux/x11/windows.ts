/** Windows as the X server and an EWMH window manager know them. */
import x11 from "x11";
import { Problem } from "../../../../src/protocol/errors.ts";
import type { Point, Rect } from "../../../../src/protocol/node.ts";
import type { Details, Owned } from "../window-system.ts";
import type { Server } from "./server.ts";

const VIEWABLE = 2;
const INPUT_OUTPUT = 1;
const INPUT_ONLY = 2;
const LOCAL_CLIENT_PID = 2;

interface Attributes {
  mapState: number;
  overrideRedirect: number;
  klass: number;
}

export async function isViewable(x: Server, id: number): Promise<boolean> {
  const attributes = await x.core.ask<Attributes>("GetWindowAttributes", id);
  return attributes?.mapState === VIEWABLE && attributes.klass === INPUT_OUTPUT;
}

async function isPopup(x: Server, id: number): Promise<boolean> {
  const attributes = await x.core.ask<Attributes>("GetWindowAttributes", id);
  if (!attributes?.overrideRedirect || attributes.mapState !== VIEWABLE || attributes.klass !== INPUT_OUTPUT)
    return false;
  // Toolkits keep tiny mapped windows off the screen for grabs and selections.
  const bounds = await boundsOf(x, id);
  return bounds !== undefined && bounds.width > 10 && bounds.height > 10;
}

/** The server's word on who owns a window comes first, since an app can write any number into `_NET_WM_PID`. */
export async function pidOf(x: Server, id: number): Promise<number | undefined> {
  const resources = await x.extension("res");
  if (!resources) return (await x.numbers(id, "_NET_WM_PID"))[0];
  const ids = await resources.ask<{ value: number[] }[]>("QueryClientIds", [{ client: id, mask: LOCAL_CLIENT_PID }]);
  return ids?.[0]?.value[0];
}

async function childrenOfRoot(x: Server): Promise<number[]> {
  return (await x.core.ask<{ children: number[] }>("QueryTree", x.root))?.children ?? [];
}

/** Every app's windows and open popups, front first. */
export function listWindows(x: Server): Promise<Owned[]> {
  return x.whileRootIsStill("windows", () => askWindows(x));
}

async function askWindows(x: Server): Promise<Owned[]> {
  const [stacked, top] = await Promise.all([x.numbers(x.root, "_NET_CLIENT_LIST_STACKING"), childrenOfRoot(x)]);
  const own = async (id: number, managed: boolean): Promise<Owned> => ({ id, managed, pid: await pidOf(x, id) });
  const found = await Promise.all([
    ...stacked.map((id) => own(id, true)),
    ...top.map(async (id) => ((await isPopup(x, id)) ? own(id, false) : undefined)),
  ]);
  return found.flatMap((window) => window ?? []).reverse();
}

/** The popups that hold the pointer and the keyboard, as tooltips do not. */
export async function openMenus(x: Server): Promise<Owned[]> {
  const kinds = ["POPUP_MENU", "DROPDOWN_MENU", "MENU", "COMBO"].map((kind) => x.atom(`_NET_WM_WINDOW_TYPE_${kind}`));
  const [windows, ...menus] = await Promise.all([listWindows(x), ...kinds]);
  const popups = windows.filter(({ managed }) => !managed);
  const open = popups.map(async (popup) => {
    const [types, [owner], normal] = await Promise.all([
      x.numbers(popup.id, "_NET_WM_WINDOW_TYPE"),
      x.numbers(popup.id, "WM_TRANSIENT_FOR"),
      x.atom("_NET_WM_WINDOW_TYPE_NORMAL"),
    ]);
    // Qt 6 calls a combobox's list a normal window.
    return types.some((type) => menus.includes(type)) || (types[0] === normal && owner) ? popup : [];
  });
  return (await Promise.all(open)).flat();
}

/** Without the window manager's frame. */
export async function boundsOf(x: Server, id: number): Promise<Rect | undefined> {
  const [size, origin] = await Promise.all([
    x.core.ask<{ width: number; height: number }>("GetGeometry", id),
    x.core.ask<{ destX: number; destY: number }>("TranslateCoordinates", id, x.root, 0, 0),
  ]);
  return size && origin && { x: origin.destX, y: origin.destY, width: size.width, height: size.height };
}

/** With the window manager's frame, which shows the title. */
async function framedBounds(x: Server, id: number): Promise<Rect | undefined> {
  const [box, [left = 0, right = 0, top = 0, bottom = 0]] = await Promise.all([
    boundsOf(x, id),
    x.numbers(id, "_NET_FRAME_EXTENTS"),
  ]);
  return box && { x: box.x - left, y: box.y - top, width: box.width + left + right, height: box.height + top + bottom };
}

/** What shows on the screen, front first. */
export async function shownWindows(x: Server): Promise<(Owned & { bounds: Rect })[]> {
  const shown = (await listWindows(x)).map(async (window) => {
    const [bounds, viewable] = await Promise.all([framedBounds(x, window.id), isViewable(x, window.id)]);
    return bounds && viewable ? { ...window, bounds } : [];
  });
  return (await Promise.all(shown)).flat();
}

export function maximizedStates(x: Server): Promise<number[]> {
  return Promise.all(["VERT", "HORZ"].map((way) => x.atom(`_NET_WM_STATE_MAXIMIZED_${way}`)));
}

export async function detailsOf(x: Server, id: number): Promise<Details | undefined> {
  const [bounds, title, oldTitle, states, types, [owner], hidden, modal, dialog] = await Promise.all([
    boundsOf(x, id),
    x.text(id, "_NET_WM_NAME"),
    x.text(id, "WM_NAME"),
    x.numbers(id, "_NET_WM_STATE"),
    x.numbers(id, "_NET_WM_WINDOW_TYPE"),
    x.numbers(id, "WM_TRANSIENT_FOR"),
    x.atom("_NET_WM_STATE_HIDDEN"),
    x.atom("_NET_WM_STATE_MODAL"),
    x.atom("_NET_WM_WINDOW_TYPE_DIALOG"),
  ]);
  if (!bounds || types.includes(await x.atom("_NET_WM_WINDOW_TYPE_SPLASH"))) return undefined;
  const flags = { minimized: states.includes(hidden), modal: states.includes(modal), dialog: types.includes(dialog) };
  const tooltip = types.includes(await x.atom("_NET_WM_WINDOW_TYPE_TOOLTIP"));
  const maximized = (await maximizedStates(x)).every((state) => states.includes(state));
  return { title: title ?? oldTitle ?? "", bounds, owner, tooltip, maximized, ...flags };
}

export async function activeWindow(x: Server): Promise<number> {
  return (await x.numbers(x.root, "_NET_ACTIVE_WINDOW"))[0] ?? 0;
}

/** The windows that a pointer at this point of the screen would be in, outermost first. */
export async function windowsAt(x: Server, point: Point): Promise<number[]> {
  const chain: number[] = [];
  for (let at = x.root; at; ) {
    at = (await x.core.ask<{ child: number }>("TranslateCoordinates", x.root, at, point.x, point.y))?.child ?? 0;
    if (at) chain.push(at);
  }
  return chain;
}

/** Throws without a window manager, since the desktop would otherwise look empty. */
export async function managerName(x: Server): Promise<string> {
  const [id] = await x.numbers(x.root, "_NET_SUPPORTING_WM_CHECK");
  if (!id)
    throw new Problem("unavailable", "no window manager is running, so windows cannot be listed", {
      next: "Start one, such as openbox.",
    });
  return (await x.text(id, "_NET_WM_NAME")) ?? "a window manager";
}

/** A window of our own that is never shown, whose property changes we hear. */
export function createWindow(x: Server): number {
  const id = x.display.client.AllocID();
  x.core.send("CreateWindow", id, x.root, 0, 0, 1, 1, 0, 0, INPUT_ONLY, 0, { eventMask: x11.eventMask.PropertyChange });
  return id;
}
