/** A Flatpak or a snap is known by its package, since its launcher is one file for all apps and its own path varies. */
import { readFileSync } from "node:fs";
import { ifThere } from "./entries.ts";
import type { Program } from "./program.ts";

function packaged(kind: string, name: string | undefined): Program | undefined {
  return name ? { signer: `${kind}:${name}`, name } : undefined;
}

/** Also for the proxy through which a Flatpak reaches the bus. */
export function flatpakOf(pid: number): Program | undefined {
  const info = ifThere(() => readFileSync(`/proc/${pid}/root/.flatpak-info`, "utf8"));
  return packaged("flatpak", /^name=(.+)$/m.exec(info ?? "")?.[1]);
}

/** From the path of a snap's launcher, or of a file inside it. */
export function snapOf(path: string): Program | undefined {
  return packaged("snap", /^(?:\/var\/lib\/snapd)?\/snap\/(?:bin\/)?([^/.]+)/.exec(path)?.[1]);
}

export function flatpakRunBy(path: string, args: string[]): Program | undefined {
  return path.endsWith("/flatpak") && args[0] === "run"
    ? packaged(
        "flatpak",
        args.slice(1).find((word) => !word.startsWith("-")),
      )
    : undefined;
}

const SAVED = "_VSCODE_SNAP_ORIG";

/**
 * VS Code's snap points GTK, GLib and the XDG folders at its own copies, which crash other apps and hide the user's
 * desktop entries. It saves most of the originals. The rest are known by where they point.
 */
export function leaveEditorSnap(env: NodeJS.ProcessEnv): void {
  const saved = Object.keys(env).filter((name) => name.endsWith(SAVED));
  if (saved.length === 0) return;
  for (const copy of saved) {
    const name = copy.slice(0, -SAVED.length);
    if (env[copy]) env[name] = env[copy];
    else delete env[name];
    delete env[copy];
  }
  const own = `/snap/${env.SNAP_INSTANCE_NAME ?? env.SNAP_NAME}/`;
  for (const [name, value] of Object.entries(env)) {
    if (/^SNAP(_|$)/.test(name) || (/^(GDK|GTK|GIO)_/.test(name) && value?.includes(own))) delete env[name];
  }
}
