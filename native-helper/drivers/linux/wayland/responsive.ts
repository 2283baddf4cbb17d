/** Whether an app would handle input. No compositor tells the answer to its own pings. */
import { readFileSync } from "node:fs";
import type { Call } from "../../../call.ts";
import { ifThere } from "../apps/entries.ts";
import { drained } from "../x11/ping.ts";
import type { Server } from "../x11/server.ts";
import { listWindows } from "../x11/windows.ts";

export async function answersXWayland(x: Server, pid: number, patience: number, call: Call): Promise<boolean> {
  const window = (await listWindows(x)).find((each) => each.managed && each.pid === pid);
  return window !== undefined && drained(x, window.id, patience, call, 0);
}

/** A toolkit's loop rests in `poll`. A main thread that sleeps, or waits for a lock, a read or a child, does not. */
export function awaitsEvents(pid: number): boolean {
  return /poll/.test(ifThere(() => readFileSync(`/proc/${pid}/wchan`, "latin1")) ?? "");
}
