import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { Problem } from "../../../src/protocol/errors.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Access } from "../../gate/access.ts";

/** The real path of a file that an agent named, so that the user is shown, and the app is given, what it really is. */
export function existingPath(written: string, access: Access): string {
  const path = written.startsWith("~/") ? join(homedir(), written.slice(2)) : written;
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
