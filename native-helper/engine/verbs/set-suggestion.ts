/** `set` on a page's combobox in which typing only narrows the list. The value is not the page's until its option is clicked. */

import { Problem } from "../../../src/protocol/errors.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import type { Verdict } from "../../../src/protocol/result.ts";
import { fold, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { type InputPlan, input, onTheWay, type Step, type StepResult, type Steps } from "../action/plan.ts";
import {
  attemptsAt,
  isCalled,
  isChosen,
  optionText,
  pick,
  suggestionPostcondition,
} from "../action/planners/choice.ts";
import { isDone, planTyping } from "../action/planners/typing.ts";
import { asOneChange, outcomeOf } from "../action/report.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { findAgain } from "../locate/again.ts";
import type { ResolvedElement } from "../locate/resolve.ts";
import { findByKey } from "../tree/app-snapshot.ts";
import { readApp } from "../tree/read.ts";
import { finishChoice, planOption } from "./set-choice.ts";

/** A list that takes several choices may be a menu. */
const SUGGESTIONS = /^(option|menuitem(checkbox|radio))$/;

/** The option with this text that a combobox offers now. `field` is as it was before the typing. */
async function findSuggestion(
  admitted: AdmittedWindow,
  { node: field, snapshot: before }: ResolvedElement,
  text: string,
  context: CallContext,
): Promise<ResolvedElement | undefined> {
  const snapshot = await readApp(admitted, { after: before, seek: { keys: [field.key] } }, context);
  const own = findByKey(snapshot, field.key);
  const open = own?.tree.lineage(own.node).some(({ role, expanded }) => role === "combobox" && expanded);
  if (!own || !(open || field.suggests)) return undefined;
  // A list may set the typed text apart in each option, where it would pass for the title of "York Beach".
  const fits = (option: UiNode): boolean =>
    own.node.value === text ? fold(optionText(option)) === fold(text) : isCalled(option, text);
  const isSuggestion = ({ role, clickable }: UiNode): boolean =>
    SUGGESTIONS.test(role) || (!open && (role === "button" || clickable === true));
  const hits = [...own.tree.nodes()].filter((each) => isSuggestion(each) && !each.offscreen && fits(each));
  // A list that was there all along is another control's, unless this one was open already.
  const fresh = hits.filter(({ key }) => !findByKey(before, key));
  const among = fresh.length > 0 || !field.expanded ? fresh : hits;
  return among.length > 0 ? { snapshot, tree: own.tree, node: pick(among, text) } : undefined;
}

export async function* chooseByTyping(
  admitted: AdmittedWindow,
  args: Args<"set">,
  chooser: ResolvedElement,
  typing: InputPlan,
  context: CallContext,
): Steps {
  const text = String(args.value);
  const field = typing.found as ResolvedElement;
  const typed: StepResult[] = [];
  async function* enter(part: string): AsyncGenerator<Step, StepResult, unknown> {
    const result = yield* input(onTheWay(args), {
      first: typed.length === 0 ? chooser : undefined,
      locate: (after) => findAgain(admitted, field, after, context),
      plan: (found) => planTyping(found, part, "replace", context.refs),
      others: () => [chooser],
    });
    typed.push(result);
    return result;
  }
  let first = isDone(typing) ? await findSuggestion(admitted, field, text, context) : undefined;
  for (const part of isDone(typing) ? [] : attemptsAt(text)) {
    const { outcome } = yield* enter(part);
    // A field may complete the start by itself.
    if (outcome.status !== "verified" && (part === text || outcome.code !== "mismatch")) return outcome;
    first = await findSuggestion(admitted, field, text, context);
    if (first) break;
  }
  if (!first) {
    const why = `no option ${quote(text)} was offered`;
    const last = typed.at(-1)?.outcome;
    if (!last) throw new Problem("not-found", why, { next: "For text that needs no option, use type." });
    const verdict: Verdict = { status: "unverified", code: "no-option", why: `${why}, so the page may not keep it` };
    return asOneChange(typed, outcomeOf(verdict, last.summary, { changes: last.changes }), context);
  }
  const chosen = yield* input(args, {
    first,
    locate: async () => {
      const now = await findSuggestion(admitted, field, text, context);
      if (!now) throw new Problem("stale", `the option ${quote(text)} has gone`, { next: "Take a snapshot." });
      return now;
    },
    plan: (option) => planOption(option, chooser, suggestionPostcondition(field.node, option.node, option.snapshot)),
    others: () => [chooser],
  });
  if (typed.length > 0 && isChosen(first, chooser)) yield* enter("");
  return yield* finishChoice(admitted, args, chooser, { earlier: typed, chosen }, context);
}
