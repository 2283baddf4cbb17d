/** Each driver with an app for it to work, and a way to ask that app what really happened. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { createAndroidDriver } from "../../native-helper/drivers/android/index.ts";
import type { App, Driver } from "../../native-helper/drivers/driver.ts";
import { createIosDriver } from "../../native-helper/drivers/ios/index.ts";
import { createLinuxDriver } from "../../native-helper/drivers/linux/index.ts";
import { createWebDriver } from "../../native-helper/drivers/web/index.ts";
import { startBrowser, startSite } from "../support/browser.ts";
import { type Desktop, startDesktop } from "../support/desktop.ts";
import { startGnome } from "../support/gnome.ts";
import { PLASMA_5, startKde } from "../support/kde.ts";
import { CURRENT, GTK3 } from "./linux/toolkits.ts";
import { FORM } from "./macos/apps.ts";
import { type FakeApp, StandIn } from "./macos/standin/stand-in.ts";
import { startAndroid } from "./phones/standin/android.ts";
import type { Handset } from "./phones/standin/app.ts";
import { startIos } from "./phones/standin/ios.ts";
import { SIMULATOR } from "./phones/standin/simulator-app.ts";
import { inCall } from "./phones/support.ts";

export interface Subject {
  driver: Driver;
  app: App;
  /** What a call gives as `app`, if that is neither the pid nor the id. */
  address?: string;
  /** Its controls. It also has a one-line field called Name. */
  names: { button: string; disabled: string; password: string; toggle: string };
  /** Something that is scrolled out of view, where the platform reports such things. */
  far?: string;
  /** The driver has CSS. */
  css?: boolean;
  /** Its desktop takes no pictures on a machine without a GPU. */
  withoutPictures?: boolean;
  /** Its toolkit gives a checkbox no action. */
  togglesByPointer?: boolean;
  truth(): Promise<{ presses: number; text: string; checked: boolean }>;
  stop(): Promise<unknown>;
}

const PHONE = { button: "Check", disabled: "Later", password: "Password", toggle: "Accept terms" };
const locate = (driver: Driver, id: string) => inCall((call) => driver.locate(id, call));

function handset(phone: Handset): Subject["truth"] {
  return async () => ({
    presses: phone.events.filter((event) => event === "check").length,
    text: phone.values.name,
    checked: phone.terms,
  });
}

function macApp(app: FakeApp, names: Subject["names"]): Subject["truth"] {
  return async () => ({
    presses: app.presses(names.button),
    text: app.find("Name").value,
    checked: app.find(names.toggle).value === 1,
  });
}

async function android(button = PHONE.button): Promise<Subject> {
  const adb = await startAndroid();
  const { id, phone } = await adb.attach();
  phone.checkLabel = button;
  const driver = createAndroidDriver({ adb: () => adb.path });
  return { driver, app: await locate(driver, id), names: { ...PHONE, button }, truth: handset(phone), stop: adb.stop };
}

async function ios(tool: "idb" | "axe", button = PHONE.button): Promise<Subject> {
  const { id, phone, stop } = await startIos(tool);
  phone.checkLabel = button;
  const driver = createIosDriver(undefined);
  return {
    driver,
    app: await locate(driver, id),
    names: { ...PHONE, button },
    truth: handset(phone),
    stop: async () => stop(),
  };
}

async function simulatorWindow(button = PHONE.button): Promise<Subject> {
  const [device, mac] = [await startIos(), new StandIn()];
  const simulator = mac.launch(SIMULATOR);
  simulator.find(PHONE.button).set({ AXTitle: button });
  const truth = macApp(simulator, { ...PHONE, button });
  const driver = createIosDriver(mac.driver);
  const stop = () => Promise.all([device.stop(), mac.close()]);
  return { driver, app: await locate(driver, device.id), names: { ...PHONE, button }, truth, stop };
}

async function macos(button = "Count"): Promise<Subject> {
  const mac = new StandIn();
  const form = mac.launch(FORM);
  form.find("Count").set({ AXTitle: button });
  const names = { button, disabled: "Locked", password: "Password", toggle: "Subscribe" };
  const app = await inCall((call) => mac.driver.identify(form.pid, call));
  return { driver: mac.driver, app, names, far: "Order 150", truth: macApp(form, names), stop: () => mac.close() };
}

async function linux(button = "Add", start: () => Promise<Desktop> = startDesktop, toolkit = GTK3): Promise<Subject> {
  const desktop = await start();
  for (const [name, value] of Object.entries(desktop.env)) vi.stubEnv(name, value);
  const log = join(desktop.env.DESKTOP_DIR, "events.log");
  writeFileSync(log, "");
  const script = join(import.meta.dirname, `../fixtures/linux/${toolkit.form}.py`);
  const { pid } = desktop.launch(toolkit.python, ["-B", script, "--log", log, "--button", button]);
  const values = (name: string) =>
    readFileSync(log, "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .flatMap(({ event, value }) => (event === name ? [value] : []));
  await vi.waitUntil(() => values("ready").length > 0, { timeout: 60_000 });
  const driver = createLinuxDriver();
  return {
    driver,
    app: await inCall((call) => driver.identify(pid, call)),
    names: { button, disabled: "Off", password: "Secret", toggle: "Agree" },
    far: "Far",
    togglesByPointer: toolkit.form === "gtk4",
    truth: async () => ({
      presses: values(button).length,
      text: values("Name").at(-1) ?? "",
      checked: values("Agree").at(-1) ?? false,
    }),
    async stop() {
      vi.unstubAllEnvs();
      await desktop.stop();
    },
  };
}

async function web(button = PHONE.button): Promise<Subject> {
  const [browser, site] = await Promise.all([startBrowser(), startSite()]);
  const { targetInfos } = await browser.send("Target.getTargets");
  const tab = await browser.attach(targetInfos.find(({ type }) => type === "page").targetId);
  await tab.goto(
    site.page(`<title>Form</title><script>presses = 0</script><p id=said>Ready</p>
      <button onclick="said.textContent = 'Pressed ' + ++presses">${button}</button><button disabled>Later</button>
      <label>Name <input id=field></label><label>Password <input type=password></label>
      <label><input id=terms type=checkbox> Accept terms</label>
      <p style="margin-top: 5000px"><a href="#">Far</a>`),
  );
  const driver = createWebDriver(createLinuxDriver());
  return {
    driver,
    app: await locate(driver, browser.app),
    names: { ...PHONE, button },
    address: browser.app,
    far: "Far",
    css: true,
    truth: () => tab.evaluate("({ presses, text: field.value, checked: terms.checked })"),
    stop: () => Promise.all([browser.stop(), site.stop()]),
  };
}

const ON_LINUX = {
  Linux: linux,
  "Linux (GNOME on Wayland)": (button) => linux(button, startGnome),
  "Linux (KDE on Wayland)": async (button) => ({ ...(await linux(button, startKde)), withoutPictures: !PLASMA_5 }),
  "Web (Chromium)": web,
};

/** Each takes another label for its button, whose presses it counts. */
export const SUBJECTS: Record<string, (button?: string) => Promise<Subject>> = {
  "Android (stand-in device)": android,
  "iOS (stand-in idb)": (button) => ios("idb", button),
  "iOS (stand-in AXe)": (button) => ios("axe", button),
  "iOS (stand-in Simulator window)": simulatorWindow,
  "macOS (stand-in library)": macos,
  ...(process.platform === "linux" && ON_LINUX),
};

/** The Linux driver again on the toolkits of today's desktops. */
export const ON_CURRENT_TOOLKITS: typeof SUBJECTS = Object.fromEntries(
  CURRENT.map((toolkit) => [`Linux (${toolkit.name})`, (button?: string) => linux(button, startDesktop, toolkit)]),
);
