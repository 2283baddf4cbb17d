/** Keeps a tab drawing. One that does not show draws a frame a second, and none for a picture, unless it is being cast. */
import type { Session } from "./cdp.ts";

/** Casting slows a tab that shows. But the one in front may be in a covered window, which only its slowness tells. */
const SLOW_MS = 150;
/** Long enough for the next step of a batch or a script. */
const LINGER_MS = 2000;

export class Drawing {
  /** As the tab was last listed. */
  inFront = false;
  readonly #session: Session;
  #casting = false;
  #users = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Until the function that it returns is called. */
  keep(): () => void {
    if (this.#users++ === 0) this.#turn(true, this.inFront ? SLOW_MS : 0);
    return () => {
      if (--this.#users === 0) this.#turn(false, this.inFront ? 0 : LINGER_MS);
    };
  }

  #turn(on: boolean, after: number): void {
    clearTimeout(this.#timer);
    if (on === this.#casting) return;
    if (after > 0) {
      this.#timer = setTimeout(() => this.#turn(on, 0), after).unref();
      return;
    }
    this.#casting = on;
    if (on) this.#session.post("Page.startScreencast", { maxWidth: 16, maxHeight: 16 });
    else this.#session.post("Page.stopScreencast");
  }
}
