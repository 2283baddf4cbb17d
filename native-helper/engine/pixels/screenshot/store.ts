/** The pictures that sessions have been given, kept so that their points and tiles can be used. */

import { Problem } from "../../../../src/protocol/errors.ts";
import { contains, type Point, type Rect } from "../../../../src/protocol/node.ts";
import { project, relativeTo, type Size, whole } from "../../../../src/protocol/rect.ts";
import type { Window } from "../../../drivers/driver.ts";
import { load } from "../../../imaging/bitmap.ts";
import type { Encoding } from "../../../imaging/encode.ts";
import type { Mark } from "../../../imaging/marks.ts";
import type { Session } from "../../../session.ts";
import { SCREENSHOT_COMPACT_MS, SCREENSHOT_KEPT_MS } from "../../timing.ts";
import { type Hint, type Shot, unitsOf } from "../capture.ts";
import type { Layer } from "./screen.ts";

/** Of compressed pictures. */
const KEPT_BYTES = 32 * 2 ** 20;
/** Beyond this, older pictures are compressed without waiting for a pause. */
const RAW_BYTES = 8 * 2 ** 20;
const KEPT_PICTURES = 500;

/** One capture. Its tiles share it. */
export interface ScreenshotSource {
  shot: Shot;
  /** In words, as in `window "Calculator" in "Calculator"`. */
  subject: string;
  hint?: Hint;
  /** The window that it is of, or for a part of the desktop what lay there, front first. */
  source: Window | Layer[];
  /** The menus and lists that were open over the window, front first, each with its place in it. */
  popups?: { window: Window; place: Rect; inTree?: true }[];
  /** In the shot's pixels. */
  marks: Mark[];
}

export interface Screenshot {
  id: string;
  session: Session;
  captured: ScreenshotSource;
  /** The pixels of the shot that it shows. */
  part: Rect;
  /** As it was last delivered. */
  size: Size;
  encoding: Encoding;
}

/** Least recently used first. */
const screenshots = new Map<string, Screenshot>();
let timers: NodeJS.Timeout[] = [];
const compressing = new WeakSet<Shot>();

function shotsKept(): Shot[] {
  return [...new Set([...screenshots.values()].map(({ captured }) => captured.shot))];
}

function bytesOf(shots: Shot[]): number {
  return shots.reduce((sum, { image }) => sum + image.data.length, 0);
}

function isRaw({ image }: Shot): boolean {
  return "width" in image;
}

async function compress(shot: Shot): Promise<void> {
  compressing.add(shot);
  shot.image = { format: "png", data: await load(shot.image).png({ compressionLevel: 1 }).toBuffer() };
}

/** A screen's raw pixels take some twenty times the room of a PNG, but making one would hold up the reply. */
function compact(spared: number): void {
  const raw = shotsKept().filter((shot) => isRaw(shot) && !compressing.has(shot));
  while (bytesOf(raw) > spared) void compress(raw.shift() as Shot);
}

export function storeScreenshot(picture: Screenshot): void {
  screenshots.delete(picture.id);
  screenshots.set(picture.id, picture);
  for (const [id, { captured }] of screenshots) {
    const compressed = shotsKept().filter((shot) => !isRaw(shot));
    if (screenshots.size <= KEPT_PICTURES && bytesOf(compressed) <= KEPT_BYTES) break;
    if (captured !== picture.captured) screenshots.delete(id);
  }
  for (const timer of timers) clearTimeout(timer);
  timers = [
    setTimeout(compact, 0, Math.max(RAW_BYTES, picture.captured.shot.image.data.length)).unref(),
    setTimeout(compact, SCREENSHOT_COMPACT_MS, 0).unref(),
    setTimeout(() => screenshots.clear(), SCREENSHOT_KEPT_MS).unref(),
  ];
}

export function storedScreenshot(id: string, session: Session): Screenshot {
  const picture = screenshots.get(id);
  if (picture?.session !== session) {
    throw new Problem("stale", `this session has no picture ${id}, or no longer`, { next: "Take a new screenshot." });
  }
  storeScreenshot(picture);
  return picture;
}

/** What a pixel of a picture shows. */
export interface Spot {
  picture: Screenshot;
  window: Window;
  /** In the window. */
  point: Point;
  /** Where the window's top left corner is, in the units of the shot. */
  origin: Point;
}

export function spotOf(id: string, pixel: Point, session: Session): Spot {
  const picture = storedScreenshot(id, session);
  const { shot, source, popups } = picture.captured;
  const { width, height } = picture.size;
  const where = `the point ${pixel.x},${pixel.y}`;
  if (!contains(whole(picture.size), pixel)) {
    throw new Problem("bad-arguments", `${where} is outside ${id}, which is ${width}x${height}`, {
      next: "Give a point inside it.",
    });
  }
  const at = unitsOf(shot, project({ ...pixel, width: 0, height: 0 }, whole(picture.size), picture.part));
  const popup = popups?.find(({ place }) => contains(place, at));
  if (popup?.inTree) {
    throw new Problem("unsupported", `${where} of ${id} is in an open menu, which takes no points`, {
      next: "Give the item's name or ref.",
    });
  }
  if (popup) return { picture, window: popup.window, point: relativeTo(popup.place, at), origin: popup.place };
  const desktop = Array.isArray(source);
  const window = desktop ? source.find(({ bounds }) => contains(bounds, at))?.window : source;
  const origin = desktop ? window?.bounds : shot.area;
  if (!window || !origin || !contains(origin, at)) {
    throw new Problem("bad-arguments", `${where} of ${id} is not inside a window that it shows`, {
      next: "Give a point inside one.",
    });
  }
  const { x, y } = desktop ? origin : { x: 0, y: 0 };
  return { picture, window, point: { x: at.x - x, y: at.y - y }, origin: { x, y } };
}
