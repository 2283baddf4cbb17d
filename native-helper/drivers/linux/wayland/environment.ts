/** What the environment tells of the desktop. */
import { homedir } from "node:os";
import { join } from "node:path";

/** Undefined on a desktop that is not served. Each name is also that of the desktop's portal. */
export function desktopName(): "gnome" | "kde" | undefined {
  const names = (process.env.ORIGINAL_XDG_CURRENT_DESKTOP ?? process.env.XDG_CURRENT_DESKTOP ?? "").toLowerCase();
  return (["gnome", "kde"] as const).find((name) => names.split(":").includes(name));
}

export function dataHome(): string {
  return process.env.XDG_DATA_HOME || join(homedir(), ".local/share");
}
