import type { Composer } from "../../engine/job.ts";
import { report } from "./report.ts";
import { NOT_READY, type Performed, patiently, perform, runSequence } from "./sequence.ts";
import { checkedStep, type Step } from "./step.ts";

export const batch: Composer<"batch"> = async (
  { app, window, foreground, allowUnverified, steps: written },
  context,
) => {
  const steps: Step[] = [];
  for (const each of written) {
    const latest = app ?? steps.findLast(({ args }) => args.app)?.args.app;
    steps.push({ ...checkedStep(steps.length + 1, each, { app: latest, window, foreground }), allowUnverified });
  }
  const run = (step: Step): Promise<Performed> =>
    context.call.sent ? patiently(() => perform(step, context), NOT_READY, context) : perform(step, context);
  const done = await runSequence(steps, run, context);
  return report(steps, done, context);
};
