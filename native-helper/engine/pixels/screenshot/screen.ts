/** A part of the desktop, without what the session may not see. */

import { hasCode, Problem } from "../../../../src/protocol/errors.ts";
import type { Rect } from "../../../../src/protocol/node.ts";
import { encloses, grow, overlap, project, snap, whole } from "../../../../src/protocol/rect.ts";
import type { App, Display, Surface, Window } from "../../../drivers/driver.ts";
import { addressOf } from "../../../gate/origins.ts";
import { type Bitmap, BLACK, blank, type Colour, fill, paste, resize, sizeOf } from "../../../imaging/bitmap.ts";
import { instanceOf } from "../../apps/windows.ts";
import type { CallContext } from "../../context.ts";
import { captureWindow, type Shot } from "../capture.ts";
import { mayShowPassword } from "../passwords.ts";

const BACKDROP: Colour = [64, 64, 64];

/** Something on the desktop. It has a `window` only if the session may see it. */
export interface Layer {
  bounds: Rect;
  app?: App;
  window?: Window;
}

/** One app that does not answer is blacked out. A missing permission would black out all, and pass for a refusal by the user. */
function noneUnlessForbidden(error: unknown): Window[] {
  if (hasCode(error, "permission")) throw error;
  return [];
}

async function layersOf(surfaces: Surface[], context: CallContext): Promise<Layer[]> {
  const { access, call, registry } = context;
  const lists = new Map<string, Promise<Window[]>>();
  const windowOf = async ({ id, app, bounds }: Surface): Promise<Window | undefined> => {
    if (!app || id === undefined || access.appLevel(app) !== "allowed") return undefined;
    const list = lists.get(instanceOf(app)) ?? registry.desktop.windows(app, call).catch(noneUnlessForbidden);
    lists.set(instanceOf(app), list);
    const windows = await call.race(list);
    const own = windows.find((window) => window.id === id);
    // A menu or a tooltip may come from any of its app's windows.
    const sources = own && own.kind !== "popup" ? [own] : windows;
    if (sources.length === 0 || !sources.every((window) => access.shows(window))) return undefined;
    return own ?? { id, app, title: "", kind: "popup", bounds };
  };
  return Promise.all(surfaces.map(async (surface) => ({ ...surface, window: await windowOf(surface) })));
}

/** A browser's window may hold frames that are not approved, and any window a password. */
function isPlain({ window }: Layer, context: CallContext): boolean {
  if (!window || mayShowPassword({ window, driver: context.registry.desktop }, context)) return false;
  return addressOf(window) === undefined && !window.app.traits.includes("electron");
}

/**
 * Builds the picture from the own pixels of the windows that may be seen. Painting over the others in a picture of the
 * screen would leak one that moves at that moment, or that shows through a translucent window.
 */
async function compose(area: Rect, scale: number, layers: Layer[], context: CallContext): Promise<Shot> {
  const size = { width: Math.ceil(area.width * scale), height: Math.ceil(area.height * scale) };
  const image = blank(size, BACKDROP);
  const toPixels = (rect: Rect): Rect => snap(project(rect, area, whole(size)));
  const draw = async ({ window, bounds }: Layer): Promise<{ bitmap: Bitmap; at: Rect } | undefined> => {
    if (!window) return undefined;
    const origin = window.bounds ?? bounds;
    try {
      const shot = await captureWindow({ window, driver: context.registry.desktop }, context);
      const at = toPixels({ ...shot.area, x: origin.x + shot.area.x, y: origin.y + shot.area.y });
      return { bitmap: await resize(shot.image, at), at };
    } catch (error) {
      if (!hasCode(error, "no-window", "no-app", "unavailable", "stale")) throw error;
      return undefined;
    }
  };
  const drawn = await Promise.all(layers.map(draw));
  const masked: Rect[] = [];
  for (const [index, { bounds }] of [...layers.entries()].reverse()) {
    const own = drawn[index];
    if (own) paste(image, own.bitmap, own.at.x, own.at.y);
    else {
      fill(image, toPixels(grow(bounds, 1)), BLACK);
      masked.push(bounds);
    }
  }
  return { image, size, area, masked };
}

/** The shot, and what shows in it, front first. */
export async function captureScreen(
  area: Rect,
  displays: Display[],
  context: CallContext,
): Promise<{ shot: Shot; layers: Layer[] }> {
  const { call } = context;
  const { desktop } = context.registry;
  const showing = (layers: Layer[]): Layer[] =>
    layers.filter(({ bounds }, index) => {
      const part = overlap(bounds, area);
      return part && !layers.slice(0, index).some((front) => encloses(front.window?.bounds ?? front.bounds, part));
    });
  const list = async (): Promise<Layer[]> => layersOf(await call.race(desktop.surfaces(call)), context);
  let layers = await list();
  const plain = layers.every((layer) => isPlain(layer, context))
    ? await call.race(desktop.captureArea(area, call))
    : undefined;
  if (plain) {
    const { pixels, area: covered } = plain;
    layers = await list();
    if (layers.every((layer) => isPlain(layer, context))) {
      const size = await sizeOf(pixels);
      if (size.width * size.height === 0) throw new Problem("unavailable", "the screen gave an empty picture");
      return { shot: { image: pixels, size, area: covered, masked: [] }, layers: showing(layers) };
    }
  }
  const scale = Math.max(1, ...displays.filter(({ bounds }) => overlap(bounds, area)).map((each) => each.scale));
  return { shot: await compose(area, scale, showing(layers), context), layers: showing(layers) };
}
