/** Plans `set` on what is either on or off: ticked, selected or open. */
import { Problem } from "../../../../src/protocol/errors.ts";
import type { UiNode } from "../../../../src/protocol/node.ts";
import { ITEMS } from "../../../../src/protocol/roles.ts";
import type { Input } from "../../../drivers/driver.ts";
import { asBoolean } from "../../locate/assertions.ts";
import type { ResolvedElement } from "../../locate/resolve.ts";
import { TOGGLE_HOLD_MS } from "../../timing.ts";
import { checkedText, label } from "../../tree/lines.ts";
import type { InputPlan } from "../plan.ts";
import { statePostcondition } from "../postconditions.ts";
import { evenIfRebuilt } from "./cell.ts";

type Value = string | number | boolean;

function stateMeant(node: UiNode, value: Value): boolean {
  const state = asBoolean(value);
  if (state !== undefined) return state;
  throw new Problem("bad-arguments", `${label(node)} is either true or false`, { next: "Give one of those." });
}

/** A press takes a mixed box to either state, as its app likes. With `onTheWay`, both count. */
export function planToggle(found: ResolvedElement, value: Value, onTheWay = false): InputPlan {
  const { node } = found;
  const checked = stateMeant(node, value);
  if (node.role === "radio" && !checked && node.checked) {
    throw new Problem("unsupported", "a radio button cannot be switched off", {
      next: "Set another one of its group.",
    });
  }
  const postcondition = statePostcondition(
    node,
    (now) => (onTheWay ? now.checked !== "mixed" : (now.checked ?? false) === checked),
    (now) => `it is ${checkedText(now.checked ?? false)}`,
    { hold: TOGGLE_HOLD_MS },
  );
  // A press on an item selects or opens it. Its tick is a box of its own.
  const box = ITEMS.has(node.role) ? node.children.find(({ role }) => role === "checkbox") : undefined;
  return {
    found,
    input: { kind: "toggle", node: box ?? node, checked },
    summary: `set ${label(node)} to ${checkedText(checked)}`,
    postcondition: evenIfRebuilt(postcondition, found),
  };
}

/** Selects an item or lets it go. Where several may be selected, the others stay as they are. */
export function planSelection(found: ResolvedElement, value: Value): InputPlan {
  const { node, tree } = found;
  const selected = stateMeant(node, value);
  const holder = tree.lineage(node).find(({ role, multiple }) => multiple ?? role === "combobox");
  if (!selected && node.selected && !holder?.multiple) {
    throw new Problem("unsupported", `${label(node)} cannot be unselected`, { next: "Set another one of its list." });
  }
  const input: Input =
    holder && !holder.multiple
      ? { kind: "choose", node: holder, option: node }
      : { kind: "click", at: { node }, button: "left", count: 1, modifiers: holder ? ["cmd"] : [] };
  const postcondition = statePostcondition(
    node,
    (now) => Boolean(now.selected) === selected,
    (now) => `it is ${now.selected ? "selected" : "not selected"}`,
  );
  return { found, input, summary: `${selected ? "selected" : "unselected"} ${label(node)}`, postcondition };
}

export function planFolding(found: ResolvedElement, value: Value): InputPlan {
  const { node } = found;
  const expanded = stateMeant(node, value);
  const word = (open: boolean | undefined): string => (open ? "expanded" : "collapsed");
  return {
    found,
    input: { kind: "act", node, action: expanded ? "expand" : "collapse" },
    summary: `${word(expanded)} ${label(node)}`,
    postcondition: statePostcondition(
      node,
      (now) => now.expanded === expanded,
      (now) => `it is ${word(now.expanded)}`,
    ),
  };
}
