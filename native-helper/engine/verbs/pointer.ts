import { Problem } from "../../../src/protocol/errors.ts";
import { parseModifiers } from "../../../src/protocol/keys.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { parseTarget } from "../../../src/protocol/target.ts";
import type { Input } from "../../drivers/driver.ts";
import { act, alreadySo } from "../action.ts";
import type { Plan } from "../deliver.ts";
import { type Goal, stateGoal, TOGGLE_HOLD_MS } from "../goal.ts";
import { checkedText, label } from "../lines.ts";
import { isControl } from "../match.ts";
import { aimOf, type Found, resolve } from "../resolve.ts";
import { ownView, readScene, readSceneOrSkip, type Scene } from "../scene.ts";
import type { Handler, Scope } from "../scope.ts";
import { seekForAll } from "../search.ts";
import type { Site } from "../site.ts";
import type { View } from "../view.ts";
import { clickMenu } from "./menu.ts";

const DRAG_MS = 300;

export function nameOf({ node, point }: Found): string {
  const at = point && `${Math.round(point.x)},${Math.round(point.y)}`;
  return node && at ? `${label(node)} at ${at}` : node ? label(node) : `the point ${at}`;
}

/** The window itself, for input that has no target. With `frameOnly` its content need not answer. */
export async function wholeWindow(
  site: Site,
  after: Scene | undefined,
  scope: Scope,
  frameOnly = false,
): Promise<Found> {
  const scene = await (frameOnly
    ? readSceneOrSkip(site, after, scope)
    : readScene(site, { after, orBlind: true }, scope));
  const view = ownView(site, scene);
  if (!view) throw new Problem("no-window", "the window has closed or shows something else", { next: "Try again." });
  return { scene, view };
}

/** What a plain click on this kind of control has to bring about. */
function clickGoal(node: UiNode, view: View): Goal | undefined {
  const toggles = ["checkbox", "switch"].includes(node.role) || (node.role === "radio" && !node.checked);
  if (toggles && node.checked !== undefined) {
    const extra = { hold: TOGGLE_HOLD_MS, implied: true };
    return stateGoal(
      node,
      (now) => now.checked !== node.checked,
      (now) => `it is still ${checkedText(now.checked ?? false)}`,
      extra,
    );
  }
  const reportsSelection = node.role === "tab" && view.parent(node)?.children.some((tab) => tab.selected);
  if (!reportsSelection || node.selected) return undefined;
  return stateGoal(
    node,
    (now) => now.selected === true,
    () => "the tab is not selected",
    { implied: true },
  );
}

export function plainClick(found: Found): Plan {
  const input: Input = { kind: "click", at: aimOf(found), button: "left", count: 1, modifiers: [] };
  return { found, input, deed: `clicked ${nameOf(found)}`, goal: found.node && clickGoal(found.node, found.view) };
}

export const click: Handler<"click"> = (args, scope) => {
  const { button = "left", count = 1, duration } = args;
  const modifiers = parseModifiers(args.modifiers ?? []);
  const target = parseTarget(args.target);
  const press = (found: Found): Plan => {
    if (button === "left" && count === 1 && modifiers.length === 0 && !duration) return plainClick(found);
    const how = duration
      ? "long-pressed"
      : count > 1
        ? `${count === 2 ? "double" : "triple"}-clicked`
        : button === "left"
          ? "clicked"
          : `${button}-clicked`;
    const input: Input = { kind: "click", at: aimOf(found), button, count, modifiers, hold: duration };
    return { found, input, deed: `${[...modifiers, how].join("+")} ${nameOf(found)}` };
  };
  if (target.kind === "menu")
    return clickMenu(target.path, args, (found, last) => (last ? press : plainClick)(found), scope);
  return act(args, "click in it", scope, async (site, after) =>
    press(await resolve(site, args.target, { after, prefer: isControl }, scope)),
  );
};

export const hover: Handler<"hover"> = (args, scope) =>
  act(args, "move the pointer in it", scope, async (site, after) => {
    const found = await resolve(site, args.target, { after, prefer: isControl }, scope);
    return { found, input: { kind: "hover", at: aimOf(found) }, deed: `hovered over ${nameOf(found)}` };
  });

export const scroll: Handler<"scroll"> = (args, scope) => {
  const { target, amount = 1 } = args;
  const direction = args.direction ?? (target === undefined ? "down" : undefined);
  return act(args, "scroll in it", scope, async (site, after) => {
    const found =
      target === undefined
        ? await wholeWindow(site, after, scope)
        : await resolve(site, target, { after, prefer: isControl }, scope);
    if (direction) {
      const input: Input = {
        kind: "scroll",
        at: target === undefined ? undefined : aimOf(found),
        direction,
        pages: amount,
      };
      return { found, input, deed: `scrolled ${target === undefined ? "" : `${nameOf(found)} `}${direction}` };
    }
    const { node } = found;
    if (!node?.offscreen) return alreadySo(site, args, `${nameOf(found)} is already in view`, scope);
    const goal = stateGoal(
      node,
      (now) => !now.offscreen,
      () => "it is still out of view",
    );
    return { found, input: { kind: "reveal", node }, deed: `scrolled to ${label(node)}`, goal };
  });
};

export const drag: Handler<"drag"> = (args, scope) =>
  act(args, "drag in it", scope, async (site, after) => {
    const seek = seekForAll([args.to, args.target].map(parseTarget), scope);
    const to = await resolve(site, args.to, { after, seek, prefer: isControl }, scope);
    const again = { after: after && to.scene, recent: to.scene, prefer: isControl };
    const found = await resolve(site, args.target, again, scope);
    if (to.view.window.id !== found.view.window.id) {
      throw new Problem("unsupported", "the two ends of the drag are in different windows", {
        next: "Drag within one window.",
      });
    }
    const input: Input = { kind: "drag", from: aimOf(found), to: aimOf(to), duration: args.duration ?? DRAG_MS };
    return { found, input, deed: `dragged ${nameOf(found)} to ${nameOf(to)}` };
  });
