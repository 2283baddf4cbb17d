import { afterAll, beforeAll, expect, test } from "vitest";
import { type Fixture, type Stage, startStage } from "./support.ts";

const foreground = { foreground: true, timeout: 30_000 };
let stage: Stage;
let app: Fixture;

beforeAll(async () => {
  stage = await startStage();
  app = await stage.fixture("qt6");
});
afterAll(() => stage.stop());

test("refs stay with their rows, and a password stays hidden", async () => {
  const rows = async () => (await app.call("snapshot")).text.match(/row "\w+" e\d+/g);
  const first = await rows();
  expect(first?.join()).toContain("Pear");
  expect(await rows()).toEqual(first);
  expect((await app.call("snapshot")).text).not.toContain("hunter2");
});

test("a combobox goes by its label, not its group's, and is set", async () => {
  const reply = await app.call("set", { target: 'combobox "Colour"', value: "Blue", ...foreground });
  expect(reply.status, reply.text).toBe("verified");
  expect(app.events()).toEqual([["Colour", "Blue"]]);
});

test("a click makes a row the one that the app acts on, which selecting does not", async () => {
  expect((await app.call("click", { target: 'row "Pear"' })).code).toBe("needs-foreground");
  expect((await app.call("act", { target: 'row "Plum"', action: "select" })).text).toContain("current row");
  const reply = await app.call("click", { target: 'row "Pear"', ...foreground });
  expect(reply.status, reply.text).toBe("verified");
  await app.call("click", { target: "Eat" });
  await expect.poll(() => app.events()).toEqual([["Eat", "Pear"]]);
});

test("a cell's box is ticked and cleared, and a cell that has none is left as it was", async () => {
  for (const value of [true, false]) {
    const reply = await app.call("set", { target: "Milk", value, ...foreground });
    expect(reply.status, reply.text).toBe("verified");
    expect(app.events()).toEqual([["Milk", value]]);
  }
  expect((await app.call("set", { target: "Fresh", value: true, ...foreground })).status).toBe("failed");
  expect((await app.call("click", { target: 'cell "Milk"', ...foreground })).status).toBe("verified");
  expect(app.events()).toEqual([]);
});
