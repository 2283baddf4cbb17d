/** Starting a program without the helper's permissions, against a stand-in for the calls that only macOS has. */
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { macLauncher } from "../../../native-helper/drivers/common/launcher/macos.ts";
import { project } from "../../support/builds.ts";

const LAUNCHER = join(import.meta.dirname, "../../../native-helper/drivers/common/launcher/macos.ts");

function launch(script: string, ...flags: string[]) {
  const library = join(project(), "spawn.so");
  execFileSync("cc", ["-shared", "-fPIC", ...flags, "-o", library, join(import.meta.dirname, "spawn.c")]);
  const wanted = { file: "/bin/sh", args: ["-c", script], env: { NAME: "é b" } };
  const source = `(await import(process.argv[1])).execDisclaimed(JSON.parse(process.argv[2]), process.argv[3])`;
  const args = ["--input-type=module", "-e", source, LAUNCHER, JSON.stringify(wanted), library];
  return spawnSync(process.execPath, args, { encoding: "utf8" });
}

test("the program takes over the process, disclaimed, with its own variables, streams and exit status", () => {
  const { stdout, stderr, signal, pid } = launch('echo "$$ $NAME"; kill -PIPE $$');
  expect({ stdout, stderr, signal }).toEqual({ stdout: `${pid} é b\n`, stderr: "disclaimed\n", signal: "SIGPIPE" });
});

test("nothing is run on a system that cannot disclaim", () => {
  const { stdout, status } = launch("echo ran", "-DCANNOT_DISCLAIM");
  expect({ stdout, status }).toEqual({ stdout: "", status: 1 });
});

test("the program's variables do not reach the copy of the helper that starts it", async () => {
  const { file, env } = await macLauncher.prepare({ file: "/bin/sh", args: [], env: { DYLD_INSERT_LIBRARIES: "a" } });
  expect(file).toBe(process.execPath);
  expect(Object.keys(env)).toEqual(["ELECTRON_RUN_AS_NODE", "DESKHAND_LAUNCH"]);
});
