import assert from "node:assert/strict";
import sharp from "sharp";
import type { Reply } from "./race.ts";

/** Throws unless the reply holds a picture that is not blank, and that has this shape at any scale. */
export async function mustPicture({ image }: Reply, of?: { width: number; height: number }): Promise<void> {
  assert(image, "The reply holds no picture");
  const { width, height } = await sharp(image).metadata();
  const stretch = of ? width / height / (of.width / of.height) : 1;
  assert(Math.abs(stretch - 1) < 0.1, `The picture is ${width}x${height}, of something ${of?.width}x${of?.height}`);
  const { channels } = await sharp(image).stats();
  assert(channels[0].stdev > 3, "The picture is blank");
}
