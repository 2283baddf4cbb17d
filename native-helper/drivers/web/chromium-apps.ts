/** Tells whether an app is built on Chromium, and where it keeps its data. */

import { access } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { CHROMIUM_BROWSERS, ELECTRON_APPS, type KnownBrowser } from "../../known-apps.ts";
import type { App } from "../driver.ts";
import { packageOf } from "./packages.ts";

/** What an Electron app keeps beside its executable, on Linux and in a macOS bundle. */
const ELECTRON_FILES = [
  "resources/app.asar",
  "resources/app",
  "resources/default_app.asar",
  "../Frameworks/Electron Framework.framework",
];

/** A snap's desktop id has the package's name twice, as in `chromium_chromium`. */
function idOf(app: App): string {
  return (packageOf(app)?.name ?? app.id)
    .toLowerCase()
    .replace(/\.desktop$/, (suffix) => (process.platform === "darwin" ? suffix : ""));
}

export function knownBrowser(app: App): KnownBrowser | undefined {
  return CHROMIUM_BROWSERS.find(({ ids }) => ids.includes(idOf(app)));
}

export function userDataDirectory(app: App, { mac, linux }: KnownBrowser): string | undefined {
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support", mac);
  return linux && join(packageOf(app)?.config ?? (process.env.XDG_CONFIG_HOME || join(homedir(), ".config")), linux);
}

export function isKnownElectron(app: App): boolean {
  return app.traits.includes("electron") || Object.values(ELECTRON_APPS).some((ids) => ids.includes(idOf(app)));
}

export async function looksLikeElectron(executable: string): Promise<boolean> {
  const found = await Promise.allSettled(ELECTRON_FILES.map((file) => access(join(dirname(executable), file))));
  return found.some(({ status }) => status === "fulfilled");
}
