import type { Goal, Verdict } from "./goals.ts";
import { type Entrant, race, type Score } from "./race.ts";

export interface Outcome {
  scores: Score[];
  verdicts: Verdict[];
  /** For a table that several rows fill together: the line, and this row's cells by their columns' titles. */
  grid?: { line: string; cells: Record<string, string> };
}

export interface Row<Setting> {
  /** It starts with its table's prefix, as in `web: click`. */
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
      const scores = await race(await enter(setting, stack), rounds);
      const ours = scores.find(({ kind }) => kind === "deskhand") as Score;
      return { scores, verdicts: ours.failure ? [] : goals.map((goal) => goal(ours, scores)) };
    },
  };
}

export const brokenRow = ({ message }: Error): Outcome => ({
  scores: [{ name: "Deskhand", kind: "deskhand", ms: Number.NaN, bytes: Number.NaN, failure: message }],
  verdicts: [],
});
