/** The `recipe` verb with a `path`: saves and runs a test in the user's own folder. */

import { basename } from "node:path";
import { Problem } from "../../src/protocol/errors.ts";
import type { Outcome } from "../../src/protocol/result.ts";
import { plural, quote } from "../../src/protocol/text.ts";
import type { Args } from "../../src/protocol/verbs.ts";
import type { CallContext } from "../engine/context.ts";
import type { Library } from "./library.ts";
import { parseRange } from "./range.ts";
import { compose } from "./record/compose.ts";
import type { Entry, History } from "./record/history.ts";
import { asTest, readTest, testPath, writeTest } from "./store/test-file.ts";

/** A test begins where its programs were last started, since what came before was done to other copies. */
function stepsToSave(history: History, range: string | undefined, { session }: CallContext): Entry[] {
  const count = history.count(session);
  const own = history.entries().filter((each) => each.session === session);
  const starts = own
    .filter(({ number, recorded }) => number > count.saved && recorded.args.command && recorded.status !== "failed")
    .map(({ number, recorded: { args } }) => [JSON.stringify([args.command, args.cwd]), number] as const);
  const usual = starts.length > 0 ? Math.min(...new Map(starts).values()) : count.saved + 1;
  const [first, last] = range === undefined ? [usual, count.last] : parseRange(range, count.last);
  const entries = own.filter(({ number }) => number >= first && number <= last);
  if (entries.length >= last - first + 1) return entries;
  throw new Problem("stale", "the oldest of those steps are no longer known", {
    next: "See recipe list, and give a range.",
  });
}

async function save(
  path: string,
  args: Args<"recipe">,
  params: Record<string, string>,
  history: History,
  context: CallContext,
): Promise<Outcome> {
  const entries = stepsToSave(history, args.range, context);
  const naming = { name: basename(path), description: args.description, params };
  const composed = compose(
    entries.map(({ recorded }) => recorded),
    naming,
    context.passwords.all(),
  );
  const { recipe, notes } = asTest(composed.recipe, path);
  const covers = "saving this test again";
  await context.approve(
    { kind: "file", action: "save a test", detail: path, key: path, covers, paths: [path] },
    context.call,
  );
  const { replaced } = writeTest(path, recipe);
  const count = history.count(context.session);
  count.saved = Math.max(count.saved, entries.at(-1)?.number ?? 0);
  return {
    status: "ok",
    summary: `saved ${plural(recipe.steps.length, "step")} as the test ${quote(path)}, which deskhand test runs`,
    evidence: [
      `from this session's steps ${entries[0]?.number}-${entries.at(-1)?.number}`,
      ...[...composed.leftOut].map(
        ([at, why]) => `left out, since ${why}: ${entries[at]?.number}. ${entries[at]?.recorded.verb}`,
      ),
      ...notes,
      ...(replaced ? ["it replaces a file of that name, which is kept beside it as a .bak file"] : []),
    ],
    data: { path },
  };
}

export function handleTest(
  written: string,
  args: Args<"recipe">,
  { history, runs }: Library,
  context: CallContext,
): Promise<Outcome> {
  const path = testPath(written, context.access);
  const params = Object.fromEntries(Object.entries(args.params ?? {}).map(([name, value]) => [name, String(value)]));
  if (args.action === "save") return save(path, args, params, history, context);
  if (args.action === "run" || args.action === "resume") return runs.start(readTest(path), args, params, context);
  throw new Problem("bad-arguments", "path goes with save, run and resume", { next: "Leave it out." });
}
