/** Finds the element that has taken the place of one that is gone. */

import type { UiNode } from "../../../../src/protocol/node.ts";
import { fold } from "../../../../src/protocol/text.ts";
import { looksDestructive } from "../../../gate/destructive/labels.ts";
import { parseKey } from "../../pixels/ocr/text.ts";
import { type Fingerprint, fingerprintOf, subjectOf, surroundings } from "../../tree/fingerprint.ts";
import type { RefEntry } from "../../tree/refs.ts";
import type { WindowTree } from "../../tree/window-tree.ts";

/** An id lets the label vary a little: "Cart (2)", "Save changes". "Unfollow" is not "Follow". */
function hasName(node: UiNode, { name, identifier }: RefEntry): boolean {
  if (fold(subjectOf(node.name)) === fold(subjectOf(name))) return name !== "" || node.identifier === identifier;
  if (!identifier || node.identifier !== identifier || looksDestructive(node)) return false;
  return name !== "" && node.name.startsWith(`${name} `);
}

function isSame(node: UiNode, now: Fingerprint, entry: RefEntry, then: Fingerprint): boolean {
  // What was there beside it is another element, however alike.
  if (node.key !== entry.key && then.twins.includes(node.key)) return false;
  if (now.url !== then.url || now.dialog !== then.dialog) return false;
  const identified = entry.identifier !== undefined && node.identifier === entry.identifier;
  const inPlace = then.distinct && now.distinct && surroundings(now) === surroundings(then);
  if (looksDestructive(node))
    return (
      inPlace && node.name === entry.name && now.caption === then.caption && (identified || entry.item !== undefined)
    );
  if (inPlace || then.twins.length > 1 || now.twins.length > 1) return inPlace;
  // The only one of its kind may have moved, but not to under another heading, or beside another name.
  const clash = (field: "within" | "caption"): boolean =>
    subjectOf(now[field]) !== subjectOf(then[field]) && now[field] !== "" && then[field] !== "";
  const sameHeading = now.heading === then.heading || now.heading === "" || then.heading === "";
  return sameHeading && (identified || !(clash("within") || clash("caption")));
}

/** The one element of a tree that can only be the ref's, built again. */
export function rebuiltIn(tree: WindowTree, entry: RefEntry): UiNode | undefined {
  const { fingerprint: then, role, item, key } = entry;
  const identity = parseKey(key)?.identity;
  const fits = [...tree.nodes()].filter((node) => {
    if (node.fromPixels)
      return identity !== undefined && parseKey(node.key)?.identity === identity && !looksDestructive(node);
    if (!then || node.role !== role || !hasName(node, entry) || tree.itemLabel(node) !== item) return false;
    const now = fingerprintOf(node, tree);
    return now !== undefined && isSame(node, now, entry, then);
  });
  return tree.window.id === entry.window && fits.length === 1 ? fits[0] : undefined;
}
