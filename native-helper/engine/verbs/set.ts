import { Problem } from "../../../src/protocol/errors.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { fold, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import type { Plan } from "../action/observe.ts";
import { actOnce, alreadySo, holding, type Planner } from "../action/pipeline.ts";
import { statePostcondition, TOGGLE_HOLD_MS } from "../action/postconditions.ts";
import type { CallContext, Handler } from "../context.ts";
import { asBoolean, asNumber } from "../locate/assertions.ts";
import { type ResolvedTarget, resolveControl } from "../locate/resolve.ts";
import { natureOf } from "../nature.ts";
import { checkedText, label, valueText } from "../tree/lines.ts";
import { existingPath } from "./paths.ts";
import { choicePostcondition, chooseByClicking, chooseByTyping, optionsIn, optionText, pick } from "./set-choice.ts";
import { isDone, planTyping } from "./type.ts";

type Value = Args<"set">["value"];
const CHOOSERS = new Set(["combobox", "listbox", "radiogroup", "tablist", "list"]);

function planToggle(found: ResolvedTarget, node: UiNode, value: Value): Plan {
  const checked = asBoolean(value);
  if (checked === undefined)
    throw new Problem("bad-arguments", `${label(node)} is either true or false`, { next: "Give one of those." });
  if (node.role === "radio" && !checked && node.checked) {
    throw new Problem("unsupported", "a radio button cannot be switched off", {
      next: "Set another one of its group.",
    });
  }
  const postcondition = statePostcondition(
    node,
    (now) => now.checked === checked,
    (now) => `it is ${checkedText(now.checked ?? false)}`,
    { hold: TOGGLE_HOLD_MS },
  );
  return {
    found,
    input: { kind: "toggle", node, checked },
    summary: `set ${label(node)} to ${checkedText(checked)}`,
    postcondition,
  };
}

function planNumber(found: ResolvedTarget, node: UiNode, value: Value): Plan {
  const number = asNumber(value);
  const { min = Number.NEGATIVE_INFINITY, max = Number.POSITIVE_INFINITY } = node.range ?? {};
  if (number === undefined || number < min || number > max) {
    const range = node.range ? ` from ${min} to ${max}` : "";
    throw new Problem("bad-arguments", `${label(node)} takes a number${range}`, { next: "Give one of those." });
  }
  // Some toolkits keep the number with less precision than it was given in.
  const holds = (now: UiNode): boolean =>
    Math.abs((asNumber(now.value) ?? Number.NaN) - number) <= Math.min(Math.abs(number) * 1e-6, 1e-4);
  const postcondition = statePostcondition(node, holds, (now) => `it is at ${valueText(now.value ?? "")}`);
  return {
    found,
    input: { kind: "number", node, value: number },
    summary: `set ${label(node)} to ${number}`,
    postcondition,
  };
}

function planSet(found: ResolvedTarget & { node: UiNode }, value: Value, context: CallContext): Plan | undefined {
  const { node } = found;
  const text = String(value);
  // Pages often hide the real input behind a button, and empty it as soon as they have taken the file.
  const inPage = natureOf(found.tree.window).custom;
  const opensChooser = inPage && /^(?:button|link|text|menuitem)$/.test(node.role) && /^~?\//.test(text);
  if (node.checked !== undefined && !opensChooser) return planToggle(found, node, value);
  if (node.actions?.includes("files") || opensChooser) {
    const paths = text
      .split("\n")
      .filter(Boolean)
      .map((path) => existingPath(path, context));
    const holds = (now: UiNode): boolean =>
      paths.every((path) => now.value?.includes(path.slice(path.lastIndexOf("/") + 1)));
    const postcondition = inPage
      ? undefined
      : statePostcondition(node, holds, (now) => `it holds ${valueText(now.value ?? "")}`);
    return {
      found,
      input: { kind: "files", node, paths },
      summary: `chose ${quote(paths.join(", "))} for ${label(node)}`,
      postcondition,
    };
  }
  if (node.role === "slider" || node.role === "scrollbar" || (node.role === "spinbutton" && node.range))
    return planNumber(found, node, value);
  const options = CHOOSERS.has(node.role) ? optionsIn(node) : [];
  const typable = [node, ...node.children].some((each) => each.editable && !each.readonly);
  if (options.length > 0 && (!typable || options.some((each) => fold(optionText(each)) === fold(text)))) {
    const option = pick(options, text);
    return {
      found,
      input: { kind: "choose", node, option },
      summary: `set ${label(node)} to ${quote(optionText(option))}`,
      postcondition: choicePostcondition(node, option),
    };
  }
  if (typable || node.editable) return planTyping(found, text, "replace", context);
  if (node.role === "combobox") return undefined;
  throw new Problem("unsupported", `${label(node)} has no value to set`, { next: "Use click or act." });
}

export const set: Handler<"set"> = (args, context) =>
  holding(args, "change a value in it", context, async (admitted, monitor) => {
    const planner: Planner = async (_, after) => {
      let found = await resolveControl(admitted, args.target, { after }, context);
      // The options of a closed list are read only on request. A page's select gives all of them or none.
      const { node, tree } = found;
      const whole =
        natureOf(tree.window).traced &&
        node.role === "combobox" &&
        node.expanded === undefined &&
        optionsIn(node).length > 0;
      if (CHOOSERS.has(node.role) && !whole) {
        found = await resolveControl(
          admitted,
          args.target,
          { after, scope: "all", within: found.node.key, seek: { menus: true } },
          context,
        );
      }
      const plan = planSet(found, args.value, context);
      const postcondition = plan ? plan.postcondition : choicePostcondition(found.node, String(args.value));
      const suggests =
        found.node.expanded !== undefined && found.node.role === "combobox" && natureOf(found.tree.window).custom;
      const typedIn = (typing: Plan): boolean => isDone(typing) && !(suggests && found.node.expanded);
      if (
        plan?.input.kind === "type"
          ? typedIn(plan)
          : plan?.input.kind !== "files" && postcondition?.holds(found.snapshot)
      ) {
        return alreadySo(admitted, args, `${label(found.node)} already has that value`, context);
      }
      if (plan?.input.kind === "type" && suggests) return chooseByTyping(admitted, args, plan, monitor, context);
      return plan ?? chooseByClicking(admitted, args, found, monitor, context);
    };
    return actOnce(admitted, args, planner, monitor, context);
  });
