import { Problem } from "../../../src/protocol/errors.ts";
import { parseModifiers } from "../../../src/protocol/keys.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { parseTarget } from "../../../src/protocol/target.ts";
import type { Input } from "../../drivers/driver.ts";
import type { Plan } from "../action/observe.ts";
import { act, alreadySo } from "../action/pipeline.ts";
import { type Postcondition, statePostcondition, TOGGLE_HOLD_MS } from "../action/postconditions.ts";
import type { AdmittedWindow } from "../apps/admission.ts";
import type { CallContext, Handler } from "../context.ts";
import { isControl } from "../locate/match.ts";
import { aimOf, type ResolvedTarget, resolve } from "../locate/resolve.ts";
import { seekForAll } from "../locate/search.ts";
import { checkedText, label } from "../tree/lines.ts";
import { type AppSnapshot, ownTree, readApp, readAppOrSkip } from "../tree/read.ts";
import type { WindowTree } from "../tree/window-tree.ts";
import { clickMenu } from "./click-menu.ts";

const DRAG_MS = 300;

export function nameOf({ node, point }: ResolvedTarget): string {
  const at = point && `${Math.round(point.x)},${Math.round(point.y)}`;
  return node && at ? `${label(node)} at ${at}` : node ? label(node) : `the point ${at}`;
}

/** The window itself, for input that has no target. With `frameOnly` its content need not answer. */
export async function wholeWindow(
  admitted: AdmittedWindow,
  after: AppSnapshot | undefined,
  context: CallContext,
  frameOnly = false,
): Promise<ResolvedTarget> {
  const snapshot = await (frameOnly
    ? readAppOrSkip(admitted, after, context)
    : readApp(admitted, { after, orBlind: true }, context));
  const tree = ownTree(admitted, snapshot);
  if (!tree) throw new Problem("no-window", "the window has closed or shows something else", { next: "Try again." });
  return { snapshot, tree };
}

/** What a plain click on this kind of control has to bring about. */
function clickPostcondition(node: UiNode, tree: WindowTree): Postcondition | undefined {
  const toggles = ["checkbox", "switch"].includes(node.role) || (node.role === "radio" && !node.checked);
  if (toggles && node.checked !== undefined) {
    const extra = { hold: TOGGLE_HOLD_MS, implied: true };
    return statePostcondition(
      node,
      (now) => now.checked !== node.checked,
      (now) => `it is still ${checkedText(now.checked ?? false)}`,
      extra,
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

export function plainClick(found: ResolvedTarget): Plan {
  const input: Input = { kind: "click", at: aimOf(found), button: "left", count: 1, modifiers: [] };
  return {
    found,
    input,
    summary: `clicked ${nameOf(found)}`,
    postcondition: found.node && clickPostcondition(found.node, found.tree),
  };
}

export const click: Handler<"click"> = (args, context) => {
  const { button = "left", count = 1, duration } = args;
  const modifiers = parseModifiers(args.modifiers ?? []);
  const target = parseTarget(args.target);
  const press = (found: ResolvedTarget): Plan => {
    if (button === "left" && count === 1 && modifiers.length === 0 && !duration) return plainClick(found);
    const how = duration
      ? "long-pressed"
      : count > 1
        ? `${count === 2 ? "double" : "triple"}-clicked`
        : button === "left"
          ? "clicked"
          : `${button}-clicked`;
    const input: Input = { kind: "click", at: aimOf(found), button, count, modifiers, hold: duration };
    return { found, input, summary: `${[...modifiers, how].join("+")} ${nameOf(found)}` };
  };
  if (target.kind === "menu")
    return clickMenu(target.path, args, (found, last) => (last ? press : plainClick)(found), context);
  return act(args, "click in it", context, async (admitted, after) =>
    press(await resolve(admitted, args.target, { after, prefer: isControl }, context)),
  );
};

export const hover: Handler<"hover"> = (args, context) =>
  act(args, "move the pointer in it", context, async (admitted, after) => {
    const found = await resolve(admitted, args.target, { after, prefer: isControl }, context);
    return { found, input: { kind: "hover", at: aimOf(found) }, summary: `hovered over ${nameOf(found)}` };
  });

export const scroll: Handler<"scroll"> = (args, context) => {
  const { target, amount = 1 } = args;
  const direction = args.direction ?? (target === undefined ? "down" : undefined);
  return act(args, "scroll in it", context, async (admitted, after) => {
    const found =
      target === undefined
        ? await wholeWindow(admitted, after, context)
        : await resolve(admitted, target, { after, prefer: isControl }, context);
    if (direction) {
      const input: Input = {
        kind: "scroll",
        at: target === undefined ? undefined : aimOf(found),
        direction,
        pages: amount,
      };
      return { found, input, summary: `scrolled ${target === undefined ? "" : `${nameOf(found)} `}${direction}` };
    }
    const { node } = found;
    if (!node?.offscreen) return alreadySo(admitted, args, `${nameOf(found)} is already in view`, context);
    const postcondition = statePostcondition(
      node,
      (now) => !now.offscreen,
      () => "it is still out of view",
    );
    return { found, input: { kind: "reveal", node }, summary: `scrolled to ${label(node)}`, postcondition };
  });
};

export const drag: Handler<"drag"> = (args, context) =>
  act(args, "drag in it", context, async (admitted, after) => {
    const seek = seekForAll([args.to, args.target].map(parseTarget), context);
    const to = await resolve(admitted, args.to, { after, seek, prefer: isControl }, context);
    const again = { after: after && to.snapshot, recent: to.snapshot, prefer: isControl };
    const found = await resolve(admitted, args.target, again, context);
    if (to.tree.window.id !== found.tree.window.id) {
      throw new Problem("unsupported", "the two ends of the drag are in different windows", {
        next: "Drag within one window.",
      });
    }
    const input: Input = { kind: "drag", from: aimOf(found), to: aimOf(to), duration: args.duration ?? DRAG_MS };
    return { found, input, summary: `dragged ${nameOf(found)} to ${nameOf(to)}` };
  });
