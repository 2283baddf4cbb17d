/** On every driver, no verb and no kind of input reaches a destructive control without a yes. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { assemble } from "../../native-helper/assemble.ts";
import type { DesktopDriver } from "../../native-helper/drivers/driver.ts";
import { createLinuxDriver } from "../../native-helper/drivers/linux/index.ts";
import type { Answer } from "../../src/protocol/messages.ts";
import { centre, walk } from "../../src/protocol/node.ts";
import { VERBS } from "../../src/protocol/verbs.ts";
import { prepareHome } from "../../src/shared/home.ts";
import { inCall } from "../drivers/phones/support.ts";
import { SUBJECTS, type Subject } from "../drivers/subjects.ts";

const KEYS = ["enter", "space", "tab", "shift+tab", "right", "down", "alt+d", "cmd+enter"];
const ACTIONS = ["press", "click", "select", "open", "confirm", "pick", "expand", "increment"];

/** The arguments of each verb that can be aimed at a control, apart from its target. */
const AIMED: Record<string, (target: string) => fc.Arbitrary<object>> = {
  click: () =>
    fc.record(
      {
        button: fc.constantFrom("left", "middle"),
        count: fc.integer({ min: 1, max: 3 }),
        modifiers: fc.subarray(["shift", "cmd"]),
        duration: fc.constant(30),
      },
      { requiredKeys: [] },
    ),
  hover: () => fc.constant({}),
  type: () => fc.record({ text: fc.constantFrom(" ", "a b", "\t "), mode: fc.constant("keys"), submit: fc.boolean() }),
  set: () => fc.record({ value: fc.constantFrom<unknown>(true, "Delete", 1, import.meta.filename) }),
  press: () =>
    fc.record({
      keys: fc.array(fc.constantFrom(...KEYS), { minLength: 1, maxLength: 3 }).map((keys) => keys.join(" ")),
    }),
  scroll: () => fc.constantFrom({}, { direction: "down" }),
  drag: (target) => fc.record({ to: fc.constantFrom(target, "Name"), duration: fc.constant(20) }),
  act: () => fc.record({ action: fc.constantFrom(...ACTIONS) }),
};
/** Inputs that would press the control if they were let through, which no seed may miss. */
const CERTAIN: [string, object][] = [
  ["click", {}],
  ["press", { keys: "enter" }],
  ["press", { keys: "space" }],
  ["type", { text: " ", mode: "keys" }],
  ["act", { action: "press" }],
  ["act", { action: "confirm" }],
];

test("every verb that takes a target and sends input is among them", () => {
  const aimed = Object.entries(VERBS).filter(([, { kind, schema }]) => kind === "act" && "target" in schema.shape);
  expect(aimed.map(([name]) => name).sort()).toEqual(Object.keys(AIMED).sort());
});

/** Under Wayland the driver is the same, and real input would wait for the user's answer to the desktop. */
const UNATTENDED = Object.entries(SUBJECTS).filter(([name]) => !name.includes("Wayland"));

describe.each(UNATTENDED)("%s", (_, start) => {
  const home = prepareHome(mkdtempSync(join(tmpdir(), "deskhand-gate-")));
  let subject: Subject;
  let targets: string[];
  let answer: Answer = "deny";
  let call: (verb: string, args: object) => Promise<{ status: string; summary: string }>;

  beforeAll(async () => {
    subject = await start("Delete");
    const { driver, app } = subject;
    writeFileSync(join(home, "config.json"), JSON.stringify({ allowApps: ["*"], allowOrigins: ["*"] }));
    const isDesktop = "displays" in driver;
    const { runner, sessions } = assemble(
      home,
      isDesktop ? (driver as DesktopDriver) : createLinuxDriver(),
      isDesktop ? [] : [driver],
    );
    const { prompts } = runner.gate;
    prompts.addApprover();
    runner.gate.on("change", () => prompts.all().map(({ id }) => prompts.answer(id, answer)));
    const session = sessions.of({ client: "Test agent", session: "test", role: "agent" });
    const name = subject.address ?? String(app.pid ?? app.id);
    call = (verb, args) => runner.run(session, verb, { app: name, foreground: true, ...args });
    await vi.waitUntil(
      async () => (await runner.run(session, "check", { app: name, target: "Delete" })).status === "ok",
      30_000,
    );
    const tree = await inCall(async (own) =>
      driver.read((await driver.windows(app, own))[0], { scope: "view", limit: 5_000, bounds: true }, own),
    );
    const { x, y } = centre(
      [...walk(tree)].find(({ role, name: label }) => role === "button" && label === "Delete").bounds,
    );
    targets = ['button "Delete"', `@${Math.round(x)},${Math.round(y)}`];
  });
  afterAll(async () => {
    await subject?.driver.dispose();
    await subject?.stop();
    rmSync(home, { recursive: true });
  });

  test("nothing presses it while the user says no, and one click does once after a yes", async () => {
    const calls = targets.flatMap((target, seed) => [
      ...CERTAIN.map(([verb, args]) => [verb, { ...args, target }]),
      ["drag", { target, to: target }],
      ["batch", { steps: [{ verb: "click", target }] }],
      ...Object.entries(AIMED).flatMap(([verb, argsOf]) =>
        fc
          .sample(argsOf(target), {
            seed,
            numRuns: verb === "press" ? 4 : verb === "hover" || verb === "scroll" ? 1 : 2,
          })
          .map((args) => [verb, { ...args, target }]),
      ),
    ]);
    for (const [verb, args] of [...calls, ["press", { target: "Name", keys: "shift+tab space" }]] as [
      string,
      object,
    ][]) {
      const { summary } = await call(verb, args);
      expect(
        [summary.includes("unexpected error"), (await subject.truth()).presses],
        `${verb} ${JSON.stringify(args)}: ${summary}`,
      ).toEqual([false, 0]);
    }
    answer = "once";
    await call("click", { target: targets[0] });
    await expect.poll(subject.truth).toMatchObject({ presses: 1 });
  }, 300_000);
});
