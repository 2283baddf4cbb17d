/** Finds tests, and the steps in them. The helper checks a test when it runs it. */

import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { findNodeAtLocation, getNodeValue, parseTree } from "jsonc-parser";
import { Problem } from "../protocol/errors.ts";
import { LIMITS } from "../protocol/limits.ts";
import { TEST_SUFFIX } from "../protocol/tests.ts";
import { quote } from "../protocol/text.ts";

export interface StepOutline {
  /** From 1. */
  line: number;
  verb: unknown;
  app?: string;
  command?: string;
}

function testsUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return entry.name.endsWith(TEST_SUFFIX) ? path : [];
    return entry.name.startsWith(".") || entry.name === "node_modules" ? [] : testsUnder(path);
  });
}

export function findTests(paths: string[]): string[] {
  const files = paths.flatMap((written) => {
    const stats = statSync(written, { throwIfNoEntry: false });
    if (stats?.isDirectory()) return testsUnder(resolve(written)).sort();
    if (stats && written.endsWith(TEST_SUFFIX)) return resolve(written);
    throw new Problem("not-found", `${quote(written)} is ${stats ? "no test" : "not there"}`, {
      next: `Give a folder, or a file whose name ends with ${TEST_SUFFIX}.`,
    });
  });
  if (files.length > 0) return [...new Set(files)];
  throw new Problem("not-found", `there is no *${TEST_SUFFIX} in ${paths.map((path) => quote(path)).join(", ")}`, {
    next: "Have an agent save one, with recipe save and a path.",
  });
}

export function outlineOf(file: string): { steps: StepOutline[]; params: string[] } {
  const text = statSync(file).size > LIMITS.messageBytes ? "" : new TextDecoder().decode(readFileSync(file));
  const root = parseTree(text, [], { allowTrailingComma: true });
  const whole = root && getNodeValue(root);
  const steps = ((root && findNodeAtLocation(root, ["steps"]))?.children ?? []).map((node): StepOutline => {
    const { verb, app = whole.app, command } = getNodeValue(node) ?? {};
    return {
      line: text.slice(0, node.offset).split("\n").length,
      verb,
      app: typeof app === "string" ? app : undefined,
      command: Array.isArray(command) ? command.join(" ") : undefined,
    };
  });
  return { steps, params: Object.keys(whole?.params ?? {}) };
}
