/** A driver knows nothing of nodes that were read from pixels, so input to one goes to its place. */
import { Problem } from "../../../src/protocol/errors.ts";
import { centre, type Point, type Rect, type UiNode } from "../../../src/protocol/node.ts";
import type { Call } from "../../call.ts";
import type { Aim, Delivery, Input } from "../../drivers/driver.ts";
import { looksDestructive } from "../../gate/destructive.ts";
import type { ResolvedTarget } from "../locate/resolve.ts";
import { label } from "../tree/lines.ts";
import { release } from "./release.ts";

function placeOf(node: UiNode): Point {
  return centre(node.bounds as Rect);
}

function byPoint(aim: Aim): Aim {
  return aim.node?.fromPixels ? { point: aim.point ?? placeOf(aim.node) } : aim;
}

/** Where the pointer goes for this input, if that is known. */
export function pointOf(input: Input): Point | undefined {
  const aim = input.kind === "drag" ? input.from : "at" in input ? input.at : undefined;
  return aim?.point ?? (aim?.node?.bounds && placeOf(aim.node));
}

/** A field that is only drawn takes the focus by a click. The two are one input, and the keys' trace is what counts. */
function clickThen(click: Delivery, keys: Delivery): Delivery {
  let current = click;
  return {
    ...keys,
    foreground: click.foreground || keys.foreground,
    ready: async (call) => (await click.ready?.(call)) ?? false,
    approach: undefined,
    async send(call: Call): Promise<void> {
      await click.send(call);
      await click.trace?.idle(click.latency, call);
      current = keys;
      await release(click);
      await keys.ready?.(call);
      await keys.send(call);
    },
    release: async (call) => current.release?.(call),
  };
}

/** `driver.prepare`, for any node. */
export async function prepareInput(
  found: ResolvedTarget,
  input: Input,
  foreground: boolean,
  call: Call,
): Promise<Delivery> {
  const { driver, window } = found.tree;
  const prepare = (each: Input): Promise<Delivery> => driver.prepare(window, each, foreground, call);
  if (input.kind === "drag") return prepare({ ...input, from: byPoint(input.from), to: byPoint(input.to) });
  if ("at" in input && input.at) return prepare({ ...input, at: byPoint(input.at) });
  const node = "node" in input ? input.node : undefined;
  const drawn = node?.fromPixels || (found.point && (!node || node.role === "canvas"));
  if (!drawn) return prepare(input);
  if (input.kind === "submit") return prepare({ ...input, node: undefined });
  if (input.kind !== "type" || (node && looksDestructive(node))) {
    throw new Problem(
      "unsupported",
      `${node ? label(node) : "that point"} is only drawn, so it takes only the pointer`,
      {
        next: "Click it, then send any keys without a target.",
      },
    );
  }
  const keys = await prepare({ ...input, node: undefined });
  if (window.app.traits.includes("terminal")) return keys;
  const at = { point: found.point ?? placeOf(node as UiNode) };
  return clickThen(await prepare({ kind: "click", at, button: "left", count: 1, modifiers: [] }), keys);
}
