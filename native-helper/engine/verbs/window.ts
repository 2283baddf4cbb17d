import { Problem } from "../../../src/protocol/errors.ts";
import type { Rect } from "../../../src/protocol/node.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import type { Input, Window } from "../../drivers/driver.ts";
import { act, alreadySo } from "../action.ts";
import type { Goal } from "../goal.ts";
import type { Scene } from "../scene.ts";
import type { Handler } from "../scope.ts";
import { wholeWindow } from "./pointer.ts";

const DEEDS = {
  move: "moved",
  resize: "resized",
  raise: "raised",
  minimize: "minimized",
  close: "closed",
  quit: "quit",
};

function boundsAsked({ action, x, y, width, height }: Args<"window">, now: Rect | undefined): Rect {
  if (action === "move" ? (x ?? y) === undefined : (width ?? height) === undefined) {
    throw new Problem("bad-arguments", `${action} needs ${action === "move" ? "x or y" : "width or height"}`, {
      next: "Give it.",
    });
  }
  if (!now)
    throw new Problem("unsupported", "this window has no place of its own", { next: "Name the window that holds it." });
  return { x: x ?? now.x, y: y ?? now.y, width: width ?? now.width, height: height ?? now.height };
}

function goalOf(input: Input, { id }: Window): Goal {
  const current = (scene: Scene): Window | undefined => scene.places.find(({ window }) => window.id === id)?.window;
  const of = (holds: (window: Window) => boolean, instead: (window: Window) => string): Goal => ({
    holds: (scene) => [current(scene)].map((window) => window && holds(window))[0],
    instead: (scene) => [current(scene)].map((window) => (window ? instead(window) : "it has gone"))[0] as string,
  });
  if (input.kind === "place") {
    const place = ({ x, y, width, height }: Partial<Rect> = {}): string => `at ${x},${y} size ${width}x${height}`;
    return of(
      ({ bounds }) => place(bounds) === place(input.bounds),
      ({ bounds }) => `it is ${place(bounds)}`,
    );
  }
  const action = input.kind === "window" ? input.action : undefined;
  if (action === "raise")
    return of(
      ({ active, minimized }) => active === true && !minimized,
      () => "it is not in front",
    );
  if (action === "minimize")
    return of(
      ({ minimized }) => minimized === true,
      () => "it is still showing",
    );
  return {
    holds: (scene) => (action === "quit" ? scene.places.length === 0 : !current(scene)),
    instead: () => "it is still open",
    slow: true,
  };
}

export const window: Handler<"window"> = (args, scope) =>
  act(args, `${args.action} ${args.action === "quit" ? "it" : "its window"}`, scope, async (site, after) => {
    const found = await wholeWindow(site, after, scope, true);
    const own = found.view.window;
    const { action } = args;
    const input: Input =
      action === "move" || action === "resize"
        ? { kind: "place", bounds: boundsAsked(args, own.bounds) }
        : { kind: "window", action };
    const goal = goalOf(input, own);
    const name = `${own.kind} ${quote(own.title)}`;
    if (goal.holds(found.scene)) return alreadySo(site, args, `${name} is already so`, scope);
    return { found, input, goal, deed: action === "quit" ? "asked to quit" : `${DEEDS[action]} ${name}` };
  });
