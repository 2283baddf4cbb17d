/** The browser's print preview. `print()` does not return while it shows, so it holds a page still as a dialog does. */
import { setTimeout as delay } from "node:timers/promises";
import type { Connection } from "./cdp.ts";
import type { Tab } from "./tab.ts";

const PREVIEW = /^(chrome|edge|brave):\/\/print\/?$/;
/** A page that answers within this time is not the one being printed. */
const ANSWER_MS = 200;
/** What the preview's own Cancel button sends to the browser. Closing its target does nothing. */
const CANCEL = "chrome.send('closePrintPreviewDialog'); chrome.send('dialogClose')";

async function cancel(connection: Connection, targetId: string): Promise<void> {
  const { sessionId } = await connection.root.send("Target.attachToTarget", { targetId, flatten: true });
  connection.session(sessionId).post("Runtime.evaluate", { expression: CANCEL });
}

/** Shows a preview as the tab's dialog for as long as it keeps the tab from answering. No event tells of one. */
export async function showPrintPreview(tab: Tab, connection: Connection): Promise<void> {
  const { targetInfos } = await connection.root.send("Target.getTargets");
  const own = targetInfos.find(({ targetId }) => targetId === tab.targetId);
  // Nothing names the tab that a preview is of, but it takes that tab's title, if the page gives one.
  const preview = targetInfos.find(
    ({ url, title, targetId }) =>
      own && PREVIEW.test(url) && targetId !== tab.targetId && (title === own.title || own.url.endsWith(own.title)),
  );
  if (!own || !preview) return;
  // A page that is paused for printing may still evaluate, but it runs no task.
  const expression = "scheduler.postTask(() => 0, { priority: `user-blocking` })";
  const answer = tab.session.send("Runtime.evaluate", { expression, awaitPromise: true });
  if ((await Promise.race([answer, delay(ANSWER_MS)])) || tab.dialog) return;
  const key = `print${preview.targetId}`;
  const dismiss = (): Promise<unknown> => cancel(connection, preview.targetId).then(() => answer);
  tab.showDialog({ key, type: "print", message: "Print preview", url: own.url, answer: "", dismiss });
  await answer.finally(() => tab.dialog?.key === key && tab.showDialog(undefined));
}
