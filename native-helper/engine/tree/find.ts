/** The lines of a snapshot with `find`: what holds the text, and what is needed to understand it. */

import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { ROWS } from "../../../src/protocol/roles.ts";
import { fold } from "../../../src/protocol/text.ts";
import type { CallContext } from "../context.ts";
import { reaching, treeLines } from "./outline.ts";
import type { WindowTree } from "./window-tree.ts";

const SENTENCE_END = /[.!?。](\s|$)/;
const MOST_PARTS = 6;

/** A link splits the text that it is in, so a text comes with the links and words that finish its last sentence. */
function sentenceOf(hit: UiNode, tree: WindowTree): UiNode[] {
  const parts = [hit];
  if (hit.role !== "text" || SENTENCE_END.test(hit.name.slice(-1))) return parts;
  const siblings = tree.parent(hit)?.children ?? [];
  const [, block] = tree.anchors(hit);
  const start = siblings.indexOf(hit) + 1;
  for (const next of siblings.slice(start, start + MOST_PARTS)) {
    const goesOn = next.role === "link" || (next.role === "text" && parts.at(-1)?.role === "link");
    if (!goesOn || tree.anchors(next)[1] !== block) break;
    parts.push(next);
    if (next.role === "text" && SENTENCE_END.test(next.name)) break;
  }
  return parts;
}

export function* findLines(root: UiNode, tree: WindowTree, text: string, context: CallContext): Generator<string> {
  const holds = (each: string | undefined): boolean =>
    Boolean(each) && context.passwords.holds(each as string, text, (whole, part) => fold(whole).includes(fold(part)));
  const hits = [...walk(root)].filter((node) => [node.name, node.value, node.description, node.identifier].some(holds));
  // A hit comes with its whole row or item, since what is beside it is usually what was wanted.
  const around = hits.flatMap((hit) => tree.lineage(hit).find(({ role }) => ROWS.has(role)) ?? sentenceOf(hit, tree));
  const whole = new Set(
    around.flatMap((node) => (node === tree.root || node.role === "document" ? [] : [...walk(node)].slice(0, 30))),
  );
  const shown = reaching([root], tree, (node) => whole.has(node));
  yield* treeLines(root === tree.root ? root.children : [root], tree, context.refs, (node) => shown.has(node));
}
