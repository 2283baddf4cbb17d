import { Problem } from "../../../src/protocol/errors.ts";
import { quote } from "../../../src/protocol/text.ts";
import { VERBS } from "../../../src/protocol/verbs.ts";
import type { App } from "../../drivers/driver.ts";
import { factLine, factsOf } from "../action/facts.ts";
import { judgeFacts } from "../action/judge.ts";
import { command, type Steps } from "../action/plan.ts";
import { outcomeOf } from "../action/report.ts";
import type { Verb } from "../job.ts";
import { existingPath } from "./paths.ts";

async function* installOn(device: App | undefined, path: string, replace: boolean): Steps {
  const measurements = yield* command({ kind: "install", device, path, replace });
  if (!measurements)
    throw new Problem("unsupported", `${quote(path)} cannot be installed here`, { next: VERBS.install.description });
  const facts = factsOf(measurements);
  const verdict = judgeFacts(facts);
  const summary = `${verdict.status === "verified" ? "installed" : "tried to install"} ${quote(path)}`;
  return outcomeOf(verdict, summary, { evidence: facts.map(factLine) });
}

export const install: Verb<"install"> = ({ path: written, replace = false }, { access }) => {
  const path = existingPath(written, access);
  return {
    kind: "app-action",
    intent: "install an app on it",
    use: (device: App | undefined) => ({
      kind: "install",
      app: device,
      action: replace ? "install an app, replacing the one that is there" : "install an app",
      detail: path,
      key: `${path} ${replace}`,
      covers: "every install from this path",
    }),
    steps: (device) => installOn(device, path, replace),
  };
};
