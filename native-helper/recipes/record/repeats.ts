/** Notices that a session is doing a job again, so that it can be offered a recipe. */

import { type Result, succeeded } from "../../../src/protocol/result.ts";
import type { CallRecord } from "../../engine/record.ts";
import type { Session } from "../../session.ts";

/** Fewer steps are no job. */
const SHORTEST = 3;
/** More than this between two like steps is seldom one job. */
const LONGEST_BEGUN = 12;
const KEPT = 200;

interface Done {
  /** The step's number in the session's history. */
  number: number;
  /** The call that it was, or was in. */
  call: number;
  /** What was done to what, without the text that may vary. Undefined if it did not succeed. */
  shape?: string;
  /** It put in a value, which a recipe could take as a parameter. */
  enters: boolean;
  /** It opened an app or a page, as a new job does. */
  opens: boolean;
  app?: string;
}

/** The numbers of a job's steps in the session's history. */
export interface Repeat {
  first: number;
  last: number;
  /** Those from here on have yet to be done again. */
  next?: number;
}

function shapeOf({ verb, args, element, handle }: CallRecord): string {
  const target = element ? [element.node.role, element.node.name] : args.target;
  return JSON.stringify([verb, handle?.window.app.id, target, args.keys, args.action, args.url]);
}

function isAt(at: number, job: Done[], steps: Done[]): boolean {
  return job.every(({ shape }, n) => shape && shape === steps[at + n]?.shape);
}

/** A batch is a job, and may repeat any earlier steps. Single calls count only when one round follows straight on another. */
function repeatedJob(steps: Done[], own: number): Done[] | undefined {
  for (let length = Math.max(own, SHORTEST); length * 2 <= steps.length; length++) {
    const job = steps.slice(-length);
    const latest = steps.length - 2 * length;
    if (length === own ? steps.some((_, at) => at <= latest && isAt(at, job, steps)) : isAt(latest, job, steps))
      return job;
  }
  return undefined;
}

/** The job that last began with the call's own steps, if it went well, took several calls and filled something in. */
function begunJob(steps: Done[], own: number): Done[] | undefined {
  const [earlier, start] = [steps.slice(0, -own), steps.slice(-own)];
  const at = earlier.findLastIndex((_, index) => isAt(index, start, earlier));
  const end = earlier.findIndex(({ opens, app }, index) => index >= at + own && (opens || app !== start.at(-1)?.app));
  const job = at < 0 ? [] : earlier.slice(at, end < 0 ? undefined : end);
  const rest = job.slice(own);
  const isWorthIt = new Set(rest.map(({ call }) => call)).size > 1 && rest.some(({ enters }) => enters);
  return isWorthIt && job.length <= LONGEST_BEGUN && job.every(({ shape }) => shape) ? job : undefined;
}

export class Repeats {
  readonly #sessions = new WeakMap<Session, { steps: Done[]; offered: Set<string> }>();

  add(record: CallRecord, { status }: Result, number: number): void {
    const { steps = [], offered = new Set<string>() } = this.#sessions.get(record.session) ?? {};
    const step: Done = {
      number,
      call: record.parent ?? record.id,
      shape: succeeded(status) ? shapeOf(record) : undefined,
      enters: record.verb === "type" || record.verb === "set",
      opens: record.verb === "open",
      app: record.handle?.window.app.id,
    };
    this.#sessions.set(record.session, { steps: [...steps.slice(1 - KEPT), step], offered });
  }

  /** The job that this call has just begun again or repeated whole. Each job is offered once. */
  after({ session, id }: CallRecord): Repeat | undefined {
    const { steps = [], offered } = this.#sessions.get(session) ?? {};
    const own = steps.filter(({ call }) => call === id).length;
    const whole = own > 0 ? repeatedJob(steps, own) : undefined;
    const job = whole ?? (own > 0 ? begunJob(steps, own) : undefined) ?? [];
    const shapes = new Set(job.map(({ shape }) => shape));
    const key = [...shapes].sort().join();
    if (shapes.size < SHORTEST || offered?.has(key)) return undefined;
    offered?.add(key);
    const [first, last] = [job[0], job.at(-1)] as [Done, Done];
    return { first: first.number, last: last.number, next: whole ? undefined : job[own]?.number };
  }
}
