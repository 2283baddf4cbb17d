/** The pictures that sessions have been given, kept so that their points and tiles can be used. */
import { Problem } from "../../../src/protocol/errors.ts";
import { contains, type Point, type Rect } from "../../../src/protocol/node.ts";
import { project, type Size, whole } from "../../../src/protocol/rect.ts";
import type { Window } from "../../drivers/driver.ts";
import { load } from "../../imaging/bitmap.ts";
import type { Encoding } from "../../imaging/encode.ts";
import type { Mark } from "../../imaging/marks.ts";
import type { Session } from "../../session.ts";
import type { Layer } from "./screen.ts";
import { type Hint, type Shot, unitsOf } from "./shot.ts";

const KEPT_BYTES = 96 * 2 ** 20;
const KEPT_PICTURES = 500;
const LULL_MS = 1_500;
const KEPT_MS = 30 * 60_000;

/** One capture. Its tiles share it. */
export interface Exposure {
  shot: Shot;
  /** In words, as in `window "Calculator" in "Calculator"`. */
  subject: string;
  hint?: Hint;
  /** The window that it is of, or for a part of the desktop what lay there, front first. */
  source: Window | Layer[];
  /** In the shot's pixels. */
  marks: Mark[];
}

export interface Kept {
  id: string;
  session: Session;
  exposure: Exposure;
  /** The pixels of the shot that it shows. */
  part: Rect;
  /** As it was last delivered. */
  size: Size;
  encoding: Encoding;
}

/** Least recently used first. */
const album = new Map<string, Kept>();
let timers: NodeJS.Timeout[] = [];

function bytesKept(): number {
  const shots = new Set([...album.values()].map(({ exposure }) => exposure.shot));
  return [...shots].reduce((sum, { image }) => sum + image.data.length, 0);
}

/** A screen's raw pixels take some twenty times the room of a PNG, but making one would hold up the reply. */
async function compact(): Promise<void> {
  for (const { shot } of [...album.values()].map(({ exposure }) => exposure)) {
    if ("width" in shot.image)
      shot.image = { format: "png", data: await load(shot.image).png({ compressionLevel: 1 }).toBuffer() };
  }
}

export function keep(picture: Kept): void {
  album.delete(picture.id);
  album.set(picture.id, picture);
  for (const [id, { exposure }] of album) {
    if (album.size <= KEPT_PICTURES && bytesKept() <= KEPT_BYTES) break;
    if (exposure !== picture.exposure) album.delete(id);
  }
  for (const timer of timers) clearTimeout(timer);
  timers = [setTimeout(compact, LULL_MS).unref(), setTimeout(() => album.clear(), KEPT_MS).unref()];
}

export function kept(id: string, session: Session): Kept {
  const picture = album.get(id);
  if (picture?.session !== session) {
    throw new Problem("stale", `this session has no picture ${id}, or no longer`, { next: "Take a new screenshot." });
  }
  keep(picture);
  return picture;
}

/** What a pixel of a picture shows. */
export interface Spot {
  picture: Kept;
  window: Window;
  /** In the window. */
  point: Point;
  /** Where the window's top left corner is, in the units of the shot. */
  origin: Point;
}

export function spotOf(id: string, pixel: Point, session: Session): Spot {
  const picture = kept(id, session);
  const { shot, source } = picture.exposure;
  const { width, height } = picture.size;
  const where = `the point ${pixel.x},${pixel.y}`;
  if (!contains(whole(picture.size), pixel)) {
    throw new Problem("bad-arguments", `${where} is outside ${id}, which is ${width}x${height}`, {
      next: "Give a point inside it.",
    });
  }
  const at = unitsOf(shot, project({ ...pixel, width: 0, height: 0 }, whole(picture.size), picture.part));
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
