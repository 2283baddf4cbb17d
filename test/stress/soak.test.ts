/** `npm run soak` runs the long form. */
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { hearNews, startStage } from "../drivers/linux/support.ts";
import { startForm, startPage } from "./stage.ts";

const CALLS = Number(process.env.SOAK_CALLS ?? 640);
const CLIENTS = 8;
const ROUNDS = 4;
/** Calls of each kind in a hundred. A dead button is rare, since each holds its app for a second. */
const MIX = {
  click: 10,
  type: 20,
  line: 4,
  batch: 4,
  dead: 1,
  "dead beside news": 1,
  snapshot: 17,
  check: 17,
  apps: 9,
  miss: 8,
  screenshot: 9,
};
const KINDS = Object.entries(MIX).flatMap(([kind, share]) => Array<string>(share).fill(kind));

function usage(pid: number) {
  return {
    megabytes: Math.round(Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024),
    handles: readdirSync(`/proc/${pid}/fd`).length,
    children: execFileSync("ps", ["-ax", "-o", "ppid="], { encoding: "utf8" })
      .split("\n")
      .filter((line) => Number(line) === pid).length,
  };
}

const timeout = 240_000 + CALLS * 150;

test(`${CALLS} mixed calls from ${CLIENTS} clients, beside news and a person`, { timeout }, async () => {
  const stage = await startStage();
  const { desktop, deskhand: hand } = stage;
  const inbox = await stage.fixture("inbox", [], { NEWS: "list" });
  const window = await stage.run("xdotool", "search", "--onlyvisible", "--name", "^Inbox$");
  await stage.run("xdotool", "windowmove", "--sync", window, "1230", "560");
  const subjects = await Promise.all([
    startForm(desktop, "gtk3"),
    startForm(desktop, "gtk4"),
    startForm(desktop, "qt"),
    startPage(),
  ]);
  // A form that is raised must not cover the place where the person clicks.
  for (const { pid } of subjects.slice(0, 3))
    await stage.run(
      "xdotool",
      "search",
      "--all",
      "--onlyvisible",
      "--pid",
      String(pid),
      "--name",
      ".",
      "windowmove",
      "0",
      "0",
    );
  const leaving = new AbortController();
  onTestFinished(async () => {
    leaving.abort();
    await Promise.all(subjects.map((subject) => subject.stop()));
    await stage.stop();
  });
  await hearNews(inbox);
  hand.configure({});
  const { pid, seen: cards } = await hand.approver(() => "session");
  const clients = await Promise.all(Array.from({ length: CLIENTS }, (_, index) => hand.connect(`Client ${index}`)));
  const plan = fc.sample(fc.tuple(fc.noBias(fc.constantFrom(...KINDS)), fc.noBias(fc.nat(3))), {
    seed: 5,
    numRuns: CALLS,
  });
  const sent = subjects.map(() => ({ presses: 0, texts: [] as string[], lines: [] as string[] }));
  const surprises: string[] = [];
  /** Lines whose Enter the person may have kept from being pressed. */
  const interrupted = new Set<string>();
  let unverified = 0;
  let clicks = 0;
  const person = (async () => {
    while (await delay(4000, true, { signal: leaving.signal }).catch(() => false)) {
      await stage.run("xdotool", "mousemove", "--window", window, "100", "50", "click", "1");
      clicks++;
    }
  })();

  async function step(call: (typeof hand)["call"], number: number) {
    const [kind, index] = plan[number];
    const { app, line } = subjects[index];
    const text = `text-${number}-end`;
    const timeout = 60_000;
    const steps = [
      { verb: "type", target: "Name", text, timeout },
      { verb: "check", target: 'button "Add"' },
    ];
    const [verb, args, wanted] = {
      click: ["click", { app, target: "Add", timeout }, "verified"],
      type: ["type", { app, target: "Name", text, timeout }, "verified"],
      line: ["type", { app, text, timeout, ...line }, "verified"],
      batch: ["batch", { app, steps }, "verified"],
      dead: ["click", { app, target: "Nothing", timeout }, "unverified"],
      "dead beside news": ["click", { app: inbox.app, target: "Dead", timeout }, "unverified"],
      snapshot: ["snapshot", { app, timeout }, "ok"],
      check: ["check", { app, target: 'button "Add"', timeout }, "ok"],
      apps: ["apps", { app, timeout }, "ok"],
      miss: ["click", { app, target: "e0", timeout }, "refused"],
      screenshot: ["screenshot", { app, preset: "high", timeout }, "ok"],
    }[kind] as [string, object, string];
    const reply = await call(verb, args);
    if (kind === "click" && reply.status === "unverified") unverified++;
    else if (kind === "line" && reply.status !== wanted && "foreground" in line) interrupted.add(text);
    else if (reply.status !== wanted) surprises.push(`${kind} in app ${index}: ${reply.text}`);
    if (kind === "click" && reply.status !== "refused") sent[index].presses++;
    if (JSON.stringify(args).includes('"Name"')) sent[index].texts.push(text);
    if (kind === "line") sent[index].lines.push(text);
  }

  const levels = [];
  for (let round = 1, next = 0; round <= ROUNDS; round++) {
    await Promise.all(
      clients.map(async ({ call }) => {
        while (next < (CALLS * round) / ROUNDS) await step(call, next++);
      }),
    );
    levels.push(usage(pid));
  }
  leaving.abort();
  await person;
  const presses = sent.reduce((sum, each) => sum + each.presses, 0);
  console.log(`After each quarter: ${JSON.stringify(levels)}; ${unverified} of ${presses} clicks unverified`);
  console.log(`${cards.length} cards; the person clicked ${clicks} times, and interrupted ${interrupted.size} lines`);
  expect(cards.length).toBeGreaterThan(CLIENTS);

  expect(surprises.slice(0, 5)).toEqual([]);
  expect.soft(unverified).toBeLessThanOrEqual(presses * 0.05);
  // Real input goes to one app at a time, so a click can interrupt one line at most.
  expect(interrupted.size).toBeLessThanOrEqual(clicks);
  const certain = (texts: string[]) => texts.filter((text) => text && !interrupted.has(text)).sort();
  for (const [index, subject] of subjects.entries()) {
    await expect.poll(() => subject.presses()).toBe(sent[index].presses);
    // Each text arrived once and whole, so no two were interleaved.
    await expect.poll(async () => certain(await subject.texts())).toEqual(certain(sent[index].texts));
    await expect.poll(async () => certain(await subject.lines())).toEqual(certain(sent[index].lines));
    const lines = await subject.lines();
    expect(lines).toHaveLength(new Set(lines).size);
  }
  const [half, end] = [levels[1], levels[3]];
  expect(end.megabytes).toBeLessThan(half.megabytes * 1.25 + 40);
  expect(end.handles).toBeLessThanOrEqual(half.handles + 8);
  expect(end.children).toBe(0);
});
