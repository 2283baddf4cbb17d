import type { Score } from "./race.ts";

export interface Verdict {
  /** The measured figure, and the target that it is held against. */
  text: string;
  met: boolean;
}

/** A target. It is missed when a figure that it needs could not be measured. */
export type Goal = (ours: Score, others: Score[]) => Verdict;

function best(others: Score[], kind: Score["kind"], figure: "ms" | "bytes", names = /./): number {
  const figures = others.filter((score) => score.kind === kind && !score.failure && names.test(score.name));
  return figures.length > 0 ? Math.min(...figures.map((score) => score[figure])) : Number.NaN;
}

export const times = (ratio: number): string => `${ratio.toFixed(ratio < 0.1 ? 3 : ratio < 10 ? 2 : 0)}x`;

const UNMEASURED = { text: "nothing to compare with", met: false };

export function faster(factor: number, than = "the best peer", names?: RegExp): Goal {
  return (ours, others) => {
    const ratio = best(others, "peer", "ms", names) / ours.ms;
    if (Number.isNaN(ratio)) return UNMEASURED;
    return { text: `${times(ratio)} as fast as ${than} (target ${factor}x)`, met: ratio >= factor };
  };
}

export function smaller(factor: number): Goal {
  return (ours, others) => {
    const ratio = best(others, "peer", "bytes") / ours.bytes;
    return { text: `${times(ratio)} as small (target ${factor}x)`, met: ratio >= factor };
  };
}

export function within(factor: number, of = "the floor"): Goal {
  return (ours, others) => {
    const ratio = ours.ms / best(others, "reference", "ms");
    if (Number.isNaN(ratio)) return UNMEASURED;
    return { text: `${times(ratio)} ${of} (limit ${factor}x)`, met: ratio <= factor };
  };
}

export function withinMs(limit: number): Goal {
  return (ours, others) => {
    const extra = ours.ms - best(others, "reference", "ms");
    return { text: `${extra.toFixed(0)} ms over the floor (limit ${limit})`, met: extra <= limit };
  };
}

export function bytesUnder(limit: number): Goal {
  return (ours) => ({ text: `${ours.bytes} bytes (limit ${limit})`, met: ours.bytes < limit });
}

/** The target of every row that has none of its own. */
export const leads: Goal = (ours, others) => {
  const verdicts = [faster(2), within(1.25)].map((goal) => goal(ours, others));
  const text = verdicts.flatMap((verdict) => (verdict === UNMEASURED ? [] : [verdict.text])).join(", or ");
  return { text: text || UNMEASURED.text, met: verdicts.some(({ met }) => met) };
};
