/** Names where a change happened, so that news is known again although each piece of it is a new element. */

import { type UiNode, walk } from "../../../../src/protocol/node.ts";
import { ITEMS } from "../../../../src/protocol/roles.ts";
import type { Change } from "../../tree/diff.ts";
import { isNotice } from "./changes.ts";

export interface Place {
  /** An element's text or state, a container's children, or a kind of window. */
  id: string;
  /** What it has in common with its like in the same container, such as the cells of a table. */
  family?: string;
}

function windowPlace(change: Change): Place {
  const { kind, title } = change.tree.window;
  return { id: isNotice(change) ? "notice" : `${change.kind} ${kind} ${title.replace(/\d+/g, "0")}` };
}

export function placeOf(change: Change): Place {
  const { kind, node, tree, fields } = change;
  if (kind !== "changed" && node === tree.root) return windowPlace(change);
  const item = tree.lineage(node).find(({ role }) => ITEMS.has(role));
  const holder = (each: UiNode): string => tree.anchors(each)[1] ?? each.key;
  // Rows and notices often come in a wrapper of their own, so it is the nearest container in the tree that counts.
  if (kind !== "changed") {
    const contents = item ? "" : [...walk(node)].at(-1)?.role;
    return { id: `children ${tree.parent(item ?? node)?.key} ${contents}` };
  }
  if (fields.includes("rows")) return { id: `children ${node.key} ` };
  const aspect = fields.some((field) => field === "name" || field === "value") ? "text" : fields.join();
  return { id: `${aspect} ${node.key}`, family: `${aspect} ${node.role} ${holder(item ?? node)}` };
}
