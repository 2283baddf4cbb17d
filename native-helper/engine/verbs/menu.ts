import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { LOOK_FIRST, type Outcome } from "../../../src/protocol/result.ts";
import { quote } from "../../../src/protocol/text.ts";
import { type ActionArgs, actOnce, holding } from "../action.ts";
import type { Plan } from "../deliver.ts";
import { changeLines } from "../diff.ts";
import { candidateLine } from "../lines.ts";
import type { Listener } from "../listener.ts";
import { matchMenu } from "../match.ts";
import type { Found } from "../resolve.ts";
import { findByKey, readScene, type Scene, searchOrder } from "../scene.ts";
import type { Observed, Scope } from "../scope.ts";
import { defaultPlace, type Site } from "../site.ts";
import type { View } from "../view.ts";

/** Plans the click on the `last` item of a path, or on one that opens a menu on the way. */
type Press = (found: Found, last: boolean) => Plan;

/** Whether an element can be an item of the menu that the path has led to so far. */
type InMenu = (node: UiNode, view: View) => boolean;

/** What showed while a menu was `closed` is none of its items. */
function broughtSince(closed: Scene): InMenu {
  return ({ key, offscreen }) => {
    const old = findByKey(closed, key)?.node;
    return !old || (old.offscreen === true && !offscreen);
  };
}

/** What a menu that was found open has brought is not known, so only what lies in some open menu will do. */
function inOpenMenu(node: UiNode, view: View): boolean {
  const around = view.line(node).slice(1);
  return !node.offscreen && (view.window.kind === "popup" || around.some(({ role }) => role === "menu"));
}

/** The deepest item of the path that the app shows now, and how many of the path's names that uses up. */
async function deepest(
  site: Site,
  path: string[],
  after: Scene | undefined,
  inMenu: InMenu,
  scope: Scope,
): Promise<{ found: Found; depth: number }> {
  const scene = await readScene(site, { after, seek: { menus: true, texts: path } }, scope);
  const views = searchOrder(site, scene);
  const [best] = views
    .map((view) => ({ view, ...matchMenu(path, view, (node) => inMenu(node, view)) }))
    .sort((a, b) => b.depth - a.depth);
  const { view, hits = [], depth = 0 } = best ?? {};
  const [node] = hits;
  // A menu whose items are known and do not include the next name is not opened just to find that out.
  const items =
    depth < path.length
      ? (node?.children[0]?.role === "menu" ? node.children[0] : node)?.children.filter(({ role }) =>
          role.startsWith("menu"),
        )
      : [];
  if (view && node && hits.length === 1 && !items?.length) return { found: { scene, view, node }, depth };
  const roots = views.flatMap((each) =>
    [...each.nodes()]
      .filter(
        (item) =>
          item.role.startsWith("menu") &&
          item.name &&
          /^menu(?:bar)?$/.test(each.parent(item)?.role ?? "") &&
          !item.offscreen &&
          inMenu(item, each),
      )
      .map((item) => candidateLine(item, each, scope.refs)),
  );
  const lines =
    view && node
      ? (hits.length > 1 ? hits : (items ?? [])).map((item) => candidateLine(item, view, scope.refs))
      : roots;
  throw hits.length > 1
    ? new Problem("ambiguous", `${hits.length} menu items match ${quote(path[depth - 1] ?? "")}`, {
        next: "Use one of:",
        lines,
      })
    : new Problem("not-found", `there is no menu item ${quote(path[depth] ?? "")}`, {
        next: lines.length > 0 ? "There are:" : "Take a snapshot.",
        lines: lines.slice(0, 40),
      });
}

/** That the menus which the call itself opened have closed again is no news. */
function withoutOwnMenus(outcome: Outcome, { trail: { observed = [] }, refs }: Scope): Outcome {
  const [first, last] = [observed[0], observed.at(-1)] as [Observed, Observed];
  const news = last.changes.filter(({ kind, node }) => {
    const old = findByKey(first.before, node.key)?.node;
    return kind !== "removed" || (old !== undefined && !old.offscreen);
  });
  const lines = changeLines(news, refs);
  return lines.length > 0 ? { ...outcome, changes: lines } : outcome;
}

/** Presses the item at the end of a menu path, opening the menus on the way where the app builds them only then. */
async function walkMenu(
  site: Site,
  path: string[],
  args: ActionArgs,
  listener: Listener,
  press: Press,
  scope: Scope,
): Promise<Outcome> {
  let scene: Scene | undefined;
  let inMenu: InMenu = () => true;
  for (let rest = path; ; ) {
    const { found, depth } = await deepest(site, rest, scene, inMenu, scope).catch((error: unknown) => {
      if (!scope.call.sent || !(error instanceof Problem)) throw error;
      throw new Problem(error.code, `opened the menu, but ${error.message}`, { lines: error.lines });
    });
    const last = depth === rest.length;
    // A click would close a menu that is open already.
    if (!last && found.node?.expanded) {
      inMenu = inOpenMenu;
      rest = rest.slice(depth);
      continue;
    }
    const outcome = await actOnce(
      site,
      last ? args : { ...args, expect: undefined },
      async (_, after) =>
        press(after ? (await deepest(site, rest.slice(0, depth), after, inMenu, scope)).found : found, last),
      listener,
      scope,
    );
    if (last) return scene ? withoutOwnMenus(outcome, scope) : outcome;
    if (outcome.status !== "verified") return { ...outcome, next: `The menu item was not reached. ${LOOK_FIRST}` };
    scene = found.scene;
    inMenu = broughtSince(scene);
    rest = rest.slice(depth);
  }
}

/** A path is looked for in the app's own menus first, and then in those of the page that it shows. */
export async function clickMenu(path: string[], args: ActionArgs, press: Press, scope: Scope): Promise<Outcome> {
  let page: string | undefined;
  const walk = (given: ActionArgs): Promise<Outcome> =>
    holding(given, "click in it", scope, (site, listener) => {
      const usual = site.pinned ? undefined : defaultPlace(site.app, site.places, scope)?.window;
      page = usual?.kind === "tab" && usual.id !== site.place.window.id ? usual.id : undefined;
      return walkMenu(site, path, given, listener, press, scope);
    });
  const isMiss = (error: unknown): boolean => hasCode(error, "not-found") && !scope.call.sent;
  try {
    return await walk(args);
  } catch (own) {
    if (!page || !isMiss(own)) throw own;
    return walk({ ...args, window: page }).catch((error: unknown) => {
      throw isMiss(error) && !(error as Problem).lines?.length ? own : error;
    });
  }
}
