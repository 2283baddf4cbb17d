/** Targets that find an element again after the app has restarted: no refs, and no positions where a name will do. */

import { LIMITS } from "../../../src/protocol/limits.ts";
import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { ITEMS } from "../../../src/protocol/roles.ts";
import { formatSteps, parseTarget, type TargetStep } from "../../../src/protocol/target.ts";
import { fold } from "../../../src/protocol/text.ts";
import { isControl, matchTarget } from "../../engine/locate/match.ts";
import type { TreeNode } from "../../engine/tree/app-snapshot.ts";
import type { Refs } from "../../engine/tree/refs.ts";

const NAME_LENGTH = 200;
/** An option is named by its own text, and holds no controls. */
const NAMED_BY_ITEM = new Set([...ITEMS].filter((role) => role !== "option"));
const NO_HELP = new Set(["window", "document", "generic", "cell", "gridcell"]);

function holdsRef(written: string): boolean {
  const target = parseTarget(written);
  return target.kind === "path" && target.steps.some(({ ref }) => ref);
}

/** The ways to call a node, the most lasting first. */
function stepsFor(node: UiNode): TargetStep[] {
  const { role, name, description, identifier, value } = node;
  // Some toolkits name a list after its current choice, and an id with digits in it is often made up at each start.
  const named = role === "combobox" && name === value ? undefined : name;
  const labels = [
    named,
    isControl(node) ? description : undefined,
    /\d/.test(identifier ?? "") ? undefined : identifier,
  ];
  if (NAMED_BY_ITEM.has(role)) {
    const texts = [...walk(node)].slice(1, 30).filter((each) => each.name && each.role !== "button");
    // A bare number is more likely the row's position than what it is about.
    const worded = texts.filter((each) => /\p{L}/u.test(each.name));
    labels.unshift(...[...worded, ...texts].slice(0, 4).map((each) => each.name));
  }
  const names = labels.filter((each) => each && each.length <= NAME_LENGTH);
  return names.length > 0 ? names.map((each) => ({ role, name: each })) : [{ role }];
}

function* candidates({ node, tree }: TreeNode, written: string | undefined): Generator<TargetStep[]> {
  const own = stepsFor(node);
  const target = written === undefined || holdsRef(written) ? undefined : parseTarget(written);
  const given = target?.kind === "path" ? target.steps : [];
  const last = given.at(-1);
  // What the agent wrote says what it meant, unless it went by a position or by a value that will change.
  const byValue = last?.name !== undefined && node.value !== undefined && fold(last.name) === fold(node.value);
  if (last && !byValue && !given.some(({ nth }) => nth)) {
    const exact = last.name !== undefined && fold(last.name) === fold(node.name) ? node.name : last.name;
    yield [...given.slice(0, -1), { role: node.role, name: exact }];
  }
  const around = tree
    .lineage(node)
    .slice(1)
    .filter(({ role }) => !NO_HELP.has(role));
  // A row's button may be the only one of its name today, but it is that row's.
  const item =
    NAMED_BY_ITEM.has(node.role) || !isControl(node) ? undefined : around.find(({ role }) => NAMED_BY_ITEM.has(role));
  const labelled = (item ? stepsFor(item) : []).filter(({ name }) => name && name !== node.name);
  const inside = (outers: TargetStep[]): TargetStep[][] => outers.flatMap((outer) => own.map((step) => [outer, step]));
  yield* inside(labelled);
  yield* own.map((step) => [step]);
  yield* inside(around.slice(0, 8).flatMap(stepsFor));
}

/** A target that means this node and no other in its view, or undefined if there is none. */
export function durableTarget(located: TreeNode, written: string | undefined, refs: Refs): string | undefined {
  const { node, tree } = located;
  const matches = (steps: TargetStep[]): UiNode[] => {
    const text = formatSteps(steps);
    return text.length > LIMITS.target ? [] : matchTarget(parseTarget(text), tree, refs);
  };
  const isIt = (steps: TargetStep[]): boolean => {
    const [first, ...others] = matches(steps);
    return first === node && others.length === 0;
  };
  for (const steps of candidates(located, written)) if (isIt(steps)) return formatSteps(steps);
  const [own] = stepsFor(node) as [TargetStep];
  const counted = [{ ...own, nth: matches([own]).indexOf(node) + 1 || undefined }];
  return isIt(counted) ? formatSteps(counted) : undefined;
}

/** For a ref that was only looked at, so that no view of it is at hand: how it was last shown. */
export function withoutRefs(written: string, refs: Refs): string | undefined {
  const target = parseTarget(written);
  if (target.kind !== "path" || !holdsRef(written)) return written;
  const steps = target.steps.map((step) => {
    const entry = step.ref ? refs.lookup(step.ref) : undefined;
    if (!entry) return step;
    return { role: entry.role, name: (NAMED_BY_ITEM.has(entry.role) && entry.item) || entry.name || entry.identifier };
  });
  return steps.some(({ ref }) => ref) ? undefined : formatSteps(steps);
}
