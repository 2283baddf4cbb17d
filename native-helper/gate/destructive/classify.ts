/** Decides which presses of an input need the user's yes. Every kind of input has its case, or this does not compile. */

import type { Chord } from "../../../src/protocol/keys.ts";
import { centre, contains, type UiNode } from "../../../src/protocol/node.ts";
import { BUTTONS } from "../../../src/protocol/roles.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Input } from "../../drivers/driver.ts";
import { controlLineage, controlsUnder, type Hazard, pressHazard, repeated } from "./hazard.ts";
import { enterHazard, keyHazards } from "./keys.ts";
import { harmIn } from "./labels.ts";
import { textIn } from "./warnings.ts";

/** An input, and what its route says that it will press. A lineage is an element and then its ancestors. */
export interface Reach {
  input: Input;
  /** That of the element that the input goes to: its target, the one under its point, or the one with the focus. */
  lineage: UiNode[];
  /** As in `Presses`, with a control given by its lineage. */
  presses: "target" | "point" | UiNode[];
  /** That of the element where a drag ends. */
  drop?: UiNode[];
  /** Those of the elements that a drag passes through. */
  via?: UiNode[][];
  /** What the field will hold when it is submitted. */
  text?: string;
}

const TRASH = /^(?:trash|bin|recycle bin|wastebasket)$/i;
/** Among a list's options "Bank transfer" is a choice, where "Delete all" is an order. */
const ORDER = /^(?:delete|remove|erase|discard)\b/i;

/** The target, and for a pointer the controls inside it that lie where it lands. One with no known place may. */
function pressedBy({ lineage, presses, input }: Reach): UiNode[][] {
  const [target] = lineage;
  if (presses !== "point" || !target || ("at" in input && input.at?.point)) return [lineage];
  const point = target.bounds && centre(target.bounds);
  const isHit = ({ bounds, offscreen }: UiNode): boolean =>
    offscreen && !target.offscreen ? false : !bounds || !point || contains(bounds, point);
  return [lineage, ...controlsUnder(lineage).filter(([node]) => node && isHit(node))];
}

function pressHazards(reach: Reach): (Hazard | undefined)[] {
  return pressedBy(reach).map(pressHazard);
}

/** Letting go presses a button as a click does. What is merely carried, such as a card in a board, is not pressed. */
function dragHazards(reach: Reach): (Hazard | undefined)[] {
  const { lineage, drop = [], via = [] } = reach;
  // An app may act as soon as something is held over it, and a drag that is stopped lets go on the way.
  const bin = [drop, ...via].map(([end]) => end?.name || end?.description || "").find((name) => TRASH.test(name));
  if (bin) {
    const detail = lineage[0] && (textIn(lineage[0]) || undefined);
    return [{ action: `drag something to ${quote(bin)}`, detail, key: bin, covers: `every drag to ${quote(bin)}` }];
  }
  const isPressed = (end: UiNode[]): boolean =>
    end[0]?.fromPixels === true ||
    (end[0]?.clickable === true && (end !== lineage || !end[0].name)) ||
    BUTTONS.has(controlLineage(end)[0]?.role ?? "");
  const ends =
    lineage[0]?.key === drop[0]?.key ? pressHazards(reach) : [lineage, drop].filter(isPressed).map(pressHazard);
  return [...ends, ...via.filter(isPressed).map(pressHazard)];
}

function actHazards(reach: Reach, { action, node }: Input & { kind: "act" }): (Hazard | undefined)[] {
  if (action === "focus") return [];
  if (harmIn(action.replace(/[._-]/g, " "))) {
    const name = quote(action);
    return [
      {
        action: `run the action ${name} on ${quote(node.name)}`,
        key: action,
        covers: `the action ${name} on anything`,
      },
    ];
  }
  const enters = node.editable || action === "confirm";
  return [...(enters ? [enterHazard(reach.lineage, reach.text)] : []), ...(node.editable ? [] : pressHazards(reach))];
}

function chordsOf(text: string): Chord[] {
  return [...text].map((char) => ({
    modifiers: [],
    key: char === "\t" ? "tab" : char === " " ? "space" : char.toLowerCase(),
  }));
}

function hazardsOfInput(reach: Reach): (Hazard | undefined)[] {
  const { input, lineage, text } = reach;
  switch (input.kind) {
    case "click":
      return input.button === "right"
        ? []
        : pressHazards(reach).map((hazard) => hazard && repeated(hazard, input.count));
    case "toggle":
      return pressHazards(reach);
    case "drag":
      return dragHazards(reach);
    case "act":
      return actHazards(reach, input);
    // A page's chooser is opened by pressing the control, whatever else that does.
    case "files":
      return input.node.actions?.includes("files") ? [] : pressHazards(reach);
    case "choose":
      return ORDER.test(input.option.name) || BUTTONS.has(input.option.role)
        ? [pressHazard([input.option, ...lineage])]
        : [];
    case "submit":
      return [enterHazard(lineage, text)];
    case "press":
      return keyHazards(input.chords, lineage);
    case "type":
      return input.mode === "keys" ? keyHazards(chordsOf(input.text), lineage) : [];
    case "hover":
    case "number":
    case "scroll":
    case "reveal":
    case "navigate":
    case "place":
    case "window":
      return [];
  }
}

export function classify(reach: Reach): Hazard[] {
  const { input, presses } = reach;
  const counts = input.kind === "click" ? input.count : 1;
  const other =
    typeof presses === "string" || (input.kind === "click" && input.button === "right")
      ? undefined
      : pressHazard(presses);
  const hazards = [other && repeated(other, counts), ...hazardsOfInput(reach)].filter((hazard) => hazard !== undefined);
  return hazards.filter((hazard, index) => hazards.findIndex(({ key }) => key === hazard.key) === index);
}
