/** Runs one test on a helper and a home of its own, in which only what the test starts can be used. */

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { HelperClient } from "../client/client.ts";
import { answerPrompt, type Prompt, shutDown, stateChanged, subscribe } from "../protocol/messages.ts";
import { type Result, renderResult, succeeded } from "../protocol/result.ts";
import type { TestResult } from "../protocol/tests.ts";
import { prepareHome } from "../shared/home.ts";
import { outlineOf, type StepOutline } from "./files.ts";

const CONFIG = {
  onlyStartedApps: true,
  allowApps: ["*"],
  allowOrigins: ["*"],
  confirmDestructive: false,
  idleExitSec: 5,
};
/** Whoever runs a test has agreed to what its file says. The clipboard and installing reach beyond that. */
const AGREED = new Set<Prompt["kind"]>(["access", "command", "file", "upload", "script", "relaunch"]);
const ARTEFACTS = { picture: "picture.png", snapshot: "snapshot.txt", logs: "logs.txt" };

export interface TestOptions {
  dist: string;
  /** The folder for what is kept of this test's failure. */
  out: string;
  /** Those that the test does not declare are left out. */
  params: Record<string, string>;
  signal: AbortSignal;
}

type StepResult = Pick<Result, "status" | "code" | "summary" | "verb"> & { number: number };

async function answerCards(user: HelperClient): Promise<void> {
  const peer = await user.peer();
  peer.on(stateChanged, ({ prompts }) => {
    for (const { id, kind } of prompts)
      peer.request(answerPrompt, { id, answer: AGREED.has(kind) ? "session" : "deny" }).catch(() => undefined);
  });
  await peer.request(subscribe, null);
}

/** `steps` are those that ran. What cannot be had, as the picture of an app that has crashed, is left out. */
async function keepArtefacts(agent: HelperClient, steps: StepOutline[], out: string): Promise<TestResult["artefacts"]> {
  const kept: TestResult["artefacts"] = {};
  const keep = (name: keyof typeof ARTEFACTS, data: string | Buffer): void => {
    mkdirSync(out, { recursive: true });
    kept[name] = join(out, ARTEFACTS[name]);
    writeFileSync(kept[name], data);
  };
  const app = steps.at(-1)?.app;
  if (app) {
    const { picture } = (await agent.call("screenshot", { app, format: "png" })).data ?? {};
    if (picture) keep("picture", Buffer.from(picture.base64, "base64"));
    const snapshot = await agent.call("snapshot", { app });
    if (snapshot.status === "ok") keep("snapshot", `${renderResult(snapshot)}\n`);
  }
  const logs = new Map<string, string>();
  for (const source of new Set([app, ...steps.map(({ command }) => command)].filter(Boolean))) {
    const result = await agent.call("logs", { app: source });
    if (result.status === "ok") logs.set(String(result.data?.lines), renderResult(result));
  }
  if (logs.size > 0) keep("logs", `${[...logs.values()].join("\n\n")}\n`);
  return kept;
}

/** An installed app that the test has opened is not the helper's child, and so does not end with it. */
async function quitApps(agent: HelperClient, steps: StepOutline[]): Promise<void> {
  for (const app of new Set(steps.flatMap(({ verb, app, command }) => (verb === "open" && !command && app) || [])))
    await agent.call("window", { app, action: "quit", timeout: 3_000 });
}

/** The rest of a run's evidence is the state that an agent would go on from, which is kept as the snapshot. */
function verdictsIn({ evidence }: Result): string {
  const end = evidence.findIndex((line) => /^step \d+ is /.test(line));
  return evidence.slice(0, end === -1 ? undefined : end).join("\n");
}

async function play(file: string, agent: HelperClient, options: TestOptions): Promise<Omit<TestResult, "file" | "ms">> {
  const { steps, params: declared } = outlineOf(file);
  const params = Object.fromEntries(Object.entries(options.params).filter(([name]) => declared.includes(name)));
  // With a range it starts again also after a run that was cut short, as a test is meant to.
  const result = await agent.call(
    "recipe",
    { action: "run", path: file, params, range: "1-" },
    { signal: options.signal },
  );
  const done = (result.data?.steps ?? []) as StepResult[];
  const report = done.length > 0 ? verdictsIn(result) : renderResult(result);
  try {
    if (succeeded(result.status)) return { status: "passed", report, artefacts: {} };
    const last = done.at(-1);
    const missed = last && succeeded(last.status) ? done.findLast(({ status }) => !succeeded(status)) : last;
    if (!missed) return { status: "error", message: result.summary, report, artefacts: {} };
    const ran = steps.slice(0, missed.number);
    return {
      status: "failed",
      message: `step ${missed.number} (${missed.verb}) ${missed.status === "failed" ? "" : "was "}${missed.status}: ${missed.summary}`,
      step: missed.number,
      line: ran.at(-1)?.line,
      report,
      artefacts: options.signal.aborted ? {} : await keepArtefacts(agent, ran, options.out),
    };
  } finally {
    await quitApps(agent, steps);
  }
}

export async function runTest(file: string, options: TestOptions): Promise<TestResult> {
  const started = Date.now();
  for (const name of Object.values(ARTEFACTS)) rmSync(join(options.out, name), { force: true });
  const home = prepareHome(mkdtempSync(join(tmpdir(), "deskhand-run-")));
  writeFileSync(join(home, "config.json"), JSON.stringify(CONFIG));
  const [user, agent] = (["shell", "agent"] as const).map(
    (role) =>
      new HelperClient({ home, dist: options.dist, identity: { client: "deskhand test", session: role, role } }),
  ) as [HelperClient, HelperClient];
  try {
    await answerCards(user);
    return { file, ...(await play(file, agent, options)), ms: Date.now() - started };
  } finally {
    // The helper ends what it has started before it leaves.
    const peer = await user.peerIfRunning().catch(() => undefined);
    await peer?.request(shutDown, null).catch(() => undefined);
    await peer?.closed;
    agent.close();
    user.close();
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}
