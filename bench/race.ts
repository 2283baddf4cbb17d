import { setTimeout as delay } from "node:timers/promises";

/** What a tool handed back: the text that a model would read, and any picture. */
export interface Reply {
  text: string;
  image?: Buffer;
  /** A peer's `structuredContent`. It may hold the answer, and is not counted in the size. */
  data?: string;
  /** The time taken, where the client is another process and measures it. */
  ms?: number;
}

export type Step = () => Promise<Reply>;

export interface Entrant {
  name: string;
  /** A reference is the raw protocol's floor, or Deskhand itself on a smaller input. */
  kind: "deskhand" | "peer" | "reference";
  /** Not timed. Returns the step that is. */
  prepare(round: number): Promise<Attempt>;
  /** Ends what a failed entrant may still be doing, so that the others do not pay for it. */
  dropOut?(): Promise<void>;
}

export interface Attempt {
  run(): Promise<Reply>;
  /** Not timed. Throws unless the reply and the app's own state show that the job was done. */
  check(reply: Reply): unknown;
}

export interface Score {
  name: string;
  kind: Entrant["kind"];
  /** Medians. */
  ms: number;
  bytes: number;
  /** For a whole job, whose other figures are then sums over its calls. */
  calls?: number;
  /** Why the entrant dropped out. */
  failure?: string;
}

/** Lets the last entrant's leftover work end, so that the next one does not pay for it. */
const REST_MS = 30;

/** An entrant that has not answered by then drops out. */
const PATIENCE_MS = 15_000;

export function inTime<T>(work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`No answer in ${PATIENCE_MS / 1000} s`)), PATIENCE_MS);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** For trying a row out. */
const MOST_ROUNDS = Number(process.env.ROUNDS ?? Number.POSITIVE_INFINITY);

/** Times each entrant once a round, starting each round with the next one. The first round warms up and is not counted. */
export async function race(entrants: Entrant[], rounds: number): Promise<Score[]> {
  const lanes = entrants.map((entrant) => ({ entrant, ms: [] as number[], bytes: [] as number[], failure: "" }));
  for (let round = 0; round <= Math.min(rounds, MOST_ROUNDS); round++) {
    const first = round % lanes.length;
    for (const lane of [...lanes.slice(first), ...lanes.slice(0, first)].filter(({ failure }) => !failure)) {
      try {
        const attempt = await lane.entrant.prepare(round);
        await delay(REST_MS);
        const started = performance.now();
        const reply = await inTime(attempt.run());
        const ms = reply.ms ?? performance.now() - started;
        await attempt.check(reply);
        if (round === 0) continue;
        lane.ms.push(ms);
        lane.bytes.push(Buffer.byteLength(reply.text) + (reply.image?.length ?? 0));
      } catch (error) {
        lane.failure = (error as Error).message;
        await lane.entrant.dropOut?.();
      }
    }
  }
  return lanes.map(({ entrant: { name, kind }, ms, bytes, failure }) =>
    failure
      ? { name, kind, ms: Number.NaN, bytes: Number.NaN, failure }
      : { name, kind, ms: median(ms), bytes: median(bytes) },
  );
}

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Asks until the answer is truthy. */
export async function until<T>(
  what: string,
  ask: () => T | Promise<T>,
  pauseMs = 20,
  patienceMs = PATIENCE_MS,
): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + patienceMs; Date.now() < deadline; ) {
    const answer = await ask();
    if (answer) return answer;
    if (pauseMs > 0) await delay(pauseMs);
  }
  throw new Error(`Waited in vain for ${what}`);
}

export const NOTHING: Reply = { text: "" };

/** Several calls as one step. */
export const inTurn =
  (...steps: Step[]): Step =>
  async () => {
    let text = "";
    for (const step of steps) text += (await step()).text;
    return { text };
  };

/** What a tool that reports no effect leaves to the agent: act, then read again until the effect shows. */
export async function actAndLook(
  act: () => Promise<Reply>,
  look: () => Promise<Reply>,
  effect: string,
): Promise<Reply> {
  const acted = await act();
  const seeEffect = async (): Promise<string> => {
    const { text } = await look();
    return text.includes(effect) ? text : "";
  };
  return { text: acted.text + (await until(effect, seeEffect, 0)) };
}

export function mustHold({ text, data = "" }: Reply, expected: string): void {
  if (!(text + data).includes(expected)) throw new Error(`The reply lacks "${expected}": ${text.slice(0, 300)}`);
}
