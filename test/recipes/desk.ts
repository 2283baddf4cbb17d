import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import type { Desktop } from "../support/desktop.ts";

/** One input each. A recipe can see the effect of all but the last. */
export const DESK_STEPS = [
  { verb: "type", target: "Name", text: "Ann" },
  { verb: "set", target: "Urgent", value: true },
  { verb: "click", target: 'button "Add"' },
  { verb: "click", target: 'button "Count"' },
];

/** Starts desk.py, for as long as the test lasts. */
export async function startDesk(desktop: Desktop, ...args: unknown[]) {
  const path = join(mkdtempSync(join(desktop.env.DESKTOP_DIR, "desk-")), "log");
  const child = desktop.launch("/usr/bin/python3", [
    join(import.meta.dirname, "../fixtures/desk.py"),
    path,
    ...args.map(String),
  ]);
  const exited = once(child, "exit");
  const lines = () => (existsSync(path) ? readFileSync(path, "utf8").trim().split("\n") : []);
  const stop = async () => void (await Promise.all([child.kill("SIGKILL"), exited]));
  onTestFinished(stop);
  await vi.waitUntil(() => lines().includes("ready"), 60_000);
  return { app: String(child.pid), child, log: () => lines().slice(1), stop };
}
