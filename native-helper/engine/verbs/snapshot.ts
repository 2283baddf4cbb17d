import { Problem } from "../../../src/protocol/errors.ts";
import { LIMITS } from "../../../src/protocol/limits.ts";
import { type UiNode, walk } from "../../../src/protocol/node.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { fold, mention, plural, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import type { ReadRequest } from "../../drivers/driver.ts";
import { noticeAftermath } from "../aftermath.ts";
import { instanceOf } from "../directory.ts";
import { isFlatRow, label } from "../lines.ts";
import { natureOf } from "../nature.ts";
import { paginate, reaching, SOFT_BREAK, sourceLines, tableLines, textLines, treeLines } from "../outline.ts";
import { resolve } from "../resolve.ts";
import { readView } from "../scene.ts";
import type { Handler, Scope } from "../scope.ts";
import { graftDrawn } from "../sight/graft.ts";
import { enter, type Site, windowLine } from "../site.ts";
import type { View } from "../view.ts";

/** About as many nodes as fill one page. */
const NODES_A_PAGE = 500;

type Request = Pick<Args<"snapshot">, "target" | "find" | "format" | "page">;
type Page = ReturnType<typeof paginate>;

function isCut(root: UiNode, view: View, withRows: boolean): boolean {
  const cut = ({ more, rows }: UiNode): boolean =>
    rows ? withRows && rows.last - rows.first + 1 < rows.total : more === true;
  return view.partial || [...walk(root)].some(cut);
}

function* visibleFirst(root: UiNode, view: View, scope: Scope): Generator<string> {
  const roots = root === view.root ? root.children : [root];
  const visible = reaching(roots, view, (node) => !node.offscreen || root.offscreen === true);
  yield* treeLines(roots, view, scope.refs, (node) => visible.has(node));
  // A row's line has all of its cells, also those that lie beyond the edge.
  const rows = [...visible].filter(isFlatRow);
  const told = new Set(rows.flatMap((row) => [...walk(row)]));
  const rest = reaching(roots, view, (node) => !visible.has(node) && !told.has(node));
  if (rest.size === 0) return;
  yield SOFT_BREAK;
  yield* treeLines(roots, view, scope.refs, (node) => rest.has(node));
}

function* findLines(root: UiNode, view: View, text: string, scope: Scope): Generator<string> {
  const wanted = fold(text);
  const hits = [...walk(root)].filter((node) =>
    [node.name, node.value, node.description, node.identifier].some((each) => each && fold(each).includes(wanted)),
  );
  // A hit comes with its whole row or item, since what is beside it is usually what was wanted.
  const around = hits.map((hit) => view.line(hit).find(({ role }) => role === "row" || role === "listitem") ?? hit);
  const whole = new Set(
    around.flatMap((node) => (node === view.root || node.role === "document" ? [] : [...walk(node)].slice(0, 30))),
  );
  const shown = reaching([root], view, (node) => whole.has(node));
  yield* treeLines(root === view.root ? root.children : [root], view, scope.refs, (node) => shown.has(node));
}

/** Reads no more than the page needs: the view first, then ever more of what lies beyond it. */
async function readPage(first: View, key: string | undefined, request: Request, scope: Scope): Promise<Page> {
  const { find, format = "tree", page = 1 } = request;
  const withRows = format !== "tree" || page > 1 || key !== undefined;
  const render = (root: UiNode, view: View): Iterable<string> => {
    if (find) return findLines(root, view, find, scope);
    if (format === "text") return textLines(root === view.root ? root.children : [root]);
    return format === "table" ? tableLines(root, view, scope.refs) : visibleFirst(root, view, scope);
  };
  let view = first;
  let known = 0;
  for (let limit = NODES_A_PAGE * page, beyond = false; ; limit *= 4, beyond = true) {
    const root = (key === undefined ? view.root : view.get(key)) ?? view.root;
    if (![...view.nodes()].some((node) => node.fromPixels)) await graftDrawn(view, scope);
    const shown = paginate(render(root, view), page);
    const inOrder = format === "tree" || beyond;
    const full = shown.more || (!beyond && page === 1 && shown.lines.join().length > LIMITS.page / 2);
    const cut = !find && isCut(root, view, withRows);
    const count = [...view.nodes()].length;
    // A higher limit brings nothing where the last one brought nothing, as in a sheet of empty rows.
    const dry = beyond && count <= known;
    known = count;
    if (!cut || dry || (full && inOrder) || limit >= LIMITS.nodes * 4) {
      return {
        lines: shown.lines,
        more: shown.more || (cut && full) || (!find && !withRows && isCut(root, view, true)),
      };
    }
    const seek = key === undefined ? undefined : { keys: [key] };
    view = await readView(
      first,
      { scope: "all", within: key, seek, limit: Math.min(limit + [...first.nodes()].length, LIMITS.nodes) },
      scope,
    );
  }
}

async function htmlPage(view: View, node: UiNode | undefined, page: number, { call }: Scope): Promise<Page> {
  const { driver, window } = view;
  if (!driver.html)
    throw new Problem("unsupported", "only a page has HTML", { next: "Use the tree or the text format." });
  if (view.withheld.has(node ?? view.root))
    throw new Problem("stale", "the window has gone on to another page", { next: "Try again." });
  return paginate(sourceLines(await call.race(driver.html(window, node?.key, call))), page);
}

/** The apps that each session has been shown, so that what is said on first contact is said once. */
const met = new WeakMap<object, Set<string>>();

function firstContact({ app }: Site, scope: Scope): string[] {
  const apps = met.get(scope.session) ?? new Set<string>();
  if (apps.has(instanceOf(app))) return [];
  met.set(scope.session, apps.add(instanceOf(app)));
  return [...scope.directory.drivers.flatMap((driver) => driver.advice?.(app) ?? []), ...scope.introduce(app)];
}

/** `recent` is a reading of the whole window that has just been made and needs no renewing. */
export async function snapshotOf(site: Site, request: Request, scope: Scope, recent?: View): Promise<Outcome> {
  const { target, find, format, page = 1 } = request;
  const { place, places, app } = site;
  const read: Partial<ReadRequest> = { fresh: true, seek: find ? { texts: [find], thorough: true } : undefined };
  const at = performance.now();
  const popups = places.filter(
    ({ window, driver }) =>
      window.kind === "popup" && driver === place.driver && scope.gate.shows(scope.session, window),
  );
  const look = async (): Promise<{ view: View; node?: UiNode }> => {
    if (target === undefined) return { view: recent ?? (await readView(place, read, scope)) };
    const found = await resolve(site, target, { fresh: true }, scope);
    if (!find || !found.node) return found;
    const view = await readView(found.view, { seek: { ...read.seek, keys: [found.node.key] } }, scope);
    return { view, node: view.get(found.node.key) };
  };
  const { view, node } = await (natureOf(place.window).traced
    ? look()
    : scope.listeners.during(place, scope.call, look));
  if (target === undefined && !find) {
    const scene = { views: [view], places, at };
    scope.listeners.peek(place)?.see(scene);
    noticeAftermath(scene, scope);
  }
  const shown =
    format === "html" ? await htmlPage(view, node, page, scope) : await readPage(view, node?.key, request, scope);
  if (shown.lines.length === 0 && page > 1)
    throw new Problem("not-found", `there is no page ${page}`, { next: "Ask for an earlier one." });
  const plain = !target && !find && !format && page === 1;
  const open = plain ? await Promise.all(popups.map((popup) => readView(popup, read, scope))) : [];
  const menus = open.flatMap((popup) => [
    ...treeLines([popup.root], popup, scope.refs, (each) => !each.offscreen && !view.get(each.key)),
  ]);
  const others = places.filter(
    ({ window }) => window.id !== view.window.id && window.kind !== "popup" && windowLine(window, scope),
  );
  const { kind, title, url } = view.window;
  const subject = `${node ? `${label(node)} in ` : ""}${kind} ${quote(title)}${url && !view.withheld.has(view.root) ? ` at ${quote(url)}` : ""} in ${mention(app.name)}`;
  const empty = find
    ? `Nothing holds ${quote(find)}.`
    : format === "table"
      ? "There is no table."
      : "It shows nothing that can be read. Try a screenshot.";
  const next = [
    shown.lines.length === 0 && empty,
    shown.more && `More is left out: ask for page ${page + 1}${find ? "" : ", or use find"}.`,
    plain &&
      others.length > 0 &&
      !natureOf(view.window).alone &&
      `It has ${plural(others.length, "other window")}: see apps.`,
  ];
  return {
    status: "ok",
    summary: page > 1 ? `${subject}, page ${page}` : subject,
    evidence: firstContact(site, scope),
    data: { lines: [...menus, ...shown.lines], window: view.window.id, more: shown.more },
    next: next.filter(Boolean).join(" ") || undefined,
  };
}

export const snapshot: Handler<"snapshot"> = async (args, scope) => {
  const site = await enter(args, "read its window", scope);
  const outcome = await snapshotOf(site, args, scope);
  if (!args.screenshot) return outcome;
  const { result } = await scope.run("screenshot", {
    app: args.app,
    window: site.place.window.id,
    target: args.target,
  });
  const evidence = [
    ...(outcome.evidence ?? []),
    `${result.status === "ok" ? "picture" : "no picture"}: ${result.summary}`,
  ];
  return { ...outcome, evidence, data: { ...outcome.data, picture: result.data?.picture } };
};
