import { execFile } from "node:child_process";
import { chmod, copyFile, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { HELPER_FLAGS } from "../../../src/shared/tuning.ts";
import { PLATFORMS, type Platform } from "./platforms.ts";
import { copyModules } from "./runtime.ts";

const run = promisify(execFile);

const FUSE = "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2";

const SEA_CONFIG = {
  main: "helper.cjs",
  output: "helper.blob",
  disableExperimentalSEAWarning: true,
  // The helper holds the OS grants, so nothing may put other code in it: NODE_OPTIONS, a signal, NODE_PATH, OPENSSL_CONF.
  execArgvExtension: "none",
  execArgv: ["--disable-sigusr1", "--no-global-search-paths", "--openssl-config=/dev/null", ...HELPER_FLAGS],
};

/** Fills `bin` with the helper as a single executable, and beside it the modules that it loads on demand. */
export async function buildHelper(script: string, platform: Platform, modules: string, bin: string): Promise<void> {
  const node = join(modules, PLATFORMS[platform].node);
  const { version } = JSON.parse(await readFile(join(node, "package.json"), "utf8"));
  if (version !== process.versions.node) {
    throw new Error(
      `Only Node ${version} can prepare the helper, and this is ${process.versions.node}. Use npm run package.`,
    );
  }
  const executable = join(bin, "deskhand-helper");
  await mkdir(bin, { recursive: true });
  await copyModules(modules, join(bin, "node_modules"));
  await copyFile(join(node, "bin/node"), executable);
  await chmod(executable, 0o755);

  // A folder of its own keeps the build machine's paths out of the executable.
  const cwd = await mkdtemp(join(tmpdir(), "deskhand-sea-"));
  try {
    await copyFile(script, join(cwd, SEA_CONFIG.main));
    await writeFile(join(cwd, "sea.json"), JSON.stringify(SEA_CONFIG));
    await run(process.execPath, ["--experimental-sea-config", "sea.json"], { cwd });
    const postject = fileURLToPath(import.meta.resolve("postject/dist/cli.js"));
    const options = ["--sentinel-fuse", FUSE, "--macho-segment-name", "NODE_SEA"];
    await run(process.execPath, [postject, executable, "NODE_SEA_BLOB", SEA_CONFIG.output, ...options], { cwd });
  } finally {
    await rm(cwd, { recursive: true });
  }
}
