/** The open menus and lists of an app that has no tree. In any other app they are read as a part of the tree. */
import type { Rect } from "../../../src/protocol/node.ts";
import { overlap, relativeTo, whole } from "../../../src/protocol/rect.ts";
import type { App, Capture, Window } from "../driver.ts";
import { type Desktop, onWayland } from "./desktop.ts";
import { framesOf } from "./frames.ts";
import { windowId } from "./windows.ts";

export async function drawnMenus(desktop: Desktop, app: App): Promise<Window[]> {
  const system = await desktop.optionalSystem();
  const popups = (await system?.list())?.filter(({ pid, managed }) => pid === app.pid && !managed);
  if (!system || !popups?.length) return [];
  const [menus, links] = await Promise.all([system.menus(), desktop.linksOf(app.pid)]);
  const own = menus.filter(({ pid }) => pid === app.pid);
  if (own.length === 0 || (await Promise.all(links.map((link) => framesOf(link, false)))).flat().length > 0) return [];
  const windows = own.map(async ({ id }): Promise<Window | []> => {
    const bounds = (await system.details(id))?.bounds;
    return bounds ? { id: windowId(id), app, title: "", kind: "popup", bounds } : [];
  });
  return (await Promise.all(windows)).flat();
}

/**
 * Tk does not repaint what its own menu covers, so no picture of the window alone can be had. The screen shows the rest
 * of it. Undefined unless such menus, and nothing else, cover the window.
 */
export async function captureUnderMenus(desktop: Desktop, { app, id, bounds }: Window): Promise<Capture | undefined> {
  const menus = onWayland() ? [] : await drawnMenus(desktop, app);
  if (!bounds || menus.length === 0 || menus.some((menu) => menu.id === id)) return undefined;
  const system = await desktop.system();
  const isClear = async (): Promise<boolean> => {
    const over = (await system.shown()).filter((each) => overlap(each.bounds, bounds)).map((each) => windowId(each.id));
    return over.find((each) => !menus.some((menu) => menu.id === each)) === id;
  };
  if (!system.captureArea || !(await isClear())) return undefined;
  const { pixels, area } = await system.captureArea(bounds);
  if (!("width" in pixels) || !(await isClear())) return undefined;
  for (const menu of menus) {
    const { x = 0, y = 0, width = 0, height = 0 } = overlap(relativeTo(area, menu.bounds as Rect), whole(area)) ?? {};
    for (let row = y; row < y + height; row++)
      pixels.data.fill(0, (row * area.width + x) * 4, (row * area.width + x + width) * 4);
  }
  return { pixels, area: relativeTo(bounds, area) };
}
