import type { Composer } from "../../engine/job.ts";
import { Holds } from "./holds.ts";
import { report } from "./report.ts";
import { NOT_READY, type Performed, patiently, perform, runSequence } from "./sequence.ts";
import { checkedStep, type Step } from "./step.ts";

export const batch: Composer<"batch"> = async (
  { app, window, foreground, allowUnverified, brief, steps: written },
  context,
) => {
  const steps: Step[] = [];
  for (const each of written) {
    const latest = app ?? steps.findLast(({ args }) => args.app)?.args.app;
    steps.push({ ...checkedStep(steps.length + 1, each, { app: latest, window, foreground }), allowUnverified });
  }
  const holds = new Holds(context);
  const run = (step: Step): Promise<Performed> => {
    const attempt = (): Promise<Performed> => perform(step, context, { takeHold: holds.taker(step) });
    return context.call.sent ? patiently(attempt, NOT_READY, context) : attempt();
  };
  const done = await runSequence(steps, run, context, (sofar, next) => holds.mayGoOn(sofar, next));
  return report(steps, done, context, brief);
};
