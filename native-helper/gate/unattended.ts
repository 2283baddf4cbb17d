/** The uses that the configuration allows with no card. */

import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, relative, sep } from "node:path";
import { assignmentsOf, type CommandLine } from "./commands.ts";
import type { Config } from "./config.ts";
import type { Confirmation } from "./needs.ts";
import { originListed } from "./origins.ts";

/** Both are real paths. */
export function isInside(folder: string, path: string): boolean {
  return relative(folder, path).split(sep)[0] !== "..";
}

function realFolders(entries: string[]): string[] {
  return entries.flatMap((entry) => {
    const path = entry.replace(/^~(?=\/|$)/, () => homedir());
    try {
      return isAbsolute(path) ? realpathSync(path) : [];
    } catch {
      return [];
    }
  });
}

/** An entry is a command's first words. It covers only the variables that it begins with, as in `PORT=3000 npm start`. */
function beginsWith({ command, env }: CommandLine, entry: string | string[]): boolean {
  const words = typeof entry === "string" ? entry.split(/\s+/) : entry;
  const start = words.findIndex((word) => !/^[A-Za-z_]\w*=/.test(word));
  return (
    start !== -1 &&
    assignmentsOf(env).every((assignment) => words.slice(0, start).includes(assignment)) &&
    words.slice(start).every((word, at) => command[at] === word)
  );
}

export function isListed(
  { allowCommands, allowFiles, allowScripts }: Config,
  { command, paths, inPage }: Pick<Confirmation, "command" | "paths" | "inPage">,
  origin: string | undefined,
): boolean {
  if (command) return allowCommands.some((entry) => beginsWith(command, entry));
  if (inPage) return origin !== undefined && originListed(allowScripts, origin);
  if (!paths?.length) return false;
  const folders = realFolders(allowFiles);
  return paths.every((path) => folders.some((folder) => isInside(folder, path)));
}
