import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, stat, utimes } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";

const CACHE = join(homedir(), ".cache/deskhand-dev/packaging");
/** Longer than any test run that may still be reading an entry. */
const KEEP_MS = 30 * 60 * 1000;

/** The folder that `make` fills for these inputs. It is made once, and several processes may ask at the same time. */
export async function cached(
  kind: string,
  inputs: (string | Buffer)[],
  make: (folder: string) => Promise<void>,
): Promise<string> {
  const hash = createHash("sha256");
  for (const input of inputs) hash.update(`${input.length}:`).update(input);
  const shelf = join(CACHE, kind);
  const entry = join(shelf, hash.digest("hex").slice(0, 16));
  if (!existsSync(entry)) {
    await mkdir(shelf, { recursive: true });
    await dropUnused(shelf);
    const draft = await mkdtemp(`${entry}-`);
    await make(draft);
    await rename(draft, entry).catch(async (error) => {
      if (!existsSync(entry)) throw error;
      await rm(draft, { recursive: true });
    });
  }
  await utimes(entry, new Date(), new Date());
  return entry;
}

async function dropUnused(shelf: string): Promise<void> {
  for (const name of await readdir(shelf)) {
    const entry = join(shelf, name);
    const used = await stat(entry).catch(() => undefined);
    if (used && Date.now() - used.mtimeMs > KEEP_MS) await rm(entry, { recursive: true, force: true });
  }
}
