/** Installs the app in a disk image. The image is always unmounted, and an installed app goes only once the new one is checked. */

import { constants } from "node:fs";
import { access, lstat, mkdir, mkdtemp, readdir, rename, rm, rmdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { Problem } from "../../../src/protocol/errors.ts";
import { quote } from "../../../src/protocol/text.ts";
import { type Call, withCall } from "../../call.ts";
import type { Measurement } from "../measurements.ts";
import { type MacHost, toolFailed } from "./host.ts";
import type { Mac } from "./mac.ts";

const DETACH_MS = 30_000;
const DETACH_TRIES = 3;
const DETACH_PAUSE_MS = 500;
const BY_HAND = "Ask the user to install it themselves.";

function succeeds(work: Promise<unknown>): Promise<boolean> {
  return work.then(
    () => true,
    () => false,
  );
}

async function within(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  return entries
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith("."))
    .map(({ name }) => join(folder, name));
}

/** Spotlight and the malware scanner keep a new volume busy for a moment. Detaching one volume ejects the image. */
async function detach(host: MacHost, mounts: string, call: Call): Promise<void> {
  for (let attempt = 1; attempt <= DETACH_TRIES; attempt++) {
    const [volume] = await within(mounts);
    if (
      !volume ||
      (await host.run("hdiutil", ["detach", volume, ...(attempt === DETACH_TRIES ? ["-force"] : [])], call.signal)).ok
    )
      break;
    await call.sleep(DETACH_PAUSE_MS);
  }
  await rmdir(mounts);
}

async function destinationFor(host: MacHost, name: string): Promise<{ path: string; taken: boolean }> {
  const paths = host.applications.map((folder) => join(folder, name));
  for (const path of paths) if (await succeeds(lstat(path))) return { path, taken: true };
  for (const path of paths) {
    if (await succeeds(mkdir(dirname(path), { recursive: true }).then(() => access(dirname(path), constants.W_OK))))
      return { path, taken: false };
  }
  throw new Problem("permission", "no Applications folder can be written to", { next: BY_HAND });
}

async function copyApp(mac: Mac, app: string, replace: boolean, call: Call): Promise<Measurement[]> {
  const { host } = mac;
  const name = basename(app);
  const { path, taken } = await destinationFor(host, name);
  if (taken && !replace)
    throw new Problem("bad-arguments", `${quote(path)} is already installed`, {
      next: "Give replace to overwrite it.",
    });
  // It may be the system's, the App Store's or another user's, or be guarded by App Management.
  if (taken && !(await succeeds(access(path, constants.W_OK))))
    throw new Problem("permission", `macOS does not let Deskhand replace ${quote(path)}`, { next: BY_HAND });
  if (mac.workspace.running().some((running) => running.path === path))
    throw new Problem("unavailable", `${quote(name)} is running`, { next: "Quit it first." });
  const staging = await mkdtemp(join(dirname(path), ".deskhand-"));
  const [fresh, old] = [join(staging, name), join(staging, "replaced")];
  try {
    call.step("copying the app");
    const copied = await host.run("ditto", [app, fresh], call.signal);
    if (!copied.ok) throw toolFailed("the app could not be copied", copied);
    call.step("checking the app");
    const sealed = await host.run("codesign", ["--verify", "--deep", "--strict", fresh], call.signal);
    if (!sealed.ok) throw toolFailed("the app's signature does not hold", sealed, "Download the image again.");
    const assessed = await host.run("spctl", ["--assess", "--type", "execute", fresh], call.signal);
    if (!assessed.ok) throw toolFailed("Gatekeeper does not accept the app", assessed, BY_HAND);
    const { signer, id = name } = await mac.service("identity").ask(call, "describe", fresh);
    call.markSent();
    if (taken) await rename(path, old);
    await rename(fresh, path).catch(async (error: unknown) => {
      if (taken) await rename(old, path);
      throw error;
    });
    return [
      {
        of: "installed-on-desktop",
        detail: `${path}, ${id}, signed by ${signer}`,
      },
    ];
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

export async function installImage(mac: Mac, image: string, replace: boolean, call: Call): Promise<Measurement[]> {
  const { host } = mac;
  const mounts = await mkdtemp(join(tmpdir(), "deskhand-"));
  try {
    call.step("mounting the image");
    // With its input closed, hdiutil declines a licence agreement, which is the user's to accept.
    const mounted = await host.run(
      "hdiutil",
      ["attach", image, "-readonly", "-nobrowse", "-noautoopen", "-mountrandom", mounts],
      call.signal,
    );
    if (!mounted.ok)
      throw toolFailed(
        "the image could not be mounted",
        mounted,
        `It may be damaged, or have a licence agreement. ${BY_HAND}`,
      );
    const apps = (await Promise.all((await within(mounts)).map(within))).flat().filter((path) => path.endsWith(".app"));
    const installable = apps.length > 1 ? apps.filter((path) => !/uninstall/i.test(basename(path))) : apps;
    if (installable.length !== 1)
      throw new Problem("bad-file", `the image holds ${installable.length} apps, not one`, { next: BY_HAND });
    return await copyApp(mac, installable[0] as string, replace, call);
  } finally {
    // This has a call of its own, since it must also run after a timeout or a stop.
    await withCall(DETACH_MS, (own) => detach(host, mounts, own)).catch(() =>
      call.progress("The disk image could not be ejected."),
    );
  }
}
