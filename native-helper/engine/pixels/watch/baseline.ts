/** What a window looked like before an input, and what its earlier pictures have taught. */

import type { Point, Rect } from "../../../../src/protocol/node.ts";
import type { CallContext } from "../../context.ts";
import { CALMING_MS, FRAME_MS, PIXEL_MEMORY_MS } from "../../timing.ts";
import { type NoiseRegions, remember, touches } from "./motion.ts";
import type { Frame, FrameSampler } from "./sampler.ts";

const WINDOWS_KEPT = 3;

export interface PixelMemory {
  regions: NoiseRegions;
  last?: Frame;
  pointer?: Point;
}

const memories = new Map<string, PixelMemory>();
let expiry: NodeJS.Timeout | undefined;

export function memoryOf(key: string): PixelMemory {
  const memory = memories.get(key) ?? { regions: { answering: [], unasked: [], moving: [] } };
  memories.delete(key);
  memories.set(key, memory);
  if (memories.size > WINDOWS_KEPT) memories.delete(memories.keys().next().value as string);
  clearTimeout(expiry);
  expiry = setTimeout(() => memories.clear(), PIXEL_MEMORY_MS).unref();
  return memory;
}

/** The picture to compare with: if `steady`, once it has stopped changing. What never stops is remembered as moving. */
export async function baselineOf(
  sampler: FrameSampler,
  memory: PixelMemory,
  steady: boolean,
  context: CallContext,
): Promise<Frame> {
  const changed = (from: Frame, to: Frame): Rect[] =>
    sampler.patches(from, to).flatMap(({ bounds, kind }) => (kind === "caret" ? [] : bounds));
  const { regions, last } = memory;
  let frame = await sampler.take(context);
  const end = frame.at + CALMING_MS;
  const comparable = last?.size.width === frame.size.width && last.size.height === frame.size.height;
  const since = comparable ? changed(last, frame) : [];
  regions.answering = comparable ? regions.answering.filter((rect) => !touches(rect, since)) : [];
  regions.unasked = remember(regions.unasked, since);
  regions.moving = regions.moving.filter((rect) => touches(rect, since));
  while (steady) {
    await context.call.sleep(frame.at + FRAME_MS - performance.now());
    const next = await sampler.take(context, frame);
    const moving = changed(frame, next).filter((rect) => !touches(rect, regions.moving));
    frame = next;
    if (moving.length > 0 && frame.at < end) continue;
    regions.moving = remember(regions.moving, moving);
    break;
  }
  return frame;
}
