/** Plans a click. Several verbs end in one. */
import type { UiNode } from "../../../../src/protocol/node.ts";
import { SWITCHES } from "../../../../src/protocol/roles.ts";
import type { Input } from "../../../drivers/driver.ts";
import { aimOf, nameOf, type ResolvedTarget } from "../../locate/resolve.ts";
import { TOGGLE_HOLD_MS } from "../../timing.ts";
import { checkedText } from "../../tree/lines.ts";
import type { WindowTree } from "../../tree/window-tree.ts";
import type { Plan } from "../plan.ts";
import { type Postcondition, statePostcondition } from "../postconditions.ts";

/** What a plain click on this kind of control has to bring about. */
function clickPostcondition(node: UiNode, tree: WindowTree): Postcondition | undefined {
  const toggles = SWITCHES.has(node.role) && !(node.role === "radio" && node.checked);
  if (toggles && node.checked !== undefined) {
    const extra = { hold: TOGGLE_HOLD_MS, implied: true };
    return statePostcondition(
      node,
      (now) => now.checked !== node.checked,
      (now) => `it is still ${checkedText(now.checked ?? false)}`,
      extra,
    );
  }
  if (node.sheetRange) {
    return statePostcondition(
      node,
      (now) => now.selected === true,
      () => "something else is selected",
    );
  }
  const reportsSelection = node.role === "tab" && tree.parent(node)?.children.some((tab) => tab.selected);
  if (!reportsSelection || node.selected) return undefined;
  return statePostcondition(
    node,
    (now) => now.selected === true,
    () => "the tab is not selected",
    { implied: true },
  );
}

export function plainHover(found: ResolvedTarget): Plan {
  return { found, input: { kind: "hover", at: aimOf(found) }, summary: `hovered over ${nameOf(found)}` };
}

export function plainClick(found: ResolvedTarget): Plan {
  const input: Input = { kind: "click", at: aimOf(found), button: "left", count: 1, modifiers: [] };
  return {
    found,
    input,
    summary: `clicked ${nameOf(found)}`,
    postcondition: found.node && clickPostcondition(found.node, found.tree),
  };
}
