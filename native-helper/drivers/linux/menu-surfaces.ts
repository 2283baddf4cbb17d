/** Under Wayland, GTK 3 knows a menu's items only relative to that menu, so the window system must place the menu. */
import type { Rect } from "../../../src/protocol/node.ts";
import type { WindowSystem } from "./window-system.ts";

/** An app's open menus with their shadows, each before its submenu. */
export async function menuSurfaces(system: WindowSystem, pid: number | undefined): Promise<(Rect | undefined)[]> {
  const popups = (await system.shown()).filter((window) => !window.managed && window.pid === pid).reverse();
  return Promise.all(popups.map(async ({ id }) => (await system.details(id))?.surface));
}
