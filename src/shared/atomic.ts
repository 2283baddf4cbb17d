import { chmodSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";

/**
 * Replaces a file with all of `data`, or throws and leaves it as it was. A link is written through, and without `mode`
 * the file keeps its own. The packages for this take a short write, as on a disk that fills, for a whole one.
 */
export function writeAtomically(path: string, data: string | Uint8Array, mode?: number): void {
  const old = statSync(path, { throwIfNoEntry: false });
  const real = old ? realpathSync(path) : path;
  const fresh = `${real}.${process.pid}.tmp`;
  try {
    writeFileSync(fresh, data, { mode: 0o600, flush: true });
    chmodSync(fresh, mode ?? old?.mode ?? 0o600);
    renameSync(fresh, real);
  } catch (error) {
    rmSync(fresh, { force: true });
    throw error;
  }
}
