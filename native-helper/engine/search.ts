/** Looks for a target wherever it could be now: in the tree, beyond the view, and in what the app only draws. */

import type { Target } from "../../src/protocol/target.ts";
import type { Seek } from "../drivers/driver.ts";
import { matchSteps, matchTarget, type Preference, seekFor } from "./match.ts";
import { natureOf } from "./nature.ts";
import { type Located, readScene, type Scene, type SceneOptions, searchOrder } from "./scene.ts";
import type { Scope } from "./scope.ts";
import { drawnParts } from "./sight/drawn.ts";
import { graftDrawn, graftText } from "./sight/graft.ts";
import { inWindow } from "./sight/points.ts";
import { parseKey, readsAs } from "./sight/text.ts";
import type { Site } from "./site.ts";

export type SearchOptions = SceneOptions & {
  prefer?: Preference;
  /** A scene of a moment ago, which serves as the first reading if it was read to reach this target too. */
  recent?: Scene;
};

export interface Look {
  scene: Scene;
  matches: Located[];
}

/** All matches in the likeliest window that has any. */
function matchesIn(site: Site, scene: Scene, target: Target, scope: Scope, prefer?: Preference): Located[] {
  for (const view of searchOrder(site, scene)) {
    const nodes = matchTarget(target, view, scope.refs, prefer);
    if (nodes.length > 0) return nodes.map((node) => ({ node, view }));
  }
  return [];
}

/** Asks the user about a withheld frame that the target leads to or through. Resolves to whether there was one. */
async function admitFrames(site: Site, scene: Scene, target: Target, scope: Scope): Promise<boolean> {
  for (const view of searchOrder(site, scene).filter(({ withheld }) => withheld.size > 0)) {
    const reached =
      target.kind === "path"
        ? target.steps.flatMap((_, index) => matchSteps(target.steps.slice(0, index + 1), view, scope.refs))
        : matchTarget(target, view, scope.refs);
    const url = reached.map((node) => view.withheld.get(node)).find((each) => each !== undefined);
    if (url === undefined) continue;
    await scope.gate.admit(scope.session, site.app, url, "work in a frame of the page", scope.call);
    return true;
  }
  return false;
}

/** Reads pixels, if the target could be in them, and returns the matches then. */
async function searchPixels(site: Site, scene: Scene, target: Target, scope: Scope): Promise<Located[]> {
  const [step, ...outer] = target.kind === "path" ? [...target.steps].reverse() : [];
  const entry = scope.refs.lookup(step?.ref ?? "");
  const reach = parseKey(entry?.key ?? "")?.reach;
  const views = searchOrder(site, scene).filter(({ window }) => !reach || window.id === entry?.window);
  if (!reach && step?.name === undefined && step?.role !== "text" && !(target.kind === "path" && target.literal))
    return [];
  for (const view of views) {
    if (reach === "all" || (reach && drawnParts(view).length === 0))
      await graftText(view, { parts: [view.root], reach }, scope);
    else await graftDrawn(view, scope, scope.trail.verb === "check" && view.window.id === site.place.window.id);
  }
  const matches = matchesIn(site, scene, target, scope);
  const { name, role = "text", nth } = step ?? {};
  if (matches.length > 0 || name === undefined || role !== "text" || nth || outer.length > 0) return matches;
  return views.flatMap((view) =>
    [...view.nodes()].filter((node) => node.fromPixels && readsAs(node.name, name)).map((node) => ({ node, view })),
  );
}

function reaches(done: Seek = {}, wanted: Seek): boolean {
  return Object.entries(wanted).every(([name, value]) => {
    const had = done[name as keyof Seek];
    return Array.isArray(value) ? value.every((each) => Array.isArray(had) && had.includes(each)) : value === undefined;
  });
}

/** What one reading must reach to serve all of these targets, as far as they go by names, roles and refs. */
export function seekForAll(targets: Target[], scope: Scope): Seek {
  const seeks = targets.map((target) => seekFor(target, scope.refs));
  const all = (name: "texts" | "roles" | "keys"): string[] | undefined =>
    seeks.some((seek) => seek[name]) ? seeks.flatMap((seek) => seek[name] ?? []) : undefined;
  return { texts: all("texts"), roles: all("roles"), keys: all("keys") };
}

/** Reads until the target has been looked for everywhere that it could be, and returns all of its matches. */
export async function search(site: Site, given: Target, options: SearchOptions, scope: Scope): Promise<Look> {
  const target = given.kind === "point" ? inWindow(given, site, scope) : given;
  const { prefer, recent, ...request } = options;
  const seek: Seek = { ...seekFor(target, scope.refs), ...request.seek };
  let scene = recent && reaches(recent.seek, seek) ? recent : await readScene(site, { ...request, seek }, scope);
  if (await admitFrames(site, scene, target, scope))
    return search(site, target, { ...options, after: scene, recent: undefined }, scope);
  let matches = matchesIn(site, scene, target, scope, prefer);
  const cut = scene.views.some((view) => [...view.nodes()].some((node) => node.more ?? node.rows));
  if (
    matches.length === 0 &&
    !seek.thorough &&
    target.kind === "path" &&
    (cut || !request.fresh) &&
    !natureOf(site.place.window).readWhole
  ) {
    scene = await readScene(site, { ...request, fresh: true, seek: { ...seek, thorough: true } }, scope);
    matches = matchesIn(site, scene, target, scope, prefer);
  }
  return { scene, matches: matches.length > 0 ? matches : await searchPixels(site, scene, target, scope) };
}
