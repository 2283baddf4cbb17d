/** Tells the user's presses from our own. X marks neither, so our requests to XTEST are recorded along with the presses. */
import type { Point } from "../../../../src/protocol/node.ts";
import { type Press, recordPresses } from "./record.ts";
import type { Server } from "./server.ts";

/** The server makes an event of our request at once, or never, as for a key that is down already. */
const ECHO_MS = 1000;

type Listener = (point: Point | undefined) => void;

/** All who listen share one recording, which ends with the last of them. */
export function userWatch(x: Server): (listener: Listener) => Promise<() => void> {
  const listeners = new Set<Listener>();
  let recording: Promise<() => void> | undefined;
  let faked: (Pick<Press, "kind" | "detail"> & { at: number })[] = [];
  const hear = ({ kind, detail, point }: Press): void => {
    const now = performance.now();
    faked = faked.filter(({ at }) => now - at < ECHO_MS);
    const own = faked.findIndex((each) => each.kind === kind && each.detail === detail);
    if (own >= 0) faked.splice(own, 1);
    else for (const listener of listeners) listener(kind === "key" ? undefined : point);
  };
  return async (listener) => {
    listeners.add(listener);
    recording ??= recordPresses(hear, {
      client: x.display.resource_base,
      listener: (kind, detail) => faked.push({ kind, detail, at: performance.now() }),
    });
    const stop = (): void => {
      if (!listeners.delete(listener) || listeners.size > 0) return;
      recording?.then((end) => end()).catch(() => {});
      recording = undefined;
    };
    try {
      await recording;
      return stop;
    } catch (error) {
      stop();
      throw error;
    }
  };
}
