import { isAscii } from "node:buffer";
import { execFileSync } from "node:child_process";
import { lstatSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { afterAll, afterEach, expect, test } from "vitest";
import { socketPath } from "../../src/shared/home.ts";
import { CLI, type Deskhand, startDeskhand } from "../support/agent.ts";

let hand: Deskhand;
const scratch = mkdtempSync(join(tmpdir(), "deskhand-lifetime-"));
afterEach(() => hand.stop());
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

function helpers(): { pid: number; program: string }[] {
  const lines = execFileSync("ps", ["-axww", "-o", "pid=,args="], { encoding: "utf8" }).split("\n");
  return lines
    .filter((line) => line.endsWith(`--home ${hand.home}`))
    .map((line) => ({ pid: Number.parseInt(line, 10), program: line }));
}

test("clients that start together get one helper, on a socket that only the user can open", async () => {
  hand = await startDeskhand();
  const results = await Promise.all(Array.from({ length: 6 }, () => hand.cli("status")));
  expect(results.map(({ code }) => code)).toEqual([0, 0, 0, 0, 0, 0]);
  await expect.poll(() => helpers().length).toBe(1);
  expect([hand.home, socketPath(hand.home)].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});

test("a crashed helper's socket and lock are cleared", async () => {
  hand = await startDeskhand();
  const { pid } = await hand.user();
  process.kill(pid, "SIGKILL");
  await expect.poll(() => helpers()).toEqual([]);
  expect(lstatSync(socketPath(hand.home)).isSocket()).toBe(true);
  symlinkSync(String(pid), join(hand.home, "starting.lock"));
  expect((await hand.cli("status")).code).toBe(0);
});

test("a home too long for a socket works, and two such homes do not share a helper", async () => {
  const homes = ["a", "b"].map((name) => join(scratch, "déjà vu ".repeat(15), name));
  for (const home of homes) mkdirSync(home, { recursive: true });
  hand = await startDeskhand({ home: homes[0] });
  const second = await startDeskhand({ home: homes[1] });
  const pids = [(await hand.user()).pid, (await second.user()).pid];
  await second.stop();
  expect(pids[0]).not.toBe(pids[1]);
  expect(statSync(dirname(socketPath(hand.home))).mode & 0o777).toBe(0o700);
});

test("it uses no CPU while idle, and leaves once unused", async () => {
  hand = await startDeskhand({ config: { idleExitSec: 0.3 } });
  await hand.call("apps");
  const [{ pid }] = helpers();
  const wakes = () =>
    Number(/^voluntary_ctxt_switches:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]);
  await delay(500);
  const before = wakes();
  await delay(2000);
  expect(wakes() - before).toBeLessThan(5);
  await hand.client.close();
  await expect.poll(() => helpers()).toEqual([]);
});

test("its script is ASCII, which V8 keeps in a byte a character", () => {
  expect(isAscii(readFileSync(join(CLI, "../helper.cjs")))).toBe(true);
});
