/** Lets the holds of a batch's checkboxes overlap the steps that only fill in more of the form. */

import { outcomeOfError } from "../../../src/protocol/result.ts";
import { awaitHold } from "../../engine/action/holds.ts";
import type { Hold } from "../../engine/action/postconditions.ts";
import type { CallContext, RunOptions } from "../../engine/context.ts";
import type { Performed } from "./sequence.ts";
import type { Step } from "./step.ts";

/**
 * Any other step may commit the form, and must not run after a checkbox that has flipped back. Setting one the other
 * way may rightly undo the first, as clearing one item does to "Select all".
 */
function mayOverlap({ verb, args }: Step, held: Step): boolean {
  return verb === "set" ? args.value === held.args.value : verb === "type" && !args.submit;
}

export class Holds {
  readonly #context: CallContext;
  #open: { step: Step; hold: Hold }[] = [];

  constructor(context: CallContext) {
    this.#context = context;
  }

  taker(step: Step): RunOptions["takeHold"] {
    return (hold) => {
      this.#open = [...this.#open.filter((each) => each.hold.key !== hold.key), { step, hold }];
    };
  }

  /** Waits out the holds unless `next` may overlap them. False if one has not lasted, whose step's result then says so. */
  async mayGoOn(done: Performed[], next: Step | undefined): Promise<boolean> {
    if (next && this.#open.every(({ step }) => mayOverlap(next, step))) return true;
    for (const { step, hold } of this.#open.splice(0)) {
      const performed = done.find((each) => each.step === step) as Performed;
      const { result } = performed;
      try {
        const instead = await awaitHold(hold, this.#context);
        if (instead === undefined) continue;
        const summary = `${result.summary}, but the app undid it: ${instead}`;
        performed.result = { ...result, status: "failed", code: "reverted", summary };
      } catch (error) {
        const { status, code, summary } = outcomeOfError(error, true);
        performed.result = { ...result, status, code, summary: `${result.summary}, but ${summary}` };
      }
      performed.overturned = true;
    }
    return !done.some(({ overturned }) => overturned);
  }
}
