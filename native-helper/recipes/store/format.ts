/** A recipe's file. */
import * as z from "zod";
import { Problem } from "../../../src/protocol/errors.ts";
import { LIMITS } from "../../../src/protocol/limits.ts";
import { quote } from "../../../src/protocol/text.ts";
import { VERBS, type VerbDefinition } from "../../../src/protocol/verbs.ts";
import { atStep, checkedStep, type Step, type StepArgs } from "../batch/step.ts";
import { fill, parametersIn, type Values } from "./template.ts";

export const PARAMETER_NAME = /^(?!__proto__$)[\p{L}\p{N}_](?:[\p{L}\p{M}\p{N}_ .-]{0,38}[\p{L}\p{M}\p{N}_])?$/u;

const short = z.string().max(LIMITS.target);
const parameter = z.strictObject({
  description: short.optional(),
  default: z.union([z.string(), z.number(), z.boolean()]).optional().describe("Without one the parameter is required"),
  secret: z.boolean().optional().describe("Never stored, so it has no default"),
});

/** What a step may say besides its verb's own arguments. */
const extras = {
  site: short.optional().describe("Work in a tab that shows this origin, and in no other"),
  sameTab: z.boolean().optional().describe("For open: go there in the tab that this run last worked in"),
  allowUnverified: z.boolean().optional().describe("Go on if no effect is seen. The run is then unverified"),
  trustExpect: z.boolean().optional().describe("Go on if expect holds, even if the app reports an error or exits"),
};
const step = z.looseObject({ verb: short, ...extras });

export const recipeSchema = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(1, "must be the number 1, since this Deskhand reads version 1"),
  description: short.optional(),
  app: short.optional().describe("The app of each step that names none"),
  foreground: z.boolean().optional().describe("Allow every step the real pointer and keyboard"),
  keywords: z.array(short).max(100).optional().describe("More words and app names to find it by"),
  params: z.record(z.string().regex(PARAMETER_NAME), parameter).optional().describe("Written {{name}} in steps"),
  steps: z.array(step).min(1).max(LIMITS.steps),
});

export type WrittenStep = z.infer<typeof step> & StepArgs;
export type Recipe = Omit<z.infer<typeof recipeSchema>, "steps"> & { steps: WrittenStep[] };
export type RecipeStep = Step & Pick<WrittenStep, keyof typeof extras>;

/** For completion in an editor. */
export function jsonSchema(): object {
  const steps = Object.entries<VerbDefinition>(VERBS)
    .filter(([, { kind }]) => kind !== "compose")
    .map(([name, { schema, description }]) =>
      schema
        .extend({ verb: z.literal(name).describe(description), ...extras })
        .extend("app" in schema.shape ? { app: short.optional() } : {}),
    );
  const whole = recipeSchema.extend({ steps: z.array(z.union(steps)).min(1).max(LIMITS.steps) });
  return { ...z.toJSONSchema(whole, { target: "draft-7" }), allowComments: true, allowTrailingCommas: true };
}

export function appsOf({ app, steps }: Recipe): string[] {
  return [...new Set([app, ...steps.map((each) => each.app)])].filter((each) => typeof each === "string");
}

/** The steps from number `first` to `last`, filled in and checked. `app` stands in for the recipe's own. */
export function stepsOf(recipe: Recipe, values: Values, first: number, last: number, app?: string): RecipeStep[] {
  return recipe.steps.slice(first - 1, last).map((written, index) => {
    const { site, sameTab, trustExpect, allowUnverified, ...rest } = atStep(first + index, () => fill(written, values));
    const own = { ...rest, app: rest.app === recipe.app ? undefined : rest.app };
    return {
      ...checkedStep(first + index, own, { app: app ?? recipe.app, foreground: recipe.foreground }),
      site,
      sameTab,
      trustExpect,
      allowUnverified,
    };
  });
}

/** Throws for what the shape alone does not rule out. */
export function validateRecipe(recipe: Recipe): void {
  const params = Object.entries(recipe.params ?? {});
  const [stored] = params.find(([, each]) => each.secret && each.default !== undefined) ?? [];
  if (stored) throw new Problem("bad-file", `the secret parameter ${quote(stored)} has a default`);
  const values = new Map(params.map(([name]) => [name, "a"]));
  for (const [index, written] of recipe.steps.entries()) {
    atStep(index + 1, () => {
      const unknown = parametersIn(written).find((name) => !values.has(name));
      if (unknown !== undefined) throw new Problem("bad-file", `${quote(`{{${unknown}}}`)} is not among the params`);
    });
  }
  stepsOf(recipe, values, 1, recipe.steps.length);
}
