import fc from "fast-check";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { withCall } from "../../native-helper/call.ts";
import { spotOf, storedScreenshot, storeScreenshot } from "../../native-helper/engine/pixels/screenshot/store.ts";
import { Motion } from "../../native-helper/engine/pixels/watch/motion.ts";
import { type Bitmap, blank, decode, fill } from "../../native-helper/imaging/bitmap.ts";
import { blobsOf } from "../../native-helper/imaging/blobs.ts";
import { patchesBetween } from "../../native-helper/imaging/diff.ts";
import { encodingOf, fitted } from "../../native-helper/imaging/encode.ts";
import { readText } from "../../native-helper/imaging/ocr/read.ts";
import { Session } from "../../native-helper/session.ts";
import { grid, overlap, whole } from "../../src/protocol/rect.ts";

const SEEDED = { seed: 6, numRuns: 100 };
const upTo = (max: number, min = 1) => fc.integer({ min, max });
const session = new Session({ session: "one", client: "Test", role: "agent" });

function picture(id: string, size: { width: number; height: number }, { scale = 1, bytes = 0 } = {}) {
  const area = { x: 0, y: 0, width: size.width / scale, height: size.height / scale };
  const shot = { image: { format: "png" as const, data: Buffer.alloc(bytes) }, size, area, masked: [] };
  const captured = { shot, subject: "", source: {} as any, marks: [] };
  return { id, session, captured, part: whole(size), size, encoding: encodingOf() };
}

test("raw pixels keep their colours at any size", () =>
  fc.assert(
    fc.asyncProperty(
      upTo(9),
      upTo(5),
      fc.uint8Array({ minLength: 181, maxLength: 181 }),
      async (width, height, bytes) => {
        const data = Buffer.from(bytes).subarray(1, 1 + width * height * 4);
        const wanted = Array.from({ length: width * height }, (_, index) =>
          [2, 1, 0].map((channel) => data[index * 4 + channel]),
        );
        expect([...(await decode({ format: "bgrx", data, width, height })).data]).toEqual(wanted.flat());
      },
    ),
    SEEDED,
  ));

test("tiles cover a picture once, and the corner of each maps back to where it was cut", () =>
  fc.assert(
    fc.property(upTo(5000, 8), upTo(3000, 8), upTo(8), upTo(8), upTo(3), (width, height, columns, rows, scale) => {
      const all = picture("s1", { width, height }, { scale });
      const tiles = grid(all.part, columns, rows);
      expect(tiles.reduce((sum, tile) => sum + tile.width * tile.height, 0)).toBe(width * height);
      expect(tiles.filter((tile) => tiles.some((other) => other !== tile && overlap(tile, other)))).toEqual([]);
      const part = tiles.at(-1) as (typeof tiles)[0];
      const size = fitted(part, encodingOf({ preset: "high" }));
      storeScreenshot({ ...all, part, size });
      const { point } = spotOf("s1", { x: size.width / 2, y: size.height / 2 }, session);
      expect(point.x).toBeCloseTo((part.x + part.width / 2) / scale);
      expect(point.y).toBeCloseTo((part.y + part.height / 2) / scale);
    }),
    SEEDED,
  ));

test("a phone's screen at half size maps 100,200 to 200,400", () => {
  const screen = picture("s2", { width: 1440, height: 3040 });
  storeScreenshot({ ...screen, size: fitted(screen.size, encodingOf({ maxWidth: 720 })) });
  expect(spotOf("s2", { x: 100, y: 200 }, session).point).toEqual({ x: 200, y: 400 });
  expect(() => spotOf("s2", { x: 720, y: 0 }, session)).toThrow("outside s2, which is 720x1520");
});

test("the pictures least recently used are let go when they take too much memory", () => {
  for (const id of ["s3", "s4", "s5"]) storeScreenshot(picture(id, { width: 9, height: 9 }, { bytes: 10 * 2 ** 20 }));
  storedScreenshot("s3", session);
  storeScreenshot(picture("s6", { width: 9, height: 9 }, { bytes: 10 * 2 ** 20 }));
  expect(() => storedScreenshot("s4", session)).toThrow("no picture s4");
  expect(["s3", "s5", "s6"].map((id) => storedScreenshot(id, session).id)).toEqual(["s3", "s5", "s6"]);
});

test("blobs hold every set pixel once, and no two of them touch", () =>
  fc.assert(
    fc.property(fc.array(upTo(2, 0), { minLength: 120, maxLength: 120 }), (values) => {
      const data = Uint8Array.from(values, (value) => Number(value === 0));
      const owners = new Map<string, number>();
      const blobs = blobsOf({ data, width: 12, height: 10 });
      for (const [index, { runs }] of blobs.entries())
        for (const { y, left, right } of runs) for (let x = left; x < right; x++) owners.set(`${x},${y}`, index);
      expect([owners.size, blobs.reduce((sum, { count }) => sum + count, 0)]).toEqual(
        Array(2).fill(data.filter(Boolean).length),
      );
      for (const [place, owner] of owners) {
        const [x = 0, y = 0] = place.split(",").map(Number);
        for (const next of [`${x + 1},${y}`, `${x - 1},${y + 1}`, `${x},${y + 1}`, `${x + 1},${y + 1}`])
          expect(owners.get(next) ?? owner).toBe(owner);
      }
    }),
    { ...SEEDED, numRuns: 40 },
  ));

test.each([
  ["a bar", [[50, 20, 2, 18]], "caret"],
  [
    "a block that moved",
    [
      [50, 20, 8, 16],
      [66, 20, 8, 16],
    ],
    "caret",
  ],
  [
    "a ring",
    [
      [20, 20, 90, 2],
      [20, 58, 90, 2],
      [20, 20, 2, 40],
      [108, 20, 2, 40],
    ],
    "outline",
  ],
  ["a dot", [[50, 20, 8, 8]], "content"],
])("a change in the shape of %s is told as such", (_, rects, kind) => {
  const [before, after] = [0, 1].map(() => blank({ width: 200, height: 100 }, [255, 255, 255])) as [Bitmap, Bitmap];
  for (const [x = 0, y = 0, width = 0, height = 0] of rects) fill(after, { x, y, width, height }, [0, 0, 0]);
  expect(patchesBetween(before, after, [whole(after)], 8, 1).map((patch) => patch.kind)).toEqual([kind]);
});

test("nothing that ticks at least once a second is ever trusted, whatever its phase", () =>
  fc.assert(
    fc.property(upTo(1100, 130), upTo(1100, 0), upTo(120, 40), (period, phase, gap) => {
      const motion = new Motion({ answering: [], unasked: [], moving: [] }, 300);
      const bounds = { x: 0, y: 0, width: 30, height: 30 };
      const ticks = (time: number) => Math.floor((time + phase) / period);
      for (let now = gap; now < 4_600; now += gap) {
        motion.see(ticks(now) > ticks(now - gap) ? [{ bounds, kind: "content", pieces: [] }] : [], now - gap, now);
        expect(motion.stability(bounds, true, now)).not.toBe("stable");
      }
    }),
    SEEDED,
  ));

describe("text is read", () => {
  const LABELS = ["Start game", "OK", "7", "=", "Score: 120", "Don't save", "-", "+"];

  test.each([
    ["#fff", "#36c", "#fff", 1, "DejaVu Sans"],
    ["#222", "#333", "#eee", 2, "DejaVu Serif"],
    ["#f4f4f4", "#fff", "#000", 1, "DejaVu Sans Mono"],
  ])("on %s from %s keys in %s at scale %i in %s", async (ground, face, ink, scale, font) => {
    const keys = LABELS.map(
      (
        text,
        index,
      ) => `<rect x="${10 + index * 124}" y="10" width="116" height="40" rx="6" fill="${face}" stroke="#888"/>
        <text x="${68 + index * 124}" y="36" text-anchor="middle" font-family="${font}" font-size="16" fill="${ink}">${text}</text>`,
    );
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="1010" height="60"><rect width="1010" height="60" fill="${ground}"/>${keys.join("")}</svg>`;
    const image = await decode({
      format: "png",
      data: await sharp(Buffer.from(svg), { density: 72 * scale })
        .png()
        .toBuffer(),
    });
    const lines = await withCall(50_000, (call) => readText(image, { except: [], terminal: false }, call));
    lines.sort((a, b) => a.bounds.x - b.bounds.x);
    expect(lines.map(({ text }) => text)).toEqual(LABELS);
    expect(lines.map(({ bounds }) => Math.floor(bounds.x / scale / 124))).toEqual([...LABELS.keys()]);
  });
});
