/** The `file` of a `check` or an `expect`. */

import { realpathSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { messageOf, Problem } from "../../../src/protocol/errors.ts";
import { LIMITS } from "../../../src/protocol/limits.ts";
import { plural, quote } from "../../../src/protocol/text.ts";
import type { Condition } from "../../../src/protocol/verbs.ts";
import type { Call } from "../../call.ts";
import type { Confirmation } from "../../gate/needs.ts";
import type { CallContext } from "../context.ts";

/** How the file was when the call first looked at it, which for an `expect` is before the input. */
const firstStamps = new WeakMap<Call, string>();

function followLinks(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return join(followLinks(dirname(path)), basename(path));
  }
}

/** Where a file really is, or will be once it has been written. */
export function futurePath(written: string): string {
  const path = written.replace(/^~(?=\/)/, () => homedir());
  if (isAbsolute(path) && !path.includes("\0")) return followLinks(resolve(path));
  throw new Problem("bad-arguments", `the path ${quote(written)} is relative`, { next: "Give the whole path." });
}

/** Guess by guess a check could give away what a file holds, so it is asked about as reading is. */
export function needOfFile(written: string): Confirmation {
  const path = futurePath(written);
  return {
    kind: "file",
    action: "check a file",
    detail: path,
    key: `check ${path}`,
    covers: "checking this file again",
    paths: [path],
  };
}

async function inspect(written: string, context: CallContext): Promise<{ path: string; stamp: string; size?: number }> {
  const { access, call } = context;
  const need = needOfFile(written);
  const path = need.detail as string;
  access.requireNotOwnFiles(path);
  await context.approve(need, call);
  try {
    const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
    const stamp = stats ? `${stats.ino} ${stats.size} ${stats.mtimeNs}` : "";
    if (!firstStamps.has(call)) firstStamps.set(call, stamp);
    return { path, stamp, size: stats?.isFile() ? Number(stats.size) : undefined };
  } catch (cause) {
    throw new Problem("bad-file", `${quote(written)} cannot be checked: ${quote(messageOf(cause))}`, { cause });
  }
}

/** For a verb that evaluates its `expect` only afterwards. */
export async function noteFile(condition: Condition | undefined, context: CallContext): Promise<void> {
  if (condition?.file !== undefined) await inspect(condition.file, context);
}

/** With `anew`, a file that is as the call first found it does not count. */
export async function findFile(
  { file, contains }: { file: string; contains?: string },
  anew: boolean,
  context: CallContext,
): Promise<{ fits: boolean; found: string }> {
  const { path, stamp, size } = await inspect(file, context);
  if (!stamp) return { fits: false, found: "there is no such file" };
  if (anew && stamp === firstStamps.get(context.call))
    return { fits: false, found: "the file is there, but has not been written since" };
  const found = size === undefined ? "it is there, and is no plain file" : `the file has ${plural(size, "byte")}`;
  if (contains === undefined || size === undefined) return { fits: contains === undefined, found };
  if (size > LIMITS.messageBytes) {
    throw new Problem("too-large", `contains reads no file of more than ${LIMITS.messageBytes} bytes`, {
      next: "Leave contains out.",
    });
  }
  const bytes = await context.call.race(readFile(path));
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf16le" : "utf8";
  const [whole = "", part = ""] = [bytes.toString(encoding), contains].map((text) => text.replaceAll("\r\n", "\n"));
  const fits = whole.includes(part);
  return { fits, found: `${found}, ${fits ? "with" : "without"} that text` };
}
