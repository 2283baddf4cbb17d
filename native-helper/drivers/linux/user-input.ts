/** Reports when the user presses a key or a button in one app. Which key it was is not looked at. */
import { contains, type Point } from "../../../src/protocol/node.ts";
import type { Signal } from "../driver.ts";
import type { Seat, WindowSystem } from "./window-system.ts";

/** News of a press comes by another way than the app's news of its effect, and may come this much later. */
const HEARING_MS = 100;

let placing: Promise<unknown> = Promise.resolve();
let watched: Seat | undefined;
const asking = new Map<string, Promise<number | undefined>>();

async function askForReceiver(system: WindowSystem, point: Point | undefined): Promise<number | undefined> {
  const [[menu], pid] = await Promise.all([
    system.menus(),
    point
      ? system.shown().then((stack) => stack.find(({ bounds }) => contains(bounds, point))?.pid)
      : system.seat.focusPid(),
  ]);
  return menu?.pid ?? pid;
}

/** Every watched app hears each press, and a wheel makes dozens at once, so those in one place share an answer. */
function receiverOf(system: WindowSystem, point: Point | undefined): Promise<number | undefined> {
  const place = JSON.stringify(point ?? null);
  const answer = asking.get(place) ?? askForReceiver(system, point).finally(() => asking.delete(place));
  asking.set(place, answer);
  return answer;
}

/** Resolves to undefined where the desktop does not tell. */
export async function watchUserInput(
  system: WindowSystem,
  pid: number | undefined,
  listener: (signal: Signal) => void,
): Promise<(() => void) | undefined> {
  const place = async (point: Point | undefined): Promise<void> => {
    const userInputAt = performance.now() - HEARING_MS;
    if ((await receiverOf(system, point).catch(() => pid)) === pid) listener({ userInputAt });
  };
  watched = system.seat;
  return system.seat
    .watchUser?.((point) => {
      placing = Promise.all([placing, place(point)]).then(() => undefined);
    })
    .catch(() => undefined);
}

/** Resolves once every press so far has been reported, so that no reading shows its effect sooner. */
export async function userInputReported(): Promise<void> {
  await watched?.catchUpWithUser?.().catch(() => {});
  await placing;
}
