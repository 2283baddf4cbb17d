/** The helper's hold on one running app: its thread, and who listens to it. */
import { Problem } from "../../../src/protocol/errors.ts";
import { type Rect, type UiNode, walk } from "../../../src/protocol/node.ts";
import { type Call, withCall } from "../../call.ts";
import type { App, Delivery, ReadRequest } from "../driver.ts";
import type { Identity } from "./apps.ts";
import type { AppEvent, AppService } from "./ax/service.ts";
import type { Thread } from "./thread.ts";
import type { Toolkit } from "./toolkits.ts";

/** As long as a session lasts, since refs go stale when the thread ends. */
const IDLE_MS = 30 * 60_000;
/** Electron builds its tree two seconds after it is asked to. */
const WAKING_MS = 3_500;
const WAKING_POLL_MS = 300;
const UNSUBSCRIBE_MS = 5_000;
/** In multiples of the toolkit's latency. */
const LOOKS = [0.4, 1.5];

type Topic = "signal" | "input";

export class Connection {
  readonly app: App;
  readonly pid: number;
  readonly toolkit: Toolkit;
  readonly thread: Thread<AppService>;
  /** The area that each window was last asked to fill. macOS has no state for a maximized window. */
  readonly workAreas = new Map<string, Rect>();
  readonly #listeners = { signal: new Set<(event: AppEvent) => void>(), input: new Set<(event: AppEvent) => void>() };
  readonly #idle: NodeJS.Timeout;
  /** When the app's web content should be there, once it has been asked for. */
  #awakeBy: number | undefined;
  #heard = 0;

  constructor({ app, toolkit }: Identity, pid: number, thread: Thread<AppService>) {
    this.app = app;
    this.pid = pid;
    this.toolkit = toolkit;
    this.thread = thread;
    thread.onEvent = (event) => {
      this.#heard = performance.now();
      this.#tell(event);
    };
    this.#idle = setTimeout(
      () => (this.#listeners.signal.size + this.#listeners.input.size > 0 ? this.touch() : this.close()),
      IDLE_MS,
    ).unref();
  }

  touch(): void {
    this.#idle.refresh();
  }

  async read(window: string, request: ReadRequest, call: Call): Promise<UiNode> {
    if (request.seek?.css !== undefined)
      throw new Problem("unsupported", "css: targets need a page that is reached through its debugging port", {
        next: "Name the element instead.",
      });
    call.step("reading the window");
    if (this.toolkit.sleeps && this.#awakeBy === undefined) {
      const woken = await this.thread.ask(call, "wake");
      this.#awakeBy ??= woken ? performance.now() + WAKING_MS : 0;
    }
    for (;;) {
      // Half of the time is left for whatever the read was made for.
      const tree = await this.thread.ask(call, "read", window, request, Date.now() + call.remaining() / 2);
      if (performance.now() >= (this.#awakeBy ?? 0)) return tree;
      if ([...walk(tree)].some(({ role, children }) => role === "document" && children.length > 0)) {
        this.#awakeBy = 0;
        return tree;
      }
      call.step("waiting for the app to expose its web content");
      await call.sleep(WAKING_POLL_MS);
    }
  }

  async listen(topic: Topic, listener: (event: AppEvent) => void, call: Call): Promise<() => void> {
    const listeners = this.#listeners[topic];
    const stop = (): void => {
      if (!listeners.delete(listener) || listeners.size > 0 || !this.thread.usable) return;
      // An app that hangs or has quit cannot be told, and its thread lets go of everything when it ends.
      withCall(UNSUBSCRIBE_MS, (own) => this.thread.ask(own, "listen", topic, false)).catch(() => {});
    };
    listeners.add(listener);
    try {
      call.step("subscribing to the app");
      await this.thread.ask(call, "listen", topic, true);
      return stop;
    } catch (error) {
      stop();
      throw error;
    }
  }

  /** Announcing changes is up to each view, and many do not. So an input that meets silence is followed by two looks. */
  followUp(delivery: Delivery): Delivery {
    const timers: NodeJS.Timeout[] = [];
    return {
      ...delivery,
      send: async (call) => {
        const sent = performance.now();
        await delivery.send(call);
        const look = (): unknown => this.#heard < sent && this.#tell({ signal: {} });
        timers.push(...LOOKS.map((part) => setTimeout(look, delivery.latency * part).unref()));
      },
      release: async (call) => {
        for (const timer of timers) clearTimeout(timer);
        await delivery.release?.(call);
      },
    };
  }

  close(): Promise<void> {
    clearTimeout(this.#idle);
    return this.thread.close();
  }

  #tell(event: AppEvent): void {
    for (const listener of this.#listeners["signal" in event ? "signal" : "input"]) listener(event);
  }
}
