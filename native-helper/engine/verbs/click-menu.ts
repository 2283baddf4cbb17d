import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { LOOK_FIRST, type Outcome } from "../../../src/protocol/result.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { ChangeMonitor } from "../action/noise/monitor.ts";
import type { Plan } from "../action/observe.ts";
import { type ActionArgs, actOnce, holding } from "../action/pipeline.ts";
import { type AdmittedWindow, defaultWindow } from "../apps/admission.ts";
import type { CallContext, Observed } from "../context.ts";
import { matchMenu } from "../locate/match.ts";
import type { ResolvedTarget } from "../locate/resolve.ts";
import { changeLines } from "../tree/diff.ts";
import { candidateLine } from "../tree/lines.ts";
import { type AppSnapshot, findByKey, readApp, searchOrder } from "../tree/read.ts";
import type { WindowTree } from "../tree/window-tree.ts";

/** Plans the click on the `last` item of a path, or on one that opens a menu on the way. */
type Press = (found: ResolvedTarget, last: boolean) => Plan;

/** Whether an element can be an item of the menu that the path has led to so far. */
type InMenu = (node: UiNode, tree: WindowTree) => boolean;

/** What showed while a menu was `closed` is none of its items. */
function broughtSince(closed: AppSnapshot): InMenu {
  return ({ key, offscreen }) => {
    const old = findByKey(closed, key)?.node;
    return !old || (old.offscreen === true && !offscreen);
  };
}

/** What a menu that was found open has brought is not known, so only what lies in some open menu will do. */
function inOpenMenu(node: UiNode, tree: WindowTree): boolean {
  const around = tree.lineage(node).slice(1);
  return !node.offscreen && (tree.window.kind === "popup" || around.some(({ role }) => role === "menu"));
}

/** The deepest item of the path that the app shows now, and how many of the path's names that uses up. */
async function deepest(
  admitted: AdmittedWindow,
  path: string[],
  after: AppSnapshot | undefined,
  inMenu: InMenu,
  context: CallContext,
): Promise<{ found: ResolvedTarget; depth: number }> {
  const snapshot = await readApp(admitted, { after, seek: { menus: true, texts: path } }, context);
  const trees = searchOrder(admitted, snapshot);
  const [best] = trees
    .map((tree) => ({ tree, ...matchMenu(path, tree, (node) => inMenu(node, tree)) }))
    .sort((a, b) => b.depth - a.depth);
  const { tree, hits = [], depth = 0 } = best ?? {};
  const [node] = hits;
  // A menu whose items are known and do not include the next name is not opened just to find that out.
  const items =
    depth < path.length
      ? (node?.children[0]?.role === "menu" ? node.children[0] : node)?.children.filter(({ role }) =>
          role.startsWith("menu"),
        )
      : [];
  if (tree && node && hits.length === 1 && !items?.length) return { found: { snapshot, tree, node }, depth };
  const roots = trees.flatMap((each) =>
    [...each.nodes()]
      .filter(
        (item) =>
          item.role.startsWith("menu") &&
          item.name &&
          /^menu(?:bar)?$/.test(each.parent(item)?.role ?? "") &&
          !item.offscreen &&
          inMenu(item, each),
      )
      .map((item) => candidateLine(item, each, context.refs)),
  );
  const lines =
    tree && node
      ? (hits.length > 1 ? hits : (items ?? [])).map((item) => candidateLine(item, tree, context.refs))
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
function withoutOwnMenus(outcome: Outcome, { record: { observed = [] }, refs }: CallContext): Outcome {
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
  admitted: AdmittedWindow,
  path: string[],
  args: ActionArgs,
  monitor: ChangeMonitor,
  press: Press,
  context: CallContext,
): Promise<Outcome> {
  let snapshot: AppSnapshot | undefined;
  let inMenu: InMenu = () => true;
  for (let rest = path; ; ) {
    const { found, depth } = await deepest(admitted, rest, snapshot, inMenu, context).catch((error: unknown) => {
      if (!context.call.sent || !(error instanceof Problem)) throw error;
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
      admitted,
      last ? args : { ...args, expect: undefined },
      async (_, after) =>
        press(after ? (await deepest(admitted, rest.slice(0, depth), after, inMenu, context)).found : found, last),
      monitor,
      context,
    );
    if (last) return snapshot ? withoutOwnMenus(outcome, context) : outcome;
    if (outcome.status !== "verified") return { ...outcome, next: `The menu item was not reached. ${LOOK_FIRST}` };
    snapshot = found.snapshot;
    inMenu = broughtSince(snapshot);
    rest = rest.slice(depth);
  }
}

/** A path is looked for in the app's own menus first, and then in those of the page that it shows. */
export async function clickMenu(
  path: string[],
  args: ActionArgs,
  press: Press,
  context: CallContext,
): Promise<Outcome> {
  let page: string | undefined;
  const walk = (given: ActionArgs): Promise<Outcome> =>
    holding(given, "click in it", context, (admitted, monitor) => {
      const usual = admitted.pinned ? undefined : defaultWindow(admitted.app, admitted.handles, context)?.window;
      page = usual?.kind === "tab" && usual.id !== admitted.handle.window.id ? usual.id : undefined;
      return walkMenu(admitted, path, given, monitor, press, context);
    });
  const isMiss = (error: unknown): boolean => hasCode(error, "not-found") && !context.call.sent;
  try {
    return await walk(args);
  } catch (own) {
    if (!page || !isMiss(own)) throw own;
    return walk({ ...args, window: page }).catch((error: unknown) => {
      throw isMiss(error) && !(error as Problem).lines?.length ? own : error;
    });
  }
}
