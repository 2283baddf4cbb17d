import type { Call } from "../../call.ts";

const POLL_MS = 10;

/** Whether something comes to hold within `patience` ms. It is asked once more when they have passed. */
export async function soon(
  holds: () => Promise<boolean>,
  patience: number,
  call: Call,
  interval: number = POLL_MS,
): Promise<boolean> {
  for (const end = performance.now() + patience; performance.now() < end; await call.sleep(interval))
    if (await call.race(holds())) return true;
  return call.race(holds());
}
