/** Watches the user do a job in one app. */
import { Problem } from "../../src/protocol/errors.ts";
import { LIMITS } from "../../src/protocol/limits.ts";
import { mention, plural } from "../../src/protocol/text.ts";
import type { UserInput } from "../drivers/driver.ts";
import { diffScenes } from "../engine/diff.ts";
import { frontOf } from "../engine/directory.ts";
import { isClockTick } from "../engine/evidence.ts";
import type { Listener } from "../engine/listener.ts";
import { isControl } from "../engine/match.ts";
import { readScene, type Scene } from "../engine/scene.ts";
import type { Scope } from "../engine/scope.ts";
import { isTreeless } from "../engine/sight/drawn.ts";
import type { Site } from "../engine/site.ts";
import type { View } from "../engine/view.ts";
import { type Deed, deedOf } from "./deed.ts";
import { type Act, type Placed, SCROLLING, Transcript } from "./transcript.ts";

/** Scrolling and resizing move elements without a signal, so the window is read at least this often. */
const REREAD_MS = 300;
const PAUSE_MS = 15;
const READ_MS = 5_000;
/** How long the last input is given to have its effect. */
const LAST_EFFECT_MS = 400;

export class Recording {
  readonly site: Site;
  readonly #app: string;
  readonly #scope: Scope;
  readonly #onStep: () => void;
  readonly #transcript = new Transcript();
  readonly #stops: (() => void)[] = [];
  #scene: Scene = { views: [], places: [], at: 0 };
  /** The window of the last input, and the one that `#scene` was read for. */
  #window: string;
  #readFor = "";
  #heard: Promise<void> = Promise.resolve();
  #lastInput = 0;
  /** Inputs that went to a window that could not be read, or may not be. */
  #lost = 0;
  #aimless = 0;
  #overlong = false;

  /** `app` is what the recipe is to call it. It ends with the scope's call. */
  constructor(site: Site, app: string, scope: Scope, onStep: () => void) {
    this.site = site;
    this.#app = app;
    this.#scope = scope;
    this.#onStep = onStep;
    this.#window = site.place.window.id;
  }

  get steps(): number {
    return this.#transcript.acts.length;
  }

  /** Once it has finished: all that the user did and that is in no step. */
  get gaps(): string[] {
    return [
      ...(this.#overlong ? [`left out: all that was done after the first ${LIMITS.steps} steps`] : []),
      ...(this.#aimless > 0 ? [`left out: ${plural(this.#aimless, "click")} that changed nothing`] : []),
      ...(this.#lost > 0 ? [`not recorded: ${plural(this.#lost, "input")} in windows that could not be read`] : []),
      ...this.#transcript.gaps,
    ];
  }

  async start(): Promise<void> {
    const { call, listeners } = this.#scope;
    const { app, place } = this.site;
    if (!place.driver.observe) throw new Problem("unsupported", `input to ${mention(app.name)} cannot be recorded`);
    await this.#look();
    const stop = await place.driver.observe(app, (input) => this.#hear(input), call);
    this.#stops.push(stop);
    if (call.signal.aborted) this.#deafen();
    call.signal.addEventListener("abort", () => this.#deafen());
    listeners.during(place, call, (listener) => this.#follow(listener)).catch(() => undefined);
  }

  /** Stops listening, and gives what was done. */
  async finish(): Promise<Deed[]> {
    const { call } = this.#scope;
    // Input that the user gave just now may still be on its way here.
    await call.sleep(Math.max(100, this.#lastInput + LAST_EFFECT_MS - performance.now())).catch(() => undefined);
    this.#deafen();
    await this.#heard;
    await this.#look().catch(() => undefined);
    call.end();
    this.#transcript.finish(this.#scene);
    const { acts } = this.#transcript;
    const deeds = acts.flatMap((act, index) => {
      const next = acts[index + 1];
      const focuses = act.verb === "click" && next?.verb === "type" && act.node && act.node.key === next.node?.key;
      return focuses ? [] : this.#deedOf(act, next?.before ?? this.#scene);
    });
    const first = acts[0]?.view;
    if (!first || deeds.length === 0) return [];
    const url = first.window.app.traits.includes("browser") ? first.window.url : undefined;
    this.#overlong ||= deeds.length >= LIMITS.steps;
    return [
      deedOf({ verb: "open", args: { app: this.#app, url }, place: first, status: "verified" }, this.#scope.refs),
      ...deeds.slice(0, LIMITS.steps - 1),
    ];
  }

  #deafen(): void {
    for (const stop of this.#stops.splice(0)) stop();
  }

  /** An element may be gone by the time a click on it is heard of, so a recent reading is always kept at hand. */
  async #follow(listener: Listener): Promise<never> {
    const { call } = this.#scope;
    // What the user changes must not be learned as something that changes by itself.
    listener.acting++;
    try {
      for (;;) {
        await listener.next(this.#scene.at, performance.now() + REREAD_MS, call);
        const started = performance.now();
        const read = await this.#look().then(
          () => true,
          () => false,
        );
        await call.sleep(read ? Math.max(PAUSE_MS, performance.now() - started) : REREAD_MS);
      }
    } finally {
      listener.acting--;
    }
  }

  async #look(): Promise<Scene> {
    const { app, place: first } = this.site;
    const wanted = this.#window;
    const scene = await this.#scope.call.within(READ_MS, async (call) => {
      const places = await this.#scope.directory.places(app, call, first.driver);
      const own = places.find(({ window }) => window.id === wanted && window.kind !== "popup");
      const place = own ?? frontOf(places) ?? first;
      return readScene(
        { app, place, places, pinned: false },
        { bounds: place.window.kind !== "tab" },
        { ...this.#scope, call },
      );
    });
    if (scene.at > this.#scene.at) [this.#scene, this.#readFor] = [scene, wanted];
    return scene;
  }

  /** A reading begun after `time`. Inputs that have queued up share one. */
  async #latest(time: number): Promise<Scene> {
    return this.#scene.at > time && this.#readFor === this.#window ? this.#scene : this.#look();
  }

  #hear(input: UserInput): void {
    if (input.kind === "scroll") this.#transcript.gaps.add(SCROLLING);
    if (input.kind === "missed") this.#lost++;
    if (!("window" in input)) return;
    const [before, time] = [this.#scene, performance.now()];
    this.#lastInput = time;
    this.#window = input.window;
    this.#heard = this.#heard
      .then(() => this.#note(input, time, before))
      .catch(() => {
        this.#lost++;
      });
  }

  async #note(input: Placed, time: number, before: Scene): Promise<void> {
    const { steps } = this;
    // Each act holds on to a reading. Up to half of them are clicks that only lead to typing.
    this.#overlong ||= steps > 2 * LIMITS.steps;
    if (this.#overlong) return;
    const given = "key" in input ? input.key : undefined;
    const field = input.kind === "key" && given === undefined ? this.#transcript.focus?.view : undefined;
    const viewIn = ({ views, places }: Scene): View | undefined => {
      // A list of completions takes the keyboard, and passes the keys on to its field.
      const isPopup = places.every(({ window }) => window.id !== input.window || window.kind === "popup");
      const id = field && isPopup ? field.window.id : input.window;
      return views.find(({ window }) => window.id === id);
    };
    const seeksFocus = input.kind === "key" && given === undefined && field?.window.id !== input.window;
    const known = viewIn(before);
    const isNew = !known || (given !== undefined && !known.get(given));
    const now = seeksFocus || isNew ? viewIn(await this.#latest(time).catch(() => before)) : undefined;
    const old = now && now.window.id !== known?.window.id ? undefined : known;
    const focused = (now ?? old)?.focused()?.key;
    const key = given ?? (seeksFocus ? focused : undefined);
    const view = key !== undefined && !old?.get(key) && now?.get(key) ? now : (old ?? now);
    if (!view) throw new Problem("no-window", "the window was not read");
    this.#transcript.hear(input, time, before, view, focused);
    if (this.steps !== steps) this.#onStep();
  }

  #deedOf({ verb, args, view, node, goal, secret, before }: Act, after: Scene): Deed[] {
    const effects = diffScenes(before, after).filter(
      (change) =>
        !isClockTick(change) && (change.kind !== "changed" || change.fields.some((field) => field !== "focused")),
    );
    const idle = effects.length === 0 && after.at > before.at;
    // A click that only put the caret somewhere is no step.
    if (verb === "click" && node?.editable && !effects.some(({ kind }) => kind === "added")) return [];
    // The tree cannot tell whether a click on something that is only drawn did anything.
    const telling = node?.role !== "canvas" && !isTreeless(view) && !args.target?.startsWith("menu:");
    if (verb === "click" && telling && (node ? idle && !isControl(node) : effects.length === 0)) {
      this.#aimless++;
      return [];
    }
    const deed = deedOf(
      {
        verb,
        args: { app: this.#app, ...args },
        place: view,
        element: node && { node, view },
        found: new Map(goal && args.to ? [[args.to, { node: goal, view }]] : []),
        secret,
        effects,
        observed: [{ before, after, changes: effects, unaided: { status: "verified" } }],
        status: "verified",
      },
      this.#scope.refs,
    );
    return [
      idle && verb !== "type" && verb !== "set" ? { ...deed, args: { ...deed.args, allowUnverified: true } } : deed,
    ];
  }
}
