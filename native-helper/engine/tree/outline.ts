import { LIMITS } from "../../../src/protocol/limits.ts";
import { type UiNode, walk } from "../../../src/protocol/node.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { TABLES } from "../../../src/protocol/roles.ts";
import { quote } from "../../../src/protocol/text.ts";
import { sheetRows } from "./cells.ts";
import { childrenToShow } from "./clutter.ts";
import { isFlatRow, nodeLine, rowLine } from "./lines.ts";
import type { Refs } from "./refs.ts";
import type { WindowTree } from "./window-tree.ts";

const MAX_INDENT = 12;
const CHUNK = 2_000;

/** Those of `roots` and their descendants that pass `test`, with everything on the way to them. */
export function reaching(roots: UiNode[], tree: WindowTree, test: (node: UiNode) => boolean): Set<UiNode> {
  const shown = new Set<UiNode>();
  for (const node of roots.flatMap((root) => [...walk(root)])) {
    if (!test(node)) continue;
    for (let each: UiNode | undefined = node; each && !shown.has(each); each = tree.parent(each)) shown.add(each);
  }
  return shown;
}

export interface Layout {
  depth?: number;
  /** Puts a line of its own in place of some siblings. */
  condense?(siblings: UiNode[]): Iterable<UiNode | string>;
}

/** Lines are made as they are asked for, so that a page costs what it shows and hands out no more refs. */
export function* treeLines(
  nodes: UiNode[],
  tree: WindowTree,
  refs: Refs,
  shown: (node: UiNode) => boolean,
  { depth = 0, condense }: Layout = {},
): Generator<string> {
  const indent = "  ".repeat(Math.min(depth, MAX_INDENT));
  const siblings = nodes.filter((node) => shown(node) && node.role !== "scrollbar");
  for (const node of condense?.(siblings) ?? siblings) {
    if (typeof node === "string") yield indent + node;
    else if (isFlatRow(node)) yield indent + rowLine(node, tree, refs);
    else {
      yield indent + nodeLine(node, tree, refs);
      yield* treeLines(childrenToShow(node, shown), tree, refs, shown, { depth: depth + 1, condense });
    }
  }
}

function* quotedLines(text: string): Generator<string> {
  for (const line of text.split(/\r?\n/)) {
    for (const [chunk] of line.matchAll(new RegExp(`[^]{1,${CHUNK}}|^$`, "gu"))) yield quote(chunk, LIMITS.text);
  }
}

function cellsOf(row: UiNode): string {
  const text = (node: UiNode): string => node.name || node.value || node.children.map(text).filter(Boolean).join(" ");
  return (row.children.length > 0 ? row.children : [row]).map((cell) => quote(text(cell), CHUNK)).join(" | ");
}

/** Everything that can be read, whole, with no roles or refs. */
export function* textLines(nodes: UiNode[]): Generator<string> {
  for (const node of nodes) {
    if (node.role === "scrollbar") continue;
    if (isFlatRow(node)) {
      yield cellsOf(node);
      continue;
    }
    const spelledOut =
      node.children.length > 0 &&
      node.children
        .map(({ name }) => name)
        .join(" ")
        .includes(node.name);
    if (node.name && !spelledOut) yield* quotedLines(node.name);
    if (node.value && node.value !== node.name) yield* quotedLines(node.value);
    yield* textLines(node.children);
  }
}

export function* sourceLines(html: string): Generator<string> {
  yield* quotedLines(html);
}

export function* tableLines(root: UiNode, tree: WindowTree, refs: Refs): Generator<string> {
  for (const node of walk(root)) {
    if (TABLES.has(node.role)) {
      yield nodeLine(node, tree, refs);
      for (const row of sheetRows(node)) yield row.map((text) => quote(text, CHUNK)).join(" | ");
    } else if (node.role === "row") yield cellsOf(node);
  }
}

/** Stands between lines to say that what follows starts a page, unless this one is still mostly empty. */
export const SOFT_BREAK = "out of view:";
/** After this many characters of what is in view, the rest begins a new page. */
export const FULL_VIEW = LIMITS.page * 0.4;

/** One page of lines, counted from 1, and whether any follow it. */
export function paginate(lines: Iterable<string>, page: number): { lines: string[]; more: boolean } {
  let current: string[] = [];
  let size = 0;
  let number = 1;
  for (const line of lines) {
    if (size > 0 && size + line.length > (line === SOFT_BREAK ? FULL_VIEW : LIMITS.page)) {
      if (number++ === page) return { lines: current, more: true };
      current = [];
      size = 0;
    }
    current.push(line);
    size += line.length + 1;
  }
  return { lines: number === page ? current : [], more: false };
}

/** Text that is no tree, such as a script's result, as an outcome shows it. */
export function textOutcome(text: string): Pick<Outcome, "data" | "next"> {
  const { lines, more } = paginate(sourceLines(text), 1);
  return { data: { lines, text }, next: more ? "Only the start is shown." : undefined };
}
