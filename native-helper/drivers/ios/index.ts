import { hasCode, messageOf, Problem } from "../../../src/protocol/errors.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { fold, plural, quote } from "../../../src/protocol/text.ts";
import type { Call } from "../../call.ts";
import type { Log, LogKind } from "../common/logs.ts";
import { prepareTouch } from "../common/phone/delivery.ts";
import { PHONE_CAPABILITIES, parseDestination, refusePath, screenWindow } from "../common/phone/phone.ts";
import { Screens } from "../common/phone/screens.ts";
import type {
  App,
  Capture,
  Delivery,
  DesktopDriver,
  Diagnosis,
  Driver,
  Input,
  OpenRequest,
  ReadRequest,
  Window,
} from "../driver.ts";
import type { Measurement } from "../measurements.ts";
import { findHid } from "./hid.ts";
import { readLog } from "./log.ts";
import { Mirror } from "./mirror.ts";
import { NO_XCODE, Simctl, type Simulated } from "./simctl.ts";
import { Simulator } from "./simulator.ts";

const PREFIX = "ios:";
const LAUNCH_MS = 500;
/** How long a tool that has failed is passed over. */
const RETRY_TOOL_MS = 60_000;

/** What is remembered of one simulator. */
interface Known {
  udid: string;
  screens: Screens;
  /** It was told to shut down, so its going is no accident. */
  leaving?: boolean;
  /** Pixels per point. */
  scale?: number;
  mirror?: Mirror;
  /** When its tool last failed to read it while the Simulator's window could be read. */
  toolFailed?: number;
}

function appOf({ udid, name, runtime, state }: Simulated): App {
  return {
    id: PREFIX + udid,
    name: `${name} (${runtime})`,
    aliases: state ? [udid] : [udid, name, "ios"],
    signer: "",
    running: state !== "shut down",
    traits: ["device", "emulator"],
    state,
  };
}

class IosDriver implements Driver {
  readonly name = "ios";
  readonly capabilities = PHONE_CAPABILITIES;
  readonly devices = true;
  readonly #desktop: DesktopDriver;
  readonly #simctl = new Simctl();
  readonly #known = new Map<string, Known>();

  constructor(desktop: DesktopDriver) {
    this.#desktop = desktop;
  }

  /** Xcode makes a dozen simulators for each system. Of those that are shut down, only the newest system's are listed. */
  async apps(call: Call): Promise<App[]> {
    const all = (await this.#simctl.available(call)) ? await this.#simctl.list(call) : [];
    return all.filter(({ state, runtime }) => state !== "shut down" || runtime === all[0]?.runtime).map(appOf);
  }

  async locate(name: string, call: Call): Promise<App | undefined> {
    if (!name.toLowerCase().startsWith(PREFIX)) return undefined;
    const wanted = fold(name.slice(PREFIX.length));
    const all = await this.#simctl.list(call);
    const named = all.filter((each) => [each.udid, each.name, appOf(each).name].map(fold).includes(wanted));
    const booted = (wanted === "" || wanted === "booted" ? all : named).filter(({ state }) => !state);
    const matches = booted.length > 0 ? booted : named;
    if (matches.length === 1) return appOf(matches[0] as Simulated);
    if (matches.length === 0)
      throw new Problem("no-app", `no simulator is ${quote(name)}`, { next: "apps lists them." });
    const lines = matches.map(appOf).map((app) => `${app.id} ${quote(app.name)}`);
    throw new Problem("ambiguous", `${matches.length} simulators match ${quote(name)}`, { next: "Use one of:", lines });
  }

  async windows(app: App, call: Call): Promise<Window[]> {
    if (!app.id.startsWith(PREFIX)) return [];
    const known = this.#knownOf(app);
    const phone = this.#phone(known);
    try {
      if (phone) return [screenWindow(app, known.screens.current(call) ?? (await known.screens.look(phone, call)))];
    } catch (error) {
      if (!hasCode(error, "unavailable")) throw error;
    }
    try {
      await this.#simctl.requireBooted(known.udid, call);
    } catch (error) {
      if (known.leaving && hasCode(error, "unavailable")) return [];
      throw error;
    }
    // A screenshot needs no tree. A read says why there is none.
    return [screenWindow(app, { area: phone ? undefined : (await this.#mirror(known, call)).area })];
  }

  async read(window: Window, request: ReadRequest, call: Call): Promise<UiNode> {
    const known = this.#knownOf(window.app);
    const phone = this.#phone(known);
    const mirrored = async (): Promise<UiNode> => (await this.#mirror(known, call)).read(request, call);
    if (!phone) return mirrored();
    try {
      return await known.screens.read(phone, window, request, call);
    } catch (error) {
      // A tool that is installed may still be broken, as idb is without its companion.
      const tree = hasCode(error, "unavailable") ? await mirrored().catch(() => undefined) : undefined;
      if (!tree) throw error;
      known.toolFailed = performance.now();
      return tree;
    }
  }

  async prepare(window: Window, input: Input, foreground: boolean, call: Call): Promise<Delivery> {
    const known = this.#knownOf(window.app);
    if (input.kind === "navigate") {
      const launch = await this.#simctl.planLaunch(known.udid, input.url, call);
      return {
        route: "simctl",
        presses: "target",
        latency: LAUNCH_MS,
        send: (sending) => launch(sending).then(() => known.screens.outdate()),
      };
    }
    if (input.kind === "window" && input.action === "quit") {
      const send = async (sending: Call): Promise<void> => {
        await this.#simctl.must(["shutdown", known.udid], sending, { sends: true });
        known.screens.outdate();
        known.leaving = true;
      };
      return { route: "simctl", presses: "target", latency: 0, send };
    }
    const phone = this.#phone(known);
    if (input.kind === "type") await phone?.preparePaste(input, call);
    if (phone) return prepareTouch(phone, known.screens, window, input, call);
    return (await this.#mirror(known, call)).prepare(input, foreground, call);
  }

  async capture(window: Window, call: Call): Promise<Capture> {
    const capture = await this.#capture(this.#knownOf(window.app), call);
    const { bounds = capture.area } = window;
    if (bounds.width > bounds.height === capture.area.width > capture.area.height) return capture;
    throw new Problem("unavailable", "simctl's picture lies sideways to the app, so its points would miss", {
      next: "Take a snapshot, or ask the user to turn the simulator.",
    });
  }

  async logs({ app, guest }: Window, kind: LogKind | undefined, call: Call): Promise<Log | undefined> {
    const { udid, screens } = this.#knownOf(app);
    if (!guest || (kind ?? "output") !== "output") return undefined;
    return readLog(this.#simctl, udid, screens.last?.pid ?? guest.name, call);
  }

  async open(app: App, { url, path }: OpenRequest, call: Call): Promise<{ app: App } | undefined> {
    if (!app.id.startsWith(PREFIX)) return undefined;
    refusePath(path);
    if (url !== undefined) parseDestination(url);
    const known = this.#knownOf(app);
    // simctl says "Booted" long before the home screen is up, so this waits for a booted one too.
    await this.#simctl.boot(known.udid, call, !app.running);
    known.leaving = false;
    if (url !== undefined) {
      await (await this.#simctl.planLaunch(known.udid, url, call))(call);
      await call.sleep(LAUNCH_MS);
    }
    known.screens.outdate();
    return { app: { ...app, running: true, state: undefined } };
  }

  async install(app: App | undefined, path: string, replace: boolean, call: Call): Promise<Measurement[] | undefined> {
    if (!app?.id.startsWith(PREFIX)) return undefined;
    if (!/\.app\/?$/i.test(path)) {
      throw new Problem("bad-file", "a simulator takes an .app", {
        next: "Build for the simulator, and give its path.",
      });
    }
    return this.#simctl.install(this.#knownOf(app).udid, path, replace, call);
  }

  async diagnose(call: Call): Promise<Diagnosis[]> {
    try {
      if (!(await this.#simctl.available(call))) {
        return [{ name: "simctl", status: "absent", detail: NO_XCODE.message, fix: NO_XCODE.next }];
      }
      const all = await this.#simctl.list(call);
      const detail = `${plural(all.length, "simulator")}, ${all.filter(({ state }) => !state).length} booted`;
      const hid = findHid();
      const fix = "brew install cameroncooke/axe/axe";
      const touch: Diagnosis = hid
        ? { name: "simulator input", status: "ok", detail: hid.path }
        : { name: "simulator input", status: "absent", detail: "without AXe or idb, Simulator.app is used", fix };
      return [{ name: "simctl", status: "ok", detail }, touch];
    } catch (error) {
      return [{ name: "simctl", status: "failed", detail: messageOf(error), fix: "Run xcrun simctl list to see why." }];
    }
  }

  async dispose(): Promise<void> {
    this.#known.clear();
  }

  #knownOf({ id }: App): Known {
    const known = this.#known.get(id) ?? { udid: id.slice(PREFIX.length), screens: new Screens() };
    this.#known.set(id, known);
    return known;
  }

  /** Looked for each time, so that installing a tool needs no restart. */
  #phone({ udid, toolFailed = -RETRY_TOOL_MS }: Known): Simulator | undefined {
    const hid = performance.now() - toolFailed >= RETRY_TOOL_MS ? findHid() : undefined;
    return hid && new Simulator(this.#simctl, hid, udid);
  }

  async #mirror(known: Known, call: Call): Promise<Mirror> {
    if (known.mirror) return known.mirror;
    const device = (await this.#simctl.list(call)).find(({ udid }) => udid === known.udid);
    if (!device) throw new Problem("no-app", "the simulator has been deleted");
    known.mirror = new Mirror(this.#desktop, device, (await this.#capture(known, call)).area);
    return known.mirror;
  }

  async #capture(known: Known, call: Call): Promise<Capture> {
    const { data, width, height } = await this.#simctl.screenshot(known.udid, call);
    known.scale ||= Number(
      (await this.#simctl.must(["getenv", known.udid, "SIMULATOR_MAINSCREEN_SCALE"], call)).stdout,
    );
    if (!known.scale) throw new Problem("unavailable", "the simulator did not say what scale its screen has");
    const area = { x: 0, y: 0, width: width / known.scale, height: height / known.scale };
    return { pixels: { format: "png", data }, area };
  }
}

export function createIosDriver(desktop: DesktopDriver): Driver {
  return new IosDriver(desktop);
}
