import { once } from "node:events";
import { chmodSync, lstatSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { dial } from "../../src/shared/dial.ts";
import { pidPath, socketPath } from "../../src/shared/home.ts";

/** Starting takes milliseconds, so a lock as old as this was left by a helper that died. */
const STALE_LOCK_MS = 5_000;

function isAbandoned(lock: string): boolean {
  try {
    if (Date.now() - lstatSync(lock).mtimeMs > STALE_LOCK_MS) return true;
    process.kill(Number(readlinkSync(lock)), 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ENOENT";
  }
}

/** Without this lock, two helpers could both find a stale socket, and one would remove the other's new one. */
async function whileStarting<T>(home: string, work: () => Promise<T>): Promise<T> {
  const lock = join(home, "starting.lock");
  for (;;) {
    try {
      symlinkSync(String(process.pid), lock);
      break;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
      if (isAbandoned(lock)) rmSync(lock, { force: true });
      else await delay(10);
    }
  }
  try {
    return await work();
  } finally {
    rmSync(lock, { force: true });
  }
}

/** Listens on the home's socket. Resolves to undefined if another helper already does. */
export function claimSocket(home: string, onConnection: (socket: Socket) => void): Promise<Server | undefined> {
  const path = socketPath(home);
  return whileStarting(home, async () => {
    const other = await dial(path);
    other?.destroy();
    if (other) return undefined;
    for (const stale of [path, pidPath(home)]) rmSync(stale, { force: true });
    symlinkSync(String(process.pid), pidPath(home));
    const server = createServer(onConnection).listen(path);
    await once(server, "listening");
    chmodSync(path, 0o600);
    return server;
  });
}
