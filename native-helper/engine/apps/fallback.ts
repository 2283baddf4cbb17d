/** The desktop's slower way to an app whose accessibility is broken, as a driver of its own. */

import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import type { Call } from "../../call.ts";
import type { App, DesktopDriver, Driver } from "../../drivers/driver.ts";
import type { WindowHandle } from "./windows.ts";

const drivers = new WeakMap<DesktopDriver, Driver>();

export function isBroken(error: unknown): boolean {
  return hasCode(error, "unavailable");
}

/** The app's windows by the other way. Empty if the desktop has none, or if that fails too. */
export async function fallbackWindows(app: App, desktop: DesktopDriver, call: Call): Promise<WindowHandle[]> {
  const { fallback } = desktop;
  if (!fallback || app.traits.includes("device")) return [];
  const driver: Driver = drivers.get(desktop) ?? {
    name: fallback.name,
    capabilities: { fallback: true },
    windows: (...args) => fallback.windows(...args),
    read: (...args) => fallback.read(...args),
    prepare: (...args) => fallback.prepare(...args),
    capture: () =>
      Promise.reject(new Problem("unsupported", `a window reached through ${fallback.name} cannot be captured`)),
    apps: async () => [],
    locate: async () => undefined,
    open: async () => undefined,
    diagnose: async () => [],
    dispose: async () => undefined,
  };
  drivers.set(desktop, driver);
  const windows = await call.race(driver.windows(app, call).catch(() => []));
  return windows.map((window) => ({ window, driver }));
}
