import { mention } from "../../../src/protocol/text.ts";
import { windowLine } from "../../engine/apps/listing.ts";
import { isEmbedded, queueOf, type WindowHandle } from "../../engine/apps/windows.ts";
import type { CallContext } from "../../engine/context.ts";
import type { InputRecord } from "../../engine/record.ts";
import { changeLines } from "../../engine/tree/diff.ts";
import { netChanges } from "../../engine/tree/net-changes.ts";
import type { Performed } from "./sequence.ts";

/** Names the tab, or else the app, that a step worked in. */
export function placeOf({ record }: Performed): string | undefined {
  return record?.handle && queueOf(record.handle.window.app, record.handle);
}

/** One diff for all the steps: a dialog that came and went is not in it, and a field shows only its last value. */
export function netDiff(done: Performed[], { refs, access }: CallContext): string[] {
  const places = new Map<string | undefined, { handle: WindowHandle; seen: InputRecord[] }>();
  for (const performed of done) {
    const { handle, observed = [] } = performed.record ?? {};
    if (!handle) continue;
    const place = placeOf(performed);
    // What was done to a page before it was left no longer shows.
    const left = performed.step.verb === "open" && isEmbedded(handle) && performed.sent;
    places.set(place, { handle, seen: left ? [] : [...(places.get(place)?.seen ?? []), ...observed] });
  }
  return [...places.values()].flatMap(({ handle, seen }) => {
    const lines = seen.length > 0 ? changeLines(netChanges(seen), refs) : [];
    if (places.size === 1 || lines.length === 0) return lines;
    const tab = handle.driver.capabilities.independentWindows && windowLine(handle.window, access);
    return [`in ${tab || mention(handle.window.app.name)}:`, ...lines];
  });
}
