/** The `state` and the `contains` of a condition, for one element. */

import { type UiNode, walk } from "../../../src/protocol/node.ts";
import type { Condition } from "../../../src/protocol/verbs.ts";
import type { Passwords } from "../../passwords/passwords.ts";
import type { TreeNode } from "../tree/app-snapshot.ts";
import type { WindowTree } from "../tree/window-tree.ts";
import { holdsText } from "./windowless.ts";

const STATES: Record<NonNullable<Condition["state"]>, (node: UiNode) => unknown> = {
  enabled: ({ disabled }) => !disabled,
  disabled: ({ disabled }) => disabled,
  checked: ({ checked }) => checked === true,
  unchecked: ({ checked }) => checked === false,
  selected: ({ selected }) => selected,
  expanded: ({ expanded }) => expanded === true,
  collapsed: ({ expanded }) => expanded === false,
  focused: ({ focused }) => focused,
  editable: ({ editable, readonly, disabled }) => editable && !readonly && !disabled,
  invalid: ({ invalid }) => invalid,
  busy: ({ busy }) => busy,
};

/** What a person reads in an element. A field's label is no part of what it holds. */
function contentOf(root: UiNode): string {
  return [...walk(root)]
    .map((node) => (node === root && node.editable ? "" : `${node.name} `) + (node.value ?? ""))
    .join(" ");
}

export function fitsState(node: UiNode, { state, contains, file }: Condition, passwords: Passwords): boolean {
  if (state && !STATES[state](node)) return false;
  return contains === undefined || file !== undefined || passwords.holds(contentOf(node), contains, holdsText);
}

/** A menu that GTK 3 builds from a model draws its ticks and reports none. */
export function untoldStates(matches: TreeNode[], { state }: Condition): string[] {
  const isUntold = ({ node }: TreeNode): boolean => node.role === "menuitem" && node.checked === undefined;
  const asked = state === "checked" || state === "unchecked";
  return asked && matches.every(isUntold) && matches.length > 0 ? ["its tick, which the app does not report"] : [];
}

/** The elements that hold a text. One that runs over several elements is held by the innermost around them. */
export function holdersOf(text: string, trees: WindowTree[], passwords: Passwords): TreeNode[] {
  const holds = (whole: string): boolean => passwords.holds(whole, text, holdsText);
  return trees.flatMap((tree) => {
    const own = [...tree.nodes()].filter(({ name, value = "" }) => holds(name) || holds(value));
    if (own.length > 0) return own.map((node) => ({ node, tree }));
    let holder: UiNode | undefined;
    for (let nodes = [tree.root]; nodes.length > 0; ) {
      const inner = nodes.find((node) => holds(contentOf(node)));
      holder = inner ?? holder;
      nodes = inner?.children ?? [];
    }
    return holder ? [{ node: holder, tree }] : [];
  });
}
