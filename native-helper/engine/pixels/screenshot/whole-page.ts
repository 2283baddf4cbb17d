import { Problem } from "../../../../src/protocol/errors.ts";
import { LIMITS } from "../../../../src/protocol/limits.ts";
import type { UiNode } from "../../../../src/protocol/node.ts";
import type { Driver } from "../../../drivers/driver.ts";
import type { WindowHandle } from "../../apps/windows.ts";

function inView({ offscreen: _, ...node }: UiNode): UiNode {
  if (node.unsearched && !node.rows) {
    throw new Problem("too-large", "the page is too large to tell what in it must be blacked out", {
      next: "Leave out full.",
    });
  }
  return { ...node, children: node.children.map(inView) };
}

/** A page read as if all of it were in view, so that a full picture has the same things blacked out as any other. */
export function wholePage({ window, driver }: WindowHandle): WindowHandle {
  if (!driver.emulate) {
    throw new Problem("unsupported", "full is for a web page whose browser is being debugged", {
      next: "Leave it out, and scroll for the rest.",
    });
  }
  const overrides: Pick<Driver, "read" | "capture" | "windows"> = {
    read: async (own, request, call) =>
      inView(await driver.read(own, { ...request, scope: "all", limit: LIMITS.nodes }, call)),
    capture: driver.capture.bind(driver),
    windows: driver.windows.bind(driver),
  };
  return { window, driver: Object.assign(Object.create(driver), overrides) };
}
