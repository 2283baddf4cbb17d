/** Copying changes nothing that a tree shows, but the window system tells when an app takes the clipboard. */
import type { Call } from "../../../call.ts";
import type { Delivery } from "../../driver.ts";
import type { Measurement } from "../../measurements.ts";
import type { WindowSystem } from "../window-system.ts";
import { type Audience, isShared } from "./nudge.ts";

export function noticingCopies(
  delivery: Delivery,
  system: WindowSystem,
  pid: number | undefined,
  audience: Audience,
): Delivery {
  let stop: (() => void) | undefined;
  const owners = new Set<number>();
  const hear = (owner: number): void => {
    if (!isShared(audience)) owners.add(owner);
  };
  return {
    ...delivery,
    async send(call: Call): Promise<void> {
      stop = await call.race(system.clipboard.watch?.(hear) ?? Promise.resolve(undefined));
      await delivery.send(call);
    },
    async measure(call: Call): Promise<Measurement[]> {
      const [others = [], ...pids] = await Promise.all([
        delivery.measure?.(call),
        ...[...owners].map((owner) => system.pidOf(owner)),
      ]);
      return pid && pids.includes(pid) ? [...others, { of: "clipboard-taken" }] : others;
    },
    async release(call: Call): Promise<void> {
      stop?.();
      await delivery.release?.(call);
    },
  };
}
