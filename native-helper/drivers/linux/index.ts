/** The Linux desktop: AT-SPI over D-Bus for trees and actions, and X11 or Wayland for windows, pixels and real input. */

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
import { treelessAdvice } from "./apps/accessibility.ts";
import { findInstalled, identify, installedNames, namesByClass } from "./apps/identity.ts";
import { ask, asking } from "./ask.ts";
import { readFrame } from "./atspi/read.ts";
import { switchOn } from "./atspi/session.ts";
import { onWayland, waylandRefusal } from "./desktop.ts";
import { diagnose, ENTRY, EXTENSION, SWITCH } from "./diagnose.ts";
import { captureUnderMenus, drawnMenus } from "./drawn-menus.ts";
import { HostingDesktop } from "./guests.ts";
import { orWithoutTree } from "./hangs.ts";
import { noticingCopies } from "./input/copying.ts";
import { Foreground } from "./input/foreground.ts";
import { type Audience, withNudges } from "./input/nudge.ts";
import { chooseRoute } from "./input/routes.ts";
import { layingOut } from "./input/scrolling.ts";
import { manage } from "./input/window.ts";
import { observeUser } from "./observe.ts";
import { openApp } from "./open.ts";
import { userInputReported, watchUserInput } from "./user-input.ts";
import { installExtension } from "./wayland/gnome/install.ts";
import { installEntry } from "./wayland/kde/install.ts";
import { type SystemClipboard, type WindowSystem, watchWindows } from "./window-system.ts";
import { systemIdOf, Windows, windowId } from "./windows.ts";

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

function requireId(window: Window, what: string): number {
  const id = systemIdOf(window);
  if (id === undefined) throw waylandRefusal(what);
  return id;
}

class LinuxDriver implements DesktopDriver {
  readonly name = "linux";
  readonly repairs: string[] = [SWITCH, EXTENSION, ENTRY];
  readonly capabilities = {};
  readonly ask = ask;
  readonly #desktop: HostingDesktop;
  readonly #windows: Windows;
  /** The processes whose windows were last found to have no tree. */
  readonly #treeless = new Set<number | undefined>();
  readonly #drawnMenus = new WeakSet<Window>();
  readonly #audiences = new Map<number | undefined, Audience>();
  #foreground: Foreground | undefined;
  /** The clipboard that was last written to. */
  #clipboard: SystemClipboard | undefined;

  constructor(home: string | undefined) {
    this.#desktop = new HostingDesktop(home);
    this.#windows = new Windows(this.#desktop);
  }

  apps(call: Call): Promise<App[]> {
    return during("listing apps", call, async () => {
      const system = await this.#desktop.optionalSystem();
      const windows = system ? (await system.list()).filter(({ managed }) => managed) : [];
      if (system && windows.length === 0 && !onWayland()) await system.name();
      const links = system && !system.partial ? [] : await (await this.#desktop.bus.get()).links();
      const pids = new Set([...windows, ...links].flatMap(({ pid }) => (pid && !asking.has(pid) ? pid : [])));
      const apps = await Promise.all([...pids].map((pid) => this.#identify(pid, windows)));
      return apps.filter((app) => app !== undefined);
    });
  }

  async identify(pid: number): Promise<App | undefined> {
    const system = await this.#desktop.optionalSystem().catch(() => undefined);
    return this.#identify(pid, system ? await system.list() : []);
  }

  /** However an app is reached, it answers to its windows' classes too, so that a rule for one of them holds. */
  async #identify(pid: number, windows: { id: number; pid?: number }[]): Promise<App | undefined> {
    const app = asking.has(pid) ? undefined : identify(pid);
    const own = windows.filter((window) => window.pid === pid);
    if (!app || own.length === 0) return app;
    const system = await this.#desktop.system();
    const classes = (await Promise.all(own.map(({ id }) => system.classes(id)))).flat();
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
    return during("listing the app's windows", call, async () => {
      const list = (): Promise<Window[][]> => Promise.all([drawnMenus(this.#desktop, app), this.#windows.list(app)]);
      const [menus = [], windows = []] = await orWithoutTree(this.#desktop, app, call, list);
      for (const menu of menus) this.#drawnMenus.add(menu);
      return [...menus, ...windows];
    });
  }

  read(window: Window, request: ReadRequest, call: Call): Promise<UiNode> {
    const read = (): Promise<UiNode> => this.#read(window, request, call);
    return during("reading the window", call, () => orWithoutTree(this.#desktop, window.app, call, read));
  }

  async #read(window: Window, request: ReadRequest, call: Call): Promise<UiNode> {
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
    const hung = !frame && (await this.#desktop.hasHungTree(window.app.pid));
    if (frame || hung) this.#treeless.delete(window.app.pid);
    else if (window.kind !== "popup") this.#treeless.add(window.app.pid);
    // The only popups that are listed without a tree are tooltips, and the menus of an app that has none.
    const bare: UiNode = {
      key: window.id,
      role: this.#drawnMenus.has(window) ? "menu" : "tooltip",
      name: "",
      children: [],
      ...(request.seek?.point && { hit: true }),
      ...(hung && { unsearched: "hung" }),
    };
    const root = (frame === likely ? early : frame && (await readFrame(frame, place, request, call))) ?? bare;
    // Java does not tell the window system that a dialog without an owner is one.
    const isDialog = window.kind === "dialog" || root.role === "dialog";
    if (window.kind !== "popup" || root.role === "generic") root.role = isDialog ? "dialog" : "window";
    root.name = window.title || root.name;
    if (bounds) root.bounds = { ...bounds, x: 0, y: 0 };
    await userInputReported();
    return root;
  }

  prepare(window: Window, input: Input, foreground: boolean, call: Call): Promise<Delivery> {
    return during("choosing how to send the input", call, async () => {
      if (input.kind === "place" || input.kind === "window") {
        const id = requireId(window, "move, raise or close another's windows");
        return manage(await this.#desktop.system(), id, window, input);
      }
      const again = (): ReturnType<Windows["locate"]> => this.#windows.locate(window, true);
      const located = await this.#windows.asRead(window);
      const system = located.systemId ? await this.#desktop.system() : undefined;
      // Real input is safe only where every window that could take it is known.
      const lent = system && !system.partial ? this.#foregroundOf(system) : undefined;
      const audience = this.#audiences.get(window.app.pid);
      const destination = { ...located, window, again, audience, layOut: layingOut(system, located.systemId) };
      const delivery = await chooseRoute(destination, input, lent, foreground, call);
      const readBack = input.kind === "type" && input.node?.editable;
      if (!system || !destination.systemId || !audience || readBack) return delivery;
      const nudging = withNudges(delivery, system, destination.systemId, audience);
      const mayCopy = input.kind === "click" || input.kind === "press" || input.kind === "act";
      return mayCopy ? noticingCopies(nudging, system, window.app.pid, audience) : nudging;
    });
  }

  watch(app: App, listener: (signal: Signal) => void, call: Call): Promise<() => void> {
    const audience: Audience = { heard: 0, userInputAt: Number.NEGATIVE_INFINITY, tell: () => listener({}) };
    const hear = (signal: Signal): void => {
      audience.heard = performance.now();
      listener(signal);
    };
    const stopping = (async () => {
      const [system, session, links] = await Promise.all([
        this.#desktop.optionalSystem(),
        this.#desktop.bus.get(),
        this.#desktop.linksOf(app.pid),
      ]);
      // An app may show its window before it joins the bus. Its silence must not be taken for stillness.
      if (links.length === 0) throw new Problem("unavailable", "the app is not on the accessibility bus");
      const hearUser = (signal: Signal): void => {
        audience.userInputAt = signal.userInputAt ?? audience.userInputAt;
        for (const link of links) link.memory.noteInput();
        listener(signal);
      };
      const stops = await Promise.all([
        system && watchWindows(system, app.pid, () => listener({})),
        system && watchUserInput(system, app.pid, hearUser),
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
      const id = requireId(window, "take a picture of another");
      return (await captureUnderMenus(this.#desktop, window)) ?? (await this.#desktop.system()).capture(id, call);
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
    return openApp(app, request, await call.race(this.#desktop.optionalSystem()), observer, call);
  }

  advice(app: App): string | undefined {
    return this.#treeless.has(app.pid) ? treelessAdvice(app.pid) : undefined;
  }

  async displays(call: Call): Promise<Display[]> {
    return during("listing displays", call, async () => (await this.#desktop.whole("list the displays")).displays());
  }

  captureArea(area: Rect, call: Call): Promise<Capture | undefined> {
    return during("capturing the screen", call, async () =>
      (await this.#desktop.whole("take a picture of the screen")).captureArea?.(area),
    );
  }

  surfaces(call: Call): Promise<Surface[]> {
    return during("listing what is on the screen", call, async () => {
      const shown = await (await this.#desktop.whole("see the others on the screen")).shown();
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
    return during("reading the clipboard", call, async () => (await this.#desktop.system()).clipboard.read(call));
  }

  writeClipboard(text: string, call: Call): Promise<void> {
    return during("writing the clipboard", call, async () => {
      this.#clipboard = (await this.#desktop.system()).clipboard;
      await this.#clipboard.write(text, call);
    });
  }

  async watchPixels(window: Window, listener: () => void, call: Call): Promise<() => void> {
    const id = requireId(window, "watch another's pixels");
    return (await call.race(this.#desktop.system())).watchPixels(id, listener);
  }

  async observe(app: App, listener: (input: UserInput) => void, call: Call): Promise<() => void> {
    const system = await call.race(this.#desktop.whole("see the input that goes to another"));
    return subscription(
      observeUser(this.#foregroundOf(system), app.pid, () => this.#windows.list(app), listener),
      call,
    );
  }

  diagnose(call: Call): Promise<Diagnosis[]> {
    return diagnose(this.#desktop, call);
  }

  async repair(name: string, call: Call): Promise<string> {
    if (name === EXTENSION) return installExtension(call);
    if (name === ENTRY) return installEntry();
    if (name !== SWITCH) throw new Problem("unsupported", "Deskhand cannot fix that itself");
    await call.race(switchOn());
    return "Accessibility is switched on. Restart the apps that showed no controls.";
  }

  mustStay(): boolean {
    return this.#clipboard?.held ?? false;
  }

  async unused(): Promise<void> {
    this.#desktop.portal.close();
  }

  async dispose(): Promise<void> {
    this.#desktop.close();
  }

  #foregroundOf(system: WindowSystem): Foreground {
    if (this.#foreground?.system !== system) this.#foreground = new Foreground(system);
    return this.#foreground;
  }
}

export function createLinuxDriver(home?: string): DesktopDriver {
  return new LinuxDriver(home);
}
