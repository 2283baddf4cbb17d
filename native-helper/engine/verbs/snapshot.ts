import { Problem } from "../../../src/protocol/errors.ts";
import { LIMITS } from "../../../src/protocol/limits.ts";
import { type UiNode, walk } from "../../../src/protocol/node.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { mention, plural, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import type { ReadRequest } from "../../drivers/driver.ts";
import { reportLateEffects } from "../action/late-effects.ts";
import { windowLine } from "../apps/listing.ts";
import { type AdmittedWindow, blockerOf, instanceOf, type WindowHandle } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import type { Verb } from "../job.ts";
import { resolve } from "../locate/resolve.ts";
import { addDrawnNodes } from "../pixels/ocr/nodes.ts";
import { findLines } from "../tree/find.ts";
import { FORM_CONTROLS, GLANCE_NOTE, needsGlance } from "../tree/glance.ts";
import { label } from "../tree/lines.ts";
import { FULL_VIEW, paginate, sourceLines, tableLines, textLines, treeLines } from "../tree/outline.ts";
import { overviewLines } from "../tree/overview.ts";
import { readTree } from "../tree/read.ts";
import type { WindowTree } from "../tree/window-tree.ts";

/** About as many nodes as fill one page. */
const NODES_A_PAGE = 500;
/** More of an app's other windows than this are only counted. */
const NAMED_WINDOWS = 3;

interface Request extends Pick<Args<"snapshot">, "target" | "find" | "format" | "page"> {
  /** The call that has just opened the window. Its reply has named the app and the address, and needs only a glance. */
  openedBy?: Pick<Args<"open">, "url">;
}
type Page = ReturnType<typeof paginate> & { glance?: boolean };

function isCut(root: UiNode, tree: WindowTree, withRows: boolean): boolean {
  const cut = ({ more, rows }: UiNode): boolean =>
    rows ? withRows && rows.last - rows.first + 1 < rows.total : more === true;
  return tree.partial || [...walk(root)].some(cut);
}

/** Reads no more than the page needs: the view first, then ever more of what lies beyond it. */
async function readPage(
  first: WindowTree,
  key: string | undefined,
  request: Request,
  context: CallContext,
): Promise<Page> {
  const { find, format = "tree", page = 1 } = request;
  const withRows = format !== "tree" || page > 1 || key !== undefined;
  const render = (root: UiNode, tree: WindowTree, glance: boolean): Iterable<string> => {
    if (find) return findLines(root, tree, find, context);
    if (format === "text") return textLines(root === tree.root ? root.children : [root]);
    return format === "table" ? tableLines(root, tree, context.refs) : overviewLines(root, tree, context.refs, glance);
  };
  let tree = first;
  let known = 0;
  let formsRead = false;
  for (let limit = NODES_A_PAGE * page, beyond = false; ; limit *= 4, beyond = true) {
    const root = (key === undefined ? tree.root : tree.get(key)) ?? tree.root;
    if (![...tree.nodes()].some((node) => node.fromPixels)) await addDrawnNodes(tree, context);
    const glance: boolean = formsRead || (request.openedBy !== undefined && needsGlance(root));
    const shown = paginate(render(root, tree, glance), page);
    const inOrder = format === "tree" || beyond;
    const full = shown.more || (!beyond && page === 1 && shown.lines.join().length > FULL_VIEW);
    const cut = !find && isCut(root, tree, withRows);
    const count = [...tree.nodes()].length;
    // A higher limit brings nothing where the last one brought nothing, as in a sheet of empty rows.
    const dry = beyond && count <= known;
    known = count;
    if (!cut || dry || (full && inOrder) || formsRead || limit >= LIMITS.nodes * 4) {
      return {
        glance,
        lines: shown.lines,
        more: shown.more || (cut && full) || (!find && !withRows && isCut(root, tree, true)),
      };
    }
    formsRead = glance;
    const seek = key === undefined ? undefined : { keys: [key] };
    const part: Partial<ReadRequest> = glance
      ? { seek: { roles: FORM_CONTROLS } }
      : { scope: "all", within: key, seek };
    tree = await readTree(
      first,
      { ...part, limit: Math.min(limit + [...first.nodes()].length, LIMITS.nodes) },
      context,
    );
  }
}

async function htmlPage(
  tree: WindowTree,
  node: UiNode | undefined,
  page: number,
  { call }: CallContext,
): Promise<Page> {
  const { driver, window } = tree;
  if (!driver.html)
    throw new Problem("unsupported", "only a page has HTML", { next: "Use the tree or the text format." });
  if (tree.withheld.has(node ?? tree.root))
    throw new Problem("stale", "the window has gone on to another page", { next: "Try again." });
  return paginate(sourceLines(await call.race(driver.html(window, node?.key, call))), page);
}

/** The apps that each session has been shown, so that what is said on first contact is said once. */
const met = new WeakMap<object, Set<string>>();

function firstContact({ app }: AdmittedWindow, context: CallContext): string[] {
  const apps = met.get(context.session) ?? new Set<string>();
  if (apps.has(instanceOf(app))) return [];
  met.set(context.session, apps.add(instanceOf(app)));
  return [...context.registry.drivers.flatMap((driver) => driver.advice?.(app) ?? []), ...context.introduce(app)];
}

/** Open menus, and a dialog that is in front of the window. */
function windowsAbove({ handle, handles }: AdmittedWindow, { access }: CallContext): WindowHandle[] {
  const blocker = blockerOf(handle, handles);
  return handles.filter((other) => {
    const { kind, id, active, owner = handle.window.id } = other.window;
    const inFront = other === blocker || (kind === "dialog" && active && owner === handle.window.id);
    const above = kind === "popup" || (inFront && id !== handle.window.id);
    return above && other.driver === handle.driver && access.shows(other.window);
  });
}

function othersLine(others: WindowHandle[], { access }: CallContext): string {
  const named = others.length <= NAMED_WINDOWS && others.every(({ window }) => access.shows(window));
  const names = others.map(({ window }) => `${window.kind} ${quote(window.title)} id ${window.id}`);
  return `It has ${plural(others.length, "other window")}: ${named ? names.join(", ") : "see apps"}.`;
}

/** `recent` is a reading of the whole window that has just been made and needs no renewing. */
export async function snapshotOf(
  admitted: AdmittedWindow,
  request: Request,
  context: CallContext,
  recent?: WindowTree,
): Promise<Outcome> {
  const { target, find, format, page = 1, openedBy } = request;
  const { handle, handles, app } = admitted;
  const read: Partial<ReadRequest> = { fresh: true, seek: find ? { texts: [find], thorough: true } : undefined };
  const at = performance.now();
  const look = async (): Promise<{ tree: WindowTree; node?: UiNode }> => {
    if (target === undefined) return { tree: recent ?? (await readTree(handle, read, context)) };
    const found = await resolve(admitted, target, { fresh: true }, context);
    if (!find || !found.node) return found;
    const tree = await readTree(found.tree, { seek: { ...read.seek, keys: [found.node.key] } }, context);
    return { tree, node: tree.get(found.node.key) };
  };
  const { tree, node } = await (handle.driver.capabilities.tracesEffects
    ? look()
    : context.monitors.during(handle, context.call, look));
  if (target === undefined && !find) {
    const reading = { trees: [tree], handles, at };
    context.monitors.peek(handle)?.see(reading);
    reportLateEffects(reading, context);
  }
  const shown =
    format === "html" ? await htmlPage(tree, node, page, context) : await readPage(tree, node?.key, request, context);
  if (shown.lines.length === 0 && page > 1)
    throw new Problem("not-found", `there is no page ${page}`, { next: "Ask for an earlier one." });
  const plain = !target && !find && !format && page === 1;
  const above = plain ? windowsAbove(admitted, context) : [];
  const open = await Promise.all(above.map((each) => readTree(each, read, context)));
  for (const popup of open) await addDrawnNodes(popup, context);
  const menus = open.flatMap((popup) => [
    ...treeLines([popup.root], popup, context.refs, (each) => !each.offscreen && !tree.get(each.key)),
  ]);
  const others = handles
    .filter((each) => !above.includes(each))
    .filter(
      ({ window }) => window.id !== tree.window.id && window.kind !== "popup" && windowLine(window, context.access),
    );
  const { kind, title, url } = tree.window;
  const subject = [
    node && `${label(node)} in`,
    `${kind} ${quote(title)}`,
    url && url !== openedBy?.url && !tree.withheld.has(tree.root) && `at ${quote(url)}`,
    !openedBy && `in ${mention(app.name)}`,
  ]
    .filter(Boolean)
    .join(" ");
  const empty = find
    ? `Nothing holds ${quote(find)}.`
    : format === "table"
      ? "There is no table."
      : "It shows nothing that can be read. Try a screenshot.";
  const next = [
    shown.lines.length === 0 && empty,
    shown.more && !shown.glance && `More is left out: ask for page ${page + 1}${find ? "" : ", or use find"}.`,
    plain && others.length > 0 && !tree.driver.capabilities.independentWindows && othersLine(others, context),
  ];
  return {
    status: "ok",
    summary: page > 1 ? `${subject}, page ${page}` : subject,
    evidence: firstContact(admitted, context),
    data: {
      lines: [...menus, ...shown.lines, ...(shown.glance ? [GLANCE_NOTE] : [])],
      window: tree.window.id,
      more: shown.more,
    },
    next: next.filter(Boolean).join(" ") || undefined,
  };
}

async function withPicture(admitted: AdmittedWindow, args: Args<"snapshot">, context: CallContext): Promise<Outcome> {
  const outcome = await snapshotOf(admitted, args, context);
  const { result } = await context.run("screenshot", {
    app: args.app,
    window: admitted.handle.window.id,
    target: args.target,
  });
  const evidence = [
    ...(outcome.evidence ?? []),
    `${result.status === "ok" ? "picture" : "no picture"}: ${result.summary}`,
  ];
  return { ...outcome, evidence, data: { ...outcome.data, picture: result.data?.picture } };
}

export const snapshot: Verb<"snapshot"> = (args, context) => ({
  kind: "window-read",
  window: args,
  intent: "read its window",
  read: (admitted) => (args.screenshot ? withPicture : snapshotOf)(admitted, args, context),
});
