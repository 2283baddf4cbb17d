/** While one build takes over from another, keeps the other's clients from starting theirs again first. */
import { lstatSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";

/** How long a build is given to start its helper and connect. A Mac first copies and checks the whole app. */
export const HANDOVER_MS = 10_000;

function markPath(home: string): string {
  return join(home, "helper.next");
}

/** Names the build whose helper is to come next, or none. */
export function setSuccessor(home: string, id: string | undefined): void {
  try {
    rmSync(markPath(home), { force: true });
    if (id) symlinkSync(id, markPath(home));
  } catch {
    // Without the mark, the builds only race to start.
  }
}

export function isAnothersTurn(home: string, id: string): boolean {
  try {
    return (
      readlinkSync(markPath(home)) !== id && Math.abs(Date.now() - lstatSync(markPath(home)).mtimeMs) < HANDOVER_MS
    );
  } catch {
    return false;
  }
}
