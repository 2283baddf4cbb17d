/** Asks the driver how an input would be sent. A driver knows nothing of nodes read from pixels, so those go by place. */

import { Problem } from "../../../src/protocol/errors.ts";
import { centre, contains, type Point, type Rect, type UiNode } from "../../../src/protocol/node.ts";
import { type Call, withCall } from "../../call.ts";
import type { Aim, Delivery, Input } from "../../drivers/driver.ts";
import { looksDestructive } from "../../gate/destructive/labels.ts";
import type { ResolvedTarget } from "../locate/resolve.ts";
import { RELEASE_MS } from "../timing.ts";
import { label } from "../tree/lines.ts";

export interface Route {
  delivery: Delivery;
  /** A field that is only drawn takes the focus by this click. The two are one input, judged by the keys' effect. */
  focusClick?: Delivery;
  /** It uses the real pointer or keyboard. */
  foreground: boolean;
}

const released = new WeakSet<Delivery>();

/** Cleans up after a delivery once, also after its call has ended. A failure here must not change a status. */
export async function release(delivery: Delivery | undefined): Promise<void> {
  if (!delivery?.release || released.has(delivery)) return;
  released.add(delivery);
  await withCall(RELEASE_MS, async (call) => delivery.release?.(call)).catch((error) =>
    console.error("Releasing failed:", error),
  );
}

export async function releaseRoute({ delivery, focusClick }: Route): Promise<void> {
  await release(focusClick);
  await release(delivery);
}

function middleOf(node: UiNode): Point {
  return centre(node.bounds as Rect);
}

function byPoint(aim: Aim): Aim {
  return aim.node?.fromPixels ? { point: aim.point ?? middleOf(aim.node) } : aim;
}

/** Where the pointer goes for this input, if that is known. */
export function pointOf(input: Input): Point | undefined {
  const aim = input.kind === "drag" ? input.from : "at" in input ? input.at : undefined;
  return aim?.point ?? (aim?.node?.bounds && middleOf(aim.node));
}

/** Whether the point is that of a field which the drawn text only labels. */
export function isBeside({ node, point }: Pick<ResolvedTarget, "node" | "point">): boolean {
  return Boolean(node?.fromPixels && point && !contains(node.bounds as Rect, point));
}

/** Touches nothing. */
export async function chooseRoute(
  found: Omit<ResolvedTarget, "snapshot">,
  input: Input,
  foreground: boolean,
  call: Call,
): Promise<Route> {
  const { driver, window } = found.tree;
  const prepare = async (each: Input): Promise<Route> => {
    const delivery = await call.race(driver.prepare(window, each, foreground, call));
    return { delivery, foreground: delivery.foreground === true };
  };
  call.step("choosing a route");
  if (input.kind === "drag")
    return prepare({ ...input, from: byPoint(input.from), via: input.via?.map(byPoint), to: byPoint(input.to) });
  if ("at" in input && input.at) return prepare({ ...input, at: byPoint(input.at) });
  const node = "node" in input ? input.node : undefined;
  const drawn = node?.fromPixels || (found.point && (!node || node.role === "canvas"));
  if (!drawn) return prepare(input);
  if (input.kind === "submit") return prepare({ ...input, node: undefined });
  if (input.kind !== "type" || (node && looksDestructive(node) && !isBeside(found))) {
    const subject = node ? label(node) : "that point";
    throw new Problem("unsupported", `${subject} is only drawn, so it takes only the pointer`, {
      next: "Click it, then send any keys without a target.",
    });
  }
  const keys = await prepare({ ...input, node: undefined });
  if (window.app.traits.includes("terminal")) return keys;
  const at = { point: found.point ?? middleOf(node as UiNode) };
  const click = await prepare({ kind: "click", at, button: "left", count: 1, modifiers: [] });
  return { delivery: keys.delivery, focusClick: click.delivery, foreground: keys.foreground || click.foreground };
}
