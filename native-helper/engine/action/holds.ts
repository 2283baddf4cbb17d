/** A checkbox is believed only once it has kept its state for a moment. A batch may go on during that wait. */

import type { CallContext } from "../context.ts";
import { readApp } from "../tree/read.ts";
import type { Hold } from "./postconditions.ts";

/** Waits out the rest of a hold. Resolves to what there is instead, if the app has undone the state. */
export async function awaitHold(
  { key, admitted, postcondition, snapshot }: Hold,
  context: CallContext,
): Promise<string | undefined> {
  await context.call.sleep(snapshot.at + (postcondition.hold ?? 0) - performance.now());
  const now = await readApp(admitted, { after: snapshot, seek: { keys: [key] } }, context);
  return postcondition.holds(now) === false ? postcondition.instead(now) : undefined;
}
