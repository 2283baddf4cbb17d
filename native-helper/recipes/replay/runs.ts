/** `recipe run` and `recipe resume`: decides which steps to run, and hands back the state after a miss. */

import { Problem } from "../../../src/protocol/errors.ts";
import type { RecipeInfo } from "../../../src/protocol/recipes.ts";
import { nameKey } from "../../../src/protocol/recipes.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { clip, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { runningApp } from "../../engine/apps/admission.ts";
import { instanceOf } from "../../engine/apps/windows.ts";
import type { CallContext } from "../../engine/context.ts";
import { withoutState } from "../../engine/locate/recover/refusal.ts";
import type { CallRecord, Departure } from "../../engine/record.ts";
import { passwordsInAddress } from "../../passwords/spellings.ts";
import { report } from "../batch/report.ts";
import type { Performed } from "../batch/sequence.ts";
import { parseRange } from "../range.ts";
import { type Recipe, stepsOf } from "../store/format.ts";
import type { Stored } from "../store/store.ts";
import { parametersIn } from "../store/template.ts";
import { begunHash, type Journal, type Run, valuesHash } from "./journal.ts";
import { Replay } from "./replay.ts";

/** After these the app may not be looked at, or is not there. */
const UNSEEN = new Set([
  "denied",
  "not-approved",
  "paused",
  "stopped",
  "cancelled",
  "timeout",
  "unavailable",
  "no-app",
]);

const SOUNDS_SECRET = /passw|passphrase|secret|token|^pin$/i;

type Given = Record<string, string>;

/** Only the steps that are to run need their values. */
function valuesFor(recipe: Recipe, given: Given, run: Run): Map<string, string> {
  const declared = new Map(Object.entries(recipe.params ?? {}));
  const names = [...declared.keys()].map((name) => quote(name)).join(", ");
  const unknown = Object.keys(given).find((name) => !declared.has(name));
  if (unknown !== undefined) {
    throw new Problem("bad-arguments", `the recipe has no parameter ${quote(unknown)}`, {
      next: `It takes ${names || "none"}.`,
    });
  }
  const defaults = [...declared].flatMap(([name, each]) =>
    each.default === undefined || run.given.includes(name) ? [] : [[name, String(each.default)] as const],
  );
  const values = new Map([...defaults, ...Object.entries(given)]);
  const missing = new Set(
    recipe.steps
      .slice(run.next - 1, run.last)
      .flatMap(parametersIn)
      .filter((name) => !values.has(name)),
  );
  if (missing.size === 0) return values;
  throw new Problem("bad-arguments", `params lacks ${[...missing].map((name) => quote(name)).join(", ")}`, {
    next: "Give a value for each.",
  });
}

function withoutSecrets({ params = {} }: Recipe, given: Given): Given {
  return Object.fromEntries(
    Object.entries(given).filter(
      ([name, value]) =>
        Object.hasOwn(params, name) &&
        !params[name]?.secret &&
        !SOUNDS_SECRET.test(name) &&
        passwordsInAddress(value).length === 0,
    ),
  );
}

function hasBegun({ state, next, doubt }: Run): boolean {
  return state !== "done" && (next > 1 || doubt !== undefined);
}

/** Whether a new run would do again what an unfinished one has done. */
function wouldRepeat(old: Run, now: Pick<Run, "app" | "params">): boolean {
  const sameValues = (old.valuesHash ?? valuesHash(old)) === valuesHash({ ...now, started: old.started });
  return hasBegun(old) && sameValues;
}

/** What the steps so far did was done to those very copies of the apps. */
async function requireSameApps({ places }: Run, context: CallContext): Promise<void> {
  for (const { app, instance } of places) {
    const now = await runningApp(app, context);
    if (now && instanceOf(now) !== instance) {
      throw new Problem("stale", `${quote(app)} has been restarted since, so the steps so far may have been lost`, {
        next: "Look at it, then run the steps that are still needed with range.",
      });
    }
  }
}

async function stateAfterMiss({ step, result, record }: Performed, context: CallContext): Promise<string[]> {
  if (!record?.handle || UNSEEN.has(result.code ?? "") || context.call.signal.aborted) return [];
  const { result: seen } = await context.run("snapshot", { app: step.args.app });
  return seen.status === "ok" ? [`now showing ${seen.summary}`, ...(seen.data?.lines ?? [])] : [];
}

export class RecipeRuns {
  readonly #journal: Journal;
  readonly #replays = new Map<number | undefined, { name: string; replay: Replay }>();

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  sending(record: CallRecord & Departure): void {
    this.#replays.get(record.parent)?.replay.sending(record);
  }

  unfinished(name: string): RecipeInfo["unfinished"] {
    const run = this.#journal.peek(name);
    const live = [...this.#replays.values()].some((each) => each.name === name);
    return run && hasBegun(run) && !live ? { step: run.next, doubtful: run.doubt?.repeatable === false } : undefined;
  }

  /** One at a time for each recipe, since it has one journal. */
  start(stored: Stored, args: Args<"recipe">, given: Given, context: CallContext): Promise<Outcome> {
    return context.queues.hold(`recipe ${nameKey(stored.name)}`, context.call, () =>
      args.action === "run" ? this.#run(stored, args, given, context) : this.#resume(stored, args, given, context),
    );
  }

  #run({ name, recipe }: Stored, { range, app }: Args<"recipe">, given: Given, context: CallContext): Promise<Outcome> {
    this.#journal.prune();
    const [next, last] = parseRange(range ?? "1-", recipe.steps.length);
    const params = withoutSecrets(recipe, given);
    const old = this.#journal.peek(name);
    if (old && range === undefined && wouldRepeat(old, { app, params })) {
      throw new Problem("stale", `this very run stopped at step ${old.next}, and would now be done twice`, {
        next: 'Use resume, or range "1-" to start again all the same.',
      });
    }
    const started = Date.now();
    const run: Run = {
      version: 1,
      recipe: name,
      state: "running",
      started,
      next,
      last,
      begun: "",
      app,
      params,
      valuesHash: valuesHash({ started, app, params }),
      given: Object.keys(given),
      places: [],
    };
    return this.#play(recipe, run, given, context);
  }

  async #resume(
    { name, recipe }: Stored,
    { range }: Args<"recipe">,
    given: Given,
    context: CallContext,
  ): Promise<Outcome> {
    const old = this.#journal.read(name);
    if (!old) throw new Problem("not-found", `no run of ${quote(name)} is known`, { next: "Use run." });
    if (old.state === "done")
      return { status: "ok", summary: `the last run of ${quote(name)} had finished; nothing was sent` };
    if (old.begun !== begunHash(recipe, old)) {
      throw new Problem("stale", "the steps that have run have been edited since", {
        next: "Look at the app, then run the steps that are still needed with range.",
      });
    }
    const changed = Object.keys(old.params ?? {}).find(
      (key) => Object.hasOwn(given, key) && given[key] !== old.params?.[key],
    );
    if (changed !== undefined) {
      throw new Problem("bad-arguments", `the run began with another value for ${quote(changed)}`, {
        next: "Leave it out.",
      });
    }
    const { length } = recipe.steps;
    const skipsTheLast = range?.trim() === `${length + 1}-` && old.next === length;
    if (skipsTheLast) {
      this.#journal.write({ ...old, state: "done", params: undefined, doubt: undefined });
      return { status: "ok", summary: `skipped the last step of ${quote(name)}; nothing was sent` };
    }
    const [next, last] = range === undefined ? [old.next, Math.min(old.last, length)] : parseRange(range, length);
    if (next < old.next || next > last) {
      throw new Problem("bad-arguments", `the run goes on from step ${old.next}`, {
        next: "To repeat steps, use run.",
      });
    }
    await requireSameApps(old, context);
    const decided = next > old.next || (range !== undefined && context.session.role === "user");
    const all = { ...old.params, ...given };
    const run: Run = {
      ...old,
      state: "running",
      valuesHash: old.valuesHash ?? valuesHash(old),
      next,
      last,
      params: withoutSecrets(recipe, all),
      given: [...new Set([...old.given, ...Object.keys(given)])],
      doubt: decided ? undefined : old.doubt,
    };
    return this.#play(recipe, run, all, context);
  }

  async #play(recipe: Recipe, run: Run, given: Given, context: CallContext): Promise<Outcome> {
    const steps = stepsOf(recipe, valuesFor(recipe, given, run), run.next, run.last, run.app);
    const replay = new Replay(recipe, run, this.#journal, context);
    this.#replays.set(context.callId, { name: run.recipe, replay });
    const done = await replay.play(steps).finally(() => this.#replays.delete(context.callId));
    const missed = done.at(-1) as Performed;
    const state = run.state === "done" ? [] : await stateAfterMiss(missed, context);
    const { data } = missed.result;
    if (state.length > 0 && data?.lines)
      missed.result = { ...missed.result, data: { lines: withoutState(data.lines) } };
    const outcome = report(steps, done, context);
    const summary = `recipe ${quote(run.recipe)} ${outcome.summary}`;
    if (run.state === "done") return { ...outcome, summary };
    const { number } = missed.step;
    const lines = [`step ${number} is ${clip(JSON.stringify(recipe.steps[number - 1]), 1_000)}`, ...state];
    const onward = `Once that is put right, resume${Object.keys(given).length > 0 ? " with the same params" : ""}; range ${quote(`${number + 1}-`)} skips the step.`;
    return {
      ...outcome,
      summary,
      evidence: [...(outcome.evidence ?? []), ...lines],
      changes: lines.length > 1 ? [] : outcome.changes,
      next: `${outcome.next} ${onward}`,
    };
  }
}
