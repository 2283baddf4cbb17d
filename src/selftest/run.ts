/** Runs the self-test in a helper and a home of its own, so that nothing it approves is approved for real agents. */
import { mkdtemp, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { cpus, release, tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { HelperClient } from "../client/client.ts";
import { connectIfRunning } from "../client/connect.ts";
import { hasMacHelper, macUser } from "../client/macos.ts";
import { messageOf } from "../protocol/errors.ts";
import {
  answerPrompt,
  diagnose,
  type Identity,
  repair,
  shutDown,
  stateChanged,
  subscribe,
} from "../protocol/messages.ts";
import { BUILD } from "../shared/build.ts";
import { defaultHome, logPath } from "../shared/home.ts";
import type { Peer } from "../shared/peer.ts";
import { PROFILES } from "./apps.ts";
import { describeBundle, obtainGrants } from "./mac.ts";
import { pauseSignal, tryRealHelper } from "./real-helper.ts";
import { renderReport } from "./report.ts";
import { runSuite } from "./suite.ts";
import { type Finding, type Subject, Trial } from "./trial.ts";

export interface SelftestOptions {
  dist: string;
  /** A client of the helper that agents use. */
  real: HelperClient;
  signal?: AbortSignal;
  clipboard: boolean;
  device: boolean;
  onFinding(finding: Finding): void;
  /** Asks the person at the terminal, if there is one. */
  confirm(question: string): Promise<boolean>;
}

const IDENTITY: Identity = { client: "Self-test", session: "selftest", role: "user" };

/** Only this run's own fixed steps reach its helper, and the person asked for those by starting it. */
function approveAll(peer: Peer): void {
  peer.on(stateChanged, ({ prompts }) => {
    for (const { id, answers } of prompts) {
      peer.request(answerPrompt, { id, answer: answers.includes("session") ? "session" : "once" }).catch(() => {});
    }
  });
  peer.request(subscribe, null).catch(() => {});
}

async function stopHelper(home: string): Promise<void> {
  const peer = await connectIfRunning(home, IDENTITY);
  await peer?.request(shutDown, null);
  await peer?.closed;
}

/** The user's own word on where adb is, on what is never offered and on the foreground holds here too. */
async function writeConfig(home: string): Promise<void> {
  const own = await readFile(join(defaultHome(), "config.json"), "utf8").catch(() => "{}");
  const { adbPath, denyApps, foreground } = parse(own) ?? {};
  await writeFile(join(home, "config.json"), JSON.stringify({ adbPath, denyApps, foreground }));
}

export async function runSelftest({
  dist,
  real,
  signal,
  clipboard,
  device,
  onFinding,
  confirm,
}: SelftestOptions): Promise<{ findings: Finding[]; report: string }> {
  const mac = process.platform === "darwin";
  const bundled = hasMacHelper(join(dist, "..", "bin"));
  const temporary = await realpath(tmpdir());
  const [home, scratch] = [await mkdtemp(join(temporary, "deskhand-")), await mkdtemp(join(temporary, "selftest-"))];
  const client = new HelperClient({ home, dist, identity: IDENTITY, onConnect: approveAll });
  const done = new AbortController();
  const halt = AbortSignal.any([pauseSignal(defaultHome(), done.signal), ...(signal ? [signal] : [])]);
  const subject: Subject = {
    async call(verb, args) {
      halt.throwIfAborted();
      const result = await client.call(verb, args, { signal: halt });
      halt.throwIfAborted();
      return result;
    },
    diagnose: () => client.request(diagnose, null),
  };
  // The time that a person takes over the permissions is not the test's, so they have a trial to themselves.
  const setup = new Trial(subject, onFinding);
  const started = performance.now();
  let trial: Trial | undefined;
  try {
    await writeConfig(home);
    await client.peer();
    setup.note(
      "launch",
      "Start the helper",
      "pass",
      bundled ? "as Deskhand Helper.app" : "as a child process",
      performance.now() - started,
    );
    if (bundled) await describeBundle(setup, macUser());
    if (mac) {
      await obtainGrants(setup, {
        confirm,
        repair: (name) => client.request(repair, { name }),
        restart: () => stopHelper(home),
      });
    }
    await tryRealHelper(setup, real);
    trial = new Trial(subject, onFinding);
    await runSuite(trial, { profile: mac ? PROFILES.darwin : PROFILES.linux, scratch, clipboard, device });
  } catch (error) {
    const why = halt.aborted
      ? `${messageOf(halt.reason)}; the apps that it had opened are still open`
      : messageOf(error);
    (trial ?? setup).note("launch", halt.aborted ? "The self-test ran to its end" : "The helper", "fail", why);
  }
  done.abort();
  client.close();
  await stopHelper(home).catch((error: unknown) => setup.note("cleanup", "Stop the helper", "fail", messageOf(error)));
  const log = await readFile(logPath(home, "helper.log"), "utf8").catch(() => "");
  for (const folder of [home, scratch]) await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  const findings = [...setup.findings, ...(trial?.findings ?? [])];
  const facts = {
    Deskhand: `${BUILD.version} (${BUILD.id})`,
    System: `${process.platform} ${release()} on ${process.arch}, ${cpus()[0]?.model}`,
    Locale: Intl.DateTimeFormat().resolvedOptions().locale,
    Took: `${Math.round((performance.now() - started) / 1000)} s`,
  };
  return { findings, report: renderReport(facts, findings, log) };
}
