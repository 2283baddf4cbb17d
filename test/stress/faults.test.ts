import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { afterEach, beforeEach, expect, test } from "vitest";
import { remember } from "../../src/protocol/messages.ts";
import { pidPath } from "../../src/shared/home.ts";
import { type Deskhand, type Reply, startDeskhand } from "../support/agent.ts";
import { type Desktop, startDesktop } from "../support/desktop.ts";
import { type Subject, startForm, startPage } from "./stage.ts";

/** Milliseconds into a call at which a fault strikes: before, around and after the input. */
const MOMENTS = [0, 4, 10, 25, 60];

let desktop: Desktop;
let hand: Deskhand;
const subjects: Subject[] = [];
const helper = () => Number(readlinkSync(pidPath(hand.home)));
const click = ({ app }: Subject, timeout?: number) => hand.call("click", { app, target: "Add", timeout });

async function ready(starting: Promise<Subject>) {
  const subject = await starting;
  subjects.push(subject);
  await expect.poll(async () => (await hand.call("check", { app: subject.app, target: "Add" })).status).toBe("ok");
  return subject;
}

/** A refusal means no press, a verdict of verified means one, and nothing ever means two. */
function expectTrue({ status, text }: Reply, presses: number) {
  expect({ refused: [0], verified: [1], unverified: [0, 1], failed: [0, 1] }[status], text).toContain(presses);
}

async function strike(subject: Subject, moment: number, fault: () => unknown, mend = () => {}, timeout?: number) {
  const before = await subject.presses();
  const call = click(subject, timeout);
  await delay(moment);
  fault();
  const reply = await call;
  mend();
  // Time for input that was held up to land.
  await delay(400);
  if (reply.status === "verified") await expect.poll(() => subject.presses()).toBe(before + 1);
  expectTrue(reply, (await subject.presses()) - before);
}

beforeEach(async () => {
  desktop = await startDesktop();
  hand = await startDeskhand({ env: desktop.env });
});
afterEach(async () => {
  await hand.stop();
  await Promise.all([...subjects.splice(0).map((subject) => subject.stop()), desktop.stop()]);
});

const KINDS = [
  ["an app", () => startForm(desktop, "gtk3")],
  ["a browser", startPage],
] as const;

test.each(KINDS)("%s that freezes at any point gives a true status, and works again", async (_, start) => {
  const subject = await ready(start());
  for (const moment of MOMENTS) {
    await strike(
      subject,
      moment,
      () => process.kill(subject.pid, "SIGSTOP"),
      () => void process.kill(subject.pid, "SIGCONT"),
      700,
    );
  }
  await delay(3000);
  expect((await click(subject)).status).toBe("verified");
});

test.each(KINDS)("%s that is killed at any point gives a true status", { timeout: 120_000 }, async (_, start) => {
  for (const moment of [2, 12, 40]) {
    const subject = await ready(start());
    await strike(subject, moment, () => process.kill(subject.pid, "SIGKILL"));
    expect((await click(subject)).status).toBe("refused");
  }
});

test.each(KINDS)("a helper that is killed at any point of a call to %s repeats nothing", async (_, start) => {
  const subject = await ready(start());
  for (const moment of MOMENTS) {
    await strike(subject, moment, () => process.kill(helper(), "SIGKILL"));
    expect((await hand.call("snapshot", { app: subject.app })).status).toBe("ok");
  }
});

test("a helper that freezes is replaced", async () => {
  const subject = await ready(startForm(desktop, "gtk3"));
  const frozen = helper();
  await strike(subject, 0, () => process.kill(frozen, "SIGSTOP"));
  expect((await click(subject)).status).toBe("verified");
  expect(helper()).not.toBe(frozen);
});

test("an accessibility bus that freezes or dies gives true statuses, and a new one is found", async () => {
  const subject = await ready(startForm(desktop, "qt"));
  const ours = (pid: string, pattern: RegExp) => {
    try {
      return (
        pattern.test(readFileSync(`/proc/${pid}/cmdline`, "utf8")) &&
        readFileSync(`/proc/${pid}/environ`, "utf8").includes(desktop.env.DESKTOP_DIR)
      );
    } catch {
      return false;
    }
  };
  const bus = Number(readdirSync("/proc").find((pid) => ours(pid, /dbus-daemon.*accessibility\.conf/)));
  await strike(
    subject,
    5,
    () => process.kill(bus, "SIGSTOP"),
    () => void process.kill(bus, "SIGCONT"),
    700,
  );
  await strike(subject, 5, () => process.kill(bus, "SIGKILL"));
  expect((await hand.call("apps")).text).not.toMatch(/^ok: 0 apps$/);
  const fresh = await ready(startForm(desktop, "gtk3"));
  expect((await click(fresh)).status).toBe("verified");
});

test("on a full disk actions keep their true status, and what was stored stays whole", async () => {
  const subject = await ready(startForm(desktop, "gtk3"));
  const { peer } = await hand.user();
  await peer.request(remember, { subject: "https://one.example", decision: "deny" });
  const stored = readFileSync(join(hand.home, "approvals.json"), "utf8");
  execFileSync("prlimit", ["--pid", String(helper()), "--fsize=0"]);
  await expect(peer.request(remember, { subject: "https://two.example", decision: "deny" })).rejects.toThrow(
    "could not be saved",
  );
  expect([(await click(subject)).text, await subject.presses()]).toEqual([expect.stringMatching(/^verified/), 1]);
  expect(readFileSync(join(hand.home, "approvals.json"), "utf8")).toBe(stored);
  await hand.cli("pause");
  expect((await click(subject)).code).toBe("paused");
});

test.each([
  ["approvals.json", "bad-file"],
  ["control.json", "paused"],
])("%s cut short closes the gate, and is not overwritten", async (name, code) => {
  const subject = await ready(startForm(desktop, "gtk3"));
  writeFileSync(join(hand.home, name), '{"version":1,');
  expect([(await click(subject)).code, await subject.presses()]).toEqual([code, 0]);
  await hand.cli("deny", "https://one.example");
  expect(readFileSync(join(hand.home, name), "utf8")).toBe('{"version":1,');
});

test("presses share their connections to a GTK 3 app, which every new one would slow down", async () => {
  const subject = await ready(startForm(desktop, "gtk3"));
  const sockets = new Set<string>();
  const counts = [];
  for (let press = 0; press < 30; press++) {
    await click(subject);
    const listing = spawnSync("ls", ["-l", `/proc/${subject.pid}/fd`], { encoding: "utf8" }).stdout;
    for (const [socket] of listing.matchAll(/socket:\[\d+\]/g)) sockets.add(socket);
    counts.push(sockets.size);
    await delay(60);
  }
  expect(counts[29] - counts[0]).toBeLessThan(5);
});
