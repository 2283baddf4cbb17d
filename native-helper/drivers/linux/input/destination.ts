import { Problem } from "../../../../src/protocol/errors.ts";
import type { UiNode } from "../../../../src/protocol/node.ts";
import type { Call } from "../../../call.ts";
import type { Window } from "../../driver.ts";
import type { Element } from "../atspi/element.ts";
import { ROLE } from "../atspi/roles.ts";
import { elementKey } from "../atspi/rows.ts";
import type { Located } from "../windows.ts";
import type { Audience } from "./nudge.ts";
import { revealing } from "./reveal.ts";
import type { LayOut } from "./scrolling.ts";

/** The window that an input is for. */
export interface Destination extends Located {
  window: Window;
  /** The window as it is now, which differs once it has been restored or moved. */
  again(): Promise<Located>;
  /** Runs `scroll`, and waits for the frame in which the app lays out what has moved. */
  layOut: LayOut;
  /** Whoever is listening to the app. */
  audience?: Audience;
}

export function elementOf({ frame }: Destination, node: UiNode): Element {
  if (!frame) throw new Problem("stale", "that element has gone", { next: "Take a new snapshot." });
  return frame.link.require(elementKey(node.key));
}

/** Undefined for what was read from pixels, and for a window without a tree. */
export function accessible(destination: Destination, node: UiNode | undefined): Element | undefined {
  return node && destination.frame && !node.fromPixels ? elementOf(destination, node) : undefined;
}

/** Scrolls to a node that is out of view, as far as that can be done. Resolves to whether anything was tried. */
export async function bringIntoView(destination: Destination, node: UiNode | undefined, call: Call): Promise<boolean> {
  const element = node?.offscreen ? accessible(destination, node) : undefined;
  const closed = element?.lineage().some(({ role }) => role === ROLE.menu || role === ROLE.popupMenu);
  const reveal =
    element && !closed && node?.role !== "option" ? await call.race(revealing(element, destination.layOut)) : undefined;
  if (!reveal) return false;
  call.step("scrolling to the element");
  await reveal(call, () => call.signal.throwIfAborted());
  return true;
}
