import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { quote } from "../../../src/protocol/text.ts";
import { act, alreadySo } from "../action/pipeline.ts";
import { type Postcondition, statePostcondition } from "../action/postconditions.ts";
import type { Handler } from "../context.ts";
import { asNumber } from "../locate/assertions.ts";
import { resolveControl } from "../locate/resolve.ts";
import { label, valueText } from "../tree/lines.ts";

/** Some toolkits mark a row's cells instead of the row. An item or a ticked box inside it says nothing of it. */
function isSelected(node: UiNode): boolean {
  const cells = node.children.filter(({ role }) => role === "cell" || role === "gridcell");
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

export const ownAction: Handler<"act"> = (args, context) =>
  act(args, "use a control in it", context, async (admitted, after) => {
    const found = await resolveControl(admitted, args.target, { after }, context);
    const { node } = found;
    const action = args.action.trim().toLowerCase();
    const postcondition = actPostcondition(node, action);
    if (postcondition?.holds(found.snapshot))
      return alreadySo(admitted, args, `${label(node)} needs no ${action}`, context);
    return {
      found,
      input: { kind: "act", node, action },
      summary: `ran ${quote(action)} on ${label(node)}`,
      postcondition,
    };
  });
