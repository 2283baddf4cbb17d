import { walk } from "../../../src/protocol/node.ts";
import type { AppSnapshot } from "./app-snapshot.ts";
import { type Change, diffSnapshots } from "./diff.ts";

interface Seen {
  before: AppSnapshot;
  after: AppSnapshot;
  changes: Change[];
}

/** What differs between the first input's start and the last one's end, less what changed by itself meanwhile. */
export function netChanges(seen: Seen[]): Change[] {
  const [first, last] = [seen[0], seen.at(-1)] as [Seen, Seen];
  if (first === last) return first.changes;
  const keysIn = ({ kind, node }: Change): string[] =>
    kind === "changed" ? [node.key] : [...walk(node)].map(({ key }) => key);
  const touched = new Set(seen.flatMap(({ changes }) => changes.flatMap(keysIn)));
  return diffSnapshots(first.before, last.after).filter((change) => keysIn(change).some((key) => touched.has(key)));
}
