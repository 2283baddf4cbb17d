/** The question that pressing one control puts to the user, if any. */

import type { UiNode } from "../../../src/protocol/node.ts";
import { BUTTONS, CONTROLS } from "../../../src/protocol/roles.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Confirmation } from "../needs.ts";
import { harmOf, labelOf, looksDestructive } from "./labels.ts";
import { subjectOfPress } from "./subject.ts";
import { warningAgreedTo } from "./warnings.ts";

export type Hazard = Pick<Confirmation, "action" | "detail" | "key" | "covers">;

/** The control that a press on the first of `lineage` goes to, as a picture's goes to its button, and its ancestors. */
export function controlLineage(lineage: UiNode[]): UiNode[] {
  const at = lineage.findIndex(({ role }) => CONTROLS.has(role));
  return at > 0 && BUTTONS.has(lineage[at]?.role ?? "") ? lineage.slice(at) : lineage;
}

/** `pressed` is the element and then its ancestors, nearest first. */
export function pressHazard(pressed: UiNode[]): Hazard | undefined {
  const around = controlLineage(pressed);
  const lineage = [around, pressed].find(([node]) => node && looksDestructive(node)) ?? around;
  const [node] = lineage;
  if (!node) return undefined;
  const control = `${node.role} ${quote(labelOf(node))}`;
  const harm = harmOf(node);
  if (harm) {
    const covers = `every press of ${control}, whatever it is for,`;
    return { action: `press ${control}`, detail: subjectOfPress(lineage, harm), key: control, covers };
  }
  const warning = warningAgreedTo(lineage);
  if (!warning) return undefined;
  return {
    action: `answer a warning with ${control}`,
    detail: warning,
    key: `${control} ${warning.replace(/\d+/g, "")}`,
    covers: "this answer to every such warning",
  };
}

/** The lineages of the usable controls under the first of `lineage`, itself left out. */
export function controlsUnder(lineage: UiNode[]): UiNode[][] {
  const found: UiNode[][] = [];
  const stack = [lineage];
  for (let line = stack.pop(); line; line = stack.pop()) {
    const [node] = line;
    if (!node || node.disabled) continue;
    if (line !== lineage && CONTROLS.has(node.role)) found.push(line);
    for (const child of node.children.toReversed()) stack.push([child, ...line]);
  }
  return found;
}

/** For an input of which it is not known which of these controls it presses. `doing` is what is sent. */
export function possibleHazard(doing: string, candidates: UiNode[][]): Hazard | undefined {
  const hazards = candidates.flatMap((lineage) => pressHazard(lineage) ?? []);
  const [first] = hazards;
  if (!first) return undefined;
  const actions = [...new Set(hazards.map(({ action }) => action))];
  const listed = actions.slice(0, 3).join(" or ") + (actions.length > 3 ? ", among others" : "");
  return {
    action: `${doing}, which may ${listed}`,
    detail: hazards.length === 1 ? first.detail : undefined,
    key: hazards.map(({ key }) => key).join(),
    covers: actions.length === 1 ? first.covers : "keys that may press any of these",
  };
}

/** A yes to one press is no yes to several. */
export function repeated(hazard: Hazard, times: number): Hazard {
  return times === 1 ? hazard : { ...hazard, action: `${hazard.action}, ${times} times` };
}
