import { type UiNode, walk } from "../../../src/protocol/node.ts";
import {
  CONTROLS,
  FIELDS,
  FOUND_BY_CONTENT,
  MENU_PARTS,
  ROLE_KIN,
  ROWS,
  SWITCHES,
} from "../../../src/protocol/roles.ts";
import type { Target, TargetStep } from "../../../src/protocol/target.ts";
import { fold } from "../../../src/protocol/text.ts";
import type { Seek } from "../../drivers/driver.ts";
import { instanceOf } from "../apps/windows.ts";
import type { Refs } from "../tree/refs.ts";
import type { WindowTree } from "../tree/window-tree.ts";
import { cellsByHeader } from "./columns.ts";

/** Which of several elements with one name the verb is about: the field, say, and not its label. */
export type Preference = (node: UiNode) => boolean;
/** As in "Replace all (F10)", "Run (Shift+Enter)" and a page's menu item "Save Ctrl+S". */
const SHORTCUT = / \(?(?:(?:(?:Ctrl|Cmd|Alt|Shift)\+|[⌘⌥⇧⌃] ?)+\S+|F\d\d?)\)?$/;
/** A count or a key, as in "Clear completed (1)" and "Box (R)". On an item or a link it may be part of a file's name. */
const SUFFIX = / \((?:\d+|[A-Z])\)$/;
const TAKES_SUFFIX = /^(button|tab|radio|checkbox|menuitem\w*)$/;

export function isControl(node: UiNode): boolean {
  return CONTROLS.has(node.role) || node.editable === true;
}

/** A control, or what a page uses as one without saying so. */
export function isUsable(node: UiNode): boolean {
  return isControl(node) || node.clickable === true;
}

function hasRole(node: UiNode, role: string | undefined): boolean {
  if (role === "text" && node.clickable && node.name) return true;
  return role === undefined || node.role === role || ROLE_KIN.get(role)?.has(node.role) === true;
}

function firstHit(nodes: UiNode[], tests: Preference[]): UiNode[] {
  for (const test of tests) {
    const hits = nodes.filter(test);
    if (hits.length > 0) return hits;
  }
  return [];
}

function byName(nodes: UiNode[], { name = "", role }: TargetStep, prefer: Preference | undefined): UiNode[] {
  const folded = fold(name);
  const loosely = (text: string | undefined): boolean =>
    text !== undefined && text.length < 4 * name.length + 200 && fold(text) === folded;
  const named: Preference[] = [
    (node) => node.name === name,
    (node) => node.identifier === name,
    (node) => loosely(node.name),
  ];
  const described: Preference = (node) => name !== "" && loosely(node.description);
  const holds =
    (test: Preference): Preference =>
    (node) =>
      role !== undefined && FOUND_BY_CONTENT.has(node.role) && [...walk(node)].some(test);
  return firstHit(nodes, [
    ...(prefer
      ? named.map(
          (test): Preference =>
            (node) =>
              prefer(node) && test(node),
        )
      : []),
    (node) => prefer?.(node) === true && loosely(node.label),
    // A field that has only the text beside it to go by is meant rather than that text.
    (node) =>
      (FIELDS.has(node.role) || SWITCHES.has(node.role)) && !node.name && prefer?.(node) === true && described(node),
    (node) => prefer === isControl && node.clickable === true && node.name === name,
    (node) => node.name === name,
    (node) => node.identifier === name,
    (node) => node.value === name,
    holds((node) => node.name === name),
    (node) => loosely(node.name) || loosely(node.identifier) || loosely(node.value),
    described,
    (node) => node.name.length < 200 && SHORTCUT.test(node.name) && loosely(node.name.replace(SHORTCUT, "")),
    (node) => TAKES_SUFFIX.test(node.role) && SUFFIX.test(node.name) && loosely(node.name.replace(SUFFIX, "")),
    holds((node) => loosely(node.name) || loosely(node.value)),
  ]);
}

/** A link in a heading in a cell is one thing with one name. Keeps the innermost of each such nest, or its control. */
function unnest(hits: UiNode[], tree: WindowTree, innermost: boolean): UiNode[] {
  if (hits.length < 2) return hits;
  const kept = new Set(hits);
  for (const node of hits) {
    for (const outer of tree.lineage(node).slice(1)) {
      if (!kept.has(outer) || !kept.has(node)) continue;
      kept.delete(!innermost || (isControl(outer) && !isControl(node)) ? node : outer);
    }
  }
  return [...kept];
}

function byRef(ref: string, tree: WindowTree, refs: Refs): UiNode[] {
  const entry = refs.lookup(ref);
  const node = entry?.instance === instanceOf(tree.window.app) ? tree.get(entry.key) : undefined;
  return node && node.role === entry?.role && tree.itemLabel(node) === entry.item ? [node] : [];
}

/** The nodes that a path of steps leads to, in reading order. */
export function matchSteps(steps: TargetStep[], tree: WindowTree, refs: Refs, prefer?: Preference): UiNode[] {
  let hits: UiNode[] | undefined;
  for (const [index, step] of steps.entries()) {
    const last = index === steps.length - 1;
    const inside = hits ? new Set(hits.flatMap((node) => [...walk(node)].slice(1))) : tree.nodes();
    const pool = [...inside].filter((node) => hasRole(node, step.role));
    if (step.ref) hits = byRef(step.ref, tree, refs).filter((node) => pool.includes(node));
    else if (step.name === undefined) hits = pool;
    else {
      const rows = hits ?? [];
      hits = unnest(byName(pool, step, last ? prefer : undefined), tree, last || step.role !== undefined);
      if (hits.length === 0) hits = rows.flatMap((row) => inColumn(row, step, tree));
      // A bare name in front of `>` means the row or the group that it labels.
      if (!last && step.role === undefined)
        hits = hits.map((node) => (node.children.length > 0 ? node : containerOf(node, tree)));
    }
    if (step.nth) hits = hits.slice(step.nth - 1, step.nth);
  }
  return hits ?? [];
}

/** The cell of a row whose column has the step's name. */
function inColumn(row: UiNode, { name, role }: TargetStep, tree: WindowTree): UiNode[] {
  const cells = cellsByHeader(row, tree);
  // A header's name may go on with that of its menu's button.
  const parts = [...cells.keys()].flatMap((header) => [...walk(header)]);
  const headers = byName(parts, { name }, undefined).flatMap((part) => tree.lineage(part));
  return [...new Set(headers)].flatMap((header) => cells.get(header) ?? []).filter((cell) => hasRole(cell, role));
}

function containerOf(node: UiNode, tree: WindowTree): UiNode {
  return tree.lineage(node).find(({ role }) => ROWS.has(role) || role === "group") ?? node;
}

/** The items that a menu path leads to, as far as the tree holds it. `depth` is how many of its names were found. */
export function matchMenu(
  path: string[],
  tree: WindowTree,
  mayStart: Preference = () => true,
): { hits: UiNode[]; depth: number } {
  let hits: UiNode[] = [];
  for (const [depth, name] of path.entries()) {
    const within = depth === 0 ? [...tree.nodes()] : hits.flatMap((node) => [...walk(node)].slice(1));
    // Some pages give no role to an item that opens a submenu.
    const parts = within
      .filter((node) => MENU_PARTS.has(node.role) || (node.role === "text" && tree.parent(node)?.role === "menu"))
      .filter((node) => depth > 0 || mayStart(node));
    const level = (node: UiNode): number => tree.lineage(node).filter(({ role }) => MENU_PARTS.has(role)).length;
    let found = byName(parts, { name }, undefined);
    // An item may go on to say what it would act on, as "Undo: Typing" does.
    if (found.length === 0) found = parts.filter((node) => fold(node.name).startsWith(`${fold(name)}:`));
    const top = Math.min(...found.map(level));
    found = found.filter((node) => level(node) === top);
    // Without a menu bar, a path starts at the button that opens the menu.
    if (found.length === 0 && depth === 0)
      found = byName(within.filter(isUsable).filter(mayStart), { name }, undefined);
    if (found.length === 0) return { hits, depth };
    hits = found;
  }
  return { hits, depth: path.length };
}

export function matchTarget(target: Target, tree: WindowTree, refs: Refs, prefer?: Preference): UiNode[] {
  if (target.kind === "menu") {
    const { hits, depth } = matchMenu(target.path, tree);
    return depth === target.path.length ? hits : [];
  }
  if (target.kind !== "path") {
    const hits = [...tree.nodes()].filter((node) => node.hit);
    return target.kind === "css" && target.nth ? hits.slice(target.nth - 1, target.nth) : hits;
  }
  const { steps, literal } = target;
  // A button called "search" is meant rather than every element with that role.
  const written = literal === undefined ? [] : [...tree.nodes()].filter((node) => node.name === literal);
  return written.length > 0
    ? matchSteps([{ name: literal }], tree, refs, prefer)
    : matchSteps(steps, tree, refs, prefer);
}

/** What a driver must reach for this target to be matched. */
export function seekFor(target: Target, refs: Refs): Seek {
  switch (target.kind) {
    case "css":
      return { css: target.selector };
    case "point":
      return { point: target.point };
    case "menu":
      return { menus: true, texts: target.path };
    case "path": {
      const { steps, literal } = target;
      // What is inside a match comes along, so the first step that says anything is enough to narrow the search.
      const narrow = steps.find(({ ref, name }) => ref ?? name) ?? steps[0];
      const key = refs.lookup(narrow?.ref ?? "")?.key;
      const texts = [narrow?.name, literal].filter((text): text is string => Boolean(text));
      const counted = steps[0] !== narrow && steps[0]?.nth ? steps[0] : narrow;
      return {
        keys: key === undefined ? undefined : [key],
        texts: texts.length > 0 ? texts : undefined,
        roles: counted?.role && !counted.name ? [...(ROLE_KIN.get(counted.role) ?? [counted.role])] : undefined,
      };
    }
  }
}
