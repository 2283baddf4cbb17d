/** Pictures of single windows. Each is painted from the window's own surface, so no other window can be in it. */
import type { Picture } from "../messages.ts";
import { connect, type Gnome, type GObject } from "./gnome.ts";
import { actorOf, rectOf } from "./windows.ts";

interface Followed {
  actor: GObject;
  version: number;
  stop(): void;
}

export class Pictures {
  readonly #gnome: Gnome;
  readonly #painted: (id: number) => void;
  readonly #followed = new Map<number, Followed>();
  #paints = 0;

  constructor(gnome: Gnome, painted: (id: number) => void) {
    this.#gnome = gnome;
    this.#painted = painted;
  }

  follow(id: number, on: boolean): void {
    this.#followed.get(id)?.stop();
    const actor = on ? actorOf(this.#gnome, id) : undefined;
    if (!actor) return;
    const { Clutter, Main, Shell } = this.#gnome;
    // Mutter lets a covered window draw only while it has a clone on the stage.
    const clone = new Clutter.Clone({ source: actor, opacity: 0, width: 1, height: 1 });
    Shell.util_set_hidden_from_pick(clone, true);
    Main.uiGroup.add_child(clone);
    const stop = (): void => {
      this.#followed.delete(id);
      for (const disconnect of connections) disconnect();
      clone.destroy();
    };
    const followed: Followed = { actor, version: ++this.#paints, stop };
    const connections = [
      connect(actor, ["destroy"], stop),
      connect(actor, ["damaged", "notify::size", "transitions-completed"], () => {
        followed.version = ++this.#paints;
        this.#painted(id);
      }),
    ];
    this.#followed.set(id, followed);
  }

  capture(id: number, known: number): [Picture | null, Uint8Array?] {
    const { actor, version = 0 } = this.#followed.get(id) ?? {};
    if (!actor?.meta_window) return [null];
    const frame = rectOf(actor.meta_window.get_frame_rect());
    const picture = { version, area: { ...frame, x: 0, y: 0 } };
    if (version === known) return [picture];
    // Asked for a window that has drawn nothing yet, Mutter crashes, and the session ends with it.
    const image = actor.get_texture()?.get_texture() && actor.get_image(null);
    if (!image) return [null];
    try {
      const scale = image.getWidth() / actor.width;
      const part = [frame.x - actor.x, frame.y - actor.y, frame.width, frame.height].map((n) => Math.round(n * scale));
      const [left = 0, top = 0, width = 0, height = 0] = part;
      // While a window is resized, its frame and its surface disagree.
      if (left < 0 || top < 0 || left + width > image.getWidth() || top + height > image.getHeight()) return [null];
      const pixbuf = this.#gnome.Gdk.pixbuf_get_from_surface(image, ...part);
      return [{ ...picture, size: { width, height } }, pixbuf.read_pixel_bytes()];
    } finally {
      image.finish?.();
    }
  }

  close(): void {
    for (const { stop } of [...this.#followed.values()]) stop();
  }
}
