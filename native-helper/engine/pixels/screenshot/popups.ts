/** Open menus and lists are windows of their own, but a person sees them as a part of the window that they hang from. */

import type { Rect } from "../../../../src/protocol/node.ts";
import { grow, hull, overlap, project, relativeTo, snap, whole } from "../../../../src/protocol/rect.ts";
import type { Surface, Window } from "../../../drivers/driver.ts";
import { blank, type Colour, paste, resize } from "../../../imaging/bitmap.ts";
import { instanceOf, type WindowHandle } from "../../apps/windows.ts";
import type { CallContext } from "../../context.ts";
import { captureWindow, type Shot, scaleOf } from "../capture.ts";
import { cannotSee } from "../ocr/nodes.ts";
import { mayShowPassword } from "../passwords.ts";

const BESIDE_WINDOW: Colour = [64, 64, 64];
/** How far from what opened it a menu may lie. */
const GAP = 8;

export interface Popup extends WindowHandle {
  /** Relative to the window. */
  place: Rect;
  /** The driver does not list it, and reads what is in it as a part of the window. */
  inTree?: true;
}

function listedPopups({ window, driver }: WindowHandle, handles: WindowHandle[], context: CallContext): Popup[] {
  const origin = window.bounds;
  if (!origin || window.kind === "popup") return [];
  return handles.flatMap((handle) => {
    const { kind, bounds } = handle.window;
    const shown = kind === "popup" && handle.driver === driver && context.access.shows(handle.window);
    return shown && bounds ? { ...handle, place: relativeTo(origin, bounds) } : [];
  });
}

/** A menu may come from any of its app's windows, and a password in it could not be found. */
function mayShowUnlisted(handle: WindowHandle, handles: WindowHandle[], context: CallContext): boolean {
  if (handle.driver !== context.registry.desktop || handle.window.kind === "popup") return false;
  return handles.every((each) => context.access.shows(each.window) && !mayShowPassword(each, context));
}

/** What else of the app lies in front of the window and touches it, or touches such a menu, as its submenu does. */
async function popupsInTree(handle: WindowHandle, handles: WindowHandle[], context: CallContext): Promise<Popup[]> {
  const { call, registry } = context;
  const { window, driver } = handle;
  const origin = window.bounds;
  if (!origin || !mayShowUnlisted(handle, handles, context)) return [];
  const surfaces = await call.race(registry.desktop.surfaces(call)).catch((error: unknown): Surface[] => {
    if (!cannotSee(error)) throw error;
    return [];
  });
  const depth = surfaces.findIndex(({ id }) => id === window.id);
  const reached = [origin];
  const popups: Popup[] = [];
  for (const { id, app, bounds } of surfaces.slice(0, Math.max(0, depth)).reverse()) {
    if (
      id === undefined ||
      !app ||
      instanceOf(app) !== instanceOf(window.app) ||
      handles.some((each) => each.window.id === id)
    )
      continue;
    if (!reached.some((each) => overlap(grow(each, GAP), bounds))) continue;
    reached.push(bounds);
    const own: Window = { id, app: window.app, title: "", kind: "popup", bounds };
    popups.unshift({ window: own, driver, place: relativeTo(origin, bounds), inTree: true });
  }
  return popups;
}

/** Those that may be seen, front first. */
export async function popupsOver(
  handle: WindowHandle,
  handles: WindowHandle[],
  context: CallContext,
): Promise<Popup[]> {
  return [...listedPopups(handle, handles, context), ...(await popupsInTree(handle, handles, context))];
}

/** The shot with the popups laid over it, grown to hold them. */
export async function withPopups(shot: Shot, popups: Popup[], context: CallContext): Promise<Shot> {
  if (popups.length === 0) return shot;
  const area = popups.map(({ place }) => place).reduce(hull, shot.area);
  const scale = scaleOf(shot);
  const size = { width: Math.ceil(area.width * scale), height: Math.ceil(area.height * scale) };
  const image = blank(size, BESIDE_WINDOW);
  const draw = async (own: Shot, place: Rect): Promise<void> => {
    const at = snap(project(place, area, whole(size)));
    paste(image, await resize(own.image, at), at.x, at.y);
  };
  await draw(shot, shot.area);
  for (const popup of popups.toReversed()) {
    try {
      await draw(await captureWindow(popup, context), popup.place);
    } catch (error) {
      if (!cannotSee(error)) throw error;
    }
  }
  return { ...shot, image, size, area };
}
