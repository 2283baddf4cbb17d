/** KDE's compositor: a script for windows, its D-Bus interfaces for pictures, and the portal for all input. */
import { contains, type Point } from "../../../../../src/protocol/node.ts";
import { Lazy } from "../../lazy.ts";
import { Server } from "../../x11/server.ts";
import { Compositor, type Picture, type Switch } from "../compositor.ts";
import type { DesktopState, SeatState, WindowMethods } from "../messages.ts";
import type { Portal } from "../portal.ts";
import { Activity } from "./activity.ts";
import { Channel } from "./channel.ts";
import { readClipboard, writeClipboard } from "./clipboard.ts";
import { updateEntry } from "./install.ts";
import type { PointerState, Subject } from "./messages.ts";
import { takePicture } from "./pictures.ts";
import { watchXPopups, X_IDS, xPopups } from "./x-popups.ts";

const EFFECTS = { path: "/Effects", interface: "org.freedesktop.DBus.Properties", member: "Get", signature: "ss" };
const LAYOUTS = { path: "/Layouts", interface: "org.kde.KeyboardLayouts", member: "getLayout" };
/** The effects that take all input for themselves. */
const OVERVIEWS = ["overview", "windowview", "desktopgrid", "tileseditor", "cube"];
/** KDE's portal passes a step of the wheel on as a distance, of which toolkits take this much for a notch. */
const NOTCH = 10;
/** The barrier between two displays swallows a part of a move. */
const MOVE_TRIES = 8;
const LAST_STEP = 0.25;

export class KWin extends Compositor {
  readonly deafWhileSending = true;
  readonly readClipboard: Compositor["readClipboard"] = readClipboard;
  readonly writeClipboard: Compositor["writeClipboard"] = writeClipboard;
  readonly #channel = new Channel();
  readonly #activity = new Lazy(() => Activity.connect(() => this.#hearInput()));
  readonly #portal: Portal;
  #xwayland: Server | undefined;
  #tellsPresses = false;

  private constructor(portal: Portal) {
    super();
    this.#portal = portal;
    this.#channel.onPaint = (id) => this.onPaint(id);
    this.#channel.onChange = () => this.changed();
    this.#channel.onClose = () => {
      this.#activity.close();
      this.#xwayland?.close();
    };
  }

  static async connect(portal: Portal): Promise<KWin> {
    updateEntry();
    const kwin = new KWin(portal);
    const version = await kwin.#channel.start();
    kwin.name = `KWin ${version}`;
    // A session may have no XWayland.
    kwin.#xwayland = version.startsWith("5.") ? await Server.connect().catch(() => undefined) : undefined;
    if (kwin.#xwayland) watchXPopups(kwin.#xwayland, () => kwin.changed());
    return kwin;
  }

  get open(): boolean {
    return this.#channel.open;
  }

  close(): void {
    this.#channel.close();
  }

  async seat(): Promise<SeatState> {
    const activity = await this.#activity.get();
    const [{ dragging, ...pointer }, { held, capsLock }, idle, layout] = await Promise.all([
      this.pointer(),
      activity.read(),
      activity.idle(),
      // The interface exists only with several layouts.
      this.#channel.call<number>(LAYOUTS).catch(() => 0),
    ]);
    return { ...pointer, idle, held: held || dragging, capsLock, layout, takesText: false };
  }

  async pointer(): Promise<PointerState> {
    const [pointer, inOverview] = await Promise.all([this.#channel.ask("pointer"), this.#isInOverview()]);
    return inOverview ? { ...pointer, focusPid: undefined } : pointer;
  }

  override async isSettled(id: number): Promise<boolean> {
    const [settled, inOverview] = await Promise.all([super.isSettled(id), this.#isInOverview()]);
    return settled && !inOverview;
  }

  override async windowAt(point: Point): Promise<number | null> {
    const [id, inOverview, { windows }] = await Promise.all([
      super.windowAt(point),
      this.#isInOverview(),
      this.state(),
    ]);
    if (id === null) return null;
    return inOverview ? 0 : (windows.find((each) => each.id > X_IDS && contains(each.bounds, point))?.id ?? id);
  }

  async tellPresses(on: boolean): Promise<void> {
    this.#tellsPresses = on;
    if (on) await this.#activity.get();
  }

  /** KWin writes to its clients one after the other, and the app may have acted before our turn has come. */
  override async catchUpWithUser(): Promise<void> {
    if (this.#tellsPresses) await (await this.#activity.get()).roundTrip();
  }

  /** The portal takes a place only on a display that is being filmed, and a distance anywhere. */
  async movePointer(point: Point): Promise<boolean> {
    for (let tries = 0; ; tries++) {
      const { x, y } = (await this.#channel.ask("pointer")).position;
      const arrived = x === point.x && y === point.y;
      if (tries > 0 && (arrived || tries === MOVE_TRIES)) return arrived;
      // XWayland takes the pointer's place from a move within a window, and not from the one that enters it.
      await this.#portal.notify("PointerMotion", "dd", point.x - x + LAST_STEP, point.y - y);
      await this.#portal.notify("PointerMotion", "dd", -LAST_STEP, 0);
      await this.flush();
    }
  }

  press(kind: Switch, code: number, down: boolean): Promise<void> {
    return this.#portal.notify(kind, "iu", code, Number(down));
  }

  turnWheel(axis: number, notches: number): Promise<void> {
    return this.#portal.notify("PointerAxisDiscrete", "ui", axis, notches * NOTCH);
  }

  /** Only the user's input method may give text to an app. */
  async commitText(): Promise<boolean> {
    return false;
  }

  /** The portal's back end writes to KWin when its loop next rests, so it is asked once more. */
  flush(): Promise<void> {
    return this.#portal.flush(async (_, pingBackend) => {
      await pingBackend();
      await (await this.#activity.get()).roundTrip();
    });
  }

  async capture(id: number, known: Picture | undefined): Promise<Picture | undefined> {
    const subject = await this.#subjectOf(id);
    if (!subject) return undefined;
    return subject.version === known?.version ? known : takePicture(this.#channel, subject);
  }

  protected override async readState(): Promise<DesktopState> {
    const state = await super.readState();
    if (!this.#xwayland?.open) return state;
    return { ...state, windows: [...(await xPopups(this.#xwayland, state.displays)), ...state.windows] };
  }

  protected send<T>(method: keyof WindowMethods, ...args: unknown[]): Promise<T> {
    return this.#channel.ask(method, ...args) as Promise<T>;
  }

  async #isInOverview(): Promise<boolean> {
    const active = await this.#channel.call<string[]>({ ...EFFECTS, body: ["org.kde.kwin.Effects", "activeEffects"] });
    return active.some((name) => OVERVIEWS.includes(name));
  }

  /** KWin tells only that there was input, so a move of the user's pointer counts as a press too. */
  #hearInput(): void {
    if (this.#tellsPresses && !this.#portal.inFlight) this.onPress(undefined);
  }

  async #subjectOf(id: number): Promise<Subject | null> {
    if (id < X_IDS) return this.#channel.ask("subject", id);
    const popup = (await this.state()).windows.find((each) => each.id === id);
    return popup ? { ...popup, handle: String(id - X_IDS), version: performance.now() } : null;
  }
}
