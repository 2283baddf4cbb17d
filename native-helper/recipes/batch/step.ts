import { Problem } from "../../../src/protocol/errors.ts";
import { parseKeys, parseModifiers } from "../../../src/protocol/keys.ts";
import { parseTarget } from "../../../src/protocol/target.ts";
import { type Condition, parseArgs, VERBS, type VerbName, verbNamed } from "../../../src/protocol/verbs.ts";
import { assertionOf, validateAssertion } from "../../engine/locate/assertions.ts";

/** The arguments that sequences look at. The rest are passed on as they are. */
export interface StepArgs {
  app?: string;
  window?: string;
  target?: string;
  to?: string;
  via?: string[];
  text?: string;
  value?: string | number | boolean;
  url?: string;
  keys?: string;
  modifiers?: string[];
  expect?: Condition;
  foreground?: boolean;
  [argument: string]: unknown;
}

/** A step that is known to be well formed. `number` counts from 1. */
export interface Step {
  number: number;
  verb: VerbName;
  args: StepArgs;
  /** The steps after it run even if it is unverified. */
  allowUnverified?: boolean;
}

type Inherited = Pick<StepArgs, "app" | "window" | "foreground">;

function parseStep({ verb: name, ...given }: { verb: string } & StepArgs, from: Inherited): Omit<Step, "number"> {
  const verb = verbNamed(name);
  const { kind, schema } = VERBS[verb];
  if (kind === "compose") {
    throw new Problem("bad-arguments", `${verb} cannot be a step`, { next: "Give its steps one by one." });
  }
  // A window belongs to its app.
  const shared = { ...from, window: (given.app ?? from.app) === from.app ? from.window : undefined };
  const inherited = Object.entries(shared).filter(([key, value]) => value !== undefined && key in schema.shape);
  const own = Object.entries(given).filter(([, value]) => value !== null && value !== undefined);
  const args: StepArgs = parseArgs(verb, Object.fromEntries([...inherited, ...own]));
  for (const target of [args.target, args.to, ...(args.via ?? [])]) if (target !== undefined) parseTarget(target);
  if (args.keys !== undefined) parseKeys(args.keys);
  parseModifiers(args.modifiers ?? []);
  assertionOf(args);
  if (verb === "check") validateAssertion(args);
  return { verb, args };
}

/** Runs `work`, and has whatever it objects to name the step. */
export function atStep<T>(number: number, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    throw new Problem(error.code, `step ${number}: ${error.message}`, { next: error.next, lines: error.lines });
  }
}

/** Checks all that can be known about a step without looking at the app. */
export function checkedStep(number: number, written: { verb: string } & StepArgs, from: Inherited): Step {
  return { number, ...atStep(number, () => parseStep(written, from)) };
}

/** The condition that `type` or `set` proves by itself, by reading the value back. */
export function readBack({ verb, args }: { verb: string; args: StepArgs }): Condition | undefined {
  if (!args.target) return undefined;
  if (verb === "set") return { value: args.value };
  return verb === "type" && !args.submit && (args.mode ?? "replace") === "replace" ? { value: args.text } : undefined;
}
