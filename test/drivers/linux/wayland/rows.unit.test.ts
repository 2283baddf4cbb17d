import fc from "fast-check";
import { expect, test } from "vitest";
import { changedRows } from "../../../../native-helper/drivers/linux/wayland/gnome/extension/rows.ts";

test("the changed rows make the new picture of the old, and go no further than the changes", () =>
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 9 }),
      fc.integer({ min: 1, max: 6 }),
      fc.array(fc.nat(), { minLength: 1, maxLength: 3 }),
      (width, height, places) => {
        const stride = Math.ceil((3 * width) / 4) * 4;
        const before = { width, height, stride, bytes: new Uint8Array(stride * (height - 1) + 3 * width) };
        const now = { ...before, bytes: before.bytes.slice() };
        const changed = places.map((place) => place % now.bytes.length);
        for (const at of changed) now.bytes[at] = 1;
        const [from, bytes] = changedRows(now, before);
        const rows = changed.map((at) => Math.floor(at / stride));
        expect([from, from + Math.ceil(bytes.length / stride) - 1]).toEqual([Math.min(...rows), Math.max(...rows)]);
        before.bytes.set(bytes, from * stride);
        expect(before.bytes).toEqual(now.bytes);
      },
    ),
    { seed: 3, numRuns: 300 },
  ));
