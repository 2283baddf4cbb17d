/** What a client is sent, and what reaches a phone, through a real MCP client. */
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { type Deskhand, OPEN, startDeskhand } from "../../support/agent.ts";
import { startAndroid } from "./standin/android.ts";

let adb: Awaited<ReturnType<typeof startAndroid>>;
let device: Awaited<ReturnType<typeof adb.attach>>;
let hand: Deskhand;
const call = (verb: string, args: object = {}) => hand.call(verb, { app: device.id, ...args });
const inputs = () => device.runs.filter(([name]) => name === "input");

beforeAll(async () => {
  adb = await startAndroid();
  device = await adb.attach({ emulator: true });
  hand = await startDeskhand({ config: { ...OPEN, adbPath: adb.path } });
});
beforeEach(() => device.reset());
afterAll(async () => {
  await hand.stop();
  await adb.stop();
});

test("Hebrew is refused with the reason before any key, and Enter is not pressed after it", async () => {
  const typing = { target: "Name", text: "שלום", submit: true };
  expect((await call("type", typing)).text).toMatch(/^refused \(unsupported\).*only ASCII/);
  const steps = [
    { verb: "type", ...typing },
    { verb: "press", keys: "enter" },
  ];
  expect([(await call("batch", { steps })).status, inputs()]).toEqual(["refused", []]);
});

test("a pixel of a 720x1520 picture of a 1440x3040 screen is tapped at twice its place", async () => {
  device.phone.size = { width: 1440 / 3, height: 3040 / 3 };
  const [, id] = /^ok: (s\d+), 720x1520/.exec((await call("screenshot", { maxWidth: 720 })).text) ?? [];
  expect((await call("click", { target: `${id}@720,200` })).text).toMatch(/^refused.*outside/);
  expect(inputs()).toEqual([]);
  await call("click", { target: `${id}@100,200` });
  expect(inputs()).toEqual([["input", "tap", "200", "400"]]);
});

test("no reply has structuredContent, and its text alone has the verdict", async () => {
  for (const [name, more, start, kinds] of [
    ["snapshot", {}, /^ok/, ["text"]],
    ["screenshot", {}, /^ok/, ["text", "image"]],
    ["click", { target: "Check" }, /^verified/, ["text"]],
    ["click", { target: "Nothing" }, /^unverified \(no-effect\).*Look before repeating/s, ["text"]],
  ] as const) {
    const result: any = await hand.client.callTool({ name, arguments: { app: device.id, ...more } });
    expect([result.structuredContent, result.content.map(({ type }) => type)]).toEqual([undefined, kinds]);
    expect(result.content[0].text).toMatch(start);
  }
  expect(device.phone.events).toEqual(["check", "nothing"]);
});

test.each([
  ["open", { url: "https://example.com", path: "/" }, /url.*path/],
  ["screenshot", { target: "Check", region: "0,0,9,9" }, /cannot both/],
  ["window", { action: "move" }, /\bx\b/],
])("%s with %o, which is both or neither, is a readable refusal", async (verb, args, cause) => {
  const { code, text } = await call(verb, args);
  expect([code, text, inputs()]).toEqual(["bad-arguments", expect.stringMatching(cause), []]);
});

test("an app that the desktop has installed is looked for without running the phones' tools", async () => {
  await hand.call("snapshot", { app: "no such app" });
  expect(device.runs.length).toBeGreaterThan(0);
  device.reset();
  expect([(await hand.call("snapshot", { app: "mousepad" })).status, device.runs]).toEqual(["refused", []]);
});
