import { messageOf } from "../../../src/protocol/errors.ts";
import { type Result, succeeded } from "../../../src/protocol/result.ts";
import { VERBS, type VerbDefinition } from "../../../src/protocol/verbs.ts";
import type { Input } from "../../drivers/driver.ts";
import type { CallRecord } from "../../engine/record.ts";
import type { Refs } from "../../engine/tree/refs.ts";
import type { Session } from "../../session.ts";
import { type Occurrence, type RecordedStep, recordedStepOf } from "./recorded-step.ts";
import { Repeats } from "./repeats.ts";

const KEPT = 1_000;
const KEPT_CHARACTERS = 16_000_000;
const KEPT_MS = 3_600_000;
/** Calls are boiled down once things have been quiet for this long, so that no reply waits for it. */
const QUIET_MS = 100;
/** How many calls may wait for that, each holding on to its trees. */
const BACKLOG = 12;

export interface Entry {
  session: Session;
  /** Counts the session's steps from 1. */
  number: number;
  /** The call's id, and that of the batch or run that it was in. */
  calls: (number | undefined)[];
  recorded: RecordedStep;
}

type Kept = Omit<Entry, "recorded"> & { at: number; size: number; recorded?: RecordedStep; raw?: Occurrence };

function isStep({ verb, args }: CallRecord, { status }: Result): boolean {
  const definition: VerbDefinition | undefined = Object.hasOwn(VERBS, verb) ? VERBS[verb as "check"] : undefined;
  if (verb === "check") return status === "ok";
  return definition?.kind === "act" && status !== "refused" && (verb !== "clipboard" || typeof args.text === "string");
}

function pointsOf(input: Input | undefined): Occurrence["points"] {
  if (input?.kind === "drag")
    return { target: input.from.point, via: input.via?.map(({ point }) => point), to: input.to.point };
  return input && "at" in input ? { target: input.at?.point } : undefined;
}

/** What each session has done lately. It holds typed text, and so lives in memory alone. */
export class History {
  readonly repeats = new Repeats();
  readonly #refs: Refs;
  readonly #counts = new WeakMap<Session, { last: number; saved: number }>();
  readonly #timer = setTimeout(() => this.#tidy(), QUIET_MS).unref();
  readonly #expiry = setTimeout(() => this.#tidy(), KEPT_MS + QUIET_MS).unref();
  #kept: Kept[] = [];
  #backlog = 0;

  constructor(refs: Refs) {
    this.#refs = refs;
  }

  finished(record: CallRecord, result: Result): void {
    const { session, id, parent } = record;
    const count = this.count(session);
    if (isStep(record, result)) {
      const raw = { ...record, status: result.status, points: pointsOf(record.input) };
      const size = String(record.args.text ?? record.args.value ?? record.args.source).length;
      this.#kept.push({ session, number: ++count.last, calls: [id, parent], at: Date.now(), size, raw });
      this.repeats.add(record, result, count.last);
      if (++this.#backlog === BACKLOG) setImmediate(() => this.#tidy());
      this.#timer.refresh();
      this.#expiry.refresh();
    } else if (record.verb === "recipe" && succeeded(result.status)) {
      // A replay with nothing unsaved before it was a job of its own, not the start of the next recipe.
      const first = this.#kept.find((each) => each.calls[1] === id);
      if (first?.number === count.saved + 1) count.saved = count.last;
    }
  }

  /** The number of the session's last step, and of the last one that has been saved. */
  count(session: Session): { last: number; saved: number } {
    const count = this.#counts.get(session) ?? { last: 0, saved: 0 };
    this.#counts.set(session, count);
    return count;
  }

  entries(): Entry[] {
    this.#tidy();
    return this.#kept as Entry[];
  }

  /** One call that cannot be made sense of must not keep the others from being saved. */
  #boilDown(raw: Occurrence): RecordedStep {
    try {
      return recordedStepOf(raw, this.#refs);
    } catch (error) {
      const { verb, status } = raw;
      return {
        verb,
        status,
        fault: messageOf(error),
        args: {},
        names: [],
        labels: [],
        conditions: [],
        troubled: false,
      };
    }
  }

  #tidy(): void {
    let size = 0;
    const oldest = this.#kept.findLastIndex((each, index) => {
      size += each.size;
      return size > KEPT_CHARACTERS || this.#kept.length - index > KEPT || Date.now() - each.at > KEPT_MS;
    });
    this.#kept = this.#kept.slice(oldest + 1);
    for (const each of this.#kept) {
      each.recorded ??= this.#boilDown(each.raw as Occurrence);
      each.raw = undefined;
    }
    this.#backlog = 0;
  }
}
