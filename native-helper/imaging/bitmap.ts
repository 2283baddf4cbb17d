import type { Sharp, SharpOptions } from "sharp";
import type { Rect } from "../../src/protocol/node.ts";
import { overlap, type Size, snap, whole } from "../../src/protocol/rect.ts";
import type { Pixels } from "../drivers/driver.ts";
import { requireNative } from "../native.ts";

/** Red, green and blue, a byte each, row by row. */
export interface Bitmap extends Size {
  format: "rgb";
  data: Buffer;
}

/** Pixels in any form. They are decoded only when something must look at them. */
export type Image = Pixels | Bitmap;
export type Colour = readonly [red: number, green: number, blue: number];
export const BLACK: Colour = [0, 0, 0];

interface Library {
  (input: Buffer, options?: SharpOptions): Sharp;
  cache(enabled: boolean): unknown;
}

let library: Library | undefined;

export function sharp(input: Buffer, options?: SharpOptions): Sharp {
  if (!library) {
    library = requireNative("sharp") as Library;
    // No picture is worked on twice, and the cache would keep other apps' pixels in memory.
    library.cache(false);
  }
  return library(input, options);
}

/** Drops every fourth byte, four pixels at a time. libvips would take it for alpha, which makes resizing far slower. */
function pack({ data, width, height }: Extract<Pixels, { format: "bgrx" }>, spare?: Buffer): Bitmap {
  const count = width * height;
  const size = Math.ceil(count / 4) * 16;
  const packed = spare && spare.length >= size ? spare.subarray(0, size) : Buffer.allocUnsafeSlow(size);
  data.copy(packed);
  // Each pixel is then a spare byte, red, green and blue.
  packed.swap32();
  packWords(new Int32Array(packed.buffer, 0, packed.length / 4));
  return { format: "rgb", data: packed.subarray(0, count * 3), width, height };
}

function packWords(words: Int32Array): void {
  for (let from = 0, to = 0; from < words.length; from += 4, to += 3) {
    const first = ((words[from] as number) >> 8) & 0xffffff;
    const second = ((words[from + 1] as number) >> 8) & 0xffffff;
    const third = ((words[from + 2] as number) >> 8) & 0xffffff;
    const fourth = (words[from + 3] as number) >> 8;
    words[to] = first | (second << 24);
    words[to + 1] = (second >> 8) | (third << 16);
    words[to + 2] = (third >> 16) | (fourth << 8);
  }
}

export function load(image: Image): Sharp {
  if (!("width" in image)) return sharp(image.data).removeAlpha().toColourspace("srgb");
  const { data, width, height } = image.format === "rgb" ? image : pack(image);
  return sharp(data, { raw: { width, height, channels: 3 } });
}

let spare: WeakRef<ArrayBufferLike> | undefined;

/** `load`, for a pipeline that ends within `work`. Touching fresh memory costs more than packing, so it is used again. */
export async function withLoaded<T>(image: Image, work: (pipeline: Sharp) => Promise<T>): Promise<T> {
  if (!("width" in image) || image.format === "rgb") return work(load(image));
  const memory = spare?.deref();
  spare = undefined;
  const bitmap = pack(image, memory && Buffer.from(memory));
  const result = await work(load(bitmap));
  spare = new WeakRef(bitmap.data.buffer);
  return result;
}

export async function unload(pipeline: Sharp): Promise<Bitmap> {
  const { data, info } = await pipeline.raw().toBuffer({ resolveWithObject: true });
  return { format: "rgb", data, width: info.width, height: info.height };
}

export async function decode(image: Image): Promise<Bitmap> {
  if (image.format === "rgb") return image;
  return "width" in image ? pack(image) : unload(load(image));
}

/** Reading a compressed image's header is a trip to the thread pool, so it is made once. */
const sizes = new WeakMap<Image, Size>();

export async function sizeOf(image: Image): Promise<Size> {
  const { width, height } = "width" in image ? image : (sizes.get(image) ?? (await sharp(image.data).metadata()));
  sizes.set(image, { width, height });
  return { width, height };
}

export async function resize(image: Image, { width, height }: Size): Promise<Bitmap> {
  const size = await sizeOf(image);
  if (size.width === width && size.height === height) return decode(image);
  return unload(load(image).resize(width, height, { fit: "fill" }));
}

export function blank({ width, height }: Size, colour: Colour): Bitmap {
  return { format: "rgb", data: Buffer.alloc(width * height * 3, Buffer.from(colour)), width, height };
}

/** Paints every pixel that the rectangle touches. */
export function fill(bitmap: Bitmap, rect: Rect, colour: Colour): void {
  const part = overlap(snap(rect), whole(bitmap));
  if (!part) return;
  const pattern = Buffer.from(colour);
  for (let y = part.y; y < part.y + part.height; y++) {
    const start = (y * bitmap.width + part.x) * 3;
    bitmap.data.fill(pattern, start, start + part.width * 3);
  }
}

/** Copies `source` onto `bitmap` with its top left corner at a whole pixel, which may lie outside. */
export function paste(bitmap: Bitmap, source: Bitmap, left: number, top: number): void {
  const part = overlap({ ...whole(source), x: left, y: top }, whole(bitmap));
  if (!part) return;
  for (let y = part.y; y < part.y + part.height; y++) {
    const start = ((y - top) * source.width + part.x - left) * 3;
    source.data.copy(bitmap.data, (y * bitmap.width + part.x) * 3, start, start + part.width * 3);
  }
}

/** A copy of a rectangle of whole pixels. What lies outside the bitmap is black. */
export function crop(bitmap: Bitmap, rect: Rect): Bitmap {
  const part = blank(rect, BLACK);
  paste(part, bitmap, -rect.x, -rect.y);
  return part;
}
