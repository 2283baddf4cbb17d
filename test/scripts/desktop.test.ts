import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startDesktop } from "../support/desktop.ts";

/** A killed process whose parent has gone may stay a zombie where nothing reaps it, as in a container. */
function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

test("stopping a desktop ends what was launched on it, even a frozen program", async () => {
  const desktop = await startDesktop();
  const frozen = desktop.launch("sleep", ["600"]);
  frozen.kill("SIGSTOP");
  const ended = once(frozen, "exit");
  await desktop.stop();
  await ended;
  expect(existsSync(desktop.env.DESKTOP_DIR)).toBe(false);
}, 60_000);

test("a desktop goes away when the process that started it is killed", async () => {
  const script = `
    const { startDesktop } = await import(${JSON.stringify(import.meta.resolve("../support/desktop.ts"))});
    const desktop = await startDesktop();
    console.log(JSON.stringify({ folder: desktop.env.DESKTOP_DIR, pid: desktop.launch("sleep", ["600"]).pid }));`;
  const owner = spawn(process.execPath, ["--input-type=module", "-e", script]);
  const { folder, pid } = JSON.parse(String(await once(owner.stdout, "data")));
  expect([existsSync(folder), isRunning(pid)]).toEqual([true, true]);
  owner.kill("SIGKILL");
  await expect.poll(() => [existsSync(folder), isRunning(pid)], { timeout: 30_000 }).toEqual([false, false]);
}, 60_000);
