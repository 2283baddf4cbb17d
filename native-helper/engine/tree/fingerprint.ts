/** What tells an element from its look-alikes, so that it can be known again after it has been rebuilt. */

import type { UiNode } from "../../../src/protocol/node.ts";
import { DIALOGS, LIVE_REGIONS } from "../../../src/protocol/roles.ts";
import type { WindowTree } from "./window-tree.ts";

const LENGTH = 120;

export interface Fingerprint {
  /** The page that it is on. */
  url?: string;
  /** The dialog that it is in, by its name and its first text. */
  dialog: string;
  /** The other named things that it is in. */
  within: string;
  /** The nearest heading before it. */
  heading: string;
  /** The text before it, with nothing between them but other controls. */
  caption: string;
  /** The keys of all that had its role and name at the time, its own included. */
  twins: string[];
  /** No twin was in the same surroundings. */
  distinct: boolean;
}

const COUNTS =
  /(?<=\b(?:score|points|count(?:er)?|total|clicks|presses|moves|lives|items|results) ?[:=] ?)-?\d[\d.,]*|(?<=\()\d\d?(?=\))|\d+(?= (?:times?|items?|results?|left)\b)/gi;

/** Text without the numbers that merely count, as in "Score: 7" or "Cart (2)". That of "Order: 7" says which. */
export function subjectOf(text: string): string {
  return text.slice(0, LENGTH).replace(COUNTS, "#");
}

export function surroundings({ dialog, within, heading, caption }: Fingerprint): string {
  return JSON.stringify([dialog, within, heading, subjectOf(caption)]);
}

interface Context {
  dialog: string;
  within: string;
  heading: string;
}

/** A fragment that is no route only says where the page is scrolled to. */
function pageOf({ window }: WindowTree): string | undefined {
  return window.url?.replace(/#[^/!]*$/, "");
}

export function couldBeDrawnIn(tree: WindowTree, { url, twins, dialog, heading, caption }: Fingerprint): boolean {
  const texts = new Set(["", ...[...tree.nodes()].map(({ name }) => name.slice(0, LENGTH))]);
  return url === pageOf(tree) && twins.length === 1 && dialog === "" && texts.has(heading) && texts.has(caption);
}

function survey(tree: WindowTree): Map<UiNode, Fingerprint> {
  const all = new Map<UiNode, Fingerprint>();
  const groups = new Map<string, { twins: string[]; places: Map<string, Fingerprint> }>();
  const url = pageOf(tree);
  const visit = (parent: UiNode, outer: Context): void => {
    let { heading } = outer;
    let caption = "";
    for (const node of parent.children) {
      const kind = `${node.role} ${subjectOf(node.name)} ${tree.itemLabel(node) ?? ""}`;
      const group = groups.get(kind) ?? { twins: [], places: new Map<string, Fingerprint>() };
      groups.set(kind, group);
      group.twins.push(node.key);
      const fingerprint: Fingerprint = { ...outer, url, heading, caption, twins: group.twins, distinct: true };
      const same = group.places.get(surroundings(fingerprint));
      if (same) same.distinct = fingerprint.distinct = false;
      group.places.set(surroundings(fingerprint), fingerprint);
      all.set(node, fingerprint);
      const name = node.name.slice(0, LENGTH);
      if (node.children.length > 0) {
        const first = node.children.find(({ role }) => role === "text" || role === "heading")?.name ?? "";
        const inner = DIALOGS.has(node.role)
          ? { dialog: `${name} ${first.slice(0, LENGTH)}`, within: "", heading: "" }
          : { ...outer, heading, within: name && node.role !== "document" ? `${outer.within}>${name}` : outer.within };
        visit(node, inner);
      }
      if (node.role === "heading") [heading, caption] = [name, ""];
      else if (node.role === "text") caption = name;
      else if (node.children.length > 0 && !LIVE_REGIONS.has(node.role) && node.role !== "button") caption = "";
    }
  };
  visit(tree.root, { dialog: "", within: "", heading: "" });
  return all;
}

const surveys = new WeakMap<WindowTree, Map<UiNode, Fingerprint>>();

export function fingerprintOf(node: UiNode, tree: WindowTree): Fingerprint | undefined {
  if (node.fromPixels) return undefined;
  const all = surveys.get(tree) ?? survey(tree);
  surveys.set(tree, all);
  return all.get(node);
}
