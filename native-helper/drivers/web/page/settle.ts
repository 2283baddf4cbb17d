/** Waits for the work that an input started, and for nothing else. */
import { DIALOGS } from "../../../../src/protocol/roles.ts";
import type { Measurement } from "../../measurements.ts";
import { finishAnimations } from "./animations.ts";
import type { Work } from "./cause.ts";
import { isShown, lineage } from "./dom.ts";
import type { Follow } from "./follow.ts";
import { liveNode } from "./keys.ts";
import { wheelWillMove } from "./scrolling.ts";
import { nextFrame, nextTask, startTimer } from "./timers.ts";
import { caretMove, changeOutOfView, hasSubstance, writing } from "./unseen.ts";

/** Once there is an effect, a timer this far from the input is taken for its undoing in due course, as of a toast. */
const HORIZON = 950;
/** What a response leads to may be put off this long. */
const AFTER_RESPONSE = 300;
const FEW_STEPS = 60;

export interface Settled {
  running: string[];
  measurements: Measurement[];
  /** The input has certainly changed something here. */
  certain: boolean;
  /** Work of the input's has gone on where it could not be followed. */
  doubtful: boolean;
}

/** When the server answered a request of the input's that no wrapper saw. */
export interface Answer {
  at: number;
  script: boolean;
}

/** Many libraries keep a closed dialog in the document, and only restyle a box around it. */
function hidDialog({ before, ledger }: Follow): boolean {
  const dialogs = [...(before?.nodes.values() ?? [])].filter(({ role }) => DIALOGS.has(role));
  return dialogs
    .flatMap(({ key }) => liveNode(key) ?? [])
    .some((dialog) => !isShown(dialog) && lineage(dialog).some((box) => ledger.caused.restyled(box)));
}

/** How long after the input a timer may still decide the outcome. A tick or a value is more often taken back late. */
function reachOf(follow: Follow): number {
  const { ledger } = follow;
  const written = writing(ledger);
  if (written !== "promise" && hidDialog(follow)) return HORIZON;
  if (written === "promise" || !hasSubstance(ledger)) return Number.POSITIVE_INFINITY;
  return written === "outcome" ? HORIZON : 1.7 * HORIZON;
}

/** Until when this work is worth waiting for. */
function worthUntil(follow: Follow, work: Work, deadline: number, reach: number): number {
  // A busy machine runs the same steps more slowly, so they are counted as well as timed.
  const early = work.kind !== "timer" && work.kind !== "reply" && follow.cause.begun < FEW_STEPS;
  if (work.kind === "request" || early) return deadline;
  const horizon = Math.max(
    follow.lastInput + (work.kind === "timer" ? reach : HORIZON),
    follow.lastResponse + AFTER_RESPONSE,
  );
  const limit = reach > 2 * HORIZON && work.kind !== "reply" ? deadline : Math.min(horizon, deadline);
  // A timer that is due in time is waited for even when a busy page runs it late.
  return work.due > limit ? 0 : work.kind === "timer" ? deadline : limit;
}

function describeWork({ kind, due }: Work, substance: boolean): string[] {
  const left = due - performance.now();
  if (kind === "timer")
    return left < (substance ? 2000 : 10_000) ? [`a timer due in ${Math.max(0, Math.round(left))} ms`] : [];
  return kind === "frame" ? ["an animation"] : [];
}

/** Resolves to false if there was nothing to wait for. */
async function waitOnce(follow: Follow, deadline: number, frames: { scrolls: number }): Promise<boolean> {
  const now = performance.now();
  const reach = follow.cause.pending.size > 0 ? reachOf(follow) : 0;
  const limits = [...follow.cause.pending.values()].map((work) => worthUntil(follow, work, deadline, reach));
  const until = Math.max(0, ...limits);
  const sleep = (ms: number): Promise<void> =>
    new Promise((resolve) => {
      const timer = startTimer(resolve, ms);
      follow.wake = (): void => {
        clearTimeout(timer);
        resolve();
      };
    });
  if (until > now) {
    await sleep(until - now);
    return true;
  }
  if (follow.provenance.mayReject && follow.cause.pending.size === 0) return true;
  const { scrolling } = follow;
  const owed = wheelWillMove && follow.request.events.includes("wheel") && scrolling.events === 0;
  if (owed && now < follow.lastInput + 2 * HORIZON) return nextFrame().then(() => true);
  if (scrolling.expected && !scrolling.ended && frames.scrolls !== scrolling.events) {
    frames.scrolls = scrolling.events;
    await nextFrame();
    // A smooth scroll takes a few frames to begin, and may skip one on its way.
    for (
      let spare = scrolling.gradual ? 3 : 0;
      spare > 0 && frames.scrolls === scrolling.events && !scrolling.ended;
      spare--
    )
      await nextFrame();
    return true;
  }
  if (now > follow.lastInput + 2 * HORIZON) return false;
  return finishAnimations((element) => follow.touched(element) && /\S/.test(element.textContent));
}

export async function settle(follow: Follow, patience: number, answers: Answer[]): Promise<Settled> {
  const deadline = performance.now() + patience;
  const frames = { scrolls: -1 };
  follow.hands.complete = true;
  do {
    // Events that the input queued, such as `toggle` or `hashchange`, come first.
    await nextTask();
    await nextTask();
  } while (!follow.stopped && performance.now() < deadline && (await waitOnce(follow, deadline, frames)));

  const { ledger, scrolling, cause } = follow;
  if (cause.hiddenTimerAt) await nextFrame().then(nextFrame);
  follow.fields.compare(ledger.noise);
  const certain = hasSubstance(ledger);
  follow.loadedCode = answers.some(({ script }) => script);
  // The helper may hear of an answer well before the page acts on it, or well after.
  ledger.suspectTimes = answers.map(({ at, script }) => [
    Math.max(follow.arrivedAt, at - AFTER_RESPONSE),
    at + (script ? HORIZON : AFTER_RESPONSE),
  ]);
  if (cause.hiddenTimerAt) ledger.suspectTimes.push([cause.hiddenTimerAt, cause.hiddenTimerAt + HORIZON]);
  const doubtful =
    ledger.suspectTimes.length > 0 ||
    ledger.untraced.some(({ source }) => source === "reply") ||
    follow.doubtfulFields(false).length > 0;
  const measurements = [
    changeOutOfView(ledger) ?? follow.handiwork?.change(ledger) ?? follow.looks?.change(ledger),
    follow.caret && caretMove(follow.caret),
    follow.validation.rejection(ledger),
  ];
  const files = [...(follow.fileInput?.files ?? [])].map(({ name }) => name);
  if (files.length > 0) measurements.push({ of: "file-held", detail: files.join(", ") });
  if (follow.request.drags) ledger.drifted = scrolling.unasked;
  if (scrolling.scroller) {
    const { scrollTop, scrollHeight, clientHeight, scrollLeft } = scrolling.scroller;
    measurements.push({
      of: "page-scrolled",
      top: scrollTop,
      left: scrollLeft,
      bottommost: scrollHeight - clientHeight,
    });
    ledger.caused.uncovered.add(scrolling.scroller);
    if (follow.request.scrolls) ledger.scrolled = scrolling.scroller;
  }
  return {
    running: [...new Set([...follow.cause.pending.values()].flatMap((work) => describeWork(work, certain)))].slice(
      0,
      1,
    ),
    measurements: measurements.filter((measurement) => measurement !== undefined),
    certain,
    doubtful,
  };
}
