/** Joins the documents of a tab into one tree. */
import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import { contains, type Point, type Rect, type UiNode, walk } from "../../../src/protocol/node.ts";
import type { Call } from "../../call.ts";
import type { ReadRequest } from "../driver.ts";
import { treeWithDialog } from "./dialog.ts";
import { documentIdOf, type PageDocument } from "./document.ts";
import { findHandlers } from "./handlers.ts";
import { isPdfViewer } from "./origins.ts";
import type { FrameSlot, Reading } from "./page/read.ts";
import { Blocked, type Tab } from "./tab.ts";

/** A frame that takes longer is marked busy, so that a frozen advertisement does not cost the whole page. */
const FRAME_MS = 3000;
const AHEAD_MS = 20;
/** No longer than passes between any read and the input that it leads to. */
const REUSE_MS = 5;
const VIEW_NODES = 5000;
const DEEPEST_FRAME = 8;
const DEEPEST_CLOSED_ROOT = 12;

/** What the browser shows in such a tab. It can still be closed, or sent to another address. */
const CRASHED: UiNode = {
  key: "crashed.page",
  role: "document",
  name: "",
  children: [{ key: "crashed.notice", role: "alert", name: "This tab has crashed", children: [] }],
};

/** Pictures show such a frame all the same, so the gate must not take it for a part of the page around it. */
const UNREAD_FRAME = { more: true, url: "unknown" };

interface Job {
  tab: Tab;
  call: Call;
  documents: PageDocument[];
  explained?: string[];
}

/** The read that follows an input to this target. */
export function nextRead(target: string | undefined): ReadRequest {
  return { scope: "view", limit: VIEW_NODES, seek: { keys: target ? [target] : [] } };
}

/** A read made ahead serves the one that it was made for, and the next step if it holds all that that one seeks. */
function takeAhead(document: PageDocument, { scope, bounds, fresh, seek = {} }: ReadRequest): PageDocument["ahead"] {
  const { ahead } = document;
  const { keys = [], texts, roles, ...rest } = seek;
  const plain = scope === "view" && !bounds && !fresh && Object.values(rest).every((value) => value === undefined);
  const foreseen = !texts && !roles && keys.every((key) => ahead?.request.seek?.keys?.includes(key));
  const age = performance.now() - (ahead?.at ?? 0);
  const again = age < REUSE_MS && (keys.length === 0 ? ahead?.complete : foreseen);
  if (ahead && plain && (ahead.taken ? again : foreseen && age < AHEAD_MS))
    return Object.assign(ahead, { taken: true });
  document.ahead = undefined;
  return undefined;
}

/** The keys of the frame elements that lead from the tab's own document to the one that holds this key. */
function framesTo(tab: Tab, key: string): string[] {
  const frames: string[] = [];
  for (let owner = tab.findDocument(key)?.owner; owner; owner = owner.document.owner) frames.push(owner.key);
  return frames;
}

function inner(point: Point | undefined, { box, scale }: FrameSlot): Point | undefined {
  return point && contains(box, point) ? { x: (point.x - box.x) / scale, y: (point.y - box.y) / scale } : undefined;
}

function outer({ x, y, width, height }: Rect, { box, scale }: FrameSlot): Rect {
  return { x: box.x + x * scale, y: box.y + y * scale, width: width * scale, height: height * scale };
}

/** A blank or inline frame belongs to whoever made it, and its own address does not say who that is. */
function addressOf(document: PageDocument, url: string): string {
  const { origin } = document.context;
  if (isPdfViewer(url) && document.owner) return document.owner.document.url;
  if (!/^(about|blob|javascript):/.test(url) || !document.owner) return url;
  return origin.startsWith("http") ? `${origin}/` : document.owner.document.url;
}

async function readFrame(
  job: Job,
  parent: PageDocument,
  node: UiNode,
  slot: FrameSlot,
  request: ReadRequest,
  depth: number,
): Promise<void> {
  const { tab, call } = job;
  const point = node.hit ? inner(request.seek?.point, slot) : undefined;
  const work = async (): Promise<UiNode> => {
    const document = await tab.documentIn(parent, slot.key);
    return readDocument(job, document, { ...request, seek: { ...request.seek, point } }, slot.view, depth + 1);
  };
  try {
    const root = await call.within(Math.min(FRAME_MS, call.remaining() / 2), work);
    if (point) delete node.hit;
    for (const each of walk(root)) each.bounds &&= outer(each.bounds, slot);
    Object.assign(node, { url: root.url, children: root.children, more: root.more, unsearched: root.unsearched });
  } catch (error) {
    if (!hasCode(error, "timeout", "stale", "unavailable", "no-window")) throw error;
    Object.assign(node, UNREAD_FRAME, { busy: true });
  }
}

async function readDocument(
  job: Job,
  document: PageDocument,
  request: ReadRequest,
  view?: Rect,
  depth = 0,
): Promise<UiNode> {
  const read = async (): Promise<Reading> =>
    JSON.parse(await document.ask("read", request, view, job.tab.watchers > 0));
  const ahead = job.tab.watchers > 0 ? undefined : takeAhead(document, request);
  let reading: Reading = ahead ? JSON.parse(ahead.reading) : await read();
  job.explained = ahead?.explained;
  for (let level = 0; level < DEEPEST_CLOSED_ROOT && reading.suspects && (await document.openClosedRoots()); level++) {
    reading = await read();
    job.explained = undefined;
  }
  if (reading.unasked && (await findHandlers(document))) {
    reading = await read();
    job.explained = undefined;
  }
  const { root, frames } = reading;
  document.selects = reading.selects;
  root.url = document.url = addressOf(document, root.url ?? "");
  if (frames.length > 0) {
    const nodes = new Map([...walk(root)].map((node) => [node.key, node]));
    const within =
      request.within && documentIdOf(request.within) === document.id ? nodes.get(request.within) : undefined;
    const wanted = new Set(within ? walk(within) : []);
    await Promise.all(
      frames.map(async (slot) => {
        const node = nodes.get(slot.key) as UiNode;
        if (depth >= DEEPEST_FRAME) Object.assign(node, UNREAD_FRAME);
        else
          await readFrame(
            job,
            document,
            node,
            slot,
            wanted.has(node) ? { ...request, within: undefined } : request,
            depth,
          );
      }),
    );
  }
  job.documents.push(document);
  return root;
}

export async function readTab(tab: Tab, request: ReadRequest, call: Call): Promise<UiNode> {
  const sought = [...(request.seek?.keys ?? []), ...(request.within ? [request.within] : [])];
  const keys = sought.flatMap((key) => [key, ...framesTo(tab, key)]);
  const reaching = { ...request, seek: { ...request.seek, keys } };
  // A page that redirects may replace its document several times while it is being read.
  for (let attempt = 0; attempt < 10; attempt++) {
    const job: Job = { tab, call, documents: [] };
    try {
      if (tab.dialog) throw new Blocked();
      const root = await tab.wait(
        tab.document().then((document) => readDocument(job, document, reaching)),
        call,
      );
      tab.lastRead = { root, documents: job.documents, explained: job.explained };
      tab.emit("read");
      return root;
    } catch (error) {
      if (tab.crashed) return CRASHED;
      if (error instanceof Blocked && tab.dialog) return treeWithDialog(tab.dialog, tab.stillShown);
      if (!(error instanceof Blocked) && (!hasCode(error, "stale") || tab.session.closed))
        throw tab.session.closed ?? error;
    }
  }
  throw new Problem("unavailable", "the page keeps replacing itself", { next: "Try again once it has loaded." });
}
