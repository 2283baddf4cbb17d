/** The cells of a whole job, and the sums that are held against the target. */
import { times } from "../goals.ts";
import type { Score } from "../race.ts";
import type { Outcome } from "../suite.ts";

/** The most that Deskhand may take, as a share of what the best peer does. */
const TARGETS = { calls: 2 / 3, bytes: 1 / 2, ms: 1 / 2 };
const WORDS = { calls: "calls", bytes: "bytes", ms: "time" };
type Figure = keyof typeof TARGETS;

const sum = (scores: Score[], figure: Figure): number => scores.reduce((all, score) => all + (score[figure] ?? 0), 0);

function cost(scores: Score[]): string {
  const [calls, bytes, ms] = [sum(scores, "calls"), sum(scores, "bytes"), sum(scores, "ms")];
  return `${calls} call${calls === 1 ? "" : "s"}, ${(bytes / 1000).toFixed(1)} kB, ${(ms / 1000).toFixed(2)} s`;
}

export function jobOutcome(line: string, scores: Score[]): Outcome {
  const cells = scores.map((score) => [score.name, score.failure ? "**not solved**" : cost([score])]);
  return { scores, verdicts: [], grid: { line, cells: Object.fromEntries(cells) } };
}

/** A line for each tool and each target. Deskhand is compared with a peer on the jobs that both have solved. */
export function totals(outcomes: Outcome[]): string {
  const jobs = outcomes.map(({ scores }) => scores.filter(({ failure }) => !failure));
  const solvedBy = (tool: string, among = jobs): Score[] => among.flat().filter(({ name }) => name === tool);
  const tools = [...new Set(outcomes.flatMap(({ scores }) => scores.map(({ name }) => name)))];
  const shares = (figure: Figure): { peer: string; share: number }[] =>
    tools
      .filter((tool) => tool !== "Deskhand")
      .map((peer) => {
        const both = jobs.filter((job) => solvedBy(peer, [job]).length + solvedBy("Deskhand", [job]).length === 2);
        return { peer, share: sum(solvedBy("Deskhand", both), figure) / sum(solvedBy(peer, both), figure) };
      })
      .filter(({ share }) => !Number.isNaN(share));
  const verdicts = (Object.keys(TARGETS) as Figure[]).flatMap((figure) =>
    shares(figure)
      .sort((a, b) => b.share - a.share)
      .slice(0, 1)
      .map(({ peer, share }) => {
        const met = share <= TARGETS[figure] ? "met" : "**missed**";
        return `- ${met}: ${times(share)} the ${WORDS[figure]} of ${peer} (target ${times(TARGETS[figure])})`;
      }),
  );
  const lines = tools.map(
    (tool) => `- ${tool} solved ${solvedBy(tool).length} of ${jobs.length}: ${cost(solvedBy(tool))}`,
  );
  return [...lines, ...verdicts].join("\n");
}
