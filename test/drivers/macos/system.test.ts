import { existsSync } from "node:fs";
import { runInNewContext } from "node:vm";
import sharp from "sharp";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { runTool } from "../../../native-helper/drivers/macos/host.ts";
import { CHAT, FORM, TERMINAL } from "./apps.ts";
import { useStandIn, within } from "./engine.ts";
import { el, menu, menuItem, window } from "./standin/element.ts";
import { succeeded } from "./standin/stand-in.ts";

const world = useStandIn();
const empty = () => [];

describe("apps", () => {
  test("each is told by its id, its signer and its files", async () => {
    const { mac } = world;
    const fork = {
      ...CHAT,
      name: "Fork",
      files: [...(CHAT.files ?? []), "Resources/app/product.json"],
      signer: "forged TEAM123456",
    };
    for (const spec of [FORM, TERMINAL, fork, { name: "Daemon", policy: 2, build: empty }]) mac.launch(spec);
    const apps = await within((call) => mac.driver.apps(call));
    expect(apps.slice(1).map(({ id, signer, traits }) => [id, signer, traits])).toEqual([
      ["com.example.Form", "TEAM123456", []],
      ["com.apple.Terminal", "apple", ["terminal"]],
      ["com.example.Fork", `unsigned:${mac.applications}/Fork.app`, ["electron", "editor"]],
    ]);
  });

  test("one is located by name or bundle id, running or not, and nothing starts", async () => {
    const { mac } = world;
    mac.install(FORM);
    const agent = mac.launch({ name: "Agent", policy: 1, build: empty });
    const locate = (name: string) => within((call) => mac.driver.locate(name, call));
    for (const name of ["form", "Form.app", "com.example.Form"])
      expect(await locate(name)).toMatchObject({ name: "Form", running: false, signer: "TEAM123456" });
    expect(await locate("Agent")).toMatchObject({ pid: agent.pid });
    expect(await within(async (call) => mac.driver.installedNames?.(call))).toContain("Form");
    expect(await locate("../Applications/Form")).toBeUndefined();
    expect(await within((call) => mac.driver.identify(2 ** 40, call))).toBeUndefined();
    expect(mac.runs).toEqual([]);
  });

  test("the Touch Bar and an empty bar of status items are no windows", async () => {
    const frame = [0, 0, 685, 30];
    const app = world.mac.launch({
      name: "Plain",
      build: () => [
        window("Plain", [10, 10, 300, 300], []),
        el("AXFunctionRowTopLevelElement", { frame }),
        el("AXMenuBar", { AXExtras: true, frame }),
      ],
    });
    expect((await world.windows(app)).map(({ title }) => title)).toEqual(["Plain"]);
  });

  test("one that stops answering as it quits is not taken for one that hangs", async () => {
    const { mac } = world;
    const form = mac.launch(FORM);
    const [{ app }] = await world.windows(form);
    form.root.set({ AXOrphaned: true }, "");
    const before = mac.count("messages");
    const listing = within((call) => mac.driver.windows(app, call));
    await expect.poll(() => mac.count("messages"), { interval: 5 }).toBeGreaterThan(before);
    setTimeout(() => mac.quit(form), 40);
    expect(await listing).toEqual([]);
  });

  test("one that takes long to start is waited for", async () => {
    const { mac } = world;
    mac.install({ ...FORM, opened: (_, app) => app.root.set({ AXOrphaned: true }, "") });
    const opening = world.run("open", { app: "Form" });
    const asked = async () => {
      const before = mac.count("messages");
      await expect.poll(() => mac.count("messages")).toBeGreaterThan(before);
    };
    await asked();
    const now = performance.now.bind(performance);
    const clock = vi.spyOn(performance, "now").mockImplementation(() => now() + 20_000);
    onTestFinished(() => clock.mockRestore());
    await asked();
    await asked();
    mac.running.at(-1)?.root.set({ AXOrphaned: false }, "");
    expect((await opening).text).toMatch(/^verified[\s\S]*Subscribe/);
  });

  test("a status item and its menu are reached", async () => {
    let synced = 0;
    const sync = () =>
      menuItem("Sync Now", (self) => void (++synced && self.parent?.remove()), { frame: [0, 0, 150, 20] });
    const item = el("AXMenuBarItem", {
      AXDescription: "Cloud",
      frame: [0, 0, 30, 24],
      press: (self) => self.add(menu([sync()], [1200, 24, 150, 20])) && -25204,
    });
    world.mac.launch({
      name: "Cloud",
      policy: 1,
      build: () => [el("AXMenuBar", { AXExtras: true, frame: [1200, 0, 30, 24] }, [item])],
    });
    expect((await world.run("click", { app: "Cloud", target: "Cloud" })).text).toMatch(/^verified[\s\S]*Sync Now/);
    expect((await world.run("click", { app: "Cloud", target: "Sync Now" })).status).toBe("verified");
    expect(synced).toBe(1);
  });
});

describe("permissions", () => {
  test("a missing one is named with the way to it, and macOS is asked to prompt once", async () => {
    world.mac.set("trusted", false);
    for (const _ of [1, 2]) {
      expect((await world.run("snapshot", { app: "Desk" })).text).toMatch(
        /^refused \(permission\).*Deskhand Helper.*Privacy & Security > Accessibility.*doctor --fix/,
      );
    }
    expect((await world.run("screenshot")).text).toMatch(/^refused \(permission\).*Accessibility/);
    expect(world.mac.prompts).toEqual(["Accessibility"]);
    world.mac.set("trusted", true);
    world.mac.set("recording", false);
    expect((await world.run("screenshot", { app: "Desk" })).text).toMatch(/^refused \(permission\).*Screen Recording/);
    expect(world.mac.runs.map(({ tool }) => tool)).not.toContain("screencapture");
  });

  test("one that is granted counts at once, although the running helper is still told no", async () => {
    const { mac } = world;
    let granted = false;
    mac.set("recording", false);
    mac.tools.osascript = (args, source) => {
      const $ = {};
      const bindFunction = (name) => Object.assign($, { [name]: () => name.includes("ScreenCapture") && granted });
      const globals = { $, ObjC: { import: () => {}, bindFunction }, argv: args.slice(3) };
      return succeeded(`${runInNewContext(`${source}; run(argv)`, globals)}\n`);
    };
    const shoot = async () => (await world.run("screenshot", { app: "Desk" })).status;
    expect(await shoot()).toBe("refused");
    granted = true;
    expect([await shoot(), await shoot()]).toEqual(["ok", "ok"]);
    expect(mac.runs.filter(({ tool }) => tool === "osascript")).toHaveLength(2);
    granted = false;
    expect((await within((call) => mac.driver.diagnose(call)))[1]).toMatchObject({ status: "failed" });
  });

  test("one that an update cost is detected, and repair resets it; one that was switched off is not reset", async () => {
    const { mac } = world;
    mac.launch({ name: "Dock", id: "com.apple.dock", build: empty });
    mac.set("lines", []);
    const diagnose = () => within((call) => mac.driver.diagnose(call));
    const repair = () => within(async (call) => mac.driver.repair?.("Accessibility", call));
    expect((await diagnose()).filter(({ status }) => status !== "ok")).toEqual([]);
    mac.set("trusted", false);
    await repair();
    mac.rebuildHelper("second");
    expect((await diagnose())[0]).toMatchObject({
      status: "failed",
      detail: expect.stringContaining("when it was updated"),
    });
    await repair();
    const page = ["open", "x-apple.systempreferences:com.apple.preference.security?Privacy_Accessibility"];
    const runs = mac.runs
      .filter(({ tool }) => tool === "open" || tool === "tccutil")
      .map(({ tool, args }) => [tool, ...args]);
    expect(runs).toEqual([page, ["tccutil", "reset", "Accessibility", "dev.deskhand.helper"], page]);
  });
});

describe("capture", () => {
  const LEFT = { x: -1920, y: -200, width: 1920, height: 1080, scale: 1 };

  test("a window is captured by its id, at the scale of its own display", async () => {
    const { mac } = world;
    mac.displays.push(LEFT, { ...LEFT, mirrors: 2 });
    const form = mac.launch(FORM);
    expect((await within((call) => mac.driver.displays(call))).map(({ scale }) => scale)).toEqual([2, 1]);
    const capture = async () => {
      const [shown] = await world.windows(form);
      const { pixels, area } = await within((call) => mac.driver.capture(shown, call));
      return [(await sharp(pixels.data).metadata()).width, area];
    };
    const whole = { x: 0, y: 0, width: 600, height: 500 };
    expect(await capture()).toEqual([1200, whole]);
    expect(mac.runs[0].args.slice(0, -1)).toEqual(["-x", "-t", "png", "-o", `-l${form.windows[0].id}`]);
    expect(existsSync(mac.runs[0].args.at(-1) as string)).toBe(false);
    form.windows[0].set({ frame: [-1500, 0, 600, 500] });
    expect(await capture()).toEqual([600, whole]);

    form.windows[0].set({ AXCapturedAlone: { x: -1500, y: 0, width: 120, height: 90 } });
    await expect(capture()).rejects.toThrow("does not fit");
    // What the picture takes in may be a parent window, which lies behind.
    form.windows[0].set({ AXCapturedAlone: undefined, AXCaptured: { x: -1550, y: 0, width: 700, height: 500 } });
    expect(await capture()).toEqual([600, whole]);
    mac.overlays = [{ pid: form.pid, layer: 0, bounds: { x: -1550, y: 28, width: 700, height: 200 } }];
    mac.publish();
    expect(await capture()).toEqual([700, { x: -50, y: 0, width: 700, height: 500 }]);
  });

  test("a region is cut to the displays", async () => {
    const { mac } = world;
    mac.displays.push(LEFT);
    mac.publish();
    const region = (x: number) =>
      within((call) => mac.driver.captureArea({ x, y: -250, width: 200, height: 100 }, call));
    expect((await region(-2000)).area).toEqual({ x: -1920, y: -200, width: 120, height: 50 });
    expect(mac.runs[0].args).toContain("-R-1920,-200,120,50");
    await expect(region(5000)).rejects.toMatchObject({ code: "bad-arguments" });
  });

  test("surfaces are known without asking any app, also a window that fills a display", async () => {
    const { mac } = world;
    const vault = mac.launch({ name: "Vault", build: () => [window("Vault", [10, 10, 300, 300], [])] });
    const dock = mac.launch({ name: "Dock", id: "com.apple.dock", policy: 1, build: empty });
    const all = { x: 0, y: 0, width: 1440, height: 900 };
    mac.overlays = [
      { pid: dock.pid, layer: 20, bounds: all },
      { pid: vault.pid, layer: 1000, bounds: all },
    ];
    mac.publish();
    const before = mac.count("messages");
    expect((await within((call) => mac.driver.surfaces(call))).map(({ app }) => app?.name)).toEqual([
      "Vault",
      "Desk",
      "Vault",
    ]);
    expect(mac.count("messages")).toBe(before);
  });

  test("Vision's boxes are turned into pixels from the top left", async () => {
    const png = await sharp({ create: { width: 400, height: 200, channels: 3, background: "#fff" } })
      .png()
      .toBuffer();
    const recognize = () => within(async (call) => world.mac.driver.recognize?.(png, call));
    await expect(recognize()).rejects.toThrow("The image could not be read.");
    world.mac.set("lines", [{ string: "Total 你好", confidence: 0.5, x: 0.25, y: 0.75, width: 0.5, height: 0.125 }]);
    expect(await recognize()).toEqual([
      { text: "Total 你好", confidence: 0.5, bounds: { x: 100, y: 25, width: 200, height: 25 } },
    ]);
  });
});

test("the clipboard is written and read, but a password in it is not", async () => {
  const { mac } = world;
  expect((await world.run("clipboard", { text: "{\\rtf1 Grüße 🙂}" })).status).toBe("verified");
  mac.set("pasteboard", { NSPasteboardTypeString: "hunter2", "org.nspasteboard.ConcealedType": "" });
  await expect(within((call) => mac.driver.readClipboard(call))).rejects.toMatchObject({ code: "denied" });
});

test("a tool gets its arguments as they are, a closed input and a bare environment, and ends with its call", async () => {
  const run = (script: string, args: string[], ms?: number) =>
    within((call) => runTool("/bin/sh", ["-c", script, "sh", ...args], call.signal, "in "), ms);
  expect(await run('cat; printf %s "$1" "$VITEST"; echo no >&2; exit 3', ["$(echo c) 🙂"])).toEqual({
    ok: false,
    stdout: "in $(echo c) 🙂",
    stderr: "no\n",
  });
  await expect(run("exec sleep 60", [], 50)).rejects.toMatchObject({ code: "timeout" });
  await expect(run("exec yes", [])).rejects.toMatchObject({ code: "too-large" });
});
