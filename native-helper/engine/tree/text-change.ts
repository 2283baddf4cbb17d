/** How a change of a long text is told: by the lines that are new, since its start says nothing of them. */
import { plural, quote } from "../../../src/protocol/text.ts";

const [MOST_LINES, LINE_LENGTH] = [20, 200];

/** A line that has only moved, as in a terminal that scrolls, is not new. */
function newLines(before: string, after: string): string[] {
  const old = new Map<string, number>();
  for (const line of before.split("\n")) old.set(line.trimEnd(), (old.get(line.trimEnd()) ?? 0) + 1);
  return after.split("\n").flatMap((raw) => {
    const line = raw.trimEnd();
    const left = old.get(line) ?? 0;
    old.set(line, left - 1);
    return left > 0 || line === "" ? [] : line;
  });
}

/** A long line is shown from a little before where it begins to differ. */
function fromChange(line: string, before: string): string {
  if (line.length <= LINE_LENGTH) return quote(line, LINE_LENGTH);
  const old = before.split("\n").findLast((each) => each.slice(0, 20) === line.slice(0, 20)) ?? "";
  let same = 0;
  while (same < old.length && old[same] === line[same]) same++;
  const start = Math.max(0, Math.min(same - 20, line.length - LINE_LENGTH));
  return `${start > 0 ? "…" : ""}${quote(line.slice(start).replace(/^\p{Surrogate}/u, ""), LINE_LENGTH)}`;
}

/** The last of the new lines. Undefined for a text that is short enough to show whole, or has only lost lines. */
export function textChangeLines(before: string, after: string): string[] | undefined {
  const lines = after.length > LINE_LENGTH ? newLines(before, after) : [];
  if (lines.length === 0) return undefined;
  const skipped = lines.length > MOST_LINES ? [`(${plural(lines.length - MOST_LINES, "earlier line")})`] : [];
  return [...skipped, ...lines.slice(-MOST_LINES).map((line) => fromChange(line, before))];
}
