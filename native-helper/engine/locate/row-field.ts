/** A form that is laid out as a table has its labels in the first column, and often ties none of them to its field. */
import { walk } from "../../../src/protocol/node.ts";
import { CELLS } from "../../../src/protocol/roles.ts";
import type { Preference } from "./match.ts";
import type { ResolvedTarget } from "./resolve.ts";

/** For the words that head a row, the one nameless field in that row that `fits`. Any other target stays as it is. */
export function fieldOfRow<T extends ResolvedTarget>(found: T, fits: Preference): T {
  const { node, tree } = found;
  if (!node || found.point || !tree.driver.capabilities.freeformControls) return found;
  if (node.role !== "text" && node.role !== "rowheader") return found;
  const head = tree.lineage(node).find(({ role }) => CELLS.has(role));
  const row = head && tree.parent(head);
  if (!row || row.children[0] !== head || tree.lineage(row).some(({ role }) => /grid$/.test(role))) return found;
  const [field, another] = [...walk(row)].filter(fits);
  return field && !another && !field.name ? { ...found, node: field } : found;
}
