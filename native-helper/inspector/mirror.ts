import { isDeepStrictEqual } from "node:util";
import { Problem } from "../../src/protocol/errors.ts";
import {
  type Frame,
  frameChanged,
  type Reading,
  type Subject,
  type Tree,
  treeChanged,
} from "../../src/protocol/inspector.ts";
import { LIMITS } from "../../src/protocol/limits.ts";
import type { Notice } from "../../src/protocol/messages.ts";
import { explain } from "../../src/protocol/wording.ts";
import type { Peer } from "../../src/shared/peer.ts";
import type { WindowHandle } from "../engine/apps/windows.ts";
import type { CallContext } from "../engine/context.ts";
import { readTree } from "../engine/tree/read.ts";
import type { WindowTree } from "../engine/tree/window-tree.ts";
import { frameOf, snap } from "./frames.ts";
import { Pacer } from "./pacer.ts";
import { rowsOf } from "./rows.ts";

const CAPTURE_MS = 10_000;
const READ_MS = 60_000;
/** An app paints in several strokes. */
const STROKES_MS = 8;
const FRAME_REST_MS = 30;
const TREE_REST_MS = 100;
/** Where only the tree signals, pixels may trail it, as in an animation. */
const TRAILING_MS = 250;
const TRAILING_LOOKS = 3;

export type WithScope = <T>(ms: number, work: (context: CallContext) => Promise<T>) => Promise<T>;

type Reach = Pick<Subject, "all" | "find">;

/** Sends one window's picture and tree to one inspector, each only when it has changed. */
export class Mirror {
  readonly handle: WindowHandle;
  /** Whether the driver signals changes. */
  readonly live: Promise<boolean>;
  tree: WindowTree | undefined;
  readonly #reach: Reach;
  readonly #peer: Peer;
  readonly #within: WithScope;
  readonly #onWindows: () => void;
  readonly #camera = new Pacer(
    () => this.#send(frameChanged, () => this.#within(CAPTURE_MS, (context) => this.#capture(context))),
    (took) => Math.max(FRAME_REST_MS, took),
  );
  readonly #reader = new Pacer(
    () => this.#readIfFree(),
    (took) => Math.max(TREE_REST_MS, 2 * took),
  );
  /** Reading everything is too slow for each repaint, so what is in view tells whether anything has moved. */
  readonly #surveyor = new Pacer(
    () => this.#within(READ_MS, (context) => this.#readIfMoved(context)).catch(() => undefined),
    (took) => Math.max(TRAILING_MS, 2 * took),
  );
  readonly #stops: (() => void)[] = [];
  /** The last of each notice, so that the same is not sent again. */
  readonly #last = new Map<string, string>();
  #shot: { pixels: Buffer; frame: Frame } | undefined;
  #hearsPixels = false;
  #looksLeft = 0;
  #trailing: NodeJS.Timeout | undefined;
  #state: "new" | "started" | "stopped" = "new";

  /** `onWindows` runs when the app's windows may have changed. */
  constructor(handle: WindowHandle, reach: Reach, peer: Peer, within: WithScope, onWindows: () => void) {
    this.handle = handle;
    this.#reach = reach;
    this.#peer = peer;
    this.#within = within;
    this.#onWindows = onWindows;
    this.live = within(CAPTURE_MS, (context) => this.#listen(context)).catch(() => false);
  }

  start(): void {
    if (this.#state !== "new") return;
    this.#state = "started";
    this.#camera.request();
    this.#reader.request();
  }

  /** Something has happened in the app. */
  refresh(): void {
    if (this.#state !== "started") return;
    this.#reader.request(TREE_REST_MS);
    if (this.#hearsPixels) return;
    this.#looksLeft = TRAILING_LOOKS;
    this.#camera.request(STROKES_MS);
  }

  /** The picture, if it is known that nothing has been painted since. */
  currentFrame(): Frame | undefined {
    return this.#hearsPixels && this.#camera.settled ? this.#shot?.frame : undefined;
  }

  stop(): void {
    this.#state = "stopped";
    this.#camera.stop();
    this.#reader.stop();
    this.#surveyor.stop();
    clearTimeout(this.#trailing);
    for (const stop of this.#stops.splice(0)) stop();
  }

  async #listen({ call }: CallContext): Promise<boolean> {
    const { window, driver } = this.handle;
    const keep = (stop: (() => void) | undefined): boolean => {
      if (stop) this.#stops.push(stop);
      if (this.#state === "stopped") this.stop();
      return stop !== undefined;
    };
    const changed = (): void => {
      this.refresh();
      this.#onWindows();
    };
    const painted = (): void => {
      if (this.#state === "started") this.#camera.request(STROKES_MS);
    };
    const watches = [driver.watch?.(window.app, changed, call), driver.watchPixels?.(window, painted, call)];
    const [tree, pixels] = await Promise.all(watches.map((watch) => watch?.then(keep, () => false)));
    this.#hearsPixels = pixels === true;
    return Boolean(tree || pixels);
  }

  /** A window can come to show what is never offered, so it is looked up again after every reading. */
  async #requireShown({ registry, access, call }: CallContext): Promise<void> {
    const { window, driver } = this.handle;
    const now = (await registry.handles(window.app, call, driver)).find((each) => each.window.id === window.id);
    if (!now || !access.shows(now.window)) throw new Problem("no-window", "the window has gone");
  }

  async #capture(context: CallContext): Promise<Frame> {
    const earlier = this.#shot;
    this.#shot = undefined;
    const shot = await snap(this.handle, context);
    const pixels = shot.image.data;
    const same = earlier?.pixels.equals(pixels) ? earlier.frame : undefined;
    const [frame] = await Promise.all([same ?? frameOf(shot), this.#requireShown(context)]);
    this.#shot = { pixels, frame };
    if (same) return frame;
    clearTimeout(this.#trailing);
    if (this.#looksLeft-- > 0) this.#trailing = setTimeout(() => this.#camera.request(), TRAILING_MS);
    // Scrolling and resizing move elements, and not every toolkit says so.
    if (earlier) (this.#reach.all ? this.#surveyor : this.#reader).request(TRAILING_MS);
    return frame;
  }

  /** An agent's action goes first, since an app answers one question at a time. Its end asks for a reading again. */
  async #readIfFree(): Promise<void> {
    const acting = await this.#within(READ_MS, async ({ monitors }) => monitors.peek(this.handle)?.acting);
    if (!acting || !this.tree)
      await this.#send(treeChanged, () => this.#within(READ_MS, (context) => this.#read(context)));
  }

  async #readIfMoved(context: CallContext): Promise<void> {
    if (context.monitors.peek(this.handle)?.acting) return;
    const inView = [...(await readTree(this.handle, { bounds: true }, context)).nodes()];
    if (inView.some(({ key, bounds }) => !isDeepStrictEqual(bounds, this.tree?.get(key)?.bounds)))
      this.#reader.request();
  }

  async #read(context: CallContext): Promise<Tree> {
    const { all, find } = this.#reach;
    const seek = find ? { texts: [find], thorough: true } : undefined;
    const request = { scope: all && !seek ? "all" : "view", limit: LIMITS.nodes, bounds: true, seek } as const;
    const tree = await readTree(this.handle, request, context);
    await this.#requireShown(context);
    this.tree = tree;
    return { rows: context.passwords.maskData(rowsOf(tree.root)), partial: tree.partial };
  }

  async #send<T>(notice: Notice<Reading<T>>, read: () => Promise<T>): Promise<void> {
    const reading: Reading<T> = await read().then(
      (value) => ({ value }),
      (error: unknown) => ({ fault: explain(error) }),
    );
    if (this.#state === "stopped") return;
    if (reading.fault) this.#onWindows();
    const text = JSON.stringify(reading);
    if (this.#last.get(notice.name) === text) return;
    this.#last.set(notice.name, text);
    this.#peer.notify(notice, reading);
    // An editor that is not keeping up gets fewer readings, and never a backlog.
    while (this.#peer.congested) await new Promise((resolve) => setTimeout(resolve, TREE_REST_MS));
  }
}
