import { Problem } from "../../../src/protocol/errors.ts";
import { MAC_HELPER } from "../../../src/protocol/macos.ts";

export type Grant = "Accessibility" | "Screen Recording";

/** The app that the helper runs from, as the extension installs it. npm's helper is a plain child process. */
export function helperBundle(): string | undefined {
  const ending = `/${MAC_HELPER.bundle}/${MAC_HELPER.executable}`;
  return process.execPath.endsWith(ending) ? process.execPath.slice(0, -MAC_HELPER.executable.length - 1) : undefined;
}

/** For a child process macOS goes by the app at the top of the chain. */
export function holder(): string {
  return helperBundle() ? "Deskhand Helper" : "the terminal or editor that started Deskhand Helper";
}

/** The extension comes with no `deskhand` command, and npm's package with no palette. */
export function remedy(what: "check" | "restart"): string {
  return helperBundle()
    ? `"Deskhand: ${what === "check" ? "Check Permissions" : "Restart Helper"}" in the editor`
    : `\`deskhand ${what === "check" ? "doctor --fix" : "stop"}\``;
}

export function grantAdvice(grant: Grant, lost: boolean): string {
  const setting = `turn on ${holder()} in System Settings > Privacy & Security > ${grant}`;
  return lost
    ? `run ${remedy("check")}, which resets the old entry, and then ${setting}`
    : `${setting}. ${remedy("check")} opens that page. If it is on already, ${remedy("restart")} restarts the helper`;
}

export function missingGrant(grant: Grant, lost = false): Problem {
  const message = lost
    ? `Deskhand Helper lost the ${grant} permission when it was updated, although System Settings may still show it as on`
    : `Deskhand Helper does not have the ${grant} permission`;
  return new Problem("permission", message, { next: `Ask the user to ${grantAdvice(grant, lost)}.` });
}

export const MAY_BE_DROPPED =
  "an app in the background may drop what is posted to it; foreground uses the real pointer and keyboard instead";

export function gone(): Problem {
  return new Problem("stale", "the element is gone", { next: "Take a new snapshot." });
}

export function needsForeground(why: string): Problem {
  return new Problem("needs-foreground", why, {
    next: "Repeat with foreground to allow the real pointer and keyboard.",
  });
}

export function lockedScreen(): Problem {
  return new Problem("unavailable", "the screen is locked", { next: "Ask the user to unlock it." });
}
