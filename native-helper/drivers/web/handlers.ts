/** Tells a document which of its elements have listeners. */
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

async function askBrowser(document: PageDocument): Promise<boolean> {
  const { session } = document;
  const listed = document.withElements("takeUnasked", (objectIds) =>
    Promise.all(
      objectIds.map(async (objectId) => {
        // Without `pierce`, only the listeners of the isolated world itself are listed.
        const { listeners } = await session.send("DOMDebugger.getEventListeners", { objectId, depth: 1, pierce: true });
        return listeners.map(({ type }) => type);
      }),
    ),
  );
  // The handles go with their document, which the next question then reports.
  const types = await listed.catch(() => []);
  await document.ask("noteHandlers", types);
  // With nothing left to ask, another read has just done so, and may have found some.
  return types.length === 0 || types.flat().some((type) => /^(click|mouse|pointer)/.test(type));
}
