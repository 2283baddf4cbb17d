import { chmodSync, lstatSync, mkdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf, Problem } from "../protocol/errors.ts";
import { requireSystem } from "./platform.ts";

/** What `sun_path` holds on macOS, which is the tighter limit. */
const SOCKET_PATH_BYTES = 103;

export function defaultHome(): string {
  return resolve(process.env.DESKHAND_HOME || join(homedir(), ".deskhand"));
}

function makePrivate(folder: string): void {
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.()) throw new Error("it is not a folder of this user's");
  if (stats.mode & 0o077) chmodSync(folder, 0o700);
}

function privateFolder(folder: string, canonical: (path: string) => string): string {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const path = canonical(folder);
    makePrivate(path);
    return path;
  } catch (error) {
    throw new Problem("bad-file", `${folder} cannot hold Deskhand's files: ${messageOf(error)}`, {
      next: "Set DESKHAND_HOME to a folder of your own.",
    });
  }
}

/** Creates the home, closed to other users, and returns its real path. */
export function prepareHome(home: string): string {
  requireSystem();
  return privateFolder(home, realpathSync);
}

/** The socket of a prepared home. One too deep for a socket gets it in /tmp, as clients differ in their TMPDIR. */
export function socketPath(home: string): string {
  const path = join(home, "helper.sock");
  if (Buffer.byteLength(path) <= SOCKET_PATH_BYTES) return path;
  const { dev, ino } = lstatSync(home, { bigint: true });
  return join(privateFolder(`/tmp/deskhand-${process.getuid?.()}`, resolve), `${dev}-${ino}.sock`);
}

/** A link to the id of the helper that holds the socket. A link can be made even on a full disk. */
export function pidPath(home: string): string {
  return join(home, "helper.pid");
}

export function logPath(home: string, name: "audit.jsonl" | "helper.log"): string {
  mkdirSync(join(home, "logs"), { recursive: true, mode: 0o700 });
  return join(home, "logs", name);
}
