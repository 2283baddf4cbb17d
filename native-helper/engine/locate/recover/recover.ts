/** Looks further for a target that is not simply there. All of it happens before any input is sent. */

import { Problem } from "../../../../src/protocol/errors.ts";
import { fallbackWindows } from "../../apps/fallback.ts";
import { type AdmittedWindow, frontOf } from "../../apps/windows.ts";
import type { CallContext } from "../../context.ts";
import { isDrawnMenu, isTreeless, rememberDrawn } from "../../pixels/ocr/drawn.ts";
import { addDrawnNodes } from "../../pixels/ocr/nodes.ts";
import { ownTree } from "../../tree/app-snapshot.ts";
import { couldBeDrawnIn } from "../../tree/fingerprint.ts";
import { nodeLine } from "../../tree/lines.ts";
import type { WindowTree } from "../../tree/window-tree.ts";
import { Locator } from "../locator.ts";
import type { SearchResult } from "../search.ts";
import { awaitArrival } from "./arrival.ts";
import { pageThrough } from "./paging.ts";
import { drawnInGap, matchDrawn, matchWord } from "./pixels.ts";

/** The same window by the desktop's other way, if there is one. */
export async function fallbackOf(admitted: AdmittedWindow, context: CallContext): Promise<AdmittedWindow | undefined> {
  const { desktop } = context.registry;
  const { window, driver } = admitted.handle;
  const handles = driver === desktop ? await fallbackWindows(admitted.app, desktop, context.call) : [];
  const named = handles.filter((handle) => handle.window.title === window.title);
  const handle = admitted.pinned
    ? named.length === 1
      ? named[0]
      : undefined
    : frontOf(named.length > 0 ? named : handles);
  return handle && context.access.shows(handle.window) ? { ...admitted, handle, handles } : undefined;
}

async function readGap(
  locator: Locator,
  tree: WindowTree | undefined,
  context: CallContext,
): Promise<SearchResult | undefined> {
  if (!tree) return matchDrawn(locator);
  rememberDrawn(tree);
  const look = await locator.look(context);
  return look.matches.length > 0 ? look : matchDrawn(locator);
}

/** An element that was the only one of its name, in surroundings that are still there, may now be drawn instead. */
async function nowDrawn(
  { admitted, snapshot, target }: Locator,
  context: CallContext,
): Promise<SearchResult | undefined> {
  const [step, another] = target.kind === "path" ? target.steps : [];
  const { role, name, item, window, fingerprint } = context.refs.lookup(step?.ref ?? "") ?? {};
  const tree = ownTree(admitted, snapshot);
  if (another || !name || item !== undefined || !tree || tree.window.id !== window || !fingerprint) return undefined;
  if (!couldBeDrawnIn(tree, fingerprint)) return undefined;
  const byName = new Locator(admitted, { kind: "path", steps: [{ role, name }] }, {});
  // One that the tree has under that name has been turned down already.
  if ((await byName.look(context)).matches.some(({ node }) => !node.fromPixels)) return undefined;
  return matchDrawn(byName) ?? readGap(byName, await drawnInGap(byName, context), context);
}

/** Waits for the target and reads the pixels, side by side. What the tree comes to hold counts for more than what is read from pixels. */
async function awaitOrRead(locator: Locator, context: CallContext): Promise<SearchResult | undefined> {
  const reading = context.call.child(context.call.remaining() / 2);
  try {
    const gap = drawnInGap(locator, { ...context, call: reading }).catch(() => undefined);
    const start = performance.now();
    const arrived = await awaitArrival(locator, context);
    if (arrived) {
      context.note(`healed: waited ${Math.round(performance.now() - start)} ms for the target to appear`);
      return arrived;
    }
    return await readGap(locator, await gap, context);
  } finally {
    reading.end();
  }
}

async function byFallback(locator: Locator, context: CallContext): Promise<SearchResult | undefined> {
  const tree = ownTree(locator.admitted, locator.snapshot);
  const admitted = tree && isTreeless(tree) ? await fallbackOf(locator.admitted, context) : undefined;
  const look = admitted && (await new Locator(admitted, locator.target, {}).look(context));
  return look?.matches.length ? look : undefined;
}

export async function recover(locator: Locator, context: CallContext): Promise<SearchResult | undefined> {
  const { target } = locator;
  const refs = target.kind === "path" ? target.steps.flatMap(({ ref }) => ref ?? []) : [];
  const entries = refs.map((ref) => context.refs.lookup(ref));
  if (entries.includes(undefined)) return undefined;
  // A read leaves the app as it is, and `check` is the verb that waits.
  if (!context.scrollList) return matchDrawn(locator) ?? byFallback(locator, context);
  // A row that was there has more likely been scrolled away than is yet to come.
  const steps = entries[0]?.item === undefined ? [awaitOrRead, pageThrough] : [pageThrough, awaitOrRead];
  let look = matchDrawn(locator) ?? (await matchWord(locator, context));
  for (const step of [...steps, nowDrawn, byFallback]) look ??= await step(locator, context);
  const tree = look ? undefined : ownTree(locator.admitted, locator.snapshot);
  const menu = look ? undefined : locator.snapshot.trees.find(isDrawnMenu);
  if (menu) {
    throw new Problem("covered", "an open menu or list is in front, and has no such item", {
      next: "Press escape first, or choose one of:",
      lines: menu.root.children.map((item) => nodeLine(item, menu, context.refs)),
    });
  }
  // The refusal says what is there now, drawn or not.
  if (tree) await addDrawnNodes(tree, context);
  return look;
}
