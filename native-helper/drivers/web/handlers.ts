/** Tells a document which of its elements have listeners. */
import type { Session } from "./cdp.ts";
import type { PageDocument } from "./document.ts";

const running = new WeakMap<PageDocument, Promise<boolean>>();

/** Resolves to whether any has one for the pointer, which makes it a node of the next read. */
export function findHandlers(document: PageDocument): Promise<boolean> {
  // The document keeps one list of what is being asked about, so reads at the same time take turns.
  const ask = (): Promise<boolean> => askBrowser(document);
  const next = running.get(document)?.then(ask, ask) ?? ask();
  running.set(document, next);
  return next;
}

/**
 * The browser lists the listeners of the world that the handle is from, so this takes one in the page's own. Asking
 * across worlds with `pierce` makes Chromium 156 crash the tab at its next garbage collection.
 */
async function eventTypesOf(session: Session, backendNodeId: number): Promise<string[]> {
  const { object } = await session.send("DOM.resolveNode", { backendNodeId });
  const { objectId = "" } = object;
  const listed = session.send("DOMDebugger.getEventListeners", { objectId });
  session.post("Runtime.releaseObject", { objectId });
  return (await listed).listeners.map(({ type }) => type);
}

async function askBrowser(document: PageDocument): Promise<boolean> {
  const elements = await document.describeAll("takeUnasked");
  // An element may have gone since it was listed.
  const types = await Promise.all(
    elements.map(({ backendNodeId }) => eventTypesOf(document.session, backendNodeId).catch(() => [])),
  );
  await document.ask("noteHandlers", types);
  // With nothing left to ask, another read has just done so, and may have found some.
  return types.length === 0 || types.flat().some((type) => /^(click|mouse|pointer|drop)/.test(type));
}
