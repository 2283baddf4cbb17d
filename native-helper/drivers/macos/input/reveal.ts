/** Bringing an element into view, as an input of its own or before pointing at it. */
import { centre, contains } from "../../../../src/protocol/node.ts";
import type { Call } from "../../../call.ts";
import type { Scroller } from "../ax/scrolling.ts";
import type { Probe } from "../ax/service.ts";
import { type Job, soon } from "./job.ts";

export function isInView({ frame, visible }: Probe): boolean {
  if (!frame || !visible || Math.min(visible.width, visible.height) <= 1) return false;
  return contains(visible, centre(frame)) || Math.min(visible.width, visible.height) > 40;
}

export function positionAfter({ position, travel }: NonNullable<Scroller["bar"]>, distance: number): number {
  return Math.min(1, Math.max(0, position + distance / travel));
}

/** Chooses how, and touches nothing. Undefined if accessibility offers no way. */
export async function revealing(
  job: Job,
  element: Probe,
  call: Call,
): Promise<((call: Call) => Promise<number>) | undefined> {
  const { thread, window } = job;
  const { key, frame, actions } = element;
  if (actions.includes("AXScrollToVisible")) return (own) => thread.ask(own, "perform", key, "AXScrollToVisible");
  if (!frame) return undefined;
  const moves: [string, number][] = [];
  for (const [axis, extent] of [
    ["y", "height"],
    ["x", "width"],
  ] as const) {
    const { frame: area, bar } = (await thread.ask(call, "scroller", window.id, key, axis === "y")) ?? {};
    const distance = area ? centre(frame)[axis] - centre(area)[axis] : 0;
    if (area && bar && Math.abs(distance) >= area[extent] / 2) moves.push([bar.key, positionAfter(bar, distance)]);
  }
  if (moves.length === 0) return undefined;
  return async (own) => {
    let status = 0;
    for (const [bar, position] of moves) status = (await thread.ask(own, "set", bar, "AXValue", position)) || status;
    return status;
  };
}

/** Resolves to whether it scrolled. */
export async function bringIntoView(job: Job, key: string, call: Call): Promise<boolean> {
  const element = await job.thread.ask(call, "probe", key);
  const reveal = isInView(element) ? undefined : await revealing(job, element, call);
  if (!reveal) return false;
  call.step("scrolling to the element");
  await reveal(call);
  // The view may glide, and a click must not be aimed at where the element only passes.
  let last = "";
  await soon(async () => {
    const now = await job.thread.ask(call, "probe", key);
    const before = last;
    last = JSON.stringify(now.frame);
    return isInView(now) && last === before;
  }, call);
  return true;
}
