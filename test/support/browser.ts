import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import CDP from "chrome-remote-interface";

const CHROMIUM = process.env.CHROMIUM ?? "chromium";

/** Keep Chromium off the network and away from the keyring. */
export const CHROMIUM_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-first-run",
  "--no-default-browser-check",
  "--password-store=basic",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

export interface BrowserOptions {
  /** Shows windows on the display that `env` names. */
  headed?: boolean;
  env?: NodeJS.ProcessEnv;
  args?: string[];
  /** The user data directory. By default a temporary one. */
  profile?: string;
}

export type TestBrowser = Awaited<ReturnType<typeof startBrowser>>;
export type TestTab = Awaited<ReturnType<TestBrowser["open"]>>;
export type Site = Awaited<ReturnType<typeof startSite>>;

/** Starts Chromium, with a connection of the test's own for reading the truth from pages. */
export async function startBrowser(options: BrowserOptions = {}) {
  const profile = options.profile ?? (await mkdtemp(join(tmpdir(), "deskhand-test-browser-")));
  const args = [
    ...CHROMIUM_FLAGS,
    ...(options.headed ? [] : ["--headless", "--disable-gpu"]),
    "--window-size=1280,800",
    "--remote-debugging-port=0",
    // Chromium leaves when this pipe closes, so it cannot outlive a test process that is killed.
    "--remote-debugging-pipe",
    `--user-data-dir=${profile}`,
    ...(options.args ?? []),
    "about:blank",
  ];
  const child = spawn(CHROMIUM, args, { env: options.env, stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"] });
  const exited = once(child, "exit");
  const endpoint = await new Promise<string>((resolve, reject) => {
    const lines: string[] = [];
    createInterface(child.stderr as NodeJS.ReadableStream).on("line", (line) => {
      if (lines.length < 50) lines.push(line);
      const [url] = /ws:\/\/\S+/.exec(line) ?? [];
      if (url) resolve(url);
    });
    exited.then(() => reject(new Error(`Chromium did not start:\n${lines.join("\n")}`)), reject);
  });
  const client: any = await CDP({ target: endpoint, local: true });
  const port = Number(new URL(endpoint).port);

  async function attach(targetId: string) {
    const { sessionId } = await client.send("Target.attachToTarget", { targetId, flatten: true });
    const send = (method: string, params: object = {}): Promise<any> => client.send(method, params, sessionId);
    async function evaluate(expression: string): Promise<any> {
      const reply = await send("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true });
      if (reply.exceptionDetails) throw new Error(reply.exceptionDetails.exception?.description ?? expression);
      return reply.result.value;
    }
    async function goto(url: string): Promise<void> {
      await send("Page.enable");
      const loaded = once(client, `Page.loadEventFired.${sessionId}`);
      const { loaderId } = await send("Page.navigate", { url });
      if (loaderId) await loaded;
    }
    const close = (): Promise<unknown> => client.send("Target.closeTarget", { targetId });
    return { targetId, send, evaluate, goto, close };
  }

  return {
    port,
    pid: child.pid as number,
    profile,
    /** What to give Deskhand as `app`. */
    app: `cdp:${port}`,
    send: (method: string, params: object = {}): Promise<any> => client.send(method, params),
    attach,
    /** Opens a new tab and waits for it to load. */
    async open(url: string, { background = false } = {}) {
      const { targetId } = await client.send("Target.createTarget", { url: "about:blank", background });
      const tab = await attach(targetId);
      await tab.goto(url);
      return tab;
    },
    async stop(): Promise<void> {
      await client.close();
      child.kill();
      await exited;
      await rm(profile, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".json": "application/json",
};

/**
 * Serves pages on two loopback sites. `folders` maps the first segment of a path to a folder. `{{OTHER}}` in a page
 * becomes the other site's origin. `/api?status=500&delay=80` answers with that status after that many milliseconds,
 * with `&body=` as its body, with `&to=` as a redirect and with `&file=` as a download.
 */
export async function startSite(folders: Record<string, string> = {}) {
  const pages = new Map<string, string>();
  const requests: string[] = [];
  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? "/", `http://${request.headers.host}`);
    requests.push(`${request.method} ${url.pathname}${url.search}`);
    const [, first = "", ...rest] = url.pathname.split("/");
    if (first === "api") {
      const { status = 200, delay: wait = 0, to, file, body = "{}" } = Object.fromEntries(url.searchParams);
      await delay(Number(wait));
      if (url.searchParams.has("login")) response.setHeader("www-authenticate", 'Basic realm="Staff"');
      if (to) response.setHeader("location", to);
      if (file) response.setHeader("content-disposition", `attachment; filename="${file}"`);
      response.writeHead(to ? 302 : Number(status), { "content-type": "application/json" }).end(body);
      return;
    }
    const folder = folders[first];
    const body = pages.get(url.pathname) ?? (folder && (await readFile(join(folder, ...rest)).catch(() => undefined)));
    if (body === undefined) {
      response.writeHead(404).end("Not found");
      return;
    }
    const type = extname(url.pathname);
    response.writeHead(200, { "content-type": TYPES[type] ?? "application/octet-stream" });
    response.end(
      type === ".html" ? String(body).replaceAll("{{OTHER}}", url.origin === origin ? other : origin) : body,
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const origin = `http://127.0.0.1:${port}`;
  const other = `http://localhost:${port}`;
  return {
    origin,
    other,
    /** Each request so far, as `POST /api?status=500`. */
    requests,
    /** Serves this HTML as a page of its own and returns its URL. */
    page(html: string, from = origin): string {
      const path = `/page-${pages.size + 1}.html`;
      pages.set(path, `<!doctype html><html lang="en"><meta charset="utf-8">${html}`);
      return from + path;
    },
    async stop(): Promise<void> {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
}
