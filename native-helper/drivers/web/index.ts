/** Web pages in Chromium browsers and Electron apps, over the DevTools protocol. */

import { pathToFileURL } from "node:url";
import { Problem } from "../../../src/protocol/errors.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { plural } from "../../../src/protocol/text.ts";
import type { Call } from "../../call.ts";
import type { Emulated, Emulation } from "../common/emulation.ts";
import type { Log, LogKind } from "../common/logs.ts";
import type {
  App,
  Capabilities,
  Capture,
  CaptureHint,
  Delivery,
  DesktopDriver,
  Diagnosis,
  Driver,
  Input,
  Opened,
  OpenRequest,
  ReadRequest,
  ScriptRequest,
  Signal,
  UserInput,
  Window,
} from "../driver.ts";
import type { Browser } from "./browser.ts";
import { Browsers } from "./browsers.ts";
import { capture } from "./capture.ts";
import { isKnownElectron, knownBrowser } from "./chromium-apps.ts";
import { emulate } from "./emulation.ts";
import { type Launched, relaunchForDebugging, Throwaway } from "./launch.ts";
import { observeBrowser, watchBrowser } from "./listeners.ts";
import { readLog } from "./log/read-log.ts";
import { openTab, reload } from "./navigation.ts";
import { prepare } from "./prepare.ts";
import { isAlive, ownerOfPort } from "./processes.ts";
import { readTab } from "./read.ts";
import { runScript } from "./script.ts";
import type { Tab } from "./tab.ts";

class WebDriver implements Driver {
  readonly name = "web";
  readonly capabilities: Capabilities = {
    tracesEffects: true,
    independentWindows: true,
    embeddedWindows: true,
    freeformControls: true,
    omitsCovered: true,
  };
  readonly #desktop: Pick<DesktopDriver, "identify">;
  readonly #browsers = new Browsers();
  /** Each with whether it stays after the last agent has gone. */
  readonly #throwaways = new Map<Throwaway, boolean>();

  constructor(desktop: Pick<DesktopDriver, "identify">) {
    this.#desktop = desktop;
  }

  /** A browser without a window is no app to the desktop, so those that are connected are listed here. */
  async apps(): Promise<App[]> {
    return this.#browsers.connected.map(({ app }) => app);
  }

  async locate(name: string, call: Call): Promise<App | undefined> {
    if (!/^cdp:/i.test(name)) return undefined;
    const port = /^\d{1,5}$/.test(name.slice(4)) ? Number(name.slice(4)) : 0;
    if (port < 1 || port > 65_535) {
      throw new Problem("bad-arguments", "cdp: takes the number of a port on this computer", {
        next: "Write it like cdp:9222.",
      });
    }
    const known = this.#browsers.appAt(port);
    if (known) return known;
    const pid = await call.race(ownerOfPort(port));
    if (pid !== undefined) return this.#adopt({ pid, endpoint: { port } }, call);
    throw new Problem("no-app", `no app of this user listens on port ${port}`, {
      next: "From version 136, Chrome ignores --remote-debugging-port unless --user-data-dir names a folder other than its usual one.",
    });
  }

  async windows(app: App, call: Call): Promise<Window[]> {
    const browser = await this.#browsers.of(app, call);
    try {
      return (await browser?.windows(app, call)) ?? [];
    } catch (error) {
      if (!browser?.session.closed) throw error;
      return (await this.#browsers.of(app, call))?.windows(app, call) ?? [];
    }
  }

  async read(window: Window, request: ReadRequest, call: Call): Promise<UiNode> {
    return readTab(await this.#tab(window, call), request, call);
  }

  async prepare(window: Window, input: Input, _foreground: boolean, call: Call): Promise<Delivery> {
    if (input.kind === "navigate" && input.reload) return reload(await this.#tab(window, call), input.url);
    return prepare(await this.#browser(window.app, call), window, input, call);
  }

  async watch(app: App, listener: (signal: Signal) => void, call: Call): Promise<() => void> {
    const browser = await this.#browsers.of(app, call);
    return browser ? watchBrowser(browser, listener) : (): void => {};
  }

  async watchPixels(window: Window, listener: () => void, call: Call): Promise<() => void> {
    return (await this.#tab(window, call)).drawing.watch(listener);
  }

  async observe(app: App, listener: (input: UserInput) => void, call: Call): Promise<() => void> {
    const browser = await this.#browsers.of(app, call);
    return browser ? observeBrowser(browser, app, listener, call) : (): void => {};
  }

  async capture(window: Window, call: Call, hint?: CaptureHint): Promise<Capture> {
    return capture(await this.#tab(window, call), call, hint);
  }

  async emulate(window: Window, emulation: Emulation, call: Call): Promise<Emulated> {
    return emulate(await this.#tab(window, call), emulation, call);
  }

  async html(window: Window, key: string | undefined, call: Call): Promise<string> {
    const tab = await this.#tab(window, call);
    const document = key ? tab.documentOf(key) : await tab.wait(tab.document(), call);
    return tab.wait(document.ask("html", key), call);
  }

  async logs(window: Window, kind: LogKind | undefined, call: Call): Promise<Log | undefined> {
    return readLog(await this.#tab(window, call), kind, call);
  }

  async script(app: App, window: Window | undefined, request: ScriptRequest, call: Call): Promise<string | undefined> {
    if (request.language !== "javascript" || window?.kind !== "tab" || !this.#browsers.isConnected(app))
      return undefined;
    return runScript(await this.#tab(window, call), request, call);
  }

  async open(
    app: App,
    { url, path, profile, outlivesClients = false }: OpenRequest,
    call: Call,
  ): Promise<Opened | undefined> {
    const address = path ? pathToFileURL(path).href : url;
    if (profile === "throwaway") return this.#openThrowaway(app, address, outlivesClients, call);
    const browser = await this.#browsers.of(app, call);
    if (profile === "debug" && !browser)
      return this.#firstWindow(await this.#adopt(await relaunchForDebugging(app, call), call), call);
    // An Electron app has no tabs to open, and takes files and links from the desktop.
    if (!browser || (address && isKnownElectron(app))) return undefined;
    return address ? { app, ...(await openTab(browser, address, call)) } : { app };
  }

  advice(app: App): string | undefined {
    const browser = knownBrowser(app);
    if (!browser || this.#browsers.isConnected(app)) return undefined;
    return `${app.name} is read through accessibility, which is slower and sees less. Once, the user can switch on remote debugging at ${browser.scheme}://inspect/#remote-debugging (version 144 or later) and allow the connection.`;
  }

  async diagnose(): Promise<Diagnosis[]> {
    const names = this.#browsers.connected.map(({ app }) => app.name);
    if (names.length > 0)
      return [
        {
          name: "browser debugging",
          status: "ok",
          detail: `${plural(names.length, "connection")}: ${names.join(", ")}`,
        },
      ];
    const fix = "To use your own browser, switch on remote debugging at chrome://inspect/#remote-debugging.";
    return [
      {
        name: "browser debugging",
        status: "absent",
        detail: "no browser is connected; one is connected on first use",
        fix,
      },
    ];
  }

  mustStay(): boolean {
    return this.#browsers.connected.some(({ consented }) => consented);
  }

  async unused(): Promise<void> {
    for (const { browser } of this.#browsers.connected) for (const tab of browser.attached) tab.release();
    await this.#removeThrowaways((stays) => !stays);
  }

  async dispose(): Promise<void> {
    await Promise.all([this.unused(), this.#removeThrowaways(() => true)]);
    this.#browsers.close();
  }

  async #removeThrowaways(which: (stays: boolean) => boolean): Promise<void> {
    const going = [...this.#throwaways].flatMap(([throwaway, stays]) => (which(stays) ? throwaway : []));
    for (const throwaway of going) this.#throwaways.delete(throwaway);
    await Promise.all(going.map((throwaway) => throwaway.remove()));
  }

  async #adopt({ pid, endpoint }: Launched, call: Call): Promise<App> {
    const found = await this.#desktop.identify(pid, call);
    if (!found) throw new Problem("no-app", `the app that listens on port ${endpoint.port} could not be identified`);
    const app = { ...found, pid, running: true };
    this.#browsers.pin(app, endpoint);
    return app;
  }

  async #openThrowaway(
    named: App,
    address: string | undefined,
    stays: boolean,
    call: Call,
  ): Promise<Opened | undefined> {
    const throwaway = new Throwaway();
    this.#throwaways.set(throwaway, stays);
    let app: App;
    try {
      app = await this.#adopt(await throwaway.start(named, call), call);
    } catch (error) {
      this.#throwaways.delete(throwaway);
      await throwaway.remove();
      throw error;
    }
    const browser = await this.#browser(app, call);
    // The user may close it long before the client goes.
    browser.session.on("closed", () => setTimeout(() => !isAlive(app.pid ?? 0) && throwaway.remove(), 3000).unref());
    const opened = await this.#firstWindow(app, call);
    return address ? { app, ...(await openTab(browser, address, call, browser.targetOf(opened.window))) } : opened;
  }

  async #firstWindow(app: App, call: Call): Promise<{ app: App; window: string }> {
    for (;;) {
      const [first] = await this.windows(app, call);
      if (first) return { app, window: first.id };
      call.step(`waiting for a window of ${app.name}`);
      await call.sleep(50);
    }
  }

  async #browser(app: App, call: Call): Promise<Browser> {
    const browser = await this.#browsers.of(app, call);
    if (!browser)
      throw new Problem("no-window", `${app.name} can no longer be debugged`, { next: "List its windows with apps." });
    return browser;
  }

  async #tab(window: Window, call: Call): Promise<Tab> {
    const browser = await this.#browser(window.app, call);
    if (!browser.knows(window.id)) await browser.windows(window.app, call);
    return browser.tabOf(window, call);
  }
}

export function createWebDriver(desktop: Pick<DesktopDriver, "identify">): Driver {
  return new WebDriver(desktop);
}
