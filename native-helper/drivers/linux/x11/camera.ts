/** Pictures of single windows that hold no pixel of any other. */

import x11 from "x11";
import { Problem } from "../../../../src/protocol/errors.ts";
import type { Rect } from "../../../../src/protocol/node.ts";
import { area, overlap } from "../../../../src/protocol/rect.ts";
import type { Call } from "../../../call.ts";
import type { Capture } from "../../driver.ts";
import { pixelsOf, screenOf, watchDamage } from "./capture.ts";
import { drained } from "./ping.ts";
import type { Server } from "./server.ts";
import { boundsOf, isViewable, shownWindows } from "./windows.ts";

const AUTOMATIC = 0;
const UNREDIRECT = 3;
/** How long an app gets to start repainting what was covered, and how long a pause means that it has finished. */
const REPAINT_MS = 2000;
const QUIET_MS = 60;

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

async function bufferedPixelsOf(x: Server, id: number, part: Rect): Promise<Capture["pixels"]> {
  const pixmap = x.display.client.AllocID();
  (await x.require("composite")).send("NameWindowPixmap", id, pixmap);
  try {
    return await pixelsOf(x, pixmap, part);
  } finally {
    x.core.send("FreePixmap", pixmap);
    x.display.client.ReleaseID(pixmap);
  }
}

/** The package leaves the last field out of this request, so the server would reject it. */
async function unredirect(x: Server, id: number): Promise<void> {
  const extension = await x.core.ask<{ majorOpcode: number }>("QueryExtension", "Composite");
  if (!extension) return;
  const request = Buffer.from([extension.majorOpcode, UNREDIRECT, 3, 0, 0, 0, 0, 0, AUTOMATIC, 0, 0, 0]);
  request.writeUInt32LE(id, 4);
  const { client } = x.display;
  client.seq_num++;
  client.pack_stream.put(request);
  client.pack_stream.submit();
}

/** The app's first answer says that it knows what to repaint, and the second that it has had the time. */
async function hasRepainted(x: Server, id: number, call: Call): Promise<boolean> {
  call.step("waiting for the window to repaint");
  if (!(await drained(x, id, REPAINT_MS, call))) return false;
  await call.sleep(QUIET_MS);
  return drained(x, id, REPAINT_MS, call, 0);
}

/** After each of these, a window without a compositor may hold another's pixels until its app repaints it. */
const EXPOSING = new Set(["VisibilityNotify", "ConfigureNotify", "MapNotify"]);

interface Watched {
  /** It has a buffer of its own, which it keeps from then on. */
  redirected: boolean;
  exposures: number;
  /** How many of those its app has had the time to repaint. */
  repainted?: number;
}

/** A window that is covered is given a buffer of its own. */
export class Camera {
  readonly #x: Server;
  readonly #watched = new Map<number, Watched>();

  constructor(x: Server) {
    this.#x = x;
    x.listen(({ name = "", wid = 0 }) => {
      const watched = this.#watched.get(wid);
      if (watched && EXPOSING.has(name)) watched.exposures++;
      // The next app that starts gets the ids of one that has quit.
      if (name === "DestroyNotify") this.#watched.delete(wid);
    });
  }

  async capture(id: number, call: Call): Promise<Capture> {
    const x = this.#x;
    for (;;) {
      const watched = this.#watch(id);
      const [bounds, viewable, screen, composited] = await Promise.all([
        boundsOf(x, id),
        isViewable(x, id),
        screenOf(x),
        hasBuffer(x, id),
      ]);
      if (!bounds) {
        this.#watched.delete(id);
        throw new Problem("no-window", "the window has closed");
      }
      if (!viewable) {
        throw new Problem("unavailable", "a window that is minimized or on another workspace has no pixels", {
          next: "Raise it first.",
        });
      }
      const { exposures } = watched;
      const onScreen = area(overlap(bounds, screen)) === area(bounds);
      if (composited) {
        // The new buffer starts as a copy of the old.
        if (!onScreen && !watched.redirected) (await x.require("composite")).send("RedirectWindow", id, AUTOMATIC);
        watched.redirected ||= !onScreen;
      } else if (watched.repainted !== exposures) {
        if (!watched.redirected && (!onScreen || (await isCovered(x, id, bounds)))) await this.#redirect(id, call);
        else if (!(await hasRepainted(x, id, call))) {
          throw new Problem("unavailable", "the app does not repaint its window", {
            next: "It may be frozen. Try again.",
          });
        }
        watched.repainted = exposures;
      }
      const whole = { ...bounds, x: 0, y: 0 };
      const pixels = await (watched.redirected ? bufferedPixelsOf : pixelsOf)(x, id, whole);
      // The server sends a window's events before its reply to any later request.
      if (composited || watched.exposures === exposures) return { pixels, area: whole };
    }
  }

  #watch(id: number): Watched {
    const known = this.#watched.get(id);
    if (known) return known;
    const watched: Watched = { redirected: false, exposures: 0 };
    this.#watched.set(id, watched);
    const eventMask = x11.eventMask.StructureNotify | x11.eventMask.VisibilityChange;
    this.#x.core.send("ChangeWindowAttributes", id, { eventMask });
    return watched;
  }

  /** A new buffer starts as a copy of the screen, other apps' pixels included, so it is no use before a repaint. */
  async #redirect(id: number, call: Call): Promise<void> {
    const x = this.#x;
    const watched = this.#watch(id);
    const composite = await x.require("composite");
    let painted = 0;
    const stop = await watchDamage(x, id, () => {
      painted = performance.now();
    });
    try {
      composite.send("RedirectWindow", id, AUTOMATIC);
      const awake = await hasRepainted(x, id, call);
      const start = performance.now();
      const finished = (): boolean => painted > 0 && performance.now() - Math.max(painted, start) > QUIET_MS;
      while (awake && !finished() && performance.now() - start < REPAINT_MS) await call.sleep(15);
      if (!awake || !painted)
        throw new Problem("unavailable", "the window is covered and did not repaint", { next: "Raise it first." });
      watched.redirected = true;
    } finally {
      stop();
      if (!watched.redirected) await unredirect(x, id);
    }
  }
}
