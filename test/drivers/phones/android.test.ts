/** The Android driver through the real adb, against stand-in devices. */
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { createAndroidDriver } from "../../../native-helper/drivers/android/index.ts";
import { parseKeys } from "../../../src/protocol/keys.ts";
import { startAndroid } from "./standin/android.ts";
import { xmlDump, xmlNode } from "./standin/android-system.ts";
import { SHOP } from "./standin/app.ts";
import { awkwardText, inCall, named, operate, recordings } from "./support.ts";

let adb;
let device;
let driver;
let use;
const click = (node, extra = {}) => ({
  kind: "click",
  at: { node },
  button: "left",
  count: 1,
  modifiers: [],
  ...extra,
});
const inputs = () => device.runs.filter(([name]) => name === "input").map((run) => run.slice(1).join(" "));

beforeAll(async () => {
  adb = await startAndroid();
  device = await adb.attach();
});
beforeEach(() => {
  device.reset();
  driver = createAndroidDriver({ adb: () => adb.path });
  use = operate(driver, device.id);
});
afterAll(() => adb.stop());

describe("what is sent", () => {
  const ASKED = new Set(["getprop", "dumpsys", "uiautomator", "ime", "settings"]);
  const others = () => [...new Set(device.runs.map(([name]) => name).filter((name) => !ASKED.has(name)))];

  test("any text arrives exactly or is refused, and nothing else runs", async () => {
    const files = readdirSync(device.bin);
    device.phone.focus = "name";
    const [window, node] = [await use.window(), named(await use.read(), "Name")];
    const examples = ["#news", "~/notes", "it's", "a; echo b", "$(echo c)", "100%s %%s % s", "-d", "a; am start", "*"];
    await fc.assert(
      fc.asyncProperty(awkwardText, async (text) => {
        Object.assign(device.phone, { values: { ...device.phone.values, name: "" }, caret: 0 });
        const { sent, problem } = await use.deliver({ kind: "type", node, text, mode: "keys" }, window);
        const ascii = /^[ -~]+$/.test(text);
        expect([sent, problem?.code]).toEqual(ascii ? [true, undefined] : [false, "unsupported"]);
        expect(device.phone.values.name).toBe(ascii ? text : "");
      }),
      { seed: 8, numRuns: 60, examples: [...examples, "x y'".repeat(80)].map((text) => [text]) },
    );
    expect([others(), device.phone.events, device.complaints]).toEqual([["input"], [], []]);
    expect(readdirSync(device.bin)).toEqual(files);
  });

  test("any URL arrives exactly or is refused, and nothing else runs", async () => {
    const files = readdirSync(device.bin);
    const window = await use.window();
    await fc.assert(
      fc.asyncProperty(fc.constantFrom("shop://", "https://a.example/?q=", ""), awkwardText, async (start, rest) => {
        device.phone.urls = [];
        const url = start + rest;
        const { sent, problem } = await use.deliver({ kind: "navigate", url }, window);
        const fit = start !== "" && !/\p{Cc}/u.test(url);
        expect([sent, !problem, device.phone.urls]).toEqual(fit ? [true, true, [url]] : [false, false, []]);
      }),
      {
        seed: 8,
        numRuns: 60,
        examples: [
          ["shop://", "Error: '; input tap 1 1; '"],
          ["", "com.example.shop;input"],
        ],
      },
    );
    expect([others(), device.complaints]).toEqual([["cmd", "am"], []]);
    expect(readdirSync(device.bin)).toEqual(files);
  });

  test("keys have Android's names, and a sequence with one that cannot be sent is refused whole", async () => {
    await use.deliver({ kind: "press", chords: parseKeys("back recents up backspace f5 A cmd+shift+z") });
    expect(inputs()).toEqual([
      ...["BACK", "APP_SWITCH", "DPAD_UP", "DEL", "F5"].map((key) => `keyevent KEYCODE_${key}`),
      "text A",
      "keycombination KEYCODE_CTRL_LEFT KEYCODE_SHIFT_LEFT KEYCODE_Z",
    ]);
    device.system.sdk = 30;
    const old = await use.deliver({ kind: "press", chords: parseKeys("enter ctrl+a") });
    expect(old).toMatchObject({ sent: false, problem: { message: "keys with modifiers need Android 13" } });
  });

  test("a drag between elements holds first, and a double tap is one command", async () => {
    const tree = await use.read();
    const [from, to] = ["Check", "Nothing"].map((name) => ({ node: named(tree, name) }));
    await use.deliver({ kind: "drag", from, to, duration: 300 });
    await use.deliver(click(to.node, { count: 2 }));
    expect(inputs()).toEqual(["draganddrop 600 1110 600 1260 800", "tap 600 1260", "tap 600 1260"]);
  });

  test("no key is sent when the tapped field does not take the focus", async () => {
    Object.assign(device.phone, { focus: "email", deaf: "password" });
    const node = named(await use.read(), "Password");
    const { sent, problem } = await use.deliver({ kind: "type", node, text: "secret", mode: "replace" });
    expect([sent, problem.message]).toEqual([true, expect.stringContaining("did not take the focus")]);
    expect(inputs()).toEqual(["tap 600 660"]);
  });

  test("a button behind the keyboard is refused, since the tap would type", async () => {
    device.system.keyboard = true;
    device.phone.focus = "name";
    const outcome = await use.deliver(click(named(await use.read(), "Create account")));
    expect(outcome).toMatchObject({ sent: false, problem: { code: "covered" } });
  });

  test("a tap on a row avoids the button in its middle, and a covered one is refused", async () => {
    const control = (text, bounds, inner = "") => xmlNode({ text, bounds, clickable: true }, inner);
    const row = control("Row", "[0,0][1200,200]", control("Delete", "[400,0][800,200]"));
    device.system.hierarchy = xmlDump(
      xmlNode({}, row + control("Under", "[0,900][600,1000]") + control("Sheet", "[0,800][1200,2400]")),
    );
    const tree = await use.read();
    await use.deliver(click(named(tree, "Row")));
    expect((await use.deliver(click(named(tree, "Under")))).problem.message).toMatch(/behind button "Sheet"/);
    expect(inputs()).toEqual(["tap 300 100"]);
  });

  test("a field is replaced on a version whose empty fields show their hint as text", async () => {
    device.system.sdk = 30;
    for (const text of ["first", "2nd"]) {
      await use.deliver({ kind: "type", node: named(await use.read(), "email"), text, mode: "replace" });
      expect(device.phone.values.email).toBe(text);
    }
  });
});

describe("the screen", () => {
  test("a turned screen has turned bounds, picture and taps, and input aimed before the turn is refused", async () => {
    const [upright, node] = [await use.window(), named(await use.read(), "Check")];
    device.phone.size = { width: 800, height: 400 };
    expect(await use.deliver(click(node), upright)).toMatchObject({ sent: false, problem: { code: "stale" } });
    const { area } = await inCall(async (call) => driver.capture(await use.window(), call));
    expect(area).toEqual({ x: 0, y: 0, width: 2400, height: 1200 });
    await use.deliver(click(named(await use.read(), "Check")));
    expect([inputs(), device.phone.events]).toEqual([["tap 1200 1110"], ["check"]]);
  });

  test("a picture takes no dump, comes from a foldable's lit panel, and may follow a warning", async () => {
    const capture = () => inCall(async (call) => driver.capture(await use.window(), call));
    const png = await device.phone.picture(3);
    device.system.folds = true;
    expect((await capture()).pixels.data.equals(png)).toBe(true);
    device.system.before.screencap = () => Buffer.concat([Buffer.from("[Warning] Multiple displays\n"), png]);
    expect((await capture()).pixels.data.equals(png)).toBe(true);
    device.system.before.screencap = () => png.subarray(0, -20);
    await expect(capture()).rejects.toThrow("gave no screenshot");
    expect(device.dumps()).toBe(0);
  });

  test("nothing of another app is read, pictured or tapped under the old guest's name", async () => {
    const [window, node] = [await use.window(), named(await use.read(), "Check")];
    device.phone.front = "com.android.settings";
    const stale = { code: "stale" };
    expect(await use.deliver(click(node), window)).toMatchObject({ sent: false, problem: stale });
    await expect(inCall((call) => driver.read(window, { scope: "view", limit: 99 }, call))).rejects.toMatchObject(
      stale,
    );
    await expect(inCall((call) => driver.capture(window, call))).rejects.toMatchObject(stale);
    expect((await use.window()).guest).toMatchObject({ id: "com.android.settings", traits: ["settings"] });
  });

  test("text on the screen is not taken for the system's state", async () => {
    const text = "mIsShowing=true\nsys.boot_completed=0 ro.boot.qemu=1 </hierarchy>";
    device.system.hierarchy = xmlDump(xmlNode({ text }));
    expect((await use.read()).children[0].name).toBe(text);
  });

  const recorded = recordings("Android through adb");
  if (recorded) {
    test("a recorded hierarchy is read, and its button tapped", async () => {
      device.system.hierarchy = recorded("uiautomator/app-emoji.xml");
      device.phone.front = /package="(.*?)"/.exec(device.system.hierarchy)[1];
      await use.deliver(click(named(await use.read(), "Start Measurement")));
      expect(inputs()).toEqual(["tap 540 1193"]);
    });
  }
});

describe("trouble", () => {
  test.each([
    [{ booted: false }, "booting", /still booting/],
    [{ locked: true }, "locked", /is locked/],
    [{ awake: false }, "screen off", /screen off/],
  ])("%o is listed and refused as such", async (state, listed, message) => {
    Object.assign(device.system, state);
    expect((await use.app()).state).toBe(listed);
    await expect(use.window()).rejects.toThrow(message);
  });

  test.each([
    ["ERROR: could not get idle state.\n", /never stood still/],
    ["ERROR: null root node returned by UiTestAutomationBridge.\n", /no window/],
    ["Killed\n", /another tool/],
    [xmlDump(xmlNode({ text: "cut short" })).slice(0, -30), /stopped short/],
  ])("a dump that exits with 0 after %j is no empty screen", async (output, message) => {
    device.system.before.uiautomator = () => output;
    await expect(use.read()).rejects.toThrow(message);
  });

  test("input, launching and installing that exit with 0 after an error are reported", async () => {
    const node = named(await use.read(), "Check");
    device.system.before.input = () => "java.lang.SecurityException: requires INJECT_EVENTS permission\n";
    expect(await use.deliver(click(node))).toMatchObject({ sent: true, problem: { code: "permission" } });
    device.system.before.input = (args) => `Error: Invalid arguments: ${args}\n`;
    const typed = await use.deliver({ kind: "type", text: "hunter2", mode: "keys" });
    expect(typed.problem.message).toBe('the device\'s input command reported "Error"');
    device.system.before.am = () => "Starting: Intent\nError type 3\n";
    expect((await use.deliver({ kind: "navigate", url: SHOP })).problem.message).toMatch(/Error type 3/);
    const apk = join(adb.folder, "broken.apk");
    writeFileSync(apk, "NOT A PACKAGE");
    const facts = await inCall(async (call) => driver.install(await use.app(), apk, true, call));
    expect(facts).toMatchObject([
      { of: "install-rejected", detail: expect.stringContaining("INSTALL_PARSE_FAILED_NOT_APK") },
    ]);
  });

  test("a device that has not authorised this computer, and a choice of several, are named", async () => {
    const other = await adb.attach({ unauthorized: true });
    expect((await inCall((call) => driver.apps(call))).map(({ id, state }) => [id, state])).toEqual(
      expect.arrayContaining([
        [device.id, undefined],
        [other.id, "unauthorized"],
      ]),
    );
    await expect(operate(driver, other.id).window()).rejects.toThrow("has not authorised this computer");
    await expect(operate(driver, "android:").app()).rejects.toMatchObject({ code: "ambiguous" });
    await expect(operate(driver, "android:nope").app()).rejects.toMatchObject({ code: "no-app" });
  });

  test("a device that goes during a dump is offline, and then disconnected", async () => {
    const other = await adb.attach();
    const window = await operate(driver, other.id).window();
    const read = () => inCall((call) => driver.read(window, { scope: "view", limit: 99 }, call));
    other.system.before.uiautomator = () => other.unplug();
    await expect(read()).rejects.toThrow(/is offline|was disconnected|not ready/);
    await adb.adb("disconnect", other.serial);
    await expect.poll(() => read().catch((error) => error.message)).toMatch(/was disconnected/);
  });

  test("a real phone is not shut down", async () => {
    const outcome = await use.deliver({ kind: "window", action: "quit" });
    expect(outcome).toMatchObject({ sent: false, problem: { code: "unsupported" } });
  });

  test("a wrong adbPath lists nothing, and is named when a device is asked for", async () => {
    const without = createAndroidDriver({ adb: () => join(adb.folder, "nowhere") });
    expect(await inCall((call) => without.apps(call))).toEqual([]);
    await expect(operate(without, device.id).app()).rejects.toThrow(/adbPath .*nowhere/);
    expect(await inCall((call) => without.diagnose(call))).toMatchObject([{ status: "absent" }]);
  });
});
