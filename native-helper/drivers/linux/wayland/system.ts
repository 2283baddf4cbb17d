/** A Wayland desktop, XWayland's windows included: its compositor for windows, and the portal for input. */
import { Problem } from "../../../../src/protocol/errors.ts";
import { LIMITS } from "../../../../src/protocol/limits.ts";
import type { Call } from "../../../call.ts";
import type { Geometry, SystemClipboard, WindowRequest, WindowSystem } from "../window-system.ts";
import { readKeymap } from "../x11/keyboard.ts";
import type { Server } from "../x11/server.ts";
import { Camera } from "./camera.ts";
import type { Compositor } from "./compositor.ts";
import { mappingOf } from "./mapping.ts";
import type { DesktopWindow } from "./messages.ts";
import type { Portal } from "./portal.ts";
import { answersXWayland, awaitsEvents } from "./responsive.ts";
import { WaylandSeat } from "./seat.ts";

/** How long an app that cannot be asked is given. */
const GUESS_MS = 150;

/** What Wayland does not offer, and other connections do. */
export interface Neighbours {
  portal: Portal;
  xwayland(): Promise<Server>;
  /** Resolves once the app's main loop has turned, or to false at once if it cannot be asked. */
  ping(pid: number | undefined): Promise<boolean>;
}

function clipboardOf(compositor: Compositor): SystemClipboard {
  return {
    held: false,
    async read(call: Call): Promise<string> {
      const { text, secret } = await compositor.readClipboard(call);
      if (secret) throw new Problem("denied", "the clipboard holds a password from a password manager");
      if (text.length > 4 * LIMITS.text)
        throw new Problem("too-large", `the clipboard holds more than ${LIMITS.text} characters`);
      return text;
    },
    async write(text: string, call: Call): Promise<void> {
      await compositor.writeClipboard(text, call);
    },
  };
}

export function waylandSystem(compositor: Compositor, { portal, xwayland, ping }: Neighbours): WindowSystem {
  const camera = new Camera(compositor);
  const seat = new WaylandSeat(compositor, portal, async () => readKeymap(await xwayland()));
  const list = async (): Promise<DesktopWindow[]> => (await compositor.state()).windows;
  const find = async (id: number): Promise<DesktopWindow | undefined> => (await list()).find((each) => each.id === id);
  let requested: Promise<unknown> = Promise.resolve();
  return {
    seat,
    clipboard: clipboardOf(compositor),
    name: async () => compositor.name,
    list,
    shown: async () => (await list()).filter(({ showing }) => showing),
    menus: async () => (await list()).filter(({ menu }) => menu),
    active: async () => (await compositor.state()).active,
    isViewable: (id) => compositor.isSettled(id),
    pidOf: async (id) => (await find(id))?.pid,
    classes: async (id) => (await find(id))?.classes ?? [],
    details: find,
    async geometry(id: number): Promise<Geometry | undefined> {
      const window = await find(id);
      if (!window) return undefined;
      camera.follow(id);
      const { bounds, surface } = window;
      return { bounds, unplaced: !window.xwayland, mapping: (box) => mappingOf(box, bounds, surface) };
    },
    request: async (id: number, request: WindowRequest) => (): void => {
      requested = compositor.request(id, request);
      requested.catch(() => {});
    },
    caughtUp: async () => void (await requested),
    async drained(id: number, patience: number, call: Call, guess: number = GUESS_MS): Promise<void> {
      await call.race(seat.sync());
      const asked = await call.within(patience, async () => ping((await find(id))?.pid)).catch(() => true);
      await (asked ? call.signal.throwIfAborted() : call.sleep(Math.min(patience, guess)));
    },
    async isResponsive(id: number, patience: number, call: Call): Promise<boolean> {
      const window = await find(id);
      if (!window?.pid) return false;
      return window.xwayland ? answersXWayland(await xwayland(), window.pid, patience, call) : awaitsEvents(window.pid);
    },
    watch(listener: () => void): () => void {
      compositor.changeListeners.add(listener);
      compositor.state().catch(() => {});
      return () => void compositor.changeListeners.delete(listener);
    },
    watchPixels: async (id, listener) => camera.watch(id, listener),
    capture: (id, call) => camera.capture(id, call),
    displays: async () => (await compositor.state()).displays,
  };
}
