/** The one result of several steps. Its status is no better than that of the worst. */
import { LIMITS } from "../../../src/protocol/limits.ts";
import { type Outcome, type Status, succeeded } from "../../../src/protocol/result.ts";
import { mention, plural } from "../../../src/protocol/text.ts";
import { VERBS } from "../../../src/protocol/verbs.ts";
import type { CallContext } from "../../engine/context.ts";
import { withoutState } from "../../engine/locate/recover/refusal.ts";
import type { WindowTree } from "../../engine/tree/window-tree.ts";
import { netDiff, placeOf } from "./net-diff.ts";
import type { Performed } from "./sequence.ts";
import type { Step } from "./step.ts";

/** Characters of what the reads among the steps have to show. */
const SHOWN = LIMITS.page * 4;
/** Characters of the last step's own changes. */
const PROOF_SIZE = 240;
const FOREGROUND = "used the foreground";

interface Reply {
  /** It has the verdicts, and only those reads that were asked for. */
  brief: boolean;
  /** The lines of the net change. */
  net: string[];
  /** Characters left for reads. */
  left: number;
}

/** `step 3`, or `steps 1-3, 5`. */
export function stepList(numbers: number[]): string {
  const runs = numbers
    .filter((number) => !numbers.includes(number - 1))
    .map((first) => {
      const last = numbers.find((number) => number >= first && !numbers.includes(number + 1));
      return last === first ? `${first}` : `${first}-${last}`;
    });
  return `step${numbers.length === 1 ? "" : "s"} ${runs.join(", ")}`;
}

function numbersOf(done: Performed[]): number[] {
  return done.map(({ step }) => step.number);
}

/** The app is named once, and again only where it changes. */
function summaryOf({ result, record }: Performed, previous: Performed | undefined): string {
  const [app, before] = [record, previous?.record].map((each) => each?.handle?.window.app.name);
  const suffix = ` in ${mention(app ?? "")}`;
  return app === before && result.summary.endsWith(suffix) ? result.summary.slice(0, -suffix.length) : result.summary;
}

/** Whether what an `open` showed is still there at the end, and no later step reads what is wanted of it. */
function stillShows(opened: Performed, later: Performed[]): boolean {
  return later
    .filter((each) => placeOf(each) === placeOf(opened))
    .every(({ step: { verb }, record }) => {
      const showsAnew = verb === "open" || verb === "snapshot";
      const gone = record?.observed.some(({ before, after }) => {
        const isIt = ({ window }: WindowTree): boolean => window.id === opened.record?.handle?.window.id;
        return before.trees.find(isIt)?.root.key !== after.trees.find(isIt)?.root.key;
      });
      return !showsAnew && !gone;
    });
}

/** Whether an earlier `open` and the batch's diff together show the window that this step worked in. */
function isShownAlready(done: Performed[], index: number): boolean {
  const place = placeOf(done[index] as Performed);
  return done.some(
    (each, at) =>
      at < index && each.step.verb === "open" && placeOf(each) === place && stillShows(each, done.slice(at + 1)),
  );
}

/** A row that one step adds lies deeper in the net change, if an earlier step brought its list. */
function unindented(change: string): string {
  return change.replace(/^\+ +/, "+ ");
}

/** The proof of a batch's last step, with its first changes if the net change lacks them, as it does a closed dialog. */
function proofOf({ result }: Performed, net: string[]): string[] {
  const told = result.evidence.filter((line) => !line.startsWith(FOREGROUND));
  const shown = new Set(net.map(unindented));
  const own = result.changes.filter((line) => !shown.has(unindented(line)));
  // A title that loses its mark of unsaved work is all that shows of a save.
  if (own.length < result.changes.length) return [...told, ...own.filter((line) => line.startsWith("~ window "))];
  const first = own.filter((_, index) => index === 0 || own.slice(0, index + 1).join().length <= PROOF_SIZE);
  return [...told, ...first, ...(first.length < own.length ? ["(and more)"] : [])];
}

/** One line for a step that held, with only what its caller must hear. All of the evidence for one that did not. */
function linesOf(done: Performed[], index: number, reply: Reply): string[] {
  const performed = done[index] as Performed;
  const { step, result, record } = performed;
  const { status, code, evidence, next, data } = result;
  const isLast = index === done.length - 1;
  const head = `${step.number}. ${status}${code ? ` (${code})` : ""}: ${summaryOf(performed, done[index - 1])}`;
  const opens = step.verb === "open";
  const reads = opens
    ? !reply.brief && stillShows(performed, done.slice(index + 1))
    : step.verb !== "check" && status === "ok";
  const proves = isLast && status === "verified";
  // What `open` says on first contact with an app is not said again.
  const essentials = opens ? evidence : proves ? proofOf(performed, reply.net) : (record?.notes ?? []);
  const whole = reads || !succeeded(status);
  let shown = whole ? (data?.lines ?? []) : [];
  if (status === "refused" && isShownAlready(done, index)) shown = withoutState(shown);
  reply.left -= shown.join().length;
  if (reply.left < 0 && shown.length > 0 && !isLast) shown = ["(left out: the steps show too much for one result)"];
  const details = whole ? [...evidence, ...(next ? [next] : []), ...shown] : essentials;
  return [head, ...details.map((line) => `  ${line}`)];
}

function verdictOf(steps: Step[], done: Performed[]): Pick<Outcome, "status" | "code" | "summary"> {
  const last = done.find(({ overturned }) => overturned) ?? (done.at(-1) as Performed);
  const unverified = done.filter(({ result }) => result.status === "unverified");
  const open = unverified.filter(({ vouched }) => !vouched);
  if (done.length < steps.length || last.overturned || ["refused", "failed"].includes(last.result.status)) {
    const { status, code } = last.result;
    // A refusal says that the whole call can be made again, which is not so once any step has sent input.
    const after: Status = open.length > 0 ? "unverified" : "failed";
    return {
      status: status === "refused" && done.some(({ sent }) => sent) ? after : status,
      code,
      summary: `stopped at step ${last.step.number} of ${steps.at(-1)?.number}, which ${status === "failed" ? "" : "was "}${status}`,
    };
  }
  const ran = `ran ${plural(steps.length, "step")}`;
  if (open.length > 0) {
    const summary = `${ran}, but nothing proves ${stepList(numbersOf(open))}`;
    return { status: "unverified", code: open[0]?.result.code, summary };
  }
  const undone = done
    .slice(1)
    .find(({ record }) => record?.notes.some((note) => note.startsWith("later: after it was")));
  if (undone) {
    const summary = `${ran}, but by step ${undone.step.number} the app had undone an earlier one`;
    return { status: "unverified", code: "reverted", summary };
  }
  if (unverified.length > 0) {
    return {
      status: "ok",
      summary: `${ran}; only the check that follows vouches for ${stepList(numbersOf(unverified))}`,
    };
  }
  const actions = done.filter(({ step, sent }) => sent || VERBS[step.verb].kind === "act");
  const proven = actions.length > 0 && actions.every(({ result, sent }) => result.status === "verified" || !sent);
  return {
    status: proven && actions.some(({ result }) => result.status === "verified") ? "verified" : "ok",
    summary: ran,
  };
}

function whatWasSent(steps: Step[], done: Performed[]): string {
  const sent = numbersOf(done.filter((each) => each.sent));
  const left = steps.slice(done.length).map(({ number }) => number);
  return [
    sent.length > 0 ? `Input was sent for ${stepList(sent)}. Look before repeating any of it.` : "Nothing was sent.",
    ...(left.length > 0 ? [`Not run: ${stepList(left)}.`] : []),
  ].join(" ");
}

export function report(steps: Step[], done: Performed[], context: CallContext, wantsBrief = false): Outcome {
  const verdict = verdictOf(steps, done);
  const brief = wantsBrief && succeeded(verdict.status);
  const changes = brief ? [] : netDiff(done, context);
  const reply: Reply = { brief, net: changes, left: SHOWN };
  const foreground = done.filter(({ result }) => result.evidence.some((line) => line.startsWith(FOREGROUND)));
  return {
    ...verdict,
    summary: verdict.status === "refused" ? `${verdict.summary}.` : verdict.summary,
    evidence: [
      ...done.flatMap((_, index) => linesOf(done, index, reply)),
      ...(foreground.length > 0 ? [`used the foreground in ${stepList(numbersOf(foreground))}`] : []),
    ],
    changes,
    next: succeeded(verdict.status) ? undefined : whatWasSent(steps, done),
    data: {
      steps: done.map(({ step: { number }, result: { verb, status, code, summary, ms }, sent }) => ({
        number,
        verb,
        status,
        code,
        summary,
        sent,
        ms,
      })),
      picture: done.findLast(({ result }) => result.data?.picture)?.result.data?.picture,
    },
  };
}
