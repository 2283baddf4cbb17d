/** Starts and installs apps. */

import { Problem } from "../../../src/protocol/errors.ts";
import { clip, quote } from "../../../src/protocol/text.ts";
import type { Call } from "../../call.ts";
import { parseDestination, type Sender } from "../common/phone/phone.ts";
import { excerpt, printed } from "../common/phone/tool.ts";
import type { Measurement } from "../measurements.ts";
import { type Adb, command } from "./adb.ts";
import type { Device } from "./device.ts";
import { guestOf } from "./guests.ts";

const LAUNCHER = ["-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER"];
/** Libraries that add a launcher activity of their own to a debug build. */
const DEBUG_TOOLS = /\/.*(?:leakcanary|chucker|hyperion|\.sentinel\.)/i;
/** From Android 9 an install replaces unless told not to. */
const REPLACES_SDK = 28;

/** Finds what would open a URL or a package, and touches nothing. */
export async function planLaunch(device: Device, destination: string, call: Call): Promise<Sender> {
  const { url, id } = parseDestination(destination);
  const intent = url === undefined ? [...LAUNCHER, id] : ["-a", "android.intent.action.VIEW", "-d", url];
  call.step("finding the app to open");
  // For an app with two launcher activities `resolve-activity` names the system's chooser, so they are listed instead.
  const query = id ? "query-activities" : "resolve-activity";
  const found = await device.shell(command("cmd", "package", query, "--brief", ...intent), call, {
    confidential: true,
  });
  const activities = [...found.matchAll(/^\s*(([\w.]+)\/\S+)\s*$/gm)];
  const [, component, owner] = activities.find(([name]) => !DEBUG_TOOLS.test(name)) ?? activities[0] ?? [];
  if (!component || !owner) {
    if (!/No activit(?:y|ies) found/.test(found)) {
      throw new Problem("unavailable", `the device could not say what opens that: ${excerpt(found)}`);
    }
    throw new Problem("not-found", `no app on the device opens ${quote(destination)}`, {
      next: "Install it first. A web address needs its https://.",
    });
  }
  // The gate sees an app only once it is in front, and would then let nothing take it away again.
  const { traits } = guestOf(owner, device.emulator);
  if (!device.emulator && (traits.includes("settings") || traits.includes("secrets"))) {
    throw new Problem("denied", "a real phone's settings and password managers are never opened", {
      next: "Ask the user to do this.",
    });
  }
  const line = command("am", "start", "-W", ...(id ? [...LAUNCHER, "-n", component] : intent));
  return async (sending) => {
    sending.step("opening it on the device");
    const said = await device.shell(line, sending, { sends: true });
    device.screens.outdate();
    // Older versions exit with 0 after an error.
    const error = /^(?:Error|Exception|Security exception|java\.).*/ms.exec(said)?.[0];
    if (error) throw new Problem("unavailable", `the device did not open it: ${excerpt(error)}`);
  };
}

export async function installApk(
  adb: Adb,
  device: Device,
  path: string,
  replace: boolean,
  call: Call,
): Promise<Measurement[]> {
  const status = await device.status(call);
  device.requireUsable({ ...status, asleep: false, locked: false });
  const list = async (): Promise<string[]> => {
    // Without a user it lists every user's, and throws at a work profile.
    const said = await device.shell('pm list packages -f --user "$(am get-current-user)"', call);
    const lines = said.split(/\r?\n/).filter((line) => line.startsWith("package:"));
    if (lines.length > 0) return lines;
    throw new Problem("unavailable", `the device did not list its packages: ${excerpt(said)}`);
  };
  const before = new Set(await list());
  call.step("installing");
  // Android Studio marks its builds as test-only, which -t allows.
  const flags = ["-t", ...(replace ? ["-r"] : status.sdk >= REPLACES_SDK ? ["-R"] : [])];
  const output = await adb.on(device.serial, ["install", ...flags, path], call, { sends: true });
  device.screens.outdate();
  const said = printed(output);
  if (said.includes("INSTALL_FAILED_ALREADY_EXISTS")) {
    return [{ of: "installed-already" }];
  }
  if (!/^Success/m.test(said)) {
    await adb.requireOnline(device.serial, call);
    return [
      {
        of: "install-rejected",
        detail: /Failure \[.*/.exec(said)?.[0] ?? clip(said, 300),
      },
    ];
  }
  // Each install gets a new folder, so an update shows too.
  const added = (await list()).filter((line) => !before.has(line));
  if (added.length === 0) return [{ of: "install-unchanged" }];
  return added.map((line) => ({ of: "installed-on-device", detail: line.replace(/.*=/, "") }));
}
