import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Problem } from "../protocol/errors.ts";

export const PAUSED = new Problem("paused", "Deskhand is paused", { next: "Resume it first." });

export function controlPath(home: string): string {
  return join(home, "control.json");
}

/** For when no helper is there to say. A damaged file reads as paused, as it does for the helper. */
export function isPausedOnDisk(home: string): boolean {
  try {
    return existsSync(controlPath(home)) && JSON.parse(readFileSync(controlPath(home), "utf8")).paused !== false;
  } catch {
    return true;
  }
}

export function requireNotPaused(home: string): void {
  if (isPausedOnDisk(home)) throw PAUSED;
}
