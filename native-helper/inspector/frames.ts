import type { Frame } from "../../src/protocol/inspector.ts";
import type { WindowHandle } from "../engine/apps/windows.ts";
import type { CallContext } from "../engine/context.ts";
import { captureWindow, type Shot } from "../engine/pixels/capture.ts";
import { encode, encodingOf } from "../imaging/encode.ts";

const ENCODING = { format: "jpeg", quality: 85 } as const;

export function snap(handle: WindowHandle, context: CallContext): Promise<Shot> {
  return captureWindow(handle, context, ENCODING);
}

export async function frameOf({ image, area }: Shot): Promise<Frame> {
  const { picture } = await encode(image, encodingOf(ENCODING), { asAsked: true });
  return { jpeg: picture.base64, area };
}
