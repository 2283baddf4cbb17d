/** The refusal for a target that is not there, from which an agent can plan again without another call. */

import { distance } from "fastest-levenshtein";
import { Problem } from "../../../../src/protocol/errors.ts";
import { fold, mention, quote } from "../../../../src/protocol/text.ts";
import type { CallContext } from "../../context.ts";
import { searchOrder } from "../../tree/app-snapshot.ts";
import { candidateLine, label } from "../../tree/lines.ts";
import { treeLines } from "../../tree/outline.ts";
import type { Locator } from "../locator.ts";
import { isControl } from "../match.ts";

export const CANDIDATES = 8;
const STATE_LINES = 25;
const STATE_SIZE = 1_200;

/** The elements whose names come closest to what was asked for. They are only ever suggested. */
function nearest({ admitted, snapshot, target }: Locator, context: CallContext): string[] {
  const step = target.kind === "path" ? target.steps.at(-1) : undefined;
  const name = target.kind === "menu" ? target.path.at(-1) : (step?.name ?? context.refs.lookup(step?.ref ?? "")?.name);
  const wanted = fold(name ?? "");
  const scored = searchOrder(admitted, snapshot).flatMap((tree) =>
    [...tree.nodes()].flatMap((node) => {
      const text = fold((node.name || node.description || "").slice(0, 200));
      const partial = text.length > 1 && wanted.length > 1 && (text.includes(wanted) || wanted.includes(text));
      const far =
        text === wanted ? 0 : partial ? 0.3 : distance(text, wanted) / Math.max(text.length, wanted.length, 1);
      const score = tree.withheld.has(node) ? 0 : far + (isControl(node) ? 0 : 0.1);
      const fits = wanted || tree.withheld.has(node) ? score <= 0.55 : node.role === step?.role;
      return node !== tree.root && fits ? [{ node, tree, score }] : [];
    }),
  );
  return scored
    .sort((a, b) => a.score - b.score)
    .slice(0, CANDIDATES)
    .map(({ node, tree }) => candidateLine(node, tree, context.refs));
}

/** The start of what a person would be looking at. */
function state({ admitted, snapshot }: Locator, context: CallContext): string[] {
  const [tree] = searchOrder(admitted, snapshot);
  if (!tree) return [];
  const top = tree.modal() ?? tree.root;
  const lines = [`now ${label(top)} shows:`];
  let size = 0;
  for (const line of treeLines(top.children, tree, context.refs, (node) => !node.offscreen, { depth: 1 })) {
    size += line.length;
    if (lines.length > STATE_LINES || size > STATE_SIZE) return [...lines, "  (and more)"];
    lines.push(line);
  }
  return lines.length > 1 ? lines : [];
}

/** A refusal's lines up to that, for a reply that goes on to show all of it. */
export function withoutState(lines: string[]): string[] {
  const start = lines.findIndex((line) => /^ *now .* shows:$/.test(line));
  return start === -1 ? lines : lines.slice(0, start);
}

export function missing(locator: Locator, written: string, context: CallContext): Problem {
  const { admitted, target } = locator;
  const near = nearest(locator, context);
  const details = {
    next: near.length > 0 ? "Take a new snapshot, or use one of:" : "Take a new snapshot.",
    lines: [...near, ...state(locator, context)],
  };
  const ref = target.kind === "path" && target.steps.length === 1 ? target.steps[0]?.ref : undefined;
  return ref
    ? new Problem("stale", `${ref} is no longer in ${mention(admitted.app.name)}`, details)
    : new Problem("not-found", `nothing in ${mention(admitted.app.name)} matches ${quote(written)}`, details);
}
