/** Runs a recipe's steps, writing each to the journal before its input leaves and after it has held. */

import { isDeepStrictEqual } from "node:util";
import { Problem } from "../../../src/protocol/errors.ts";
import { LOOK_FIRST, type Outcome, outcomeOfError, succeeded, toResult } from "../../../src/protocol/result.ts";
import type { Input } from "../../drivers/driver.ts";
import { instanceOf, isEmbedded } from "../../engine/apps/windows.ts";
import type { CallContext } from "../../engine/context.ts";
import type { CallRecord, Departure } from "../../engine/record.ts";
import { NOT_READY, type Performed, patiently, perform, runSequence } from "../batch/sequence.ts";
import { readBack } from "../batch/step.ts";
import { isTrouble } from "../record/recorded-step.ts";
import type { Recipe, RecipeStep } from "../store/format.ts";
import { parametersIn } from "../store/template.ts";
import { begunHash, type Journal, type Run } from "./journal.ts";
import { settleUnconfirmed } from "./unconfirmed.ts";
import { windowFor } from "./window.ts";

/** Whoever did the job first took seconds over each step, so the app may need longer than a replay would give it. */
const WAITS = new Map([
  ...[...NOT_READY].map(([code, waits]): [string, number[]] => [code, [...waits, 1_500]]),
  ["not-found", [300, 2_000]],
  ["no-window", [100, 300, 600, 2_000]],
]);
const CHECK_MS = 5_000;
const HARMLESS_TWICE: ReadonlySet<Input["kind"]> = new Set(["place", "hover", "reveal"]);

/** Whether sending it twice leaves the app as sending it once does. */
function isRepeatable({ verb, secret }: CallRecord, input: Input): boolean {
  if (secret || input.kind === "files") return false;
  return verb === "set" || (input.kind === "type" ? input.mode === "replace" : HARMLESS_TWICE.has(input.kind));
}

/** A saved `expect` shows that the app moved on, as it may also do after an error. So it excuses none. */
function strictly(performed: Performed, { trustExpect }: RecipeStep): Performed {
  const { result, record } = performed;
  const unaided = record?.observed.at(-1)?.unaided;
  if (result.status !== "verified" || trustExpect || !unaided || !isTrouble(unaided.code)) return performed;
  const { status, code, why } = unaided;
  return {
    ...performed,
    result: { ...result, status, code, summary: `${result.summary}, but ${why}`, next: LOOK_FIRST },
  };
}

export class Replay {
  readonly #recipe: Recipe;
  readonly #run: Run;
  readonly #journal: Journal;
  readonly #context: CallContext;
  /** The step that an earlier run may have sent, unless the user has said to send it anyway. */
  #inherited: Run["doubt"];
  #announced: Run["doubt"];
  #current = 0;
  #left = false;

  constructor(recipe: Recipe, run: Run, journal: Journal, context: CallContext) {
    this.#recipe = recipe;
    this.#run = run;
    this.#journal = journal;
    this.#context = context;
    this.#inherited = run.doubt;
  }

  async play(steps: RecipeStep[]): Promise<Performed[]> {
    this.#write();
    try {
      return await runSequence(steps, (step) => this.#perform(step), this.#context);
    } finally {
      this.#run.state = this.#run.next > this.#run.last ? "done" : "stopped";
      this.#run.params = undefined;
      this.#writeAfter();
    }
  }

  /** Called before each input of a step. A step such as typing and submitting has several. */
  sending(record: CallRecord & Departure): void {
    this.#announced = { repeatable: isRepeatable(record, record.input), heldBefore: record.heldBefore };
    this.#notePlace(record);
    // A recipe written by hand may not have said that this one is secret.
    if (record.secret && record.verb === "type") {
      for (const name of parametersIn({ text: this.#recipe.steps[this.#current - 1]?.text }))
        delete this.#run.params?.[name];
    }
    if (this.#left) this.#beforeInput();
  }

  #beforeInput(): void {
    this.#run.next = this.#current;
    this.#run.doubt = this.#announced;
    this.#write();
    this.#left = true;
  }

  async #perform(step: RecipeStep): Promise<Performed> {
    const run = this.#run;
    this.#current = step.number;
    const performed = await patiently(() => this.#attempt(step), WAITS, this.#context);
    if (performed.record) this.#notePlace(performed.record);
    const { status, code } = performed.result;
    if (succeeded(status) || (step.allowUnverified && code === "no-effect")) {
      run.next = step.number + 1;
      run.doubt = undefined;
      if (run.next <= run.last) this.#writeAfter();
    }
    return performed;
  }

  async #attempt(step: RecipeStep): Promise<Performed> {
    const context = this.#context;
    const without = (outcome: Outcome): Performed => ({ step, result: toResult(step.verb, outcome, 0), sent: false });
    try {
      context.call.signal.throwIfAborted();
      const placed = await this.#placed(step);
      const settled = this.#inherited && (await settleUnconfirmed(placed, this.#inherited, this.#run, context));
      this.#inherited = undefined;
      if (settled) return without(settled);
      this.#left = false;
      // A script or a launch is not announced.
      this.#announced = { repeatable: step.verb === "open" && !step.args.url && !step.args.path };
      return strictly(await perform(placed, context, { onSend: () => this.#beforeInput() }), step);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return without(outcomeOfError(error, false));
    }
  }

  async #placed(step: RecipeStep): Promise<RecipeStep> {
    const { verb, args } = step;
    const tab = this.#run.places.find(({ app }) => app === args.app)?.tab;
    const window = await windowFor(step, tab, this.#context);
    return {
      ...step,
      args: {
        ...args,
        ...(window ? { window } : {}),
        ...(verb === "check" ? { timeout: args.timeout ?? CHECK_MS } : {}),
        // Reading the value back proves this already, and does it without two more reads.
        ...(args.expect && isDeepStrictEqual(args.expect, readBack(step)) ? { expect: undefined } : {}),
      },
    };
  }

  #notePlace({ args, handle }: CallRecord): void {
    if (!handle) return;
    const { window } = handle;
    const app = String(args.app);
    const old = this.#run.places.find((each) => each.app === app);
    const closed = args.action === "close" || args.action === "quit";
    const tab = closed ? undefined : isEmbedded(handle) ? window.id : old?.tab;
    this.#run.places = [
      ...this.#run.places.filter((each) => each !== old),
      { app, instance: instanceOf(window.app), tab },
    ];
  }

  #write(): void {
    this.#journal.write({ ...this.#run, begun: begunHash(this.#recipe, this.#run) });
  }

  /** If this is lost the journal still says that the step may have been sent, which is the safe side. */
  #writeAfter(): void {
    try {
      this.#write();
    } catch (error) {
      console.error("The journal could not be written after a step:", error);
    }
  }
}
