/** Notices that a session has done the same job twice, so that it can be offered a recipe. */

import { type Result, succeeded } from "../../../src/protocol/result.ts";
import type { CallRecord } from "../../engine/record.ts";
import type { Session } from "../../session.ts";

/** Fewer steps are no job. */
const SHORTEST = 3;
const KEPT = 200;

interface Done {
  /** The step's number in the session's history. */
  number: number;
  /** The call that it was, or was in. */
  call: number;
  /** What was done to what, without the text that may vary. Undefined if it did not succeed. */
  shape?: string;
}

function shapeOf({ verb, args, element, handle }: CallRecord): string {
  const target = element ? [element.node.role, element.node.name] : args.target;
  return JSON.stringify([verb, handle?.window.app.id, target, args.keys, args.action, args.url]);
}

export class Repeats {
  readonly #sessions = new WeakMap<Session, { steps: Done[]; offered: Set<string> }>();

  add(record: CallRecord, { status }: Result, number: number): void {
    const { steps = [], offered = new Set<string>() } = this.#sessions.get(record.session) ?? {};
    const step = { number, call: record.parent ?? record.id, shape: succeeded(status) ? shapeOf(record) : undefined };
    this.#sessions.set(record.session, { steps: [...steps.slice(1 - KEPT), step], offered });
  }

  /**
   * The steps of the job that this call has just repeated, once for each job. A batch is a job, and may repeat any
   * earlier steps. Single calls show no start or end, so they count only when one round follows straight on another.
   */
  rangeAfter({ session, id }: CallRecord): string | undefined {
    const { steps = [], offered } = this.#sessions.get(session) ?? {};
    const own = steps.filter(({ call }) => call === id).length;
    if (own === 0) return undefined;
    for (let length = Math.max(own, SHORTEST); length * 2 <= steps.length; length++) {
      const job = steps.slice(-length);
      const startsAt = (at: number): boolean => job.every(({ shape }, n) => shape && shape === steps[at + n]?.shape);
      const latest = steps.length - 2 * length;
      if (!(length === own ? steps.some((_, at) => at <= latest && startsAt(at)) : startsAt(latest))) continue;
      const shapes = new Set(job.map(({ shape }) => shape));
      const key = [...shapes].sort().join();
      if (shapes.size < SHORTEST || offered?.has(key)) return undefined;
      offered?.add(key);
      return `${job[0]?.number}-${job.at(-1)?.number}`;
    }
    return undefined;
  }
}
