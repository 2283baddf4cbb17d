import type { UiNode } from "../../src/protocol/node.ts";
import { findByKey, type Scene } from "./scene.ts";

/** A state that an action is meant to bring about and that can be read back. */
export interface Goal {
  /** Undefined if there is nothing to read, as when the element has gone. */
  holds(scene: Scene): boolean | undefined;
  /** What there is instead, for a `failed` result. */
  instead(scene: Scene): string;
  /** How long it must keep holding before it is believed, in an app whose causes cannot be traced. */
  hold?: number;
  /** The caller did not ask for this state in so many words, so a dialog that opens instead is an effect too. */
  implied?: boolean;
  /** The app may take its time, as in quitting. Only a question of its own shows that it has not obeyed. */
  slow?: boolean;
}

/** A toggle may flip back once the app has had its say. */
export const TOGGLE_HOLD_MS = 250;

/** A goal for one element's own state. */
export function stateGoal(
  { key }: UiNode,
  holds: (node: UiNode) => boolean | undefined,
  instead: (node: UiNode) => string,
  extra: Pick<Goal, "hold" | "implied"> = {},
): Goal {
  const current = (scene: Scene): UiNode | undefined =>
    findByKey(scene, key)?.node ?? (scene.successor?.of === key ? scene.successor.node : undefined);
  return {
    ...extra,
    holds: (scene) => {
      const now = current(scene);
      return now && holds(now);
    },
    instead: (scene) => {
      const now = current(scene);
      return now ? instead(now) : "it has gone";
    },
  };
}
