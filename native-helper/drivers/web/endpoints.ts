/** Where a running app can be debugged, if the user has switched that on. Only ever on loopback. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { App } from "../driver.ts";
import { knownBrowser, userDataDirectory } from "./chromium-apps.ts";
import { loopbackPortsOf, switchValues } from "./processes.ts";

export interface Endpoint {
  port: number;
  /** Of the browser's WebSocket, where that is known without asking. */
  path?: string;
  /** The browser asks the user about each connection. */
  asks?: boolean;
}

export function parseActivePort(text: string): Endpoint | undefined {
  const [, port, path] = /^(\d{1,5})\r?\n(\/[\w/-]*)\s*$/.exec(text) ?? [];
  return port && path && Number(port) > 0 && Number(port) < 65_536 ? { port: Number(port), path } : undefined;
}

/** Asking the system for a process's sockets takes a tenth of a second, so its answer is kept for this long. */
const SOCKETS_MS = 5_000;
const sockets = new Map<number, Promise<number[]>>();

async function endpointBySocket(pid: number): Promise<Endpoint | undefined> {
  if (!sockets.has(pid)) {
    sockets.set(pid, loopbackPortsOf(pid));
    setTimeout(() => sockets.delete(pid), SOCKETS_MS).unref();
  }
  const [port] = (await sockets.get(pid)) ?? [];
  return port === undefined ? undefined : { port };
}

/** macOS may keep a browser's profile from other programs. Then the sockets of its process, `pid`, give the port. */
export function activePortIn(directory: string, pid?: number): Promise<Endpoint | undefined> {
  return readFile(join(directory, "DevToolsActivePort"), "utf8").then(
    parseActivePort,
    ({ code }: NodeJS.ErrnoException) => (code === "EPERM" && pid ? endpointBySocket(pid) : undefined),
  );
}

/** The file outlives the browser that wrote it, so the caller must check who listens there now. */
export async function advertisedEndpoint(app: App, commandLine: string): Promise<Endpoint | undefined> {
  const browser = knownBrowser(app);
  const port = switchValues(commandLine, "remote-debugging-port").at(-1);
  const given = switchValues(commandLine, "user-data-dir");
  // From version 136 a browser ignores the switch for its usual profile, and writes the file only for its own setting.
  const heeded = port !== undefined && (given.length > 0 || !browser);
  if (heeded && Number(port) > 0) return { port: Number(port) };
  if (!browser && port === undefined) return undefined;
  const usual = browser && userDataDirectory(app, browser);
  for (const directory of given.length > 0 || !usual ? given : [usual]) {
    const endpoint = await activePortIn(directory, app.pid);
    if (endpoint) return { ...endpoint, asks: !heeded };
  }
  return Number(port) > 0 ? { port: Number(port) } : undefined;
}

export async function socketUrl({ port, path }: Endpoint): Promise<string> {
  const host = `127.0.0.1:${port}`;
  if (path) return `ws://${host}${path}`;
  const response = await fetch(`http://${host}/json/version`, { redirect: "error", signal: AbortSignal.timeout(5000) });
  // Debugging that was switched on in the browser's settings serves the WebSocket and nothing else.
  if (!response.ok) return `ws://${host}/devtools/browser`;
  const { webSocketDebuggerUrl } = (await response.json()) as { webSocketDebuggerUrl: string };
  return `ws://${host}${new URL(webSocketDebuggerUrl).pathname}`;
}
