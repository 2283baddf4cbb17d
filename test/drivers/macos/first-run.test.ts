/** A new user's first minutes: the extension's helper, two permissions, an editor in full screen, and an update. */
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { MAC_HELPER } from "../../../src/protocol/macos.ts";
import { OPEN } from "../../support/agent.ts";
import { FORM } from "./apps.ts";
import { useStandIn, within } from "./engine.ts";
import { button, el, field, label, menuBar, window } from "./standin/element.ts";
import { type AppSpec, succeeded } from "./standin/stand-in.ts";

const BUNDLE = `/Users/ann/Library/Application Support/Deskhand/helper/${MAC_HELPER.bundle}`;
const { execPath } = process;
beforeEach(() => {
  process.execPath = `${BUNDLE}/${MAC_HELPER.executable}`;
});
afterEach(() => {
  process.execPath = execPath;
});
const world = useStandIn();
const text = async (verb: string, args: object) => (await world.run(verb, { app: "Form", ...args })).text;
const tools = () => world.mac.runs.map(({ tool }) => tool);

describe("permissions", () => {
  const repair = () => within(async (call) => world.mac.driver.repair?.("Screen Recording", call));

  test("the advice names the palette and the helper's path, and no command that the user lacks", async () => {
    world.mac.set("recording", false);
    const refusal = await text("screenshot", { app: "Desk" });
    const { fix } = (await within((call) => world.mac.driver.diagnose(call)))[1];
    expect(refusal).toMatch(/Check Permissions.*Restart Helper/);
    expect([fix, await repair()]).toEqual([expect.stringContaining(BUNDLE), expect.stringContaining(BUNDLE)]);
    expect(refusal + fix).not.toContain("`deskhand");
  });

  test("one that an earlier build was given and never used is cleared, once, so that macOS asks again", async () => {
    const { mac } = world;
    mac.set("recording", false);
    mac.staleEntries.add("Screen Recording");
    await repair();
    expect(mac.prompts).toEqual(["Screen Recording"]);
    await repair();
    expect(tools().filter((tool) => tool === "tccutil")).toHaveLength(1);
    mac.rebuildHelper("second");
    mac.staleEntries.add("Screen Recording");
    await repair();
    expect(mac.staleEntries.size).toBe(0);
  });

  test("a mistyped target raises no prompt for Screen Recording, and a screenshot does", async () => {
    world.mac.launch(FORM);
    world.mac.set("recording", false);
    expect(await text("click", { target: "Cuont" })).toMatch(/^refused \(not-found\)/);
    expect(world.mac.prompts).toEqual([]);
    expect(await text("screenshot", { format: "png" })).toMatch(/^refused \(permission\)/);
    expect(world.mac.prompts).toEqual(["Screen Recording"]);
  });
});

describe("an app that starts with no window", () => {
  const windowless: AppSpec = { name: "Form", build: () => [menuBar({ File: [] })] };

  test("is opened a second time, which brings it", async () => {
    const sums = () => window("Sums", [0, 30, 300, 300], [button("Equals", [0, 40, 80, 24])]);
    world.mac.install({ ...windowless, reopened: (app) => app.root.add(sums(), 0) });
    expect(await text("open", {})).toMatch(/^verified[\s\S]*Equals/);
    expect([world.mac.front, world.mac.running[1].windows.length]).toEqual([world.desk, 1]);
  });

  test("is not verified by its menu bar", async () => {
    world.mac.install(windowless);
    expect(await text("open", {})).toMatch(/^unverified \(no-window\)/);
    expect(tools()).toEqual(["open", "open"]);
  });
});

test.each([false, true])("from full screen, an app is said to be on another Space (SwiftUI: %s)", async (swiftUI) => {
  const { mac } = world;
  mac.fullScreen = world.desk;
  mac.install({ ...FORM, swiftUI });
  expect(await text("open", {})).toMatch(/^unverified.*another Space.*raised/);
  expect(await text("click", { target: "Count" })).toMatch(/^refused.*another Space.*action raise/);
  expect([mac.front, tools()]).toEqual([world.desk, ["open"]]);
  expect(await text("window", { action: "raise" })).toMatch(/^verified/);
  expect(await text("click", { target: "Count" })).toMatch(/^verified[\s\S]*Counted 1/);
});

test("an app that runs from Documents holds up no other, and is read only when it is asked for", async () => {
  const { mac } = world;
  mac.launch(FORM);
  mac.launch({
    ...FORM,
    name: "Build",
    inDocuments: true,
    info: { CFBundleURLTypes: [{ CFBundleURLSchemes: ["x-man-page"] }] },
  });
  try {
    expect(await text("apps", { app: undefined })).toContain("Build");
    expect(await text("screenshot", { app: undefined })).toMatch(/^ok/);
    expect(await text("click", { target: "Count" })).toMatch(/^verified/);
    expect(mac.prompts).toEqual([]);
    expect(await text("snapshot", { app: "Build", timeout: 1500 })).toMatch(/^refused \(timeout\).*folder/);
    expect(await text("click", { target: "Count" })).toMatch(/^verified/);
  } finally {
    mac.documentsAllowed = true;
  }
  // Only its files tell that it is a terminal, which `*` does not allow.
  expect(await text("snapshot", { app: "Build" })).toMatch(/^refused \((denied|not-approved)\)/);
});

test("an app in Documents that a command starts is judged by its files too", async () => {
  const { mac } = world;
  mac.documentsAllowed = true;
  writeFileSync(join(mac.home, "config.json"), JSON.stringify({ ...OPEN, allowCommands: ["sleep"] }));
  const info = { CFBundleURLTypes: [{ CFBundleURLSchemes: ["x-man-page"] }] };
  const command = ["sleep", `8.${process.pid}`];
  const opening = text("open", { app: "Build", command });
  await expect.poll(() => String(execFileSync("ps", ["-A", "-o", "args="]))).toContain(command.join(" "));
  mac.launch({ ...FORM, name: "Build", inDocuments: true, info });
  expect(await opening).toMatch(/withheld/);
});

test("an Open panel is given a path through its Go to Folder sheet", async () => {
  const { mac } = world;
  const path = import.meta.filename;
  let chosen: string | undefined;
  let folder: string | undefined;
  const accept = button("Open", [300, 250, 80, 24], (self) => {
    chosen = folder;
    self.window?.remove();
  });
  const where = label("Home", [10, 40, 200, 20]);
  const panel = window("Open", [100, 100, 500, 300], [where, accept], {
    AXIdentifier: "open-panel",
    AXSubrole: "AXDialog",
  });
  const goTo = () => {
    const submit = (self) => {
      folder = self.value;
      self.parent.remove();
      where.set({ AXValue: "There" });
    };
    return el("AXSheet", { frame: [50, 28, 400, 80] }, [field("", [60, 40, 300, 22], { on: { submit } })]);
  };
  mac.launch({
    name: "Form",
    build: () => [panel],
    key: (event) => event[9] === 5 && event.flags && panel.add(goTo()),
  });
  expect(await text("set", { target: "dialog", value: path, foreground: true })).toMatch(/^verified: chose/);
  expect(chosen).toBe(path);
});

test("real keys arrive, and the front is given back, while AppKit's idea of the front app is frozen", async () => {
  const { mac } = world;
  const form = mac.launch(FORM);
  mac.frozenFront = mac.launch({ name: "Stale", build: () => [] });
  mac.publish();
  expect(await text("type", { target: "Name", text: "Ann", mode: "keys", foreground: true })).toMatch(/^verified/);
  expect([form.find("Name").value, mac.front]).toEqual(["Ann", world.desk]);
});

test("Vision's slow first request does not count against the call's time", async () => {
  const blank = { width: 40, height: 20, channels: 3, background: "#fff" } as const;
  const png = await sharp({ create: blank }).png().toBuffer();
  world.mac.set("lines", []);
  world.mac.set("vision loads ms", 1500);
  expect(await within(async (call) => world.mac.driver.recognize?.(png, call), 1000)).toEqual([]);
});

test("the Apple menu is withheld in any language", async () => {
  const form = world.mac.launch(FORM);
  form.find("Apple").set({ AXTitle: "Pomme" });
  expect(await text("click", { target: "menu:Pomme > Shut Down" })).toMatch(/^refused \(not-found\)/);
});

test("a browser that has not checked in as an app is told by its executable", async () => {
  const bundle = world.mac.install({ ...FORM, name: "Chromium" });
  world.mac.tools.ps = () => succeeded(`${bundle}/Contents/MacOS/Chromium\n`);
  const app = await within((call) => world.mac.driver.identify(4321, call));
  expect(app).toMatchObject({ id: "com.example.Chromium", signer: "TEAM123456", pid: 4321 });
});
