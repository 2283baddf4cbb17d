import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join } from "node:path";
import { Problem } from "../../../src/protocol/errors.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Access } from "../../gate/access.ts";

function expanded(written: string): string {
  return written.startsWith("~/") ? join(homedir(), written.slice(2)) : written;
}

/** The real path of a file that an agent named, so that the user is shown, and the app is given, what it really is. */
export function existingPath(written: string, access: Access): string {
  const path = expanded(written);
  if (!isAbsolute(path))
    throw new Problem("bad-arguments", `the path ${quote(written)} is relative`, { next: "Give the whole path." });
  let real: string;
  try {
    real = realpathSync(path);
  } catch (error) {
    throw new Problem("not-found", `there is no file ${quote(written)}`, { next: "Check the path.", cause: error });
  }
  access.requireNotOwnFiles(real);
  return real;
}

/** The same for a file that may be yet to be saved, in a folder that exists. */
export function pathToChoose(written: string, access: Access): string {
  if (existsSync(expanded(written))) return existingPath(written, access);
  const path = join(existingPath(dirname(expanded(written)), access), basename(written));
  access.requireNotOwnFiles(path);
  return path;
}
