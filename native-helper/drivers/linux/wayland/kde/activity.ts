/** When the pointer or the keyboard was last used, and the state of the modifier keys. KWin tells no other key. */
import { setTimeout as delay } from "node:timers/promises";
import type { SeatState } from "../messages.ts";
import { unavailable } from "./channel.ts";
import { withoutEntry } from "./install.ts";
import { WaylandClient } from "./wire.ts";

/** Of ext-idle-notify-v1. The notification of its second version also works while an app keeps the screen awake. */
const [DESTROY, GET_NOTIFICATION, GET_INPUT_NOTIFICATION, IDLED] = [0, 1, 2, 0];
/** Of KDE's keystate, whose fifth version added the modifiers. */
const [FETCH_STATES, CAPS_LOCK, LOCKED, PRESSED] = [0, 0, 2, 3];
/** With so short a timeout, each input ends an idle spell, and so is heard. */
const IDLE_MS = 1;
const PROBE_MS = 200;

export class Activity {
  readonly #client = new WaylandClient();
  readonly #keys = new Map<number, number>();
  #notify: (listener: (event: number) => void) => number = () => 0;
  #hasKeys = false;
  /** What came before the connection is unknown. */
  #lastInput = performance.now();

  private constructor() {}

  /** `heard` runs for each input, ours included. */
  static async connect(heard: () => void): Promise<Activity> {
    const activity = new Activity();
    await activity.#start(heard);
    return activity;
  }

  get open(): boolean {
    return this.#client.open;
  }

  async read(): Promise<Pick<SeatState, "held" | "capsLock">> {
    if (!this.#hasKeys) {
      // KWin reads a program's desktop entry once for each connection.
      this.close();
      throw withoutEntry("see whether a key is held down");
    }
    await this.#client.roundTrip();
    return { held: [...this.#keys.values()].includes(PRESSED), capsLock: this.#keys.get(CAPS_LOCK) === LOCKED };
  }

  /** While an app keeps the screen awake, KWin reports neither input nor idleness, and the user counts as busy. */
  async idle(): Promise<number> {
    let probe = 0;
    const answer = new Promise<number>((resolve) => {
      probe = this.#notify(resolve);
    });
    const event = await Promise.race([answer, delay(PROBE_MS, undefined, { ref: false })]);
    this.#client.send(probe, DESTROY);
    if (event !== IDLED) this.#lastInput = performance.now();
    return performance.now() - this.#lastInput;
  }

  roundTrip(): Promise<void> {
    return this.#client.roundTrip();
  }

  close(): void {
    this.#client.close();
  }

  async #start(heard: () => void): Promise<void> {
    const client = this.#client;
    await client.roundTrip();
    const [seat, notifier] = [client.bind("wl_seat", 1), client.bind("ext_idle_notifier_v1", 2)];
    if (!seat || !notifier) {
      client.close();
      throw unavailable("does not tell when the user is idle");
    }
    this.#notify = (listener) => {
      const id = client.create(listener);
      client.send(notifier.id, notifier.version > 1 ? GET_INPUT_NOTIFICATION : GET_NOTIFICATION, id, IDLE_MS, seat.id);
      return id;
    };
    this.#notify((event) => {
      if (event === IDLED) return;
      this.#lastInput = performance.now();
      heard();
    });
    const keys = client.bind("org_kde_kwin_keystate", 5, (_, args) => {
      this.#keys.set(args.readUInt32LE(), args.readUInt32LE(4));
    });
    if (keys) client.send(keys.id, FETCH_STATES);
    this.#hasKeys = Boolean(keys);
  }
}
