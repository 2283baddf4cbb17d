import { Problem } from "../../../../src/protocol/errors.ts";
import type { Rect } from "../../../../src/protocol/node.ts";
import { overlap } from "../../../../src/protocol/rect.ts";
import type { Capture, Display } from "../../driver.ts";
import type { Server } from "./server.ts";
import { boundsOf } from "./windows.ts";

const Z_PIXMAP = 2;
const NON_EMPTY = 3;

export async function pixelsOf(x: Server, drawable: number, part: Rect): Promise<Capture["pixels"]> {
  const { width, height } = part;
  const image = await x.core.ask<{ data: Buffer }>(
    "GetImage",
    Z_PIXMAP,
    drawable,
    part.x,
    part.y,
    width,
    height,
    0xffffffff,
  );
  if (!image)
    throw new Problem("unavailable", "the X server gave no picture", { next: "Raise the window and try again." });
  if (image.data.length !== width * height * 4)
    throw new Problem("unsupported", "only displays with 24-bit colour can be captured");
  return { format: "bgrx", data: image.data, width, height };
}

export async function screenOf(x: Server): Promise<Rect> {
  return (await boundsOf(x, x.root)) as Rect;
}

export async function listDisplays(x: Server): Promise<Display[]> {
  const screens = await (await x.extension("xinerama"))?.ask<Rect[]>("QueryScreens");
  return (screens?.length ? screens : [await screenOf(x)]).map((bounds) => ({ bounds, scale: 1 }));
}

export async function captureScreen(x: Server, wanted: Rect): Promise<Capture> {
  const [left, top] = [Math.floor(wanted.x), Math.floor(wanted.y)];
  const whole = { x: left, y: top, width: Math.ceil(wanted.width), height: Math.ceil(wanted.height) };
  const part = overlap(whole, await screenOf(x));
  if (!part) throw new Problem("bad-arguments", "that area is outside the screen");
  return { pixels: await pixelsOf(x, x.root, part), area: part };
}

export async function watchDamage(x: Server, id: number, listener: () => void): Promise<() => void> {
  const damages = await x.require("damage");
  const damage = x.display.client.AllocID();
  damages.send("Create", damage, id, NON_EMPTY);
  // A new damage object reports the whole window once.
  await x.sync();
  damages.send("Subtract", damage, 0, 0);
  const stop = x.listen((event) => {
    if (event.name !== "DamageNotify" || event.damage !== damage) return;
    damages.send("Subtract", damage, 0, 0);
    listener();
  });
  return () => {
    stop();
    if (!x.open) return;
    damages.send("Destroy", damage);
    x.display.client.ReleaseID(damage);
  };
}
