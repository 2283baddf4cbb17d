/** A test: a recipe that is kept in the user's own folder, and whose relative paths start there. */

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, dirname, isAbsolute, relative, resolve } from "node:path";
import { messageOf, Problem } from "../../../src/protocol/errors.ts";
import { withPaths } from "../../../src/protocol/paths.ts";
import { TEST_SUFFIX } from "../../../src/protocol/tests.ts";
import { quote } from "../../../src/protocol/text.ts";
import { writeAtomically } from "../../../src/shared/atomic.ts";
import { futurePath } from "../../engine/locate/file-condition.ts";
import type { Access } from "../../gate/access.ts";
import { isInside } from "../../gate/unattended.ts";
import { readJson } from "../../store.ts";
import type { Recipe, WrittenStep } from "./format.ts";
import { type Stored, wholeRecipe } from "./store.ts";

const SOUNDS_SECRET = /passw|secret|token|credential|(?:^|_)(?:api_?)?key$/i;

export function testPath(written: string, access: Access): string {
  const path = futurePath(written);
  access.requireNotOwnFiles(path);
  if (path.endsWith(TEST_SUFFIX)) return path;
  throw new Problem("bad-arguments", `${quote(written)} is not the name of a test`, {
    next: `End it with ${TEST_SUFFIX}.`,
  });
}

/** A copy of a step with each of its paths rewritten. A list as the value of `set` is one of files. */
function withFiles(step: WrittenStep, rewrite: (path: string) => string): WrittenStep {
  const { value } = step;
  return Object.assign(withPaths(step, rewrite), Array.isArray(value) && { value: value.map(rewrite) });
}

export function readTest(path: string): Stored {
  const written = readJson(path, `the test ${quote(basename(path))}`, wholeRecipe);
  if (!written) throw new Problem("not-found", `there is no file ${quote(path)}`, { next: "Check the path." });
  const absolute = (each: string): string => (/^(?:~\/|\{\{)/.test(each) ? each : resolve(dirname(path), each));
  const steps = written.steps.map((step) => withFiles(step.command ? { cwd: ".", ...step } : step, absolute));
  // Its journal is kept by name, and two folders may each have a test of one name.
  const digest = createHash("sha256").update(path).digest("hex").slice(0, 6);
  return { name: `${basename(path, TEST_SUFFIX)} (${digest})`, path, recipe: { ...written, steps } };
}

/** The repository that a folder is in, or else the folder. */
function rootOf(folder: string): string {
  for (let each = folder; each !== dirname(each); each = dirname(each))
    if (existsSync(resolve(each, ".git"))) return each;
  return folder;
}

/** The recipe as it will run in another clone, and what its author should hear about that. */
export function asTest({ keywords: _, ...recipe }: Recipe, path: string): { recipe: Recipe; notes: string[] } {
  const folder = dirname(path);
  const folders = recipe.steps.flatMap(({ cwd }) => (typeof cwd === "string" ? futurePath(cwd) : []));
  const roots = [rootOf(folder), ...folders.filter((cwd) => isInside(cwd, folder))];
  const notes = new Set<string>();
  const from = (start: string, each: string): string => {
    if (!isAbsolute(each)) return each;
    const real = futurePath(each);
    if (roots.some((root) => isInside(root, real))) return relative(start, real) || ".";
    if (start === folder) notes.add(`${quote(each)} is outside the project, so another computer may not have it`);
    return each;
  };
  const portable = (step: WrittenStep): WrittenStep => {
    const { command, cwd, env, value, verb } = step;
    const files = verb === "set" && typeof value === "string" ? value.split("\n") : [];
    if (files.length > 0 && files.every((file) => isAbsolute(file) && existsSync(file))) {
      // The step reads its files back by itself, and that condition would keep their paths on this computer.
      return Object.assign({}, step, { value: files, expect: step.expect?.value === value ? undefined : step.expect });
    }
    if (!Array.isArray(command)) return step;
    const start = typeof cwd === "string" ? futurePath(cwd) : folder;
    const word = (each: string): string => (from(start, each) === each ? each : `./${from(start, each)}`);
    const variables = Object.entries((env ?? {}) as Record<string, string>).flatMap(([name, text]) => {
      if (!SOUNDS_SECRET.test(name)) return [[name, word(text)]];
      notes.add(`${name} is left out, since it may be a secret: set it where the test runs`);
      return [];
    });
    return {
      ...step,
      command: command.map(word),
      env: variables.length > 0 ? Object.fromEntries(variables) : undefined,
    };
  };
  const steps = recipe.steps.map((step) => withFiles(portable(step), (each) => from(folder, each)));
  if (steps[0]?.verb !== "open")
    notes.add("it does not begin with open, and deskhand test uses only what a test starts");
  return { recipe: { ...recipe, steps }, notes: [...notes] };
}

/** One that is replaced may have been edited by hand, so it is kept beside the new one. */
export function writeTest(path: string, recipe: Recipe): { replaced: boolean } {
  const replaced = existsSync(path);
  // A step to a line reads well in a diff.
  const { steps, ...head } = recipe;
  const lines = steps.map((step) => `    ${JSON.stringify(step, null, 1).replace(/\n */g, " ")}`).join(",\n");
  try {
    mkdirSync(dirname(path), { recursive: true });
    if (replaced) writeAtomically(`${path}.bak`, readFileSync(path), 0o644);
    writeAtomically(path, `${JSON.stringify(head, null, 2).slice(0, -2)},\n  "steps": [\n${lines}\n  ]\n}\n`, 0o644);
  } catch (cause) {
    throw new Problem("bad-file", `the test could not be saved: ${quote(messageOf(cause))}`, {
      next: "Give a path in the workspace.",
      cause,
    });
  }
  return { replaced };
}
