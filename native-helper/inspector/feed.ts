import type { Result } from "../../src/protocol/result.ts";
import type { WindowHandle } from "../engine/apps/windows.ts";
import type { Shot } from "../engine/pixels/capture.ts";
import type { CallInfo, CallRecord } from "../engine/record.ts";
import type { Plugin } from "../engine/runner.ts";
import type { Passwords } from "../passwords/passwords.ts";
import { ending, entryOf } from "./entries.ts";
import { frameOf } from "./frames.ts";
import { Timeline } from "./timeline.ts";
import type { Focus, Viewer } from "./viewer.ts";

/** How long input is held back for a picture. One that came later might already show the effect. */
const BEFORE_MS = 120;
const AFTER_MS = 10_000;

/** The element's own window, unless that is a menu, which is gone as soon as it has been used. */
function windowOf({ handle, element }: CallRecord): WindowHandle | undefined {
  if (!element || element.tree.window.kind === "popup") return handle;
  return { window: element.tree.window, driver: element.tree.driver };
}

/** Follows every call. While no inspector is visible it only notes text: no picture is taken and nothing is sent. */
export class Feed implements Plugin {
  readonly timeline = new Timeline().setMaxListeners(0);
  readonly viewers = new Set<Viewer>();
  /** Where an agent last worked. */
  focus: Focus | undefined;
  /** The calls under way that have sent input. */
  readonly #sent = new Set<number>();
  readonly #passwords: Passwords;

  constructor(passwords: Passwords) {
    this.#passwords = passwords;
  }

  started(info: CallInfo): void {
    this.timeline.add(entryOf(info, this.#passwords));
  }

  sending(record: CallRecord): Promise<void> | undefined {
    const [photographer] = this.viewers;
    const handle = windowOf(record);
    if (!photographer || !handle || this.#sent.has(record.id)) return undefined;
    this.#sent.add(record.id);
    const mirror = [...this.viewers].find((viewer) => viewer.shows(handle))?.mirror;
    const node = record.element?.tree.window.id === handle.window.id ? record.element.node : undefined;
    const outline = node && (node.bounds ?? mirror?.tree?.get(node.key)?.bounds);
    const before = mirror?.currentFrame();
    this.timeline.illustrate(record.id, { outline, before });
    this.#follow(record, handle, record.element?.node.key);
    if (before) return undefined;
    const shot = photographer.shoot(handle, BEFORE_MS);
    this.#keep(record.id, "before", shot);
    return Promise.allSettled([shot]).then(() => undefined);
  }

  finished(record: CallRecord, result: Result): void {
    this.timeline.amend(record.id, ending(record, result, this.#passwords));
    const sent = this.#sent.delete(record.id);
    const [photographer] = this.viewers;
    const handle = windowOf(record);
    if (!handle) return;
    // A read leaves the mark where it is. A refusal clears it, or it would be taken for the refused call's.
    const kept = result.status !== "refused" && this.focus?.handle.window.id === handle.window.id;
    const acted = result.status !== "refused" && record.input ? record.element?.node.key : undefined;
    this.#follow(record, handle, acted ?? (kept ? this.focus?.key : undefined));
    // What was typed unseen may be on the screen now: a phone shows the last letter, and a terminal may echo.
    if (photographer && sent && !record.secret) {
      this.#keep(record.id, "after", photographer.shootOutcome(handle, AFTER_MS));
    }
  }

  #follow({ session }: CallRecord, handle: WindowHandle, key: string | undefined): void {
    const focus = { handle, key };
    if (session.role !== "user") this.focus = focus;
    for (const viewer of this.viewers) viewer.follow(focus);
  }

  /** A window that is slow, minimized or gone leaves its call without that picture. */
  #keep(id: number, moment: "before" | "after", shot: Promise<Shot>): void {
    shot.then(frameOf).then(
      (frame) => this.timeline.illustrate(id, { [moment]: frame }),
      () => undefined,
    );
  }
}
