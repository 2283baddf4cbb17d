/** The helper that agents use. The self-test's own helper has other settings, and knows nothing of a pause. */
import type { HelperClient } from "../client/client.ts";
import { diagnose } from "../protocol/messages.ts";
import { succeeded } from "../protocol/result.ts";
import { isPausedOnDisk, PAUSED } from "../shared/pause.ts";
import type { Trial } from "./trial.ts";

const PAUSE_POLL_MS = 100;

/** Aborts once the user pauses Deskhand, and watches until `done`. */
export function pauseSignal(home: string, done: AbortSignal): AbortSignal {
  const paused = new AbortController();
  const timer = setInterval(() => isPausedOnDisk(home) && paused.abort(PAUSED), PAUSE_POLL_MS);
  done.addEventListener("abort", () => clearInterval(timer));
  return paused.signal;
}

export async function tryRealHelper(trial: Trial, real: HelperClient): Promise<void> {
  const name = "The helper that agents use";
  const listed = await real.call("apps", {});
  const failed = (await real.request(diagnose, null)).filter(({ status }) => status === "failed");
  const faults = [
    ...(succeeded(listed.status) ? [] : [listed.summary]),
    ...failed.map((check) => `${check.name}: ${check.detail}`),
  ];
  trial.note(
    "launch",
    name,
    faults.length > 0 ? "fail" : "pass",
    faults.join("; ") || "it lists apps, and its checks pass",
  );
}
