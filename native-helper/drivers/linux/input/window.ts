/** Moving, raising and closing windows, by asking the window manager as a pager would. */
import { Problem } from "../../../../src/protocol/errors.ts";
import type { Call } from "../../../call.ts";
import type { Delivery, Input, Window } from "../../driver.ts";
import type { Server } from "../x11/server.ts";
import { activation, createWindow, listWindows, request } from "../x11/windows.ts";

const ICONIC = 3;
const PAGER = 2;
const MANAGER_MS = 3000;
/** Static gravity, so that the numbers are those of the window and not of its frame, with all four given. */
const PLACE_FLAGS = 10 | (0xf << 8) | (PAGER << 12);

type WindowInput = Extract<Input, { kind: "place" | "window" }>;

async function requests(x: Server, id: number, window: Window, input: WindowInput): Promise<(() => void)[]> {
  const close = (target: number): Promise<() => void> => request(x, target, "_NET_CLOSE_WINDOW", [0, PAGER]);
  if (input.kind === "place") {
    const { x: left, y: top, width, height } = input.bounds;
    const maximized = await Promise.all(["VERT", "HORZ"].map((way) => x.atom(`_NET_WM_STATE_MAXIMIZED_${way}`)));
    return Promise.all([
      request(x, id, "_NET_WM_STATE", [0, ...maximized, PAGER]),
      request(x, id, "_NET_MOVERESIZE_WINDOW", [PLACE_FLAGS, left, top, width, height]),
    ]);
  }
  if (input.action === "raise") return [await activation(x, id)];
  if (input.action === "minimize") return [await request(x, id, "WM_CHANGE_STATE", [ICONIC])];
  if (input.action === "close") return [await close(id)];
  // Closing each window lets the app ask about unsaved work, which a signal would not.
  const all = (await listWindows(x)).filter(({ pid, managed }) => managed && pid === window.app.pid);
  return Promise.all(all.map((each) => close(each.id)));
}

/** The window manager answers none of those requests. It does answer this one, and takes them in order. */
async function managerCaughtUp(x: Server, call: Call): Promise<void> {
  const name = "_NET_REQUEST_FRAME_EXTENTS";
  const [atom, supported] = await Promise.all([x.atom(name), x.numbers(x.root, "_NET_SUPPORTED")]);
  if (!supported.includes(atom)) return;
  const probe = createWindow(x);
  try {
    const ask = await request(x, probe, name, []);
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

export async function manage(x: Server, id: number, window: Window, input: WindowInput): Promise<Delivery> {
  if (window.kind === "popup")
    throw new Problem("unsupported", "a popup is placed and closed by its app", { next: "Press escape to close it." });
  const sends = await requests(x, id, window, input);
  return {
    route: "window manager",
    presses: "target",
    latency: 200,
    async send(call: Call): Promise<void> {
      call.markSent();
      for (const send of sends) send();
      await call.race(managerCaughtUp(x, call));
    },
  };
}
