/** Moving, raising and closing windows, by asking the window manager as a pager would. */
import x11 from "x11";
import type { Call } from "../../../call.ts";
import type { WindowRequest } from "../window-system.ts";
import type { Server } from "./server.ts";
import { createWindow, maximizedStates } from "./windows.ts";

const ICONIC = 3;
const [REMOVE_STATE, ADD_STATE] = [0, 1];
/** A pager acts for the user, so focus-stealing prevention lets it through. */
const PAGER = 2;
const MANAGER_MS = 3000;
/** Static gravity, so that the numbers are those of the window and not of its frame, with all four given. */
const PLACE_FLAGS = 10 | (0xf << 8) | (PAGER << 12);

async function message(x: Server, id: number, type: string, data: number[]): Promise<() => void> {
  const atom = await x.atom(type);
  const mask = x11.eventMask.SubstructureRedirect | x11.eventMask.SubstructureNotify;
  const words = data.map((word) => word >>> 0);
  return () => x.core.send("SendClientMessage", x.root, id, atom, 32, words, mask);
}

export async function askManager(x: Server, id: number, request: WindowRequest): Promise<() => void> {
  if (request === "raise") return message(x, id, "_NET_ACTIVE_WINDOW", [PAGER, 0, 0]);
  if (request === "minimize") return message(x, id, "WM_CHANGE_STATE", [ICONIC]);
  if (request === "close") return message(x, id, "_NET_CLOSE_WINDOW", [0, PAGER]);
  const maximized = await maximizedStates(x);
  if (request === "maximize") return message(x, id, "_NET_WM_STATE", [ADD_STATE, ...maximized, PAGER]);
  const { x: left, y: top, width, height } = request.bounds;
  const [restore, place] = await Promise.all([
    message(x, id, "_NET_WM_STATE", [REMOVE_STATE, ...maximized, PAGER]),
    message(x, id, "_NET_MOVERESIZE_WINDOW", [PLACE_FLAGS, left, top, width, height]),
  ]);
  return () => {
    restore();
    place();
  };
}

/** The window manager answers none of those requests. It does answer this one, and takes them in order. */
export async function managerCaughtUp(x: Server, call: Call): Promise<void> {
  const name = "_NET_REQUEST_FRAME_EXTENTS";
  const [atom, supported] = await Promise.all([x.atom(name), x.numbers(x.root, "_NET_SUPPORTED")]);
  if (!supported.includes(atom)) return;
  const probe = createWindow(x);
  try {
    const ask = await message(x, probe, name, []);
    await x.expect(
      (event) => event.name === "PropertyNotify" && event.wid === probe,
      ask,
      Math.min(MANAGER_MS, call.remaining() / 2),
      call,
    );
  } finally {
    if (x.open) x.core.send("DestroyWindow", probe);
  }
}
