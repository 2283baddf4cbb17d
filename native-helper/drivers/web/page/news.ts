/** What this document has done unasked while it was being worked with. A page that has news proves nothing by changing. */
import { onlyCounts, type Untraced, wordsAdded } from "./ledger.ts";
import { startTimer } from "./timers.ts";

export const WATCHED = { subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true };
/** How long news counts against a page. */
const MEMORY_MS = 60_000;
/** Listening ends this long after the last read. */
const LINGER_MS = 120_000;
/** A page as young as this is still building itself. */
const LOADING_MS = 3_000;

/** What has ticked, gone or been restyled, none of which is news by itself. */
const restless = new WeakSet<Node>();
const observer = new MutationObserver((records) => {
  const handled = isHandlingInput();
  remember(records.map((record) => ({ record, at: Date.now(), source: handled ? "input" : "unknown" })));
});
let since: number | undefined;
let lastRead = 0;
let paused = false;
let newsUntil = 0;

/** The code that runs is answering a pointer, a key or the focus. */
export function isHandlingInput(): boolean {
  return window.event instanceof UIEvent && window.event.isTrusted;
}

export function isNews({ record, source }: Untraced): boolean {
  return source !== "input" && wordsAdded(record) !== "" && !onlyCounts(record);
}

export function remember(changes: Untraced[]): void {
  for (const change of changes) {
    const { record, at } = change;
    if (at < performance.timeOrigin + LOADING_MS) since &&= isNews(change) ? Math.max(since, at) : since;
    else if (newsUntil < at + MEMORY_MS - 1000 && isNews(change)) newsUntil = at + MEMORY_MS;
    if (record.attributeName || (wordsAdded(record) && onlyCounts(record))) restless.add(record.target);
  }
}

export function isRestless(node: Node): boolean {
  return restless.has(node);
}

export function hasNews(): boolean {
  return Date.now() < newsUntil;
}

/** An earlier input has left work running, whose changes are due until this time. */
export function expectNews(until: number): void {
  newsUntil = Math.max(newsUntil, until);
}

/** Since when the document has been listened to, by `Date.now()`. */
export function listeningSince(): number {
  return since ?? Date.now();
}

function endIfUnused(): void {
  const left = lastRead + LINGER_MS - Date.now();
  if (left > 0) startTimer(endIfUnused, left);
  else {
    observer.disconnect();
    since = undefined;
  }
}

export function listenForNews(): void {
  lastRead = Date.now();
  if (since !== undefined) return;
  since = lastRead;
  startTimer(endIfUnused, LINGER_MS);
  if (!paused) observer.observe(document, WATCHED);
}

/** While an input is followed, its own observer sorts the changes and hands over those that were unasked. */
export function pauseNews(pause: boolean): void {
  paused = pause;
  if (pause) observer.disconnect();
  else if (since !== undefined) observer.observe(document, WATCHED);
}
