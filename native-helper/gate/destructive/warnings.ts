/** A button with a harmless name, such as OK, is destructive if it agrees to a warning. */
import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { BUTTONS, DIALOGS } from "../../../src/protocol/roles.ts";
import { clip } from "../../../src/protocol/text.ts";
import { BARE_QUESTION, READERS_QUESTION, warnsOfHarm } from "./labels.ts";

const AGREES =
  /^(?:ok(?:ay)?|yes|confirm|continue|proceed|replace|accept|agree|sure|do it|go ahead|I (?:understand|agree|accept|know)|I['’]m sure|ja|oui|sí)(?!\p{L})/iu;
const DECLINES =
  /^(?:cancel|no|not now|later|close|dismiss|back|go back|keep|stay|abort|never mind|skip|undo|save|rename|help|learn more|(?:show |more )?details|minimi[sz]e|maximi[sz]e|abbrechen|nein|annuler|non|cancelar|annulla)(?!\p{L})/iu;
/** How many elements may lie between a question and its button, such as a list of what would be lost. */
const QUESTION_REACH = 60;
/** A dialog with more elements is a form, whose words are about many things. */
const SMALL_DIALOG = 30;
const DETAIL_LENGTH = 600;

/** The text of a row or a dialog, without its buttons. */
export function textIn(node: UiNode): string {
  const parts = [...walk(node)].filter((each) => each.role !== "button" && each.name).map(({ name }) => name);
  return clip(parts.slice(0, 20).join(" "), DETAIL_LENGTH);
}

/** The last question before a button, if that is about something harmful. */
function questionBefore(button: UiNode, root: UiNode): string {
  const nodes = [...walk(root)];
  const at = Math.max(0, nodes.indexOf(button));
  // A link or a bold name splits a sentence into several elements. Any other element stands by itself.
  const sentences = nodes
    .slice(Math.max(DIALOGS.has(root.role) ? 0 : 1, at - QUESTION_REACH), at)
    .map((node) =>
      node.role === "text" || node.role === "link"
        ? node.name
        : `\n${node.role === "heading" || node === root ? node.name : ""}\n`,
    )
    .join(" ")
    .split(/\n|(?<=[.!?]) |(?<=[。？])/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
  const last = sentences.findLastIndex((sentence) => /[?？]$/.test(sentence));
  const question = sentences[last];
  if (question === undefined || READERS_QUESTION.test(question)) return "";
  const around = sentences.slice(Math.max(0, last - 2), last + 3).join(" ");
  if (warnsOfHarm(question)) return clip(sentences.slice(last).join(" "), DETAIL_LENGTH);
  return BARE_QUESTION.test(question) && warnsOfHarm(around) ? clip(around, DETAIL_LENGTH) : "";
}

export function dialogAround(lineage: UiNode[]): UiNode | undefined {
  return lineage.find(({ role }) => DIALOGS.has(role) || role === "alert");
}

/** The warning that the first of `lineage` agrees to, or an empty text. */
export function warningAgreedTo(lineage: UiNode[]): string {
  const [button] = lineage;
  if (!button || !BUTTONS.has(button.role)) return "";
  const dialog = dialogAround(lineage);
  const small = dialog && [...walk(dialog)].length < SMALL_DIALOG ? dialog : undefined;
  if (AGREES.test(button.name)) {
    if (!small) return questionBefore(button, dialog ?? (lineage.at(-1) as UiNode));
    return warnsOfHarm(textIn(small)) ? textIn(small) : "";
  }
  // In a dialog that asks a harmful question, any answer that does not decline may agree.
  const answers = small && button.role === "button" && /\p{L}/u.test(button.name) && !DECLINES.test(button.name);
  return answers && questionBefore(button, small) ? textIn(small) : "";
}
