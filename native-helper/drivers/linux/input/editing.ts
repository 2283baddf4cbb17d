/** Accessibility routes for text and numbers. */

import { Problem } from "../../../../src/protocol/errors.ts";
import type { UiNode } from "../../../../src/protocol/node.ts";
import type { Call } from "../../../call.ts";
import type { Delivery, Input } from "../../driver.ts";
import type { Measurement } from "../../measurements.ts";
import type { Element } from "../atspi/element.ts";
import { ariaRole } from "../atspi/roles.ts";
import { characterCount } from "../atspi/text.ts";
import { byBus, type Message, message, noting, setNumber } from "./message.ts";

type Typing = Extract<Input, { kind: "type" }>;

/** Qt counts UTF-16 units, and the others characters. */
function lengthIn(element: Element, text: string): number {
  return element.link.toolkit === "qt" ? text.length : [...text].length;
}

function insertion(element: Element, at: number, text: string): Message {
  const size = element.link.toolkit === "qt" ? text.length : Buffer.byteLength(text);
  return message(element, "EditableText.InsertText", "isi", at, text, size);
}

async function atCaret(element: Element, node: UiNode, text: string): Promise<Message[]> {
  const [caret = 0, selections] = await Promise.all([
    element.get<number>("Text", "CaretOffset"),
    element.ask<number>("Text.GetNSelections"),
  ]);
  const ends = selections ? await element.ask<number[]>("Text.GetSelection", "i", 0) : undefined;
  let [start, end] = [Math.min(...(ends ?? [caret])), Math.max(...(ends ?? [caret]))];
  if (start === 0 && !node.focused && !node.multiline) {
    // Nobody chose this: a GTK field starts with its caret in front, and selects all whenever it is given the focus.
    const length = (await characterCount(element)) ?? 0;
    if (end === 0 || end === length) start = end = length;
  }
  return [
    ...(end > start ? [message(element, "EditableText.DeleteText", "ii", start, end)] : []),
    insertion(element, start, text),
    message(element, "Text.SetCaretOffset", "i", start + lengthIn(element, text)),
  ];
}

function writeNumber(element: Element, value: number): Delivery | undefined {
  return element.offers("Value") ? byBus("accessibility value", setNumber(element, value)) : undefined;
}

/** A Qt app may take a spin button's number only once its editing has finished. A dialog reads it when it is accepted. */
export function setValue(element: Element, { role }: UiNode, value: number): Delivery | undefined {
  const delivery = writeNumber(element, value);
  const inDialog = ariaRole(element.lineage().at(-1)?.role ?? 0) === "dialog";
  const mayWait = element.link.toolkit === "qt" && role === "spinbutton" && !inDialog;
  return delivery && mayWait ? noting(delivery, { of: "number-not-entered" }) : delivery;
}

export async function stepNumber(element: Element, node: UiNode, sign: number): Promise<Delivery | undefined> {
  if (!node.range) return undefined;
  const [value, step] = await Promise.all(
    ["CurrentValue", "MinimumIncrement"].map((name) => element.get<number>("Value", name)),
  );
  const { min, max } = node.range;
  // GTK 4 does not tell its step.
  const guess = (node.role === "spinbutton" && max - min > 1) || max - min >= 20 ? 1 : (max - min) / 20;
  return value === undefined ? undefined : writeNumber(element, value + sign * (step || guess));
}

export async function writeText(field: Element, node: UiNode, { text, mode }: Typing): Promise<Delivery | undefined> {
  // D-Bus has no way to carry this character, and the bus drops a client that tries.
  if (text.includes("\0")) throw new Problem("bad-arguments", "the text holds a NUL character, which no field takes");
  // Text in a spin button counts only once it is committed.
  const numeric =
    (node.role === "spinbutton" || node.role === "cell") &&
    mode === "replace" &&
    text.trim() !== "" &&
    Number.isFinite(Number(text));
  if (numeric && field.offers("Value")) return writeNumber(field, Number(text));
  const element = [field, ...(node.role === "combobox" ? (field.children ?? []) : [])].find((at) =>
    at.offers("EditableText"),
  );
  // Firefox's pages offer to take text this way, and drop it.
  if (!element || element.link.dialect === "gecko") return undefined;
  if (mode === "replace")
    return byBus("accessibility text", message(element, "EditableText.SetTextContents", "s", text));
  if (mode === "keys") return byBus("accessibility text, at the caret", ...(await atCaret(element, node, text)));
  const end = await characterCount(element);
  if (end === undefined) return undefined;
  return byBus("accessibility text", insertion(element, end, text));
}

/** A password is never read back. Its length is. */
export async function withLengthCheck(delivery: Delivery, element: Element, { text }: Typing): Promise<Delivery> {
  const before = (await characterCount(element)) ?? 0;
  return {
    ...delivery,
    async measure(call: Call): Promise<Measurement[]> {
      const [others = [], after] = await call.race(Promise.all([delivery.measure?.(call), characterCount(element)]));
      return [...others, { of: "password", length: after, counted: { before, typed: lengthIn(element, text) } }];
    },
  };
}
