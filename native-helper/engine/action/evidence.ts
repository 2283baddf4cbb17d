/** What is known of one input: what was sent, and what was seen afterwards. */

import type { UiNode } from "../../../src/protocol/node.ts";
import type { Call } from "../../call.ts";
import type { Input } from "../../drivers/driver.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { Expectation } from "../locate/assertions.ts";
import type { AppSnapshot } from "../tree/app-snapshot.ts";
import type { Change } from "../tree/diff.ts";
import { type Fact, factsOf } from "./facts.ts";
import type { Postcondition } from "./postconditions.ts";
import type { Route } from "./route.ts";

export interface SentInput {
  admitted: AdmittedWindow;
  input: Input;
  route: Route;
  target?: UiNode;
  postcondition?: Postcondition;
  /** The last reading before the input. */
  baseline: AppSnapshot;
  /** When the input began to leave, and when all of it had. */
  from: number;
  to: number;
  /** Something else already proves the effect, so only what is there now is wanted. */
  proven?: boolean;
}

export interface ActionEvidence {
  /** The last reading after the input. */
  snapshot: AppSnapshot;
  /** The changes worth showing: all but the known noise. */
  changes: Change[];
  /** Those that this input accounts for. */
  effects: Change[];
  /** Why something that changed is not among the effects. */
  doubt?: string;
  /** Whether the postcondition holds, if there is one and it can be read. */
  reached?: boolean;
  /** The postcondition held for a moment and then no longer did. */
  reverted?: boolean;
  /** Work that the input started and that has not ended. */
  running: string[];
  /** What the driver and the pixels showed. */
  facts: Fact[];
  expectation?: Expectation;
}

/** What the driver's trace has shown so far. */
export function tracedFacts({ route, input }: SentInput): Fact[] {
  return factsOf(route.delivery.trace?.measurements() ?? [], input);
}

/** What the driver can measure now, such as a password's length or a scroll position. */
export async function measuredFacts({ route, input }: SentInput, call: Call): Promise<Fact[]> {
  return route.delivery.measure ? factsOf(await call.race(route.delivery.measure(call)), input) : [];
}
