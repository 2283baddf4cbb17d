/** Where a running app can be debugged, if the user has switched that on. Only ever on loopback. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { App } from "../driver.ts";
import { knownBrowser, userDataDirectory } from "./chromium-apps.ts";
import { switchValues } from "./processes.ts";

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

export async function activePortIn(directory: string): Promise<Endpoint | undefined> {
  return parseActivePort(await readFile(join(directory, "DevToolsActivePort"), "utf8").catch(() => ""));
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
    const endpoint = await activePortIn(directory);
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
