import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { quote } from "../../../../src/protocol/text.ts";
import { type ProgramOutput, runProgram } from "../../../../src/shared/programs.ts";
import type { Call } from "../../../call.ts";

/** Room for a tablet's screenshot many times over. */
const MAX_OUTPUT = 64 * 1024 * 1024;

/** Longer than the longest gesture. */
const FINISH_MS = 120_000;

export interface RunOptions {
  /** The command is input to the device. */
  sends?: boolean;
  /** It is left to finish when the call ends, since killing it could leave a finger or a key down. */
  finishes?: boolean;
  /** Its command line holds an address, which is kept out of the arguments as input is. */
  confidential?: boolean;
  stdin?: string;
  env?: Record<string, string>;
}

/** PATH, and the folders that a shell would add: a helper started by launchd has no shell's PATH. */
export function searchPath(): string[] {
  const usual = ["/opt/homebrew/bin", "/usr/local/bin", join(homedir(), ".local", "bin")];
  return [...(process.env.PATH ?? "").split(delimiter), ...usual].filter((folder) => isAbsolute(folder));
}

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findPrograms(name: string, folders: string[] = searchPath()): string[] {
  return folders.map((folder) => join(folder, name)).filter(isProgram);
}

/** Runs a program without a shell. By default it is killed when the call ends. */
export async function run(
  program: string,
  args: string[],
  call: Call,
  options: RunOptions = {},
): Promise<ProgramOutput> {
  call.signal.throwIfAborted();
  if (options.sends) call.markSent();
  const env = { ...process.env, ...options.env, PATH: searchPath().join(delimiter) };
  const signal = options.finishes ? AbortSignal.timeout(FINISH_MS) : call.signal;
  return call.race(runProgram(program, args, { env, signal, stdin: options.stdin, maxBytes: MAX_OUTPUT }));
}

/** All that a program printed. Which stream an error goes to differs between versions. */
export function printed(output: ProgramOutput): string {
  return `${output.stderr}\n${output.stdout}`.trim();
}

/** A tool's words, fit for a message. */
export function excerpt(text: string): string {
  return quote(text.replace(/\s+/g, " ").trim(), 300);
}
