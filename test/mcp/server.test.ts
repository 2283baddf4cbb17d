import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { afterAll, beforeAll, expect, test } from "vitest";
import { LIMITS } from "../../src/protocol/limits.ts";
import { VERBS } from "../../src/protocol/verbs.ts";
import { socketPath } from "../../src/shared/home.ts";
import { CLI, type Deskhand, startDeskhand } from "../support/agent.ts";

let hand: Deskhand;
beforeAll(async () => {
  hand = await startDeskhand();
});
afterAll(() => hand.stop());

test("the tool list suits the strictest client, and needs no helper", async () => {
  const { tools } = await hand.client.listTools();
  const text = JSON.stringify({ tools });
  expect(tools.map(({ name }) => name)).toEqual(Object.keys(VERBS).filter((name) => name !== "task"));
  expect(Buffer.byteLength(text)).toBeLessThan(15_500);
  expect(text).not.toMatch(/"(?:\$ref|\$defs|\$schema|oneOf|anyOf|allOf|prefixItems|outputSchema)"/);
  JSON.parse(text, (_, value) => {
    if (value?.type === "array") expect(value.items?.type).toEqual(expect.any(String));
    return value;
  });
  for (const { name, inputSchema } of tools)
    expect([inputSchema.type, `mcp_deskhand_${name}`.length < 40]).toEqual(["object", true]);
  expect(tools.filter((tool) => tool.annotations?.readOnlyHint).map(({ name }) => name)).toEqual([
    "apps",
    "snapshot",
    "screenshot",
    "check",
    "logs",
  ]);
  expect(hand.client.getInstructions()).toMatch(/batch[\s\S]*recipe/);
  expect(existsSync(socketPath(hand.home))).toBe(false);
});

test.each([
  ["click", { app: "x" }, "target is missing"],
  ["click", { app: "x", target: "a", colour: "red" }, '"colour" is unknown'],
  ["click", { app: "x", target: "a", count: 9 }, "count"],
  ["click", { app: "x", target: "a", expect: { taget: "b" } }, '"expect.taget" is unknown'],
  ["press", { app: "x", keys: "hello" }, "is not a key"],
  ["check", { app: "x", target: "a", absent: true, count: 1 }, "cannot both be given"],
  ["type", { app: "x", text: "x".repeat(LIMITS.text + 1) }, "too-large"],
  ["type", { app: "x", text: "x".repeat(LIMITS.messageBytes) }, "too-large"],
  ["fly", {}, "is not a verb"],
  ["constructor", {}, "is not a verb"],
])("a bad call to %s is a readable refusal (%#)", async (name, args, cause) => {
  const result: any = await hand.client.callTool({ name, arguments: args });
  expect(result).toEqual({
    isError: true,
    content: [{ type: "text", text: expect.stringMatching(/^refused \(.*nothing was sent\. \w/) }],
  });
  expect(result.content[0].text).toContain(cause);
});

test("a desktop that cannot be reached does not look like an empty one", async () => {
  expect(await hand.call("apps")).toMatchObject({ status: "refused", code: "unavailable" });
  expect(await hand.cli("doctor")).toMatchObject({ code: 1, stdout: expect.stringMatching(/^failed .*\n {7}\w/m) });
});

test("stdout holds only JSON-RPC, and the server leaves when stdin closes", async () => {
  const server = spawn(process.execPath, [CLI, "mcp"], { env: { ...hand.env, DEBUG: "*", NODE_DEBUG: "net" } });
  let output = "";
  server.stdout.on("data", (chunk) => {
    output += chunk;
  });
  server.stderr.resume();
  const clientInfo = { name: "raw", version: "1" };
  for (const [id, method, params] of [
    [1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo }],
    [2, "tools/call", { name: "apps" }],
  ]) {
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  }
  await expect
    .poll(() =>
      output
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line).id),
    )
    .toEqual([1, 2]);
  server.stdin.end();
  expect(await once(server, "exit")).toEqual([0, null]);
});

test("the server leaves when its parent is killed, although stdin stays open", async () => {
  const parent = spawn("sh", ["-c", `sleep 60 | "$0" "$1" mcp & echo $!; wait`, process.execPath, CLI], {
    env: hand.env,
    detached: true,
  });
  const pid = Number(await once(parent.stdout, "data"));
  const alive = () =>
    promisify(execFile)("ps", ["-o", "stat=", "-p", String(pid)]).then(
      ({ stdout }) => !stdout.startsWith("Z"),
      () => false,
    );
  await expect
    .poll(() => promisify(execFile)("ls", ["-l", `/proc/${pid}/fd`]).then(({ stdout }) => stdout))
    .toContain("eventpoll");
  await new Promise((resolve) => setTimeout(resolve, 1500));
  parent.kill("SIGKILL");
  await expect.poll(alive).toBe(false);
  process.kill(-(parent.pid as number), "SIGKILL");
});

/** The suite speaks HTTP only, so its messages are relayed, unchanged, to the real stdio server. */
test.each(["server-initialize", "ping", "tools-list", "tools-call-error"])(
  "the conformance scenario %s passes",
  async (scenario) => {
    const outer = new StreamableHTTPServerTransport({ sessionIdGenerator: () => "one" });
    const inner = new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], env: hand.env });
    outer.onmessage = (message) => void inner.send(message);
    inner.onmessage = (message) => void outer.send(message);
    await inner.start();
    const relay = createServer((request, response) => outer.handleRequest(request, response)).listen(0, "127.0.0.1");
    await once(relay, "listening");
    try {
      const url = `http://127.0.0.1:${(relay.address() as any).port}/mcp`;
      const suite = join(CLI, "../../node_modules/.bin/conformance");
      const { stdout } = await promisify(execFile)(
        process.execPath,
        [suite, "server", "--url", url, "--scenario", scenario],
        { cwd: hand.home },
      );
      expect(stdout).toMatch(/Passed: [1-9]\d*\/\d+, 0 failed/);
    } finally {
      await inner.close();
      relay.close().closeAllConnections();
    }
  },
);
