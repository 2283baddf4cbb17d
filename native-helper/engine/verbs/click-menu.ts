/** `click` with a `menu:` path. */

import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { LOOK_FIRST, type Outcome } from "../../../src/protocol/result.ts";
import { BUTTONS } from "../../../src/protocol/roles.ts";
import { fold, quote } from "../../../src/protocol/text.ts";
import { type ActionArgs, input, onTheWay, type Plan, type StepResult, type Steps } from "../action/plan.ts";
import { plainClick, plainHover } from "../action/planners/click.ts";
import { defaultWindow } from "../apps/admission.ts";
import { type AdmittedWindow, isEmbedded } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { type WindowAction, windowAction } from "../job.ts";
import { matchMenu } from "../locate/match.ts";
import type { ResolvedTarget } from "../locate/resolve.ts";
import { isDrawnMenu, isTreeless } from "../pixels/ocr/drawn.ts";
import { addDrawnNodes } from "../pixels/ocr/nodes.ts";
import { readsAs } from "../pixels/ocr/text.ts";
import { type AppSnapshot, findByKey, searchOrder, type TreeNode } from "../tree/app-snapshot.ts";
import { changeLines } from "../tree/diff.ts";
import { candidateLine } from "../tree/lines.ts";
import { readApp } from "../tree/read.ts";
import type { Refs } from "../tree/refs.ts";
import type { WindowTree } from "../tree/window-tree.ts";
import { mayBeEnabled, refreshMenu } from "./click-stale-menu.ts";

/** Whether an element can be an item of the menu that the path has led to so far. */
type InMenu = (node: UiNode, tree: WindowTree) => boolean;

const NOTHING_OPENED: InMenu = () => true;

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

/** A page's menu may give its items no role, so that they are only words that came with it. */
function wordsOfItem(trees: WindowTree[], name: string, inMenu: InMenu): TreeNode | undefined {
  const [item, another] = trees
    .filter(({ driver }) => driver.capabilities.freeformControls && inMenu !== NOTHING_OPENED)
    .flatMap((tree) => [...tree.nodes()].map((node) => ({ node, tree })))
    .filter(({ node, tree }) => node.children.length === 0 && fold(node.name) === fold(name) && inMenu(node, tree));
  return another ? undefined : item;
}

/** In an app that only draws its menus: the item in the front one that has it, or else the topmost text of that name. */
async function drawnItem(
  trees: WindowTree[],
  name: string,
  inMenu: InMenu,
  context: CallContext,
): Promise<TreeNode | undefined> {
  const menus = trees.filter(isDrawnMenu);
  for (const tree of menus.length > 0 ? menus : trees.slice(0, 1).filter(isTreeless)) {
    await addDrawnNodes(tree, context);
    const node = [...tree.nodes()].find((each) => each.fromPixels && inMenu(each, tree) && readsAs(each.name, name));
    if (node) return { node, tree };
  }
  return undefined;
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
  const [name = ""] = path;
  const plain = best?.depth
    ? undefined
    : (wordsOfItem(trees, name, inMenu) ?? (await drawnItem(trees, name, inMenu, context)));
  if (plain) return { found: { snapshot, ...plain }, depth: 1 };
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
          (item.role.startsWith("menu") || item.fromPixels) &&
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

/** Leaves out of the last input's changes that the menus which this call opened have closed again. */
function withoutOwnMenus({ outcome, observed }: StepResult, start: AppSnapshot, refs: Refs): Outcome {
  const news = (observed?.changes ?? []).filter(({ kind, node }) => {
    const old = findByKey(start, node.key)?.node;
    return kind !== "removed" || (old !== undefined && !old.offscreen);
  });
  const lines = changeLines(news, refs);
  return lines.length > 0 ? { ...outcome, changes: lines } : outcome;
}

/** In a page, a click on an item that opens under the pointer may choose that item, or follow its link. */
function mayOpenOnHover({ node, tree }: ResolvedTarget): boolean {
  return tree.driver.capabilities.freeformControls === true && node?.role !== "button";
}

function broughtItems({ observed }: StepResult): boolean {
  const isItem = ({ role, name, clickable }: UiNode): boolean =>
    role === "menu" || (name !== "" && (BUTTONS.has(role) || clickable === true));
  return observed?.effects.some(({ kind, node }) => kind === "added" && [...walk(node)].some(isItem)) ?? false;
}

/** Presses the item at the end of a menu path, opening the menus on the way where the app builds them only then. */
async function* walkMenu(
  admitted: AdmittedWindow,
  path: string[],
  args: ActionArgs,
  planLast: (found: ResolvedTarget) => Plan,
  context: CallContext,
): Steps {
  let start: AppSnapshot | undefined;
  let latest: AppSnapshot | undefined;
  let inMenu = NOTHING_OPENED;
  for (let rest = path; ; ) {
    const { found: shown, depth } = await deepest(admitted, rest, latest, inMenu, context).catch((error: unknown) => {
      if (!context.call.sent || !(error instanceof Problem)) throw error;
      throw new Problem(error.code, `opened the menu, but ${error.message}`, { lines: error.lines });
    });
    const reached = rest.slice(0, depth);
    const locate = async (after: AppSnapshot | undefined): Promise<ResolvedTarget> =>
      (await deepest(admitted, reached, after, inMenu, context)).found;
    rest = rest.slice(depth);
    const found = mayBeEnabled(shown) ? yield* refreshMenu(admitted, args, shown, locate, context) : shown;
    if ("status" in found) return found;
    if (rest.length === 0) {
      const last = yield* input(args, { first: found, locate, plan: planLast });
      return start ? withoutOwnMenus(last, start, context.refs) : last.outcome;
    }
    // A click would close a menu that is open already.
    if (found.node?.expanded) {
      inMenu = inOpenMenu;
      continue;
    }
    let step = mayOpenOnHover(found)
      ? yield* input(onTheWay(args), { first: found, locate, plan: plainHover })
      : undefined;
    start ??= step?.observed?.before;
    if (!step || !broughtItems(step)) {
      const first = step ? await locate(step.observed?.after) : found;
      step = yield* input(onTheWay(args), { first, locate, plan: plainClick });
    }
    const { outcome, observed } = step;
    if (outcome.status !== "verified") return { ...outcome, next: `The menu item was not reached. ${LOOK_FIRST}` };
    start ??= observed?.before;
    latest = found.snapshot;
    inMenu = broughtSince(latest);
  }
}

/** A path is looked for in the app's own menus first, and then in those of the page that it shows. */
export function clickMenu(path: string[], args: ActionArgs, planLast: (found: ResolvedTarget) => Plan): WindowAction {
  let page: string | undefined;
  const inPage = (ownMiss: Problem): WindowAction =>
    windowAction({ ...args, window: page }, "click in it", async function* (admitted, context): Steps {
      try {
        return yield* walkMenu(admitted, path, args, planLast, context);
      } catch (error) {
        const hasNoMenus = hasCode(error, "not-found") && !context.call.sent && error.lines.length === 0;
        throw hasNoMenus ? ownMiss : error;
      }
    });
  const inApp = windowAction(args, "click in it", (admitted, context) => {
    const usual = admitted.pinned ? undefined : defaultWindow(admitted.app, admitted.handles, context);
    page = isEmbedded(usual) && usual?.window.id !== admitted.handle.window.id ? usual?.window.id : undefined;
    return walkMenu(admitted, path, args, planLast, context);
  });
  return { ...inApp, otherwise: (error) => (page && hasCode(error, "not-found") ? inPage(error) : undefined) };
}
