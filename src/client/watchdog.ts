import { readlinkSync } from "node:fs";
import { ping } from "../protocol/messages.ts";
import { pidPath, prepareHome } from "../shared/home.ts";
import type { Peer } from "../shared/peer.ts";

/** Silence is counted in ticks, not by the clock, so that a computer that was asleep does not look like a freeze. */
const TICK_MS = 1_000;
const SILENT_TICKS = 10;

/**
 * Waits for a reply, and ends a helper that has stopped answering altogether. The reply is then lost as in a crash, the
 * next call starts a new helper, and the frozen one cannot wake up and send input long after its call has returned.
 */
export async function unlessFrozen<T>(peer: Peer, home: string, reply: Promise<T>): Promise<T> {
  let silent = 0;
  const heard = (): void => {
    silent = 0;
  };
  const timer = setInterval(() => {
    if (silent++ === 0) peer.request(ping, null).then(heard, heard);
    if (silent <= SILENT_TICKS) return;
    try {
      process.kill(Number(readlinkSync(pidPath(prepareHome(home)))), "SIGKILL");
    } catch {
      peer.destroy();
    }
  }, TICK_MS);
  try {
    return await reply;
  } finally {
    clearInterval(timer);
  }
}
