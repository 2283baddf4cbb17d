/** What a press will affect, for its card. Where the tree does not make that plain, the card shows nothing. */
import { centre, type UiNode, walk } from "../../../src/protocol/node.ts";
import { bottom } from "../../../src/protocol/rect.ts";
import { BUTTONS, CONTROLS, DIALOGS, ROWS } from "../../../src/protocol/roles.ts";
import { clip } from "../../../src/protocol/text.ts";
import { COMPOSER, type Harm, looksDestructive } from "./labels.ts";
import { dialogAround, textIn } from "./warnings.ts";

const AMOUNT = /\p{Sc} ?\d|\d ?(?:\p{Sc}|(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|INR)\b)/u;
const PAYMENT_FIELD = /amount|price|total|sum\b|recipient|payee|^to\b|iban/i;
const MESSAGE_FIELD = /^(?:to|cc|bcc|subject|recipients?|e-?mail)\b/i;
const TEXT_LENGTH = 2_000;
/** How many elements before a button are taken to belong to it, where no form says so. */
const NEARBY = 12;

function isTwin(other: UiNode, control: UiNode): boolean {
  return other !== control && other.role === control.role && other.name === control.name;
}

function isLevelWith({ bounds }: UiNode, control: UiNode): boolean {
  if (!bounds || !control.bounds) return false;
  const middle = centre(control.bounds).y;
  return bounds.y <= middle && middle <= bottom(bounds);
}

/** The text on the same line as a control that is in no row. With a twin on that line it is not known whose it is. */
function textBeside([control, parent]: UiNode[]): string | undefined {
  if (!control || !parent) return undefined;
  const siblings = parent.children;
  const at = siblings.indexOf(control);
  const isOff = (node: UiNode): boolean => !isLevelWith(node, control);
  const start = siblings.findLastIndex((node, index) => index < at && isOff(node)) + 1;
  const end = siblings.findIndex((node, index) => index > at && isOff(node));
  const line = siblings.slice(start, end === -1 ? undefined : end);
  if (at === -1 || line.some((node) => isTwin(node, control))) return undefined;
  return (
    line
      .flatMap((node) =>
        (node.role === "text" || node.role === "link" || node.role === "heading") && node !== control ? node.name : [],
      )
      .join(" ") || undefined
  );
}

/** What a button submits: its form or dialog, or else what comes just before it, back to a heading or a twin. */
function submitted(lineage: UiNode[]): UiNode[] {
  const [control, parent] = lineage;
  const form = lineage.find(({ role }) => role === "form" || DIALOGS.has(role));
  if (form) return [...walk(form)];
  if (!control || !parent) return [];
  const before = parent.children.slice(0, Math.max(0, parent.children.indexOf(control))).slice(-NEARBY);
  const edge = before.findLastIndex(
    (node) => node.role === "heading" || node.role === "form" || (looksDestructive(node) && BUTTONS.has(node.role)),
  );
  return before.slice(edge + 1).flatMap((node) => [...walk(node)]);
}

function filledFields(nodes: UiNode[], belongs: (field: UiNode) => boolean): string[] {
  const fields = nodes.filter((node) => node.editable && node.value?.trim() && belongs(node));
  return fields.map(({ name, value }) =>
    name && fields.length > 1 ? `${name.replace(/:$/, "")}: ${value}` : (value as string),
  );
}

function paymentIn(nodes: UiNode[]): string[] {
  const texts = nodes.filter(({ role }) => !CONTROLS.has(role)).map(({ name }) => name);
  // "Total" and its figure are often two elements.
  const amounts = texts.flatMap((text, index) =>
    !AMOUNT.test(text) ? [] : /\p{L}{4}/u.test(text) ? text : `${texts[index - 1] ?? ""} ${text}`.trim(),
  );
  const fields = nodes.filter((node) => node.editable && node.value && PAYMENT_FIELD.test(node.name));
  return [...new Set(amounts), ...fields.map(({ name, value }) => `${name.replace(/:$/, "")}: ${value}`)];
}

function messageIn(nodes: UiNode[]): string[] {
  const belongs = ({ multiline, name, description = "" }: UiNode): boolean =>
    multiline === true || COMPOSER.test(`${name} ${description}`) || MESSAGE_FIELD.test(name);
  const known = filledFields(nodes, belongs);
  // A field with any name is the message if it comes right before the button.
  return known.length > 0 ? known : filledFields(nodes.filter(({ role }) => role !== "button").slice(-1), () => true);
}

/** `lineage` is the control and then its ancestors. */
export function subjectOfPress(lineage: UiNode[], harm: Harm): string | undefined {
  const row = lineage.slice(1).find(({ role }) => ROWS.has(role));
  if (row) return textIn(row) || undefined;
  const sent = harm === "loss" ? [] : (harm === "payment" ? paymentIn : messageIn)(submitted(lineage));
  if (sent.length > 0) return clip(sent.join("\n"), TEXT_LENGTH);
  const dialog = dialogAround(lineage);
  return textBeside(lineage) ?? (dialog && textIn(dialog));
}
