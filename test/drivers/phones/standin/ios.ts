/**
 * Stand-ins for xcrun, plutil, and idb or AXe, over a `Handset`. An option that the real tool lacks is an error. Commands
 * and formats follow simctl's help, and the sources and manuals of idb and AXe.
 */
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { parseArgs } from "node:util";
import { Handset, SHOP, type Widget } from "./app.ts";
import { installPrograms, type Program, type Reply } from "./programs.ts";

const UDID = "0A1B2C3D-0000-4000-8000-000000000001";
const SCALE = 3;
const PLAIN = "public.utf8-plain-text";

const KEYS = { 40: "enter", 42: "backspace", 76: "delete", 79: "right" };
const TYPES = {
  text: "StaticText",
  row: "Button",
  button: "Button",
  field: "TextField",
  password: "TextField",
  switch: "CheckBox",
};
const SUBROLES = { password: "AXSecureTextField", switch: "AXSwitch" };

const failure = (text: string): Reply => ({
  err: `An error was encountered processing the command (domain=com.apple.CoreSimulator.SimError, code=405):\n${text}\n`,
  code: 149,
});

function options(args: string[], strings: string[], booleans: string[] = []) {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: Object.fromEntries([
      ...["udid", ...strings].map((name) => [
        name,
        name.length > 1 ? { type: "string" } : { type: "string", short: name },
      ]),
      ...booleans.map((name) => [name, { type: "boolean" }]),
    ]),
  });
  if (values.udid !== UDID) throw new Error("no such simulator");
  return { ...values, rest: positionals } as any;
}

class IosSystem {
  readonly phone = new Handset();
  state = "Booted";
  /** Served in place of the stand-in's own output. */
  listing: string | undefined;
  tree: string | undefined;
  /** A tab bar, whose items no description of the whole screen holds. */
  tabs: string[] = [];
  /** The device's and the Mac's. Simulator.app copies a change of the first to the second. */
  pasteboards = { [UDID]: { text: "", types: [PLAIN] }, host: { text: "", types: [PLAIN] } };
  /** Device Hub's shared clipboard, under which `pbcopy` succeeds and changes nothing. */
  sharedClipboard = false;
  /** How many descriptions go by before the app acts on a paste. */
  pasteLag = 0;
  pasting = false;
  /** Runs ahead of a program, and answers for it if it returns something. */
  before: Record<string, (args: string[]) => Reply | Promise<Reply>> = {};

  reset() {
    const { phone } = this;
    Object.assign(this, new IosSystem(), { phone });
    phone.reset();
  }

  #describe(): string {
    const { phone } = this;
    if (this.pasting && this.pasteLag-- <= 0) {
      this.pasting = false;
      phone.write(this.pasteboards[UDID].text);
    }
    const element = (type: string, frame, fields) => ({
      ...{ AXUniqueId: null, AXValue: null, title: null, help: null, subrole: null, enabled: true, children: [] },
      ...{ type, role: `AX${type}`, frame, ...fields },
    });
    const value = (widget: Widget) =>
      widget.kind === "switch"
        ? String(Number(phone.terms))
        : TYPES[widget.kind] === "TextField"
          ? phone.shown(widget)
          : null;
    const children = phone.widgets().map((widget) =>
      element(TYPES[widget.kind], widget.box, {
        AXLabel: widget.label,
        AXUniqueId: widget.id ?? null,
        AXValue: value(widget),
        subrole: SUBROLES[widget.kind] ?? null,
        enabled: !widget.disabled,
      }),
    );
    if (this.tabs.length > 0)
      children.push(element("Group", { x: 0, y: 717, width: 400, height: 83 }, { AXLabel: "Tab Bar" }));
    const AXLabel = phone.front === SHOP ? "Shop" : phone.front;
    return (
      this.tree ??
      JSON.stringify([element("Application", { x: 0, y: 0, ...phone.size }, { AXLabel, pid: 812, children })])
    );
  }

  #keys(codes: string[]) {
    for (const code of codes) code === "45" ? this.phone.write("-") : this.phone.key(KEYS[code] ?? code);
  }

  #pasteboard(command: string, place: string, stdin: string): Reply {
    const { text, types } = this.pasteboards[place];
    if (command === "pbinfo") return types.join("\n");
    if (command === "pbpaste") return text;
    if (!this.sharedClipboard) this.pasteboards[place] = this.pasteboards.host = { text: stdin, types: [PLAIN] };
  }

  async #simctl([command, udid, ...args]: string[], stdin: string): Promise<Reply> {
    const { phone } = this;
    if (/^pb(info|copy|paste)$/.test(command)) return this.#pasteboard(command, udid, stdin);
    if (command === "help") return "usage: simctl [--set <path>] <subcommand> ...\n";
    if (command === "list") {
      const device = (id: string, name: string, state: string) => ({ udid: id, name, state, isAvailable: true });
      const devices = {
        "com.apple.CoreSimulator.SimRuntime.iOS-9-3": [device(`${UDID.slice(0, -1)}2`, "iPhone 6", "Shutdown")],
        "com.apple.CoreSimulator.SimRuntime.iOS-18-2": [device(UDID, "iPhone 16", this.state)],
        "com.apple.CoreSimulator.SimRuntime.watchOS-11-2": [device(`${UDID.slice(0, -1)}3`, "Watch", "Booted")],
      };
      return this.listing ?? JSON.stringify({ devices });
    }
    if (udid !== UDID) return { err: `Invalid device: ${udid}\n`, code: 148 };
    if (command === "bootstatus" && args[0] === "-b") this.state = "Booted";
    if (this.state !== "Booted") return failure(`Unable to lookup in current state: ${this.state}`);
    if (command === "shutdown") this.state = "Shutdown";
    else if (command === "getenv") return `${SCALE}.000000\n`;
    else if (command === "spawn") {
      const event = { timestamp: "2025-03-01 09:30:00.123456-0800", messageType: "Error", eventMessage: "Cart is nil" };
      return `${args.at(-1).startsWith("processIdentifier == 812 ") ? `${JSON.stringify(event)}\n` : ""}{"count":1,"finished":1}\n`;
    } else if (command === "io") writeFileSync(args[2], await phone.picture(SCALE));
    else if (command === "openurl") {
      phone.urls.push(...args);
      phone.front = SHOP;
    } else if (command === "install") {
      const id = readFileSync(join(args[0], "Info.plist"), "utf8");
      phone.installed.set(id, (phone.installed.get(id) ?? 0) + 1);
    } else if (command !== "bootstatus") {
      if (!phone.installed.has(args[0])) return failure("No such file or directory");
      if (command === "get_app_container") return `/Containers/${phone.installed.get(args[0])}/App.app\n`;
      if (command !== "launch") throw new Error(`Unrecognized subcommand: ${command}`);
      phone.front = args[0];
    }
  }

  #idb([, command, ...args]: string[]): Reply {
    const { phone } = this;
    const { rest, duration, nested } = options(args, ["duration"], ["nested"]);
    const [x, y, toX, toY] = rest.map((word: string) => (/^\d+$/.test(word) ? Number(word) : Number.NaN));
    if (command === "describe-all" && nested) return this.#describe();
    if (command === "describe-point") {
      const at = Math.floor((x / phone.size.width) * this.tabs.length);
      const frame = {
        x: (at * phone.size.width) / this.tabs.length,
        y: 720,
        width: phone.size.width / this.tabs.length,
        height: 48,
      };
      return JSON.stringify({ type: "RadioButton", subrole: "AXTabButton", AXLabel: this.tabs[at], frame });
    }
    if (command === "tap") phone.touch(x, y, duration * 1000);
    else if (command === "swipe") phone.swipe(x, y, toX, toY, duration * 1000);
    else if (command === "text" && rest.length === 1) phone.write(rest[0]);
    else if (command === "key-sequence") this.#keys(rest);
    else if (command === "button" && /^[A-Z]+$/.test(rest[0])) phone.key(rest[0].toLowerCase());
    else throw new Error(`invalid choice: ${command}`);
  }

  #axe([command, ...args]: string[], stdin: string): Reply {
    const { phone } = this;
    const swipe = ["start-x", "start-y", "end-x", "end-y"];
    const strings = ["x", "y", "delay", "duration", "keycodes", "modifiers", "key", ...swipe];
    const given = options(args, strings, ["down", "up", "stdin"]);
    const [x, y, toX, toY] = swipe.map((name) => Number(given[name]));
    if (command === "describe-ui") return this.#describe();
    if (command === "touch" && given.down && given.up)
      phone.touch(Number(given.x), Number(given.y), given.delay * 1000);
    else if (command === "swipe") phone.swipe(x, y, toX, toY, given.duration * 1000);
    else if (command === "type") phone.write(stdin);
    else if (command === "key-sequence") this.#keys(given.keycodes.split(","));
    else if (command === "key-combo" && `${given.modifiers}+${given.key}` === "227+25") this.pasting = true;
    else if (command === "key-combo") phone.key(`${given.modifiers}+${given.key}`);
    else if (command === "button") phone.key(given.rest[0]);
    else throw new Error(`Unexpected argument ${command}`);
  }

  programs(tool: string | undefined): Record<string, Program> {
    const touch: Program = (args, stdin) => {
      if (this.state !== "Booted") throw new Error("the simulator is not booted");
      return tool === "idb" ? this.#idb(args) : this.#axe(args, stdin);
    };
    const programs: Record<string, Program> = {
      "xcode-select": () => "/Applications/Xcode.app/Contents/Developer\n",
      xcrun: ([, ...args], stdin) => this.#simctl(args, stdin),
      // A stand-in app's Info.plist holds only its bundle id.
      plutil: (args) => `${readFileSync(args[5], "utf8")}\n`,
      ...(tool && { [tool]: touch }),
    };
    const hooked =
      (name: string): Program =>
      async (args, stdin) =>
        (await this.before[name]?.(args)) ?? programs[name](args, stdin);
    return Object.fromEntries(Object.keys(programs).map((name) => [name, hooked(name)]));
  }
}

/**
 * Makes idb what pip installs: a script for a Python of its own, whose `main` asks for an event loop. That Python's
 * asyncio makes none by itself, as from 3.14. It notes its arguments as a list of processes would show them.
 */
function installAsPackage(folder: string) {
  const files = {
    "venv/python3": `#!/bin/sh\necho "$*" >>'${folder}/arguments'\nPYTHONPATH='${folder}/site' exec /usr/bin/python3 -S "$@"\n`,
    "site/asyncio.py": `loop = None
new_event_loop = object
def set_event_loop(given):
    global loop
    loop = given
def get_event_loop():
    if not loop: raise RuntimeError("There is no current event loop in thread 'MainThread'.")
`,
    "site/idb/cli/main.py": `import asyncio, os, sys
def main():
    asyncio.get_event_loop()
    os.execv("${folder}/companion", sys.argv)
`,
    idb: `#!${folder}/venv/python3\nimport sys\nfrom idb.cli.main import main\nsys.exit(main())\n`,
  };
  renameSync(join(folder, "idb"), join(folder, "companion"));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(join(folder, name, ".."), { recursive: true });
    writeFileSync(join(folder, name), text, { mode: 0o755 });
  }
}

/** Puts the stand-ins first on this process's PATH, until `stop`. */
export async function startIos(tool?: "idb" | "axe") {
  const folder = mkdtempSync(join(tmpdir(), "ios-"));
  const system = new IosSystem();
  const { runs, close } = await installPrograms(folder, system.programs(tool));
  if (tool === "idb") installAsPackage(folder);
  const { PATH } = process.env;
  process.env.PATH = folder + delimiter + PATH;
  return {
    id: `ios:${UDID}`,
    folder,
    system,
    phone: system.phone,
    runs,
    dumps: () => runs.filter((run) => run.includes("describe-all") || run.includes("describe-ui")).length,
    reset() {
      system.reset();
      runs.length = 0;
    },
    stop() {
      process.env.PATH = PATH;
      close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
