import { existsSync, lstatSync, readFileSync, type Stats, statSync } from "node:fs";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import type * as z from "zod";
import { messageOf, Problem } from "../src/protocol/errors.ts";
import { LIMITS } from "../src/protocol/limits.ts";
import { quote } from "../src/protocol/text.ts";
import { writeAtomically } from "../src/shared/atomic.ts";

function unreadable(label: string, why: string): Problem {
  return new Problem("bad-file", `${label} cannot be read: ${why}`, { next: "Ask the user to put it right." });
}

/** A link that leads nowhere is a file that cannot be read. Taken for a missing one, it would lift what that forbids. */
function statsOf(path: string): Stats | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.isSymbolicLink() && existsSync(path) ? statSync(path) : stats;
}

/** Reads JSON as people save it, with a BOM, comments or trailing commas. Undefined if there is no such file. */
export function readJson<T>(path: string, label: string, schema: z.ZodType<T>): T | undefined {
  const stats = statsOf(path);
  if (!stats) return undefined;
  if (stats.isSymbolicLink()) throw unreadable(label, "it is a link to nothing");
  if (stats.size > LIMITS.messageBytes) throw unreadable(label, `it is larger than ${LIMITS.messageBytes} bytes`);
  const errors: ParseError[] = [];
  let text: string;
  let value: unknown;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
    value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch (error) {
    throw unreadable(label, error instanceof RangeError ? "it is nested too deeply" : messageOf(error));
  }
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split("\n").length;
    throw unreadable(
      label,
      `${printParseErrorCode(error.error)
        .replace(/\B[A-Z]/g, " $&")
        .toLowerCase()} on line ${line}`,
    );
  }
  const parsed = schema.safeParse(value ?? {});
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw unreadable(label, `${issue?.path.length ? `${quote(issue.path.join("."))}: ` : ""}${issue?.message}`);
}

export function writeBytes(path: string, data: string | Uint8Array): void {
  try {
    writeAtomically(path, data, 0o600);
  } catch (error) {
    throw new Problem("bad-file", `a file could not be saved: ${messageOf(error)}`, {
      next: "Ask the user to check the free space on the disk.",
    });
  }
}

export function writeJson(path: string, value: unknown): void {
  writeBytes(path, `${JSON.stringify(value, null, 2)}\n`);
}

/** A JSON file that is read again whenever it has changed on disk. A missing one reads as `empty`. */
export class StoredFile<T> {
  readonly path: string;
  readonly #label: string;
  readonly #schema: z.ZodType<T>;
  readonly #empty: T;
  #cached: { stamp: string; value: T; filled: boolean } | undefined;

  constructor(path: string, label: string, schema: z.ZodType<T>, empty: T) {
    this.path = path;
    this.#label = label;
    this.#schema = schema;
    this.#empty = empty;
  }

  stamp(): string {
    const stats = statsOf(this.path);
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : "";
  }

  read(): T {
    const stamp = this.stamp();
    if (this.#cached?.stamp !== stamp) {
      const size = statsOf(this.path)?.size;
      // A save that failed or is half done leaves an empty file, which must not lift what the file forbade.
      if (size === 0 && this.#cached?.filled) throw unreadable(this.#label, "it has become empty; {} is the defaults");
      const value = readJson(this.path, this.#label, this.#schema) ?? this.#empty;
      this.#cached = { stamp, value, filled: Boolean(size) };
    }
    return this.#cached.value;
  }

  write(value: T): void {
    writeJson(this.path, value);
    this.#cached = { stamp: this.stamp(), value, filled: true };
  }
}
