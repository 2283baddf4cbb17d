import { hasCode, messageOf, Problem } from "../../../src/protocol/errors.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { plural, quote } from "../../../src/protocol/text.ts";
import { type Call, withCall } from "../../call.ts";
import type { Log, LogKind } from "../common/logs.ts";
import { prepareTouch } from "../common/phone/delivery.ts";
import { PHONE_CAPABILITIES, refusePath, screenWindow, unsupported } from "../common/phone/phone.ts";
import { excerpt, printed } from "../common/phone/tool.ts";
import type { App, Capture, Delivery, Diagnosis, Driver, Input, OpenRequest, ReadRequest, Window } from "../driver.ts";
import type { Measurement } from "../measurements.ts";
import { Adb, type Attached } from "./adb.ts";
import { Device, hasConsole } from "./device.ts";
import { readLogcat } from "./logcat.ts";
import { installApk, planLaunch } from "./packages.ts";

const PREFIX = "android:";
const BOOT_POLL_MS = 500;
const STOP_MS = 2_000;

class AndroidDriver implements Driver {
  readonly name = "android";
  readonly capabilities = PHONE_CAPABILITIES;
  readonly devices = true;
  readonly #adb: Adb;
  readonly #devices = new Map<string, Device>();
  /** A device has been asked for, and not merely listed. */
  #inUse = false;

  constructor(adb: Adb) {
    this.#adb = adb;
  }

  async apps(call: Call): Promise<App[]> {
    if (!this.#adb.path) return [];
    const all = await this.#adb.devices(call);
    if (all.length === 0 && !this.#inUse) await this.#adb.stopOwnServer(call);
    return Promise.all(all.map((attached) => this.#describe(attached, call)));
  }

  async locate(name: string, call: Call): Promise<App | undefined> {
    if (!name.toLowerCase().startsWith(PREFIX)) return undefined;
    this.#inUse = true;
    const serial = name.slice(PREFIX.length);
    const all = await this.#adb.devices(call);
    const [match, ...others] = all.filter((each) => !serial || each.serial === serial);
    if (match && others.length === 0) return this.#describe(match, call);
    const lines = all.map((each) => `${quote(PREFIX + each.serial)} ${each.state}`);
    const next = all.length > 0 ? "Use one of:" : "Ask the user to start an emulator or connect a phone.";
    if (match) throw new Problem("ambiguous", `${all.length} Android devices are attached`, { next, lines });
    throw new Problem("no-app", `no Android device ${serial && `${quote(serial)} `}is attached`, { next, lines });
  }

  async windows(app: App, call: Call): Promise<Window[]> {
    if (!app.id.startsWith(PREFIX)) return [];
    this.#inUse = true;
    const device = this.#device(app);
    try {
      const front =
        device.screens.current(call) ?? (await device.glance(call)) ?? (await device.screens.look(device, call));
      return [screenWindow(app, front)];
    } catch (error) {
      // Otherwise a pulled cable would pass for a window that the input closed.
      if (!device.leaving || !hasCode(error, "unavailable")) throw error;
      const attached = await this.#adb.devices(call);
      if (attached.some(({ serial, state }) => serial === device.serial && state === "device")) throw error;
      return [];
    }
  }

  read(window: Window, request: ReadRequest, call: Call): Promise<UiNode> {
    const device = this.#device(window.app);
    return device.screens.read(device, window, request, call);
  }

  async prepare(window: Window, input: Input, _foreground: boolean, call: Call): Promise<Delivery> {
    const device = this.#device(window.app);
    if (input.kind === "navigate") {
      return {
        route: "activity manager",
        presses: "target",
        latency: device.latency,
        send: await planLaunch(device, input.url, call),
      };
    }
    if (input.kind === "window" && input.action === "quit") return this.#shutDown(device);
    if (input.kind === "type" || input.kind === "press") await device.prepareKeys(input, call);
    return prepareTouch(device, device.screens, window, input, call);
  }

  capture(window: Window, call: Call): Promise<Capture> {
    return this.#device(window.app).capture(window, call);
  }

  async logs({ app, guest }: Window, kind: LogKind | undefined, call: Call): Promise<Log | undefined> {
    return guest && (kind ?? "output") === "output" ? readLogcat(this.#device(app), guest.id, call) : undefined;
  }

  async open(app: App, request: OpenRequest, call: Call): Promise<{ app: App } | undefined> {
    if (!app.id.startsWith(PREFIX)) return undefined;
    refusePath(request.path);
    const device = this.#device(app);
    let status = await device.status(call);
    while (!status.booted) {
      call.step("waiting for the device to finish booting");
      await call.sleep(BOOT_POLL_MS);
      status = await device.status(call);
    }
    const launch = request.url === undefined ? undefined : await planLaunch(device, request.url, call);
    if (status.asleep) {
      await device.input("input keyevent KEYCODE_WAKEUP", call);
      await call.sleep(BOOT_POLL_MS);
      status = await device.status(call);
    }
    device.requireUsable(status);
    await launch?.(call);
    return { app: { ...app, state: undefined } };
  }

  async install(app: App | undefined, path: string, replace: boolean, call: Call): Promise<Measurement[] | undefined> {
    const apk = /\.apk$/i.test(path);
    if (!app?.id.startsWith(PREFIX)) {
      if (!apk) return undefined;
      throw new Problem("bad-arguments", "an .apk goes on an Android device", {
        next: "Give app as android:<serial>.",
      });
    }
    if (!apk)
      throw new Problem("bad-file", "an Android device takes an .apk", { next: "Build one, and give its path." });
    return installApk(this.#adb, this.#device(app), path, replace, call);
  }

  async diagnose(call: Call): Promise<Diagnosis[]> {
    const { path, missing } = this.#adb;
    if (!path) return [{ name: "adb", status: "absent", detail: missing.message, fix: missing.next }];
    try {
      const states = (await this.apps(call)).map(({ id, state }) => `; ${id} ${state ?? "ready"}`);
      return [{ name: "adb", status: "ok", detail: `${path}, ${plural(states.length, "device")}${states.join("")}` }];
    } catch (error) {
      return [{ name: "adb", status: "failed", detail: messageOf(error), fix: "Run adb devices to see why." }];
    }
  }

  /** Once a device is in use, the user's other tools may have come to share adb's server, so it stays. */
  async dispose(): Promise<void> {
    if (!this.#inUse) await withCall(STOP_MS, (call) => this.#adb.stopOwnServer(call)).catch(() => undefined);
    this.#devices.clear();
  }

  #device({ id }: Pick<App, "id">): Device {
    const device = this.#devices.get(id) ?? new Device(this.#adb, id.slice(PREFIX.length));
    this.#devices.set(id, device);
    return device;
  }

  async #describe({ serial, state, model }: Attached, call: Call): Promise<App> {
    const id = PREFIX + serial;
    const device = this.#device({ id });
    let trouble: string | undefined = state;
    if (state === "device") {
      device.leaving = false;
      trouble = await device.trouble(call);
    }
    return {
      id,
      name: model ?? serial,
      aliases: [serial, "android"],
      // A network address may lead to another device tomorrow.
      signer: model ?? "",
      running: true,
      traits: device.emulator ? ["device", "emulator"] : ["device"],
      state: trouble,
    };
  }

  #shutDown(device: Device): Delivery {
    if (!hasConsole(device.serial)) {
      throw unsupported("only an emulator on this computer is shut down", "Ask the user to switch the device off.");
    }
    const send = async (call: Call): Promise<void> => {
      device.leaving = true;
      const output = await this.#adb.on(device.serial, ["emu", "kill"], call, { sends: true });
      device.screens.outdate();
      if (!output.ok || /^KO/m.test(printed(output))) {
        device.leaving = false;
        throw new Problem("unavailable", `the emulator's console answered ${excerpt(printed(output))}`);
      }
      call.step("waiting for the emulator to shut down");
      const online = ({ serial, state }: Attached): boolean => serial === device.serial && state === "device";
      while ((await this.#adb.devices(call)).some(online)) await call.sleep(BOOT_POLL_MS);
    };
    return { route: "emulator console", presses: "target", latency: 0, send };
  }
}

export function createAndroidDriver(options: { adb: () => string | undefined }): Driver {
  return new AndroidDriver(new Adb(options.adb));
}
