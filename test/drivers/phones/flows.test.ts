/** A mobile developer's day, through MCP, on each kind of stand-in device. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { OPEN, startDeskhand } from "../../support/agent.ts";
import { startAndroid } from "./standin/android.ts";
import { HOME, SHOP } from "./standin/app.ts";
import { startIos } from "./standin/ios.ts";

const PASSWORD = "c0rrect h%sorse";

async function android() {
  const adb = await startAndroid();
  const device = await adb.attach({ emulator: true });
  const build = join(adb.folder, "my shop.apk");
  writeFileSync(build, SHOP);
  return { device, build, config: { adbPath: adb.path }, stop: adb.stop, pixels: 3 };
}

async function ios(tool: "idb" | "axe") {
  const device = await startIos(tool);
  const build = join(device.folder, "My Shop.app");
  mkdirSync(build);
  writeFileSync(join(build, "Info.plist"), SHOP);
  return { device, build, config: {}, stop: device.stop, pixels: 1 };
}

describe.each([
  ["Android", android],
  ["iOS with idb", () => ios("idb")],
  ["iOS with AXe", () => ios("axe")],
])("%s", (_, start) => {
  let rig;
  let deskhand;
  let phone;
  const call = (verb: string, args = {}) => deskhand.call(verb, { app: rig.device.id, ...args });
  const text = async (verb: string, args = {}) => (await call(verb, args)).text;

  beforeAll(async () => {
    rig = await start();
    phone = rig.device.phone;
    deskhand = await startDeskhand({ config: { ...OPEN, ...rig.config } });
    await deskhand.approver(() => "session");
  });
  beforeEach(() => rig.device.reset());
  afterAll(async () => {
    await deskhand?.stop();
    await rig?.stop();
  });

  test("text that equals an empty field's placeholder is typed all the same", async () => {
    rig.device.system.sdk = 30;
    const reply = await call("type", { target: "Name", text: "Name" });
    expect([reply.status, phone.values.name], reply.text).toEqual(["verified", "Name"]);
  });

  test("installs a build, signs up and checks the result", async () => {
    phone.installed.clear();
    phone.front = HOME;
    const replies = [
      await deskhand.call("apps"),
      await call("install", { path: rig.build }),
      await call("open", { url: SHOP }),
      await call("type", { target: "Name", text: "Ann O'Neil" }),
      await call("type", { target: "Email", text: "ann@old.example" }),
      await call("type", { target: "Email", text: "ann+1@example" }),
      await call("type", { target: "Email", text: ".com", mode: "append" }),
      await call("type", { target: "Password", text: PASSWORD }),
      await call("set", { target: "Accept terms", value: true }),
      await call("snapshot"),
      await call("click", { target: "Create account", expect: { target: "Welcome, Ann O'Neil" } }),
      await call("check", { target: "Order 1" }),
    ];
    const all = replies.map((reply) => reply.text).join("\n");
    expect(replies.map((reply) => reply.status).join(" "), all).toBe(`ok ${"verified ".repeat(8)}ok verified ok`);
    expect(replies[0].text).toContain(rig.device.id);
    expect(replies[9].text).toMatch(/textbox "Email".* = "ann\+1@example.com"/);
    expect(phone.accounts).toEqual([{ name: "Ann O'Neil", email: "ann+1@example.com", password: PASSWORD, code: "" }]);
    expect(all).not.toMatch(/c0rrect|•/);
  });

  test("tells no effect, text cut short and a disabled button from success", async () => {
    expect(await text("click", { target: "Nothing" })).toMatch(/^unverified \(no-effect\)/);
    expect(await text("type", { target: "Code", text: "123456", submit: true })).toMatch(/^failed.*"1234"/);
    expect(await text("click", { target: "Later" })).toMatch(/^refused \(disabled\)/);
    expect(await text("type", { target: "Password", text: "שלום", submit: true })).toMatch(/^refused.*ASCII/);
    expect(phone.events).toEqual(["nothing"]);
    expect(phone.focus).toBe("code");
  });

  test("does not take a counter that runs by itself for an effect", async () => {
    let reads = 0;
    const count = () => {
      phone.status = `Downloaded ${++reads} MB`;
    };
    rig.device.system.before = { uiautomator: count, idb: count, axe: count };
    expect(await text("click", { target: "Nothing" })).toMatch(/^unverified/);
  });

  test("submits with enter, scrolls, and never taps another row for a ref", async () => {
    phone.terms = true;
    const signedUp = await text("type", { target: "Name", text: "Bo", submit: true });
    expect(signedUp).toMatch(/^verified/);
    const [, ref] = /"Order 2".*? (e\d+)/.exec(await text("snapshot")) ?? [];
    expect(await text("scroll", { direction: "down" })).toMatch(/^verified.*"Order 1[4-9]"/s);
    await call("click", { target: ref });
    expect(phone.events.filter((event) => /^open (?!Order 2$)/.test(event))).toEqual([]);
    expect(phone.accounts).toHaveLength(1);
  });

  test("takes a screenshot at each preset, and taps a pixel of a scaled one", async () => {
    const full = await call("screenshot", { preset: "none" });
    expect(await sharp(full.image.data).metadata()).toMatchObject({ format: "png", width: 1200, height: 2400 });
    for (const preset of ["low", "medium", "high"]) expect((await call("screenshot", { preset })).image).toBeDefined();
    const [id] = /\bs\d+\b/.exec(await text("screenshot", { maxWidth: 200 })) ?? [];
    expect(await text("click", { target: `${id}@100,185` })).toMatch(/^verified/);
    expect(phone.events).toEqual(["check"]);
  });

  test("presses long, swipes for a duration, follows a link and goes home", async () => {
    const at = (x: number, y: number) => `@${x * rig.pixels},${y * rig.pixels}`;
    await call("click", { target: "Check", duration: 800 });
    await call("drag", { target: at(200, 700), to: at(200, 520), duration: 1500 });
    expect(await text("press", { keys: "home" })).toMatch(/^verified/);
    expect(await text("open", { url: "shop://orders?a=1&b='2'" })).toMatch(/^verified.*Create account/s);
    expect(phone.events).toEqual(["hold Check", "swipe 1500", "key home"]);
    expect(phone.urls).toEqual(["shop://orders?a=1&b='2'"]);
  });

  test("replaces an installed app only when asked to", async () => {
    expect(await text("install", { path: rig.build })).toMatch(/^(refused|failed).*already installed/s);
    expect(phone.installed.get(SHOP)).toBe(1);
    expect(await text("install", { path: rig.build, replace: true })).toMatch(/^verified/);
    expect(phone.installed.get(SHOP)).toBe(2);
  });

  test("shuts down", async () => {
    expect(await text("window", { action: "quit" })).toMatch(/^verified/);
    expect(await text("snapshot")).toMatch(/^refused/);
  });
});
