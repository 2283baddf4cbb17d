/** Names an element of the window on show, and finds the one at a point, by the same reads as an agent's calls. */

import { Problem } from "../../src/protocol/errors.ts";
import type { Targets } from "../../src/protocol/inspector.ts";
import { type Point, walk } from "../../src/protocol/node.ts";
import { formatSteps, parseTarget } from "../../src/protocol/target.ts";
import type { AdmittedWindow, WindowHandle } from "../engine/apps/windows.ts";
import type { CallContext } from "../engine/context.ts";
import { search } from "../engine/locate/search.ts";
import { findByKey, type TreeNode } from "../engine/tree/app-snapshot.ts";
import { readTree } from "../engine/tree/read.ts";
import type { WindowTree } from "../engine/tree/window-tree.ts";
import { durableTarget } from "../recipes/record/durable.ts";

/** A search brings namesakes to light that were out of view, and the target made from that may bring more. */
const ATTEMPTS = 3;

/** A target without a ref that a search of the whole window has led to this element alone. */
async function provenTarget(
  start: TreeNode,
  admitted: AdmittedWindow,
  context: CallContext,
): Promise<string | undefined> {
  const { key } = start.node;
  let located: TreeNode | undefined = start;
  for (let attempt = 0; located && attempt < ATTEMPTS; attempt++) {
    const target = durableTarget(located, undefined, context.refs);
    if (!target || admitted.handle.driver.capabilities.readsWhole) return target;
    const { matches, snapshot } = await search(admitted, parseTarget(target), {}, context);
    if (matches.length === 1 && matches[0]?.node.key === key) return target;
    located = findByKey(snapshot, key);
  }
  return undefined;
}

export async function targetsOf(key: string, tree: WindowTree | undefined, context: CallContext): Promise<Targets> {
  const node = tree?.get(key);
  if (!tree || !node) throw new Problem("stale", "that element has gone");
  const { app, id, title } = tree.window;
  const ref = context.refs.of(node, tree);
  const handles = await context.registry.handles(app, context.call);
  const durable = await provenTarget({ node, tree }, { app, handle: tree, handles, pinned: true }, context);
  const parsed = durable === undefined ? undefined : parseTarget(durable);
  const byName = parsed?.kind === "path" && !parsed.steps.some(({ nth }) => nth);
  const others = handles.filter((each) => each.driver === tree.driver && each.window.id !== id);
  // A name may mean another element in another window, and a position may come to. A ref knows its window.
  const target =
    durable && byName && others.length === 0
      ? durable
      : `${formatSteps([{ role: node.role, name: node.name.slice(0, 80) }])} ${ref}`;
  const window = title && !others.some((each) => each.window.title === title) ? title : id;
  return { target, ref, lasting: durable === undefined ? undefined : { app: app.id, window, target: durable } };
}

export async function keysUnder(
  point: Point,
  handle: WindowHandle | undefined,
  context: CallContext,
): Promise<string[]> {
  if (!handle || handle.driver.capabilities.readsWhole) return [];
  const tree = await readTree(handle, { seek: { point } }, context);
  const hit = [...tree.nodes()].findLast((node) => node.hit);
  return hit ? [...tree.lineage(hit), ...walk(hit)].map(({ key }) => key) : [];
}
