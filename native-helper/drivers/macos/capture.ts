/** Pictures, through the system's own tool: it follows each release's capture API and works under the helper's grant. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Problem } from "../../../src/protocol/errors.ts";
import type { Rect } from "../../../src/protocol/node.ts";
import { hasArea, hull, intersection, relativeTo } from "../../../src/protocol/rect.ts";
import type { Call } from "../../call.ts";
import type { Capture, Window } from "../driver.ts";
import { hasNumber } from "./ax/windows.ts";
import { toolFailed, withScratch } from "./host.ts";
import type { Mac } from "./mac.ts";
import { sameFrame } from "./screen.ts";

const PNG_HEADER = 24;

export function pngSize(png: Buffer): { width: number; height: number } {
  if (png.length < PNG_HEADER || png.toString("latin1", 1, 4) !== "PNG")
    throw new Problem("bad-file", "the picture is not a PNG");
  return { width: png.readUInt32BE(16), height: png.readUInt32BE(20) };
}

async function shoot(mac: Mac, what: string[], wanted: boolean, call: Call): Promise<Buffer> {
  // Without the grant the tool still succeeds, with a picture of the wallpaper.
  await mac.grants.require("Screen Recording", call, wanted);
  mac.screen.assertUnlocked();
  call.step("capturing the screen");
  return withScratch(async (folder) => {
    const file = join(folder, "capture.png");
    const result = await mac.host.run("screencapture", ["-x", "-t", "png", ...what, file], call.signal);
    return readFile(file).catch(() => {
      throw toolFailed("macOS gave no picture", result, "A minimized window has to be raised first.");
    });
  });
}

export async function captureArea(mac: Mac, wanted: Rect, call: Call): Promise<Capture> {
  const parts = mac.screen
    .displays()
    .map(({ bounds }) => intersection(bounds, wanted))
    .filter(hasArea);
  if (parts.length === 0) throw new Problem("bad-arguments", "the region lies on no display");
  const { x, y, width, height } = parts.reduce(hull);
  const area = { x: Math.floor(x), y: Math.floor(y), width: Math.ceil(width), height: Math.ceil(height) };
  const data = await shoot(mac, [`-R${area.x},${area.y},${area.width},${area.height}`], true, call);
  return { pixels: { format: "png", data }, area };
}

/** The system prompts for the permission only if the picture is `wanted` for itself, not as a means to a target or a verdict. */
export async function captureWindow(mac: Mac, window: Window, wanted: boolean, call: Call): Promise<Capture> {
  const own = mac.screen.windows().filter(({ pid }) => pid === window.app.pid);
  const at = own.findIndex(({ number, bounds }) =>
    hasNumber(window.id) ? String(number) === window.id : sameFrame(bounds, window.bounds),
  );
  const number = own[at]?.number ?? Number(window.id);
  const bounds = own[at]?.bounds ?? window.bounds;
  if (!bounds || Number.isNaN(number)) {
    throw new Problem("unsupported", "this is not a window with pixels of its own", {
      next: "Take a picture of the display instead.",
    });
  }
  const attached = own
    .slice(0, Math.max(at, 0))
    .reverse()
    .map((other) => other.bounds);
  const candidates = [bounds, ...attached.map((other) => hull(bounds, other)), attached.reduce(hull, bounds)];
  const scales = [1, 2, ...mac.screen.displays().map(({ scale }) => scale)];
  let size = "";
  // The picture takes in the window's sheets and popovers, which can stick out. Its size tells which of them it has.
  // That of a child window takes in its parent too, and is taken again with nothing attached.
  for (const alone of [[], ["-a"]]) {
    const data = await shoot(mac, ["-o", ...alone, `-l${number}`], wanted, call);
    const { width, height } = pngSize(data);
    const covered = candidates.find((rect) =>
      scales.some(
        (scale) => Math.abs(rect.width * scale - width) + Math.abs(rect.height * scale - height) <= 2 * scale,
      ),
    );
    if (covered) return { pixels: { format: "png", data }, area: relativeTo(bounds, covered) };
    size = `${width}x${height}`;
  }
  throw new Problem("unavailable", `the picture, ${size}, does not fit the window, ${bounds.width}x${bounds.height}`, {
    next: "The window may be moving, or shrunk by Stage Manager. Try again, or raise it.",
  });
}
