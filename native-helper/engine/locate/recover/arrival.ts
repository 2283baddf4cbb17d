/** Waits briefly for a target while the app is still changing. */

import type { UiNode } from "../../../../src/protocol/node.ts";
import { isClockTick } from "../../action/noise/changes.ts";
import type { CallContext } from "../../context.ts";
import { drawnParts } from "../../pixels/ocr/drawn.ts";
import { ARRIVAL_FOLLOW_UP_MS, ARRIVAL_GRACE_MS, ARRIVAL_LIMIT_MS, ARRIVAL_REREAD_MS } from "../../timing.ts";
import type { AppSnapshot } from "../../tree/app-snapshot.ts";
import { type Change, diffSnapshots } from "../../tree/diff.ts";
import { readApp } from "../../tree/read.ts";
import type { Locator } from "../locator.ts";
import type { SearchResult } from "../search.ts";

const IDLERS_KEPT = 1_000;
const LOADING = /^(?:loading|please wait|saving|searching|connecting|working)\b.{0,30}$/i;

function isWorking({ busy, role, name, offscreen, value }: UiNode): boolean {
  return (
    !offscreen && (busy === true || (role === "progressbar" && !value) || (role !== "button" && LOADING.test(name)))
  );
}

/** Spinners that have been waited out in vain. Some never go. */
const idlers = new Set<string>();

function spinners({ trees }: AppSnapshot): string[] {
  const keys = trees.flatMap((tree) =>
    [...tree.nodes()].filter(isWorking).map(({ key }) => `${tree.window.app.pid} ${key}`),
  );
  return keys.filter((key) => !idlers.has(key));
}

export function awaitArrival(locator: Locator, context: CallContext): Promise<SearchResult | undefined> {
  const { call, monitors, session } = context;
  const start = performance.now();
  const end = start + Math.min(ARRIVAL_LIMIT_MS, call.remaining() / 2);
  const drawn = locator.snapshot.trees.some((tree) => drawnParts(tree).length > 0);
  const lookAgain = async (): Promise<SearchResult | undefined> => {
    const look = await locator.look(context);
    return look.matches.length > 0 ? look : undefined;
  };
  return monitors.during(locator.admitted.handle, call, async (monitor) => {
    const isProgress = (change: Change): boolean =>
      change.node.role !== "progressbar" && !isClockTick(change) && !monitor.isSelfUpdating(change);
    let until = Math.max(start + ARRIVAL_GRACE_MS, session.acted + ARRIVAL_FOLLOW_UP_MS);
    // A search may take long, so between searches only the view is read, at first for what came before monitoring began.
    for (let snapshot = locator.snapshot; ; ) {
      const earlier = snapshot;
      snapshot = await readApp(locator.admitted, { after: earlier }, context);
      const changed = diffSnapshots(earlier, snapshot).some(isProgress);
      if (changed) until = snapshot.at + ARRIVAL_FOLLOW_UP_MS;
      const found = changed || drawn ? await lookAgain() : undefined;
      if (found) return found;
      const limit = spinners(snapshot).length > 0 ? end : Math.min(until, end);
      call.step("waiting for the target to appear");
      await call.sleep(Math.min(limit, snapshot.at + ARRIVAL_REREAD_MS) - performance.now());
      if (!drawn) await monitor.next(snapshot.at, limit, call);
      if (snapshot.at < limit && (drawn || !monitor.live || monitor.lastChangeAt >= snapshot.at)) continue;
      if (idlers.size > IDLERS_KEPT) idlers.clear();
      for (const key of spinners(snapshot)) idlers.add(key);
      // What changed may be out of view.
      return monitor.lastChangeAt >= locator.snapshot.at ? lookAgain() : undefined;
    }
  });
}
