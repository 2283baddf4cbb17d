/** Runs steps in order, for a batch or a replay, and stops at the first that does not hold. */

import { type Result, succeeded } from "../../../src/protocol/result.ts";
import type { CallContext, RunOptions } from "../../engine/context.ts";
import type { CallRecord } from "../../engine/record.ts";
import type { Step } from "./step.ts";

export interface Performed {
  step: Step;
  result: Result;
  record?: CallRecord;
  /** Input left, or may have. */
  sent: boolean;
  /** It was unverified, and the check after it held. */
  vouched?: boolean;
  /** Its result was taken back when its hold ended, which may be some steps later. */
  overturned?: boolean;
}

/** One step through the gate. */
export async function perform(
  step: Step,
  context: CallContext,
  { onSend, takeHold }: RunOptions = {},
): Promise<Performed> {
  let sent = false;
  const { result, record } = await context.run(step.verb, step.args, {
    takeHold,
    onSend: () => {
      onSend?.();
      sent = true;
    },
  });
  return { step, result, record, sent: sent && result.status !== "refused" };
}

/** A control is often enabled, or uncovered, a moment after the step that leads to it. */
export const NOT_READY: ReadonlyMap<string, number[]> = new Map(
  ["disabled", "readonly", "covered", "stale"].map((code) => [code, [40, 80, 160, 320, 640]]),
);

/** Tries again after a refusal that time may cure, which is safe since it sent nothing. `waits` are ms, by code. */
export async function patiently(
  attempt: () => Promise<Performed>,
  waits: ReadonlyMap<string, number[]>,
  { call }: CallContext,
): Promise<Performed> {
  for (let count = 0; ; count++) {
    const performed = await attempt();
    const { status, code = "" } = performed.result;
    const wait = status === "refused" ? waits.get(code)?.[count] : undefined;
    if (wait === undefined || wait > call.remaining()) return performed;
    // If the call ends meanwhile, the next attempt is refused for that reason.
    await call.sleep(wait).catch(() => undefined);
  }
}

export async function runSequence<S extends Step>(
  steps: S[],
  run: (step: S) => Promise<Performed>,
  { call }: CallContext,
  mayGoOn?: (done: Performed[], next: S | undefined) => Promise<boolean>,
): Promise<Performed[]> {
  const done: Performed[] = [];
  for (const [index, step] of steps.entries()) {
    call.step(`running step ${step.number}`);
    call.progress(`Step ${step.number} of ${steps.at(-1)?.number}: ${step.verb}`);
    const performed = await run(step);
    const { status } = performed.result;
    const previous = done.at(-1);
    if (previous?.result.status === "unverified" && step.verb === "check") previous.vouched = status === "ok";
    done.push(performed);
    const excused = status === "unverified" && (step.allowUnverified || steps[index + 1]?.verb === "check");
    const stops = !succeeded(status) && (!excused || call.signal.aborted);
    if ((await mayGoOn?.(done, stops ? undefined : steps[index + 1])) === false || stops) break;
  }
  return done;
}
