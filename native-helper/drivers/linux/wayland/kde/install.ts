/** KWin gives pictures and the state of the modifier keys only to a program whose desktop entry asks for them. */
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isSea } from "node:sea";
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
  const program = isSea() ? "Deskhand's helper" : `${process.execPath}, and so every script that it runs,`;
  return `KWin now lets ${program} take screenshots and read the modifier keys. To undo that, delete ${entryPath()}.`;
}

/**
 * Each version of the helper has a path of its own, to which an installed entry is moved. A helper that runs from source
 * shares its program with every other script, so only the user may give that the entry.
 */
export function updateEntry(): void {
  if (isSea() && ![undefined, entry()].includes(installed())) installEntry();
}

export async function describeEntry(): Promise<string> {
  if (installed() === undefined) throw new Error("not installed");
  if (!isSea() && installed() !== entry()) throw new Error("installed for another program");
  return "installed";
}

export function withoutEntry(what: string): Problem {
  return new Problem("permission", `KWin does not let Deskhand ${what}`, {
    next: "Use targets by name without foreground, or ask the user to check Deskhand's permissions.",
  });
}
