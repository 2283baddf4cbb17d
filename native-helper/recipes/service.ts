/** What the user's editor and the CLI may do with recipes besides the verb: list them, save calls, and record. */
import * as z from "zod";
import { messageOf, Problem } from "../../src/protocol/errors.ts";
import { LIMITS } from "../../src/protocol/limits.ts";
import type { Identity } from "../../src/protocol/messages.ts";
import * as messages from "../../src/protocol/recipes.ts";
import { type Outcome, outcomeOfError, type Result, toResult } from "../../src/protocol/result.ts";
import { mention } from "../../src/protocol/text.ts";
import { Call } from "../call.ts";
import { admitWindow } from "../engine/apps/admission.ts";
import type { Runner } from "../engine/runner.ts";
import type { UserService } from "../server/connection.ts";
import type { Sessions } from "../session.ts";
import type { Library } from "./library.ts";
import type { RecordedStep } from "./record/recorded-step.ts";
import { Recording } from "./record/recording.ts";

/** A recording that is forgotten stops listening after this long. */
const RECORDING_MS = 30 * 60_000;

const short = z.string().max(LIMITS.target);
const naming = z.object({ name: short, description: short.optional(), params: z.record(short, z.string()).optional() });

interface Current {
  client: string;
  call: Call;
  recording?: Recording;
  recordedSteps?: Promise<RecordedStep[]>;
  /** Why it ended before the user finished it. */
  cut?: string;
}

async function resultOf(work: () => Outcome | Promise<Outcome>): Promise<Result> {
  const started = performance.now();
  const outcome = await (async () => work())().catch((error: unknown) => outcomeOfError(error, false));
  return toResult("recipe", outcome, performance.now() - started);
}

class Recorder {
  #current: Current | undefined;
  readonly #runner: Runner;
  readonly #sessions: Sessions;
  readonly #library: Library;

  constructor(runner: Runner, sessions: Sessions, library: Library) {
    this.#runner = runner;
    this.#sessions = sessions;
    this.#library = library;
  }

  info(): messages.RecordingInfo | undefined {
    const { recording, client = "", call, recordedSteps } = this.#current ?? {};
    const ended = Boolean(recordedSteps ?? call?.signal.aborted);
    return recording && { app: recording.admitted.app.name, client, steps: recording.steps, ended };
  }

  /** It needs the app's approval like any read, and Pause ends it like any call. `gone` is its client's leaving. */
  async start(
    address: { app: string; window?: string },
    identity: Identity,
    gone: Promise<void>,
  ): Promise<messages.RecordingInfo> {
    if (this.#current) throw new Problem("unavailable", "another recording is under way", { next: "Finish it first." });
    const { gate } = this.#runner;
    const session = this.#sessions.of(identity);
    gate.requireRunning(session);
    const controller = new AbortController();
    const call = new Call(RECORDING_MS, { signal: controller.signal });
    const current: Current = { client: identity.client, call };
    this.#current = current;
    session.running.add(controller);
    call.signal.addEventListener("abort", () => {
      session.running.delete(controller);
      this.#library.emit("change");
    });
    // A window that reloads comes back for its recording. Until then nobody is shown it, so it must not listen.
    void gone.then(() => (identity.role === "user" && current.recording ? this.#cut(current) : this.#drop(current)));
    try {
      const context = this.#runner.context(session, call);
      const admitted = await call.within(60_000, (part) =>
        admitWindow(address, "record what you do in it", { ...context, call: part }),
      );
      const app = /^\d+$/.test(address.app.trim()) ? admitted.app.id : address.app;
      const recording = new Recording(admitted, app, context, () => this.#library.emit("change"));
      await recording.start();
      current.recording = recording;
      gate.audit.record({ event: "record", client: identity.client, app: admitted.app.id });
      this.#library.emit("change");
      return this.info() as messages.RecordingInfo;
    } catch (error) {
      this.#drop(current);
      throw error;
    }
  }

  async stop(named: messages.Naming | null): Promise<Outcome> {
    const current = this.#current;
    const recording = current?.recording;
    if (!current || !recording) throw new Problem("not-found", "nothing is being recorded");
    if (!named) {
      this.#drop(current);
      return { status: "ok", summary: "discarded the recording" };
    }
    messages.requireName(named.name);
    if (!current.recordedSteps && current.call.signal.aborted) current.cut = messageOf(current.call.signal.reason);
    current.recordedSteps ??= recording.finish();
    const recordedSteps = await current.recordedSteps;
    if (recordedSteps.length === 0) {
      this.#drop(current);
      throw new Problem("not-found", `no click or key in ${mention(recording.admitted.app.name)} was recorded`);
    }
    const outcome = this.#library.save(recordedSteps, named, { foreground: true });
    this.#drop(current);
    const gaps = [...recording.gaps, ...(current.cut ? [`the recording ended early: ${current.cut}`] : [])];
    const warnings = [...((outcome.data?.warnings ?? []) as string[]), ...gaps];
    return { ...outcome, evidence: [...(outcome.evidence ?? []), ...gaps], data: { ...outcome.data, warnings } };
  }

  #cut(current: Current): void {
    if (this.#current !== current || current.recordedSteps || current.call.signal.aborted) return;
    current.cut = "its window was closed or reloaded";
    current.recordedSteps = current.recording?.finish();
    this.#library.emit("change");
  }

  #drop(current: Current): void {
    current.call.end();
    if (this.#current !== current) return;
    this.#current = undefined;
    this.#library.emit("change");
  }
}

export function recipesService(runner: Runner, sessions: Sessions, library: Library): UserService {
  const recorder = new Recorder(runner, sessions, library);
  const state = (): messages.RecipesState => ({ ...library.state(), recording: recorder.info() });
  return (peer, identity) => {
    const send = (): void => {
      // A listener that throws would fail the call that made the change. The next read reports the fault.
      try {
        peer.notify(messages.recipesChanged, state());
      } catch (error) {
        console.error("The recipes could not be listed:", error);
      }
    };
    void peer.closed.then(() => library.off("change", send));
    peer.serve(messages.readRecipes, () => {
      library.off("change", send).on("change", send);
      return state();
    });
    peer.serve(messages.saveCalls, (params) =>
      resultOf(() => {
        const ids = new Set<number | undefined>(z.array(z.number()).parse(params.trails));
        const entries = library.history.entries().filter(({ calls }) => calls.some((id) => ids.has(id)));
        return library.save(
          entries.map(({ recorded }) => recorded),
          naming.parse(params),
        );
      }),
    );
    peer.serve(messages.startRecording, (params) =>
      recorder.start(z.object({ app: short.min(1), window: short.optional() }).parse(params), identity, peer.closed),
    );
    peer.serve(messages.stopRecording, (params) => resultOf(() => recorder.stop(naming.nullable().parse(params))));
  };
}
