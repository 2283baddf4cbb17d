/** A tab's pixels, and the pages that they show. */

import type { Protocol } from "devtools-protocol";
import { LIMITS } from "../../../src/protocol/limits.ts";
import type { Rect } from "../../../src/protocol/node.ts";
import type { Call } from "../../call.ts";
import type { Capture, Driver } from "../driver.ts";
import { isPdfViewer } from "./origins.ts";
import type { Tab } from "./tab.ts";

const FRAME_LIST_MS = 300;
const FRAME_EVENTS = [
  "Page.frameAttached",
  "Page.frameStartedNavigating",
  "Page.frameNavigated",
  "Target.attachedToTarget",
] as const;

/** Undefined if a frame does not say. A blank frame belongs to the page that made it, which is listed. */
async function pagesIn(tab: Tab, call: Call): Promise<string[] | undefined> {
  const urls = ({ frame, childFrames = [] }: Protocol.Page.FrameTree): string[] => [
    ...(frame.parentId && isPdfViewer(frame.url) ? [] : [frame.url]),
    ...childFrames.flatMap(urls).filter((url) => !url.startsWith("about:")),
  ];
  const trees = Promise.all(tab.sessions.map((session) => session.send("Page.getFrameTree")));
  return call
    .within(FRAME_LIST_MS, () => trees)
    .then(
      (all) => all.flatMap(({ frameTree }) => urls(frameTree)),
      () => undefined,
    );
}

/** The whole page, placed from the viewport's corner as elements are. The browser draws no more than the limit. */
async function pageArea(tab: Tab, call: Call): Promise<Rect> {
  const { cssContentSize, cssLayoutViewport } = await tab.wait(tab.session.send("Page.getLayoutMetrics"), call);
  const [width, height] = [cssContentSize.width, cssContentSize.height].map((side) =>
    Math.min(side, LIMITS.pictureSide),
  ) as [number, number];
  return { x: -cssLayoutViewport.pageX, y: -cssLayoutViewport.pageY, width, height };
}

export async function capture(tab: Tab, call: Call, hint: Parameters<Driver["capture"]>[2]): Promise<Capture> {
  const format = hint?.format ?? "png";
  const quality = format === "jpeg" ? hint?.quality : undefined;
  const page = hint?.full ? await pageArea(tab, call) : undefined;
  const beyond = page && { captureBeyondViewport: true, clip: { ...page, x: 0, y: 0, scale: 1 } };
  const stopDrawing = tab.drawing.keep();
  const shot = tab.session.send("Page.captureScreenshot", { format, quality, optimizeForSpeed: true, ...beyond });
  const view = page ?? tab.document().then((document) => document.ask("viewport"));
  // The frames are listed while the picture is taken, and again only if one has come or moved on meanwhile.
  let pages: Promise<string[] | undefined> | undefined = pagesIn(tab, call);
  const outdate = (): void => {
    pages = undefined;
  };
  const stops = tab.sessions.flatMap((session) => FRAME_EVENTS.map((event) => session.on(event, outdate)));
  const [{ data }, area] = await tab.wait(Promise.all([shot, view]), call).finally(() => {
    stopDrawing();
    for (const stop of stops) stop();
  });
  return { pixels: { format, data: Buffer.from(data, "base64") }, area, pages: await (pages ?? pagesIn(tab, call)) };
}
