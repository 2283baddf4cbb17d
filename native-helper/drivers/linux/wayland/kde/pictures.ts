/** Pictures of single windows. KWin paints each by itself, off the screen, so no other window can be in it. */
import { closeSync } from "node:fs";
import { Socket } from "node:net";
import { buffer } from "node:stream/consumers";
import type { DBusError } from "dbus-native";
import { messageOf } from "../../../../../src/protocol/errors.ts";
import type { Rect } from "../../../../../src/protocol/node.ts";
import { intersection, project, snap, whole } from "../../../../../src/protocol/rect.ts";
import type { Picture } from "../compositor.ts";
import { mappingOf } from "../mapping.ts";
import { type Channel, unavailable } from "./channel.ts";
import { createPipe } from "./descriptors.ts";
import { withoutEntry } from "./install.ts";
import type { Subject } from "./messages.ts";

const SCREENSHOT = {
  destination: "org.kde.KWin.ScreenShot2",
  path: "/org/kde/KWin/ScreenShot2",
  interface: "org.kde.KWin.ScreenShot2",
};
const OPTIONS = Object.entries({ "native-resolution": ["b", true], "include-shadow": ["b", false] });
/** Qt's RGB32, ARGB32 and its premultiplied form, each of which is BGRA in memory. */
const FORMATS = [4, 5, 6];

interface Image {
  width: number;
  height: number;
  stride: number;
  format: number;
  scale: number;
}

async function screenshot(channel: Channel, handle: string): Promise<[Image, Buffer] | undefined> {
  const [read, write] = createPipe();
  const bytes = buffer(new Socket({ fd: read, readable: true, writable: false }));
  const asking = channel
    .call<Image>({
      ...SCREENSHOT,
      member: "CaptureWindow",
      signature: "sa{sv}h",
      body: [handle, OPTIONS, 0],
      fds: [write],
    })
    .finally(() => closeSync(write));
  try {
    return await Promise.all([asking, bytes]);
  } catch (error) {
    const name = (error as DBusError).dbusName ?? "";
    if (/\.(Cancelled|InvalidWindow)$/.test(name)) return undefined;
    if (name.endsWith(".NoAuthorized")) throw withoutEntry("take pictures");
    throw unavailable(
      name.endsWith(".ServiceUnknown")
        ? "takes pictures only when it draws with OpenGL"
        : `gave no picture: ${messageOf(error)}`,
    );
  }
}

/** Makes pixels opaque, in place. Their colours are multiplied by their alpha already. */
function layOnWhite(data: Buffer): Buffer {
  for (let at = 3; at < data.length; at += 4) {
    const clear = 255 - (data[at] as number);
    if (clear === 0) continue;
    for (let colour = at - 3; colour < at; colour++) data[colour] = Math.min(255, (data[colour] as number) + clear);
  }
  return data;
}

/** What the image covers, relative to the window. It has no decoration, and in Plasma 5 the shadow that an app draws. */
function coverOf({ width, height, scale }: Image, { bounds, surface }: Subject): Rect | undefined {
  const size = { width: width / scale, height: height / scale };
  const mapping = mappingOf(whole(size), bounds, surface);
  return mapping?.scale === 1
    ? { x: Math.round(mapping.origin.x), y: Math.round(mapping.origin.y), ...size }
    : undefined;
}

/** Undefined while the window is being resized, or has gone. */
export async function takePicture(channel: Channel, subject: Subject): Promise<Picture | undefined> {
  const [image, bytes] = (await screenshot(channel, subject.handle)) ?? [];
  if (!image || !bytes || bytes.length < image.stride * image.height) return undefined;
  if (!FORMATS.includes(image.format)) throw unavailable(`gave a picture in Qt's format ${image.format}`);
  const cover = coverOf(image, subject);
  if (!cover) return undefined;
  const area = intersection(snap(cover), whole(subject.bounds));
  const { x, y, width, height } = intersection(snap(project(area, cover, whole(image))), whole(image));
  const rows = Array.from({ length: height }, (_, row) => {
    const start = (y + row) * image.stride + 4 * x;
    return bytes.subarray(start, start + 4 * width);
  });
  const data = layOnWhite(Buffer.concat(rows));
  return { version: subject.version, area, pixels: { format: "bgrx", data, width, height } };
}
