/** KWin gives pictures and the state of the modifier keys only to a program whose desktop entry asks for them. */
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Problem } from "../../../../../src/protocol/errors.ts";
import { writeAtomically } from "../../../../../src/shared/atomic.ts";
import { ifThere } from "../../apps/entries.ts";
import { dataHome } from "../environment.ts";

function entryPath(): string {
  return join(dataHome(), "applications/deskhand-helper.desktop");
}

function entry(): string {
  return `[Desktop Entry]
Type=Application
Name=Deskhand
NoDisplay=true
Exec="${process.execPath}"
X-KDE-DBUS-Restricted-Interfaces=org.kde.KWin.ScreenShot2
X-KDE-Wayland-Interfaces=org_kde_kwin_keystate
`;
}

function installed(): string | undefined {
  return ifThere(() => readFileSync(entryPath(), "utf8"));
}

export function installEntry(): string {
  mkdirSync(dirname(entryPath()), { recursive: true });
  writeAtomically(entryPath(), entry());
  return "Deskhand's desktop entry is installed.";
}

/** Each version of the helper has a path of its own. An entry that the user has not installed is not made. */
export function updateEntry(): void {
  if (![undefined, entry()].includes(installed())) installEntry();
}

export async function describeEntry(): Promise<string> {
  if (installed() === undefined) throw new Error("not installed");
  return "installed";
}

export function withoutEntry(what: string): Problem {
  return new Problem("permission", `KWin does not let Deskhand ${what}`, {
    next: "Use targets by name without foreground, or ask the user to check Deskhand's permissions.",
  });
}
