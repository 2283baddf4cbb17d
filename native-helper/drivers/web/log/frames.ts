/** Knows which page each frame of a session shows, so that a log entry is put down to the site that made it. */
import type { Protocol } from "devtools-protocol";
import type { Session } from "../cdp.ts";

/** One document in one frame. */
export interface Origin {
  session: Session;
  frameId: string;
  /** Its address. For a frame that has none of its own, that of the document which made it. */
  page: string;
}

export class Frames {
  readonly #session: Session;
  readonly #rootId: string;
  readonly #byFrame = new Map<string, Origin>();
  readonly #byContext = new Map<number, string>();

  constructor(session: Session, rootId: string) {
    this.#session = session;
    this.#rootId = rootId;
    const learn = ({ frame, childFrames = [] }: Protocol.Page.FrameTree): void => {
      this.#locate(frame);
      childFrames.forEach(learn);
    };
    // What the page logged earlier may be repeated before this is answered. Its origin is then filled in afterwards.
    session.send("Page.getFrameTree").then(
      ({ frameTree }) => learn(frameTree),
      () => {},
    );
    session.on("Page.frameAttached", ({ frameId: id, parentFrameId: parentId }) =>
      this.#locate({ id, parentId, url: "" }),
    );
    session.on("Page.frameNavigated", ({ frame }) => {
      this.#byFrame.delete(frame.id);
      this.#locate(frame);
    });
    session.on("Page.frameDetached", ({ frameId }) => this.#byFrame.delete(frameId));
    session.on("Runtime.executionContextCreated", ({ context: { id, auxData } }) => {
      if (auxData?.isDefault) this.#byContext.set(id, auxData.frameId);
    });
    session.on("Runtime.executionContextDestroyed", ({ executionContextId }) =>
      this.#byContext.delete(executionContextId),
    );
    session.on("Runtime.executionContextsCleared", () => this.#byContext.clear());
  }

  /** By default the frame at the session's root. */
  of(frameId: string = this.#rootId): Origin {
    const origin = this.#byFrame.get(frameId) ?? { session: this.#session, frameId, page: "an unknown page" };
    this.#byFrame.set(frameId, origin);
    return origin;
  }

  /** Undefined for a world that is not the page's own, such as an extension's. */
  ofContext(contextId: number | undefined): Origin | undefined {
    const frameId = contextId === undefined ? this.#rootId : this.#byContext.get(contextId);
    return frameId === undefined ? undefined : this.of(frameId);
  }

  showing(url: string | undefined): Origin | undefined {
    return [...this.#byFrame.values()].find(({ page }) => page === url);
  }

  #locate({ id, parentId, url }: Pick<Protocol.Page.Frame, "id" | "parentId" | "url">): void {
    this.of(id).page = parentId && /^(about:|data:|$)/.test(url) ? this.of(parentId).page : url;
  }
}
