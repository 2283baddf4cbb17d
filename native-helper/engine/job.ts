/**
 * What a verb hands to the runner. A verb checks its arguments and describes its job. The runner then passes the gate,
 * and only after that calls `read`, or has the pipeline carry out `steps`.
 */

import type { Outcome } from "../../src/protocol/result.ts";
import type { Args, VERBS, VerbName } from "../../src/protocol/verbs.ts";
import type { App } from "../drivers/driver.ts";
import type { Confirmation, Need } from "../gate/needs.ts";
import { type ActionArgs, input, type Plan, type Steps } from "./action/plan.ts";
import type { Address, AdmittedWindow } from "./apps/windows.ts";
import type { CallContext } from "./context.ts";
import { assertionOf } from "./locate/assertions.ts";
import { needOfFile } from "./locate/file-condition.ts";
import type { ResolvedTarget } from "./locate/resolve.ts";
import type { AppSnapshot } from "./tree/app-snapshot.ts";

interface Request {
  /** Completes "wants to …" on the card that asks for access. */
  intent: string;
  /** What the user must agree to first, besides access. */
  needs?: Need[];
}

interface InWindow extends Request {
  window: Address;
  /** This very use, for the user to confirm. */
  use?(admitted: AdmittedWindow): Confirmation;
}

interface OnApp extends Request {
  /** By default the running app that the call's `app` names, if it names one. */
  app?: App;
  /** This very use, for the user to confirm. Undefined for a use that gives nothing away. */
  use?(app: App | undefined): Confirmation | undefined;
}

export interface WindowAction extends InWindow {
  kind: "window-action";
  steps(admitted: AdmittedWindow, context: CallContext): Steps;
  /** Its text counts as a password until a plan says otherwise. */
  secret?: boolean;
  /** Another job to try if this one throws before anything was sent. */
  otherwise?(error: unknown): Job | undefined;
}

export interface AppAction extends OnApp {
  kind: "app-action";
  steps(app: App | undefined): Steps;
}

export type Job =
  | WindowAction
  | AppAction
  | (InWindow & { kind: "window-read"; read(admitted: AdmittedWindow): Promise<Outcome> })
  | (OnApp & { kind: "app-read"; read(app: App | undefined): Promise<Outcome> });

type Approval<V extends VerbName> = (typeof VERBS)[V]["approval"];
type WithUse<J extends Job> = J extends Job ? J & Required<Pick<J, "use">> : never;
/** A verb whose every use must be confirmed does not compile without saying what that use is. */
type JobOf<V extends VerbName> = Approval<V> extends "each-use" ? WithUse<Job> : Job;

/** The verbs that run other verbs. Each of their steps passes the gate by itself. */
export type ComposedVerb = { [V in VerbName]: Approval<V> extends "each-step" ? V : never }[VerbName];
export type EngineVerb = Exclude<VerbName, ComposedVerb>;

export type Verb<V extends EngineVerb> = (args: Args<V>, context: CallContext) => JobOf<V> | Promise<JobOf<V>>;
export type Composer<V extends ComposedVerb> = (args: Args<V>, context: CallContext) => Promise<Outcome>;

/** The job of a verb that sends input to the window that its arguments name. */
export function windowAction(args: ActionArgs, intent: string, steps: WindowAction["steps"]): WindowAction {
  const file = assertionOf(args)?.file;
  const needs = file === undefined ? [] : [needOfFile(file)];
  // Quitting is the same whichever window it is asked of.
  const takesInput = !("action" in args && args.action === "quit");
  return { kind: "window-action", window: { ...args, takesInput }, intent, steps, needs };
}

/** The same for a verb with one input. */
export function singleInput<T extends ResolvedTarget>(
  args: ActionArgs,
  intent: string,
  locate: (admitted: AdmittedWindow, after: AppSnapshot | undefined, context: CallContext) => Promise<T>,
  plan: (found: T) => Plan,
): WindowAction {
  return windowAction(args, intent, async function* (admitted, context): Steps {
    const { outcome } = yield* input(args, { locate: (after) => locate(admitted, after, context), plan });
    return outcome;
  });
}
