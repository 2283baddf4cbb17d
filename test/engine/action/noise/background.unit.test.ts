import fc from "fast-check";
import { expect, test } from "vitest";
import { Background } from "../../../../native-helper/engine/action/noise/background.ts";

const place = { id: "status" };
const see = (background: Background, at: number, where: any = place, period?: number) =>
  background.see({ place: where, at, period: () => period });

test("every piece of news is counted once, in whatever order and however often it is seen", () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.integer({ min: 1, max: 40 }), { maxLength: 15 }), (slots) => {
      const background = new Background();
      for (const slot of [...slots, ...slots]) see(background, slot * 2000);
      background.learnUntil(90_000);
      expect(background.surprisesAt(place, 90_000)).toBe(slots.length);
      expect(background.surprisesAt(place, 300_000)).toBe(0);
    }),
    { seed: 3 },
  );
});

test("what follows the user's input or an effect of ours is no surprise, until our next input", () => {
  const background = new Background();
  background.userActed(1000);
  background.explain(5000, 5020);
  for (const at of [1400, 5200]) see(background, at);
  background.learnUntil(5300);
  expect(background.surprisesAt(place, 5300)).toBe(0);
  see(background, 5400);
  background.learnUntil(7000);
  expect([background.surprisesAt(place, 7000), background.lastSurprise]).toEqual([1, 5400]);
});

test("a ticker leaves an app calm, and news in three cells speaks against the fourth", () => {
  const background = new Background();
  for (let at = 0; at < 9000; at += 1000) see(background, at, place, 1000);
  background.learnUntil(9000);
  expect(background.isRestless(9000)).toBe(false);
  for (const id of [1, 2, 3]) see(background, 9000 + id * 4000, { id: `cell ${id}`, family: "cells" });
  background.learnUntil(22_000);
  expect(background.isRestless(22_000)).toBe(true);
  expect(background.isFamilyRestless({ id: "cell 4", family: "cells" }, 22_000, false)).toBe(true);
  expect(background.isFamilyRestless(place, 22_000, false)).toBe(false);
});

test("news in one cell speaks against a late change in another", () => {
  const background = new Background();
  see(background, 1000, { id: "cell 1", family: "cells" });
  background.learnUntil(5000);
  const restless = (late: boolean) => background.isFamilyRestless({ id: "cell 2", family: "cells" }, 5000, late);
  expect([restless(false), restless(true)]).toEqual([false, true]);
});
