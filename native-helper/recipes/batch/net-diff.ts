import { walk } from "../../../src/protocol/node.ts";
import { mention } from "../../../src/protocol/text.ts";
import { isEmbedded, queueOf } from "../../engine/apps/windows.ts";
import type { InputRecord } from "../../engine/record.ts";
import { type Change, changeLines, diffSnapshots } from "../../engine/tree/diff.ts";
import type { Refs } from "../../engine/tree/refs.ts";
import type { Performed } from "./sequence.ts";

/** What differs between the first step's start and the last one's end, less what changed by itself meanwhile. */
function netChanges(seen: InputRecord[]): Change[] {
  const [first, last] = [seen[0], seen.at(-1)] as [InputRecord, InputRecord];
  if (first === last) return first.changes;
  const keysIn = ({ kind, node }: Change): string[] =>
    kind === "changed" ? [node.key] : [...walk(node)].map(({ key }) => key);
  const touched = new Set(seen.flatMap(({ changes }) => changes.flatMap(keysIn)));
  return diffSnapshots(first.before, last.after).filter((change) => keysIn(change).some((key) => touched.has(key)));
}

/** One diff for all the steps: a dialog that came and went is not in it, and a field shows only its last value. */
export function netDiff(done: Performed[], refs: Refs): string[] {
  const places = new Map<string, { name: string; seen: InputRecord[] }>();
  for (const { step, record } of done) {
    const handle = record?.handle;
    if (!handle) continue;
    const { window } = handle;
    const key = queueOf(window.app, handle);
    // What was done to a page before it was left no longer shows.
    if (step.verb === "open" && isEmbedded(handle)) places.delete(key);
    else if (record.observed.length > 0) {
      places.set(key, { name: window.app.name, seen: [...(places.get(key)?.seen ?? []), ...record.observed] });
    }
  }
  return [...places.values()].flatMap(({ name, seen }) => {
    const lines = changeLines(netChanges(seen), refs);
    return places.size > 1 && lines.length > 0 ? [`in ${mention(name)}:`, ...lines] : lines;
  });
}
