import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { DATA_CELLS } from "../../../src/protocol/roles.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Plan } from "../action/plan.ts";
import { type Postcondition, statePostcondition } from "../action/postconditions.ts";
import { singleInput, type Verb } from "../job.ts";
import { asNumber } from "../locate/assertions.ts";
import { type ResolvedElement, resolveControl } from "../locate/resolve.ts";
import { label, valueText } from "../tree/lines.ts";

/** Some toolkits mark a row's cells instead of the row. An item or a ticked box inside it says nothing of it. */
function isSelected(node: UiNode): boolean {
  const cells = node.children.filter(({ role }) => DATA_CELLS.has(role));
  return Boolean(node.selected || node.checked) || cells.some((cell) => cell.selected);
}

function actPostcondition(node: UiNode, action: string): Postcondition | undefined {
  const number = asNumber(node.value);
  if (action === "focus")
    return statePostcondition(
      node,
      (now) => [...walk(now)].some((each) => each.focused),
      () => "it does not have the focus",
    );
  if (action === "select") return statePostcondition(node, isSelected, () => "it is not selected");
  if ((action === "expand" || action === "collapse") && node.expanded !== undefined) {
    return statePostcondition(
      node,
      (now) => now.expanded === (action === "expand"),
      (now) => `it is ${now.expanded ? "expanded" : "collapsed"}`,
    );
  }
  if ((action !== "increment" && action !== "decrement") || number === undefined) return undefined;
  const moved = (now: UiNode): boolean =>
    Math.sign((asNumber(now.value) ?? number) - number) === (action === "increment" ? 1 : -1);
  return statePostcondition(node, moved, (now) => `it is at ${valueText(now.value ?? "")}`);
}

function planAct(found: ResolvedElement, action: string): Plan {
  const { node } = found;
  const postcondition = actPostcondition(node, action);
  if (postcondition?.holds(found.snapshot)) return { found, summary: `${label(node)} needs no ${action}` };
  return {
    found,
    input: { kind: "act", node, action },
    summary: `ran ${quote(action)} on ${label(node)}`,
    postcondition,
  };
}

export const act: Verb<"act"> = (args) =>
  singleInput(
    args,
    "use a control in it",
    (admitted, after, context) => resolveControl(admitted, args.target, { after }, context),
    (found) => planAct(found, args.action.trim().toLowerCase()),
  );
