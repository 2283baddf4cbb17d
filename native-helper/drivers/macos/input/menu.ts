import { Problem } from "../../../../src/protocol/errors.ts";
import type { Call } from "../../../call.ts";
import type { Delivery } from "../../driver.ts";
import type { Probe } from "../ax/service.ts";
import { inForeground } from "./foreground.ts";
import { type Job, makeMain, perform, soon } from "./job.ts";

/** A menu fades out for this long, and its going must not be taken for the command's effect. */
const FADE_MS = 300;

/** An app decides whether an item is enabled only when its menu opens, and the answer stays after it has closed. */
async function isEnabledNow({ thread }: Job, item: Probe, path: string[], call: Call): Promise<boolean> {
  const enabled = async (): Promise<boolean> => (await thread.ask(call, "flag", item.key, "AXEnabled")) !== false;
  if (await enabled()) return true;
  call.step("opening the menu to see whether the item is enabled");
  try {
    for (const key of path) await thread.ask(call, "perform", key, "AXPress");
    return await soon(enabled, call);
  } finally {
    for (const key of [...path].reverse()) await thread.ask(call, "dismiss", key);
    await call.sleep(FADE_MS);
  }
}

/** Presses an item under the menu bar. A press on a disabled one reports success, so it is never tried. */
export function menuCommand(job: Job, item: Probe, path: string[]): Delivery {
  const delivery = perform(job, item, "AXPress");
  if (item.enabled && !job.foreground) return { ...delivery, ready: (call) => makeMain(job, call) };
  const ready = async (call: Call): Promise<boolean> => {
    if (await isEnabledNow(job, item, path, call)) return true;
    throw new Problem("disabled", "the menu item is disabled", {
      next: "Something else must be done first to enable it.",
    });
  };
  const why = "the menu item reads as disabled, which may only be because its app is in the background";
  return inForeground(job, why, { ...delivery, ready }, "keys");
}
