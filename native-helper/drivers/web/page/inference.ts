/**
 * Decides about changes that came where the cause could not be followed: after a message that names no request, a module
 * loaded on demand, or a timer that the page had taken hold of. They count only in a page that does nothing by itself.
 */
import type { Measurement } from "../../measurements.ts";
import type { Follow } from "./follow.ts";
import { type Untraced, wordsAdded } from "./ledger.ts";
import { hasNews, isNews, isRestless, listeningSince, remember } from "./news.ts";
import { startTimer } from "./timers.ts";

/** A clock or a ticker changes again within this time. */
const TICK_MS = 1_100;
/** So does a feed or a status line. The page must keep still for this long, before the input or else after it. */
const STILL_MS = 5_500;
const LOOK_MS = 50;

function wordsIn(changes: Untraced[]): string {
  return changes.map(({ record }) => wordsAdded(record)).join(" ");
}

/** Resolves to a measurement if something changed at the right time and is still not proof. */
export async function infer(follow: Follow, patience: number): Promise<Measurement[]> {
  const { ledger, fields } = follow;
  const deadline = Date.now() + patience;
  const due = Math.max(0, ...ledger.suspectTimes.map(([, to]) => to));
  const known = follow.arrivedAt - listeningSince() >= STILL_MS || follow.loadedCode;
  for (const started = Date.now(); ; await new Promise<void>((resolve) => startTimer(resolve, LOOK_MS))) {
    const now = Date.now();
    fields.compare(ledger.noise);
    const doubtful = ledger.doubtful(false);
    // What merely goes may be an earlier toast or hint whose time is up.
    const candidates = doubtful.filter(
      ({ record }) => (record.attributeName || wordsAdded(record)) && !isRestless(record.target),
    );
    const filled = follow.doubtfulFields(false);
    const found = candidates.length + filled.length > 0;
    const spoiled =
      follow.disturbed || hasNews() || ledger.untraced.some((change) => !ledger.isSuspect(change) && isNews(change));
    const stillFor = known && filled.length === 0 ? TICK_MS : STILL_MS;
    if (found && !spoiled && now >= (candidates[0]?.at ?? started) + stillFor) {
      follow.trust(
        doubtful.filter(({ record }) => !isRestless(record.target)),
        filled,
      );
      return [];
    }
    if (!spoiled && !follow.stopped && now < deadline && (found || now < due)) continue;
    // Under a run of inputs, all of a page's news comes at a suspect time, and it would pass for a still page.
    if (patience > 0) remember(ledger.untraced);
    const detail = wordsIn(doubtful).trim().slice(0, 200);
    return detail ? [{ of: "untied-change", detail }] : [];
  }
}
