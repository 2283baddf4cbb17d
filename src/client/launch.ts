import { closeSync, existsSync, openSync, statSync } from "node:fs";
import { join } from "node:path";
import { Problem } from "../protocol/errors.ts";
import { BUILD } from "../shared/build.ts";
import { logPath } from "../shared/home.ts";
import { requirePlatform } from "../shared/platform.ts";
import { startProgram } from "../shared/programs.ts";
import { isAnothersTurn } from "../shared/succession.ts";
import { HELPER_ENV, HELPER_FLAGS } from "../shared/tuning.ts";
import { findDesktop } from "./desktop.ts";
import { hasMacHelper, startMacHelper } from "./macos.ts";

/** A log larger than this is started afresh. */
const LOG_BYTES = 5 * 1024 * 1024;

/** Starts a helper for this home. Rejects if it fails, and never resolves: the caller watches for the socket. */
export async function launchHelper(home: string, dist: string): Promise<never> {
  requirePlatform(dist);
  if (isAnothersTurn(home, BUILD.id)) return new Promise(() => {});
  const desktop = await findDesktop();
  const bin = join(dist, "..", "bin");
  const log = logPath(home, "helper.log");
  const output = openSync(log, existsSync(log) && statSync(log).size > LOG_BYTES ? "w" : "a", 0o600);
  if (hasMacHelper(bin)) {
    closeSync(output);
    return startMacHelper(bin, home).then(() => new Promise<never>(() => {}));
  }
  const packaged = join(bin, "deskhand-helper");
  const [command, args] = existsSync(packaged)
    ? [packaged, []]
    : [process.execPath, [...HELPER_FLAGS, join(dist, "helper.cjs")]];
  const { NODE_OPTIONS: _, ...env } = process.env;
  const child = startProgram(command, [...args, "--home", home], {
    cwd: "/",
    stdio: ["ignore", output, output],
    env: { ...env, ...desktop, ...HELPER_ENV, ELECTRON_RUN_AS_NODE: "1" },
  });
  closeSync(output);
  return new Promise((_resolve, reject) => {
    const fail = (why: string): void =>
      reject(new Problem("unavailable", `the helper did not start (${why})`, { next: `See ${log}.` }));
    child.once("error", (error) => fail(error.message));
    child.once("exit", (code, signal) => code !== 0 && fail(signal ?? `exit code ${code}`));
  });
}
