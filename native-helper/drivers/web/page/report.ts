/** What a document tells the helper unasked. These arrive in order with the protocol's own events, and outlive it. */

import type { Chord, Modifier } from "../../../../src/protocol/keys.ts";
import type { Point } from "../../../../src/protocol/node.ts";
import type { Measurement } from "../../measurements.ts";

export const BINDING = "deskhandReport";

export interface Report {
  /** The input's own code has begun or ceased to run. */
  running?: boolean;
  reached?: true;
  /** The input's code is about to make a request. `page-wide` is from a listener that hears every click, as a tracker's does. */
  requests?: "own" | "page-wide";
  /** The input's code has thrown this. */
  threw?: string;
  /** It was handed this error. If that has no stack, the page is never told that nothing caught it. */
  mayThrow?: string;
  submits?: true;
  /** All that the input has changed here is that a menu has closed. */
  dismissed?: true;
  /** The input was stopped on its way to the wrong element. */
  astray?: true;
  /** The input pressed a link to this address. */
  link?: string;
  traverses?: true;
  /** The page has left it to the browser to follow a link, or to save what it leads to. */
  leaves?: true;
  measurement?: Measurement;
  /** Something in the document changed, while it is being watched. */
  changed?: true;
  /** What the user did, while that is being recorded. */
  click?: { key?: string; point: Point; button: "left" | "right" | "middle"; count: number; modifiers: Modifier[] };
  drag?: { key?: string; point: Point };
  scroll?: true;
  key?: { key?: string; chord: Chord };
  edit?: { key: string; value?: string };
}

export function report(message: Report): void {
  (globalThis as unknown as Record<string, (payload: string) => void>)[BINDING]?.(JSON.stringify(message));
}
