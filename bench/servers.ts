import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { startDeskhand as startTestClient } from "../test/support/agent.ts";
import type { Reply } from "./race.ts";

export const CLI = join(import.meta.dirname, "../dist/deskhand.js");

/** Switches off the peers' telemetry and update checks. */
export const QUIET = {
  DO_NOT_TRACK: "1",
  CUA_TELEMETRY_ENABLED: "false",
  CUA_DRIVER_RS_TELEMETRY_ENABLED: "false",
  CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: "1",
  CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1",
  AGENT_BROWSER_NO_VERSION_CHECK: "1",
};

export type CallTool = (tool: string, args: object) => Promise<Reply>;
export type Env = Record<string, string | undefined>;

export const peerFile = (path: string): string => join(import.meta.dirname, "node_modules", path);

/** A worker's folders lie in one of main.ts, which clears up after a crash. */
export function scratchFolder(stack: AsyncDisposableStack): string {
  const folder = mkdtempSync(join(process.env.BENCH_SCRATCH ?? tmpdir(), "bench-"));
  stack.defer(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export async function runCommand([command, ...args]: string[], env: Env = {}): Promise<Reply> {
  const options = { env: { ...process.env, ...QUIET, ...env }, maxBuffer: 100_000_000 };
  return { text: (await promisify(execFile)(command, args, options)).stdout };
}

export async function connect(
  stack: AsyncDisposableStack,
  [command, ...args]: string[],
  env: Env = {},
): Promise<Client> {
  const client = new Client({ name: "bench", version: "1" });
  const cwd = scratchFolder(stack);
  const all = { ...process.env, ...QUIET, ...env } as Record<string, string>;
  stack.defer(() => client.close());
  await client.connect(new StdioClientTransport({ command, args, cwd, env: all, stderr: "ignore" }));
  return client;
}

/** Starts an MCP server. A call that it answers with an error throws. */
export async function startServer(stack: AsyncDisposableStack, command: string[], env?: Env): Promise<CallTool> {
  const client = await connect(stack, command, env);
  return async (name, args) => {
    const { content, isError } = (await client.callTool({ name, arguments: { ...args } })) as CallToolResult;
    const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
    if (isError) throw new Error(text);
    const picture = content.find((part) => part.type === "image");
    return { text, image: picture && Buffer.from(picture.data, "base64") };
  };
}

export type Home = { DESKHAND_HOME: string };

export async function stopHelper(home: Home): Promise<void> {
  await runCommand([process.execPath, CLI, "stop"], home);
}

/** A Deskhand home in which everything ordinary is approved. Its helper is stopped with the stack. */
export function deskhandHome(stack: AsyncDisposableStack, config: object = {}): Home {
  const env = { DESKHAND_HOME: scratchFolder(stack) };
  const approved = { allowApps: ["*"], allowOrigins: ["*"], adbPath: "/nonexistent/adb", ...config };
  writeFileSync(join(env.DESKHAND_HOME, "config.json"), JSON.stringify(approved));
  stack.defer(() => stopHelper(env));
  return env;
}

/** Throws at any status but `ok` and `verified`. */
export function mustSucceed(reply: Reply): Reply {
  if (!/^(ok|verified)\b/.test(reply.text)) throw new Error(reply.text);
  return reply;
}

/** Deskhand's MCP server. */
export async function startDeskhand(stack: AsyncDisposableStack, home = deskhandHome(stack)): Promise<CallTool> {
  const call = await startServer(stack, [process.execPath, CLI, "mcp"], home);
  return async (verb, args) => mustSucceed(await call(verb, args));
}

/** Stands in for the user, who answers each prompt with a yes for the session. A warm-up round gets the prompt. */
export async function sayYes(stack: AsyncDisposableStack, { DESKHAND_HOME: home }: Home): Promise<void> {
  const config = JSON.parse(readFileSync(join(home, "config.json"), "utf8"));
  const user = await startTestClient({ home, config, env: process.env });
  stack.defer(() => user.client.close());
  stack.defer((await user.approver(({ answers }) => (answers.includes("session") ? "session" : "once"))).close);
}

/** A loopback address for `listen`. */
export async function freeAddress(): Promise<string> {
  await using server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** The folder in /proc of a home's running helper. */
export async function helperProcess({ DESKHAND_HOME }: Home): Promise<string> {
  return `/proc/${(await runCommand(["pgrep", "-f", `home ${DESKHAND_HOME}`])).text.trim()}`;
}

/** A process's resident memory now, or at its peak. */
export function megabytes(folder: string, field: "VmRSS" | "VmHWM"): number {
  return (Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`${folder}/status`, "utf8"))?.[1]) * 1024) / 1e6;
}
