/** The `recipe` verb, and what is said about recipes on first contact with an app. */
import { EventEmitter } from "node:events";
import { messageOf, Problem } from "../../src/protocol/errors.ts";
import { LIMITS } from "../../src/protocol/limits.ts";
import { type Naming, type RecipesState, requireName } from "../../src/protocol/recipes.ts";
import type { Outcome } from "../../src/protocol/result.ts";
import { clip, fold, plural, quote } from "../../src/protocol/text.ts";
import type { Args } from "../../src/protocol/verbs.ts";
import type { App } from "../drivers/driver.ts";
import { runningApp } from "../engine/apps/admission.ts";
import type { CallContext, Services } from "../engine/context.ts";
import type { CallRecord } from "../engine/record.ts";
import { answersTo } from "../gate/app-kinds.ts";
import type { Passwords } from "../passwords/passwords.ts";
import { parseRange } from "./range.ts";
import { compose } from "./record/compose.ts";
import { History } from "./record/history.ts";
import type { RecordedStep } from "./record/recorded-step.ts";
import { Journal } from "./replay/journal.ts";
import { RecipeRuns } from "./replay/runs.ts";
import { appNames, recipeLine, search } from "./store/find.ts";
import { appsOf } from "./store/format.ts";
import { notesFor } from "./store/notes.ts";
import { RecipeStore, type Stored } from "./store/store.ts";

const FOUND = 8;
const LISTED = 60;
const RUN_IT = "Use recipe run with its name and params.";

/** Typed text is left out, since it may be a password. */
function stepLine(number: number, verb: string, target: string | undefined): string {
  return `${number}. ${verb}${target ? ` ${clip(target, 200).replace(/[\r\n]/g, " ")}` : ""}`;
}

export class Library extends EventEmitter<{ change: [] }> {
  readonly history: History;
  readonly runs: RecipeRuns;
  readonly #home: string;
  readonly #passwords: Passwords;
  readonly #store: RecipeStore;
  readonly #journal: Journal;

  constructor({ home, refs, passwords }: Services) {
    super();
    this.setMaxListeners(0);
    this.#home = home;
    this.#passwords = passwords;
    this.#store = new RecipeStore(home);
    this.#journal = new Journal(home);
    this.#journal.prune();
    this.history = new History(refs);
    this.runs = new RecipeRuns(this.#journal);
  }

  async handle(args: Args<"recipe">, context: CallContext): Promise<Outcome> {
    const params = Object.fromEntries(Object.entries(args.params ?? {}).map(([name, value]) => [name, String(value)]));
    switch (args.action) {
      case "find":
        return this.#find(args, context);
      case "list":
        return this.#list(context);
      case "save":
        return this.#saveSteps({ ...args, name: requireName(args.name), params }, args.range, context);
      case "forget": {
        const name = this.#store.remove(args.name, context.session.role !== "user");
        this.#journal.remove(name);
        this.emit("change");
        return { status: "ok", summary: `forgot the recipe ${quote(name)}` };
      }
      default: {
        const stored = this.#store.get(args.name ?? (args.action === "resume" ? this.#onlyUnfinished() : undefined));
        return this.runs.start(stored, args, params, context).finally(() => this.emit("change"));
      }
    }
  }

  /** `first` is the number that the caller knows the first deed by. */
  save(
    recordedSteps: RecordedStep[],
    naming: Naming,
    { first = 1, foreground }: { first?: number; foreground?: true } = {},
  ): Outcome {
    const name = requireName(naming.name);
    const { recipe, leftOut } = compose(recordedSteps, naming, this.#passwords.all(), foreground);
    const { path, replaced } = this.#store.put(name, recipe);
    this.#journal.remove(name);
    this.emit("change");
    const placed = recipe.steps.some(({ target, to }) => /^@| #\d+$/.test(target ?? "") || to?.startsWith("@"));
    const warnings = [
      ...[...leftOut].map(
        ([index, why]) =>
          `left out, since ${why}: ${stepLine(first + index, recordedSteps[index]?.verb ?? "", recordedSteps[index]?.args.target)}`,
      ),
      ...(placed ? ["a target with @ or # goes by position, and will not follow its element"] : []),
      ...(replaced ? ["it replaces a recipe of that name, which is kept beside it as a .bak file"] : []),
    ];
    return {
      status: "ok",
      summary: `saved ${plural(recipe.steps.length, "step")} as ${recipeLine({ name, path, recipe })}`,
      evidence: [
        ...recipe.steps.map(
          ({ verb, target, app }, index) => stepLine(index + 1, verb, target) + (app ? ` in ${quote(app)}` : ""),
        ),
        ...warnings,
      ],
      data: { path, warnings },
    };
  }

  state(): RecipesState {
    const { stored, broken } = this.#store.all();
    const recipes = stored.map(({ name, path, recipe }) => ({
      name,
      path,
      description: recipe.description,
      apps: appsOf(recipe),
      steps: recipe.steps.length,
      params: Object.entries(recipe.params ?? {}).map(([key, each]) => ({
        name: key,
        description: each.description,
        secret: each.secret === true,
        default: each.default?.toString(),
      })),
      unfinished: this.runs.unfinished(name),
    }));
    return { recipes, broken };
  }

  /** A folder that cannot be read must not cost the caller its snapshot. */
  introduce(app: App): string[] {
    const isIt = (name: string): boolean => answersTo(app, name);
    try {
      const own = this.#store.all().stored.filter((each) => appNames(each).some(isIt));
      const more = own.length > FOUND ? ` There are ${own.length - FOUND} more: use recipe find.` : "";
      const recipes = own.length > 0 ? [...own.slice(0, FOUND).map(recipeLine), `If one fits: ${RUN_IT}${more}`] : [];
      return [...recipes, ...notesFor(this.#home, isIt)];
    } catch (error) {
      return [`recipes and notes are not shown: ${messageOf(error)}`];
    }
  }

  /** What to tell an agent whose call has just repeated a job, or begun to. */
  offer(record: CallRecord): string[] {
    if (record.verb === "recipe" || record.session.role === "user") return [];
    const repeat = this.history.repeats.after(record);
    if (!repeat) return [];
    const { first, last, next } = repeat;
    const saving = `recipe save with a name, range "${first}-${last}" and params for what varies.`;
    if (next === undefined) return [`You have done this job before. To make it one call: ${saving}`];
    const rest = this.history
      .entries()
      .filter(({ session, number }) => session === record.session && number >= next && number <= last)
      .map(({ number, recorded }) => stepLine(number, recorded.verb, recorded.args.target));
    return [`Last time you went on with: ${rest.join("; ")}`, `If so again, batch those. To keep it: ${saving}`];
  }

  async #find({ query, name, app: written }: Args<"recipe">, context: CallContext): Promise<Outcome> {
    const app = written === undefined ? undefined : await runningApp(written, context).catch(() => undefined);
    const isIt = (each: string): boolean =>
      fold(each) === fold(written ?? "") || (app !== undefined && answersTo(app, each));
    const pool = this.#store.all().stored.filter((each) => written === undefined || appNames(each).some(isIt));
    const words = query ?? name;
    const found = (words ? search(pool, words) : pool).slice(0, FOUND);
    return {
      status: "ok",
      summary: `found ${plural(found.length, "recipe")}`,
      next: found.length > 0 ? RUN_IT : undefined,
      data: {
        lines: [...found.map((each) => this.#line(each)), ...(written ? notesFor(this.#home, isIt) : [])],
        recipes: found.map((each) => each.name),
        lastStep: this.history.count(context.session).last,
      },
    };
  }

  #list({ session }: CallContext): Outcome {
    const { stored, broken } = this.#store.all();
    const { saved, last } = this.history.count(session);
    const unsaved = this.history.entries().filter((each) => each.session === session && each.number > saved);
    const steps = unsaved
      .slice(-LIMITS.steps)
      .map(({ number, recorded }) => `  ${stepLine(number, recorded.verb, recorded.args.target)} (${recorded.status})`);
    return {
      status: "ok",
      summary: plural(stored.length, "recipe"),
      next: stored.length > LISTED ? `Only ${LISTED} are shown: use find.` : undefined,
      data: {
        lines: [
          ...stored.slice(0, LISTED).map((each) => this.#line(each)),
          ...broken.slice(0, LISTED).map(({ fault }) => fault),
          ...(steps.length > 0 ? ["this session's steps since its last save:", ...steps] : []),
        ],
        recipes: stored.map(({ name }) => name),
        lastStep: last,
      },
    };
  }

  #line(stored: Stored): string {
    const stopped = this.runs.unfinished(stored.name);
    const apps = appsOf(stored.recipe).map((app) => quote(app));
    const facts = [
      `${plural(stored.recipe.steps.length, "step")} in ${apps.join(", ")}`,
      stopped && `its last run stopped at step ${stopped.step}`,
    ];
    return `${recipeLine(stored)} (${facts.filter(Boolean).join("; ")})`;
  }

  #saveSteps(naming: Naming, range: string | undefined, { session }: CallContext): Outcome {
    const count = this.history.count(session);
    const [first, last] = range === undefined ? [count.saved + 1, count.last] : parseRange(range, count.last);
    const entries = this.history
      .entries()
      .filter((each) => each.session === session && each.number >= first && each.number <= last);
    if (entries.length < last - first + 1) {
      throw new Problem("stale", "the oldest of those steps are no longer known", {
        next: "See recipe list, and give a range.",
      });
    }
    const outcome = this.save(
      entries.map(({ recorded }) => recorded),
      naming,
      { first },
    );
    count.saved = Math.max(count.saved, last);
    return { ...outcome, evidence: [`from this session's steps ${first}-${last}:`, ...(outcome.evidence ?? [])] };
  }

  #onlyUnfinished(): string {
    const names = this.#store
      .all()
      .stored.map(({ name }) => name)
      .filter((name) => this.runs.unfinished(name));
    if (names.length === 1) return names[0] as string;
    throw names.length === 0
      ? new Problem("not-found", "no run is unfinished", { next: "Use run." })
      : new Problem("ambiguous", "several runs are unfinished", {
          next: "Give one as name:",
          lines: names.map((name) => quote(name)),
        });
  }
}
