/** Radio buttons that a page has not named, or has put in no group. */
import { starsIn, type UiNode, walk } from "../../../../src/protocol/node.ts";
import { asNumber } from "../../locate/assertions.ts";
import type { ResolvedElement } from "../../locate/resolve.ts";
import { label } from "../../tree/lines.ts";
import type { InputPlan } from "../plan.ts";
import { statePostcondition } from "../postconditions.ts";
import { isCalled } from "./choice.ts";

function radiosIn(group: UiNode): UiNode[] {
  return [...walk(group)].filter(({ role }) => role === "radio");
}

/** Some ratings tick the star that was chosen, and others all up to it. */
export function planRating(found: ResolvedElement, value: string): InputPlan | undefined {
  const { node } = found;
  const stars = node.role === "radiogroup" ? starsIn(node) : [];
  const wanted = asNumber(value) ?? 0;
  const star = stars[wanted - 1];
  if (!star || stars.some(({ description }) => description)) return undefined;
  const shown = (now: UiNode): number => radiosIn(now).findLastIndex(({ checked }) => checked === true) + 1;
  return {
    found,
    input: { kind: "click", at: { node: star }, button: "left", count: 1, modifiers: [] },
    summary: `set ${label(node)} to ${wanted} of ${stars.length}`,
    postcondition: statePostcondition(
      node,
      (now) => shown(now) === wanted,
      (now) => `it is at ${shown(now)}`,
    ),
  };
}

/** The one with this name among the radio buttons that follow a text, which so stands for their group. */
export function radioAfter({ node, tree }: ResolvedElement, name: string): UiNode | undefined {
  if (node.role !== "text" || !tree.driver.capabilities.freeformControls) return undefined;
  const all = [...tree.nodes()].filter(({ role, children }) => role === "radio" || children.length === 0);
  const after = all.slice(all.indexOf(node) + 1);
  const end = after.findIndex((each, at) => each.role !== "radio" && each.name !== after[at - 1]?.name);
  return after.slice(0, end < 0 ? undefined : end).find((each) => each.role === "radio" && isCalled(each, name));
}
