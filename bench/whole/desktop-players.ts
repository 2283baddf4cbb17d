/** How each peer does a turn in a desktop app. */
import type { App } from "../native/apps.ts";
import { windowOf } from "../native/tools.ts";
import type { CallTool } from "../servers.ts";
import type { Action, Ask, Player, Target } from "./play.ts";

export type DesktopPlayer = (ask: Ask, call: CallTool, app: App) => Player;

/** Neither peer can read the cells of a sheet, so there they look at a picture. */
const isCell = ({ role }: Target): boolean => role === "cell";

const CUA_ROLES: Record<string, string> = { textbox: "textfield" };

/** One `run_steps` a turn, which ends with what has changed. */
export const cua: DesktopPlayer = (ask, call, app) => {
  let window = windowOf(app);
  let inSheet = false;
  const named = ({ role, name, nth }: Target): object => ({ role: CUA_ROLES[role] ?? role, name, nth: nth && nth - 1 });
  const key = (keys: string): object =>
    keys.includes("+") ? { hotkey: { keys: keys.split("+") } } : { press_key: { key: keys } };
  function stepsOf(action: Action): object[] {
    switch (action.do) {
      case "click":
      case "tick":
        return [{ click: named(action.on) }];
      case "fill":
        return [{ set_value: { ...named(action.on), value: action.text } }];
      case "enter":
        return [{ type_text: { text: action.text } }, key("enter")];
      case "press":
        return [key(action.keys)];
      default:
        return [];
    }
  }
  return {
    async turn(actions, { targets }) {
      const steps = actions.flatMap(stepsOf);
      inSheet ||= targets.some(isCell);
      const observe = {
        include_screenshot: inSheet,
        include_accessibility_tree: !inSheet,
        max_image_dimension: 1_280,
        timeout_ms: 5_000,
      };
      const reply = await ask(() =>
        steps.length === 0
          ? call("get_window_state", { ...window, ...observe })
          : call("run_steps", { ...window, steps, foreground_fallback: true, observe }),
      );
      const dialog = /dialog ".*" \(window_id (\d+)/.exec(reply)?.[1];
      if (dialog) window = { pid: app.pid, window_id: Number(dialog) };
      else if (reply.includes("is no longer present")) window = windowOf(app);
    },
  };
};

const XA11Y_ROLES: Record<string, string[]> = { textbox: ["text_field", "text_area"], checkbox: ["check_box"] };

/** It has no batch, so each action and each look is a call. A look asks only for the roles that it needs. */
export const xa11y: DesktopPlayer = (ask, call, { pid, window: { x, y, width, height } }) => {
  let found: { id: string; role: string; name?: string }[] = [];
  let inSheet = false;
  const rolesOf = ({ role }: Target): string[] => XA11Y_ROLES[role] ?? [role];
  const scoped = ({ inDialog }: Target, role: string): string => `${inDialog ? "dialog " : ""}${role}[visible="true"]`;
  function on(target: Target, action: string, value?: string): [string, object] {
    // It gives some of GTK 4's buttons their name twice.
    const names = [target.name, `${target.name} ${target.name}`];
    const fits = found.filter(
      ({ role, name }) => rolesOf(target).includes(role) && (!target.name || names.includes(name)),
    );
    const match = fits[(target.nth ?? 1) - 1];
    return ["action", { pid, selector: `${match?.role}[stable_id="${match?.id}"]`, action, value }];
  }
  function key(keys: string): [string, object] {
    const [last, ...held] = keys.split("+").reverse();
    const capital = (word: string): string => word[0].toUpperCase() + word.slice(1);
    return ["key", { key: last.length > 1 ? capital(last) : last, held: held.map(capital) }];
  }
  function callsOf(action: Action): [string, object][] {
    switch (action.do) {
      case "click":
      case "tick":
        return [on(action.on, "press")];
      case "fill":
        return [on(action.on, "set-value", action.text)];
      case "enter":
        return [["type", { text: action.text }], key("enter")];
      case "press":
        return [key(action.keys)];
      default:
        return [];
    }
  }
  return {
    async turn(actions, { targets }) {
      for (const request of actions.flatMap(callsOf)) await ask(() => call(...request));
      inSheet ||= targets.some(isCell);
      if (inSheet) return ask(() => call("screenshot", { x, y, width, height }));
      const sought = targets.length > 0 ? targets : [{ role: "window" }, { role: "textbox" }];
      const selectors = new Set(sought.flatMap((target) => rolesOf(target).map((role) => scoped(target, role))));
      found = JSON.parse(await ask(() => call("find", { pid, selector: [...selectors].join(", ") }))).matches;
    },
  };
};
