/** Watches the user do a job in one app. */

import { Problem } from "../../../src/protocol/errors.ts";
import { LIMITS } from "../../../src/protocol/limits.ts";
import { mention, plural } from "../../../src/protocol/text.ts";
import type { UserInput } from "../../drivers/driver.ts";
import { isClockTick } from "../../engine/action/noise/changes.ts";
import type { ChangeMonitor } from "../../engine/action/noise/monitor.ts";
import { type AdmittedWindow, frontOf } from "../../engine/apps/windows.ts";
import type { CallContext } from "../../engine/context.ts";
import { isControl } from "../../engine/locate/match.ts";
import { isTreeless } from "../../engine/pixels/ocr/drawn.ts";
import type { AppSnapshot } from "../../engine/tree/app-snapshot.ts";
import { diffSnapshots } from "../../engine/tree/diff.ts";
import { readApp } from "../../engine/tree/read.ts";
import type { WindowTree } from "../../engine/tree/window-tree.ts";
import { type RecordedStep, recordedStepOf } from "./recorded-step.ts";
import { type Act, type Placed, SCROLLING, Transcript } from "./transcript.ts";

/** Scrolling and resizing move elements without a signal, so the window is read at least this often. */
const REREAD_MS = 300;
const PAUSE_MS = 15;
const READ_MS = 5_000;
/** How long the last input is given to have its effect. */
const LAST_EFFECT_MS = 400;

export class Recording {
  readonly admitted: AdmittedWindow;
  readonly #app: string;
  readonly #context: CallContext;
  readonly #onStep: () => void;
  readonly #transcript = new Transcript();
  readonly #stops: (() => void)[] = [];
  #snapshot: AppSnapshot = { trees: [], handles: [], at: 0 };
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
  constructor(admitted: AdmittedWindow, app: string, context: CallContext, onStep: () => void) {
    this.admitted = admitted;
    this.#app = app;
    this.#context = context;
    this.#onStep = onStep;
    this.#window = admitted.handle.window.id;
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
    const { call, monitors } = this.#context;
    const { app, handle } = this.admitted;
    if (!handle.driver.observe) throw new Problem("unsupported", `input to ${mention(app.name)} cannot be recorded`);
    await this.#look();
    const stop = await handle.driver.observe(app, (input) => this.#hear(input), call);
    this.#stops.push(stop);
    if (call.signal.aborted) this.#deafen();
    call.signal.addEventListener("abort", () => this.#deafen());
    monitors.during(handle, call, (monitor) => this.#follow(monitor)).catch(() => undefined);
  }

  /** Stops listening, and gives what was done. */
  async finish(): Promise<RecordedStep[]> {
    const { call } = this.#context;
    // Input that the user gave just now may still be on its way here.
    await call.sleep(Math.max(100, this.#lastInput + LAST_EFFECT_MS - performance.now())).catch(() => undefined);
    this.#deafen();
    await this.#heard;
    await this.#look().catch(() => undefined);
    call.end();
    this.#transcript.finish(this.#snapshot);
    const { acts } = this.#transcript;
    const recordedSteps = acts.flatMap((act, index) => {
      const next = acts[index + 1];
      const focuses = act.verb === "click" && next?.verb === "type" && act.node && act.node.key === next.node?.key;
      return focuses ? [] : this.#recordedStepOf(act, next?.before ?? this.#snapshot);
    });
    const first = acts[0]?.tree;
    if (!first || recordedSteps.length === 0) return [];
    const url = first.window.app.traits.includes("browser") ? first.window.url : undefined;
    this.#overlong ||= recordedSteps.length >= LIMITS.steps;
    return [
      recordedStepOf(
        { verb: "open", args: { app: this.#app, url }, handle: first, status: "verified" },
        this.#context.refs,
      ),
      ...recordedSteps.slice(0, LIMITS.steps - 1),
    ];
  }

  #deafen(): void {
    for (const stop of this.#stops.splice(0)) stop();
  }

  /** An element may be gone by the time a click on it is heard of, so a recent reading is always kept at hand. */
  async #follow(monitor: ChangeMonitor): Promise<never> {
    const { call } = this.#context;
    // What the user changes must not be learned as something that changes by itself.
    monitor.acting++;
    try {
      for (;;) {
        await monitor.next(this.#snapshot.at, performance.now() + REREAD_MS, call);
        const started = performance.now();
        const read = await this.#look().then(
          () => true,
          () => false,
        );
        await call.sleep(read ? Math.max(PAUSE_MS, performance.now() - started) : REREAD_MS);
      }
    } finally {
      monitor.acting--;
    }
  }

  async #look(): Promise<AppSnapshot> {
    const { app, handle: first } = this.admitted;
    const wanted = this.#window;
    const snapshot = await this.#context.call.within(READ_MS, async (call) => {
      const handles = await this.#context.registry.handles(app, call, first.driver);
      const own = handles.find(({ window }) => window.id === wanted && window.kind !== "popup");
      const handle = own ?? frontOf(handles) ?? first;
      return readApp(
        { app, handle, handles, pinned: false },
        { bounds: handle.window.kind !== "tab" },
        { ...this.#context, call },
      );
    });
    if (snapshot.at > this.#snapshot.at) [this.#snapshot, this.#readFor] = [snapshot, wanted];
    return snapshot;
  }

  /** A reading begun after `time`. Inputs that have queued up share one. */
  async #latest(time: number): Promise<AppSnapshot> {
    return this.#snapshot.at > time && this.#readFor === this.#window ? this.#snapshot : this.#look();
  }

  #hear(input: UserInput): void {
    if (input.kind === "scroll") this.#transcript.gaps.add(SCROLLING);
    if (input.kind === "missed") this.#lost++;
    if (!("window" in input)) return;
    const [before, time] = [this.#snapshot, performance.now()];
    this.#lastInput = time;
    this.#window = input.window;
    this.#heard = this.#heard
      .then(() => this.#note(input, time, before))
      .catch(() => {
        this.#lost++;
      });
  }

  async #note(input: Placed, time: number, before: AppSnapshot): Promise<void> {
    const { steps } = this;
    // Each act holds on to a reading. Up to half of them are clicks that only lead to typing.
    this.#overlong ||= steps > 2 * LIMITS.steps;
    if (this.#overlong) return;
    const given = "key" in input ? input.key : undefined;
    const field = input.kind === "key" && given === undefined ? this.#transcript.focus?.tree : undefined;
    const viewIn = ({ trees, handles }: AppSnapshot): WindowTree | undefined => {
      // A list of completions takes the keyboard, and passes the keys on to its field.
      const isPopup = handles.every(({ window }) => window.id !== input.window || window.kind === "popup");
      const id = field && isPopup ? field.window.id : input.window;
      return trees.find(({ window }) => window.id === id);
    };
    const seeksFocus = input.kind === "key" && given === undefined && field?.window.id !== input.window;
    const known = viewIn(before);
    const isNew = !known || (given !== undefined && !known.get(given));
    const now = seeksFocus || isNew ? viewIn(await this.#latest(time).catch(() => before)) : undefined;
    const old = now && now.window.id !== known?.window.id ? undefined : known;
    const focused = (now ?? old)?.focused()?.key;
    const key = given ?? (seeksFocus ? focused : undefined);
    const tree = key !== undefined && !old?.get(key) && now?.get(key) ? now : (old ?? now);
    if (!tree) throw new Problem("no-window", "the window was not read");
    this.#transcript.hear(input, time, before, tree, focused);
    if (this.steps !== steps) this.#onStep();
  }

  #recordedStepOf({ verb, args, tree, node, postcondition, secret, before }: Act, after: AppSnapshot): RecordedStep[] {
    const effects = diffSnapshots(before, after).filter(
      (change) =>
        !isClockTick(change) && (change.kind !== "changed" || change.fields.some((field) => field !== "focused")),
    );
    const idle = effects.length === 0 && after.at > before.at;
    // A click that only put the caret somewhere is no step.
    if (verb === "click" && node?.editable && !effects.some(({ kind }) => kind === "added")) return [];
    // The tree cannot tell whether a click on something that is only drawn did anything.
    const telling = node?.role !== "canvas" && !isTreeless(tree) && !args.target?.startsWith("menu:");
    if (verb === "click" && telling && (node ? idle && !isControl(node) : effects.length === 0)) {
      this.#aimless++;
      return [];
    }
    const recorded = recordedStepOf(
      {
        verb,
        args: { app: this.#app, ...args },
        handle: tree,
        element: node && { node, tree },
        targets: new Map(postcondition && args.to ? [[args.to, { node: postcondition, tree }]] : []),
        secret,
        observed: [{ before, after, changes: effects, effects, unaided: { status: "verified" } }],
        status: "verified",
      },
      this.#context.refs,
    );
    return [
      idle && verb !== "type" && verb !== "set"
        ? { ...recorded, args: { ...recorded.args, allowUnverified: true } }
        : recorded,
    ];
  }
}
