/** What the private GNOME and the private KDE have in common. */
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { repair } from "../../src/protocol/messages.ts";
import { startDeskhand } from "./agent.ts";
import { type Desktop, type DesktopOptions, startDesktop } from "./desktop.ts";
import type { Answer } from "./portal-dialog.ts";

export const LEFT_BUTTON = 0x110;

/** Keys and buttons go by the kernel's codes. */
interface Devices {
  key(code: number, down: boolean): Promise<unknown>;
  button(code: number, down: boolean): Promise<unknown>;
  moveBy(x: number, y: number): Promise<unknown>;
}

export function handsOf(devices: Devices) {
  return {
    ...devices,
    async tap(code: number) {
      for (const down of [true, false]) await devices.key(code, down);
    },
    async click() {
      for (const down of [true, false]) await devices.button(LEFT_BUTTON, down);
    },
  };
}

export interface WaylandDesktop extends Desktop {
  user: ReturnType<typeof handsOf> & {
    /** Waits for the portal's dialog, and answers it or only looks. */
    answer(answer: Answer): Promise<void>;
    /** Where the pointer is and which process has the focus. XWayland knows both only in its own windows. */
    state(): Promise<{ pointer: string; active: string }>;
    chooseLayout(layout: string): Promise<unknown>;
    /** Puts the monitors side by side, each at its scale. */
    scale(...scales: number[]): Promise<void>;
  };
}

/** Starts a desktop for a user who has had Deskhand make a repair, as `doctor --fix` does, and has chosen `settings`. */
export async function startSetUp(
  options: DesktopOptions,
  repairName: string,
  settings?: (env: NodeJS.ProcessEnv) => Promise<void>,
): Promise<Desktop> {
  const skeleton = mkdtempSync(join(tmpdir(), "deskhand-skeleton-"));
  try {
    const [config, data] = ["config", "data"].map((name) => join(skeleton, name));
    for (const folder of [config, data]) mkdirSync(folder);
    const env = { XDG_CONFIG_HOME: config, XDG_DATA_HOME: data, GSETTINGS_BACKEND: "keyfile" };
    const hand = await startDeskhand({ env });
    try {
      await (await hand.user()).peer.request(repair, { name: repairName });
      await settings?.(hand.env);
    } finally {
      await hand.stop();
    }
    return await startDesktop({ ...options, skeleton });
  } finally {
    rmSync(skeleton, { recursive: true });
  }
}
