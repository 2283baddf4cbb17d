/** Finding a browser, staying connected to it, and starting one. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { type Call, withCall } from "../../../native-helper/call.ts";
import type { App } from "../../../native-helper/drivers/driver.ts";
import { createWebDriver } from "../../../native-helper/drivers/web/index.ts";
import { isAlive } from "../../../native-helper/drivers/web/processes.ts";
import { OPEN, startDeskhand } from "../../support/agent.ts";
import { CHROMIUM_FLAGS, type Site, startBrowser, startSite, type TestBrowser } from "../../support/browser.ts";

let browser: TestBrowser;
let site: Site;
beforeAll(async () => {
  [browser, site] = await Promise.all([startBrowser(), startSite()]);
  await browser.open(site.page("<title>Inbox</title><button>Reply</button>"));
});
afterAll(() => Promise.all([browser.stop(), site.stop()]));

const calling = <T>(work: (call: Call) => Promise<T>) => withCall(50_000, work);
const appOf = (id: string, pid?: number, signer = ""): App => ({
  id,
  name: id,
  aliases: [],
  signer,
  pid,
  running: !!pid,
  traits: [],
});

function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), "deskhand-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 10 }));
  return folder;
}

async function deskhandWith(options: Parameters<typeof startDeskhand>[0] = {}) {
  const deskhand = await startDeskhand(options);
  onTestFinished(() => deskhand.stop());
  return deskhand;
}

function driverFor(id: string) {
  const driver = createWebDriver({ identify: async (pid) => appOf(id, pid) });
  onTestFinished(() => driver.dispose());
  return driver;
}

/**
 * The real browser as it is when debugging was switched on in its settings: a WebSocket that the user must allow,
 * and no HTTP endpoints. This process listens, so it plays the browser's part.
 */
async function consentingBrowser(allows = true) {
  const { webSocketDebuggerUrl } = (await (await fetch(`http://127.0.0.1:${browser.port}/json/version`)).json()) as any;
  const server = createServer((_, response) => response.writeHead(404).end());
  const state = { prompts: 0, port: 0, drop: () => sockets.clients.forEach((client) => void client.terminate()) };
  const sockets = new WebSocketServer({ server, verifyClient: () => ++state.prompts > 0 && allows });
  sockets.on("connection", (client) => {
    const real = new WebSocket(webSocketDebuggerUrl);
    const opened = once(real, "open");
    client.on("message", (data) => opened.then(() => real.send(String(data)))).on("close", () => real.terminate());
    real.on("message", (data) => client.send(String(data))).on("error", () => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    state.drop();
    server.close();
    vi.unstubAllEnvs();
  });
  state.port = (server.address() as AddressInfo).port;
  const config = scratch();
  mkdirSync(join(config, "google-chrome"));
  writeFileSync(join(config, "google-chrome/DevToolsActivePort"), `${state.port}\n/devtools/browser/abc`);
  vi.stubEnv("XDG_CONFIG_HOME", config);
  return state;
}

test("finds the user's browser by its port file, prompts once, and reconnects after a dropped socket", async () => {
  const remote = await consentingBrowser();
  const [driver, app] = [driverFor("google-chrome"), appOf("google-chrome", process.pid)];
  const read = () =>
    calling(async (call) =>
      driver.read((await driver.windows(app, call))[0] as any, { scope: "view", limit: 99 }, call),
    );
  expect((await Promise.all([read(), read(), read()])).map(({ name }) => name)).toEqual(["Inbox", "Inbox", "Inbox"]);
  expect([remote.prompts, driver.mustStay?.(), driver.advice?.(app)]).toEqual([1, true, undefined]);
  remote.drop();
  await expect.poll(() => driver.mustStay?.()).toBe(false);
  expect((await read()).name).toBe("Inbox");
  expect(remote.prompts).toBe(2);
});

test("leaves a browser whose user said no to accessibility, and does not ask again", async () => {
  const remote = await consentingBrowser(false);
  const [driver, app] = [driverFor("google-chrome"), appOf("google-chrome", process.pid)];
  for (const _ of [1, 2]) expect(await calling((call) => driver.windows(app, call))).toEqual([]);
  expect(remote.prompts).toBe(1);
  expect(driver.advice?.(app)).toContain("chrome://inspect/#remote-debugging");
});

test("does not connect to a port that a stale file names and another process now holds", async () => {
  const remote = await consentingBrowser();
  expect(
    await calling((call) => driverFor("google-chrome").windows(appOf("google-chrome", process.ppid), call)),
  ).toEqual([]);
  expect(remote.prompts).toBe(0);
});

test("attaches by cdp:<port> where there is no /json/version", async () => {
  const { port } = await consentingBrowser();
  const driver = driverFor("google-chrome");
  const windows = await calling(async (call) =>
    driver.windows((await driver.locate(`cdp:${port}`, call)) as App, call),
  );
  expect(windows.map(({ title }) => title)).toContain("Inbox");
});

test("gates a port as the app that owns it, and finds the same browser by its pid", async () => {
  const deskhand = await deskhandWith();
  expect((await deskhand.call("snapshot", { app: String(browser.pid) })).text).toContain('button "Reply"');
  deskhand.configure({ ...OPEN, denyApps: ["chromium"] });
  const { status, text } = await deskhand.call("snapshot", { app: browser.app });
  expect(status).toBe("refused");
  expect(text).not.toContain("Reply");
});

test("refuses what is not a port, and explains a port that nobody listens on", async () => {
  const driver = driverFor("chromium");
  for (const name of ["cdp:", "cdp:70000", "cdp:host:9222", "cdp:-1"]) {
    await expect(calling((call) => driver.locate(name, call))).rejects.toMatchObject({ code: "bad-arguments" });
  }
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  await expect(calling((call) => driver.locate(`cdp:${port}`, call))).rejects.toMatchObject({
    code: "no-app",
    next: expect.stringContaining("--user-data-dir"),
  });
});

test("starts a throwaway profile, and removes it and its browser when the client goes", async () => {
  const temporary = scratch();
  const deskhand = await deskhandWith({ env: { TMPDIR: temporary, HOME: scratch() } });
  const profiles = () => readdirSync(temporary).filter((name) => name.startsWith("deskhand-profile-"));
  const url = site.page(`<button onclick="this.after('Started')">Start</button>`);
  expect((await deskhand.call("open", { app: "chromium", profile: "throwaway", url })).text).toMatch(
    /^verified[\s\S]*button "Start"/,
  );
  expect((await deskhand.call("click", { app: "chromium", target: "Start" })).text).toMatch(/^verified[\s\S]*Started/);
  const pid = Number(
    readlinkSync(join(temporary, profiles()[0] as string, "SingletonLock"))
      .split("-")
      .at(-1),
  );
  expect(isAlive(pid)).toBe(true);
  await deskhand.client.close();
  await expect.poll(() => [isAlive(pid), profiles()], { timeout: 30_000 }).toEqual([false, []]);
});

test("keeps a throwaway browser that a shell opened when an agent goes", async () => {
  const deskhand = await deskhandWith({ env: { TMPDIR: scratch(), HOME: scratch() } });
  const url = site.page("<button>Start</button>");
  expect((await deskhand.cli("open", "chromium", url, "--profile", "throwaway")).code).toBe(0);
  await deskhand.call("apps");
  await deskhand.client.close();
  await expect.poll(async () => (await deskhand.cli("sessions")).stdout).not.toContain("Test agent");
  expect((await deskhand.cli("check", "chromium", "Start")).code).toBe(0);
});

test("relaunches an Electron app with a port, keeps its arguments, and lets it outlive the helper", async () => {
  // Chromium stands in for the app: it takes the same switches, and shows several windows.
  const executable = readlinkSync(`/proc/${browser.pid}/exe`);
  const profile = scratch();
  const args = [...CHROMIUM_FLAGS, "--headless", `--user-data-dir=${profile}`];
  const first = spawn(executable, args, { stdio: "ignore" });
  onTestFinished(() => void first.kill());
  await expect.poll(() => existsSync(join(profile, "Default"))).toBe(true);
  const driver = driverFor("slack");
  const app = appOf("slack", first.pid, executable);
  expect(await calling((call) => driver.windows(app, call))).toEqual([]);
  await expect(
    calling((call) => driver.open(appOf("notes", first.pid, executable), { profile: "debug" }, call)),
  ).rejects.toMatchObject({ code: "unsupported" });

  const opened = await calling((call) => driver.open(app, { profile: "debug" }, call));
  const pid = opened?.app.pid as number;
  onTestFinished(async () => {
    process.kill(pid);
    await vi.waitUntil(() => !isAlive(pid), 15_000);
  });
  expect([isAlive(first.pid as number), pid === first.pid]).toEqual([false, false]);
  await driver.dispose();
  const windows = await calling((call) => driverFor("slack").windows(appOf("slack", pid), call));
  expect(windows.map(({ id }) => id)).toContain(opened?.window);
});
