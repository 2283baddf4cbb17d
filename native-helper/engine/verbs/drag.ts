import { Problem } from "../../../src/protocol/errors.ts";
import { parseTarget } from "../../../src/protocol/target.ts";
import { plural } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { input, type Plan, type Steps } from "../action/plan.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { type Verb, windowAction } from "../job.ts";
import { isControl } from "../locate/match.ts";
import { aimOf, nameOf, type ResolvedTarget, resolve } from "../locate/resolve.ts";
import { seekForAll } from "../locate/search.ts";
import { DRAG_MS } from "../timing.ts";
import type { AppSnapshot } from "../tree/app-snapshot.ts";

type Ends = ResolvedTarget & { via: ResolvedTarget[]; to: ResolvedTarget };

async function findEnds(
  admitted: AdmittedWindow,
  args: Args<"drag">,
  after: AppSnapshot | undefined,
  context: CallContext,
): Promise<Ends> {
  const seek = seekForAll([args.to, ...(args.via ?? []), args.target].map(parseTarget), context);
  const options = { prefer: isControl, presses: true };
  const to = await resolve(admitted, args.to, { ...options, after, seek }, context);
  const another = (target: string): Promise<ResolvedTarget> =>
    resolve(admitted, target, { ...options, after: after && to.snapshot, recent: to.snapshot }, context);
  const via: ResolvedTarget[] = [];
  for (const target of args.via ?? []) via.push(await another(target));
  return { ...(await another(args.target)), via, to };
}

function planDrag({ via, to, ...found }: Ends, duration: number): Plan {
  if ([...via, to].some(({ tree }) => tree.window.id !== found.tree.window.id)) {
    throw new Problem("unsupported", "the points of the drag are in different windows", {
      next: "Drag within one window.",
    });
  }
  return {
    found,
    input: { kind: "drag", from: aimOf(found), via: via.map(aimOf), to: aimOf(to), duration },
    summary: `dragged ${nameOf(found)} to ${nameOf(to)}${via.length > 0 ? ` through ${plural(via.length, "point")}` : ""}`,
  };
}

export const drag: Verb<"drag"> = (args) =>
  windowAction(args, "drag in it", async function* (admitted, context): Steps {
    const { outcome } = yield* input(args, {
      locate: (after) => findEnds(admitted, args, after, context),
      plan: (ends) => planDrag(ends, args.duration ?? DRAG_MS),
      others: ({ via, to }) => [...via, to],
    });
    return outcome;
  });
