import { type Modifier, parseModifiers } from "../../../src/protocol/keys.ts";
import { parseTarget } from "../../../src/protocol/target.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import type { Plan } from "../action/plan.ts";
import { plainClick } from "../action/planners/click.ts";
import { singleInput, type Verb } from "../job.ts";
import { isControl } from "../locate/match.ts";
import { aimOf, nameOf, type ResolvedTarget, resolve } from "../locate/resolve.ts";
import { clickMenu } from "./click-menu.ts";

function planClick(
  found: ResolvedTarget,
  { button = "left", count = 1, duration }: Args<"click">,
  modifiers: Modifier[],
): Plan {
  if (button === "left" && count === 1 && modifiers.length === 0 && !duration) return plainClick(found);
  const once = button === "left" ? "clicked" : `${button}-clicked`;
  const how = duration ? "long-pressed" : count > 1 ? `${count === 2 ? "double" : "triple"}-clicked` : once;
  return {
    found,
    input: { kind: "click", at: aimOf(found), button, count, modifiers, hold: duration },
    summary: `${[...modifiers, how].join("+")} ${nameOf(found)}`,
  };
}

export const click: Verb<"click"> = (args) => {
  const modifiers = parseModifiers(args.modifiers ?? []);
  const target = parseTarget(args.target);
  const plan = (found: ResolvedTarget): Plan => planClick(found, args, modifiers);
  if (target.kind === "menu") return clickMenu(target.path, args, plan);
  return singleInput(
    args,
    "click in it",
    (admitted, after, context) => resolve(admitted, args.target, { after, prefer: isControl, presses: true }, context),
    plan,
  );
};
