/** Plasma 5 shows a script no menu or tooltip of an XWayland app, so XWayland is asked for these. */
import { hull, project, snap, whole } from "../../../../../src/protocol/rect.ts";
import type { Display } from "../../../driver.ts";
import type { Server } from "../../x11/server.ts";
import { boundsOf, detailsOf, listWindows, openMenus } from "../../x11/windows.ts";
import type { DesktopWindow } from "../messages.ts";

/** Added to the id of an X window, which sets it apart from the script's numbers. */
export const X_IDS: number = 2 ** 32;

/** Front first. */
export async function xPopups(x: Server, displays: Display[]): Promise<DesktopWindow[]> {
  const popups = (await listWindows(x)).filter(({ managed }) => !managed);
  if (popups.length === 0) return [];
  const [menus, screen] = await Promise.all([openMenus(x), boundsOf(x, x.root)]);
  // XWayland counts in the pixels of the finest display.
  const desktop = whole(displays.map(({ bounds }) => bounds).reduce(hull));
  const described = popups.map(async ({ id, pid }): Promise<DesktopWindow | []> => {
    const details = await detailsOf(x, id);
    if (!details || !screen) return [];
    const bounds = snap(project(details.bounds, screen, desktop));
    const menu = menus.some((each) => each.id === id);
    const own = { id: X_IDS + id, pid, managed: false, owner: undefined, classes: [], bounds, surface: bounds };
    return { ...details, ...own, menu, showing: true, xwayland: true };
  });
  return (await Promise.all(described)).flat();
}

/** For as long as the connection lasts. */
export function watchXPopups(x: Server, changed: () => void): void {
  x.watchRoot(({ name = "" }) => /^(Map|Unmap|Configure)Notify$/.test(name) && changed());
}
