/** The real pointer goes to a place, and a list that moves at that moment puts another row there. */
import type { UiNode } from "../../../src/protocol/node.ts";
import { ROWS } from "../../../src/protocol/roles.ts";
import { type AppSnapshot, findByKey } from "../tree/app-snapshot.ts";
import type { SentInput } from "./evidence.ts";

/** The row that a plain click has selected in place of the one that it was aimed at. */
export function rowSelectedInstead(
  { input, target, route, baseline }: SentInput,
  after: AppSnapshot,
): UiNode | undefined {
  if (input.kind !== "click" || input.modifiers.length > 0 || !route.foreground || !target) return undefined;
  const before = findByKey(baseline, target.key);
  const row = before?.tree.lineage(before.node).find(({ role }) => ROWS.has(role));
  const now = row && findByKey(after, row.key);
  // A list that has been filled anew may select what it likes.
  if (!now || now.node.selected || now.tree.itemLabel(now.node) !== before?.tree.itemLabel(row)) return undefined;
  return now.tree
    .parent(now.node)
    ?.children.find(({ key, selected }) => selected && !findByKey(baseline, key)?.node.selected);
}
