/** The `state` and the `contains` of a condition, for one element. */

import { type UiNode, walk } from "../../../src/protocol/node.ts";
import type { Condition } from "../../../src/protocol/verbs.ts";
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

export function fitsState(node: UiNode, { state, contains, file }: Condition): boolean {
  if (state && !STATES[state](node)) return false;
  return contains === undefined || file !== undefined || holdsText(contentOf(node), contains);
}

/** The elements that hold a text. One that runs over several elements is held by the innermost around them. */
export function holdersOf(text: string, trees: WindowTree[]): TreeNode[] {
  return trees.flatMap((tree) => {
    const own = [...tree.nodes()].filter(({ name, value = "" }) => holdsText(name, text) || holdsText(value, text));
    if (own.length > 0) return own.map((node) => ({ node, tree }));
    let holder: UiNode | undefined;
    for (let nodes = [tree.root]; nodes.length > 0; ) {
      const inner = nodes.find((node) => holdsText(contentOf(node), text));
      holder = inner ?? holder;
      nodes = inner?.children ?? [];
    }
    return holder ? [{ node: holder, tree }] : [];
  });
}
