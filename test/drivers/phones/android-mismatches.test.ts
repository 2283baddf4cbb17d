/** What Android's own commands do that a first reading of them would not expect, as an agent meets it. */
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sharp from "sharp";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { createAndroidDriver } from "../../../native-helper/drivers/android/index.ts";
import { OPEN, startDeskhand } from "../../support/agent.ts";
import { privateAdb, startAndroid } from "./standin/android.ts";
import { ADB_KEYBOARD, GBOARD } from "./standin/android-system.ts";
import { HOME, SHOP } from "./standin/app.ts";
import { inCall } from "./support.ts";

let adb;
let device;
let deskhand;
const call = (verb: string, args = {}) => deskhand.call(verb, { app: device.id, ...args });
const text = async (verb: string, args = {}) => (await call(verb, args)).text;

beforeAll(async () => {
  adb = await startAndroid();
  device = await adb.attach();
  deskhand = await startDeskhand({ config: { ...OPEN, adbPath: adb.path } });
  await deskhand.approver(() => "session");
});
beforeEach(() => device.reset());
afterAll(async () => {
  await deskhand?.stop();
  await adb.stop();
});

test("a dump of a moving screen is cut short", async () => {
  expect(await text("snapshot")).toMatch(/^ok/);
  device.system.moving = true;
  const started = Date.now();
  expect(await text("snapshot")).toMatch(/^refused.*never stood still/);
  expect(Date.now() - started).toBeLessThan(9_500);
});

test("a debug build with two launcher activities opens its own", async () => {
  Object.assign(device.system, { twoLaunchers: true });
  device.phone.front = HOME;
  expect(await text("open", { url: SHOP })).toMatch(/^verified/);
  expect(device.runs.find(([name]) => name === "am").at(-1)).toBe(`${SHOP}/.Main$Inner`);
});

test("an app is installed on a phone with a work profile", async () => {
  device.system.workProfile = true;
  const path = join(adb.folder, "notes.apk");
  writeFileSync(path, "com.example.notes");
  expect(await text("install", { path })).toMatch(/^verified.*com\.example\.notes/s);
});

test("any script is typed through ADBKeyBoard, and the user's keyboard is put back", async () => {
  const typing = { target: "Name", text: "Zoë 你好 '🙂" };
  expect(await text("type", typing)).toMatch(/^refused.*install ADBKeyBoard/);
  device.system.keyboards.installed.push(ADB_KEYBOARD);
  expect(await text("type", typing)).toMatch(/^verified/);
  expect(device.phone.values.name).toBe(typing.text);
  expect(device.system.keyboards).toMatchObject({ enabled: [GBOARD], current: GBOARD });
});

test("a toast is told of, also one that has gone when the dump ends, and no text is absent beside it", async () => {
  device.system.before.input = () => void Object.assign(device.system, { toastUntil: Number.POSITIVE_INFINITY });
  device.system.before.uiautomator = async () => {
    if (device.system.toastUntil === 0) return;
    const listings = () => device.runs.filter((run) => run.includes("windows")).length;
    const before = listings();
    await expect
      .poll(listings, { timeout: 5_000 })
      .toBeGreaterThan(before)
      .catch(() => {});
    device.system.toastUntil = 0;
  };
  expect(await text("click", { target: "Nothing" })).toMatch(/^unverified.*the app showed a toast/s);
  Object.assign(device.system, { before: {}, toastUntil: Number.POSITIVE_INFINITY });
  expect(await text("check", { target: "Could not save", absent: true })).toMatch(/^refused.*toast/s);
});

test("the reply has the text of the app's toast, and not of another app's", async () => {
  const toast = { toastUntil: Number.POSITIVE_INFINITY, toastText: "Could not save: text=a duration=3" };
  device.system.before.input = () => void Object.assign(device.system, toast);
  const reply = await text("click", { target: "Nothing" });
  expect(reply).toMatch(/^unverified.*showed the toast "Could not save: text=a duration=3"/s);
  expect(reply).not.toContain("Private");
});

test("a row that is scrolled away is not absent", async () => {
  device.phone.page = "orders";
  expect(await text("check", { target: "Order 39", absent: true })).toMatch(/^refused.*unbuilt items/s);
});

test("a notification's banner is black in a picture, and what is under it is not tapped", async () => {
  device.system.banner = true;
  const { image, text: said } = await call("screenshot", { preset: "none" });
  const pixel = async (top: number) => [
    ...(await sharp(image.data).extract({ left: 600, top, width: 1, height: 1 }).removeAlpha().raw().toBuffer()),
  ];
  expect([await pixel(300), await pixel(2000)], said).toEqual([
    [0, 0, 0],
    [0x44, 0x88, 0xcc],
  ]);
  expect(await text("click", { target: "Name" })).toMatch(/^refused \(covered\).*notification/);
  expect(await text("click", { target: "Check" })).toMatch(/^verified/);
});

test("logs has the lines of the app in front, its crash once it has gone, and nothing of another app", async () => {
  const crash = (pid: number, name: string) => ({
    pid,
    priority: "E",
    tag: "AndroidRuntime",
    crash: true,
    text: `FATAL EXCEPTION: main\nProcess: ${name}, PID: ${pid}`,
  });
  device.system.log = [
    { pid: 4100, priority: "I", tag: "Cart", text: "3 items" },
    { pid: 999, priority: "I", tag: "Messages", text: "Private" },
    crash(998, "com.private.diary"),
  ];
  await text("snapshot");
  expect(await text("logs")).toMatch(/^ok(?!.*private).*Cart: 3 items/is);
  device.system.log.push(crash(4100, SHOP));
  device.phone.front = HOME;
  expect(await text("logs")).toMatch(/^ok(?!.*private).*FATAL EXCEPTION.*com\.example\.shop/is);
});

test("typed text and addresses are in none of adb's arguments", async () => {
  expect(await text("type", { target: "Password", text: "hunter2" })).toMatch(/^verified/);
  await text("open", { url: "shop://in?password=hunter3" });
  expect([device.phone.values.password, device.phone.urls]).toEqual(["hunter2", ["shop://in?password=hunter3"]]);
  expect(readFileSync(join(adb.folder, "arguments"), "utf8")).not.toContain("hunter");
});

test("listing apps leaves no server behind, and leaves a running one alone", async () => {
  const folder = mkdtempSync(join(tmpdir(), "adb-"));
  const { path, socket } = privateAdb(folder);
  onTestFinished(() => {
    if (existsSync(socket)) execFileSync(path, ["kill-server"], { stdio: "ignore" });
    rmSync(folder, { recursive: true, force: true });
  });
  const list = () => inCall((own) => createAndroidDriver({ adb: () => path }).apps(own));
  const start = () => execFileSync("/bin/sh", ["-c", '"$0" start-server 2>&1', path], { encoding: "utf8" });
  expect(await list()).toEqual([]);
  expect(start()).toContain("daemon started");
  await list();
  expect(start()).toBe("");
});
