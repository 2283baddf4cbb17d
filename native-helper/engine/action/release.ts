import { withCall } from "../../call.ts";
import type { Delivery } from "../../drivers/driver.ts";

const RELEASE_MS = 2_000;

/** Cleans up after an input, also once its call has ended. A failure here must not change a status. */
export function release(delivery: Delivery): Promise<void> | undefined {
  return (
    delivery.release &&
    withCall(RELEASE_MS, async (call) => delivery.release?.(call)).catch((error) =>
      console.error("Releasing failed:", error),
    )
  );
}
