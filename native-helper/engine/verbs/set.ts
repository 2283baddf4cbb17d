import { Problem } from "../../../src/protocol/errors.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { fold, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { actOnce, alreadySo, holding, type Planner } from "../action.ts";
import { asBoolean, asNumber } from "../condition.ts";
import type { Plan } from "../deliver.ts";
import { stateGoal, TOGGLE_HOLD_MS } from "../goal.ts";
import { checkedText, label, valueText } from "../lines.ts";
import { natureOf } from "../nature.ts";
import { existingPath } from "../paths.ts";
import { type Found, resolveControl } from "../resolve.ts";
import type { Handler, Scope } from "../scope.ts";
import { choiceGoal, chooseByClicking, chooseByTyping, optionsIn, optionText, pick } from "./choice.ts";
import { isDone, planTyping } from "./keyboard.ts";

type Value = Args<"set">["value"];
const CHOOSERS = new Set(["combobox", "listbox", "radiogroup", "tablist", "list"]);

function planToggle(found: Found, node: UiNode, value: Value): Plan {
  const checked = asBoolean(value);
  if (checked === undefined)
    throw new Problem("bad-arguments", `${label(node)} is either true or false`, { next: "Give one of those." });
  if (node.role === "radio" && !checked && node.checked) {
    throw new Problem("unsupported", "a radio button cannot be switched off", {
      next: "Set another one of its group.",
    });
  }
  const goal = stateGoal(
    node,
    (now) => now.checked === checked,
    (now) => `it is ${checkedText(now.checked ?? false)}`,
    { hold: TOGGLE_HOLD_MS },
  );
  return {
    found,
    input: { kind: "toggle", node, checked },
    deed: `set ${label(node)} to ${checkedText(checked)}`,
    goal,
  };
}

function planNumber(found: Found, node: UiNode, value: Value): Plan {
  const number = asNumber(value);
  const { min = Number.NEGATIVE_INFINITY, max = Number.POSITIVE_INFINITY } = node.range ?? {};
  if (number === undefined || number < min || number > max) {
    const range = node.range ? ` from ${min} to ${max}` : "";
    throw new Problem("bad-arguments", `${label(node)} takes a number${range}`, { next: "Give one of those." });
  }
  // Some toolkits keep the number with less precision than it was given in.
  const holds = (now: UiNode): boolean =>
    Math.abs((asNumber(now.value) ?? Number.NaN) - number) <= Math.min(Math.abs(number) * 1e-6, 1e-4);
  const goal = stateGoal(node, holds, (now) => `it is at ${valueText(now.value ?? "")}`);
  return { found, input: { kind: "number", node, value: number }, deed: `set ${label(node)} to ${number}`, goal };
}

function planSet(found: Found & { node: UiNode }, value: Value, scope: Scope): Plan | undefined {
  const { node } = found;
  const text = String(value);
  // Pages often hide the real input behind a button, and empty it as soon as they have taken the file.
  const inPage = natureOf(found.view.window).custom;
  const opensChooser = inPage && /^(?:button|link|text|menuitem)$/.test(node.role) && /^~?\//.test(text);
  if (node.checked !== undefined && !opensChooser) return planToggle(found, node, value);
  if (node.actions?.includes("files") || opensChooser) {
    const paths = text
      .split("\n")
      .filter(Boolean)
      .map((path) => existingPath(path, scope));
    const holds = (now: UiNode): boolean =>
      paths.every((path) => now.value?.includes(path.slice(path.lastIndexOf("/") + 1)));
    const goal = inPage ? undefined : stateGoal(node, holds, (now) => `it holds ${valueText(now.value ?? "")}`);
    return {
      found,
      input: { kind: "files", node, paths },
      deed: `chose ${quote(paths.join(", "))} for ${label(node)}`,
      goal,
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
      deed: `set ${label(node)} to ${quote(optionText(option))}`,
      goal: choiceGoal(node, option),
    };
  }
  if (typable || node.editable) return planTyping(found, text, "replace", scope);
  if (node.role === "combobox") return undefined;
  throw new Problem("unsupported", `${label(node)} has no value to set`, { next: "Use click or act." });
}

export const set: Handler<"set"> = (args, scope) =>
  holding(args, "change a value in it", scope, async (site, listener) => {
    const planner: Planner = async (_, after) => {
      let found = await resolveControl(site, args.target, { after }, scope);
      // The options of a closed list are read only on request. A page's select gives all of them or none.
      const { node, view } = found;
      const whole =
        natureOf(view.window).traced &&
        node.role === "combobox" &&
        node.expanded === undefined &&
        optionsIn(node).length > 0;
      if (CHOOSERS.has(node.role) && !whole) {
        found = await resolveControl(
          site,
          args.target,
          { after, scope: "all", within: found.node.key, seek: { menus: true } },
          scope,
        );
      }
      const plan = planSet(found, args.value, scope);
      const goal = plan ? plan.goal : choiceGoal(found.node, String(args.value));
      const suggests =
        found.node.expanded !== undefined && found.node.role === "combobox" && natureOf(found.view.window).custom;
      const typedIn = (typing: Plan): boolean => isDone(typing) && !(suggests && found.node.expanded);
      if (plan?.input.kind === "type" ? typedIn(plan) : plan?.input.kind !== "files" && goal?.holds(found.scene)) {
        return alreadySo(site, args, `${label(found.node)} already has that value`, scope);
      }
      if (plan?.input.kind === "type" && suggests) return chooseByTyping(site, args, plan, listener, scope);
      return plan ?? chooseByClicking(site, args, found, listener, scope);
    };
    return actOnce(site, args, planner, listener, scope);
  });
