import { expect, test } from "vitest";
import * as feed from "../../../src/protocol/inspector.ts";
import { useWeb } from "../../support/web.ts";

const web = useWeb();

test("the inspector's picture follows a canvas that changes with nothing else", async () => {
  const page = await web.show("<canvas id=board></canvas>");
  await page.call("screenshot");
  const { peer } = await web.deskhand.user();
  const pictures = new Set<string>();
  peer.on(feed.frameChanged, ({ value }) => value && pictures.add(value.jpeg));
  await peer.request(feed.openInspector, null);
  await peer.request(feed.inspect, { app: web.browser.app, window: page.window });
  await expect.poll(() => pictures.size, { timeout: 30_000 }).toBeGreaterThan(0);
  // More strokes than the inspector takes looks of its own after a change.
  for (let stroke = 0; stroke < 6; stroke++) {
    const before = pictures.size;
    await page.evaluate(`board.getContext("2d").fillRect(${stroke * 30}, 10, 8, 8)`);
    await expect.poll(() => pictures.size, { timeout: 30_000 }).toBeGreaterThan(before);
  }
  peer.close();
});
