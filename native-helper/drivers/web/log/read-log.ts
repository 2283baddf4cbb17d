/** Answers `logs` for a tab. */
import type { Call } from "../../../call.ts";
import type { Log, LogEntry, LogKind } from "../../common/logs.ts";
import type { Tab } from "../tab.ts";
import { requestText } from "./network.ts";
import { placeOf } from "./source-maps.ts";

/** A page that hangs, or that shows a dialog, gives no bodies and no source maps. Its log is still worth having. */
const DETAILS_MS = 3_000;
/** Only this many of the latest errors and warnings are located through source maps. */
const MOST_LOCATED = 100;
/** How far the page's time of a request may be from the browser's. */
const CLOCKS_MS = 50;

async function consoleEntries(tab: Tab, wait: (work: Promise<unknown>) => Promise<void>): Promise<LogEntry[]> {
  const entries = [...tab.log.console.entries];
  const wanted = entries.filter(({ error, label }) => error || label === "warning").slice(-MOST_LOCATED);
  const places = new Map(
    wanted.map((entry) => [entry, entry.frames[0] && placeOf(entry.frames[0], entry.origin.page)]),
  );
  await wait(Promise.all(wanted.map(async (entry) => places.set(entry, await tab.log.locate(entry)))));
  return entries.map((entry) => ({ ...entry, page: entry.origin.page, parts: { at: places.get(entry) } }));
}

/** Of the requests from before the tab was listened to, the page itself remembers the address, status and time. */
async function unheardRequests(tab: Tab): Promise<LogEntry[]> {
  const { page, requests } = await (await tab.document()).ask("pastRequests");
  const { entries } = tab.log.network.buffer;
  return requests
    .filter(
      ({ url, at }) =>
        at < tab.recordingSince && !entries.some((heard) => heard.url === url && heard.at <= at + CLOCKS_MS),
    )
    .map(({ url, at, ms, status, data }) => ({
      kind: "network",
      at,
      label: `${status || "no status"} in ${ms} ms`,
      text: requestText("", url, page),
      error: status >= 400,
      page,
      data,
    }));
}

export async function readLog(tab: Tab, kind: LogKind | undefined, call: Call): Promise<Log | undefined> {
  if (kind === "output") return undefined;
  const gaps = new Set<string>();
  const wait = async (work: Promise<unknown>): Promise<void> => {
    await call
      .within(Math.min(DETAILS_MS, call.remaining() / 4), (child) => tab.wait(work, child))
      .catch(() => gaps.add("the page is not answering, so bodies and source lines may be missing"));
  };
  const { log } = tab;
  const entries: (LogEntry & { data?: boolean })[] = kind === "network" ? [] : await consoleEntries(tab, wait);
  if (kind !== "console") {
    const exchanges = [...log.network.buffer.entries];
    const earlier = unheardRequests(tab).then((unheard) => {
      entries.push(...unheard);
      if (unheard.length > 0) gaps.add("requests from before this tab was first used have no method and no bodies");
    });
    await wait(Promise.all([earlier, ...exchanges.map((exchange) => log.network.fetchBody(exchange))]));
    entries.push(...exchanges.map((each) => ({ ...each, parts: { sent: each.sent, received: each.received } })));
  }
  const hide = await call.race(log.hider(tab.session));
  // A page in development loads hundreds of modules, which would crowd out the rest.
  const shown = entries.filter(({ data, error }) => kind === "network" || data !== false || error);
  if (shown.length < entries.length) gaps.add("scripts, styles and pictures that loaded are listed with kind: network");
  return {
    entries: shown.map(({ kind: own, at, label, text, error, page, parts = {} }) => ({
      ...{ kind: own, at, label, error, page, text: hide(text) },
      parts: Object.fromEntries(Object.entries(parts).map(([name, part]) => [name, part && hide(part)])),
    })),
    gaps: [
      ...(kind === "network" ? [] : log.console.gaps),
      ...(kind === "console" ? [] : log.network.buffer.gaps),
      ...gaps,
    ],
  };
}
