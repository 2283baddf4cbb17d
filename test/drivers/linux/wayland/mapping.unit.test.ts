import { expect, test } from "vitest";
import { mappingOf } from "../../../../native-helper/drivers/linux/wayland/mapping.ts";

const rect = (x: number, y: number, width: number, height: number) => ({ x, y, width, height });
const [BOUNDS, SURFACE] = [rect(200, 100, 400, 600), rect(174, 77, 452, 652)];

test.each([
  ["with its shadow, as GTK 3 and Chromium do", rect(0, 0, 452, 652), { scale: 1, origin: { x: -26, y: -23 } }],
  ["inside its border, as GTK 4 does", rect(0, 0, 398, 598), { scale: 1, origin: { x: 1, y: 1 } }],
  ["without its decoration, as Qt does", rect(10, 20, 394, 567), { scale: 1, origin: { x: -7, y: 10 } }],
  ["at half the pixels", rect(0, 0, 226, 326), { scale: 2, origin: { x: -26, y: -23 } }],
])("an app that gives its size %s is placed", (_, box, mapping) => {
  expect(mappingOf(box, BOUNDS, SURFACE)).toEqual(mapping);
});

test.each([undefined, rect(0, 0, 0, 0), rect(0, 0, 430, 630), rect(0, 0, 370, 570), rect(0, 0, 400, 400)])(
  "one that gives %j is not placed at a guess",
  (box) => expect(mappingOf(box, BOUNDS, SURFACE)).toBeUndefined(),
);
