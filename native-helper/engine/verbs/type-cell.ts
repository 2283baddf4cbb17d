/** `type` and `set` on a cell of a page's grid: opens its editor, enters the value, and has the grid take it. */

import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import { parseKeys } from "../../../src/protocol/keys.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { CELLS } from "../../../src/protocol/roles.ts";
import { plural, quote } from "../../../src/protocol/text.ts";
import type { Input } from "../../drivers/driver.ts";
import { isOpening } from "../action/noise/changes.ts";
import {
  type ActionArgs,
  type InputStep,
  input,
  onTheWay,
  type Plan,
  type Step,
  type StepResult,
  type Steps,
} from "../action/plan.ts";
import { cellIn, editedCellPostcondition, editorIn, editorOf, formulaPostcondition } from "../action/planners/cell.ts";
import { choicePostcondition, optionText } from "../action/planners/choice.ts";
import { plainClick } from "../action/planners/click.ts";
import { planTyping, requireText } from "../action/planners/typing.ts";
import type { Postcondition } from "../action/postconditions.ts";
import { asOneChange, outcomeOf } from "../action/report.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { findAgain } from "../locate/again.ts";
import type { ResolvedElement } from "../locate/resolve.ts";
import { type AppSnapshot, findByKey } from "../tree/app-snapshot.ts";
import type { Change } from "../tree/diff.ts";
import { label } from "../tree/lines.ts";
import { readApp } from "../tree/read.ts";
import { findOption } from "./set-choice.ts";

type Stage<T> = AsyncGenerator<Step, T, unknown>;

export interface CellEntry {
  cell: ResolvedElement;
  text: string;
  append: boolean;
}

function keys(node: UiNode, written: string): Input {
  return { kind: "press", node, chords: parseKeys(written) };
}

/** The ways in which grids open an editor. Enter comes last, since in a spreadsheet it moves on to the next cell. */
const OPENERS: ((node: UiNode) => Input)[] = [
  (node) => ({ kind: "click", at: { node }, button: "left", count: 2, modifiers: [] }),
  (node) => keys(node, "f2"),
  (node) => keys(node, "enter"),
];

/** Where a double click has done something else, Enter is likely to do that again. */
function isMoreThanSelecting({ kind, node, tree, fields }: Change): boolean {
  const inGrid = tree.lineage(node).some(({ role }) => CELLS.has(role));
  return !inGrid && (kind === "added" || fields.includes("name")) && !/selected/i.test(node.name);
}

class CellEdit {
  readonly #admitted: AdmittedWindow;
  readonly #args: ActionArgs;
  readonly #entry: CellEntry;
  readonly #context: CallContext;
  readonly #inputs: StepResult[] = [];

  constructor(admitted: AdmittedWindow, args: ActionArgs, entry: CellEntry, context: CallContext) {
    this.#admitted = admitted;
    this.#args = args;
    this.#entry = entry;
    this.#context = context;
  }

  async *run(): Steps {
    const opened = yield* this.#open(this.#entry.cell);
    const outcome = "outcome" in opened ? this.#noEditor(opened) : this.#weigh(yield* this.#enter(opened));
    return asOneChange(this.#inputs, outcome, this.#context);
  }

  #noEditor({ plan, outcome: { changes, evidence } }: StepResult): Outcome {
    const why = "no editor opened for it, so nothing was entered";
    return outcomeOf({ status: "failed", code: "no-editor", why }, plan.summary, { changes, evidence });
  }

  /** Some grids take a value as it is entered, and close the editor only at a click elsewhere. */
  #weigh({ plan, outcome, observed }: StepResult): Outcome {
    const { cell, text } = this.#entry;
    const editor = observed && editorIn(observed.after, cell)?.node;
    if (outcome.code !== "mismatch" || !editor?.value?.endsWith(text) || editor.invalid) return outcome;
    const why = "its editor has stayed open, so it is not known whether the grid has taken the value";
    return outcomeOf({ status: "unverified", code: "unconfirmed", why }, plan.summary, {
      changes: outcome.changes,
      evidence: outcome.evidence,
    });
  }

  async *#enter(editor: ResolvedElement): Stage<StepResult> {
    const { cell, text, append } = this.#entry;
    const { node } = editor;
    const taken = editedCellPostcondition(cell, node, append ? (node.value ?? cell.node.name) + text : text);
    const typable = node.editable === true && !node.readonly;
    // A list may have come up with the editor. Some take no value but by a click on it.
    const option = await this.#findOption(editor).catch((error: unknown) => {
      if (hasCode(error, "not-found") && (typable || node.expanded === false)) return undefined;
      throw error;
    });
    if (typable && (append || !option)) {
      const typed = yield* this.#send(editor, (found) =>
        planTyping(found, text, append ? "append" : "replace", this.#context.refs),
      );
      const summary = `typed ${plural([...text].length, "character")} into ${label(cell.node)}`;
      if (typed.outcome.status !== "verified") return typed;
      const committed = yield* this.#commit(editor, summary, taken);
      return text.startsWith("=") && committed.outcome.code === "unreadable"
        ? yield* this.#readFormula(committed)
        : committed;
    }
    if (!option) yield* this.#send(editor, plainClick);
    const chosen = yield* this.#choose(editor, option, taken);
    const { unaided, after } = chosen.observed ?? {};
    if (unaided?.status !== "verified" || !after || taken.holds(after) !== false) return chosen;
    const waiting = editorIn(after, cell) ?? findByKey(after, node.key);
    return waiting ? yield* this.#commit({ ...waiting, snapshot: after }, chosen.plan.summary, taken) : chosen;
  }

  /** A cell shows a formula's result. The formula itself shows in its editor, which is then left without a change. */
  async *#readFormula(committed: StepResult): Stage<StepResult> {
    const snapshot = committed.observed?.after;
    const cell = snapshot && cellIn(snapshot, this.#entry.cell);
    const editor = cell && (yield* this.#open({ ...cell, snapshot }));
    if (!editor || "outcome" in editor) return committed;
    const postcondition = formulaPostcondition(editor.node, this.#entry.text);
    const { summary } = committed.plan;
    return yield* this.#send(editor, (found) => ({ found, input: keys(found.node, "escape"), summary, postcondition }));
  }

  /** Enter may only begin another line, or open a list again. And from a grid's last cell Tab leads nowhere. */
  async *#commit(editor: ResolvedElement, summary: string, postcondition: Postcondition): Stage<StepResult> {
    const leave = (way: string): Stage<StepResult> =>
      this.#record(this.#args, {
        locate: (after) => findAgain(this.#admitted, editor, after, this.#context),
        plan: (found) => ({ found, input: keys(found.node, way), summary, postcondition }),
      });
    const { role, multiline, editable, expanded } = editor.node;
    const entersValue = editable ? !multiline || role === "combobox" : expanded === undefined;
    if (entersValue) return yield* leave("enter");
    const left = yield* leave("tab");
    const now = left.observed && findByKey(left.observed.after, editor.node.key);
    const stuck =
      left.outcome.status === "failed" &&
      now?.node.focused &&
      now.tree.lineage(now.node).some(({ key }) => key === this.#entry.cell.node.key);
    return stuck ? yield* leave("shift+tab") : left;
  }

  /** Resolves to the editor, or to the last input if none has opened. */
  async *#open(closed: ResolvedElement): Stage<ResolvedElement | StepResult> {
    let cell = closed;
    for (let way = 0; ; way++) {
      const opener = OPENERS[way] as (typeof OPENERS)[number];
      const summary = `tried to edit ${label(cell.node)}`;
      const tried = yield* this.#send(cell, (found) => ({ found, input: opener(found.node), summary }));
      const options = { after: tried.observed?.after, seek: { keys: [cell.node.key] }, bounds: true };
      const snapshot = await readApp(this.#admitted, options, this.#context);
      const editor = editorOf(closed, snapshot);
      if (editor) return { ...editor, snapshot };
      const now = cellIn(snapshot, cell);
      const ledElsewhere =
        tried.outcome.status === "failed" ||
        tried.observed?.changes.some(isOpening) ||
        tried.observed?.effects.some(isMoreThanSelecting);
      if (!now?.node.focused || ledElsewhere || way === OPENERS.length - 1) return tried;
      cell = { ...now, snapshot };
    }
  }

  #findOption(editor: ResolvedElement, after?: AppSnapshot): Promise<ResolvedElement> {
    const { cell, text } = this.#entry;
    return findOption(this.#admitted, { ...editor, snapshot: cell.snapshot }, text, after, this.#context);
  }

  /** The choice shows in the cell if it closes the editor, and otherwise in the editor. */
  #choose(editor: ResolvedElement, first: ResolvedElement | undefined, taken: Postcondition): Stage<StepResult> {
    const { cell } = this.#entry;
    const plan = (option: ResolvedElement): Plan => {
      const decisive = (snapshot: AppSnapshot): Postcondition => {
        const open = editorIn(snapshot, cell) ?? findByKey(snapshot, editor.node.key);
        return open ? choicePostcondition(open.node, option.node) : taken;
      };
      return {
        // A select's list is the browser's own, so the input goes to the select.
        found: option.node.offscreen ? { ...editor, snapshot: option.snapshot } : option,
        input: { kind: "choose", node: editor.node, option: option.node },
        summary: `set ${label(cell.node)} to ${quote(optionText(option.node))}`,
        postcondition: {
          holds: (snapshot) => taken.holds(snapshot) || decisive(snapshot).holds(snapshot),
          instead: (snapshot) => decisive(snapshot).instead(snapshot),
        },
      };
    };
    return this.#record(this.#args, { first, locate: (after) => this.#findOption(editor, after), plan });
  }

  /** An input on the way. */
  #send(first: ResolvedElement, plan: (found: ResolvedElement) => Plan): Stage<StepResult> {
    return this.#record(onTheWay(this.#args), {
      first,
      locate: (after) => findAgain(this.#admitted, first, after, this.#context),
      plan,
    });
  }

  async *#record(args: ActionArgs, step: InputStep<ResolvedElement>): Stage<StepResult> {
    const result = yield* input(args, { ...step, others: () => [this.#entry.cell] });
    this.#inputs.push(result);
    return result;
  }
}

export async function* editCell(
  admitted: AdmittedWindow,
  args: ActionArgs,
  entry: CellEntry,
  context: CallContext,
): Steps {
  const { cell, text, append } = entry;
  requireText(text);
  if (cell.node.readonly) throw new Problem("readonly", `${label(cell.node)} is read-only`);
  if (append || cell.node.name !== text) return yield* new CellEdit(admitted, args, entry, context).run();
  const plan = (): Plan => ({ found: cell, summary: `${label(cell.node)} already holds that text` });
  return (yield* input(args, { locate: async () => cell, plan })).outcome;
}
