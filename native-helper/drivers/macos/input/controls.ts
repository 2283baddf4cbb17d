/** Routes for clicking and setting controls. The element's own action comes first, and the pointer where it has none. */
import { Problem } from "../../../../src/protocol/errors.ts";
import type { UiNode } from "../../../../src/protocol/node.ts";
import { quote } from "../../../../src/protocol/text.ts";
import type { Call } from "../../../call.ts";
import type { Delivery, Input } from "../../driver.ts";
import { actionName } from "../ax/attributes.ts";
import { FIELDS } from "../ax/nodes.ts";
import type { Probe } from "../ax/service.ts";

import { accessible, type Job, perform, soon, toolkitFor, write } from "./job.ts";
import { menuCommand } from "./menu.ts";
import { pointerClick } from "./pointer.ts";

type Click = Omit<Extract<Input, { kind: "click" }>, "kind">;

/** Controls that do the same wherever they are hit. */
// biome-ignore format: a table
const UNIFORM = new Set([
  "AXButton", "AXCheckBox", "AXRadioButton", "AXLink", "AXMenuItem", "AXMenuBarItem", "AXPopUpButton", "AXMenuButton",
]);
const MAX_STEPS = 200;

async function selectRow(job: Job, element: Probe, call: Call): Promise<Delivery | undefined> {
  const row = await job.thread.ask(call, "probe", element.row ?? element.key, ["AXSelected"]);
  return row.settable.length > 0 ? write(job, row, "AXSelected", true) : undefined;
}

async function ownAction(
  job: Job,
  element: Probe,
  { button, count }: Click,
  call: Call,
): Promise<Delivery | undefined> {
  const offered = (action: string): Delivery | undefined =>
    element.actions.includes(action) ? perform(job, element, action) : undefined;
  if (button === "right") return count === 1 ? offered("AXShowMenu") : undefined;
  if (button === "middle" || count > 2) return undefined;
  if (count === 2) return offered("AXOpen");
  if (element.menuPath) return menuCommand(job, element, element.menuPath);
  // Web engines offer a press on anything inside a clickable box, and pages often ignore it there.
  if (element.web && job.foreground && !UNIFORM.has(element.role)) return undefined;
  // A click selects one of Finder's icons, and the row round a name, although that is a field too.
  const selects = !element.web && (element.row ? !UNIFORM.has(element.role) : element.role === "AXImage");
  const row = selects ? await selectRow(job, element, call) : undefined;
  if (FIELDS.has(element.role))
    return row ?? (element.settable.includes("AXFocused") ? write(job, element, "AXFocused", true) : undefined);
  return offered("AXPress") ?? row ?? offered("AXPick");
}

export async function click(job: Job, input: Click, call: Call): Promise<Delivery> {
  const { at, modifiers, hold } = input;
  const element = at.node && (await job.thread.ask(call, "probe", at.node.key, ["AXFocused"]));
  // A point with `foreground` is the way to ask for a real click on a control that ignores its action.
  const plain =
    element && modifiers.length === 0 && !hold && (!at.point || (UNIFORM.has(element.role) && !job.foreground));
  return (plain ? await ownAction(job, element, input, call) : undefined) ?? pointerClick(job, input, element);
}

export function clickOnce(job: Job, node: UiNode, call: Call): Promise<Delivery> {
  return click(job, { at: { node }, button: "left", count: 1, modifiers: [] }, call);
}

export async function setNumber(job: Job, node: UiNode, value: number, call: Call): Promise<Delivery> {
  const { thread } = job;
  const element = await thread.ask(call, "probe", node.key, ["AXValue"]);
  const { writes } = toolkitFor(job, element);
  if (element.settable.length > 0 && writes !== "dropped")
    return { ...write(job, element, "AXValue", value), echoes: writes === "echoed" };
  const start = element.number;
  const action = start !== undefined && value < start ? "AXDecrement" : "AXIncrement";
  if (start === undefined || !element.actions.includes(action)) {
    throw new Problem("unsupported", "the control takes no value and has no steps", {
      next: "Drag it, or type into its field.",
    });
  }
  return accessible(job, "accessibility steps", element, async (own) => {
    let now = start;
    // Each step is sent only once the last has shown, so a slow app is never stepped past the value.
    for (let step = 0; step < MAX_STEPS && (value - now) * (value - start) > 0; step++) {
      const before = now;
      own.markSent();
      const status = await thread.ask(own, "perform", element.key, action);
      const moved = async (): Promise<boolean> => {
        now = (await thread.ask(own, "probe", element.key)).number ?? before;
        return now !== before;
      };
      if (status !== 0 || !(await soon(moved, own))) return status;
    }
    return 0;
  });
}

export async function act(job: Job, node: UiNode, name: string, call: Call): Promise<Delivery> {
  const element = await job.thread.ask(call, "probe", node.key, ["AXFocused", "AXExpanded", "AXDisclosing"]);
  const own = element.actions.find((action) => actionName(action) === name.toLowerCase());
  if (element.menuPath && (own === "AXPress" || own === "AXPick")) return menuCommand(job, element, element.menuPath);
  if (own) return perform(job, element, own);
  if (name === "focus" && element.settable.includes("AXFocused")) return write(job, element, "AXFocused", true);
  const selection = name === "select" ? await selectRow(job, element, call) : undefined;
  if (selection) return selection;
  const opens = name === "expand" || name === "collapse";
  const flag = element.settable.find((attribute) => attribute !== "AXFocused");
  if (opens && flag && !element.web) return write(job, element, flag, name === "expand");
  // A press flips the state, so it serves only where that is known to be the other one.
  const pressing = opens
    ? (node.expanded ?? false) !== (name === "expand") &&
      (node.expanded !== undefined || node.role === "combobox" || element.web)
    : name === "pick" || (name === "select" && ["tab", "radio"].includes(node.role));
  if (pressing && element.actions.includes("AXPress")) return clickOnce(job, node, call);
  const offered = element.actions.map((action) => quote(actionName(action))).join(", ");
  throw new Problem("unsupported", `the element has no action ${quote(name)}`, {
    next: offered ? `It has ${offered}.` : "Click it instead.",
  });
}
