import type { Sharp } from "sharp";
import { Problem } from "../../src/protocol/errors.ts";
import type { PictureLimit } from "../../src/protocol/known-clients.ts";
import { LIMITS } from "../../src/protocol/limits.ts";
import type { Rect } from "../../src/protocol/node.ts";
import { project, type Size, whole } from "../../src/protocol/rect.ts";
import type { Picture } from "../../src/protocol/result.ts";
import { type Image, load, sizeOf, unload, withLoaded } from "./bitmap.ts";
import { drawMarks, type Mark } from "./marks.ts";

export interface Encoding {
  format: "jpeg" | "png" | "webp";
  quality: number;
  maxWidth: number;
  /** That of the client for which the picture is made. */
  limit?: PictureLimit;
}

const PRESETS = {
  none: { format: "png", quality: 100, maxWidth: LIMITS.pictureSide },
  low: { format: "jpeg", quality: 85, maxWidth: 2048 },
  medium: { format: "jpeg", quality: 70, maxWidth: 1280 },
  high: { format: "jpeg", quality: 50, maxWidth: 800 },
} satisfies Record<string, Encoding>;

/** The encoded picture travels as base64, in one message with the rest of the result. */
const MAX_BYTES = (LIMITS.messageBytes * 3) / 4 - 200_000;

export type EncodingOptions = Partial<Encoding> & { preset?: keyof typeof PRESETS };

export function encodingOf({ preset = "medium", format, quality, maxWidth, limit }: EncodingOptions = {}): Encoding {
  const usual = PRESETS[preset];
  return {
    format: format ?? usual.format,
    quality: quality ?? usual.quality,
    maxWidth: maxWidth ?? usual.maxWidth,
    limit,
  };
}

function scaleWithin({ width, height }: Size, { shortSide, longSide, pixels }: PictureLimit): number {
  const [short, long] = [Math.min(width, height), Math.max(width, height)];
  return Math.min(shortSide / short, longSide / long, Math.sqrt(pixels / (width * height)));
}

/** A picture is never enlarged. */
export function fitted({ width, height }: Size, { maxWidth, limit }: Encoding): Size {
  const allowed = limit ? scaleWithin({ width, height }, limit) : 1;
  const scale = Math.min(1, allowed, maxWidth / width, (LIMITS.pictureSide - 1) / height);
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}

function compress(pipeline: Sharp, { format, quality }: Encoding): Sharp {
  if (format === "png") return pipeline.png({ compressionLevel: 3 });
  if (format === "webp") return pipeline.webp({ quality, effort: 1 });
  return pipeline.jpeg({ quality, optimiseCoding: false });
}

export interface Extras {
  /** The part to show. It and the marks are in the image's own pixels. */
  part?: Rect;
  marks?: Mark[];
  /** The image, if it is compressed, already has the quality asked for. */
  asAsked?: boolean;
}

export async function encode(
  image: Image,
  encoding: Encoding,
  extras: Extras = {},
): Promise<Size & { picture: Picture }> {
  const full = await sizeOf(image);
  const { part = whole(full), marks = [], asAsked } = extras;
  const size = fitted(part, encoding);
  const cropped = part.width < full.width || part.height < full.height;
  const scaled = size.width < part.width || size.height < part.height;
  let { data } = image;
  if (
    cropped ||
    scaled ||
    marks.length > 0 ||
    image.format !== encoding.format ||
    !(asAsked || image.format === "png")
  ) {
    data = await withLoaded(image, async (loaded) => {
      let pipeline = loaded;
      if (cropped) pipeline = pipeline.extract({ left: part.x, top: part.y, width: part.width, height: part.height });
      if (scaled) pipeline = pipeline.resize(size.width, size.height, { fit: "fill", kernel: "cubic" });
      if (marks.length > 0) {
        const bitmap = await unload(pipeline);
        drawMarks(
          bitmap,
          marks.map(({ label, bounds }) => ({ label, bounds: project(bounds, part, whole(size)) })),
        );
        pipeline = load(bitmap);
      }
      return compress(pipeline, encoding).toBuffer();
    });
  }
  if (data.length > MAX_BYTES) {
    throw new Problem(
      "too-large",
      `the picture takes ${(data.length / 2 ** 20).toFixed(1)} MB, more than a reply holds`,
      {
        next: "Use another preset, a region or tiles.",
      },
    );
  }
  return { ...size, picture: { mimeType: `image/${encoding.format}`, base64: data.toString("base64") } };
}
