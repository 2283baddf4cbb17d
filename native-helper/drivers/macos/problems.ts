import { Problem } from "../../../src/protocol/errors.ts";
import { MAC_HELPER } from "../../../src/protocol/macos.ts";

export type Grant = "Accessibility" | "Screen Recording";

/** Outside its bundle the helper is a plain child process, and macOS goes by the app at the top of the chain. */
export const HOLDER = process.execPath.includes(MAC_HELPER.bundle)
  ? "Deskhand Helper"
  : "the terminal or editor that started Deskhand Helper";

/** Someone who has only installed the extension has no `deskhand` command. */
const REPAIR = `"Deskhand: Check Permissions" in the editor, or \`deskhand doctor --fix\`,`;

export function grantAdvice(grant: Grant, lost: boolean): string {
  const setting = `turn on ${HOLDER} in System Settings > Privacy & Security > ${grant}`;
  return lost
    ? `run ${REPAIR} which resets the old entry, and then ${setting}`
    : `${setting}. ${REPAIR} opens that page. If it is on already, \`deskhand stop\` restarts the helper`;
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
