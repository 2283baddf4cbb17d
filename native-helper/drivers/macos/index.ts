import { Problem } from "../../../src/protocol/errors.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { DesktopDriver, Signal } from "../driver.ts";
import { captureArea, captureWindow } from "./capture.ts";
import { diagnose } from "./diagnose.ts";
import { GRANTS } from "./grants.ts";
import { type MacHost, systemHost } from "./host.ts";
import { chooseRoute } from "./input/routes.ts";
import { installImage } from "./install.ts";
import { Mac } from "./mac.ts";
import type { Grant } from "./problems.ts";
import { recognize } from "./recognition.ts";
import { observeUser } from "./recording.ts";
import { askInDialog, runScript } from "./scripts.ts";
import { systemEvents } from "./system-events.ts";
import { awaitFirstWindow, listWindows, orOnAnotherSpace, readWindow } from "./windows.ts";

/** The system is asked for the user's last press whenever the app changes. An older one is not worth reporting. */
const RECENT_PRESS_MS = 5_000;

/** `home` is Deskhand's state folder. Nothing of the system is loaded before the first call. */
export function createMacDriver(home: string, host: MacHost = systemHost()): DesktopDriver {
  let started: Mac | undefined;
  const mac = (): Mac => {
    started ??= new Mac(home, host);
    return started;
  };
  const fallback = systemEvents(host);
  return {
    name: "macos",
    capabilities: {},
    apps: async (call) => mac().apps.list(call),
    locate: async (name, call) => mac().apps.locate(name, call),
    installedNames: async () => mac().apps.installedNames(),
    identify: async (pid, call) => mac().apps.identifyProcess(pid, call),
    windows: async (app, call) => listWindows(mac(), app, call),
    read: async (window, request, call) => readWindow(mac(), window, request, call),
    async prepare(window, input, foreground, call) {
      const connection = await mac().connect(window.app, call);
      const job = { mac: mac(), connection, thread: connection.thread, window, foreground };
      return connection.followUp(await orOnAnotherSpace(mac(), window, chooseRoute(job, input, call)));
    },
    async watch(app, listener, call) {
      const connection = await mac().find(app, call);
      const hear = (signal: Signal): void => {
        // A press brings its app to the front, or was a key for the app that is there.
        const userInputAt = mac().events.lastUserPress();
        const recent = userInputAt !== undefined && performance.now() - userInputAt < RECENT_PRESS_MS;
        if (recent && mac().screen.frontApp() === app.pid) listener({ userInputAt });
        listener(signal);
      };
      return connection?.listen("signal", (event) => "signal" in event && hear(event.signal), call) ?? (() => {});
    },
    observe: async (app, listener, call) => observeUser(mac(), await mac().connect(app, call), listener, call),
    async open(app, request, call) {
      if (request.profile || app.traits.includes("device")) return undefined;
      await mac().grants.require("Accessibility", call);
      const opened = await mac().apps.open(app, request, call);
      if (!app.running) await awaitFirstWindow(mac(), opened, (request.url ?? request.path) === undefined, call);
      return { app: opened };
    },
    capture: async (window, call, hint) => captureWindow(mac(), window, hint !== undefined, call),
    captureArea: async (area, call) => captureArea(mac(), area, call),
    displays: async () => mac().screen.displays(),
    async surfaces(call) {
      const { screen, apps } = mac();
      const windows = screen.solidWindows();
      const pids = [...new Set(windows.map(({ pid }) => pid))];
      const owners = await Promise.all(pids.map((pid) => apps.ownerOf(pid, call)));
      return windows.map(({ number, pid, bounds }) => ({
        id: String(number),
        app: owners[pids.indexOf(pid)],
        bounds,
      }));
    },
    readClipboard: async (call) => mac().service("pasteboard").ask(call, "readClipboard"),
    async writeClipboard(text, call) {
      call.markSent();
      await mac().service("pasteboard").ask(call, "writeClipboard", text);
    },
    recognize: async (png, call) => recognize(mac(), png, call),
    script: (app, window, request, call) => runScript(host, app, window, request, call),
    install: async (device, path, replace, call) =>
      device?.traits.includes("device") || !/\.dmg$/i.test(path) ? undefined : installImage(mac(), path, replace, call),
    fallback: {
      ...fallback,
      // System Events sees no more of another Space, and asking it raises a prompt.
      windows: async (app, call) => (mac().screen.onOtherSpaces(app.pid).length > 0 ? [] : fallback.windows(app, call)),
    },
    ask: (title, message, buttons, signal) => askInDialog(host, title, message, buttons, signal),
    diagnose: async (call) => diagnose(mac(), call),
    repairs: Object.keys(GRANTS),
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
