/** Writes what was done as a recipe. */
import { Problem } from "../../../src/protocol/errors.ts";
import { LIMITS } from "../../../src/protocol/limits.ts";
import type { Naming } from "../../../src/protocol/recipes.ts";
import type { Condition } from "../../../src/protocol/verbs.ts";
import { readBack } from "../batch/step.ts";
import { type Recipe, validateRecipe, type WrittenStep } from "../store/format.ts";
import { literalPart, mark, parametersIn, textsIn } from "../store/template.ts";
import { Parameters } from "./parameters.ts";
import type { RecordedStep } from "./recorded-step.ts";

const TIME = /\d:\d\d|\d{4}-\d\d-\d\d|\d+[./]\d+[./]\d{2,4}/;

/** On or off is no text from the screen. */
function wordsOf({ target, value }: Condition): Condition {
  return { target, value: typeof value === "boolean" ? undefined : value };
}

/** The texts that the recipe holds anyway: what it acts on and what it types. */
function vocabularyOf(recordedSteps: RecordedStep[], parameters: Parameters): Set<string> {
  const actions = recordedSteps.filter(({ verb }) => verb !== "check");
  const own = actions.flatMap(({ args: { target, to, text, value }, secret }) =>
    textsIn(secret ? { target } : { ...wordsOf({ target, value }), to, text }),
  );
  return new Set([...own, ...parameters.visible()]);
}

/** An agent's own condition may name a time, or a figure that follows from this run's parameters. */
function willHoldAgain(condition: Condition, index: number, { parameters, vocabulary, varies }: Composition): boolean {
  const foreign = textsIn(condition, "text", "name").filter((text) => !vocabulary.has(text));
  const rest = foreign.map((text) => literalPart(parameters.marked({ text }, index).text));
  return !rest.some((text) => TIME.test(text) || (varies && /\d/.test(text)));
}

interface Composition {
  recordedSteps: RecordedStep[];
  parameters: Parameters;
  vocabulary: Set<string>;
  varies: boolean;
}

/** The best condition that adds no text from the screen to the recipe. A number may match one by chance. */
function expectation(index: number, composition: Composition): Condition | undefined {
  const { recordedSteps, parameters, vocabulary } = composition;
  const recorded = recordedSteps[index] as RecordedStep;
  const { expect } = recorded.args;
  if (expect && willHoldAgain(expect, index, composition)) return expect;
  if (recorded.verb === "set" || (recorded.verb === "type" && !recorded.args.submit))
    return recorded.secret ? undefined : readBack(recorded);
  const isKnown = (text: string): boolean => text === "" || (vocabulary.has(text) && /\p{L}/u.test(text));
  const fit = recorded.conditions.filter((condition) => textsIn(wordsOf(condition)).every(isKnown));
  const next = recordedSteps[index + 1]?.args.target;
  return (
    fit.find((condition) => parametersIn(parameters.marked(condition, index)).length > 0) ??
    fit.find(({ target, absent }) => !absent && next?.endsWith(target ?? "")) ??
    fit[0]
  );
}

/** Says which page a step is for, wherever that does not follow from the step before. A password always says it. */
function placing(recorded: RecordedStep, earlier: RecordedStep[]): Partial<WrittenStep> {
  const { verb, args, page, secret } = recorded;
  const last = earlier.findLast((each) => each.page && each.args.app === args.app)?.page;
  if (verb === "open")
    return { window: undefined, sameTab: ((args.window || page) && last?.id === page?.id) || undefined };
  if (!page || (last?.id === page.id && !secret)) return {};
  const twin = last !== undefined && last.id !== page.id && last.origin === page.origin;
  return { site: page.origin, window: args.window ?? (twin ? page.title : undefined) };
}

/** Indexes of the deeds that proved themselves, or that a check right after them vouched for. */
function proven(recordedSteps: RecordedStep[]): boolean[] {
  return recordedSteps.map(
    ({ status }, index) =>
      status !== "failed" && (status !== "unverified" || recordedSteps[index + 1]?.verb === "check"),
  );
}

function keywordsOf(recordedSteps: RecordedStep[]): string[] {
  const hosts = recordedSteps.flatMap(({ page }) =>
    page?.origin.startsWith("http") ? new URL(page.origin).hostname : [],
  );
  return [...new Set([...recordedSteps.flatMap(({ names }) => names), ...hosts])].slice(0, 100);
}

/** `leftOut` gives the reason for each deed that did not become a step, by its index. */
export function compose(
  all: RecordedStep[],
  naming: Naming,
  passwords: string[],
  foreground?: true,
): { recipe: Recipe; leftOut: Map<number, string> } {
  const leftOut = new Map<number, string>();
  const held = proven(all);
  for (const [index, { status }] of all.entries()) if (!held[index]) leftOut.set(index, `it was ${status}`);
  const recordedSteps = all.filter((_, index) => held[index]);
  const parameters = new Parameters(recordedSteps, naming.params, passwords);
  const vocabulary = vocabularyOf(recordedSteps, parameters);
  const composition: Composition = { recordedSteps, parameters, vocabulary, varies: parameters.visible().length > 0 };
  const app = recordedSteps.find(({ args }) => args.app)?.args.app;
  const steps = recordedSteps.flatMap((recorded, index): WrittenStep[] => {
    const { verb, args, troubled } = recorded;
    const vouches = recordedSteps[index - 1]?.status === "unverified";
    if (verb === "check" && !vouches && (recorded.fault || !willHoldAgain(args, index, composition))) {
      leftOut.set(all.indexOf(recorded), recorded.fault ?? "it names a time or a figure that will differ");
      return [];
    }
    const leaks = [...parameters.passwords().values()].some((password) => String(args.source ?? "").includes(password));
    const fault = leaks ? "its source holds a password" : recorded.fault;
    if (fault) {
      throw new Problem("unsupported", `a ${verb} step cannot be saved, since ${fault}`, {
        next: "Do it in another way, or leave it out with range.",
      });
    }
    const step: WrittenStep = {
      verb,
      // These come first in the file.
      ...{ app: undefined, target: undefined },
      ...args,
      app: args.app === app ? undefined : args.app,
      ...placing(recorded, recordedSteps.slice(0, index)),
    };
    const expect = verb === "check" ? undefined : expectation(index, composition);
    const { expect: _given, ...rest } = step;
    return [parameters.marked({ ...rest, expect, trustExpect: (troubled && Boolean(expect)) || undefined }, index)];
  });
  if (!steps.some(({ verb }) => verb !== "check")) {
    throw new Problem("not-found", "there is no successful action to save", { next: "Do the job first." });
  }
  if (steps.length > LIMITS.steps) {
    throw new Problem("too-large", `a recipe has at most ${LIMITS.steps} steps`, { next: "Choose some with range." });
  }
  const recipe: Recipe = {
    version: 1,
    description: naming.description && mark(naming.description, "text", parameters.passwords()),
    app,
    foreground,
    keywords: keywordsOf(recordedSteps),
    params: parameters.declared(new Set(steps.flatMap(parametersIn))),
    steps: JSON.parse(JSON.stringify(steps)),
  };
  validateRecipe(recipe);
  return { recipe, leftOut };
}
