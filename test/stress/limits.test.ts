/** Each stated limit: input at it is taken, and input past it is refused before any app is asked. */
import { mkdirSync, writeFileSync } from "node:fs";
import { createConnection } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { LIMITS } from "../../src/protocol/limits.ts";
import { socketPath } from "../../src/shared/home.ts";
import { type Deskhand, startDeskhand } from "../support/agent.ts";

let hand: Deskhand;
beforeAll(async () => {
  hand = await startDeskhand();
});
afterAll(() => hand.stop());

const app = "Nowhere";
const long = (length: number) => "x".repeat(length);
const nested = (depth: number) => `${"[".repeat(depth)}${"]".repeat(depth)}`;

test.each<[string, string, number, (size: number) => object]>([
  ["text", "type", LIMITS.text, (size) => ({ text: long(size) })],
  ["a value", "set", LIMITS.text, (size) => ({ target: "a", value: long(size) })],
  ["a script", "script", LIMITS.text, (size) => ({ language: "javascript", source: long(size) })],
  ["a target", "click", LIMITS.target, (size) => ({ target: long(size) })],
  ["a target's steps", "click", LIMITS.targetSteps, (size) => ({ target: Array(size).fill("row").join(" > ") })],
  ["keys", "press", LIMITS.target, (size) => ({ keys: "a".padEnd(size) })],
  ["a batch", "batch", LIMITS.steps, (size) => ({ steps: Array(size).fill({ verb: "click", target: "a" }) })],
  ["a timeout", "snapshot", LIMITS.timeout, (timeout) => ({ timeout })],
  ["a picture's width", "screenshot", LIMITS.pictureSide, (maxWidth) => ({ maxWidth })],
  ["tiles", "screenshot", 64, (size) => ({ tiles: `${size}x1` })],
])("%s", async (_, verb, limit, argsOf) => {
  // There is no desktop, so a call that gets as far as looking for the app says that.
  expect((await hand.call(verb, { app, ...argsOf(limit) })).code).toBe("unavailable");
  const { code, text } = await hand.call(verb, { app, ...argsOf(limit + 1) });
  expect([code, text]).toEqual([
    expect.stringMatching(/^(too-large|bad-arguments)$/),
    expect.stringContaining(`${limit}`),
  ]);
  expect(text.length).toBeLessThan(1_000);
});

test("any text is a region and a grid, or is refused as not one", async () => {
  const texts = [
    "",
    ",,,",
    "1,2,3",
    "0,0,0,0",
    "1e3,0,9,9",
    "0,0,-1,9",
    `0,0,${"9".repeat(400)},9`,
    "0x0",
    "2x",
    "∞x1",
  ];
  for (const text of texts)
    for (const name of ["region", "tiles"])
      expect((await hand.call("screenshot", { app, [name]: text })).code, `${name} ${text}`).toBe("bad-arguments");
});

test.each([40, 3_000, 40_000])("arguments nested %i deep are refused", async (depth) => {
  const { code, stdout, stderr } = await hand.cli("batch", app, `[{"verb":"click","target":${nested(depth)}}]`);
  expect([code, stdout + stderr]).toEqual([2, expect.stringMatching(/^refused \(too-large\).* 32 levels/)]);
});

test.each([
  ["of too many steps", JSON.stringify({ version: 1, steps: Array(101).fill({ verb: "apps" }) }), "100"],
  ["nested 100,000 deep", `{"version":1,"steps":${nested(100_000)}}`, "nested too deeply"],
  ["larger than a message", " ".repeat(LIMITS.messageBytes + 1), "larger than"],
])("a recipe's file %s is refused", async (_, text, cause) => {
  mkdirSync(join(hand.home, "recipes"), { recursive: true });
  writeFileSync(join(hand.home, "recipes/big.json"), text);
  expect(await hand.call("recipe", { action: "run", name: "big" })).toMatchObject({
    code: "bad-file",
    text: expect.stringContaining(cause),
  });
});

test("a message that never ends costs its sender the connection, and the helper goes on", async () => {
  const { pid } = await hand.user();
  const socket = createConnection(socketPath(hand.home)).on("error", () => {});
  socket.resume().write(long(LIMITS.messageBytes + 100_000));
  await new Promise((closed) => socket.once("close", closed));
  expect((await hand.user()).pid).toBe(pid);
});
