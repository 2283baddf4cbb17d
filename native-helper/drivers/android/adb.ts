import { homedir } from "node:os";
import { join } from "node:path";
import { Problem } from "../../../src/protocol/errors.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { ProgramOutput } from "../../../src/shared/programs.ts";
import type { Call } from "../../call.ts";
import { excerpt, findPrograms, isProgram, printed, type RunOptions, run, searchPath } from "../common/phone/tool.ts";

/** A line of `adb devices -l`. */
export interface Attached {
  serial: string;
  /** `device` when it takes commands. */
  state: string;
  model?: string;
}

const STATES = "device|offline|unauthorized|authorizing|connecting|no permissions|bootloader|recovery|rescue|sideload";
/** A serial found through mDNS may hold a space. */
const LINE = new RegExp(`^(\\S.*?)\\s+(${STATES}|detached|host|unknown)(?:\\s(.*))?$`);

const TROUBLE: Record<string, [string, string]> = {
  offline: ["is offline", "Wait if it is starting. Otherwise ask the user to reconnect it."],
  unauthorized: ["has not authorised this computer", "Ask the user to unlock it and allow USB debugging."],
  "no permissions": ["may not be opened by this user", "Ask the user to add a udev rule for it."],
};

export function parseDevices(text: string): Attached[] {
  const lines = text.split(/\r?\n/);
  return lines.slice(lines.findIndex((line) => line.startsWith("List of devices")) + 1).flatMap((line) => {
    const [, serial, state, rest = ""] = LINE.exec(line) ?? [];
    return serial && state ? [{ serial, state, model: /\bmodel:(\S+)/.exec(rest)?.[1]?.replaceAll("_", " ") }] : [];
  });
}

/** A command line for the device's shell, which parses again what adb hands it. Each word stays one word. */
export function command(...words: (string | number)[]): string {
  return words
    .map(String)
    .map((word) => (/^[\w.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}

/** Runs the one line that it is given on standard input, and nothing of a line that arrives in part. */
const RUN_STDIN = 'IFS= read -r line && eval "$line"';

export class Adb {
  /** Its server was not running until this helper asked for devices. */
  startedServer = false;
  readonly #setting: () => string | undefined;

  constructor(setting: () => string | undefined) {
    this.#setting = setting;
  }

  /** The setting is never passed over: another adb of another version would restart the user's server. */
  get path(): string | undefined {
    const setting = this.#setting()?.replace(/^~(?=\/)/, homedir());
    if (setting) return [setting, join(setting, "adb")].find(isProgram);
    const { ANDROID_HOME, ANDROID_SDK_ROOT } = process.env;
    const sdks = [
      ANDROID_HOME,
      ANDROID_SDK_ROOT,
      join(homedir(), "Library/Android/sdk"),
      join(homedir(), "Android/Sdk"),
    ];
    const folders = sdks.flatMap((sdk) => (sdk ? [join(sdk, "platform-tools")] : []));
    return findPrograms("adb", [...searchPath(), ...folders])[0];
  }

  get missing(): Problem {
    const setting = this.#setting();
    return new Problem("unavailable", setting ? `adbPath ${quote(setting)} is not a program` : "adb was not found", {
      next: "Install the Android SDK's platform tools, or set adbPath to their adb.",
    });
  }

  async devices(call: Call): Promise<Attached[]> {
    call.step("asking adb for its devices");
    const output = await this.#run(["devices", "-l"], call);
    if (printed(output).includes("* daemon started successfully")) this.startedServer = true;
    if (output.ok && output.stdout.includes("List of devices")) return parseDevices(output.stdout.toString());
    throw new Problem("unavailable", `adb could not list devices: ${excerpt(printed(output))}`);
  }

  /** Ends the server if this helper started it. One that was there before belongs to the user's other tools. */
  async stopOwnServer(call: Call): Promise<void> {
    if (!this.startedServer) return;
    this.startedServer = false;
    await this.#run(["kill-server"], call);
  }

  on(serial: string, args: string[], call: Call, options?: RunOptions): Promise<ProgramOutput> {
    return this.#run(["-s", serial, ...args], call, options);
  }

  /** Runs a command line and resolves to all that it printed. */
  async shell(serial: string, line: string, call: Call, options?: RunOptions): Promise<string> {
    // Input holds typed text and addresses, and any user of this computer can list a program's arguments.
    const output = await (options?.sends || options?.confidential
      ? this.on(serial, ["shell", RUN_STDIN], call, { ...options, stdin: `${line}\n` })
      : this.on(serial, ["shell", line], call, options));
    if (!output.ok) await this.requireOnline(serial, call);
    return printed(output) || (output.ok ? "" : "Error: the command failed");
  }

  /** Asked after a failure, since a lost connection often shows only as output that stops short. */
  async requireOnline(serial: string, call: Call): Promise<void> {
    const device = (await this.devices(call)).find((each) => each.serial === serial);
    if (device?.state === "device") return;
    const [what, next] = device
      ? (TROUBLE[device.state] ?? [`is not ready (${device.state})`, "Wait, or ask the user to start Android on it."])
      : ["was disconnected", "Ask the user to connect it again."];
    throw new Problem("unavailable", `the device ${quote(serial)} ${what}`, { next });
  }

  async #run(args: string[], call: Call, options?: RunOptions): Promise<ProgramOutput> {
    const { path } = this;
    if (!path) throw this.missing;
    return run(path, args, call, options);
  }
}
