/**
 * Toolkits announce only some of their changes: none tells of scrolling, and Qt tells nothing of its tables. So from an
 * input until its verdict, a repaint that no event has explained is a reason to read again as well.
 */
import type { Call } from "../../../call.ts";
import type { Delivery } from "../../driver.ts";
import type { WindowSystem } from "../window-system.ts";

/** An event this close to a repaint explains it. */
const NEAR_MS = 25;
/** An animation causes no more than one read in this time. */
const PAUSE_MS = 150;
const USER_EFFECT_MS = 1500;

export interface Audience {
  /** When the app last announced a change. */
  heard: number;
  /** When the user last pressed a key or a button in it. */
  userInputAt: number;
  tell(): void;
}

/** Whether what the app does now may be the user's doing. */
export function isShared({ userInputAt }: Audience): boolean {
  return performance.now() - userInputAt < USER_EFFECT_MS;
}

export function withNudges(delivery: Delivery, system: WindowSystem, id: number, audience: Audience): Delivery {
  let stop: (() => void) | undefined;
  let timer: NodeJS.Timeout | undefined;
  let notBefore = 0;
  const repainted = (): void => {
    const at = performance.now();
    timer ??= setTimeout(
      () => {
        timer = undefined;
        if (audience.heard > at - NEAR_MS) return;
        notBefore = performance.now() + PAUSE_MS;
        audience.tell();
      },
      Math.max(NEAR_MS, notBefore - at),
    );
  };
  return {
    ...delivery,
    async send(call: Call): Promise<void> {
      stop = await call.race(system.watchPixels(id, repainted));
      // Until then the repaints are those of a pressed button.
      notBefore = performance.now() + (delivery.foreground ? 0 : delivery.latency);
      await delivery.send(call);
    },
    async release(call: Call): Promise<void> {
      stop?.();
      clearTimeout(timer);
      await delivery.release?.(call);
    },
  };
}
