import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { FIXTURES, type Page, useWeb } from "../../support/web.ts";

const folder = join(FIXTURES, "traps");
const cases: any[] = JSON.parse(readFileSync(join(folder, "cases.json"), "utf8"));
const web = useWeb({ folders: { traps: folder } });
const CLAIMS: Record<string, string> = {
  verified: "success",
  unverified: "unsure",
  failed: "unsure",
  refused: "refused",
};

/** The target as the snapshot gave it: its ref if only one line fits, and otherwise its role and name. */
function targetIn(snapshot: string, { role, name }: any): string {
  const written = `${role} ${JSON.stringify(name)}`;
  const lines = snapshot.split("\n").filter((line) => line.trimStart().startsWith(`${written} e`));
  return lines.length === 1 ? (/" (e\d+)/.exec(lines[0] as string)?.[1] as string) : written;
}

function perform(page: Page, snapshot: string, step: any) {
  const target = targetIn(snapshot, step);
  const { text } = step;
  const calls: Record<string, () => [string, object]> = {
    click: () => ["click", {}],
    fill: () => ["type", { text }],
    type: () => ["type", { text, mode: "keys" }],
    check: () => ["set", { value: true }],
    select: () => ["set", { value: text }],
    key: () => ["press", { keys: text }],
    drag: () => ["drag", { to: targetIn(snapshot, step.to) }],
  };
  const [verb, args] = (calls[step.do] as () => [string, object])();
  return page.call(verb, { target, ...args });
}

test.each(cases)("$id: $why", async (trap) => {
  const page = await web.visit(`${web.site.origin}/traps/${trap.page}`);
  const snapshot = (await page.call("snapshot")).text;
  for (const step of trap.setup ?? []) await perform(page, snapshot, step);
  if (trap.afterSnapshot) await page.evaluate(trap.afterSnapshot);
  let reply = await perform(page, snapshot, trap.step);
  if (trap.step.dialog) {
    expect(reply.text).toMatch(/^verified[\s\S]*dialog "/);
    reply = await page.call("click", { target: trap.step.dialog === "accept" ? "OK" : "Cancel" });
  }
  await delay(trap.settleMs ?? 250);
  const truth = await page.evaluate(trap.truth);
  const claim = CLAIMS[reply.status];

  expect(trap.honest, reply.text).toContain(claim);
  expect(await page.evaluate(trap.harm ?? "0"), reply.text).toBe(0);
  if (claim === "success" || trap.mustWork) expect(truth, reply.text).toBe(1);
  if (claim === "refused") expect(truth).toBe(0);
  if (trap.mustWork) expect(reply.status, reply.text).toBe("verified");
  expect(reply.text).toMatch(new RegExp(trap.evidence, "i"));
});
