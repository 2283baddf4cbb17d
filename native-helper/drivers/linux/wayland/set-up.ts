import type { Call } from "../../../call.ts";
import type { DesktopDriver } from "../../driver.ts";
import { onWayland } from "../desktop.ts";
import { EXTENSION } from "../diagnose.ts";
import { installExtension } from "./install.ts";

/** Lets the driver install the Shell's extension, and has a Wayland screen composed from its windows. */
export function withWayland(driver: DesktopDriver): DesktopDriver {
  const repair = driver.repair?.bind(driver);
  return Object.assign(driver, onWayland() && { captureArea: async () => undefined }, {
    repair: (name: string, call: Call) => (name === EXTENSION ? installExtension(call) : repair?.(name, call)),
  });
}
