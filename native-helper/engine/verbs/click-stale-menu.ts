/** Some apps enable a menu's items only as it opens, and an item that is marked as disabled takes no press. */

import { Problem } from "../../../src/protocol/errors.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { LOOK_FIRST, type Outcome } from "../../../src/protocol/result.ts";
import { mention } from "../../../src/protocol/text.ts";
import { soon } from "../../drivers/common/soon.ts";
import { type ActionArgs, input, onTheWay, type Plan, type Step, type StepResult } from "../action/plan.ts";
import { plainClick } from "../action/planners/click.ts";
import { statePostcondition } from "../action/postconditions.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import type { ResolvedElement, ResolvedTarget } from "../locate/resolve.ts";
import { MENU_UPDATE_MS, WINDOW_POLL_MS } from "../timing.ts";
import { type AppSnapshot, findByKey } from "../tree/app-snapshot.ts";
import { label } from "../tree/lines.ts";
import { readApp } from "../tree/read.ts";

/** The item and the menus that it lies in, nearest first. */
function menuLine({ node, tree }: ResolvedTarget): UiNode[] {
  return node ? tree.lineage(node).filter(({ role }) => role.startsWith("menuitem")) : [];
}

function firstDisabled(item: ResolvedTarget): UiNode | undefined {
  return menuLine(item).findLast(({ disabled }) => disabled);
}

/** Whether an item, or a submenu that it lies in, is marked as disabled by such an app. */
export function mayBeEnabled(item: ResolvedTarget): boolean {
  const line = menuLine(item);
  return line.some(({ maybeEnabled }) => maybeEnabled) && !line.at(-1)?.disabled;
}

function planMenuState(menu: ResolvedElement, open: boolean): Plan {
  const { node } = menu;
  const summary = `${open ? "opened" : "closed"} ${label(node)}`;
  if (node.expanded === open) return { found: menu, summary };
  const instead = (): string => `it is still ${open ? "closed" : "open"}`;
  return {
    ...plainClick(menu),
    summary,
    postcondition: statePostcondition(node, (now) => now.expanded === open, instead),
  };
}

/**
 * Opens the menus that lead to the item and closes them again, so that their closing is not taken for the item's effect.
 * Resolves to the item if it is enabled then, and otherwise to the call's outcome.
 */
export async function* refreshMenu(
  admitted: AdmittedWindow,
  args: ActionArgs,
  item: ResolvedTarget,
  locateItem: (after: AppSnapshot | undefined) => Promise<ResolvedTarget>,
  context: CallContext,
): AsyncGenerator<Step, ResolvedTarget | Outcome, unknown> {
  const [menu, ...submenus] = menuLine(item).slice(1).reverse() as [UiNode, ...UiNode[]];
  const setOpen = (owner: UiNode, open: boolean): Generator<Step, StepResult, unknown> =>
    input(onTheWay(args), {
      async locate(after): Promise<ResolvedElement> {
        const snapshot = await readApp(admitted, { after: after ?? item.snapshot }, context);
        const now = findByKey(snapshot, owner.key);
        if (!now) throw new Problem("stale", `${label(owner)} has gone`, { next: "Take a snapshot." });
        return { ...now, snapshot };
      },
      plan: (found) => planMenuState(found, open),
    });
  // An open menu holds the user's keyboard, so a failure to read it is met only once it is closed.
  const becomesEnabled = ({ key }: UiNode): Promise<boolean> => {
    const isEnabled = async (): Promise<boolean> =>
      menuLine(await locateItem(item.snapshot)).some((node) => node.key === key && !node.disabled);
    return soon(isEnabled, MENU_UPDATE_MS, context.call, WINDOW_POLL_MS).catch(() => false);
  };
  const unreached = (outcome: Outcome): Outcome => ({ ...outcome, next: `The item was not pressed. ${LOOK_FIRST}` });

  const opened = yield* setOpen(menu, true);
  if (opened.outcome.status !== "verified") return unreached(opened.outcome);
  // Opening a menu updates its own items, and not those of its submenus.
  for (const next of [...submenus, item.node as UiNode]) {
    if (!(await becomesEnabled(next)) || next === item.node) break;
    if ((yield* setOpen(next, true)).outcome.status !== "verified") break;
  }
  const closed = yield* setOpen(menu, false);
  if (closed.outcome.status !== "verified") return unreached(closed.outcome);
  const fresh = await locateItem(closed.observed?.after);
  const off = firstDisabled(fresh);
  if (!off) return fresh;
  return {
    status: "failed",
    code: "disabled",
    summary: `opened and closed ${label(menu)} in ${mention(admitted.app.name)}, but ${label(off)} is disabled`,
    next: "It was not pressed. Something else must be done first to enable it.",
  };
}
