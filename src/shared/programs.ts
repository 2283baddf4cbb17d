/** The one way to run another program: by its path and arguments, never through a shell. */

import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { Problem } from "../protocol/errors.ts";
import { LIMITS } from "../protocol/limits.ts";
import { quote } from "../protocol/text.ts";

export interface ProgramOptions {
  env?: NodeJS.ProcessEnv;
  /** Ends the program, and rejects with its reason. */
  signal?: AbortSignal;
  /** Standard input is closed after this. */
  stdin?: string;
  /** By default that of a message. */
  maxBytes?: number;
  onStart?(pid: number | undefined): void;
}

export interface ProgramOutput {
  ok: boolean;
  /** Undefined if a signal ended it. */
  code: number | undefined;
  stdout: Buffer;
  stderr: string;
}

/** Waits for a program's end. An exit code other than 0 is no error here. */
export function runProgram(program: string, args: string[], options: ProgramOptions = {}): Promise<ProgramOutput> {
  const { env, signal, stdin, maxBytes = LIMITS.messageBytes } = options;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const child = spawn(program, args, { env, signal });
    options.onStart?.(child.pid);
    let size = 0;
    const [stdout = [], stderr = []] = [child.stdout, child.stderr].map((stream) => {
      const chunks: Buffer[] = [];
      stream.on("data", (chunk: Buffer) => {
        size += chunk.length;
        if (size <= maxBytes) return chunks.push(chunk);
        stream.destroy();
        child.kill();
        reject(new Problem("too-large", `${quote(program)} printed more than ${maxBytes} bytes`));
      });
      return chunks;
    });
    child.on("error", (cause) => {
      const message = `${quote(program)} could not be run: ${quote(cause.message)}`;
      reject(signal?.aborted ? signal.reason : new Problem("unavailable", message, { cause }));
    });
    child.on("close", (code) => {
      resolve({
        ok: code === 0,
        code: code ?? undefined,
        stdout: Buffer.concat(stdout),
        stderr: Buffer.concat(stderr).toString(),
      });
    });
    // A program that leaves without reading its input says why through its exit code.
    child.stdin.on("error", () => {}).end(stdin);
  });
}

export type StartedProgram = ChildProcess;

/** Starts a program in a session of its own, so that it can outlive this process. Its events tell how that went. */
export function startProgram(
  program: string,
  args: string[],
  options: Pick<SpawnOptions, "cwd" | "env" | "stdio">,
): StartedProgram {
  const child = spawn(program, args, { stdio: "ignore", ...options, detached: true });
  child.unref();
  return child;
}
