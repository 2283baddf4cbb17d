import { readFileSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { basename } from "node:path";
import { javaEnvironment } from "./java.ts";
import type { Launcher } from "./launcher.ts";

/** What the editor that started the helper has put into the environment for itself. */
const INHERITED =
  /^(ELECTRON_|VSCODE_|DESKHAND_|NODE_|npm_|CHROME_DESKTOP$|ORIGINAL_XDG_|GIO_LAUNCHED_|DESKTOP_STARTUP_ID$|XDG_ACTIVATION_TOKEN$|NO_AT_BRIDGE$)/;

export function cleanEnvironment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !INHERITED.test(name));
  return { ...Object.fromEntries(kept), QT_LINUX_ACCESSIBILITY_ALWAYS_ON: "1", ACCESSIBILITY_ENABLED: "1" };
}

export const linuxLauncher: Launcher = {
  async prepare({ file, args, env }) {
    const all = { ...cleanEnvironment(), ...env };
    const java = basename(file) === "java" && all.DISPLAY ? await realpath(file).catch(() => undefined) : undefined;
    return { file, args, env: { ...all, ...(java && javaEnvironment(java, all)) } };
  },
  isInSession(pid, leader) {
    try {
      // The session is the fourth field after the name.
      return readFileSync(`/proc/${pid}/stat`, "latin1").split(") ").at(-1)?.split(" ")[3] === String(leader);
    } catch {
      return false;
    }
  },
};
