// npm run bench [-- FILTER]   Prints Markdown tables of the rows whose names match FILTER, a regular expression.
import { fork } from "node:child_process";
import { addAbortListener, once } from "node:events";
import { globSync } from "node:fs";
import { cpus } from "node:os";
import { dirname, join } from "node:path";
import { scratchFolder, stopHelper } from "./servers.ts";
import { brokenRow, type Outcome } from "./suite.ts";
import { SUITES } from "./suites.ts";
import { progress, report, TITLES } from "./table.ts";

const ROW_LIMIT_MS = 240_000;

/** The rows that need VS Code run only when a filter asks for them. */
const filter = new RegExp(process.argv[2] ?? "(?<!editor)$", "i");
const wanted = SUITES.map(({ rows }) => rows.map(({ name }) => name).filter((name) => filter.test(name)));
if (wanted.flat().length === 0) {
  console.error(`No row's name matches ${filter}. The names start with ${Object.keys(TITLES).join(", ")}.`);
  process.exit(2);
}

const outcomes = new Map<string, Outcome>();
function record(name: string, outcome: Outcome): void {
  outcomes.set(name, outcome);
  console.error(progress(name, outcome));
  if (outcome.scores.some(({ kind, failure }) => failure && kind !== "peer")) process.exitCode = 1;
}

// An interrupted run clears up, and prints the rows that it has.
const interruption = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interruption.abort());

/** A crash or a hang, also of a peer that runs in the worker's own process, costs only the row that it happens in. */
async function measure(left: string[]): Promise<void> {
  await using stack = new AsyncDisposableStack();
  const scratch = scratchFolder(stack);
  const worker = fork(new URL("./worker.ts", import.meta.url), left, {
    env: { ...process.env, BENCH_SCRATCH: scratch },
    serialization: "advanced",
    stdio: ["ignore", 2, 2, "ipc"],
  });
  const limit = setTimeout(() => worker.kill("SIGKILL"), ROW_LIMIT_MS);
  using _ = addAbortListener(interruption.signal, () => worker.kill("SIGKILL"));
  worker.on("message", (outcome: Outcome) => {
    limit.refresh();
    record(left.shift() as string, outcome);
  });
  const [code, signal] = await once(worker, "close");
  clearTimeout(limit);
  for (const config of globSync(join(scratch, "*/config.json"))) await stopHelper({ DESKHAND_HOME: dirname(config) });
  if (left.length > 0)
    record(left.shift() as string, brokenRow(new Error(`The row's process ended with ${signal ?? code}`)));
}

for (const left of wanted) while (left.length > 0 && !interruption.signal.aborted) await measure(left);
console.log(`Medians, on ${cpus().length} cores of ${cpus()[0]?.model} with Node ${process.versions.node}.`);
console.log(report(outcomes));
