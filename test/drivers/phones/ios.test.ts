/** The iOS driver against stand-ins for xcrun, idb and AXe. */
import { mkdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { findHid } from "../../../native-helper/drivers/ios/hid.ts";
import { createIosDriver } from "../../../native-helper/drivers/ios/index.ts";
import { parseKeys } from "../../../src/protocol/keys.ts";
import { startIos } from "./standin/ios.ts";
import { awkwardText, inCall, named, operate, recordings } from "./support.ts";

const recorded = recordings("the iOS driver");
const click = (node) => ({ kind: "click", at: { node }, button: "left", count: 1, modifiers: [] });

describe.each(["idb", "axe"] as const)("with %s", (tool) => {
  let device;
  let driver;
  let use;
  beforeAll(async () => {
    device = await startIos(tool);
  });
  beforeEach(() => {
    device.reset();
    driver = createIosDriver(undefined);
    use = operate(driver, device.id);
  });
  afterAll(() => device.stop());

  test("any text arrives exactly or is refused", async () => {
    device.phone.focus = "name";
    const window = await use.window();
    await fc.assert(
      fc.asyncProperty(awkwardText, async (text) => {
        Object.assign(device.phone, { values: { ...device.phone.values, name: "" }, caret: 0 });
        const { sent, problem } = await use.deliver({ kind: "type", text, mode: "keys" }, window);
        const ascii = /^[ -~]+$/.test(text);
        expect([sent, problem?.code]).toEqual(ascii ? [true, undefined] : [false, "unsupported"]);
        expect(device.phone.values.name).toBe(ascii ? text : "");
      }),
      { seed: 8, numRuns: 80, examples: [["--udid"], ["-"], ["--"], ["-h x"], [" -x"]] },
    );
    expect(device.phone.events).toEqual([]);
  });

  test("any URL arrives exactly or is refused", async () => {
    const window = await use.window();
    await fc.assert(
      fc.asyncProperty(fc.constantFrom("shop://", ""), awkwardText, async (start, rest) => {
        device.phone.urls = [];
        const url = start + rest;
        const { sent } = await use.deliver({ kind: "navigate", url }, window);
        expect([sent, device.phone.urls]).toEqual(start && !/\p{Cc}/u.test(url) ? [true, [url]] : [false, []]);
      }),
      { seed: 8, numRuns: 40, examples: [["", "--console"]] },
    );
  });

  test("one description serves the window and the read", async () => {
    const app = await use.app();
    await inCall(async (call) => driver.read((await driver.windows(app, call))[0], { scope: "view", limit: 99 }, call));
    expect(device.dumps()).toBe(1);
  });

  test("a row out of view is swiped to before it is tapped", async () => {
    device.phone.page = "orders";
    const row = named(await use.read(), "Order 20");
    expect(row.offscreen).toBe(true);
    await use.deliver(click(row));
    expect(device.phone.events.filter((event) => !event.startsWith("swipe"))).toEqual(["open Order 20"]);
  });

  if (tool === "idb") {
    test("typed text is in no argument", async () => {
      device.phone.focus = "name";
      await use.deliver({ kind: "type", text: "hunter2", mode: "keys" });
      expect(device.phone.values.name).toBe("hunter2");
      expect(readFileSync(join(device.folder, "arguments"), "utf8")).not.toContain("hunter2");
    });

    test.each([2, 3, 4, 5])("a tab bar has its %i tabs", async (count) => {
      device.system.tabs = ["Home", "Search", "Cart", "Inbox", "Me"].slice(0, count);
      const { children } = named(await use.read(), "Tab Bar");
      expect(children.map(({ role, name }) => `${role} ${name}`)).toEqual(
        device.system.tabs.map((name) => `tab ${name}`),
      );
    });
  }

  test("the log is that of the app in front", async () => {
    const window = await use.window();
    expect((await inCall((call) => driver.logs(window, undefined, call))).entries).toEqual([
      { kind: "output", at: Date.UTC(2025, 2, 1, 17, 30, 0, 123), label: "error", text: "Cart is nil", error: true },
    ]);
  });

  test("what only AXe can do is refused with idb", async () => {
    device.phone.size = { width: 800, height: 400 };
    await use.deliver(click(named(await use.read(), "Check")));
    await use.deliver({ kind: "press", chords: parseKeys("cmd+a") });
    expect(device.phone.events).toEqual(tool === "axe" ? ["check", "key 227+4"] : []);
  });

  test.each([
    [{ out: "Error: the companion is gone\n" }, /failed: "Error: the companion is gone"/],
    [{ out: "No translation object returned\n" }, /printed "No translation object returned"/],
    [{ out: '[{"AXValue": "hunter2' }, /printed output of an unknown shape$/],
    [{ out: '[{"frame": {"x": 0, "y": 0, "width": 0, "height": 0}}]' }, /found no app/],
  ])("%j with exit code 0 is no empty screen, and a screenshot still works", async (reply, message) => {
    device.system.before[tool] = () => reply;
    await expect(use.read()).rejects.toThrow(message);
    const { area } = await inCall(async (call) => driver.capture(await use.window(), call));
    expect(area).toEqual({ x: 0, y: 0, width: 400, height: 800 });
  });

  test.each([
    ["Booting", "booting", /still booting/],
    ["Shutdown", "shut down", /is shut down/],
    ["Shutting Down", "shutting down", /is shutting down/],
  ])("a simulator in the state %s is listed and refused as such", async (state, listed, message) => {
    device.system.state = state;
    expect(await inCall((call) => driver.apps(call))).toMatchObject([{ name: "iPhone 16 (iOS 18.2)", state: listed }]);
    await expect(use.window()).rejects.toThrow(message);
  });

  if (recorded) {
    test("a recorded tree is read, and its stretched switch tapped where it is drawn", async () => {
      device.system.tree = recorded("simctl/idb-describe-hint.json");
      const node = named(await use.read(), "the-switch");
      await use.deliver({ kind: "toggle", node, checked: false });
      expect(device.runs.at(-1).filter((word) => /^\d+$/.test(word))).toEqual(["33", "138"]);
    });
  }
});

describe("finding things", () => {
  let device;
  beforeAll(async () => {
    device = await startIos("axe");
  });
  beforeEach(() => device.reset());
  afterAll(() => device.stop());

  test("a simulator is found by udid in any case, by name, or as the booted one", async () => {
    const driver = createIosDriver(undefined);
    for (const name of [device.id.toLowerCase(), "ios:iPhone 16", "ios:booted"]) {
      expect((await operate(driver, name).app()).id).toBe(device.id);
    }
    expect(await operate(driver, "ios:iphone 6").app()).toMatchObject({ running: false });
    await expect(operate(driver, "ios:Watch").app()).rejects.toMatchObject({ code: "no-app" });
    const twin = (udid) => ({ udid, name: "Twin", state: "Booted", isAvailable: true });
    device.system.listing = JSON.stringify({ devices: { "iOS 12.1": [twin("A"), twin("B")] } });
    await expect(operate(driver, "ios:booted").app()).rejects.toMatchObject({ code: "ambiguous" });
  });

  test("on a Mac without developer tools xcrun is never run, since it would put up a dialog", async () => {
    device.system.before["xcode-select"] = () => ({ err: "unable to get active developer directory\n", code: 2 });
    expect(await inCall((call) => createIosDriver(undefined).apps(call))).toEqual([]);
    expect(device.runs).toEqual([["xcode-select", "-p"]]);
  });

  test("npm's axe is not taken for AXe", () => {
    const [link, real] = [join(device.folder, "axe"), join(device.folder, "node_modules/axe")];
    expect(findHid().path).toBe(link);
    mkdirSync(join(real, ".."));
    renameSync(link, real);
    symlinkSync(real, link);
    expect(findHid()?.path).not.toBe(link);
  });
});
