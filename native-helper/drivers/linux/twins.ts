/** Under Wayland, nothing but the focus tells apart two windows of one app that have the same title and size. */
import type { Element } from "./atspi/element.ts";
import { has } from "./atspi/roles.ts";
import type { WindowSystem } from "./window-system.ts";

export async function twinsOf(system: WindowSystem, id: number): Promise<number[]> {
  const pid = await system.pidOf(id);
  const looks = async (each: number): Promise<string> => {
    const { title, bounds } = (await system.details(each)) ?? {};
    return JSON.stringify([title, bounds?.width, bounds?.height]);
  };
  const others = (await system.list()).filter((other) => other.managed && other.pid === pid && other.id !== id);
  const [own, ...theirs] = await Promise.all([id, ...others.map((other) => other.id)].map(looks));
  return others.flatMap((other, at) => (theirs[at] === own ? other.id : []));
}

/** Whether the window has the focus and its frame does not, so that the frame may be its twin's. */
export async function isMistaken(system: WindowSystem, id: number, frame: Element): Promise<boolean> {
  if ((await system.active()) !== id || (await twinsOf(system, id)).length === 0) return false;
  return !has(await frame.states(), "active");
}
