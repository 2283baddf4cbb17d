/** `npm run soak` runs the long form. */
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { startDeskhand } from "../support/agent.ts";
import { startDesktop } from "../support/desktop.ts";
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
  snapshot: 18,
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

test(`${CALLS} mixed calls from ${CLIENTS} clients on 4 apps`, { timeout: 180_000 + CALLS * 50 }, async () => {
  const desktop = await startDesktop();
  const hand = await startDeskhand({ env: desktop.env });
  const subjects = await Promise.all([
    startForm(desktop, "gtk3"),
    startForm(desktop, "gtk4"),
    startForm(desktop, "qt"),
    startPage(),
  ]);
  onTestFinished(async () => {
    await hand.stop();
    await Promise.all([...subjects.map((subject) => subject.stop()), desktop.stop()]);
  });
  const clients = await Promise.all(Array.from({ length: CLIENTS }, (_, index) => hand.connect(`Client ${index}`)));
  const { pid } = await hand.user();
  const plan = fc.sample(fc.tuple(fc.noBias(fc.constantFrom(...KINDS)), fc.noBias(fc.nat(3))), {
    seed: 5,
    numRuns: CALLS,
  });
  const sent = subjects.map(() => ({ presses: 0, texts: [] as string[], lines: [] as string[] }));
  const surprises: string[] = [];
  let unverified = 0;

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
      snapshot: ["snapshot", { app, timeout }, "ok"],
      check: ["check", { app, target: 'button "Add"', timeout }, "ok"],
      apps: ["apps", { app, timeout }, "ok"],
      miss: ["click", { app, target: "e0", timeout }, "refused"],
      screenshot: ["screenshot", { app, preset: "high", timeout }, "ok"],
    }[kind] as [string, object, string];
    const reply = await call(verb, args);
    if (kind === "click" && reply.status === "unverified") unverified++;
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
  const presses = sent.reduce((sum, each) => sum + each.presses, 0);
  console.log(`After each quarter: ${JSON.stringify(levels)}; ${unverified} of ${presses} clicks unverified`);

  expect(surprises.slice(0, 5)).toEqual([]);
  expect(unverified).toBeLessThanOrEqual(presses * 0.05);
  for (const [index, subject] of subjects.entries()) {
    await expect.poll(() => subject.presses()).toBe(sent[index].presses);
    // Each text arrived once and whole, so no two were interleaved.
    await expect.poll(async () => (await subject.texts()).filter(Boolean).sort()).toEqual(sent[index].texts.sort());
    await expect.poll(async () => (await subject.lines()).sort()).toEqual(sent[index].lines.sort());
  }
  const [half, end] = [levels[1], levels[3]];
  expect(end.megabytes).toBeLessThan(half.megabytes * 1.25 + 40);
  expect(end.handles).toBeLessThanOrEqual(half.handles + 8);
  expect(end.children).toBe(0);
});
