import type { UiNode } from "../../../src/protocol/node.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import { type AppSnapshot, findByKey } from "../tree/app-snapshot.ts";

/** A state that an action is meant to bring about and that can be read back. */
export interface Postcondition {
  /** Undefined if there is nothing to read, as when the element has gone. */
  holds(snapshot: AppSnapshot): boolean | undefined;
  /** What there is instead, for a `failed` result. */
  instead(snapshot: AppSnapshot): string;
  /** How long it must keep holding before it is believed, in an app whose causes cannot be traced. */
  hold?: number;
  /** The caller did not ask for this state in so many words, so a dialog that opens instead is an effect too. */
  implied?: boolean;
  /** The app may take its time, as in quitting. Only a question of its own shows that it has not obeyed. */
  slow?: boolean;
}

/** A state that has been reached, and has yet to last. */
export interface Hold {
  /** The element's key. */
  key: string;
  admitted: AdmittedWindow;
  postcondition: Postcondition;
  /** The reading in which it was reached. */
  snapshot: AppSnapshot;
}

/** A postcondition for one element's own state. */
export function statePostcondition(
  { key }: UiNode,
  holds: (node: UiNode) => boolean | undefined,
  instead: (node: UiNode) => string,
  extra: Pick<Postcondition, "hold" | "implied"> = {},
): Postcondition {
  const current = (snapshot: AppSnapshot): UiNode | undefined =>
    findByKey(snapshot, key)?.node ?? (snapshot.successor?.of === key ? snapshot.successor.node : undefined);
  return {
    ...extra,
    holds: (snapshot) => {
      const now = current(snapshot);
      return now && holds(now);
    },
    instead: (snapshot) => {
      const now = current(snapshot);
      return now ? instead(now) : "it has gone";
    },
  };
}
