/** A GTK field selects all of its text as it takes the focus, so the first key would wipe it. */
import type { UiNode } from "../../../../src/protocol/node.ts";
import type { Element } from "../atspi/element.ts";
import { characterCount } from "../atspi/text.ts";
import { type Message, message } from "./message.ts";

/** To be asked before the focus moves, and sent after. The caret goes back to where it was left, or else to the end. */
export async function keepingText(element: Element, node: UiNode): Promise<Message[]> {
  const { toolkit } = element.link;
  if (!node.editable || node.multiline || node.sheetCell || (toolkit !== "atk" && toolkit !== "gtk4")) return [];
  const [caret = 0, length = 0] = await Promise.all([
    element.get<number>("Text", "CaretOffset"),
    characterCount(element),
  ]);
  return length > 0 ? [message(element, "Text.SetCaretOffset", "i", caret > 0 ? caret : length)] : [];
}
