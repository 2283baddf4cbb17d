import { LIMITS } from "../../../src/protocol/limits.ts";
import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { CONTROLS } from "../../../src/protocol/roles.ts";
import { plural, quote } from "../../../src/protocol/text.ts";
import type { AppSnapshot } from "./app-snapshot.ts";
import { GLANCE_NOTE, glanceAt, needsGlance } from "./glance.ts";
import { label, nodeLine } from "./lines.ts";
import { treeLines } from "./outline.ts";
import type { Refs } from "./refs.ts";
import { textChangeLines } from "./text-change.ts";
import type { WindowTree } from "./window-tree.ts";

const COMPARED = [
  "name",
  "value",
  "checked",
  "selected",
  "expanded",
  "sorted",
  "disabled",
  "readonly",
  "invalid",
  "busy",
  "focused",
] as const;
export type Field = (typeof COMPARED)[number] | "rows";

/** A node that came or went, with all that is under it, or one whose `fields` differ from `before`. */
export interface Change {
  kind: "added" | "removed" | "changed";
  node: UiNode;
  tree: WindowTree;
  before?: UiNode;
  fields: Field[];
}

/** The keys under which a driver may have signalled this change. */
export function keysOf({ kind, node, tree }: Change): string[] {
  return kind === "changed" ? [node.key] : tree.anchors(node);
}

function changedFields(before: UiNode, after: UiNode): Field[] {
  const fields: Field[] = COMPARED.filter((field) => before[field] !== after[field]);
  return before.rows?.total === after.rows?.total ? fields : [...fields, "rows"];
}

function signature({ node, tree }: Change): string {
  const parts = [...walk(node)].map((each) => [
    each.role,
    ...COMPARED.map((field) => (field === "focused" ? 0 : each[field])),
  ]);
  return JSON.stringify([tree.window.id, tree.parent(node)?.key, parts]);
}

/** The topmost nodes of `tree` that pass `test`. Pixels and ranges are read only on demand, so they are left out. */
function tops(tree: WindowTree, test: (node: UiNode) => boolean): UiNode[] {
  const passed = new Set([...tree.nodes()].filter((node) => !node.fromPixels && !node.sheetRange && test(node)));
  return [...passed].filter((node) => !passed.has(tree.parent(node) as UiNode));
}

/** The first two neighbours among the children that used to be the other way round. */
function swapped(before: UiNode, after: UiNode): [UiNode, UiNode] | undefined {
  if (after.children.length < 2) return undefined;
  const order = new Map(before.children.map(({ key }, index) => [key, index]));
  const kept = after.children.filter(({ key }) => order.has(key));
  const place = (index: number): number => order.get(kept[index]?.key ?? "") ?? -1;
  const at = kept.findIndex((_, index) => place(index) < place(index - 1));
  return at === -1 ? undefined : [kept[at - 1] as UiNode, kept[at] as UiNode];
}

function diffTree(before: WindowTree, after: WindowTree): Change[] {
  // A tree that begins or ceases to hang has lost or gained nothing.
  if ([before, after].some(({ root }) => root.unsearched === "hung")) return [];
  // What lies out of view is read only in part, so its absence says nothing.
  const went = tops(before, (node) => !node.offscreen && (after.get(node.key)?.offscreen ?? !after.get(node.key)));
  // A nameless box is in a tree only because a point or a selector has hit it.
  const isAskedFor = ({ hit, name, role, clickable }: UiNode): boolean =>
    !!hit && !name && !clickable && role === "generic";
  const came = tops(
    after,
    (node) => !node.offscreen && !isAskedFor(node) && (before.get(node.key)?.offscreen ?? !before.get(node.key)),
  );
  const changes: Change[] = [
    ...went.map((node): Change => ({ kind: "removed", node, tree: before, fields: [] })),
    ...came.map((node): Change => ({ kind: "added", node, tree: after, fields: [] })),
  ];
  for (const node of after.nodes()) {
    const old = before.get(node.key);
    if (!old || old.offscreen !== node.offscreen) continue;
    const fields = changedFields(old, node);
    if (!fields.includes("rows") && swapped(old, node)) fields.push("rows");
    if (fields.length > 0) changes.push({ kind: "changed", node, tree: after, before: old, fields });
  }
  return changes;
}

/** Drops what was merely built again as it was. */
function withoutRebuilt(changes: Change[]): Change[] {
  const gone = new Map<string, [place: number, change: Change][]>();
  // Last first, so that twins are taken in their order from the cheap end.
  for (const [place, change] of [...changes.entries()].reverse()) {
    if (change.kind !== "removed") continue;
    const key = signature(change);
    const alike = gone.get(key) ?? [];
    gone.set(key, alike);
    alike.push([place, change]);
  }
  if (gone.size === 0) return changes;
  const rebuilt = new Set<Change>();
  const pairs: [number, Change][] = [];
  for (const change of changes.filter(({ kind }) => kind === "added")) {
    const [place = 0, twin] = gone.get(signature(change))?.pop() ?? [];
    if (!twin) continue;
    rebuilt.add(twin).add(change);
    pairs.push([place, change]);
  }
  // Rebuilt in another order is a change, as when a list is sorted.
  pairs.forEach(([place, change], index) => {
    const previous = pairs[index - 1];
    if (
      previous &&
      place < previous[0] &&
      previous[1].tree.parent(previous[1].node) === change.tree.parent(change.node)
    )
      rebuilt.delete(change);
  });
  return changes.filter((change) => !rebuilt.has(change));
}

export function diffSnapshots(before: AppSnapshot, after: AppSnapshot): Change[] {
  if (before.blind || after.blind) return [];
  const has = (snapshot: AppSnapshot, id: string): boolean => snapshot.handles.some(({ window }) => window.id === id);
  const changes: Change[] = [];
  for (const tree of before.trees) {
    if (!has(after, tree.window.id)) changes.push({ kind: "removed", node: tree.root, tree, fields: [] });
  }
  for (const tree of after.trees) {
    const old = before.trees.find(({ window }) => window.id === tree.window.id);
    if (old) changes.push(...diffTree(old, tree));
    else if (!has(before, tree.window.id)) changes.push({ kind: "added", node: tree.root, tree, fields: [] });
  }
  // An open menu may be both a window of its own and a part of the window that it came from.
  const inPopups = new Set(
    changes
      .filter(({ node, tree }) => tree.window.kind === "popup" && node === tree.root)
      .flatMap(({ node }) => [...walk(node)].map(({ key }) => key)),
  );
  return withoutRebuilt(changes.filter(({ node, tree }) => tree.window.kind === "popup" || !inPopups.has(node.key)));
}

/** A row has no name of its own, so it is called by its text. */
function itemName(node: UiNode, tree: WindowTree): string {
  return label(node.name ? node : { ...node, name: tree.itemLabel(node) ?? "" });
}

function changedLine({ node, tree, before, fields }: Change, refs: Refs): string {
  const was = fields.includes("name") && before?.name ? ` (was ${quote(before.name, 60)})` : "";
  const lost = fields.filter(
    (field) => ["selected", "sorted", "disabled", "readonly", "invalid"].includes(field) && !node[field as "selected"],
  );
  const line = nodeLine(node, tree, refs);
  const closed =
    fields.includes("expanded") && !node.expanded && !/ collapsed( [a-z]+)*$/.test(line) ? " collapsed" : "";
  const emptied = fields.includes("value") && !node.value && !node.editable ? ' = ""' : "";
  const pair = fields.includes("rows") && before?.rows?.total === node.rows?.total && swapped(before as UiNode, node);
  const moved = pair ? ` (reordered: ${pair.map((each) => itemName(each, tree)).join(" now comes before ")})` : "";
  return `~ ${line}${closed}${emptied}${was}${lost.map((field) => ` no longer ${field}`).join("")}${moved}`;
}

function isGlanced({ kind, node, tree }: Change): boolean {
  return kind === "added" && node === tree.root && needsGlance(node);
}

function* linesOf(change: Change, refs: Refs): Generator<string> {
  const { kind, node, tree } = change;
  const long = change.fields.includes("value") && (node.multiline || !node.editable);
  const fresh = long ? textChangeLines(change.before?.value ?? "", node.value ?? "") : undefined;
  if (fresh) {
    const fields = change.fields.filter((field) => field !== "value");
    yield `${changedLine({ ...change, node: { ...node, value: undefined }, fields }, refs)} has new text:`;
    for (const line of fresh) yield `+   ${line}`;
  } else if (kind === "changed") yield changedLine(change, refs);
  else if (kind === "removed") yield `- ${itemName(node, tree)}`;
  else {
    const inView = (each: UiNode): boolean => !each.offscreen;
    const condense = isGlanced(change) ? glanceAt(tree, refs, inView) : undefined;
    for (const line of treeLines([node], tree, refs, inView, { condense })) yield `+ ${line}`;
  }
}

/** Whether what has appeared goes on beyond the view, as a long page or list of results does. */
function goesOn({ kind, node, tree }: Change): boolean {
  if (kind !== "added") return false;
  const parent = tree.parent(node);
  if (parent?.more && parent.children.findLast(({ offscreen }) => !offscreen) === node) return true;
  return [...walk(node)].some(({ more, offscreen, role }) => more && !offscreen && !CONTROLS.has(role));
}

/** The changed lines of a result. What went is cut first, since what is there now matters more. */
export function changeLines(changes: Change[], refs: Refs): string[] {
  const shown = changes.filter(
    ({ kind, node, fields }) =>
      node.role !== "scrollbar" && (kind !== "changed" || fields.some((field) => field !== "focused" || node.focused)),
  );
  // The next step is planned from a new page or window, so it gets nearly a snapshot's room.
  const fresh = shown.filter(({ kind, node, tree }) => kind === "added" && node === tree.root);
  const isReplaced = ({ node, tree }: Change): boolean =>
    node === tree.root && fresh.some((change) => change.tree.window.id === tree.window.id);
  const removed = shown.filter((change) => change.kind === "removed" && !isReplaced(change));
  const lines = removed.slice(0, 5).flatMap((change) => [...linesOf(change, refs)]);
  if (removed.length > 5) lines.push(`- and ${plural(removed.length - 5, "other")}`);
  const [mostLines, mostSize] =
    fresh.length > 0 ? [Number.POSITIVE_INFINITY, LIMITS.page * 0.8] : [LIMITS.changes, LIMITS.page / 2];
  let size = 0;
  for (const change of shown.filter(({ kind }) => kind !== "removed")) {
    for (const line of linesOf(change, refs)) {
      size += line.length;
      if (lines.length >= mostLines || size > mostSize) return [...lines, "(more changed: take a snapshot to see it)"];
      lines.push(line);
    }
  }
  if (shown.some(isGlanced)) return [...lines, GLANCE_NOTE];
  return shown.some(goesOn) ? [...lines, "(more is out of view: use snapshot, with find or page)"] : lines;
}
