import { cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

export const PYTHON = "/usr/bin/python3";
export const INVOICER = [PYTHON, "invoicer.py"];

/** A developer's project folder with the apps of test/fixtures/builds in it, which goes with the test. */
export function project(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "project-")));
  cpSync(join(import.meta.dirname, "../fixtures/builds"), folder, { recursive: true });
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
