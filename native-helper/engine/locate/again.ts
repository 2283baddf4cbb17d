import { Problem } from "../../../src/protocol/errors.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { type AppSnapshot, findByKey } from "../tree/app-snapshot.ts";
import { label } from "../tree/lines.ts";
import { readApp } from "../tree/read.ts";
import type { ResolvedElement } from "./resolve.ts";

/** The very element that an earlier step of the call found, as it is now. */
export async function findAgain(
  admitted: AdmittedWindow,
  { node, snapshot: earlier }: ResolvedElement,
  after: AppSnapshot | undefined,
  context: CallContext,
): Promise<ResolvedElement> {
  const snapshot = await readApp(admitted, { after: after ?? earlier, seek: { keys: [node.key] } }, context);
  const now = findByKey(snapshot, node.key);
  if (!now) throw new Problem("stale", `${label(node)} has gone`, { next: "Take a snapshot." });
  return { ...now, snapshot };
}
