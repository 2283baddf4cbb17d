import type { Step } from "../race.ts";
import type { Action, Ask, Player, Target, Wanted } from "./play.ts";

function written({ role, name, item, nth }: Target): string {
  const own = [role, name && JSON.stringify(name), nth && `#${nth}`].filter(Boolean).join(" ");
  return item ? `listitem ${JSON.stringify(item)} > ${own}` : own;
}

/** The ref that the last reply gave to the first element of this name. */
function refIn(seen: string, target: Target): string | undefined {
  return target.name && RegExp(`${RegExp.escape(written(target))} (e\\d+)`).exec(seen)?.[1];
}

function stepOf(action: Action, seen: string): { verb: string; [argument: string]: unknown } {
  const target = "on" in action ? (refIn(seen, action.on) ?? written(action.on)) : undefined;
  switch (action.do) {
    case "open":
      return { verb: "open", url: action.url };
    case "click":
      return { verb: "click", target };
    case "double-click":
      return { verb: "click", target, count: 2 };
    case "tick":
      return { verb: "set", target, value: true };
    case "choose":
      return { verb: "set", target, value: action.text };
    case "fill":
      return { verb: "type", target, text: action.text, mode: "replace" };
    case "submit":
    case "retype":
      return { verb: "type", target, text: action.text, mode: "replace", submit: true };
    case "press":
      return { verb: "press", keys: action.keys };
    case "enter":
      return { verb: "type", target, text: action.text };
    case "wait":
      return { verb: "check", contains: action.text, timeout: 10_000 };
    case "find":
      return { verb: "snapshot", find: action.text };
  }
}

/** A turn is one call. `foreground` is given to every call that takes it. */
export function deskhandPlayer(ask: Ask, request: (verb: string, args: object) => Step, foreground?: true): Player {
  let seen = "";
  function callOf(actions: Action[], { texts, targets, echo, last }: Wanted): Step {
    const steps = actions.map((action) => stepOf(action, seen));
    const needsNothing = last && texts.length + targets.length === 0;
    if (steps.length > 0 && (needsNothing || echo)) {
      const sign = echo ? [{ verb: "check", contains: echo }] : [];
      return request("batch", { steps: [...steps, ...sign], foreground, brief: true });
    }
    if (steps.length > 1) return request("batch", { steps, foreground });
    const [{ verb, ...args } = { verb: "snapshot" }] = steps;
    return request(verb, verb === "snapshot" ? args : { ...args, foreground });
  }
  return {
    async turn(actions, wanted) {
      seen = await ask(callOf(actions, wanted));
    },
  };
}
