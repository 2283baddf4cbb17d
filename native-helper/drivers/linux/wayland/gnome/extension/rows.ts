/** A picture as rows of red, green and blue bytes. Moving them to the helper costs more than comparing them. */
import type { Rect } from "../../../../../../src/protocol/node.ts";
import type { Layout } from "../messages.ts";
import type { Gnome, GObject } from "./gnome.ts";

export interface Rows extends Layout {
  bytes: Uint8Array;
}

/** A part of a Cairo surface, on white. GDK converts a surface without alpha several times as fast as one with. */
export function rowsOf({ Cairo, Gdk }: Gnome, image: GObject, { x, y, width, height }: Rect): Rows {
  const opaque = new Cairo.ImageSurface(Cairo.Format.RGB24, width, height);
  const context = new Cairo.Context(opaque);
  try {
    context.setSourceRGB(1, 1, 1);
    context.paint();
    context.setSourceSurface(image, -x, -y);
    context.paint();
    const pixbuf = Gdk.pixbuf_get_from_surface(opaque, 0, 0, width, height);
    return { width, height, stride: pixbuf.get_rowstride(), bytes: pixbuf.get_pixels() };
  } finally {
    context.$dispose();
    opaque.finish?.();
  }
}

function wordsOf({ bytes }: Rows): Int32Array {
  return new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2);
}

/** The number of the first row that differs, and the bytes from there to the last one that does. */
export function changedRows(now: Rows, before: Rows | undefined): [from: number, bytes: Uint8Array] {
  const { width, height, stride, bytes } = now;
  if (before?.width !== width || before.height !== height) return [0, bytes];
  const [words, old] = [wordsOf(now), wordsOf(before)];
  // The last row has no padding, so it may end within a word.
  const sameEnd = bytes.subarray(4 * words.length).every((byte, at) => byte === before.bytes[4 * words.length + at]);
  let [first, end] = [0, words.length];
  while (first < end && words[first] === old[first]) first++;
  while (sameEnd && first < end && words[end - 1] === old[end - 1]) end--;
  const from = Math.floor((4 * first) / stride);
  return [from, bytes.subarray(from * stride, Math.ceil((4 * end + Number(!sameEnd)) / stride) * stride)];
}
