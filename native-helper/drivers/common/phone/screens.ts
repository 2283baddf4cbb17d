import { Problem } from "../../../../src/protocol/errors.ts";
import { LIMITS } from "../../../../src/protocol/limits.ts";
import { contains, type Point, type UiNode, walk } from "../../../../src/protocol/node.ts";
import { quote } from "../../../../src/protocol/text.ts";
import type { Call } from "../../../call.ts";
import type { ReadRequest, Window } from "../../driver.ts";
import { Identities } from "./identity.ts";
import { type Front, type Phone, type Screen, type Sketch, unsupported } from "./phone.ts";

/** How long a look waits for the read of its own call that it was taken for. */
const UNREAD_MS = 500;
/** Reads that follow a look this closely share it. A look is older than this by the time that it arrives. */
const INSTANT_MS = 100;
/** A look that took this long is shared with the next call too, such as the next step of a batch. */
const SLOW_MS = 1_000;

export function sketches(root: Sketch): Sketch[] {
  return [...walk(root)] as Sketch[];
}

/** The gate admitted the window's guest, and no other. */
export function requireGuest(window: Window, front: Front | undefined): void {
  if (!front || front.guest.id === window.guest?.id) return;
  throw new Problem("stale", `another app has come to the front on ${quote(window.app.name)}`, { next: "Try again." });
}

/** A tree holds only the guest, but a picture and a finger also reach the apps beside it. */
export function requireSameApps(window: Window, front: Front | undefined): void {
  requireGuest(window, front);
  if (!front?.beside?.some(({ id }) => !window.beside?.some((known) => known.id === id))) return;
  throw new Problem("stale", `another app has come into view on ${quote(window.app.name)}`, { next: "Try again." });
}

/** Trees have no stacking order. What takes taps wins over what does not, and then the later over the earlier. */
function topmost(root: Sketch, point: Point): Sketch {
  const under = (node: Sketch): Sketch[] => sketches(node).filter(({ bounds }) => contains(bounds, point));
  const all = under(root);
  return all.findLast((node) => node.tappable) ?? all.findLast((node) => node.name) ?? root;
}

/** The tree as the engine takes it. */
export function present(root: Sketch, request: ReadRequest): UiNode {
  const { seek, scope, limit } = request;
  if (seek?.css !== undefined) throw unsupported("a device's screen has no CSS", "Target it by name or role.");
  const hit = seek?.point && topmost(root, seek.point);
  // The whole screen is at hand, so the simplest way to reach what is sought is to leave nothing out.
  const everything = sketches(root);
  const shown = everything.filter((node) => !node.offscreen);
  const beyond = scope === "all" || seek ? everything.filter((node) => node.offscreen) : [];
  const kept = new Set([...shown, ...beyond].slice(0, seek ? LIMITS.nodes : limit));
  const copy = (sketch: Sketch): UiNode => {
    const { kind, tappable, scrolls, grip, hidden, children, ...fields } = sketch;
    const node: UiNode = { ...fields, children: children.filter((child) => kept.has(child)).map(copy) };
    if (node.children.length < children.length) node.more = true;
    if (node.more && seek) node.unsearched = true;
    if (sketch === hit) node.hit = true;
    return node;
  };
  return copy(root);
}

/** One device's screen over time: takes one look at a time, gives keys, and lets no look go to waste. */
export class Screens {
  /** The newest look, however old. Undefined if it failed. */
  last: Screen | undefined;
  /** The field that the latest input typed into. */
  typedInto: string | undefined;
  /** Set if a look since the latest input has met a toast: the texts that are known. */
  toasts: string[] | undefined;
  /** The newest look's circumstances, until input is sent. */
  #taken: { call: Call; at: number; slow: boolean; read: boolean } | undefined;
  #inputs = 0;
  #queue: Promise<unknown> = Promise.resolve();
  readonly #identities = new Identities();

  look(phone: Phone, call: Call): Promise<Screen> {
    // Android allows one reader at a time.
    const work = this.#queue.then(async () => {
      call.signal.throwIfAborted();
      call.step("reading the device's screen");
      const [started, inputs] = [performance.now(), this.#inputs];
      this.#taken = undefined;
      const screen = await phone.look(call).catch((error: unknown) => {
        this.last = undefined;
        throw error;
      });
      this.#identities.assign(screen);
      this.last = screen;
      if (screen.toasts) this.toasts = [...new Set([...(this.toasts ?? []), ...screen.toasts])];
      const at = performance.now();
      // A look that another call's input overtook may show the screen before it.
      if (inputs === this.#inputs) this.#taken = { call, at, slow: at - started >= SLOW_MS, read: false };
      return screen;
    });
    this.#queue = work.catch(() => {});
    return call.race(work);
  }

  /** The newest look, while it still stands for the present. */
  current(call: Call): Screen | undefined {
    const taken = this.#taken;
    if (!taken || (taken.call !== call && !taken.slow)) return undefined;
    const life = taken.call === call && !taken.read ? UNREAD_MS : INSTANT_MS;
    return performance.now() - taken.at < life ? this.last : undefined;
  }

  /** Input has been sent. */
  outdate(): void {
    this.#inputs++;
    this.toasts = undefined;
    this.#taken = undefined;
  }

  async read(phone: Phone, window: Window, request: ReadRequest, call: Call): Promise<UiNode> {
    const screen = this.current(call) ?? (await this.look(phone, call));
    requireGuest(window, screen);
    if (this.#taken) this.#taken.read = true;
    return present(screen.root, request);
  }
}
