/** Where the driver finds the system. Only a caller in this process can choose otherwise: no setting or variable does. */

import { mkdtemp, rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { Problem } from "../../../src/protocol/errors.ts";
import { quote } from "../../../src/protocol/text.ts";
import { runProgram } from "../../../src/shared/programs.ts";

/** By full path, since whatever the helper starts acts under its grants. */
const TOOLS = {
  codesign: "/usr/bin/codesign",
  ditto: "/usr/bin/ditto",
  hdiutil: "/usr/bin/hdiutil",
  open: "/usr/bin/open",
  osascript: "/usr/bin/osascript",
  ps: "/bin/ps",
  screencapture: "/usr/sbin/screencapture",
  shortcuts: "/usr/bin/shortcuts",
  spctl: "/usr/sbin/spctl",
  tccutil: "/usr/bin/tccutil",
} as const;

export type Tool = keyof typeof TOOLS;

export interface ToolResult {
  ok: boolean;
  stdout: string;
  stderr: string;
}

export interface MacHost {
  /** One library to load in place of all of the system's. */
  standIn?: string;
  /** Standard input is closed after `input`. The tool is ended when `signal` aborts. */
  run(tool: Tool, args: string[], signal: AbortSignal, input?: string): Promise<ToolResult>;
  /** Where apps are looked for by name. They are installed into the first of these that can be written to. */
  applications: string[];
  /** Folders in which a first read blocks until the user has answered a prompt. */
  guarded: string[];
}

export async function runTool(path: string, args: string[], signal: AbortSignal, stdin?: string): Promise<ToolResult> {
  // `open` hands its environment on to the app, and osascript reads its arguments by the locale.
  const { HOME, USER, TMPDIR } = process.env;
  const env = { HOME, USER, TMPDIR, PATH: "/usr/bin:/bin:/usr/sbin:/sbin", LC_CTYPE: "UTF-8" };
  const { ok, stdout, stderr } = await runProgram(path, args, { env, signal, stdin });
  return { ok, stdout: stdout.toString(), stderr };
}

export function systemHost(): MacHost {
  return {
    run: (tool, args, signal, input) => runTool(TOOLS[tool], args, signal, input),
    applications: [
      "/Applications",
      join(homedir(), "Applications"),
      "/System/Applications",
      "/System/Library/CoreServices/Applications",
    ],
    guarded: [
      ...["Desktop", "Documents", "Downloads", "Library/Mobile Documents", "Library/CloudStorage"].map((folder) =>
        join(homedir(), folder),
      ),
      "/Volumes",
    ],
  };
}

export function toolFailed(what: string, { stderr, stdout }: ToolResult, next?: string): Problem {
  return new Problem("unavailable", `${what}: ${quote((stderr || stdout).trim(), 400)}`, { next });
}

/** A folder that only the user can read, for as long as `work` takes. */
export async function withScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "deskhand-"));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
