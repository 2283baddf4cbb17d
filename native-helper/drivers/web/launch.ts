/** Starts a browser with a throwaway profile, or an Electron app with a debugging port. */

import { once } from "node:events";
import { mkdir, mkdtemp, readFile, readlink, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Problem } from "../../../src/protocol/errors.ts";
import { quote } from "../../../src/protocol/text.ts";
import { type StartedProgram, startProgram } from "../../../src/shared/programs.ts";
import { type Call, withCall } from "../../call.ts";
import { freePort } from "../common/ports.ts";
import type { App } from "../driver.ts";
import { isKnownElectron, knownBrowser, looksLikeElectron } from "./chromium-apps.ts";
import { activePortIn, type Endpoint } from "./endpoints.ts";
import { commandOf, packageOf } from "./packages.ts";
import { commandLineOf, executableOf, isAlive, ownerOfPort } from "./processes.ts";

const POLL_MS = 50;
const QUIT_MS = 15_000;
const THROWAWAY_SWITCHES = [
  "--remote-debugging-port=0",
  "--no-first-run",
  "--no-default-browser-check",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--password-store=basic",
  "--use-mock-keychain",
];

export interface Launched {
  pid: number;
  endpoint: Endpoint;
}

async function poll<T>(attempt: () => Promise<T | undefined>, call: Call): Promise<T> {
  for (;;) {
    const found = await call.race(attempt());
    if (found !== undefined) return found;
    await call.sleep(POLL_MS);
  }
}

async function exitOf(pid: number, call: Call): Promise<void> {
  await poll(async () => (isAlive(pid) ? undefined : true), call);
}

/** With `tied`, Chromium gets a pipe whose closing ends it, so that it cannot outlive a helper that is killed. */
async function start(app: App, switches: string[], tied: boolean): Promise<StartedProgram> {
  // Set by an editor for its own children, this would start an Electron app as bare Node.
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env;
  const mac = process.platform === "darwin";
  const [program = "", ...first] = mac ? [] : commandOf(app);
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const child = mac
    ? startProgram("/usr/bin/open", ["-n", "-g", "-b", app.id, "--args", ...switches], { env })
    : startProgram(program, [...first, ...switches, ...asRoot, ...(tied ? ["--remote-debugging-pipe"] : [])], {
        env,
        stdio: tied ? ["ignore", "ignore", "ignore", "pipe", "pipe"] : "ignore",
      });
  await once(child, "spawn");
  return child;
}

function listening(
  app: App,
  child: StartedProgram,
  find: () => Promise<Endpoint | undefined>,
  call: Call,
): Promise<Launched> {
  call.step(`waiting for ${app.name} to open its debugging port`);
  return poll(async () => {
    if (child.exitCode || child.signalCode)
      throw new Problem("unavailable", `${app.name} ended with ${child.exitCode ?? child.signalCode} as it started`);
    const endpoint = await find();
    const pid = endpoint && (await ownerOfPort(endpoint.port));
    return endpoint && pid ? { pid, endpoint } : undefined;
  }, call);
}

/** Chromium links this name to its host and pid for as long as it uses a profile. */
async function holderOf(profile: string): Promise<number | undefined> {
  const [, pid] = /-(\d+)$/.exec(await readlink(join(profile, "SingletonLock")).catch(() => "")) ?? [];
  const holds = pid && (await commandLineOf(Number(pid))).includes(`--user-data-dir=${profile}`);
  return holds ? Number(pid) : undefined;
}

export class Throwaway {
  pid: number | undefined;
  #profile: string | undefined;
  #child: StartedProgram | undefined;

  async start(app: App, call: Call): Promise<Launched> {
    if (!knownBrowser(app)) {
      throw new Problem("unsupported", `${quote(app.name)} has no throwaway profile`, {
        next: "Name Chrome, Chromium, Brave, Edge or Opera.",
      });
    }
    const packaged = packageOf(app);
    if (packaged) await mkdir(packaged.shared, { recursive: true });
    const profile = await mkdtemp(join(packaged?.shared ?? tmpdir(), "deskhand-profile-"));
    this.#profile = profile;
    const { DISPLAY, WAYLAND_DISPLAY } = process.env;
    const unseen =
      process.platform === "linux" && !DISPLAY && !WAYLAND_DISPLAY ? ["--headless", "--window-size=1280,800"] : [];
    call.markSent();
    this.#child = await start(
      app,
      ["about:blank", `--user-data-dir=${profile}`, ...THROWAWAY_SWITCHES, ...unseen],
      // A Flatpak is not sure to be handed the pipe.
      packaged?.kind !== "flatpak",
    );
    const launched = await listening(app, this.#child, () => activePortIn(profile), call);
    this.pid = launched.pid;
    return launched;
  }

  async remove(): Promise<void> {
    // On a Mac the child is `open`, so a browser that never came to listen is found by its profile.
    const pid = this.pid ?? (this.#profile === undefined ? undefined : await holderOf(this.#profile));
    if (pid === undefined) this.#child?.kill();
    else if (isAlive(pid)) {
      process.kill(pid);
      await withCall(5000, (call) => exitOf(pid, call)).catch(() => isAlive(pid) && process.kill(pid, "SIGKILL"));
    }
    for (const pipe of this.#child?.stdio ?? []) pipe?.destroy();
    if (this.#profile) await rm(this.#profile, { recursive: true, force: true, maxRetries: 10 });
  }
}

/** What the app was started with, since on Linux one Electron executable may serve many apps. */
async function argumentsOf(pid: number | undefined): Promise<string[]> {
  if (pid === undefined || process.platform !== "linux") return [];
  const words = (await readFile(`/proc/${pid}/cmdline`, "utf8")).split("\0").filter(Boolean);
  const args = words.length > 1 ? words.slice(1) : (words[0]?.split(/ (?=[-/])/).slice(1) ?? []);
  return args.filter((word) => !word.startsWith("--remote-debugging-"));
}

/** The app is asked to quit and never forced to: it may be asking the user about unsaved work. */
export async function relaunchForDebugging(app: App, call: Call): Promise<Launched> {
  const { pid } = app;
  const executable = pid === undefined ? app.signer : await call.race(executableOf(pid));
  if (knownBrowser(app) || !(isKnownElectron(app) || (await looksLikeElectron(executable)))) {
    throw new Problem("unsupported", `${quote(app.name)} is not an Electron app`, {
      next: "Leave out profile, or for a browser give throwaway.",
    });
  }
  // An app that cannot be started again must not be ended.
  if (process.platform === "linux") commandOf(app);
  const [port, args] = await call.race(Promise.all([freePort(), argumentsOf(pid)]));
  call.markSent();
  if (pid !== undefined) {
    process.kill(pid);
    await call.within(QUIT_MS, (quitting) => {
      quitting.step(`waiting for ${app.name} to quit`);
      return exitOf(pid, quitting);
    });
  }
  const child = await start(app, [...args, `--remote-debugging-port=${port}`], false);
  return listening(app, child, async () => ({ port }), call);
}
