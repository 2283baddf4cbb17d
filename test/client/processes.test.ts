/** What the server prints, and which processes are left when a client goes. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { isAlive } from "../../native-helper/drivers/web/processes.ts";
import { pidPath } from "../../src/shared/home.ts";
import { startForm } from "../stress/stage.ts";
import { CLI, type Deskhand, OPEN, startDeskhand } from "../support/agent.ts";
import { startBrowser, startSite } from "../support/browser.ts";
import { startDesktop } from "../support/desktop.ts";

const HELLO = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "raw", version: "1" } };
const helperOf = ({ home }: Deskhand) => Number(readlinkSync(pidPath(home)));
const requests = (...calls: object[]) =>
  [{ method: "initialize", params: HELLO }, ...calls.map((params) => ({ method: "tools/call", params }))]
    .map((request, id) => `${JSON.stringify({ jsonrpc: "2.0", id, ...request })}\n`)
    .join("");

function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), "deskhand-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 10 }));
  return folder;
}

async function started<T extends { stop(): Promise<unknown> }>(starting: Promise<T>): Promise<T> {
  const thing = await starting;
  onTestFinished(async () => void (await thing.stop()));
  return thing;
}

test("the command in a generated config prints only JSON-RPC, with debugging on and a child that prints", async () => {
  const folder = scratch();
  const [adbPath, ran, file] = ["adb", "ran", "mcp.json"].map((name) => join(folder, name));
  const script = `#!/bin/sh\necho '* daemon started'; echo noise >&2; echo 'List of devices attached'; : > '${ran}'\n`;
  writeFileSync(adbPath, script, { mode: 0o755 });
  const hand = await started(startDeskhand({ env: { HOME: folder }, config: { ...OPEN, adbPath } }));
  await hand.cli("connect", "cursor", "--file", file);
  const { command, args } = JSON.parse(readFileSync(file, "utf8")).mcpServers.deskhand;
  const server = spawn(command, args, { env: { ...hand.env, DEBUG: "*", NODE_DEBUG: "net,child_process" } });
  const lines: string[] = [];
  createInterface(server.stdout).on("line", (line) => lines.push(line));
  server.stderr.resume();
  server.stdin.write(requests({ name: "snapshot", arguments: { app: "android:" } }));
  await expect.poll(() => lines.length).toBeGreaterThan(1);
  server.stdin.end();
  await once(server, "close");
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([0, 1].map((id) => ({ jsonrpc: "2.0", id })));
  expect(readFileSync(ran, "utf8")).toBe("");
});

/** Holds the other end of the server's stdin, as a client does. A shell stays between the two. */
const CLIENT = `const wrapper = require("child_process").spawn("sh", ["-c", '"$0" "$1" mcp; true', process.execPath, process.argv[1]], { stdio: ["pipe", "inherit", "ignore"] });
wrapper.stdin.write(process.argv[2]);`;

test.each(["client", "helper"])("when the %s is killed, no throwaway browser is left", async (victim) => {
  const temporary = scratch();
  const hand = await started(startDeskhand({ env: { TMPDIR: temporary, HOME: scratch() } }));
  const open = { name: "open", arguments: { app: "chromium", profile: "throwaway", timeout: 60_000 } };
  const client = spawn(process.execPath, ["-e", CLIENT, CLI, requests(open)], { env: hand.env });
  onTestFinished(() => void client.kill("SIGKILL"));
  const lines: string[] = [];
  // The server shares this pipe, so it closes only once the server has gone too.
  const serverGone = once(
    createInterface(client.stdout).on("line", (line) => lines.push(line)),
    "close",
  );
  await expect.poll(() => lines[1], { timeout: 60_000 }).toContain("verified");
  const [profile = ""] = readdirSync(temporary).filter((name) => name.startsWith("deskhand-profile-"));
  const browser = Number(/\d+$/.exec(readlinkSync(join(temporary, profile, "SingletonLock")))?.[0]);
  expect(isAlive(browser)).toBe(true);
  if (victim === "helper") process.kill(helperOf(hand), "SIGKILL");
  else {
    client.kill("SIGKILL");
    await serverGone;
  }
  await expect.poll(() => isAlive(browser), { timeout: 30_000 }).toBe(false);
});

test("an app that an agent opened outlives the agent and the helper", async () => {
  const desktop = await started(startDesktop());
  const env = { ...desktop.env, HOME: desktop.env.DESKTOP_DIR };
  const hand = await started(startDeskhand({ env, config: { ...OPEN, idleExitSec: 0.3 } }));
  expect((await hand.call("open", { app: "gnome-calculator", timeout: 60_000 })).status).toBe("verified");
  const { data } = JSON.parse((await hand.cli("apps", "--json")).stdout);
  const { pid } = data.apps.find(({ id }) => /calculator/i.test(id));
  onTestFinished(() => void process.kill(pid, "SIGKILL"));
  const helper = helperOf(hand);
  await hand.client.close();
  await expect.poll(() => isAlive(helper)).toBe(false);
  expect((await hand.cli("check", String(pid), "textbox")).code).toBe(0);
});

test("an unused helper stays for as long as it holds a browser connection that the user consented to", async () => {
  const browser = await started(startBrowser());
  const { webSocketDebuggerUrl } = (await (await fetch(`http://127.0.0.1:${browser.port}/json/version`)).json()) as any;
  // With debugging switched on in its settings, a browser offers a WebSocket and nothing over HTTP.
  const server = createServer((_, response) => response.writeHead(404).end());
  const real = new WebSocket(webSocketDebuggerUrl).on("error", () => {});
  const sockets = new WebSocketServer({ server }).on("connection", (client) => {
    client.on("message", (data) => real.send(String(data)));
    real.on("message", (data) => client.send(String(data)));
  });
  onTestFinished(() => void server.close());
  await Promise.all([once(server.listen(0, "127.0.0.1"), "listening"), once(real, "open")]);
  const hand = await started(startDeskhand({ config: { ...OPEN, idleExitSec: 0.2 } }));
  const app = `cdp:${(server.address() as AddressInfo).port}`;
  expect((await hand.call("apps", { app })).text).toMatch(/^ok.*tab /s);
  const helper = helperOf(hand);
  await hand.client.close();
  await delay(2000);
  expect([isAlive(helper), sockets.clients.size]).toEqual([true, 1]);
  for (const client of sockets.clients) client.terminate();
  await expect.poll(() => isAlive(helper)).toBe(false);
});

test("30 s after calls to an app and a page, the helper and the server have used next to no CPU", async () => {
  const [desktop, browser, site] = await Promise.all([
    started(startDesktop()),
    started(startBrowser()),
    started(startSite()),
  ]);
  const [hand, form] = await Promise.all([started(startDeskhand({ env: desktop.env })), startForm(desktop, "gtk3")]);
  await browser.open(site.page("<title>Form</title><input><button onclick=\"this.after('Added')\">Add</button>"));
  await hand.approver();
  await expect.poll(async () => (await hand.call("check", { app: form.app, target: "Add" })).status).toBe("ok");
  for (const { app } of [form, browser])
    expect((await hand.call("click", { app, target: "Add" })).status).toBe("verified");
  const pids = [helperOf(hand), (hand.client.transport as any).pid];
  /** In hundredths of a second. */
  const used = () =>
    pids
      .flatMap((pid) => readFileSync(`/proc/${pid}/stat`, "utf8").replace(/.*\) /, "").split(" ").slice(11, 13))
      .reduce((sum, ticks) => sum + Number(ticks), 0);
  const before = used();
  await delay(30_000);
  // It includes the one collection of garbage that follows the last call.
  expect(used() - before).toBeLessThan(50);
});
