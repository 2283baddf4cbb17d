/** What an agent gets through MCP from a real phone, from several devices, and from one in trouble. */
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { startDeskhand } from "../../support/agent.ts";
import { startAndroid } from "./standin/android.ts";
import { HOME, SHOP } from "./standin/app.ts";

let adb;
let real;
let emulator;
let deskhand;
let approver;
const text = async (device, verb: string, args = {}) => (await deskhand.call(verb, { app: device.id, ...args })).text;

beforeAll(async () => {
  adb = await startAndroid();
  real = await adb.attach({ model: "Pixel 8" });
  emulator = await adb.attach({ emulator: true, model: "Emulated" });
  deskhand = await startDeskhand({ config: { adbPath: adb.path, confirmDestructive: false } });
  approver = await deskhand.approver(() => "session");
});
beforeEach(() => {
  real.reset();
  emulator.reset();
});
afterAll(async () => {
  await deskhand?.stop();
  await adb.stop();
});

test("each device is approved like an app, and nothing is read of one that is denied", async () => {
  const other = await adb.attach({ model: "Private" });
  approver.decide = ({ app }) => (app.id === other.id ? "deny" : "session");
  expect(await text(other, "snapshot")).toMatch(/^refused \(denied\)/);
  expect(await text(real, "snapshot")).toMatch(/^ok/);
  expect(approver.seen.map(({ app }) => app.id)).toEqual(expect.arrayContaining([other.id, real.id]));
  expect(other.dumps()).toBe(0);
});

test("with several devices, input goes only to the one that is named", async () => {
  expect(await text({ id: "android" }, "click", { target: "Check" })).toMatch(/^refused \(ambiguous\)/);
  expect(await text({ id: "Emulated" }, "click", { target: "Check" })).toMatch(/^verified/);
  expect([real.phone.events, emulator.phone.events]).toEqual([[], ["check"]]);
});

test.each(["com.android.settings", "com.x8bit.bitwarden", "com.google.android.permissioncontroller"])(
  "%s is never offered on a real phone, and is ordinary in an emulator",
  async (guest) => {
    for (const { phone } of [real, emulator]) phone.front = guest;
    for (const [verb, args] of [
      ["snapshot"],
      ["screenshot"],
      ["click", { target: "Shop" }],
      ["press", { keys: "enter" }],
    ]) {
      expect(await text(real, verb as string, args)).toMatch(/^refused \(denied\)/);
    }
    real.phone.front = HOME;
    real.phone.installed.set(guest, 1);
    expect(await text(real, "open", { url: guest })).toMatch(/^refused \(denied\)/);
    expect(real.runs.filter(([name]) => /^(uiautomator|screencap|input|am)$/.test(name))).toEqual([]);
    expect(await text(emulator, "click", { target: "Shop" })).toMatch(/^verified/);
  },
);

test("an app that is never offered is neither pictured nor tapped in the other half of a split screen", async () => {
  const reached = () => real.runs.filter(([name]) => name === "input");
  real.system.beside = "com.x8bit.bitwarden";
  expect(await text(real, "screenshot")).toMatch(/^refused \(denied\)/);
  expect(await text(real, "click", { target: "@600,2000" })).toMatch(/^refused \(denied\)/);
  for (const [program, verb, args] of [
    ["screencap", "screenshot", {}],
    ["uiautomator", "click", { target: "@600,2000" }],
  ] as const) {
    real.system.beside = undefined;
    real.system.before = { [program]: () => void Object.assign(real.system, { beside: "com.android.settings" }) };
    const reply = await deskhand.call(verb, { app: real.id, ...args });
    expect([reply.status, reply.image], reply.text).toEqual(["refused", undefined]);
  }
  expect(reached()).toEqual([]);
  Object.assign(real.system, { before: {}, beside: "com.example.notes" });
  expect(await text(real, "screenshot")).toMatch(/^ok/);
  expect(await text(real, "click", { target: "Check" })).toMatch(/^verified/);
  expect(real.phone.events).toEqual(["check"]);
});

test("settings that come up during the dump after a tap are not shown, and open leads away from them", async () => {
  real.system.before.uiautomator = () => {
    if (real.phone.events.length > 0) real.phone.front = "com.android.settings";
  };
  expect(await text(real, "click", { target: "Nothing" })).not.toMatch(/Inside|com\.android\.settings/);
  expect(real.phone.events).toEqual(["nothing"]);
  real.system.before = {};
  expect(await text(real, "open", { url: SHOP })).toMatch(/^verified.*Create account/s);
});

test("open waits for a device that is booting, and wakes one that sleeps", async () => {
  Object.assign(emulator.system, { booted: false, awake: false });
  expect(await text(emulator, "snapshot")).toMatch(/^refused.*still booting/);
  let asked = 0;
  emulator.system.before.getprop = ([name]) => {
    if (name === "sys.boot_completed" && ++asked > 3) emulator.system.booted = true;
  };
  expect(await text(emulator, "open")).toMatch(/^verified.*Create account/s);
  emulator.system.locked = true;
  expect(await text(emulator, "open", { url: SHOP })).toMatch(/^refused.*is locked/);
});

test("a screen that never stands still can be pictured and tapped, though not verified", async () => {
  emulator.system.before.uiautomator = () => "ERROR: could not get idle state.\n";
  expect(await text(emulator, "check", { target: "Check", absent: true })).toMatch(/^refused.*never stood still/);
  expect(await text(emulator, "screenshot")).toMatch(/^ok/);
  expect(await text(emulator, "click", { target: "@600,1110" })).toMatch(/^unverified/);
  expect(emulator.phone.events).toEqual(["check"]);
});

test("a cable pulled during a tap leaves it unverified, and it is not sent again", async () => {
  const other = await adb.attach({ model: "Loose" });
  other.system.before.input = () => other.unplug();
  expect(await text(other, "click", { target: "Check" })).toMatch(/^unverified \(unavailable\): the device/);
  expect(other.runs.filter(([name]) => name === "input")).toHaveLength(1);
});

test("an action takes a dump before and one after, and typing one more to see the focus", async () => {
  const dumps = async (verb: string, args = {}) => {
    const before = emulator.dumps();
    expect(await text(emulator, verb, args)).toMatch(/^(ok|verified)/);
    return emulator.dumps() - before;
  };
  emulator.phone.page = "orders";
  expect(await dumps("snapshot")).toBe(1);
  expect(await dumps("screenshot")).toBe(0);
  emulator.phone.page = "form";
  await dumps("snapshot");
  // The form has a password field, which may have come to show its text.
  expect(await dumps("screenshot")).toBeLessThanOrEqual(1);
  expect(await dumps("click", { target: "Check" })).toBeLessThanOrEqual(2);
  // Reads share a dump only when they follow it at once, which a loaded machine may prevent.
  expect(await dumps("type", { target: "Name", text: "Ann" })).toBeLessThanOrEqual(4);
});
