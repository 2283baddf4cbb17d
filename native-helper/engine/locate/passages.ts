/** Finds a target's words inside a longer text, such as a terminal's or a log's, which no target matches as a whole. */
import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { PAGE_HOLDERS } from "../../../src/protocol/roles.ts";
import type { Target } from "../../../src/protocol/target.ts";
import { clip } from "../../../src/protocol/text.ts";
import type { CallContext } from "../context.ts";
import type { TreeNode } from "../tree/app-snapshot.ts";
import type { WindowTree } from "../tree/window-tree.ts";
import { isControl, matchSteps } from "./match.ts";

/** Letters and digits of the scripts that put spaces between words. */
const WORD_PART = /[\p{N}\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}]/u;

const AROUND = 40;

export interface Passage extends TreeNode {
  /** The words, with what stands around them. */
  excerpt: string;
}

/** The words of a target that names a text, and not an element of some role. */
export function soughtWords(target: Target): string | undefined {
  const step = target.kind === "path" ? target.steps.at(-1) : undefined;
  return (step?.role ?? "text") === "text" && !step?.nth ? step?.name?.trim() || undefined : undefined;
}

/** Whole words in any case. A terminal breaks its lines anywhere, also inside a word. */
function patternOf(words: string): RegExp {
  const letters = [...words.normalize("NFKC").replace(/\s+/g, " ")];
  const edge = (letter: string | undefined, look: string): string =>
    WORD_PART.test(letter ?? "") ? `(${look}${WORD_PART.source})` : "";
  const body = letters.map((letter) => (letter === " " ? "\\s+" : `\\u{${letter.codePointAt(0)?.toString(16)}}`));
  const joined = body.reduce(
    (all, part, at) => all + (letters[at] === " " || letters[at - 1] === " " ? "" : "\\n?") + part,
  );
  return new RegExp(`${edge(letters[0], "?<!")}${joined}${edge(letters.at(-1), "?!")}`, "iu");
}

/** A control's name is a label, which is meant whole or not at all. A link splits the sentence that it is in. */
function textsOf(node: UiNode): string[] {
  const sentence = node.children.some(({ role }) => role === "link" || role === "code")
    ? node.children.flatMap(({ role, name }) => (["text", "link", "code"].includes(role) ? name : "|")).join(" ")
    : "";
  const hasText = node.children.some(({ role }) => role === "text");
  return [isControl(node) || PAGE_HOLDERS.has(node.role) ? "" : node.name, node.value ?? "", hasText ? sentence : ""];
}

/** With `linesOnly`, only texts of several lines are searched. */
export function findPassage(
  target: Target,
  trees: WindowTree[],
  linesOnly: boolean,
  { refs, passwords }: CallContext,
): Passage | undefined {
  const words = soughtWords(target);
  if (!words || target.kind !== "path") return undefined;
  const pattern = patternOf(words);
  const outer = target.steps.slice(0, -1);
  for (const tree of trees) {
    // The outer steps are matched as they are in front of `>`, where a bare name stands for its row or group.
    const nodes =
      outer.length === 0
        ? tree.nodes()
        : [
            ...matchSteps(outer, tree, refs).flatMap((node) => [...walk(node)]),
            ...matchSteps([...outer, {}], tree, refs),
          ];
    // The innermost first, since a container repeats its sentences.
    for (const node of [...nodes].reverse()) {
      for (const text of textsOf(node).filter((each) => !linesOnly || each.includes("\n"))) {
        const plain = text.normalize("NFKC");
        const at = plain.search(pattern);
        if (at < 0 || !passwords.holds(plain, words, (whole, sought) => patternOf(sought).test(whole))) continue;
        const start = Math.max(0, at - AROUND);
        return { node, tree, excerpt: (start > 0 ? "…" : "") + clip(plain.slice(start), words.length + 2 * AROUND) };
      }
    }
  }
  return undefined;
}
