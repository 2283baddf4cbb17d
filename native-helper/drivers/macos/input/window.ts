/** Routes for a window or an app as a whole. */
import { Problem } from "../../../../src/protocol/errors.ts";
import type { Rect } from "../../../../src/protocol/node.ts";
import type { Call } from "../../../call.ts";
import type { Delivery, Input } from "../../driver.ts";
import { hasNumber } from "../ax/windows.ts";
import { isSafari, navigateSafari } from "../scripts.ts";
import { bringForward } from "./foreground.ts";
import { accessible, type Job, perform } from "./job.ts";

/** Windows glide into the Dock and out of it, and apps save their state before they go. */
const ANIMATION_MS = 800;
const PAGE_LOAD_MS = 1_000;

export async function place(job: Job, bounds: Rect, call: Call): Promise<Delivery> {
  const { frame, settable } = await job.thread.ask(call, "probe", { window: job.window.id }, ["AXPosition", "AXSize"]);
  const resized = frame?.width !== bounds.width || frame.height !== bounds.height;
  if (!settable.includes(resized ? "AXSize" : "AXPosition"))
    throw new Problem("unsupported", `the window cannot be ${resized ? "resized" : "moved"}`);
  return accessible(job, "accessibility write", undefined, (own) =>
    job.thread.ask(own, "place", job.window.id, bounds),
  );
}

/** The zoom button is not used: it toggles, and many apps take it to mean the size that fits their content. */
function maximize(job: Job, call: Call): Promise<Delivery> {
  const { id, bounds } = job.window;
  const workArea = bounds && job.mac.screen.workAreaAround(bounds);
  if (!workArea) throw new Problem("unsupported", "the window is on no display");
  job.connection.workAreas.set(id, workArea);
  return place(job, workArea, call);
}

export async function windowAction(
  job: Job,
  action: Extract<Input, { kind: "window" }>["action"],
  call: Call,
): Promise<Delivery> {
  const { thread, mac, connection } = job;
  const address = { window: job.window.id };
  const slow = (route: string, send: (own: Call) => Promise<unknown>): Delivery => ({
    ...accessible(job, route, undefined, async (own) => Number((await send(own)) || 0)),
    latency: ANIMATION_MS,
  });
  if (action === "quit") return slow("quit request", async () => mac.workspace.quit(connection.pid));
  // Raising takes the front from the user, so it waits for the desktop's lock and obeys their setting.
  if (action === "raise")
    return { ...slow("activation", async (own) => void (await bringForward(job, own))), foreground: true };
  if (action === "maximize") return maximize(job, call);
  const window = await thread.ask(call, "probe", address, ["AXMinimized"]);
  if (action === "minimize") {
    if (window.settable.length === 0) throw new Problem("unsupported", "the window cannot be minimized");
    return slow("accessibility write", (own) => thread.ask(own, "set", address, "AXMinimized", true));
  }
  const button = await thread.ask(call, "follow", address, "AXCloseButton");
  if (button) return { ...perform(job, await thread.ask(call, "probe", button), "AXPress"), latency: ANIMATION_MS };
  if (window.actions.includes("AXCancel")) return perform(job, window, "AXCancel");
  throw new Problem("unsupported", "the window has no close button", {
    next: "Use one of its own buttons, or press escape.",
  });
}

export function navigate({ mac, window }: Job, url: string): Delivery {
  if (!isSafari(window.app) || !hasNumber(window.id)) {
    throw new Problem("unsupported", "this window cannot be sent to another address", {
      next: "Leave out window to open a new tab.",
    });
  }
  return {
    route: "Apple event",
    presses: "target",
    latency: PAGE_LOAD_MS,
    send: (call) => navigateSafari(mac.host, window, url, call),
  };
}
