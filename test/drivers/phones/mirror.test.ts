/** A simulator with neither idb nor AXe: the real engine and macOS driver, against the macOS stand-in. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { assemble } from "../../../native-helper/assemble.ts";
import { createIosDriver } from "../../../native-helper/drivers/ios/index.ts";
import { renderResult } from "../../../src/protocol/result.ts";
import { OPEN } from "../../support/agent.ts";
import { DESK } from "../macos/apps.ts";
import { StandIn } from "../macos/standin/stand-in.ts";
import { startIos } from "./standin/ios.ts";
import { SIMULATOR } from "./standin/simulator-app.ts";

let mac: StandIn;
let device;
let assembly;

async function run(verb: string, args = {}) {
  const session = assembly.sessions.of({ client: "Test agent", session: "test", role: "agent" });
  return renderResult(await assembly.runner.run(session, verb, { app: device.id, ...args }));
}

beforeEach(async () => {
  device = await startIos();
  mac = new StandIn();
  mac.launch(DESK);
  writeFileSync(join(mac.home, "config.json"), JSON.stringify(OPEN));
  assembly = assemble(mac.home, mac.driver, [createIosDriver(mac.driver)]);
});
afterEach(async () => {
  assembly.runner.services.ids.close();
  device.stop();
  expect(await mac.close()).toBe(0);
});

test("signs up in the background, and sees nothing of the Simulator's own controls", async () => {
  const app = mac.launch(SIMULATOR);
  expect(await run("snapshot")).not.toContain("Rotate");
  expect(await run("type", { target: "Name", text: "Zoë" })).toMatch(/^verified/);
  expect(await run("set", { target: "Accept terms", value: true })).toMatch(/^verified/);
  expect(await run("click", { target: "Create account" })).toMatch(/^verified.*Welcome, Zoë/s);
  expect([app.presses("Create account"), mac.front.spec, mac.realEvents]).toEqual([1, DESK, []]);
});

test("an idb that is installed and crashes gives way to the Simulator's window", async () => {
  device.stop();
  device = await startIos("idb");
  device.system.before.idb = () => ({ err: "Traceback (most recent call last):\nOSError: no companion\n", code: 1 });
  expect(await run("snapshot")).toMatch(/^refused.*idb failed: "OSError: no companion"/);
  const app = mac.launch(SIMULATOR);
  expect(await run("type", { target: "Name", text: "Ann" })).toMatch(/^verified/);
  expect(await run("click", { target: "Create account" })).toMatch(/^verified.*Welcome, Ann/s);
  expect(app.presses("Create account")).toBe(1);
});

test("a swipe in device points lands at the window's zoom, and needs the foreground", async () => {
  mac.launch(SIMULATOR);
  const swipe = { target: "@200,700", to: "@100,540" };
  expect(await run("drag", swipe)).toMatch(/^refused \(needs-foreground\)/);
  await run("drag", { ...swipe, foreground: true });
  const [down, up] = [1, 2].map((type) => mac.realEvents.find((event) => event.type === type));
  expect([down.x, down.y, up.x, up.y]).toEqual([950 + 20 + 100, 40 + 70 + 350, 950 + 20 + 50, 40 + 70 + 270]);
});

test("a shortcut that would reach Simulator.app's menus is refused", async () => {
  mac.launch(SIMULATOR);
  expect(await run("press", { keys: "cmd+q", foreground: true })).toMatch(/^refused \(unsupported\)/);
  expect(mac.realEvents).toEqual([]);
});

test("with simctl alone it boots, opens a URL and shuts down, and says why it cannot read", async () => {
  device.system.state = "Shutdown";
  expect(await run("open")).toMatch(/^verified.*neither AXe nor idb/s);
  expect(await run("snapshot")).toMatch(/^refused.*install AXe/);
  await run("open", { url: "shop://orders" });
  expect(device.phone.urls).toEqual(["shop://orders"]);
  expect(await run("window", { action: "quit" })).toMatch(/^verified/);
  expect(device.system.state).toBe("Shutdown");
});
