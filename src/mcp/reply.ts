/** Fits a result's text into what every client passes on to its model. */
import { LIMITS } from "../protocol/limits.ts";
import { type Result, renderResult } from "../protocol/result.ts";
import { clip, plural } from "../protocol/text.ts";

/** Characters kept of the summary, and of the next step. */
const SENTENCE = 1_500;
/** Room for the line that says what was left out. */
const NOTE = 100;

function sizeOf(lines: string[]): number {
  return lines.reduce((sum, line) => sum + line.length + 1, 0);
}

/** The first lines that fit in `room`. */
function leading(lines: string[], room: number): string[] {
  let size = 0;
  return lines.filter((line) => {
    size += line.length + 1;
    return size <= room;
  });
}

function start(lines: string[], room: number): string[] {
  if (sizeOf(lines) <= room) return lines;
  const kept = leading(lines, room - NOTE);
  const margin = lines[0]?.startsWith("  ") ? "  " : "";
  const left = plural(lines.length - kept.length, "more line");
  return [...kept, `${margin}(${left} left out for length: use snapshot, with target or find)`];
}

/** A long batch ends with the step that stopped it, so it is the middle that goes. */
function ends(lines: string[], room: number): string[] {
  if (sizeOf(lines) <= room) return lines;
  const last = leading(lines.toReversed(), (room - NOTE) / 2).reverse();
  const first = leading(lines, room - NOTE - sizeOf(last));
  return [...first, `(${plural(lines.length - first.length - last.length, "line")} left out for length)`, ...last];
}

/** The most that any one block may take, if the small ones stay whole and the large ones share the rest. */
function shareOf(blocks: string[][], room: number): number {
  const sizes = blocks.map(sizeOf).sort((a, b) => a - b);
  let left = room;
  for (const [index, size] of sizes.entries()) {
    const share = left / (sizes.length - index);
    if (size > share) return share;
    left -= size;
  }
  return room;
}

/** The status and the next step always stay. Then comes the evidence, and last what was read and what changed. */
export function replyText(result: Result): string {
  const whole = renderResult(result);
  if (whole.length <= LIMITS.reply) return whole;
  const frame = {
    ...result,
    summary: clip(result.summary, SENTENCE),
    next: result.next && clip(result.next, SENTENCE),
  };
  const room = LIMITS.reply - renderResult({ ...frame, evidence: [], changes: [], data: undefined }).length;
  // An indented line of evidence is a detail of the line above it, such as what a batch's step has read.
  const items: { head: string; details: string[] }[] = [];
  for (const line of result.evidence) {
    const item = line.startsWith("  ") && items.at(-1);
    if (item) item.details.push(line);
    else items.push({ head: line, details: [] });
  }
  const shown = result.data?.lines ?? [];
  const blocks = [...items.map(({ details }) => details), result.changes, shown];
  const share = Math.max(2 * NOTE, shareOf(blocks, room - sizeOf(items.map(({ head }) => head))));
  const [changes, lines] = [start(result.changes, share), start(shown, share)];
  const evidence = items.flatMap(({ head, details }) => [head, ...start(details, share)]);
  return renderResult({
    ...frame,
    evidence: ends(evidence, room - sizeOf(changes) - sizeOf(lines)),
    changes,
    data: { lines },
  });
}
