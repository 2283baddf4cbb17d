import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { quote } from "../../../src/protocol/text.ts";
import { act, alreadySo } from "../action.ts";
import { asNumber } from "../condition.ts";
import { type Goal, stateGoal } from "../goal.ts";
import { label, valueText } from "../lines.ts";
import { resolveControl } from "../resolve.ts";
import type { Handler } from "../scope.ts";

/** Some toolkits mark a row's cells instead of the row. An item or a ticked box inside it says nothing of it. */
function isSelected(node: UiNode): boolean {
  const cells = node.children.filter(({ role }) => role === "cell" || role === "gridcell");
  return Boolean(node.selected || node.checked) || cells.some((cell) => cell.selected);
}

function actGoal(node: UiNode, action: string): Goal | undefined {
  const number = asNumber(node.value);
  if (action === "focus")
    return stateGoal(
      node,
      (now) => [...walk(now)].some((each) => each.focused),
      () => "it does not have the focus",
    );
  if (action === "select") return stateGoal(node, isSelected, () => "it is not selected");
  if ((action === "expand" || action === "collapse") && node.expanded !== undefined) {
    return stateGoal(
      node,
      (now) => now.expanded === (action === "expand"),
      (now) => `it is ${now.expanded ? "expanded" : "collapsed"}`,
    );
  }
  if ((action !== "increment" && action !== "decrement") || number === undefined) return undefined;
  const moved = (now: UiNode): boolean =>
    Math.sign((asNumber(now.value) ?? number) - number) === (action === "increment" ? 1 : -1);
  return stateGoal(node, moved, (now) => `it is at ${valueText(now.value ?? "")}`);
}

export const ownAction: Handler<"act"> = (args, scope) =>
  act(args, "use a control in it", scope, async (site, after) => {
    const found = await resolveControl(site, args.target, { after }, scope);
    const { node } = found;
    const action = args.action.trim().toLowerCase();
    const goal = actGoal(node, action);
    if (goal?.holds(found.scene)) return alreadySo(site, args, `${label(node)} needs no ${action}`, scope);
    return { found, input: { kind: "act", node, action }, deed: `ran ${quote(action)} on ${label(node)}`, goal };
  });
