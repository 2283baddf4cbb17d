import { Problem } from "../../src/protocol/errors.ts";
import type { Point, UiNode } from "../../src/protocol/node.ts";
import { parseTarget, type Target } from "../../src/protocol/target.ts";
import { plural, quote } from "../../src/protocol/text.ts";
import type { Aim } from "../drivers/driver.ts";
import { looksDestructive } from "../gate/destructive.ts";
import { isBroken, isDetour } from "./heal/detour.ts";
import { detourSite, heal, isAction } from "./heal/heal.ts";
import { Hunt } from "./heal/hunt.ts";
import { isGuess, noteDrawn, takesPointer } from "./heal/pixels.ts";
import { CANDIDATES, missing } from "./heal/refusal.ts";
import { candidateLine, label } from "./lines.ts";
import { isControl } from "./match.ts";
import { type Located, ownView, type Scene } from "./scene.ts";
import type { Scope } from "./scope.ts";
import { type Look, type SearchOptions, search } from "./search.ts";
import { note, textAt } from "./sight/graft.ts";
import { inWindow, requireUnchanged } from "./sight/points.ts";
import type { Site } from "./site.ts";
import type { View } from "./view.ts";

/** What a target stands for now. A point has a node only if the app says what lies under it. */
export interface Found {
  scene: Scene;
  view: View;
  node?: UiNode;
  point?: Point;
}

export function aimOf({ node, point }: Found): Aim {
  return node ? { node, point } : { point: point as Point };
}

/** Of several matches, those that a person could mean: not the ones behind a dialog, nor those in a closed menu. */
function reachable(matches: Located[]): Located[] {
  const modal = matches[0]?.view.modal();
  const inside = matches.filter(({ node, view }) => modal && view.line(node).includes(modal));
  const pool = inside.length > 0 ? inside : matches;
  const open = pool.filter(({ node }) => !(node.offscreen && /^(?:menuitem|option)/.test(node.role)));
  const usable = open.length > 0 ? open : pool;
  // A combobox's open list bears its name.
  const dropped = usable.some(({ node }) => node.role === "combobox" && node.expanded);
  return dropped ? usable.filter(({ node }) => node.role !== "listbox") : usable;
}

/** A nameless box under a point stands for its only text, or else for what it is in. */
function meaningful(hit: UiNode, view: View): UiNode | undefined {
  const isBox = (node: UiNode): boolean => node.role === "generic" && !node.name && !node.editable;
  const [only, another] = hit.children;
  if (isBox(hit) && only?.role === "text" && !another) return only;
  return view.line(hit).find((node) => !isBox(node) && node !== view.root);
}

async function resolvePoint(
  site: Site,
  given: Target & { kind: "point" },
  options: SearchOptions,
  scope: Scope,
): Promise<Found> {
  const { point } = inWindow(given, site, scope);
  const { scene, matches } = await search(site, given, { ...options, orBlind: true }, scope);
  const view = ownView(site, scene);
  if (!view) throw new Problem("no-window", "the window has closed");
  const size = view.root.bounds ?? view.window.bounds;
  if (point.x < 0 || point.y < 0 || (size && (point.x >= size.width || point.y >= size.height))) {
    throw new Problem("bad-arguments", `the point ${point.x},${point.y} is outside the window`, {
      next: "Give a point inside it.",
    });
  }
  await requireUnchanged(given, view, scope);
  const hit = matches.findLast((match) => match.view === view)?.node;
  const node = hit && meaningful(hit, view);
  // Only a press needs to know what the text under it says, and typing at a drawn point begins with one.
  const drawn = ["click", "type"].includes(scope.trail.verb) ? await textAt(point, node, view, scope) : undefined;
  return { scene, view, node: drawn ?? node, point };
}

/** The first look, which for an app whose accessibility is broken is by the desktop's other way. */
async function begin(site: Site, target: Target, options: SearchOptions, scope: Scope): Promise<[Hunt, Look]> {
  try {
    const hunt = new Hunt(site, target, options);
    return [hunt, await hunt.look(scope)];
  } catch (error) {
    const detour = isBroken(error) ? await detourSite(site, scope) : undefined;
    if (!detour) throw error;
    return begin(detour, target, { ...options, after: undefined }, scope);
  }
}

async function resolveElement(
  site: Site,
  written: string,
  target: Target,
  options: SearchOptions,
  scope: Scope,
): Promise<Found> {
  const [hunt, plain] = await begin(site, target, options, scope);
  const look = plain.matches.length > 0 ? plain : await heal(hunt, scope);
  const [first, ...others] = reachable(look?.matches ?? []);
  if (!look || !first) throw missing(hunt, written, scope);
  const lines = (): string[] =>
    [first, ...others].slice(0, CANDIDATES).map(({ node, view }) => candidateLine(node, view, scope.refs));
  if (others.length > 0) {
    throw new Problem("ambiguous", `${plural(others.length + 1, "element")} match ${quote(written)}`, {
      next: "Use one of:",
      lines: lines(),
    });
  }
  if (isAction(scope) && !(await takesPointer(first, scope))) {
    throw new Problem("not-found", `the page shows ${label(first.node)}, but it is inert or covered`, {
      next: "Close what is in front of it, or do what enables it.",
    });
  }
  if (isAction(scope) && isGuess(first, target, scope.refs)) {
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
    noteDrawn(first, scope);
  }
  if (isDetour(first.view.driver))
    note("healed: accessibility is not working for this app, so System Events was used", scope);
  return { scene: look.scene, ...first };
}

/** Step 2: the one live element that a target means, or a refusal that lists the candidates. */
export async function resolve(site: Site, written: string, options: SearchOptions, scope: Scope): Promise<Found> {
  const target = parseTarget(written);
  const found = await (target.kind === "point"
    ? resolvePoint(site, target, options, scope)
    : resolveElement(site, written, target, options, scope));
  const { node, view } = found;
  if (node) scope.trail.found = new Map([[written, { node, view }], ...(scope.trail.found ?? [])]);
  return found;
}

/** For a verb that works on a control, so that a bare point will not do. */
export async function resolveControl(
  site: Site,
  target: string,
  options: SearchOptions,
  scope: Scope,
): Promise<Found & { node: UiNode }> {
  const found = await resolve(site, target, { prefer: isControl, ...options }, scope);
  if (!found.node) throw new Problem("not-found", "the app reports no element at that point", { next: "Use click." });
  return { ...found, node: found.node };
}
