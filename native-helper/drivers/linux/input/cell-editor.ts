/** Typing into a cell of a Qt view. Only the editor that the view opens takes text, and it is in no tree. */
import { Problem } from "../../../../src/protocol/errors.ts";
import type { Chord } from "../../../../src/protocol/keys.ts";
import type { UiNode } from "../../../../src/protocol/node.ts";
import { overlap } from "../../../../src/protocol/rect.ts";
import type { Call } from "../../../call.ts";
import { soon } from "../../common/soon.ts";
import type { Element } from "../atspi/element.ts";
import { ariaRole, has } from "../atspi/roles.ts";
import { type Destination, elementOf } from "./destination.ts";
import { type Gesture, plainClick } from "./pointing.ts";
import type { RealInput } from "./real-input.ts";

const EDITOR_MS = 1500;
const EDIT: Chord = { key: "f2", modifiers: [] };
const COMMIT: Chord = { key: "enter", modifiers: [] };

/** Whether a field that lies over the cell has the focus. */
async function isEditing(cell: Element): Promise<boolean> {
  const place = await cell.box();
  const editors = cell.link.announced.map(async (element) => {
    const [states, role, box] = await Promise.all([element.states(), element.readRole(), element.box()]);
    const takesText = has(states, "editable") || ariaRole(role) === "spinbutton";
    return has(states, "focused") && takesText && place && box && overlap(place, box);
  });
  return (await Promise.all(editors)).some(Boolean);
}

/** `chords` are pressed in the editor. */
export function editingCell(destination: Destination, node: UiNode, chords: Chord[]): Gesture {
  const cell = elementOf(destination, node);
  const isCurrent = async (): Promise<boolean> => has(await cell.states(), "focused") || isEditing(cell);
  const untyped = (why: string): Problem => new Problem("readonly", `the cell ${why}, so nothing was typed`);
  return {
    route: "real keys",
    chords: [EDIT, ...chords, COMMIT],
    async aim(realInput: RealInput, aiming: Call): ReturnType<Gesture["aim"]> {
      const click = await plainClick(destination, node).aim(realInput, aiming);
      return async (call) => {
        await click(call);
        // The window manager may hold a click back, and keys would overtake it.
        if (!(await soon(isCurrent, EDITOR_MS, call))) throw untyped("did not take the focus");
        await realInput.type([EDIT], call);
        await realInput.awaitApp(EDITOR_MS, call);
        // Without an editor, the keys would search the view, and Enter would open a row.
        if (!(await soon(() => isEditing(cell), EDITOR_MS, call))) throw untyped("opened no text field");
        await realInput.type([...chords, COMMIT], call);
      };
    },
  };
}
