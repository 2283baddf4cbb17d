/** Plans typing, and what the field must hold afterwards. */

import type { CellNode } from "../../../../src/protocol/cell.ts";
import { Problem } from "../../../../src/protocol/errors.ts";
import { type UiNode, walk } from "../../../../src/protocol/node.ts";
import { plural } from "../../../../src/protocol/text.ts";
import type { Args } from "../../../../src/protocol/verbs.ts";
import { asNumber } from "../../locate/assertions.ts";
import { isControl } from "../../locate/match.ts";
import type { ResolvedElement, ResolvedTarget } from "../../locate/resolve.ts";
import type { DrawnField } from "../../pixels/ocr/fields.ts";
import { type AppSnapshot, findByKey } from "../../tree/app-snapshot.ts";
import { cellTook } from "../../tree/cells.ts";
import { label, nodeLine, valueText } from "../../tree/lines.ts";
import type { Refs } from "../../tree/refs.ts";
import type { InputPlan } from "../plan.ts";
import { type Postcondition, statePostcondition } from "../postconditions.ts";
import { isReformatted } from "./formats.ts";

type Mode = NonNullable<Args<"type">["mode"]>;

/** Control characters are keys, not text: an escape or a backspace in typed text would do more than type. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for
const NOT_TEXT = /[\u0000-\u0008\u000b-\u001f\u007f]|\p{Surrogate}/u;

function unixLines(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** Rich-text editors keep a space as a no-break space, and end in a line break of their own. */
function sameText(held: string, wanted: string, multiline: boolean): boolean {
  const plain = (text: string): string => unixLines(text).replaceAll("\u00a0", " ");
  return unixLines(held) === wanted || (multiline && [plain(wanted), `${plain(wanted)}\n`].includes(plain(held)));
}

/** Whether `held` is `before` with `text` put in at one place, maybe in place of a selection. */
function inserted(before: string, held: string, text: string): boolean {
  let head = 0;
  while (head < before.length && before[head] === held[head]) head++;
  let tail = 0;
  while (tail < before.length && before.at(-1 - tail) === held.at(-1 - tail)) tail++;
  const at = held.indexOf(text, Math.max(0, held.length - tail - text.length));
  return held !== before && at !== -1 && at <= head && held.length - text.length <= before.length;
}

/** What the first part of a split field holds, then the first two together, and so on. */
function joinedParts({ key }: UiNode, snapshot: AppSnapshot): string[] {
  const joined: string[] = [];
  for (let part = findByKey(snapshot, key)?.node; part; part = findByKey(snapshot, part.continuesIn ?? "")?.node)
    joined.push((joined.at(-1) ?? "") + (part.value ?? ""));
  return joined;
}

function typePostcondition(node: UiNode, text: string, mode: Mode, placeholderAsValue: boolean): Postcondition {
  const before = unixLines(node.value ?? "");
  const wanted = mode === "append" ? before + text : text;
  const holds = ({ value = "", content, valueCut, password, multiline, range }: CellNode): boolean | undefined => {
    if (password || valueCut) return undefined;
    const maybePlaceholder = wanted === "" ? value !== "" : mode === "append" && before !== "" && value === text;
    if (placeholderAsValue && maybePlaceholder) return undefined;
    if (range && mode === "replace" && (asNumber(value) ?? Number.NaN) === asNumber(text)) return true;
    if (node.sheetCell) return cellTook(wanted, node, { value, content });
    if (mode === "keys" && before !== "") return inserted(before, unixLines(value), text);
    if (sameText(value, wanted, multiline === true)) return true;
    // A field that held the same in another format before may as well have ignored the input.
    return !multiline && isReformatted(value, wanted) && (value !== before || undefined);
  };
  const own = statePostcondition(node, holds, ({ value = "" }) => `it holds ${valueText(value)}`);
  if (!node.continuesIn || node.password) return own;
  const bare = wanted.replace(/[\s()/.-]/g, "");
  return {
    holds: (snapshot) => joinedParts(node, snapshot).slice(1).includes(bare) || own.holds(snapshot),
    instead: (snapshot) => `it and the fields after it hold ${valueText(joinedParts(node, snapshot).at(-1) ?? "")}`,
  };
}

/** A view that sorts may move the row away, and a cell may show its text in another form. */
function cellPostcondition({ key, name }: UiNode, wanted: string, before: AppSnapshot): Postcondition {
  const rowText = (snapshot: AppSnapshot): string => {
    const cell = findByKey(snapshot, key);
    return JSON.stringify(cell?.tree.parent(cell.node)?.children.map((each) => each.name));
  };
  const untouched = rowText(before);
  const own = findByKey(before, key);
  const view = own?.tree.lineage(own.node).find(({ role }) => /^(?:list|table|tree)/.test(role) && role !== "listitem");
  const times = (snapshot: AppSnapshot, text: string): number => {
    const now = findByKey(snapshot, view?.key ?? "")?.node;
    return now ? [...walk(now)].filter((each) => each.opensEditor && each.name === text).length : Number.NaN;
  };
  const hasMoved = (snapshot: AppSnapshot): boolean =>
    times(snapshot, wanted) === times(before, wanted) + 1 && times(snapshot, name) === times(before, name) - 1;
  return {
    holds(snapshot) {
      const shown = findByKey(snapshot, key)?.node.name;
      if (shown === wanted.trim() || (shown && shown !== name && isReformatted(shown, wanted))) return true;
      if (hasMoved(snapshot)) return true;
      return rowText(snapshot) === untouched && !isReformatted(name, wanted) ? false : undefined;
    },
    instead: () => `it holds ${valueText(name)}`,
  };
}

function planCellEdit(found: ResolvedTarget, node: UiNode, text: string, mode: Mode): InputPlan {
  if (text.includes("\n")) throw lineBreak();
  return {
    found,
    input: { kind: "type", node, text, mode },
    summary: `typed ${plural([...text].length, "character")} into ${label(node)}`,
    postcondition: cellPostcondition(node, mode === "append" ? node.name + text : text, found.snapshot),
  };
}

function lineBreak(): Problem {
  return new Problem("bad-arguments", "a line break here would act as Enter", {
    next: "Type one line at a time, with submit.",
  });
}

export function requireText(text: string): void {
  if (!NOT_TEXT.test(unixLines(text))) return;
  throw new Problem("bad-arguments", "the text holds a control character or half of a surrogate pair", {
    next: "Send keys with press.",
  });
}

/** A combobox or a spin button often holds its text field as a child, and an editor's frame holds it in its document. */
function fieldsIn(node: UiNode): UiNode[] {
  return (node.role === "iframe" && node.label ? [...walk(node)] : node.children).filter(({ editable }) => editable);
}

export function takesText(node: UiNode): boolean {
  return node.editable === true || ((isControl(node) || node.label !== undefined) && fieldsIn(node).length > 0);
}

/** For the refusal of a text that may be the label of what follows it. */
export function fieldAfter(
  { node, tree }: ResolvedElement,
  fits: (field: UiNode) => boolean,
  refs: Refs,
): { next: string; lines: string[] } | undefined {
  const all = [...tree.nodes()];
  const beside = node.role === "text" ? all[all.indexOf(node) + 1] : undefined;
  return beside && fits(beside) ? { next: "The field after it is:", lines: [nodeLine(beside, tree, refs)] } : undefined;
}

function fieldIn({ node, tree }: ResolvedTarget): UiNode | undefined {
  if (!node || node.editable || node.role === "terminal") return node;
  const inner = fieldsIn(node);
  return inner.length === 1 ? inner[0] : (tree.lineage(node).find((each) => each.editable) ?? node);
}

export function planTyping(found: DrawnField, typed: string, asked: Mode | undefined, refs: Refs): InputPlan {
  const text = unixLines(typed);
  const node = fieldIn(found);
  const isField = node?.editable === true && node.role !== "terminal";
  requireText(text);
  if (node?.opensEditor && asked !== "keys") return planCellEdit(found, node, text, asked ?? "replace");
  const blind = !node || node.role === "terminal" || node.role === "canvas" || node.fromPixels;
  if (node && !isField && !blind && asked !== "keys") {
    throw new Problem(
      node.readonly || node.role === "textbox" ? "readonly" : "unsupported",
      `${label(node)} takes no text`,
      fieldAfter({ ...found, node }, takesText, refs) ?? {
        next: /cell$/.test(node.role)
          ? "Open its editor first, as by a double click."
          : "Use a field, or set for a choice.",
      },
    );
  }
  if (text.includes("\n") && !(isField && node.multiline)) throw lineBreak();
  if (isField && node.multiline && asked === undefined && node.value?.trim()) {
    throw new Problem("bad-arguments", `${label(node)} already holds ${plural(node.value.length, "character")}`, {
      next: "Give mode: replace or append.",
    });
  }
  const { freeformControls, placeholderAsValue = false } = found.tree.driver.capabilities;
  // A code editor shows its text without giving it as a value.
  const unreadable = isField && !node.password && node.value === undefined && freeformControls;
  if (unreadable && asked === undefined) {
    throw new Problem("bad-arguments", `${label(node)} may already hold text`, {
      next: "Give mode: replace, append or keys.",
    });
  }
  const drawnField = !isField && found.framed === true;
  if (!isField && !drawnField && asked === "replace") {
    throw new Problem("unsupported", "what is there cannot be read, so it cannot be replaced", {
      next: "Clear it with press, then type with mode: keys.",
    });
  }
  const mode = isField ? (asked ?? "replace") : "keys";
  const summary = `typed ${plural([...text].length, "character")}${node ? ` into ${label(node)}` : ""}`;
  return {
    found: { ...found, node },
    input: { kind: "type", node, text, mode },
    summary,
    secret: !isField || node.password,
    postcondition: isField && !unreadable ? typePostcondition(node, text, mode, placeholderAsValue) : undefined,
  };
}

/** Whether the field holds the text already. What a phone's field seems to hold may be its placeholder. */
export function isDone({ found, input, postcondition }: InputPlan): boolean {
  if (
    input.kind !== "type" ||
    input.mode === "keys" ||
    (found.tree.driver.capabilities.placeholderAsValue && input.text !== "")
  )
    return false;
  // What a cell shows may be the result of a formula, or rounded.
  if (found.node?.sheetCell) return false;
  return postcondition?.holds(found.snapshot) === true;
}
