/** Pictures of single windows. Each is painted from the window's own surface, so no other window can be in it. */
import type { Picture } from "../messages.ts";
import { connect, type Gnome, type GObject } from "./gnome.ts";
import { changedRows, type Rows, rowsOf } from "./rows.ts";
import { actorOf, isAnimated, rectOf } from "./windows.ts";

/** A little less than the step from 100% to 200%. */
const RESCALED = 1.9;

interface Followed {
  actor: GObject;
  version: number;
  /** The last picture that the helper was given. */
  given?: { version: number; rows: Rows };
  stop(): void;
}

function canBePainted(actor: GObject): boolean {
  // Asked for a window that has drawn nothing yet, Mutter crashes, and the session ends with it.
  if (!actor.get_texture()?.get_texture()) return false;
  // On a monitor of another scale, the surface grows or shrinks by that factor some time before its window does.
  const sizes = [actor.width, actor.meta_window.get_buffer_rect().width];
  if (Math.max(...sizes) > RESCALED * Math.min(...sizes)) return false;
  // Mutter paints some windows as they show on the screen, which is not at all while one opens or waits for its layout.
  return actor.visible && actor.opacity > 0 && !isAnimated(actor) && (actor.has_allocation() || !actor.mapped);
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
    // Mutter lets a covered window draw only while it has a clone. One on a monitor would enlarge what is repainted.
    const clone = new Clutter.Clone({ source: actor, opacity: 0, x: -10, y: -10, width: 1, height: 1 });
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
      connect(actor, ["damaged", "notify::size", "notify::mapped", "transitions-completed"], () => {
        followed.version = ++this.#paints;
        this.#painted(id);
      }),
    ];
    this.#followed.set(id, followed);
  }

  capture(id: number, known: number): [Picture | null, Uint8Array?] {
    const followed = this.#followed.get(id);
    if (!followed?.actor.meta_window) return [null];
    const { actor, version, given } = followed;
    const frame = rectOf(actor.meta_window.get_frame_rect());
    const picture = { version, area: { ...frame, x: 0, y: 0 } };
    if (version === known) return [picture];
    const image = canBePainted(actor) && actor.get_image(null);
    if (!image) return [null];
    try {
      const scale = image.getWidth() / actor.width;
      const part = [frame.x - actor.x, frame.y - actor.y, frame.width, frame.height].map((n) => Math.round(n * scale));
      const [left = 0, top = 0, width = 0, height = 0] = part;
      // While a window is resized, its frame and its surface disagree.
      if (left < 0 || top < 0 || left + width > image.getWidth() || top + height > image.getHeight()) return [null];
      const rows = rowsOf(this.#gnome, image, { x: left, y: top, width, height });
      const [from, bytes] = changedRows(rows, given?.version === known ? given.rows : undefined);
      followed.given = { version, rows };
      return [{ ...picture, rows: { width, height, stride: rows.stride, from } }, bytes];
    } finally {
      image.finish?.();
    }
  }

  close(): void {
    for (const { stop } of [...this.#followed.values()]) stop();
  }
}
