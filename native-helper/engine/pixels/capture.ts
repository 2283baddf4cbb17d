/** A window's pixels, without what the session may not see. */

import { Problem } from "../../../src/protocol/errors.ts";
import type { Rect } from "../../../src/protocol/node.ts";
import { grow, hull, overlap, project, type Size, snap, whole } from "../../../src/protocol/rect.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Capture, Driver, Window } from "../../drivers/driver.ts";
import { addressOf } from "../../gate/origins.ts";
import { type Bitmap, BLACK, decode, fill, type Image, sizeOf } from "../../imaging/bitmap.ts";
import type { WindowHandle } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { readTree } from "../tree/read.ts";
import type { WindowTree } from "../tree/window-tree.ts";
import { mayShowPassword, passwordPlaces } from "./passwords.ts";

export type Hint = Parameters<Driver["capture"]>[2];

export interface Shot<I extends Image = Image> {
  image: I;
  size: Size;
  /** What it covers, in the units of input. */
  area: Rect;
  /** What was blacked out, in the same units. */
  masked: Rect[];
}

/** The pixels of a shot that show a rectangle, if any do. */
export function pixelsOf({ area, size }: Shot, rect: Rect): Rect | undefined {
  return overlap(snap(project(rect, area, whole(size))), whole(size));
}

export function unitsOf({ area, size }: Shot, pixels: Rect): Rect {
  return project(pixels, whole(size), area);
}

async function capture(
  { window, driver }: WindowHandle,
  hint: Hint,
  { call, note }: CallContext,
): Promise<Shot & Pick<Capture, "pages">> {
  call.step(`capturing ${quote(window.app.name)}`);
  const { pixels, area, pages, foreign = [] } = await call.race(driver.capture(window, call, hint));
  const size = await sizeOf(pixels);
  if (!(size.width * size.height * area.width * area.height > 0)) {
    throw new Problem("unavailable", "the window gave an empty picture", { next: "Raise it and try again." });
  }
  if (foreign.length === 0) return { image: pixels, size, area, masked: [], pages };
  note("blacked out: a notification or another app's overlay");
  const image = await decode(pixels);
  for (const rect of foreign) fill(image, project(rect, area, whole(image)), BLACK);
  return { image, size, area, masked: [], pages };
}

function showsPages(window: Window): boolean {
  return addressOf(window) !== undefined || window.app.traits.includes("electron");
}

/** Where the pages that may not be seen lie, by key. One whose place is not known could be anywhere. */
function withheldIn(tree: WindowTree, everything: Rect): Map<string, Rect> {
  const shown = [...tree.withheld.keys(), ...tree.withheldTabs].filter((node) => !node.offscreen);
  return new Map(shown.map((node) => [node.key, node === tree.root ? everything : (node.bounds ?? everything)]));
}

/** A window may have gone on to something else since the gate let the call in. */
async function requireStillShown({ window, driver }: WindowHandle, { call, access }: CallContext): Promise<void> {
  const now = (await call.race(driver.windows(window.app, call))).find(({ id }) => id === window.id);
  if (now && access.shows(now)) return;
  throw new Problem("no-window", "the window has closed or shows something else", { next: "Try again." });
}

/** For the engine's own eyes, which compare pixels or read text that is masked on its way out. Passwords show in it. */
export async function capturePixels(handle: WindowHandle, context: CallContext, hint?: Hint): Promise<Shot> {
  if (!showsPages(handle.window)) return capture(handle, hint, context);
  const plain = await capture(handle, hint, context);
  const isShown = (url: string): boolean => context.access.pageLevel(handle.window.app, url) === "allowed";
  if (plain.pages?.every(isShown)) return plain;
  // A frame may move while the picture is taken, so its place is read on both sides of that.
  const locate = async (): Promise<Map<string, Rect>> =>
    withheldIn(await readTree(handle, { bounds: true, fresh: true }, context), plain.area);
  const before = await locate();
  const again = before.size > 0 || plain.pages !== undefined;
  const shot = again ? await capture(handle, hint, context) : plain;
  const after = again ? await locate() : before;
  await requireStillShown(handle, context);
  if (before.size + after.size === 0) return shot;
  const masked = [...new Map([...before, ...after])].map(([key, rect]) => {
    const [from, to] = [before.get(key), after.get(key)];
    if (!from || !to) return shot.area;
    // The screen lags behind the layout, so one that is moving gets a margin as wide as its step.
    return grow(hull(from, to), 1 + 2 * Math.abs(from.x - rect.x), 1 + 2 * Math.abs(from.y - rect.y));
  });
  const image = await decode(shot.image);
  for (const rect of masked) fill(image, project(rect, shot.area, whole(image)), BLACK);
  return { ...shot, image, masked };
}

/** The picture for an agent or the inspector, with black over each password that shows in it. */
export async function captureWindow(handle: WindowHandle, context: CallContext, hint?: Hint): Promise<Shot> {
  if (!mayShowPassword(handle, context)) return capturePixels(handle, context, hint);
  // A password may be shown or hidden while the picture is taken, so the tree is read on both sides of that.
  const before = handle.driver.capabilities.readsWhole ? [] : await passwordPlaces(handle, context);
  const shot = await capturePixels(handle, context, hint);
  const places = [...before, ...(await passwordPlaces(handle, context))];
  if (places.length === 0) return shot;
  context.note("blacked out: a password");
  const image = await decode(shot.image);
  for (const place of places) fill(image, project(grow(place ?? shot.area, 1), shot.area, whole(image)), BLACK);
  return { ...shot, image };
}

export async function decoded(shot: Shot): Promise<Shot<Bitmap>> {
  return { ...shot, image: await decode(shot.image) };
}

/** Pixels per unit of input. */
export function scaleOf({ size, area }: Shot): number {
  return Math.max(1, size.width / area.width);
}
