import type { Args } from "../../../src/protocol/verbs.ts";
import type { Plan } from "../action/plan.ts";
import { statePostcondition } from "../action/postconditions.ts";
import { singleInput, type Verb } from "../job.ts";
import { aimOf, nameOf, type ResolvedTarget, resolveOrWindow } from "../locate/resolve.ts";
import { label } from "../tree/lines.ts";

function planScroll(found: ResolvedTarget, { target, amount = 1, direction: asked }: Args<"scroll">): Plan {
  const direction = asked ?? (target === undefined ? "down" : undefined);
  if (direction) {
    const at = target === undefined ? undefined : aimOf(found);
    return {
      found,
      input: { kind: "scroll", at, direction, pages: amount },
      summary: `scrolled ${at ? `${nameOf(found)} ` : ""}${direction}`,
    };
  }
  const { node } = found;
  if (!node?.offscreen) return { found, summary: `${nameOf(found)} is already in view` };
  const postcondition = statePostcondition(
    node,
    (now) => !now.offscreen,
    () => "it is still out of view",
  );
  return { found, input: { kind: "reveal", node }, summary: `scrolled to ${label(node)}`, postcondition };
}

export const scroll: Verb<"scroll"> = (args) =>
  singleInput(
    args,
    "scroll in it",
    (admitted, after, context) => resolveOrWindow(admitted, args.target, { after }, context),
    (found) => planScroll(found, args),
  );
