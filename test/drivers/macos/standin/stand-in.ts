/**
 * A pretend Mac for the real driver to run against, through real koffi. It shows that the driver keeps to the ABI and
 * to the documented rules, not that macOS behaves like this. One is open at a time in a process.
 */

import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import koffi from "koffi";
import sharp from "sharp";
import type { MacHost, Tool, ToolResult } from "../../../../native-helper/drivers/macos/host.ts";
import { createMacDriver } from "../../../../native-helper/drivers/macos/index.ts";
import { contains } from "../../../../src/protocol/node.ts";
import { type AppSpec, FakeApp } from "./app.ts";
import type { FakeElement } from "./element.ts";
import { buildLibrary, data, encode, members, Native, url } from "./library.ts";

export * from "./element.ts";
export type { AppSpec, FakeApp };

const path = buildLibrary();
const library = koffi.load(path);
const c = {
  reset: library.func("void standin_reset(void *react)"),
  set: library.func("void standin_set(const char *key, void *value)"),
  element: library.func("void standin_element(int32_t id, void *value)"),
  announce: library.func("void standin_announce(const char *kind, int32_t pid, void *value)"),
  count: library.func("long standin_count(const char *what)"),
};
let open: StandIn;
const react = koffi.register(
  (json: string) => open.react(JSON.parse(json)),
  koffi.pointer(koffi.proto("int32_t", ["str"])),
);

/** Key codes 0 to 50, plain and with Shift. */
export const US = [
  "asdfhgzxcv§bqweryt123465=97-80]ou[ip\rlj'k;\\,/nm.\t `",
  'ASDFHGZXCV±BQWERYT!@#$^%+(&_*)}OU{IP\rLJ"K:|<?NM>\t ~',
];
export const GERMAN = [
  "asdfhgyxcv\0bqwerzt123465\u000097ß80+ouüip\rljäkö#,-nm.\t <",
  "ASDFHGYXCV°BQWERZT!\"§$&%\0)/?(=*OUÜIP\rLJÄKÖ';_NM:\t >",
];

export const succeeded = (stdout = ""): ToolResult => ({ ok: true, stdout, stderr: "" });
export const failed = (stderr: string): ToolResult => ({ ok: false, stdout: "", stderr });

export class StandIn {
  readonly home = mkdtempSync(join(tmpdir(), "deskhand-mac-"));
  readonly applications = join(this.home, "Applications");
  /** As Documents is, with a prompt that the user has not answered until `documentsAllowed`. */
  readonly documents = join(this.home, "Documents");
  documentsAllowed = false;
  /** The app whose Space the user is on, if it is in full screen. The others are then on another one. */
  fullScreen?: FakeApp;
  /** The app that AppKit's cache goes on naming as the front one. */
  frozenFront?: FakeApp;
  /** The permissions that an earlier build has an entry for, which keeps macOS from prompting. */
  readonly staleEntries = new Set<string>();
  /** Front first. */
  running: FakeApp[] = [];
  pointer = { x: 700, y: 500 };
  displays: any[] = [{ x: 0, y: 0, width: 1440, height: 900, scale: 2 }];
  /** Windows above those of the apps, as `{ pid, layer, bounds }`. */
  overlays: any[] = [];
  /** The permission prompts shown, the tools run, and the events sent to the real devices' stream. */
  readonly prompts: string[] = [];
  readonly runs: { tool: Tool; args: string[]; input?: string }[] = [];
  readonly realEvents: any[] = [];
  /** Replace one to play a tool differently. */
  readonly tools: Partial<
    Record<Tool, (args: string[], input: string, signal: AbortSignal) => ToolResult | Promise<ToolResult>>
  > = {
    open: (args) => this.#open(args),
    screencapture: (args) => this.#capture(args),
    tccutil: ([, service]) => {
      this.staleEntries.delete(service === "ScreenCapture" ? "Screen Recording" : service);
      return succeeded();
    },
  };
  readonly host: MacHost = {
    standIn: path,
    applications: [this.applications],
    guarded: [this.documents],
    run: async (tool, args, signal, input) => {
      this.runs.push({ tool, args, input });
      return this.tools[tool]?.(args, input ?? "", signal) ?? failed(`${tool} is not played`);
    },
  };
  readonly driver = createMacDriver(this.home, this.host);
  readonly #installed = new Map<string, AppSpec>();
  readonly #elements = new Map<number, FakeElement>();
  #helperHash = "";
  #pids = 500;

  constructor() {
    open = this;
    c.reset(react);
    const state = { trusted: true, recording: true, monitoring: true, session: {}, pasteboard: {}, user: { idle: 60 } };
    for (const [key, value] of Object.entries(state)) this.set(key, value);
    this.setLayout("US", US);
    this.rebuildHelper("first");
    this.publish();
  }

  get front(): FakeApp | undefined {
    return this.running[0];
  }

  /** `held`: references that the driver owns. `alive`: all objects. `messages`: sent to apps. `unbuilt`: of those, to rows out of view. */
  count(what: "held" | "alive" | "messages" | "unbuilt"): number {
    return c.count(what);
  }

  /** `trusted`, `recording`, `monitoring`, `session`, `pasteboard`, `user` or `lines`: see the C files. */
  set(key: string, value: unknown) {
    c.set(key, encode(value));
  }

  setLayout(name: string, [plain, shifted]: string[], inputMethod?: string) {
    const table = [plain, shifted, "", "", plain].map((row) => row.padEnd(128, "\0")).join("");
    const layout = { kTISPropertyInputSourceID: name, kTISPropertyUnicodeKeyLayoutData: data(table) };
    this.set("layout", layout);
    this.set("input source", inputMethod ? { kTISPropertyInputSourceID: inputMethod } : layout);
  }

  /** Gives the helper another code hash, as an update does. */
  rebuildHelper(hash: string) {
    this.#helperHash = hash;
    this.#publishFiles();
  }

  install(spec: AppSpec) {
    const bundle = this.#bundleOf(spec);
    if (spec.inDocuments) this.set("guarding", true);
    for (const file of ["MacOS", ...(spec.files ?? [])]) mkdirSync(join(bundle, "Contents", file), { recursive: true });
    this.#installed.set(bundle, spec);
    this.#publishFiles();
    return bundle;
  }

  /** Starts an app behind the others. */
  launch(spec: AppSpec) {
    this.install(spec);
    const app = new FakeApp(this, spec, ++this.#pids);
    this.running.push(app);
    app.publish(app.root.all());
    return app;
  }

  quit(app: FakeApp) {
    this.running = this.running.filter((other) => other !== app);
    app.destroy(app.root.all());
    this.publish();
  }

  activate(app: FakeApp) {
    this.running = [app, ...this.running.filter((other) => other !== app)];
    if (app !== this.fullScreen) this.fullScreen = undefined;
    for (const each of this.running) each.publish(each.spec.swiftUI ? each.root.all() : []);
  }

  isElsewhere(app: FakeApp) {
    return this.fullScreen !== undefined && app !== this.fullScreen;
  }

  /** Input of the user's own, as an event tap sees it. */
  userEvent(app: FakeApp, event: object) {
    this.announce("tap", app.pid, new Native("event", [], "", members(event)));
  }

  /** Resolves to the references that the driver still holds, which should be none. */
  async close() {
    await this.driver.dispose();
    rmSync(this.home, { recursive: true, force: true });
    return this.count("held");
  }

  has(element: FakeElement) {
    return this.#elements.has(element.id);
  }

  store(element: FakeElement, attributes: object | undefined) {
    if (attributes) this.#elements.set(element.id, element);
    else this.#elements.delete(element.id);
    c.element(element.id, attributes ? encode(attributes) : null);
  }

  announce(kind: "observer" | "tap", pid: number, news: unknown) {
    c.announce(kind, pid, encode(news));
  }

  publish() {
    const apps = this.running.map(({ pid, spec }, i) => {
      const bundle = this.#bundleOf(spec);
      const names = {
        bundleIdentifier: idOf(spec),
        localizedName: spec.name,
        bundleURL: url(bundle),
        executableURL: url(join(bundle, "Contents/MacOS", spec.name)),
      };
      return {
        ...names,
        pid,
        front: this.frozenFront ? this.frozenFront.pid === pid : i === 0,
        policy: spec.policy ?? 0,
      };
    });
    const describe = ({ number, pid, layer, bounds }: any) => ({
      kCGWindowNumber: number,
      kCGWindowOwnerPID: pid,
      kCGWindowLayer: layer,
      kCGWindowAlpha: 1,
      kCGWindowBounds: bounds,
    });
    const windows = this.#surfaces().map(describe);
    const elsewhere = this.#windowsOf(this.running.filter((app) => this.isElsewhere(app)));
    // Every app keeps a window that it has never shown.
    const bounds = { x: 0, y: 400, width: 500, height: 500 };
    const unshown = this.running.map(({ pid }) => ({ number: 800_000 + pid, pid, layer: 0, bounds }));
    this.set("all windows", [...windows, ...[...elsewhere, ...unshown].map(describe)]);
    this.set(
      "on other spaces",
      elsewhere.map(({ number }) => number),
    );
    for (const [key, value] of Object.entries({ apps, windows, displays: this.displays, pointer: this.pointer }))
      this.set(key, value);
  }

  react([what, a, b, value]: any[]): number {
    const app = this.running.find(({ pid }) => pid === a);
    const element = this.#elements.get(a);
    if (what === "action") return element?.app?.perform(element, b) ?? 0;
    if (what === "set") return element?.app?.write(element, b, value) ?? 0;
    if (what === "hit") return app?.at({ x: b, y: value })?.id ?? 0;
    if (what === "owner") return this.#ownerAt({ x: a, y: b }) ?? 0;
    if (what === "read") {
      const waits = a.startsWith(this.documents) && !this.documentsAllowed;
      if (waits && !this.prompts.includes("Documents")) this.prompts.push("Documents");
      return Number(waits);
    }
    if (what === "prompt" && !this.staleEntries.has(a)) this.prompts.push(a);
    if (what === "activate" && app) this.activate(app);
    if (what === "quit" && app) this.quit(app);
    if (what === "warp") this.pointer = { x: a, y: b };
    if (what === "event" && app) app.receive(b, true);
    if (what === "event" && a === 0) this.#real(b);
    this.publish();
    return 0;
  }

  #real(event: any) {
    this.realEvents.push(event);
    const key = event.type === 10 || event.type === 11;
    if (!key) this.pointer = { x: event.x, y: event.y };
    (key ? this.front : this.running.find(({ pid }) => pid === this.#ownerAt(event)))?.receive(event, false);
  }

  #ownerAt(point: { x: number; y: number }) {
    return this.#surfaces().find(({ bounds, clear }) => !clear && contains(bounds, point))?.pid;
  }

  #bundleOf({ name, inDocuments }: AppSpec) {
    return join(inDocuments ? this.documents : this.applications, `${name}.app`);
  }

  #windowsOf(apps: FakeApp[]) {
    return apps.flatMap(({ root, pid }) =>
      root.children
        .filter(({ role, props }) => role === "AXMenu" || (role === "AXWindow" && !props.AXMinimized))
        .map(({ id, role, frame }) => ({ number: id, pid, layer: role === "AXMenu" ? 101 : 0, bounds: frame })),
    );
  }

  #surfaces() {
    const own = this.#windowsOf(this.running.filter((app) => !this.isElsewhere(app)));
    return [...this.overlays.map((overlay, i) => ({ number: 900_000 + i, ...overlay })), ...own].sort(
      (a, b) => b.layer - a.layer,
    );
  }

  #publishFiles() {
    const specs = [...this.#installed];
    const byName = (make: (spec: AppSpec) => object) =>
      Object.fromEntries(specs.map(([bundle, spec]) => [basename(bundle), make(spec)]));
    const signature = ({ signer }: AppSpec) =>
      signer === "apple"
        ? { meets: ["anchor apple", "anchor apple generic"] }
        : {
            kSecCodeInfoTeamIdentifier: signer?.replace(/^forged /, ""),
            meets: signer && !signer.startsWith("forged ") ? ["anchor apple generic"] : [],
          };
    this.set("installed", Object.fromEntries(specs.map(([bundle, spec]) => [idOf(spec), url(bundle)])));
    this.set(
      "bundles",
      byName((spec) => ({ CFBundleIdentifier: idOf(spec), CFBundleName: spec.name, ...spec.info })),
    );
    this.set("signatures", {
      ...byName(signature),
      [basename(process.execPath)]: { kSecCodeInfoUnique: data(this.#helperHash) },
    });
  }

  #open(args: string[]) {
    if (!args.includes("-a")) return succeeded();
    const [bundle, ...what] = args.slice(args.indexOf("-a") + 1);
    const spec = this.#installed.get(bundle);
    if (!spec) return failed(`Unable to find application named '${bundle}'`);
    const running = this.running.find((each) => each.spec === spec);
    const app = running ?? this.launch(spec);
    if (running && what.length === 0) spec.reopened?.(app);
    if (!args.includes("-g")) this.activate(app);
    spec.opened?.(what, app);
    return succeeded();
  }

  /** A picture of the right size. Without `-a`, a window's takes in those attached to it, as the real one does. */
  async #capture(args: string[]) {
    const [x, y, ...size] =
      args
        .find((arg) => arg.startsWith("-R"))
        ?.slice(2)
        .split(",")
        .map(Number) ?? [];
    const window = this.#elements.get(Number(args.find((arg) => arg.startsWith("-l"))?.slice(2)));
    const attached = args.includes("-a") ? undefined : window?.props.AXCaptured;
    const area = attached ??
      window?.props.AXCapturedAlone ??
      window?.frame ?? { x, y, width: size[0], height: size[1] };
    if (window?.props.AXMinimized || !area.width) return failed("could not create image from window");
    const { scale } = this.displays.find((display) => contains(display, area)) ?? this.displays[0];
    const picture = `<svg width="${area.width * scale}" height="${area.height * scale}"><rect width="100%" height="100%" fill="#ccc"/>
      <text x="20" y="100" font-size="28" font-family="sans-serif">Some words</text></svg>`;
    await sharp(Buffer.from(picture))
      .png({ compressionLevel: 1 })
      .toFile(args.at(-1) as string);
    return succeeded();
  }
}

function idOf({ id, name }: AppSpec) {
  return id ?? `com.example.${name.replaceAll(" ", "")}`;
}
