import { Problem } from "../../../src/protocol/errors.ts";
import type { Point, UiNode } from "../../../src/protocol/node.ts";
import { parseTarget, type Target } from "../../../src/protocol/target.ts";
import { plural, quote } from "../../../src/protocol/text.ts";
import type { Aim } from "../../drivers/driver.ts";
import { looksDestructive } from "../../gate/destructive/labels.ts";
import { isBroken } from "../apps/fallback.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { textAt } from "../pixels/ocr/nodes.ts";
import { inWindow, requireUnchanged } from "../pixels/screenshot/points.ts";
import { type AppSnapshot, ownTree, type TreeNode } from "../tree/app-snapshot.ts";
import { candidateLine, label } from "../tree/lines.ts";
import { readApp, readAppOrSkip } from "../tree/read.ts";
import { isRelabelled } from "../tree/refs.ts";
import type { WindowTree } from "../tree/window-tree.ts";
import { Locator } from "./locator.ts";
import { isControl, isUsable } from "./match.ts";
import { isGuess, noteDrawn, takesPointer } from "./recover/pixels.ts";
import { fallbackOf, recover } from "./recover/recover.ts";
import { CANDIDATES, missing } from "./recover/refusal.ts";
import { type SearchOptions, type SearchResult, search } from "./search.ts";

/** What a target stands for now. A point has a node only if the app says what lies under it. */
export interface ResolvedTarget {
  snapshot: AppSnapshot;
  tree: WindowTree;
  node?: UiNode;
  point?: Point;
  /** The target as the caller wrote it. */
  written?: string;
}

/** A target that is an element, and not a bare point. */
export type ResolvedElement = ResolvedTarget & { node: UiNode };

export function aimOf({ node, point }: ResolvedTarget): Aim {
  return node ? { node, point } : { point: point as Point };
}

/** Of several matches, those that a person could mean: not the ones behind a dialog, nor those in a closed menu. */
function reachable(matches: TreeNode[]): TreeNode[] {
  const modal = matches[0]?.tree.modal();
  const inside = matches.filter(({ node, tree }) => modal && tree.lineage(node).includes(modal));
  const pool = inside.length > 0 ? inside : matches;
  const open = pool.filter(({ node }) => !(node.offscreen && /^(?:menuitem|option)/.test(node.role)));
  const usable = open.length > 0 ? open : pool;
  // A combobox's open list bears its name.
  const dropped = usable.some(({ node }) => node.role === "combobox" && node.expanded);
  return dropped ? usable.filter(({ node }) => node.role !== "listbox") : usable;
}

/** A nameless box under a point stands for its only text, or else for what it is in. */
function meaningful(hit: UiNode, tree: WindowTree): UiNode | undefined {
  const isBox = (node: UiNode): boolean => node.role === "generic" && !node.name && !isUsable(node);
  const [only, another] = hit.children;
  if (isBox(hit) && only?.role === "text" && !another) return only;
  return tree.lineage(hit).find((node) => !isBox(node) && node !== tree.root);
}

async function resolvePoint(
  admitted: AdmittedWindow,
  given: Target & { kind: "point" },
  options: SearchOptions,
  context: CallContext,
): Promise<ResolvedTarget> {
  const { point } = inWindow(given, admitted, context);
  const { snapshot, matches } = await search(admitted, given, { ...options, orBlind: true }, context);
  const tree = ownTree(admitted, snapshot);
  if (!tree) throw new Problem("no-window", "the window has closed");
  const size = tree.root.bounds ?? tree.window.bounds;
  if (point.x < 0 || point.y < 0 || (size && (point.x >= size.width || point.y >= size.height))) {
    throw new Problem("bad-arguments", `the point ${point.x},${point.y} is outside the window`, {
      next: "Give a point inside it.",
    });
  }
  await requireUnchanged(given, tree, context);
  const hit = matches.findLast((match) => match.tree === tree)?.node;
  const node = hit && meaningful(hit, tree);
  const drawn = options.presses ? await textAt(point, node, tree, context) : undefined;
  return { snapshot, tree, node: drawn ?? node, point };
}

/** The first look, which for an app whose accessibility is broken is by the desktop's other way. */
async function begin(
  admitted: AdmittedWindow,
  target: Target,
  options: SearchOptions,
  context: CallContext,
): Promise<[Locator, SearchResult]> {
  try {
    const locator = new Locator(admitted, target, options);
    return [locator, await locator.look(context)];
  } catch (error) {
    const fallback = isBroken(error) ? await fallbackOf(admitted, context) : undefined;
    if (!fallback) throw error;
    return begin(fallback, target, { ...options, after: undefined }, context);
  }
}

async function resolveElement(
  admitted: AdmittedWindow,
  written: string,
  target: Target,
  options: SearchOptions,
  context: CallContext,
): Promise<ResolvedTarget> {
  const forInput = context.scrollList !== undefined;
  const [locator, plain] = await begin(admitted, target, options, context);
  const look = plain.matches.length > 0 ? plain : await recover(locator, context);
  const [first, ...others] = reachable(look?.matches ?? []);
  if (!look || !first) throw missing(locator, written, context);
  const lines = (): string[] =>
    [first, ...others]
      .slice(0, CANDIDATES)
      .map(({ node, tree }) => candidateLine(node, tree, context.refs) + (node.offscreen ? " (out of view)" : ""));
  if (others.length > 0) {
    throw new Problem("ambiguous", `${plural(others.length + 1, "element")} match ${quote(written)}`, {
      next: "Use one of:",
      lines: lines(),
    });
  }
  const shown = target.kind === "path" ? context.refs.lookup(target.steps.at(-1)?.ref ?? "") : undefined;
  if (forInput && shown?.key === first.node.key && isRelabelled(first.node, shown)) {
    throw new Problem("stale", `${shown.ref} was ${shown.role} ${quote(shown.name)}, and has been relabelled`, {
      next: "Take a new snapshot, or if this is meant use:",
      lines: lines(),
    });
  }
  if (forInput && !(await takesPointer(first, context))) {
    throw new Problem("not-found", `the page shows ${label(first.node)}, but it is inert or covered`, {
      next: "Close what is in front of it, or do what enables it.",
    });
  }
  if (forInput && isGuess(first, target, context.refs)) {
    if (looksDestructive(first.node)) {
      throw new Problem(
        "not-found",
        `only pixels suggest that ${label(first.node)} is meant, and it looks destructive`,
        {
          next: "If it is the one, give its ref:",
          lines: lines(),
        },
      );
    }
    noteDrawn(first, context);
  }
  const { name, capabilities } = first.tree.driver;
  if (capabilities.fallback) context.note(`healed: accessibility is not working for this app, so ${name} was used`);
  return { snapshot: look.snapshot, ...first };
}

/** The one live element that a target means, or a refusal that lists the candidates. */
export async function resolve(
  admitted: AdmittedWindow,
  written: string,
  options: SearchOptions,
  context: CallContext,
): Promise<ResolvedTarget> {
  const target = parseTarget(written);
  const found = await (target.kind === "point"
    ? resolvePoint(admitted, target, options, context)
    : resolveElement(admitted, written, target, options, context));
  return { ...found, written };
}

/** For a verb that works on a control, so that a bare point will not do. */
export async function resolveControl(
  admitted: AdmittedWindow,
  target: string,
  options: SearchOptions,
  context: CallContext,
): Promise<ResolvedElement> {
  const found = await resolve(admitted, target, { prefer: isControl, ...options }, context);
  if (!found.node) throw new Problem("not-found", "the app reports no element at that point", { next: "Use click." });
  return { ...found, node: found.node };
}

/** The window itself, for input that has no target. With `frameOnly` its content need not answer. */
export async function wholeWindow(
  admitted: AdmittedWindow,
  { after, frameOnly }: { after?: AppSnapshot; frameOnly?: boolean },
  context: CallContext,
): Promise<ResolvedTarget> {
  const snapshot = await (frameOnly
    ? readAppOrSkip(admitted, after, context)
    : readApp(admitted, { after, orBlind: true }, context));
  const tree = ownTree(admitted, snapshot);
  if (!tree) throw new Problem("no-window", "the window has closed or shows something else", { next: "Try again." });
  return { snapshot, tree };
}

export function nameOf({ node, point }: ResolvedTarget): string {
  const at = point && `${Math.round(point.x)},${Math.round(point.y)}`;
  return node && at ? `${label(node)} at ${at}` : node ? label(node) : `the point ${at}`;
}

/** The target if there is one, and otherwise the window itself. */
export function resolveOrWindow(
  admitted: AdmittedWindow,
  target: string | undefined,
  options: SearchOptions,
  context: CallContext,
): Promise<ResolvedTarget> {
  return target === undefined
    ? wholeWindow(admitted, options, context)
    : resolve(admitted, target, { prefer: isControl, ...options }, context);
}
