/** Firefox gives plain text no elements. It is the text of what holds it, with one character standing for each child. */

import { LIMITS } from "../../../../src/protocol/limits.ts";
import type { Rect, UiNode } from "../../../../src/protocol/node.ts";
import type { Element } from "./element.ts";
import type { Item } from "./item.ts";
import { EMBEDDED } from "./text.ts";

export const RUN_MARK = "/run/";

/** The text before each child, and after the last. Empty in any other toolkit. */
export async function textRunsOf(element: Element): Promise<string[]> {
  if (element.link.dialect !== "gecko" || !element.offers("Text")) return [];
  return ((await element.ask<string>("Text.GetText", "ii", 0, -1)) ?? "").split(EMBEDDED);
}

/** Puts each run that the holder's name does not tell in its place among the children, of which some may be hidden. */
export function withTextRuns(holder: Item, children: (Item | undefined)[], runs: string[]): Item[] {
  const { element, look, away, depth } = holder;
  const runAt = (at: number): Item | [] => {
    const name = runs[at]?.trim().slice(0, LIMITS.text) ?? "";
    if (look.name.includes(name)) return [];
    const node: UiNode = {
      key: element.key + RUN_MARK + at,
      role: "text",
      name,
      children: [],
      ...(away && { offscreen: true }),
    };
    return { element, look, parent: holder, depth: depth + 1, away, node, isRun: true, children: [] };
  };
  return Array.from({ length: Math.max(children.length, runs.length) }, (_, at) => [
    runAt(at),
    children[at] ?? [],
  ]).flat(2);
}

/** Where the character in the middle of a run is, since the middle of its holder may be a link. Undefined for other keys. */
export async function middleOfRun(holder: Element, key: string): Promise<Rect | undefined> {
  const [, index] = key.split(RUN_MARK);
  if (index === undefined) return undefined;
  const lengths = (await textRunsOf(holder)).map((run) => [...run].length);
  const start = lengths.slice(0, Number(index)).reduce((sum, length) => sum + length + 1, 0);
  const offset = start + Math.floor((lengths[Number(index)] ?? 0) / 2);
  const [x = 0, y = 0, width = 0, height = 0] =
    (await holder.ask<number[]>("Text.GetCharacterExtents", "iu", offset, holder.link.coordinates)) ?? [];
  return { x, y, width, height };
}
