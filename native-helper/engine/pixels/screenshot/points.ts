/** Points of pictures: where they lie now, and whether what was there still is. */

import { Problem } from "../../../../src/protocol/errors.ts";
import type { Point, Rect } from "../../../../src/protocol/node.ts";
import { grow, hull, overlap, project, snap, whole } from "../../../../src/protocol/rect.ts";
import type { Target } from "../../../../src/protocol/target.ts";
import { type Bitmap, BLACK, blank, crop, paste, resize } from "../../../imaging/bitmap.ts";
import { contrast, edgesOf } from "../../../imaging/blobs.ts";
import { beyondLooks, patchesBetween } from "../../../imaging/diff.ts";
import { type AdmittedWindow, instanceOf, type WindowHandle } from "../../apps/windows.ts";
import type { CallContext } from "../../context.ts";
import { captureWindow, decoded, pixelsOf, type Shot, scaleOf } from "../capture.ts";
import { type Spot, spotOf } from "./store.ts";

/** Above the noise of JPEG, and below any change of content. */
const STEP = 40;
/** Half the size of what is compared around a point, in units: at least, and at most along a blank face. */
const NEAR = { x: 40, y: 9 };
const FAR = { x: 160, y: 48 };
const TALLEST_ROW = 120;

type PointTarget = Extract<Target, { kind: "point" }>;

/** Where a picture's point lies among an app's windows. Undefined for any other target. */
export function locateSpot(
  target: Target | undefined,
  handles: WindowHandle[],
  context: CallContext,
): { spot: Spot; handle: WindowHandle } | undefined {
  if (target?.kind !== "point" || !target.picture) return undefined;
  const spot = spotOf(target.picture, target.point, context.session);
  const { app, id, kind } = spot.window;
  const own = handles.filter(({ window }) => instanceOf(window.app) === instanceOf(app));
  const handle = own.find(({ window }) => window.id === id);
  if (handle) return { spot, handle };
  const next = "Take a new screenshot.";
  throw own.length > 0 || handles.length === 0
    ? new Problem("stale", `the ${kind} that ${target.picture} shows there has closed`, { next })
    : new Problem("bad-arguments", `${target.picture} shows another app there`, { next: "Name that app." });
}

/** The target with a picture's point turned into one of the window. */
export function inWindow(target: PointTarget, { handle, handles }: AdmittedWindow, context: CallContext): PointTarget {
  const located = locateSpot(target, handles, context);
  if (located && located.handle.window.id !== handle.window.id) {
    throw new Problem("bad-arguments", `${target.picture} shows another window there`, { next: "Leave window out." });
  }
  return located ? { kind: "point", point: located.spot.point } : target;
}

/** The face of the control at a pixel, as far as its colour goes, or else the pixel's neighbourhood. */
export function zoneAt(image: Bitmap, { x, y }: Point, scale: number, least: number = NEAR.x): Rect {
  const origin = (y * image.width + x) * 3;
  const extent = (across: number, down: number): number | undefined => {
    for (let step = 1; step <= (across ? FAR.x : FAR.y) * scale; step++) {
      const [column, row] = [x + across * step, y + down * step];
      if (column < 0 || row < 0 || column >= image.width || row >= image.height) break;
      if (contrast(image.data, origin, image.data, (row * image.width + column) * 3) > 12) return step;
    }
    return undefined;
  };
  const [left, right, up, down] = [extent(-1, 0), extent(1, 0), extent(0, -1), extent(0, 1)];
  const near = snap(grow({ x, y, width: 1, height: 1 }, least * scale, Math.min(least, NEAR.y) * scale));
  if (!up || !down) return near;
  const [from, to] = [left ?? FAR.x * scale, right ?? FAR.x * scale];
  return hull(near, snap({ x: x - from, y: y - up, width: from + to, height: up + down }));
}

/** Whether the same thing shows again a little above or below, as the buttons of a list's rows do. */
function repeats(image: Bitmap, zone: Rect, scale: number): boolean {
  const own = crop(image, zone);
  if (!edgesOf(own, STEP).data.includes(1)) return false;
  const same = (other: Bitmap): boolean => {
    for (let at = 0; at < own.data.length; at += 3) if (contrast(own.data, at, other.data, at) > 2 * STEP) return false;
    return true;
  };
  for (let step = Math.round(12 * scale); step <= TALLEST_ROW * scale; step++) {
    if ([step, -step].some((down) => same(crop(image, { ...zone, y: zone.y + down })))) return true;
  }
  return false;
}

/** The window as it is now, laid over the old picture. */
async function overlaid(now: Shot, then: Shot<Bitmap>, origin: Point): Promise<{ image: Bitmap; covers: Rect }> {
  const area = { ...now.area, x: now.area.x + origin.x, y: now.area.y + origin.y };
  const covers = snap(project(area, then.area, whole(then.size)));
  const image = blank(then.size, BLACK);
  paste(image, await resize(now.image, covers), covers.x, covers.y);
  return { image, covers };
}

/** Refuses a point of a picture if the window no longer shows there what the picture did. */
export async function requireUnchanged(target: PointTarget, handle: WindowHandle, context: CallContext): Promise<void> {
  if (!target.picture) return;
  const { picture, point, origin } = spotOf(target.picture, target.point, context.session);
  const { shot, hint } = picture.captured;
  const [then, now] = await Promise.all([decoded(shot), captureWindow(handle, context, hint)]);
  const { image, covers } = await overlaid(now, then, origin);
  const scale = scaleOf(then);
  const pixel = pixelsOf(then, { x: point.x + origin.x, y: point.y + origin.y, width: 0.01, height: 0.01 }) as Rect;
  const zone = zoneAt(then.image, pixel, scale);
  const band = overlap(grow(zone, then.size.width, FAR.y * scale), covers);
  const changed = patchesBetween(then.image, image, band ? [band] : [], STEP, scale)
    .flatMap((patch) => beyondLooks(then.image, image, patch, scale, () => true))
    .filter(({ bounds }) => overlap(bounds, grow(zone, then.size.width, 0)));
  const here = changed.some(({ bounds }) => overlap(bounds, zone));
  if (!here && (changed.length === 0 || !repeats(then.image, zone, scale))) return;
  const where = `${Math.round(point.x)},${Math.round(point.y)}`;
  throw new Problem("stale", `${here ? "what" : "the row that"} ${picture.id} shows at that point has changed`, {
    next: `Take a new screenshot, or give @${where} for that place in the window whatever is there.`,
  });
}
