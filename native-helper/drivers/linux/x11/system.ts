/** An X server with an EWMH window manager. */
import { centre } from "../../../../src/protocol/node.ts";
import { scaleOf } from "../frames.ts";
import type { Geometry, WindowSystem } from "../window-system.ts";
import { Camera } from "./camera.ts";
import { captureScreen, listDisplays, watchDamage } from "./capture.ts";
import { Clipboard } from "./clipboard.ts";
import { askManager, managerCaughtUp } from "./manager.ts";
import { drained } from "./ping.ts";
import { x11Seat } from "./seat.ts";
import type { Server } from "./server.ts";
import {
  activeWindow,
  boundsOf,
  detailsOf,
  isViewable,
  listWindows,
  managerName,
  openMenus,
  pidOf,
  shownWindows,
} from "./windows.ts";

async function geometryOf(x: Server, id: number): Promise<Geometry | undefined> {
  const [bounds, [left = 0, right = 0, top = 0, bottom = 0]] = await Promise.all([
    boundsOf(x, id),
    x.numbers(id, "_GTK_FRAME_EXTENTS"),
  ]);
  if (!bounds) return undefined;
  const mapping: Geometry["mapping"] = (box, toolkit) => {
    if (!box || toolkit !== "gtk4") return { scale: scaleOf(box, bounds), origin: { x: -bounds.x, y: -bounds.y } };
    // GTK 4 counts from inside the shadow and the border that it draws itself.
    const [width, height] = [bounds.width - left - right, bounds.height - top - bottom];
    const scale = Math.max(1, Math.round(width / Math.max(1, box.width)));
    const middle = centre(box);
    return { scale, origin: { x: left + width / 2 - middle.x * scale, y: top + height / 2 - middle.y * scale } };
  };
  return { bounds, mapping };
}

export function x11System(x: Server): WindowSystem {
  const camera = new Camera(x);
  return {
    seat: x11Seat(x),
    clipboard: new Clipboard(x),
    name: () => managerName(x),
    list: () => listWindows(x),
    shown: () => shownWindows(x),
    menus: () => openMenus(x),
    active: () => activeWindow(x),
    isViewable: (id) => isViewable(x, id),
    pidOf: (id) => pidOf(x, id),
    async classes(id: number): Promise<string[]> {
      const text = await x.whileRootIsStill(`class ${id}`, () => x.text(id, "WM_CLASS"));
      return text?.split("\0").filter(Boolean) ?? [];
    },
    details: (id) => detailsOf(x, id),
    geometry: (id) => geometryOf(x, id),
    request: (id, request) => askManager(x, id, request),
    caughtUp: (call) => managerCaughtUp(x, call),
    drained: (id, patience, call, guess) => drained(x, id, patience, call, guess),
    isResponsive: (id, patience, call) => drained(x, id, patience, call, 0),
    watch: (listener) =>
      x.watchRoot(({ name = "" }) => /^(Map|Unmap|Destroy|Configure|Property|Mapping)Notify$/.test(name) && listener()),
    watchPixels: (id, listener) => watchDamage(x, id, listener),
    capture: (id, call) => camera.capture(id, call),
    captureArea: (area) => captureScreen(x, area),
    displays: () => listDisplays(x),
  };
}
