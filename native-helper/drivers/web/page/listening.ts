/** Listeners that go together. An abort signal does the same at several times the cost, and a click needs dozens. */
import { startTimer } from "./timers.ts";

/** The compositor is told when the first listener for one of these comes and when the last one goes. */
const ROUTED = ["pointerdown", "scroll", "wheel"];
const ROUTED_MS = 120_000;

export class Listening {
  #removals: (() => void)[] = [];

  add(target: EventTarget, type: string, listener: (event: Event) => unknown, options: AddEventListenerOptions): void {
    target.addEventListener(type, listener, options);
    this.#removals.push(() => target.removeEventListener(type, listener, options));
  }

  end(): void {
    for (const remove of this.#removals) remove();
    this.#removals = [];
  }
}

let routed: { listening: Listening; timer: number } | undefined;

/**
 * Telling the compositor takes a frame. An idle page draws its first frame at once and the second on the display's
 * beat, so that one would hold up the input's own. Listeners that do nothing spare the actions that follow it.
 */
export function keepRouted(): void {
  const listening = routed?.listening ?? new Listening();
  if (routed) clearTimeout(routed.timer);
  else for (const type of ROUTED) listening.add(window, type, () => {}, { passive: true });
  const timer = startTimer(() => {
    listening.end();
    routed = undefined;
  }, ROUTED_MS);
  routed = { listening, timer };
}
