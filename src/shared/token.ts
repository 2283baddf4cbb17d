import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "./atomic.ts";

export function tokenPath(home: string): string {
  return join(home, "token");
}

export function readToken(file: string): string | undefined {
  return (existsSync(file) && readFileSync(file, "utf8").trim()) || undefined;
}

export function newToken(home: string): string {
  const token = randomBytes(32).toString("base64url");
  writeAtomically(tokenPath(home), `${token}\n`, 0o600);
  return token;
}
