import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { Problem } from "../../../src/protocol/errors.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { ProgramOutput } from "../../../src/shared/programs.ts";
import type { Call } from "../../call.ts";
import { findPng, parseDestination, type Sender } from "../common/phone/phone.ts";
import { excerpt, findPrograms, printed, type RunOptions, run } from "../common/phone/tool.ts";
import type { Measurement } from "../measurements.ts";

export interface Simulated {
  udid: string;
  name: string;
  /** As in "iOS 17.4". */
  runtime: string;
  /** Undefined once it has booted. */
  state?: string;
}

const Listing = z.object({
  devices: z.record(
    z.string(),
    z.array(
      z.object({
        udid: z.string(),
        name: z.string(),
        state: z.string(),
        isAvailable: z.union([z.boolean(), z.string()]).optional(),
        availability: z.string().optional(),
      }),
    ),
  ),
});
const STATES: Record<string, string | undefined> = { Booted: undefined, Shutdown: "shut down" };

/** The JSON that a tool printed, or a problem that says what it printed instead. */
export function parseOutput<T>(schema: z.ZodType<T>, text: string, tool: string): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch (cause) {
    // JSON that is cut short may hold a field's text.
    const said = /^\s*[[{]/.test(text) ? "output of an unknown shape" : excerpt(text);
    throw new Problem("unavailable", `${tool} printed ${said}`, { cause });
  }
}

/** The iPhones and iPads that can boot, newest system first. */
export function parseSimulators(json: string): Simulated[] {
  const all = Object.entries(parseOutput(Listing, json, "simctl").devices).flatMap(([id, devices]) => {
    const version = /\biOS[ -]([\d.-]+)$/.exec(id)?.[1]?.replaceAll("-", ".");
    return devices
      .filter((each) => version && (each.isAvailable === true || each.availability === "(available)"))
      .map(({ udid, name, state }) => ({
        udid,
        name,
        runtime: `iOS ${version}`,
        state: state in STATES ? STATES[state] : state.toLowerCase(),
      }));
  });
  return all.sort((a, b) => b.runtime.localeCompare(a.runtime, "en", { numeric: true }));
}

export const NO_XCODE = new Problem("unavailable", "Xcode's simctl was not found", {
  next: "On a Mac, install Xcode and select it with xcode-select.",
});

export class Simctl {
  #xcrun: string | undefined;

  /** Every Mac has an xcrun. Without developer tools it puts up a dialog, so xcode-select is asked first. */
  async available(call: Call): Promise<boolean> {
    if (this.#xcrun) return true;
    const [[xcrun], [select]] = [findPrograms("xcrun"), findPrograms("xcode-select")];
    if (!xcrun || (select && !(await run(select, ["-p"], call)).ok)) return false;
    // The command line tools alone have no simctl.
    if ((await run(xcrun, ["simctl", "help"], call)).ok) this.#xcrun = xcrun;
    return !!this.#xcrun;
  }

  async list(call: Call): Promise<Simulated[]> {
    call.step("asking simctl for its devices");
    return parseSimulators((await this.#run(["list", "-j", "devices"], call)).stdout.toString());
  }

  async requireBooted(udid: string, call: Call): Promise<void> {
    const device = (await this.list(call)).find((each) => each.udid === udid);
    if (device && !device.state) return;
    const what = device?.state === "booting" ? "still booting" : (device?.state ?? "gone");
    throw new Problem("unavailable", `the simulator ${quote(device?.name ?? udid)} is ${what}`, {
      next: "Use open to boot it and wait for it.",
    });
  }

  /** Boots it unless it has booted, and waits until it is ready. No window is opened. */
  async boot(udid: string, call: Call, sends: boolean): Promise<void> {
    call.step("waiting for the simulator to finish booting");
    await this.must(["bootstatus", udid, "-b"], call, { sends });
  }

  /** Checks a URL or a bundle id, and touches nothing. */
  async planLaunch(udid: string, destination: string, call: Call): Promise<Sender> {
    const { url, id } = parseDestination(destination);
    if (id && !(await this.#container(udid, id, call))) {
      throw new Problem("not-found", `${quote(id)} is not installed in the simulator`, {
        next: "Install it first. A web address needs its https://.",
      });
    }
    const args = url === undefined ? ["launch", udid, id] : ["openurl", udid, url];
    return async (sending) => {
      sending.step("opening it in the simulator");
      await this.must(args, sending, { sends: true });
    };
  }

  async install(udid: string, path: string, replace: boolean, call: Call): Promise<Measurement[]> {
    await this.requireBooted(udid, call);
    const [plutil = "/usr/bin/plutil"] = findPrograms("plutil");
    const read = await run(
      plutil,
      ["-extract", "CFBundleIdentifier", "raw", "-o", "-", join(path, "Info.plist")],
      call,
    );
    if (!read.ok) {
      throw new Problem("bad-file", `${quote(path)} has no Info.plist with a bundle id`, {
        next: "Give an .app that was built for the iOS Simulator.",
      });
    }
    const id = read.stdout.toString().trim();
    const before = await this.#container(udid, id, call);
    if (before && !replace) {
      throw new Problem("bad-arguments", `${quote(id)} is already installed`, { next: "Give replace to update it." });
    }
    call.step("installing");
    const error = errorIn(await this.#run(["install", udid, path], call, { sends: true }));
    if (error !== undefined) return [{ of: "install-rejected", detail: error }];
    const after = await this.#container(udid, id, call);
    if (!after) return [{ of: "install-missing", detail: id }];
    // Each install gets a new folder.
    if (after === before) return [{ of: "install-unchanged", detail: id }];
    return [{ of: "installed-on-device", detail: id }];
  }

  /** Through a file, since not every version writes to standard output. */
  async screenshot(udid: string, call: Call): Promise<NonNullable<ReturnType<typeof findPng>>> {
    call.step("taking the simulator's screenshot");
    const folder = await mkdtemp(join(tmpdir(), "deskhand-"));
    try {
      const file = join(folder, "screen.png");
      const output = await this.must(["io", udid, "screenshot", "--type=png", file], call);
      const png = findPng(await readFile(file).catch(() => Buffer.alloc(0)));
      if (png) return png;
      throw new Problem("unavailable", `simctl gave no screenshot: ${excerpt(printed(output))}`);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  /** Runs a subcommand whose first argument is a udid, and throws if it fails. */
  async must(args: string[], call: Call, options?: RunOptions): Promise<ProgramOutput> {
    const output = await this.#run(args, call, options);
    const error = errorIn(output);
    if (error === undefined) return output;
    if (args[0] !== "bootstatus" && args[1] !== "host") await this.requireBooted(args[1] ?? "", call);
    throw new Problem("unavailable", `simctl ${args[0]} failed: ${excerpt(error)}`);
  }

  /** Runs one that prints the user's own text, which may read like an error and is never quoted. */
  async text(args: string[], call: Call, options?: RunOptions): Promise<string> {
    const { ok, stdout, stderr } = await this.#run(args, call, options);
    if (ok) return stdout.toString();
    throw new Problem("unavailable", `simctl ${args[0]} failed: ${excerpt(String(stderr))}`);
  }

  async #container(udid: string, id: string, call: Call): Promise<string | undefined> {
    const output = await this.#run(["get_app_container", udid, id], call);
    const path = output.stdout.toString().trim();
    if (output.ok && path.startsWith("/")) return path;
    await this.requireBooted(udid, call);
    return undefined;
  }

  async #run(args: string[], call: Call, options?: RunOptions): Promise<ProgramOutput> {
    if (!(await this.available(call))) throw NO_XCODE;
    return run(this.#xcrun as string, ["simctl", ...args], call, options);
  }
}

/** What went wrong, whatever the exit code says. */
export function errorIn(output: ProgramOutput): string | undefined {
  const said = printed(output);
  return !output.ok || /^(An error was encountered|Error\b|Traceback)/m.test(said) ? said : undefined;
}
