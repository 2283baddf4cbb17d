import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { createConnection } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { hello } from "../../src/protocol/messages.ts";
import { pidPath, socketPath } from "../../src/shared/home.ts";
import { Peer } from "../../src/shared/peer.ts";
import { isNewer } from "../../src/shared/version.ts";
import { CLI, type Deskhand, startDeskhand } from "../support/agent.ts";
import { startBrowser, startSite } from "../support/browser.ts";

const scratch = mkdtempSync(join(tmpdir(), "deskhand-update-"));
let hand: Deskhand;
let browser: Awaited<ReturnType<typeof startBrowser>>;
let site: Awaited<ReturnType<typeof startSite>>;

/** A copy of the build that calls itself another version. */
function otherBuild(version: string): string {
  const dist = join(scratch, version, "dist");
  const own = JSON.parse(readFileSync(join(CLI, "../build.json"), "utf8"));
  cpSync(dirname(CLI), dist, { recursive: true });
  for (const file of ["deskhand.js", "commands.cjs", "mcp.cjs", "helper.cjs"].map((name) => join(dist, name))) {
    writeFileSync(
      file,
      readFileSync(file, "utf8").replaceAll(
        `version:"${own.version}",id:"${own.id}"`,
        `version:"${version}",id:"${version}"`,
      ),
    );
  }
  return join(dist, "deskhand.js");
}

const builds = { newer: otherBuild("99.0.0"), older: otherBuild("0.0.1") };

beforeAll(async () => {
  [browser, site] = await Promise.all([startBrowser(), startSite()]);
});
beforeEach(async () => {
  hand = await startDeskhand();
});
afterEach(() => hand.stop());
afterAll(async () => {
  await Promise.all([browser.stop(), site.stop()]);
  rmSync(scratch, { recursive: true, force: true });
});

const run = async (cli: string, ...args: string[]) =>
  (await promisify(execFile)(process.execPath, [cli, ...args], { env: hand.env })).stdout;
const helperPid = () => readlinkSync(pidPath(hand.home));
const isServedBy = (cli: string) => readFileSync(`/proc/${helperPid()}/cmdline`, "utf8").includes(dirname(cli));

/** Asks the helper how it stands, as an editor of that build does. */
async function greet(cli: string) {
  const peer = new Peer(createConnection(socketPath(hand.home)));
  const id = basename(join(cli, "../.."));
  const identity = { client: "Editor", session: "editor", role: "user" } as const;
  return peer.request(hello, { ...identity, build: { version: id, id } }).finally(() => peer.close());
}

async function agentOf(cli: string) {
  const client = new Client({ name: "Editor", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [cli, "mcp"], env: hand.env }));
  const list = async () => (await client.callTool({ name: "recipe", arguments: { action: "list" } })).content[0].text;
  return { list, close: () => client.close() };
}

test.each([
  ["an update", builds.older, builds.newer],
  ["a roll-back", builds.newer, builds.older],
])("%s takes over with the approvals and the recipes", async (_name, from, to) => {
  const { app } = browser;
  const tab = await browser.open(site.page(`<button onclick="o.textContent++">Add</button><p id="o">0</p>`));
  await run(from, "deny", "https://kept.example");
  await run(from, "click", app, "Add");
  await run(from, "recipe", "--action", "save", "--name", "add one");
  expect(isServedBy(from)).toBe(true);
  expect(await run(to, "sessions")).toContain("denied: https://kept.example");
  expect(await run(to, "recipe", "--action", "run", "--name", "add one")).toMatch(/^verified/);
  expect([isServedBy(to), await tab.evaluate("o.textContent")]).toEqual([true, "2"]);
});

test("the call under way is finished by the helper that began it", async () => {
  const tab = await browser.open(site.page(`<button onclick="o.textContent = 'Working'">Go</button><p id="o"></p>`));
  const call = run(builds.older, "click", browser.app, "Go", "--expect", "Done", "--timeout", "60000");
  await expect.poll(() => tab.evaluate("o.textContent"), { timeout: 60_000 }).toBe("Working");
  const update = run(builds.newer, "status");
  await expect.poll(async () => (await greet(builds.older)).leaving, { timeout: 60_000 }).toBe(true);
  expect(isServedBy(builds.older)).toBe(true);
  await tab.evaluate("o.textContent = 'Done'");
  expect([await call, await update]).toEqual([expect.stringMatching(/^verified/), expect.stringMatching(/^ok/)]);
  expect(isServedBy(builds.newer)).toBe(true);
});

test("two busy editors on different versions settle on the newer helper at once, and no call fails", async () => {
  const [old, updated] = await Promise.all([agentOf(builds.older), agentOf(builds.newer)]);
  const replies = new Set([await old.list()]);
  let busy = true;
  const pressure = (async () => {
    while (busy) replies.add(await old.list());
  })();
  replies.add(await updated.list());
  const settled = helperPid();
  for (let round = 0; round < 20; round++) replies.add(await updated.list());
  await run(builds.older, "status");
  busy = false;
  await pressure;
  expect([...replies]).toEqual([expect.stringMatching(/^ok/)]);
  expect([helperPid(), isServedBy(builds.newer)]).toEqual([settled, true]);
  await Promise.all([old.close(), updated.close()]);
});

test("stop ends another version's helper, and holds up nobody's next start", async () => {
  await run(builds.older, "status");
  expect(await run(builds.newer, "stop")).toContain("has stopped");
  expect(readdirSync(hand.home)).not.toContain("helper.next");
});

test("versions are in the order of semantic versioning", () => {
  const ordered = ["0.9.0", "0.10.0-alpha", "0.10.0-alpha.2", "0.10.0-alpha.10", "0.10.0-rc.1", "0.10.0+b", "1.0.0"];
  for (const [i, a] of ordered.entries()) for (const [j, b] of ordered.entries()) expect(isNewer(a, b)).toBe(i > j);
});
