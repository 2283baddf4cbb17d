import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Call } from "../../call.ts";
import type { App, DesktopDriver, Signal, Window } from "../driver.ts";
import { hasNumber } from "./ax/windows.ts";
import { captureArea, captureWindow, pngSize } from "./capture.ts";
import { diagnose } from "./diagnose.ts";
import { GRANTS } from "./grants.ts";
import { type MacHost, systemHost } from "./host.ts";
import { soon } from "./input/job.ts";
import { chooseRoute } from "./input/routes.ts";
import { installImage } from "./install.ts";
import { Mac } from "./mac.ts";
import type { Grant } from "./problems.ts";
import { observeUser } from "./recording.ts";
import { askInDialog, runScript } from "./scripts.ts";
import { systemEvents } from "./system-events.ts";

/** How long an app that was just started is given to show a window, from when it first answers. Some never do. */
const FIRST_WINDOW_MS = 5_000;
const FIRST_WINDOW_POLL_MS = 150;
/** The system is asked for the user's last press whenever the app changes. An older one is not worth reporting. */
const RECENT_PRESS_MS = 5_000;

async function listWindows(mac: Mac, app: App, call: Call): Promise<Window[]> {
  const connection = await mac.find(app, call);
  if (!connection) return [];
  mac.screen.assertUnlocked();
  call.step("listing the app's windows");
  try {
    return (await connection.lane.ask(call, "windows")).map((window) => ({ ...window, app }));
  } catch (error) {
    // An app that quits while it is being asked answers as one that hangs, and leaves the system's list only later.
    const hasQuit = (): boolean => !mac.workspace.withPid(connection.pid);
    if (hasCode(error, "timeout", "unavailable") && (await soon(hasQuit, call))) return [];
    throw error;
  }
}

/** An app that is starting answers nothing at first, and cannot be watched either. */
async function awaitFirstWindow(mac: Mac, app: App, call: Call): Promise<void> {
  // A quarter of the time is left for reading the window.
  let end = performance.now() + call.remaining() * 0.75;
  while (performance.now() < end) {
    const windows = await listWindows(mac, app, call).catch((error: unknown) => {
      if (hasCode(error, "timeout", "unavailable")) return undefined;
      throw error;
    });
    if (windows?.some(({ id }) => hasNumber(id))) return;
    if (windows) end = Math.min(end, performance.now() + FIRST_WINDOW_MS);
    await call.sleep(FIRST_WINDOW_POLL_MS);
  }
}

/** `home` is Deskhand's state folder. Nothing of the system is loaded before the first call. */
export function createMacDriver(home: string, host: MacHost = systemHost()): DesktopDriver {
  let started: Mac | undefined;
  const mac = (): Mac => {
    started ??= new Mac(home, host);
    return started;
  };
  return {
    name: "macos",
    capabilities: {},
    apps: async (call) => mac().apps.list(call),
    locate: async (name, call) => mac().apps.locate(name, call),
    installedNames: async () => mac().apps.installedNames(),
    identify: async (pid, call) => (await mac().apps.identify(pid, call))?.app,
    windows: async (app, call) => listWindows(mac(), app, call),
    read: async ({ app, id }, request, call) => (await mac().connect(app, call)).read(id, request, call),
    async prepare(window, input, foreground, call) {
      const connection = await mac().connect(window.app, call);
      const job = { mac: mac(), connection, lane: connection.lane, window, foreground };
      return connection.followUp(await chooseRoute(job, input, call));
    },
    async watch(app, listener, call) {
      const connection = await mac().find(app, call);
      const hear = (signal: Signal): void => {
        // A press brings its app to the front, or was a key for the app that is there.
        const userInputAt = mac().events.lastUserPress();
        const recent = userInputAt !== undefined && performance.now() - userInputAt < RECENT_PRESS_MS;
        if (recent && mac().workspace.frontmost() === app.pid) listener({ userInputAt });
        listener(signal);
      };
      return connection?.listen("signal", (event) => "signal" in event && hear(event.signal), call) ?? (() => {});
    },
    observe: async (app, listener, call) => observeUser(mac(), await mac().connect(app, call), listener, call),
    async open(app, request, call) {
      if (request.profile || app.traits.includes("device")) return undefined;
      await mac().grants.require("Accessibility", call);
      const opened = await mac().apps.open(app, request, call);
      if (!app.running) await awaitFirstWindow(mac(), opened, call);
      return { app: opened };
    },
    capture: async (window, call) => captureWindow(mac(), window, call),
    captureArea: async (area, call) => captureArea(mac(), area, call),
    displays: async () => mac().screen.displays(),
    async surfaces(call) {
      const { screen, apps } = mac();
      const windows = screen.solidWindows();
      const pids = [...new Set(windows.map(({ pid }) => pid))];
      const owners = await Promise.all(pids.map((pid) => apps.identify(pid, call)));
      return windows.map(({ number, pid, bounds }) => ({
        id: String(number),
        app: owners[pids.indexOf(pid)]?.app,
        bounds,
      }));
    },
    readClipboard: async (call) => mac().service("pasteboard").ask(call, "readClipboard"),
    async writeClipboard(text, call) {
      call.markSent();
      await mac().service("pasteboard").ask(call, "writeClipboard", text);
    },
    async recognize(png, call) {
      const { width, height } = pngSize(png);
      call.step("reading text from the picture");
      return mac().service("vision").ask(call, "recognize", png, width, height);
    },
    script: (app, window, request, call) => runScript(host, app, window, request, call),
    install: async (device, path, replace, call) =>
      device?.traits.includes("device") || !/\.dmg$/i.test(path) ? undefined : installImage(mac(), path, replace, call),
    fallback: systemEvents(host),
    ask: (title, message, buttons, signal) => askInDialog(host, title, message, buttons, signal),
    diagnose: async (call) => diagnose(mac(), call),
    async repair(name, call) {
      if (!Object.hasOwn(GRANTS, name))
        throw new Problem("unsupported", `there is no page in System Settings for ${quote(name)}`);
      return mac().grants.repair(name as Grant, call);
    },
    async dispose() {
      const closing = started?.close();
      started = undefined;
      await closing;
    },
  };
}
