/** The open menus and lists of an app that has no tree. In any other app they are read as a part of the tree. */
import type { App, Window } from "../driver.ts";
import type { Desktop } from "./desktop.ts";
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
