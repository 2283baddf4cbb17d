/** A snap or a Flatpak is started through its package manager, has a /tmp of its own, and keeps its data in one folder. */
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { Problem } from "../../../src/protocol/errors.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { App } from "../driver.ts";

export interface Package {
  kind: "snap" | "flatpak";
  name: string;
  /** A folder that both it and the helper can write to. */
  shared: string;
  /** Where it has what others have in ~/.config. */
  config: string;
}

export function packageOf({ signer }: App): Package | undefined {
  const [, kind, name] = /^(snap|flatpak):(\w[\w.-]*)$/.exec(signer) ?? [];
  if (!name) return undefined;
  if (kind === "flatpak") {
    const folder = join(homedir(), ".var/app", name);
    return { kind, name, shared: join(folder, "cache"), config: join(folder, "config") };
  }
  const shared = join(homedir(), "snap", name, "common");
  return { kind: "snap", name, shared, config: name === "chromium" ? shared : join(shared, "../current/.config") };
}

/** The program that starts an app on Linux, with its first arguments. */
export function commandOf(app: App): [program: string, ...args: string[]] {
  const packaged = packageOf(app);
  if (packaged) return [packaged.kind, "run", packaged.name];
  if (isAbsolute(app.signer)) return [app.signer];
  throw new Problem("no-app", `the program behind ${quote(app.name)} was not found`);
}
