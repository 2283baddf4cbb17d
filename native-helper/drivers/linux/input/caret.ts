/** The caret and the selection of a text field. */

import type { UiNode } from "../../../../src/protocol/node.ts";
import type { Call } from "../../../call.ts";
import type { Delivery } from "../../driver.ts";
import type { Measurement } from "../../measurements.ts";
import type { Element } from "../atspi/element.ts";
import { ariaRole } from "../atspi/roles.ts";
import { characterCount } from "../atspi/text.ts";
import { type Message, message } from "./message.ts";
import { type Audience, isShared } from "./nudge.ts";

const MOST_FIELDS = 24;

interface Caret {
  length: number | undefined;
  /** Where it is, and what is selected. */
  place: string;
}

/**
 * A GTK field selects all of its text as it takes the focus, so the first key would wipe it. This is asked before the
 * focus moves, and sent after. The caret goes back to where it was left, or else to the end.
 */
export async function keepingText(element: Element, node: UiNode): Promise<Message[]> {
  const { toolkit } = element.link;
  if (!node.editable || node.multiline || node.sheetCell || (toolkit !== "atk" && toolkit !== "gtk4")) return [];
  const [caret = 0, length = 0] = await Promise.all([
    element.get<number>("Text", "CaretOffset"),
    characterCount(element),
  ]);
  return length > 0 ? [message(element, "Text.SetCaretOffset", "i", caret > 0 ? caret : length)] : [];
}

async function caretOf(field: Element): Promise<Caret> {
  const [length, caret, selections] = await Promise.all([
    characterCount(field),
    field.get<number>("Text", "CaretOffset"),
    field.ask<number>("Text.GetNSelections"),
  ]);
  return { length, place: `${caret} ${selections ? await field.ask("Text.GetSelection", "i", 0) : ""}` };
}

/** An arrow key or Select All changes nothing that a tree shows. A caret that moves with its text, as in a log, is not counted. */
export function noticingCaret(delivery: Delivery, frame: Element, audience: Audience): Delivery {
  const fields = frame
    .inView()
    .filter((each) => each.offers("EditableText") && ariaRole(each.role) === "textbox" && !each.secret);
  const places = (call: Call): Promise<Caret[]> => call.race(Promise.all(fields.slice(0, MOST_FIELDS).map(caretOf)));
  let before: Caret[] = [];
  return {
    ...delivery,
    async send(call: Call): Promise<void> {
      before = await places(call);
      await delivery.send(call);
    },
    async measure(call: Call): Promise<Measurement[]> {
      const [others = [], after] = await Promise.all([delivery.measure?.(call), places(call).catch(() => [])]);
      const moved = after.some(
        ({ length, place }, at) => length !== undefined && length === before[at]?.length && place !== before[at].place,
      );
      return moved && !isShared(audience) ? [...others, { of: "caret-moved" }] : others;
    },
  };
}
