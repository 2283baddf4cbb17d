/** Keeps a tab drawing. One that does not show draws a frame a second, and none for a picture, unless it is being cast. */
import type { Protocol } from "devtools-protocol";
import type { Session } from "./cdp.ts";

type Cast = Protocol.Page.StartScreencastRequest;

/** Casting slows a tab that shows. But the one in front may be in a covered window, which only its slowness tells. */
const SLOW_MS = 150;
/** Long enough for the next step of a batch or a script. */
const LINGER_MS = 2000;
/** The browser sends no more than a few frames ahead of their acknowledgement, which so paces a video. */
const FRAME_REST_MS = 200;
const UNSEEN: Cast = { maxWidth: 16, maxHeight: 16 };
/** Large enough for a small change to show in its bytes. */
const WATCHED: Cast = { format: "jpeg", quality: 50, maxWidth: 640, maxHeight: 640 };

export class Drawing {
  /** As the tab was last listed. */
  inFront = false;
  readonly #session: Session;
  #cast: Cast | undefined;
  #kept = false;
  #users = 0;
  #watchers = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Until the function that it returns is called. */
  keep(): () => void {
    if (this.#users++ === 0) this.#keepAfter(true, this.inFront ? SLOW_MS : 0);
    return () => {
      if (--this.#users === 0) this.#keepAfter(false, this.inFront ? 0 : LINGER_MS);
    };
  }

  /** Reports what no change of the document tells of: a canvas, a video, an animation. A still page costs nothing. */
  watch(painted: () => void): () => void {
    let last: string | undefined;
    let stopped = false;
    const stop = this.#session.on("Page.screencastFrame", ({ data, sessionId }) => {
      // Taking a picture draws a frame too.
      const changed = data !== last;
      last = data;
      if (changed) painted();
      setTimeout(
        () => {
          if (stopped) return;
          this.#session.post("Page.screencastFrameAck", { sessionId });
          // Frames may have been passed over meanwhile.
          if (changed) painted();
        },
        changed ? FRAME_REST_MS : 0,
      ).unref();
    });
    this.#watchers++;
    this.#recast();
    return () => {
      stopped = true;
      stop();
      this.#watchers--;
      this.#recast();
    };
  }

  #keepAfter(kept: boolean, ms: number): void {
    clearTimeout(this.#timer);
    if (kept === this.#kept) return;
    if (ms > 0) this.#timer = setTimeout(() => this.#keepAfter(kept, 0), ms).unref();
    else {
      this.#kept = kept;
      this.#recast();
    }
  }

  #recast(): void {
    const cast = this.#watchers > 0 ? WATCHED : this.#kept ? UNSEEN : undefined;
    if (cast === this.#cast) return;
    if (this.#cast) this.#session.post("Page.stopScreencast");
    if (cast) this.#session.post("Page.startScreencast", cast);
    this.#cast = cast;
  }
}
