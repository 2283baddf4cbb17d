/** Puts Deskhand Helper.app where macOS can keep permissions for it, checks it, and starts it as an app of its own. */

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf, Problem } from "../protocol/errors.ts";
import { MAC_HELPER, type MacHelperManifest } from "../protocol/macos.ts";
import { quote } from "../protocol/text.ts";
import { logPath } from "../shared/home.ts";
import { runProgram } from "../shared/programs.ts";

export interface MacUser {
  library: string;
  /** Rejects if the program fails. */
  run(program: string, args: string[]): Promise<{ stdout: string; stderr: string }>;
}

export const CODESIGN = "/usr/bin/codesign";
/** Beside the installed bundle, the digest of the manifest that it was copied by. */
const STAMP = "manifest.sha256";
const RACE_LOOKS = 20;
const RACE_LOOK_MS = 50;
const REINSTALL = "Install the Deskhand extension again.";

export function macUser(): MacUser {
  // `open` hands its environment on to the helper, which must not be told to load anything.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(DYLD|NODE|OPENSSL|ELECTRON)_/.test(name)),
  );
  const run: MacUser["run"] = async (program, args) => {
    const { ok, stdout, stderr } = await runProgram(program, args, { env });
    if (!ok) throw new Error(`${program} failed: ${stderr}`);
    return { stdout: stdout.toString(), stderr };
  };
  return { library: join(homedir(), "Library"), run };
}

/** The same for every editor, version and Deskhand home, since an extension's own folder changes with each update. */
export function installedHelper({ library }: MacUser): string {
  return join(library, "Application Support/Deskhand/helper", MAC_HELPER.bundle);
}

export function hasMacHelper(bin: string): boolean {
  return existsSync(join(bin, MAC_HELPER.manifest));
}

function digestOf(data: string | Buffer): string {
  return createHash("sha256").update(data).digest("hex");
}

/** Only the bytes are copied, which leaves the download's quarantine mark behind. */
async function copyChecked(bin: string, { files }: MacHelperManifest, app: string): Promise<void> {
  for (const [file, digest] of Object.entries(files)) {
    const bytes = await readFile(join(bin, MAC_HELPER.bundle, file)).catch(() => undefined);
    if (!bytes || digestOf(bytes) !== digest) {
      throw new Problem("bad-file", `the helper's file ${quote(file)} is missing or has been changed`, {
        next: REINSTALL,
      });
    }
    await mkdir(dirname(join(app, file)), { recursive: true });
    await writeFile(join(app, file), bytes, { mode: file === MAC_HELPER.executable ? 0o755 : 0o644 });
  }
}

function verify(app: string, user: MacUser): Promise<unknown> {
  return user.run(CODESIGN, ["--verify", "--strict", `-R=identifier "${MAC_HELPER.bundleId}"`, app]);
}

async function isUsable(app: string, wanted: string, user: MacUser): Promise<boolean> {
  try {
    if ((await readFile(join(dirname(app), STAMP), "utf8")) !== digestOf(wanted)) return false;
    await verify(app, user);
    return true;
  } catch {
    return false;
  }
}

/**
 * Resolves to the checked bundle at its stable path, copying it there from `bin` if need be. It replaces a newer one
 * too: which build runs is for the running helper to decide, and nothing is started while there is one.
 */
export async function installMacHelper(bin: string, user: MacUser): Promise<string> {
  const app = installedHelper(user);
  const folder = dirname(app);
  const wanted = await readFile(join(bin, MAC_HELPER.manifest), "utf8");
  if (await isUsable(app, wanted, user)) return app;
  await mkdir(dirname(folder), { recursive: true });
  const staging = await mkdtemp(`${folder}-`);
  const fresh = join(staging, "new", MAC_HELPER.bundle);
  try {
    const manifest: MacHelperManifest = JSON.parse(wanted);
    await copyChecked(bin, manifest, fresh);
    // A signature made off a Mac covers neither Info.plist nor the modules, and permissions need both to be covered.
    if (!manifest.sealed)
      await user.run(CODESIGN, ["--force", "--sign", "-", "--preserve-metadata=entitlements", fresh]);
    await verify(fresh, user);
    await writeFile(join(dirname(fresh), STAMP), digestOf(wanted));
    // Another client may have got there first.
    if (await isUsable(app, wanted, user)) return app;
    // The old files are moved and never written over, as that would end a helper that is running from them.
    await rename(folder, join(staging, "old")).catch(() => {});
    await rename(dirname(fresh), folder);
    return app;
  } catch (error) {
    // Another client's copy has taken the place, and a third may be in the middle of replacing that.
    const raced = (error as NodeJS.ErrnoException).code === "ENOTEMPTY";
    for (let looks = raced ? RACE_LOOKS : 1; looks > 0; looks--) {
      if (await isUsable(app, wanted, user)) return app;
      await delay(RACE_LOOK_MS);
    }
    throw error instanceof Problem
      ? error
      : new Problem("bad-file", `the helper could not be installed: ${quote(messageOf(error), 400)}`, {
          next: REINSTALL,
        });
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** The first start copies and checks for longer than the client waits before it launches again. */
const starting = new Map<string, Promise<void>>();

async function start(bin: string, home: string, user: MacUser): Promise<void> {
  const app = await installMacHelper(bin, user);
  const log = logPath(home, "helper.log");
  await user
    .run("/usr/bin/open", ["-n", "-g", "--stdout", log, "--stderr", log, "-a", app, "--args", "--home", home])
    .catch((error: unknown) => {
      throw new Problem("unavailable", `macOS did not start the helper: ${quote(messageOf(error), 400)}`, {
        next: `See ${log}.`,
      });
    });
}

/** As a child of the editor it would use the editor's permissions. Started by `open`, it holds its own. */
export function startMacHelper(bin: string, home: string, user: MacUser = macUser()): Promise<void> {
  const started = starting.get(home) ?? start(bin, home, user).finally(() => starting.delete(home));
  starting.set(home, started);
  return started;
}
