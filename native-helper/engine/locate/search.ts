/** Looks for a target wherever it could be now: in the tree, beyond the view, and in what the app only draws. */

import type { Target } from "../../../src/protocol/target.ts";
import type { Seek } from "../../drivers/driver.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { drawnParts } from "../pixels/ocr/drawn.ts";
import { addDrawnNodes, addOcrNodes } from "../pixels/ocr/nodes.ts";
import { parseKey, readsAs } from "../pixels/ocr/text.ts";
import { inWindow } from "../pixels/screenshot/points.ts";
import { type AppSnapshot, searchOrder, type TreeNode } from "../tree/app-snapshot.ts";
import { type ReadOptions, readApp } from "../tree/read.ts";
import { matchSteps, matchTarget, type Preference, seekFor } from "./match.ts";

export type SearchOptions = ReadOptions & {
  prefer?: Preference;
  /** A snapshot of a moment ago, which serves as the first reading if it was read to reach this target too. */
  recent?: AppSnapshot;
  /** The target will be pressed, so the label that is drawn at a point must be read for the gate to judge. */
  presses?: boolean;
  /** A window that is only drawn must be read. If its pixels cannot be had, the search throws. */
  exhaustive?: boolean;
};

export interface SearchResult {
  snapshot: AppSnapshot;
  matches: TreeNode[];
}

/** All matches in the likeliest window that has any. */
function matchesIn(
  admitted: AdmittedWindow,
  snapshot: AppSnapshot,
  target: Target,
  context: CallContext,
  prefer?: Preference,
): TreeNode[] {
  for (const tree of searchOrder(admitted, snapshot)) {
    const nodes = matchTarget(target, tree, context.refs, prefer);
    if (nodes.length > 0) return nodes.map((node) => ({ node, tree }));
  }
  return [];
}

/** Asks the user about a withheld frame that the target leads to or through. Resolves to whether there was one. */
async function admitFrames(
  admitted: AdmittedWindow,
  snapshot: AppSnapshot,
  target: Target,
  context: CallContext,
): Promise<boolean> {
  for (const tree of searchOrder(admitted, snapshot).filter(({ withheld }) => withheld.size > 0)) {
    const reached =
      target.kind === "path"
        ? target.steps.flatMap((_, index) => matchSteps(target.steps.slice(0, index + 1), tree, context.refs))
        : matchTarget(target, tree, context.refs);
    const url = reached.map((node) => tree.withheld.get(node)).find((each) => each !== undefined);
    if (url === undefined) continue;
    await context.approve(
      { kind: "access", app: admitted.app, shown: url, action: "work in a frame of the page" },
      context.call,
    );
    return true;
  }
  return false;
}

/** Reads pixels, if the target could be in them, and returns the matches then. */
async function searchPixels(
  admitted: AdmittedWindow,
  snapshot: AppSnapshot,
  target: Target,
  exhaustive: boolean,
  context: CallContext,
): Promise<TreeNode[]> {
  const [step, ...outer] = target.kind === "path" ? [...target.steps].reverse() : [];
  const entry = context.refs.lookup(step?.ref ?? "");
  const reach = parseKey(entry?.key ?? "")?.reach;
  const trees = searchOrder(admitted, snapshot).filter(({ window }) => !reach || window.id === entry?.window);
  if (!reach && step?.name === undefined && step?.role !== "text" && !(target.kind === "path" && target.literal))
    return [];
  for (const tree of trees) {
    if (reach === "all" || (reach && drawnParts(tree).length === 0))
      await addOcrNodes(tree, { parts: [tree.root], reach }, context);
    else await addDrawnNodes(tree, context, exhaustive && tree.window.id === admitted.handle.window.id);
  }
  const matches = matchesIn(admitted, snapshot, target, context);
  const { name, role = "text", nth } = step ?? {};
  if (matches.length > 0 || name === undefined || role !== "text" || nth || outer.length > 0) return matches;
  return trees.flatMap((tree) =>
    [...tree.nodes()].filter((node) => node.fromPixels && readsAs(node.name, name)).map((node) => ({ node, tree })),
  );
}

function reaches(done: Seek = {}, wanted: Seek): boolean {
  return Object.entries(wanted).every(([name, value]) => {
    const had = done[name as keyof Seek];
    return Array.isArray(value) ? value.every((each) => Array.isArray(had) && had.includes(each)) : value === undefined;
  });
}

/** What one reading must reach to serve all of these targets, as far as they go by names, roles and refs. */
export function seekForAll(targets: Target[], context: CallContext): Seek {
  const seeks = targets.map((target) => seekFor(target, context.refs));
  const all = (name: "texts" | "roles" | "keys"): string[] | undefined =>
    seeks.some((seek) => seek[name]) ? seeks.flatMap((seek) => seek[name] ?? []) : undefined;
  return { texts: all("texts"), roles: all("roles"), keys: all("keys") };
}

/** Reads until the target has been looked for everywhere that it could be, and returns all of its matches. */
export async function search(
  admitted: AdmittedWindow,
  given: Target,
  options: SearchOptions,
  context: CallContext,
): Promise<SearchResult> {
  const target = given.kind === "point" ? inWindow(given, admitted, context) : given;
  const { prefer, recent, presses: _, exhaustive = false, ...request } = options;
  const seek: Seek = { ...seekFor(target, context.refs), ...request.seek };
  let snapshot = recent && reaches(recent.seek, seek) ? recent : await readApp(admitted, { ...request, seek }, context);
  if (await admitFrames(admitted, snapshot, target, context))
    return search(admitted, target, { ...options, after: snapshot, recent: undefined }, context);
  let matches = matchesIn(admitted, snapshot, target, context, prefer);
  const cut = snapshot.trees.some((tree) => [...tree.nodes()].some((node) => node.more ?? node.rows));
  if (
    matches.length === 0 &&
    !seek.thorough &&
    target.kind === "path" &&
    (cut || !request.fresh) &&
    !admitted.handle.driver.capabilities.readsWhole
  ) {
    snapshot = await readApp(admitted, { ...request, fresh: true, seek: { ...seek, thorough: true } }, context);
    matches = matchesIn(admitted, snapshot, target, context, prefer);
  }
  return {
    snapshot,
    matches: matches.length > 0 ? matches : await searchPixels(admitted, snapshot, target, exhaustive, context),
  };
}
