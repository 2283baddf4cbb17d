/** The Linux desktop: AT-SPI over D-Bus for trees and actions, and X11 for windows, pixels and real input. */

import { Problem } from "../../../src/protocol/errors.ts";
import type { Rect, UiNode } from "../../../src/protocol/node.ts";
import type { Call } from "../../call.ts";
import type {
  App,
  Capture,
  Delivery,
  DesktopDriver,
  Diagnosis,
  Display,
  Input,
  Opened,
  OpenRequest,
  ReadRequest,
  Signal,
  Surface,
  UserInput,
  Window,
} from "../driver.ts";
import { findInstalled, identify, installedNames, namesByClass } from "./apps/identity.ts";
import { ask, asking } from "./ask.ts";
import { readFrame } from "./atspi/read.ts";
import { switchOn } from "./atspi/session.ts";
import { Desktop, onWayland, waylandRefusal } from "./desktop.ts";
import { diagnose, SWITCH } from "./diagnose.ts";
import { Foreground } from "./input/foreground.ts";
import { type Audience, withNudges } from "./input/nudge.ts";
import { chooseRoute } from "./input/routes.ts";
import { layingOut } from "./input/scrolling.ts";
import { manage } from "./input/window.ts";
import { observeUser } from "./observe.ts";
import { openApp } from "./open.ts";
import { Windows, windowId, xidOf } from "./windows.ts";
import { Camera, captureScreen, listDisplays, watchDamage } from "./x11/capture.ts";
import { Clipboard } from "./x11/clipboard.ts";
import type { Server } from "./x11/server.ts";
import { listWindows, managerName, shownWindows, watchWindows } from "./x11/windows.ts";

/** What lasts as long as one connection to the X server. */
interface Tools {
  x: Server;
  camera: Camera;
  clipboard: Clipboard;
  foreground: Foreground;
}

function during<T>(step: string, call: Call, work: () => Promise<T>): Promise<T> {
  call.step(step);
  return call.race(work());
}

/** Ends a subscription that arrives after its call has. */
function subscription(starting: Promise<() => void>, call: Call): Promise<() => void> {
  return during("listening to the app", call, () => starting).catch((error: unknown) => {
    starting.then((stop) => stop()).catch(() => {});
    throw error;
  });
}

function requireXid(window: Window, what: string): number {
  const xid = xidOf(window);
  if (xid === undefined) throw waylandRefusal(what);
  return xid;
}

class LinuxDriver implements DesktopDriver {
  readonly name = "linux";
  readonly capabilities = {};
  readonly ask = ask;
  readonly #desktop = new Desktop();
  readonly #windows = new Windows(this.#desktop);
  /** The processes whose windows were last found to have no tree. */
  readonly #treeless = new Set<number | undefined>();
  readonly #audiences = new Map<number | undefined, Audience>();
  #tools: Tools | undefined;

  apps(call: Call): Promise<App[]> {
    return during("listing apps", call, async () => {
      const x = await this.#desktop.optionalX();
      const windows = x ? (await listWindows(x)).filter(({ managed }) => managed) : [];
      if (x && windows.length === 0 && !onWayland()) await managerName(x);
      const links = onWayland() ? await (await this.#desktop.bus.get()).links() : [];
      const pids = new Set([...windows, ...links].flatMap(({ pid }) => (pid && !asking.has(pid) ? pid : [])));
      const apps = await Promise.all([...pids].map((pid) => this.#identify(pid, windows)));
      return apps.filter((app) => app !== undefined);
    });
  }

  async identify(pid: number): Promise<App | undefined> {
    const x = await this.#desktop.optionalX().catch(() => undefined);
    return this.#identify(pid, x ? await listWindows(x) : []);
  }

  /** However an app is reached, it answers to its windows' classes too, so that a rule for one of them holds. */
  async #identify(pid: number, windows: { id: number; pid?: number }[]): Promise<App | undefined> {
    const app = asking.has(pid) ? undefined : identify(pid);
    const own = windows.filter((window) => window.pid === pid);
    if (!app || own.length === 0) return app;
    const x = await this.#desktop.x.get();
    const texts = await Promise.all(
      own.map(({ id }) => x.whileRootIsStill(`class ${id}`, () => x.text(id, "WM_CLASS"))),
    );
    const classes = texts.flatMap((text) => text?.split("\0").filter(Boolean) ?? []);
    return { ...app, aliases: [...new Set([...app.aliases, ...classes, ...namesByClass(app, classes)])] };
  }

  async installedNames(): Promise<string[]> {
    return installedNames();
  }

  async locate(name: string): Promise<App | undefined> {
    return findInstalled(name)?.app;
  }

  async windows(app: App, call: Call): Promise<Window[]> {
    // A headless browser is an app on a machine that has no desktop.
    if (!app.pid || asking.has(app.pid) || !(process.env.DISPLAY || onWayland())) return [];
    return during("listing the app's windows", call, () => this.#windows.list(app));
  }

  read(window: Window, request: ReadRequest, call: Call): Promise<UiNode> {
    return during("reading the window", call, async () => {
      if (request.seek?.css) throw new Problem("unsupported", "css: targets work only in web pages");
      // The frame is nearly always the same as last time, so reading does not wait to hear that.
      const likely = this.#windows.lastFrame(window);
      const locating = this.#windows.locate(window, Boolean(request.bounds || request.seek?.point));

      const placing = locating.then(({ place }) => place);
      const [{ frame, bounds, place }, early] = await Promise.all([
        locating,
        likely && readFrame(likely, placing, request, call),
        placing,
      ]);
      if (frame) this.#treeless.delete(window.app.pid);
      else if (window.kind !== "popup") this.#treeless.add(window.app.pid);
      // The only popups that are listed without a tree are tooltips.
      const bare: UiNode = {
        key: window.id,
        role: "tooltip",
        name: "",
        children: [],
        ...(request.seek?.point && { hit: true }),
      };
      const root = (frame === likely ? early : frame && (await readFrame(frame, place, request, call))) ?? bare;
      if (window.kind !== "popup" || root.role === "generic")
        root.role = window.kind === "dialog" ? "dialog" : "window";
      root.name = window.title || root.name;
      if (bounds) root.bounds = { ...bounds, x: 0, y: 0 };
      return root;
    });
  }

  prepare(window: Window, input: Input, foreground: boolean, call: Call): Promise<Delivery> {
    return during("choosing how to send the input", call, async () => {
      if (input.kind === "place" || input.kind === "window") {
        const xid = requireXid(window, "move, raise or close another's windows");
        return manage(await this.#desktop.x.get(), xid, window, input);
      }
      const again = (): ReturnType<Windows["locate"]> => this.#windows.locate(window, true);
      const located = await this.#windows.asRead(window);
      const tools = located.xid ? await this.#toolsOfX() : undefined;
      const destination = { ...located, window, again, layOut: layingOut(tools?.x, located.xid) };
      const delivery = await chooseRoute(destination, input, tools?.foreground, foreground, call);
      const audience = this.#audiences.get(window.app.pid);
      const readBack = input.kind === "type" && input.node?.editable;
      return tools && destination.xid && audience && !readBack
        ? withNudges(delivery, tools.x, destination.xid, audience)
        : delivery;
    });
  }

  watch(app: App, listener: (signal: Signal) => void, call: Call): Promise<() => void> {
    const audience: Audience = { heard: 0, tell: () => listener({}) };
    const hear = (signal: Signal): void => {
      audience.heard = performance.now();
      listener(signal);
    };
    const stopping = (async () => {
      const [x, session, links] = await Promise.all([
        this.#desktop.optionalX(),
        this.#desktop.bus.get(),
        this.#desktop.linksOf(app.pid),
      ]);
      // An app may show its window before it joins the bus. Its silence must not be taken for stillness.
      if (links.length === 0) throw new Problem("unavailable", "the app is not on the accessibility bus");
      const stops = await Promise.all([
        x && watchWindows(x, app.pid, () => listener({})),
        ...links.map((link) => session.listen(link, hear)),
      ]);
      this.#audiences.set(app.pid, audience);
      return (): void => {
        if (this.#audiences.get(app.pid) === audience) this.#audiences.delete(app.pid);
        for (const stop of stops) stop?.();
      };
    })();
    return subscription(stopping, call);
  }

  capture(window: Window, call: Call): Promise<Capture> {
    return during("capturing the window", call, async () => {
      const xid = requireXid(window, "take a picture of another");
      return (await this.#toolsOfX()).camera.capture(xid, call);
    });
  }

  async open(app: App, request: OpenRequest, call: Call): Promise<Opened | undefined> {
    if (request.profile || app.traits.includes("device")) return undefined;
    const observer = {
      apps: () => this.apps(call),
      windows: (each: App) => this.windows(each, call),
      hasTree: (window: Window) =>
        call.race(this.#windows.locate(window)).then(
          ({ frame }) => frame !== undefined,
          () => false,
        ),
    };
    return openApp(app, request, await call.race(this.#desktop.optionalX()), observer, call);
  }

  advice(app: App): string | undefined {
    if (!this.#treeless.has(app.pid)) return undefined;
    return "This app shows no controls through accessibility. Use a screenshot and points with foreground, or quit it and open it through Deskhand.";
  }

  async displays(call: Call): Promise<Display[]> {
    return during("listing displays", call, async () => listDisplays(await this.#desktop.x.get()));
  }

  async captureArea(area: Rect, call: Call): Promise<Capture> {
    if (onWayland()) throw waylandRefusal("take a picture of the screen");
    return during("capturing the screen", call, async () => captureScreen(await this.#desktop.x.get(), area));
  }

  surfaces(call: Call): Promise<Surface[]> {
    return during("listing what is on the screen", call, async () => {
      const shown = await shownWindows(await this.#desktop.x.get());
      return Promise.all(
        shown.map(async ({ id, pid, bounds }) => ({
          id: windowId(id),
          app: pid ? await this.#identify(pid, shown) : undefined,
          bounds,
        })),
      );
    });
  }

  readClipboard(call: Call): Promise<string> {
    return during("reading the clipboard", call, async () => (await this.#toolsOfX()).clipboard.read(call));
  }

  writeClipboard(text: string, call: Call): Promise<void> {
    return during("writing the clipboard", call, async () => (await this.#toolsOfX()).clipboard.write(text, call));
  }

  async watchPixels(window: Window, listener: () => void, call: Call): Promise<() => void> {
    const xid = requireXid(window, "watch another's pixels");
    return watchDamage(await call.race(this.#desktop.x.get()), xid, listener);
  }

  async observe(app: App, listener: (input: UserInput) => void, call: Call): Promise<() => void> {
    if (onWayland()) throw waylandRefusal("see the input that goes to another");
    const { foreground } = await call.race(this.#toolsOfX());
    return subscription(
      observeUser(foreground, app.pid, () => this.#windows.list(app), listener),
      call,
    );
  }

  diagnose(call: Call): Promise<Diagnosis[]> {
    return diagnose(this.#desktop, call);
  }

  async repair(name: string, call: Call): Promise<string> {
    if (name !== SWITCH) throw new Problem("unsupported", "Deskhand cannot put that right itself");
    await call.race(switchOn());
    return "Accessibility is switched on. Restart the apps that showed no controls.";
  }

  mustStay(): boolean {
    return this.#tools?.clipboard.held ?? false;
  }

  async dispose(): Promise<void> {
    this.#desktop.close();
  }

  async #toolsOfX(): Promise<Tools> {
    const x = await this.#desktop.x.get();
    if (this.#tools?.x !== x)
      this.#tools = { x, camera: new Camera(x), clipboard: new Clipboard(x), foreground: new Foreground(x) };
    return this.#tools;
  }
}

export function createLinuxDriver(): DesktopDriver {
  return new LinuxDriver();
}
