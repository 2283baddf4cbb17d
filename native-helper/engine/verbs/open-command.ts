/** What `open` is asked to start, and the card that asks for it. */

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, isAbsolute, resolve } from "node:path";
import { Problem } from "../../../src/protocol/errors.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import type { Access } from "../../gate/access.ts";
import { type CommandLine, commandKey, commandText } from "../../gate/commands.ts";
import type { Confirmation } from "../../gate/needs.ts";
import type { StartRequest } from "../programs/programs.ts";
import { existingPath } from "./paths.ts";

const DEBUGGING =
  "It gets a debugging port, which has no password: any program on this computer can control it until it quits.";

function isRunnable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile() || (process.platform === "darwin" && path.endsWith(".app"));
  } catch {
    return false;
  }
}

/** The file that a command's first word means, as a shell would find it. */
function executableOf({ command, cwd, env }: CommandLine): string {
  const [word = ""] = command;
  const isPath = word.includes("/") || word.endsWith(".app");
  const folders = isPath ? [cwd] : (env.PATH ?? process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const candidates = folders.map((folder) =>
    resolve(
      folder,
      word.replace(/^~(?=\/)/, () => homedir()),
    ),
  );
  const file = candidates.find(isRunnable);
  if (file) return file;
  if (candidates.some((path) => statSync(path, { throwIfNoEntry: false })?.isFile())) {
    throw new Problem("bad-file", `${quote(word)} is not executable`, {
      next: "Put its interpreter first, such as python3 or node.",
    });
  }
  const next = /\s/.test(word)
    ? 'There is no shell: give each word by itself, as in ["npm", "start"].'
    : "Give its path, or build it first.";
  throw new Problem(
    "not-found",
    `there is no program ${quote(word)} ${isPath ? `from ${quote(cwd)}` : "on the PATH"}`,
    {
      next,
    },
  );
}

export function startRequestOf({ command = [], cwd, env = {}, path }: Args<"open">, access: Access): StartRequest {
  if (path !== undefined)
    throw new Problem("bad-arguments", "command and path cannot both be given", { next: "Put the file in command." });
  const texts = [...command, ...Object.values(env)];
  const [name] = Object.keys(env).filter((each) => !/^[A-Za-z_]\w*$/.test(each));
  if (name !== undefined || texts.some((text) => text.includes("\0")) || !command[0]) {
    const fault = name === undefined ? "the command is empty or holds a NUL" : `${quote(name)} cannot name a variable`;
    throw new Problem("bad-arguments", fault, { next: "Correct it." });
  }
  access.requireNotOwnFiles(...texts);
  const folder = existingPath(cwd ?? homedir(), access);
  if (!statSync(folder).isDirectory())
    throw new Problem("bad-arguments", `${quote(folder)} is not a folder`, {
      next: "Give the project's folder as cwd.",
    });
  const line = { command, cwd: folder, env };
  return { line, file: executableOf(line), args: command.slice(1) };
}

/** npm keeps for itself the options that come before `--`. */
export function withDebuggingPort(request: StartRequest, port: number): StartRequest {
  const { file, args } = request;
  const separator = basename(file) === "npm" && !args.includes("--") ? ["--"] : [];
  return { ...request, args: [...args, ...separator, `--remote-debugging-port=${port}`] };
}

export function needsOfStarting({ line, file }: StartRequest, debug: boolean): Confirmation[] {
  const run: Confirmation = {
    kind: "command",
    action: "run this command, and use what it opens",
    detail: [commandText(line), "", `Program: ${quote(file, file.length)}`, `Folder: ${quote(line.cwd, 4096)}`].join(
      "\n",
    ),
    key: commandKey(line),
    covers: "this very command in this folder, whatever is built there",
    command: line,
  };
  const port: Confirmation = {
    kind: "relaunch",
    action: "start this command with a debugging port",
    detail: `${commandText(line)}\n\n${DEBUGGING}`,
    key: commandKey(line),
    covers: "every such start of this command",
  };
  return debug ? [run, port] : [run];
}
