/** Who each app is: running or installed, by name, bundle id or pid. */
import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { Problem } from "../../../src/protocol/errors.ts";
import { fold, quote } from "../../../src/protocol/text.ts";
import type { Call } from "../../call.ts";
import type { App, OpenRequest } from "../driver.ts";
import { toolFailed } from "./host.ts";
import type { Mac } from "./mac.ts";
import type { BundleFacts } from "./services/identity.ts";
import { type Toolkit, toolkitOf, traitsOf } from "./toolkits.ts";
import type { Running } from "./workspace.ts";

export interface Identity {
  app: App;
  toolkit: Toolkit;
  path: string;
}

const LAUNCH_POLL_MS = 100;
const MAX_PID = 99_999;
const NO_FACTS = { names: [], schemes: [], catalyst: false, files: [] };

function names(app: Partial<Running> & { path: string }): string[] {
  return [app.name, basename(app.path, ".app"), app.executable && basename(app.executable)].flatMap(
    (name) => name || [],
  );
}

/** Not one of the system's agents, nor a helper inside another app. A status item's window is the system's. */
function isUsersOwn(path: string): boolean {
  return path.endsWith(".app") && !/^\/(System|Library)\/|\.app\/Contents\/(?!Library\/LoginItems)/.test(path);
}

async function entries(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
}

export class Apps {
  readonly #mac: Mac;
  /** By pid and path, so that an app is looked at afresh when it starts again, perhaps updated. */
  readonly #facts = new Map<string, BundleFacts>();
  /** Where `locate` found each app that was not running. */
  readonly #installed = new Map<string, string>();

  constructor(mac: Mac) {
    this.#mac = mac;
  }

  /** Those in the Dock, and those without an icon there that show something or may have a status item. */
  async list(call: Call): Promise<App[]> {
    const running = this.#mac.workspace.running();
    const alive = new Set(running.map(({ pid, path }) => `${pid} ${path}`));
    for (const key of this.#facts.keys()) if (!alive.has(key)) this.#facts.delete(key);
    const showing = new Set(this.#mac.screen.windows().map(({ pid }) => pid));
    const listed = running.filter(
      ({ pid, path, regular, faceless }) =>
        pid !== process.pid && (regular || (!faceless && (showing.has(pid) || isUsersOwn(path)))),
    );
    return Promise.all(listed.map((app) => this.#glance(app, call)));
  }

  /** Undefined for a process that is no app, and for an app that could be told only after a prompt. */
  async ownerOf(pid: number, call: Call): Promise<App | undefined> {
    const running = this.#mac.workspace.withPid(pid);
    const app = running && (await this.#glance(running, call));
    return app?.unread ? undefined : app;
  }

  /** AppKit knows only the processes that have checked in as apps. A headless browser or a tunnel has not. */
  async identifyProcess(pid: number, call: Call): Promise<App | undefined> {
    const known = await this.identify(pid, call);
    if (known || pid <= 0 || pid > MAX_PID) return known?.app;
    const { ok, stdout } = await this.#mac.host.run("ps", ["-ww", "-o", "comm=", "-p", String(pid)], call.signal);
    const executable = stdout.trim();
    if (!ok || !executable.startsWith("/")) return undefined;
    const path = /^(.*\.app)\/Contents\/MacOS\/[^/]+$/.exec(executable)?.[1] ?? executable;
    return (await this.#identity({ pid, path, executable }, call)).app;
  }

  async identify(pid: number | undefined, call: Call): Promise<Identity | undefined> {
    const running = pid === undefined ? undefined : this.#mac.workspace.withPid(pid);
    return running && this.#identity(running, call);
  }

  async locate(name: string, call: Call): Promise<App | undefined> {
    const { workspace } = this.#mac;
    const sought = fold(name.replace(/\.app$/i, ""));
    const matches = workspace
      .running()
      .filter(
        (app) =>
          !app.faceless && [app.id ?? "", ...names(app)].some((known) => fold(known) === sought || known === name),
      );
    const regular = matches.find((app) => app.regular);
    if (regular) return (await this.#identity(regular, call)).app;
    // A widget or an extension often runs under the name of an app that does not.
    const path =
      (name.includes(".") ? workspace.pathOf(name) : undefined) ??
      (await this.#onDisk()).find((each) => fold(basename(each, ".app")) === sought);
    const running = path ? workspace.running().find((app) => app.path === path) : matches[0];
    if (running) return (await this.#identity(running, call)).app;
    if (!path) return undefined;
    const { app } = await this.#identity({ path }, call);
    this.#installed.set(app.id, path);
    return app;
  }

  /** Resolves once the app's process is there. */
  async open(app: App, { url, path: file }: OpenRequest, call: Call): Promise<App> {
    const { workspace, host } = this.#mac;
    const path = (await this.identify(app.pid, call))?.path ?? this.#installed.get(app.id) ?? workspace.pathOf(app.id);
    if (!path) throw new Problem("no-app", `${quote(app.name)} is not installed`);
    if (url !== undefined && !URL.canParse(url))
      throw new Problem("bad-arguments", `${quote(url)} is not a URL`, { next: "Give it whole, with its scheme." });
    call.step("opening the app");
    call.markSent();
    // A URL starts with its scheme and a path with a slash, so neither can pass for an option.
    const what = url === undefined ? file : new URL(url).href;
    const opened = await host.run("open", ["-g", "-a", path, ...(what ? [what] : [])], call.signal);
    if (!opened.ok) throw toolFailed(`${quote(app.name)} could not be opened`, opened);
    for (;;) {
      const running =
        workspace.running().find((other) => other.pid === app.pid) ??
        workspace.running().find((other) => other.path === path || other.id === app.id);
      if (running) return (await this.#identity(running, call)).app;
      await call.sleep(LAUNCH_POLL_MS);
    }
  }

  async installedNames(): Promise<string[]> {
    return (await this.#onDisk()).map((path) => basename(path, ".app"));
  }

  /** Looks one folder deep, where Utilities and the suites of some makers lie. */
  async #onDisk(): Promise<string[]> {
    const isApp = (path: string): boolean => path.endsWith(".app");
    const top = (await Promise.all(this.#mac.host.applications.map(entries))).flat();
    const inner = await Promise.all(top.filter((path) => !isApp(path)).map(entries));
    return [...top, ...inner.flat()].filter(isApp);
  }

  #isGuarded(path: string): boolean {
    return this.#mac.host.guarded.some((folder) => path.startsWith(`${folder}/`));
  }

  /** Reads no guarded folder, since the prompt would be about an app that nobody has asked for. */
  async #glance(running: Running, call: Call): Promise<App> {
    const { pid, path } = running;
    if (!this.#isGuarded(path) || this.#facts.has(`${pid} ${path}`)) return (await this.#identity(running, call)).app;
    return { ...this.#describe(running, { ...NO_FACTS, signer: `unread:${path}` }).app, unread: true };
  }

  async #identity(found: Partial<Running> & { path: string }, call: Call): Promise<Identity> {
    const { pid, path } = found;
    const read = (): Promise<BundleFacts> => {
      if (!this.#isGuarded(path)) return this.#mac.service("identity").ask(call, "describe", path);
      call.step("waiting for the user to let Deskhand Helper read the app's folder");
      return this.#mac.service("guarded identity").ask(call, "describe", path);
    };
    const facts = this.#facts.get(`${pid} ${path}`) ?? (await read());
    if (pid) this.#facts.set(`${pid} ${path}`, facts);
    return this.#describe(found, facts);
  }

  #describe(found: Partial<Running> & { path: string }, facts: BundleFacts): Identity {
    const { pid, path } = found;
    const id = found.id ?? facts.id ?? basename(path);
    const [name = id, ...aliases] = new Set([...names(found), ...facts.names]);
    const app: App = {
      id,
      name,
      aliases,
      signer: facts.signer,
      pid,
      running: pid !== undefined,
      traits: traitsOf(id, facts),
    };
    return { app, toolkit: toolkitOf(id, facts), path };
  }
}
