/** Motif and other old toolkits do not mark a popup as a menu. Unlike a tooltip, it holds the keyboard while it is open. */
import type { Owned, WindowSystem } from "./window-system.ts";
import type { Server } from "./x11/server.ts";
import { createWindow } from "./x11/windows.ts";

const ALREADY_GRABBED = 1;
const ASYNCHRONOUS = 1;

const probes = new WeakMap<Server, number>();

/** A grab for a window that is not shown never succeeds, and the reason tells whether another app has one. */
async function isKeyboardHeld(x: Server): Promise<boolean> {
  const probe = probes.get(x) ?? createWindow(x);
  probes.set(x, probe);
  return (await x.core.ask<number>("GrabKeyboard", probe, 0, 0, ASYNCHRONOUS, ASYNCHRONOUS)) === ALREADY_GRABBED;
}

export function withUntypedMenus(system: WindowSystem, x: Server): WindowSystem {
  const menus = async (): Promise<Owned[]> => {
    const [marked, windows] = await Promise.all([system.menus(), system.list()]);
    const popups = windows.filter(({ managed }) => !managed);
    if (marked.length > 0 || popups.length === 0 || !(await isKeyboardHeld(x))) return marked;
    const holder = await system.seat.focusPid();
    const untyped = popups.map(async (popup) =>
      popup.pid === holder && (await x.numbers(popup.id, "_NET_WM_WINDOW_TYPE")).length === 0 ? popup : [],
    );
    return (await Promise.all(untyped)).flat();
  };
  return { ...system, menus };
}
