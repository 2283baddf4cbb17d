/** Tells the user's presses from our own. X marks neither, so our requests to XTEST are recorded along with the presses. */
import type { Point } from "../../../../src/protocol/node.ts";
import { OwnPresses } from "../own-presses.ts";
import type { Press } from "../window-system.ts";
import { recordPresses } from "./record.ts";
import type { Server } from "./server.ts";

type Listener = (point: Point | undefined) => void;

/** All who listen share one recording, which ends with the last of them. */
export function userWatch(x: Server): (listener: Listener) => Promise<() => void> {
  const listeners = new Set<Listener>();
  let recording: Promise<() => void> | undefined;
  const own = new OwnPresses();
  const hear = ({ kind, detail, point }: Press): void => {
    if (own.strike(`${kind} ${detail}`)) return;
    for (const listener of listeners) listener(kind === "key" ? undefined : point);
  };
  return async (listener) => {
    listeners.add(listener);
    recording ??= recordPresses(hear, {
      client: x.display.resource_base,
      listener: (kind, detail) => own.note(`${kind} ${detail}`),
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
