/**
 * Starts a program without the helper's permissions. macOS gives a child those of its responsible process, and only
 * `posix_spawn` can disclaim that. So a second copy of the helper is started, and replaces itself with the program.
 * The process id, the pipes and the exit status are then the program's own.
 */

import { join } from "node:path";
import { isSea } from "node:sea";
import type * as Koffi from "koffi";
import { Problem } from "../../../../src/protocol/errors.ts";
import { quote } from "../../../../src/protocol/text.ts";
import { runProgram } from "../../../../src/shared/programs.ts";
import { requireNative } from "../../../native.ts";
import type { Launch, Launcher } from "./launcher.ts";

/** Holds the `Launch` for the second copy. The program's own variables must not apply while that has the permissions. */
export const LAUNCH_VARIABLE = "DESKHAND_LAUNCH";

const LIBSYSTEM = "/usr/lib/libSystem.B.dylib";
/** What the editor and Launch Services have put into the environment for themselves. */
const INHERITED = /^(?:ELECTRON_|VSCODE_|DESKHAND_|NODE_|npm_|XPC_SERVICE_NAME$|__CFBundleIdentifier$)/;
/** From sys/spawn.h. */
const POSIX_SPAWN = { SETSIGDEF: 0x4, SETSIGMASK: 0x8, SETEXEC: 0x40, CLOEXEC_DEFAULT: 0x4000 };

function load(library: string): ReturnType<typeof Koffi.load> {
  return (requireNative("koffi") as typeof Koffi).load(library);
}

/** Replaces this process with the program, and returns only by throwing. Nothing is run unless it is disclaimed. */
export function execDisclaimed({ file, args, env }: Launch, library: string = LIBSYSTEM): never {
  const system = load(library);
  const call = (name: string, parameters: string, ...values: unknown[]): void => {
    const error: number = system.func(`int ${name}(${parameters})`)(...values);
    if (error !== 0) throw new Error(`${name} failed with error ${error}`);
  };
  // Each is one pointer, which the system fills in.
  const [attributes, actions] = [new BigUint64Array(1), new BigUint64Array(1)];
  const flags = Object.values(POSIX_SPAWN).reduce((all, flag) => all | flag);
  call("posix_spawnattr_init", "void *", attributes);
  call("responsibility_spawnattrs_setdisclaim", "void *, int", attributes, 1);
  call("posix_spawnattr_setflags", "void *, short", attributes, flags);
  // Node ignores SIGPIPE, and marks its standard streams to be closed.
  call("posix_spawnattr_setsigdefault", "void *, void *", attributes, Uint32Array.of(0xffffffff));
  call("posix_spawnattr_setsigmask", "void *, void *", attributes, Uint32Array.of(0));
  call("posix_spawn_file_actions_init", "void *", actions);
  for (const stream of [0, 1, 2]) call("posix_spawn_file_actions_addinherit_np", "void *, int", actions, stream);
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const parameters = "void *, const char *, void *, void *, const char **, const char **";
  call("posix_spawn", parameters, null, file, actions, attributes, [file, ...args, null], [...variables, null]);
  throw new Error("posix_spawn did not replace the process");
}

async function executableOf(bundle: string): Promise<string> {
  const plist = join(bundle, "Contents/Info.plist");
  const { ok, stdout } = await runProgram("/usr/bin/plutil", [
    "-extract",
    "CFBundleExecutable",
    "raw",
    "-o",
    "-",
    plist,
  ]);
  if (ok) return join(bundle, "Contents/MacOS", stdout.toString().trim());
  throw new Problem("not-found", `${quote(bundle)} names no executable`, { next: "Build it first." });
}

let getsid: ((pid: number) => number) | undefined;

export const macLauncher: Launcher = {
  async prepare({ file, args, env }) {
    const kept = Object.entries(process.env).filter(([name]) => !INHERITED.test(name));
    const own = Object.fromEntries(kept) as Record<string, string>;
    const launch: Launch = {
      file: file.endsWith(".app") ? await executableOf(file) : file,
      args,
      env: { ...own, ...env },
    };
    return {
      file: process.execPath,
      args: isSea() ? [] : process.argv.slice(1, 2),
      env: { ELECTRON_RUN_AS_NODE: "1", [LAUNCH_VARIABLE]: JSON.stringify(launch) },
    };
  },
  isInSession(pid, leader) {
    getsid ??= load(LIBSYSTEM).func("int getsid(int)");
    return getsid?.(pid) === leader;
  },
};
