import type { Goal, Verdict } from "./goals.ts";
import { type Entrant, race, type Score } from "./race.ts";

/** For trying a row out. */
const MOST_ROUNDS = Number(process.env.ROUNDS ?? Number.POSITIVE_INFINITY);

export interface Outcome {
  scores: Score[];
  verdicts: Verdict[];
}

export interface Row<Setting> {
  name: string;
  /** What it puts on `stack` is ended after the row. */
  measure(setting: Setting, stack: AsyncDisposableStack): Promise<Outcome>;
}

/** Rows that share a desktop or browsers, and the tools under test. */
export interface Suite<Setting> {
  start(stack: AsyncDisposableStack): Promise<Setting>;
  rows: Row<Setting>[];
}

/** A row in which entrants race, and Deskhand's score is held against the goals. */
export function raceRow<Setting>(
  name: string,
  rounds: number,
  goals: Goal[],
  enter: (setting: Setting, stack: AsyncDisposableStack) => Promise<Entrant[]> | Entrant[],
): Row<Setting> {
  return {
    name,
    async measure(setting, stack) {
      const scores = await race(await enter(setting, stack), Math.min(rounds, MOST_ROUNDS));
      const ours = scores.find(({ kind }) => kind === "deskhand") as Score;
      return { scores, verdicts: ours.failure ? [] : goals.map((goal) => goal(ours, scores)) };
    },
  };
}
