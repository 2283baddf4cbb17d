/** How a verb tells the pipeline what to send: it yields one step for each input, and is given what came of it. */

import type { Outcome } from "../../../src/protocol/result.ts";
import type { Condition } from "../../../src/protocol/verbs.ts";
import type { Emulated, Emulation } from "../../drivers/common/emulation.ts";
import type { App, Input, Opened, OpenRequest, ScriptRequest, Window } from "../../drivers/driver.ts";
import type { Measurement } from "../../drivers/measurements.ts";
import type { InputScope } from "../../gate/needs.ts";
import type { Address, WindowHandle } from "../apps/windows.ts";
import { type Assertion, assertionOf } from "../locate/assertions.ts";
import type { ResolvedTarget } from "../locate/resolve.ts";
import { appFor, type Program } from "../programs/program.ts";
import type { StartRequest } from "../programs/programs.ts";
import type { InputRecord } from "../record.ts";
import type { AppSnapshot } from "../tree/app-snapshot.ts";
import type { Postcondition } from "./postconditions.ts";

export interface ActionArgs extends Address {
  expect?: Condition;
  foreground?: boolean;
}

/** What a verb wants done, worked out from the target as it is now. */
export interface Plan {
  found: ResolvedTarget;
  /** Absent if the state asked for is there already. */
  input?: Input;
  /** In the past tense, as in `clicked button "7"`. With no input, what is already so. */
  summary: string;
  postcondition?: Postcondition;
  /** The text goes, or may go, into a password field. */
  secret?: boolean;
  /** Input that the next step will send, such as Enter after typing. It is confirmed now, so none is left half done. */
  followUp?: { input: Input; text: string };
}

export type InputPlan = Plan & { input: Input };

export interface InputStep<T extends ResolvedTarget = ResolvedTarget> {
  /** Finds the target. It runs again, with the last reading, whenever time has passed, as for a card. */
  locate(after: AppSnapshot | undefined): Promise<T>;
  /** What the verb has found already, which spares the first `locate`. */
  first?: T;
  /** A pure function of what was found. */
  plan(found: T): Plan;
  /** The call's other targets: the end of a drag, or the list whose option this step clicks. */
  others?(found: T): ResolvedTarget[];
}

/** Input that goes to an app or to the system, and not to an element. */
export type Command =
  | { kind: "launch"; app: App; request: OpenRequest }
  | { kind: "start"; request: StartRequest }
  | { kind: "stop"; program: Program }
  | { kind: "emulate"; handle: WindowHandle; emulation: Emulation }
  | { kind: "script"; window: Window; request: ScriptRequest }
  | { kind: "install"; device: App | undefined; path: string; replace: boolean }
  | { kind: "copy"; text: string };

/** Undefined where no driver takes the command. */
export interface CommandReplies {
  launch: Opened | undefined;
  emulate: Emulated | undefined;
  start: Program;
  stop: undefined;
  script: string | undefined;
  install: Measurement[] | undefined;
  copy: undefined;
}

export interface Sending extends InputStep {
  kind: "input";
  expect: Assertion | undefined;
  foreground: boolean;
}

export interface StepResult {
  outcome: Outcome;
  plan: Plan;
  /** Absent if nothing needed sending. */
  observed?: InputRecord;
}

export type Step = Sending | Command;

/** `handle` is the window that the action led to, if that is another than it began in. */
export type ActionOutcome = Outcome & { handle?: WindowHandle };
export type Steps = AsyncGenerator<Step, ActionOutcome, unknown>;

/** Yields one input to the pipeline. */
export function* input<T extends ResolvedTarget>(
  args: ActionArgs,
  step: InputStep<T>,
): Generator<Step, StepResult, unknown> {
  return (yield {
    ...step,
    kind: "input",
    expect: assertionOf(args),
    foreground: args.foreground ?? false,
  }) as StepResult;
}

/** The arguments for an input on the way to the last one, which is the one that `expect` is about. */
export function onTheWay(args: ActionArgs): ActionArgs {
  return { ...args, expect: undefined };
}

/** Yields one command to the pipeline. */
export function* command<C extends Command>(wanted: C): Generator<Step, CommandReplies[C["kind"]], unknown> {
  return (yield wanted) as CommandReplies[C["kind"]];
}

/** The windows that a command can reach. */
export function scopeOf(wanted: Command): InputScope {
  if (wanted.kind === "launch") return { app: wanted.app, title: "" };
  if (wanted.kind === "start") return { app: appFor(wanted.request.line), title: "" };
  if (wanted.kind === "emulate") return wanted.handle.window;
  if (wanted.kind !== "script") return "no window";
  // Only JavaScript stays in the window that it is run for.
  return wanted.request.language === "javascript" ? wanted.window : "any window";
}
