import x11 from "x11";
import { Problem } from "../../../../src/protocol/errors.ts";
import type { Rect } from "../../../../src/protocol/node.ts";
import { area, overlap } from "../../../../src/protocol/rect.ts";
import type { Call } from "../../../call.ts";
import type { Capture, Display } from "../../driver.ts";
import { drained } from "./ping.ts";
import type { Server } from "./server.ts";
import { boundsOf, isViewable, shownWindows } from "./windows.ts";

const Z_PIXMAP = 2;
const NON_EMPTY = 3;
const AUTOMATIC = 0;
/** How long an app gets to start repainting what was covered, and how long a pause means that it has finished. */
const REPAINT_MS = 2000;
const QUIET_MS = 60;

async function pixelsOf(x: Server, drawable: number, part: Rect): Promise<Capture["pixels"]> {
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

async function screenOf(x: Server): Promise<Rect> {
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

async function isCovered(x: Server, id: number, bounds: Rect): Promise<boolean> {
  const windows = await shownWindows(x);
  const place = windows.findIndex((window) => window.id === id);
  return windows.slice(0, place < 0 ? undefined : place).some((other) => overlap(other.bounds, bounds));
}

/** Under a compositor every window has a buffer of its own already, and one with an alpha channel always has. */
async function hasBuffer(x: Server, id: number): Promise<boolean> {
  const compositor = await x.core.ask<number>(
    "GetSelectionOwner",
    await x.atom(`_NET_WM_CM_S${x.display.client.screenNum}`),
  );
  return Boolean(compositor) || (await x.core.ask<{ depth: number }>("GetGeometry", id))?.depth === 32;
}

/** Takes pictures of single windows. One that is covered is given a buffer of its own, which it keeps from then on. */
export class Camera {
  readonly #x: Server;
  readonly #buffered = new Set<number>();

  constructor(x: Server) {
    this.#x = x;
    x.listen(({ name, wid = 0 }) => name === "DestroyNotify" && this.#buffered.delete(wid));
  }

  async capture(id: number, call: Call): Promise<Capture> {
    const x = this.#x;
    const bounds = await boundsOf(x, id);
    if (!bounds) throw new Problem("no-window", "the window has closed");
    if (!(await isViewable(x, id))) {
      throw new Problem("unavailable", "a window that is minimized or on another workspace has no pixels", {
        next: "Raise it first.",
      });
    }
    const whole = { ...bounds, x: 0, y: 0 };
    const onScreen = area(overlap(bounds, await screenOf(x))) === area(bounds);
    const buffered = await hasBuffer(x, id);
    if (onScreen && (buffered || !(await isCovered(x, id, bounds)))) {
      // Until its app repaints it, a window still holds the pixels of whatever last covered it.
      if (!buffered && !this.#buffered.has(id) && !(await drained(x, id, REPAINT_MS, call, 0))) {
        throw new Problem("unavailable", "the app does not repaint its window", {
          next: "It may be frozen. Try again.",
        });
      }
      return { pixels: await pixelsOf(x, id, whole), area: whole };
    }
    const composite = await x.require("composite");
    if (!buffered) await this.#buffer(id, call);
    else if (!this.#buffered.has(id)) {
      // The new buffer starts as a copy of the old.
      composite.send("RedirectWindow", id, AUTOMATIC);
      this.#keep(id);
    }
    const pixmap = x.display.client.AllocID();
    composite.send("NameWindowPixmap", id, pixmap);
    try {
      return { pixels: await pixelsOf(x, pixmap, whole), area: whole };
    } finally {
      x.core.send("FreePixmap", pixmap);
      x.display.client.ReleaseID(pixmap);
    }
  }

  /** The next app that starts gets the ids of one that has quit, so the window's end must be heard of. */
  #keep(id: number): void {
    this.#buffered.add(id);
    this.#x.core.send("ChangeWindowAttributes", id, { eventMask: x11.eventMask.StructureNotify });
  }

  /** A new buffer starts as a copy of the screen, other apps' pixels included, so it is no use before a repaint. */
  async #buffer(id: number, call: Call): Promise<void> {
    if (this.#buffered.has(id)) return;
    const x = this.#x;
    const composite = await x.require("composite");
    call.step("waiting for the window to repaint");
    let painted = 0;
    const stop = await watchDamage(x, id, () => {
      painted = performance.now();
    });
    try {
      composite.send("RedirectWindow", id, AUTOMATIC);
      // The first answer says that the app knows what to repaint, and the second that it has had the time.
      let awake = await drained(x, id, REPAINT_MS, call);
      await call.sleep(QUIET_MS);
      awake &&= await drained(x, id, REPAINT_MS, call);
      const start = performance.now();
      const finished = (): boolean => painted > 0 && performance.now() - Math.max(painted, start) > QUIET_MS;
      while (awake && !finished() && performance.now() - start < REPAINT_MS) await call.sleep(15);
      if (!awake || !painted)
        throw new Problem("unavailable", "the window is covered and did not repaint", { next: "Raise it first." });
      this.#keep(id);
    } finally {
      stop();
      if (!this.#buffered.has(id)) composite.send("UnredirectWindow", id);
    }
  }
}
