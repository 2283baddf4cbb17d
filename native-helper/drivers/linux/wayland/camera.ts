/** Pictures of windows, and news of their repaints. A window is followed only while something uses it. */
import { Problem } from "../../../../src/protocol/errors.ts";
import { overlap } from "../../../../src/protocol/rect.ts";
import type { Call } from "../../../call.ts";
import type { Capture } from "../../driver.ts";
import type { Compositor, Picture } from "./compositor.ts";

const FOLLOW_MS = 15_000;
/** A covered window has not been drawing. It gets this long to start, and a pause as long means that it has finished. */
const QUIET_MS = 100;
const REPAINT_MS = 1000;

interface Followed {
  since: number;
  painted: number;
  listeners: Set<() => void>;
  timer?: NodeJS.Timeout;
  last?: Picture;
}

export class Camera {
  readonly #compositor: Compositor;
  readonly #followed = new Map<number, Followed>();

  constructor(compositor: Compositor) {
    this.#compositor = compositor;
    compositor.onPaint = (id) => {
      const followed = this.#followed.get(id);
      if (followed) followed.painted = performance.now();
      for (const listener of followed?.listeners ?? []) listener();
    };
  }

  /** Keeps the window drawing for a while. A toolkit lays nothing out in a window that does not draw. */
  follow(id: number): Followed {
    let followed = this.#followed.get(id);
    if (!followed) {
      const now = performance.now();
      followed = { since: now, painted: now, listeners: new Set() };
      this.#followed.set(id, followed);
      this.#compositor.follow(id, true).catch(() => {});
    }
    const { listeners } = followed;
    clearTimeout(followed.timer);
    followed.timer = setTimeout(() => {
      if (listeners.size > 0) return;
      this.#followed.delete(id);
      this.#compositor.follow(id, false).catch(() => {});
    }, FOLLOW_MS).unref();
    return followed;
  }

  watch(id: number, listener: () => void): () => void {
    const { listeners } = this.follow(id);
    listeners.add(listener);
    return () => void (listeners.delete(listener) && this.follow(id));
  }

  async capture(id: number, call: Call): Promise<Capture> {
    const followed = this.follow(id);
    const deadline = performance.now() + REPAINT_MS;
    for (;;) {
      const { windows } = await this.#compositor.state();
      const place = windows.findIndex((window) => window.id === id);
      const window = windows[place];
      if (!window) throw new Problem("no-window", "the window has closed");
      if (!window.showing) {
        throw new Problem("unavailable", "a window that is minimized or on another workspace has no pixels", {
          next: "Raise it first.",
        });
      }
      const covered = windows.slice(0, place).some((other) => other.showing && overlap(other.bounds, window.bounds));
      const now = performance.now();
      const waking = covered && now - followed.since < REPAINT_MS && now - followed.painted < QUIET_MS;
      const taken = waking ? undefined : await this.#take(id, followed);
      if (taken) return taken;
      if (now > deadline) throw new Problem("unavailable", "the window gave no picture", { next: "Try again." });
      await call.sleep(15);
    }
  }

  async #take(id: number, followed: Followed): Promise<Capture | undefined> {
    const picture = await this.#compositor.capture(id, followed.last);
    followed.last = picture;
    // The engine draws on what it is given.
    return picture && { pixels: { ...picture.pixels, data: Buffer.from(picture.pixels.data) }, area: picture.area };
  }
}
