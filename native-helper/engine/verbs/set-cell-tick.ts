/** `set` on a grid's cell that is ticked or not. A click switches it, or opens a checkbox that does. */

import type { Args } from "../../../src/protocol/verbs.ts";
import { input, type Steps } from "../action/plan.ts";
import { cellIn, tickEditorIn } from "../action/planners/cell.ts";
import { planToggle } from "../action/planners/states.ts";
import type { Postcondition } from "../action/postconditions.ts";
import { asOneChange } from "../action/report.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { findAgain } from "../locate/again.ts";
import { asBoolean } from "../locate/assertions.ts";
import type { ResolvedElement } from "../locate/resolve.ts";
import { checkedText } from "../tree/lines.ts";

export async function* tickCell(
  admitted: AdmittedWindow,
  args: Args<"set">,
  cell: ResolvedElement,
  context: CallContext,
): Steps {
  const wanted = asBoolean(args.value);
  const taken: Postcondition = {
    holds(snapshot) {
      const checked = cellIn(snapshot, cell)?.node.checked;
      return checked === undefined ? undefined : checked === wanted;
    },
    instead: () => `it is ${checkedText(!wanted)}`,
  };
  // Whether this click is the last input shows only afterwards, so `expect` is about it too.
  const clicked = yield* input(args, {
    first: cell,
    locate: (after) => findAgain(admitted, cell, after, context),
    plan: (found) => ({ ...planToggle(found, args.value), postcondition: taken }),
  });
  const snapshot = clicked.observed?.after;
  const box = snapshot && taken.holds(snapshot) !== true && tickEditorIn(snapshot, cell);
  if (!box || box.node.checked === wanted) return clicked.outcome;
  const editor = { ...box, snapshot };
  const ticked = yield* input(args, {
    locate: (after) => findAgain(admitted, editor, after, context),
    plan: (found) => ({ ...planToggle(found, args.value), summary: clicked.plan.summary, postcondition: taken }),
  });
  return asOneChange([clicked, ticked], ticked.outcome, context);
}
