/** The clipboard, through the programs of wl-clipboard. KWin's scripts cannot reach it. */
import { once } from "node:events";
import { hasCode, Problem } from "../../../../../src/protocol/errors.ts";
import { type ProgramOutput, runProgram, startProgram } from "../../../../../src/shared/programs.ts";
import type { Call } from "../../../../call.ts";

function missing(): Problem {
  return new Problem("unavailable", "under KDE the clipboard needs wl-clipboard, which is not installed", {
    next: "Ask the user to install it.",
  });
}

function paste(args: string[], { signal }: Call): Promise<ProgramOutput> {
  return runProgram("wl-paste", args, { signal }).catch((error: unknown) => {
    throw hasCode(error, "unavailable") ? missing() : error;
  });
}

export async function readClipboard(call: Call): Promise<{ text: string; secret: boolean }> {
  const types = (await paste(["--list-types"], call)).stdout.toString().split("\n");
  if (types.includes("x-kde-passwordManagerHint")) return { text: "", secret: true };
  if (!types.some((type) => /^(text\/plain|UTF8_STRING$)/.test(type))) return { text: "", secret: false };
  const { ok, stdout, stderr } = await paste(["--no-newline", "--type", "text"], call);
  if (!ok) throw new Problem("unavailable", `wl-paste failed: ${stderr.trim()}`);
  return { text: stdout.toString(), secret: false };
}

/** wl-copy leaves a child behind that holds the text until something else is copied. */
export async function writeClipboard(text: string, call: Call): Promise<void> {
  await describeClipboard(call);
  call.markSent();
  const child = startProgram("wl-copy", ["--type", "text/plain"], { stdio: ["pipe", "ignore", "ignore"] });
  child.stdin?.on("error", () => {}).end(text);
  const [code] = await call.race(once(child, "exit"));
  if (code !== 0) throw new Problem("unavailable", "wl-copy failed");
}

export async function describeClipboard(call: Call): Promise<string> {
  return (await paste(["--version"], call)).stdout.toString().split("\n")[0] as string;
}
