/** Says so when Deskhand cannot run on this kind of computer, before anything fails in a way that does not. */
import { existsSync, readFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { Problem } from "../protocol/errors.ts";

/** In an extension's `bin`, the file that names the platform which its helper was made for. */
export const PLATFORM_FILE = "platform";

const PACKAGED: Record<string, string> = {
  "darwin-arm64": "macOS on Apple silicon",
  "linux-x64": "Linux on x64",
  "linux-arm64": "Linux on Arm",
};

function unsupported(what: string): Problem {
  return new Problem("unsupported", `Deskhand does not run on ${what}`, {
    next: "It needs macOS, or Linux on x64 or Arm.",
  });
}

export function requireSystem(): void {
  const { platform } = process;
  if (platform !== "darwin" && platform !== "linux") throw unsupported(platform === "win32" ? "Windows" : platform);
}

/** Throws unless the helper of the build in `dist` can run here. */
export function requirePlatform(dist: string): void {
  requireSystem();
  const file = join(dist, "..", "bin", PLATFORM_FILE);
  const madeFor = existsSync(file) ? readFileSync(file, "utf8") : undefined;
  const translated = process.platform === "darwin" && process.arch === "x64" && /Apple/.test(cpus()[0]?.model ?? "");
  const here = `${process.platform}-${translated ? "arm64" : process.arch}`;
  const name = PACKAGED[here] ?? here;
  // Node's single executable does not run on an Intel Mac, so there is no extension for one.
  if (here === "darwin-x64" && madeFor) {
    throw new Problem("unsupported", "Deskhand's extension does not run on an Intel Mac, but its npm package does", {
      next: 'Install Node and that package, then run "deskhand connect vscode" or "deskhand connect cursor" in a terminal.',
    });
  }
  // An extension's helper is a program of its own, but npm's runs on this Node.
  if (translated && !madeFor) {
    throw new Problem("unsupported", "Deskhand does not run on a Node for Intel Macs", {
      next: "Install Node for Apple silicon, and then Deskhand again.",
    });
  }
  if (!madeFor || madeFor === here) return;
  throw new Problem("unsupported", `this copy of Deskhand is for ${PACKAGED[madeFor]}, and this is ${name}`, {
    next: PACKAGED[here]
      ? `Install the .vsix for ${here} instead.`
      : "There is no extension for it. Deskhand's npm package may work, but has not been tried there.",
  });
}
