/** What only concerns a Mac: the bundle's signature, and permissions being granted. */
import { setTimeout as delay } from "node:timers/promises";
import { CODESIGN, installedHelper, type MacUser } from "../client/macos.ts";
import { messageOf } from "../protocol/errors.ts";
import type { Trial } from "./trial.ts";

/** Each with the check that makes use of it, since macOS may say yes before the helper can act on that. */
const GRANTS = { Accessibility: "Reading apps", "Screen Recording": "Capture" };
const SETTLE_MS = 1_000;

export interface Granting {
  confirm(question: string): Promise<boolean>;
  /** Takes the person to the setting, and resolves to what was done for that. */
  repair(grant: string): Promise<string>;
  restart(): Promise<void>;
}

export async function describeBundle(trial: Trial, user: MacUser): Promise<void> {
  const app = installedHelper(user);
  const output = (program: string, ...args: string[]): Promise<string> =>
    user.run(program, [...args, app]).then(({ stdout, stderr }) => stdout + stderr, messageOf);
  const signature = await output(CODESIGN, "--display", "--verbose=2");
  const lines = signature
    .split("\n")
    .filter((line) => /^(Identifier|CodeDirectory|Signature|Authority|TeamIdentifier|Sealed|Info\.plist)/.test(line));
  trial.note("launch", "Signature", "seen", lines.join("; ") || signature);
  trial.note(
    "launch",
    "Gatekeeper's opinion",
    "seen",
    await output("/usr/sbin/spctl", "--assess", "--verbose", "--type", "execute"),
  );
  const entitlements = (await output(CODESIGN, "--display", "--entitlements", "-")).match(
    /com\.apple\.security[\w.-]+/g,
  );
  trial.note("entitlements", "Those that every step ran under", "seen", entitlements?.join(", ") ?? "none");
}

/** AppKit's idea of the front app is known to freeze, which shows only once apps have changed places. */
export async function noteFrontApp(trial: Trial): Promise<void> {
  const check = (await trial.subject.diagnose()).find(({ name }) => name === "Front app");
  if (check) trial.note("foreground", "Front app, after it has changed", "seen", check.detail);
}

/** Resolves to true once the person says that the permission is on. */
async function ask(trial: Trial, grant: string, { confirm, repair }: Granting): Promise<boolean> {
  if (!(await confirm(`Open System Settings to grant ${grant}?`))) return false;
  const directions = await repair(grant);
  const listed = await confirm(`${directions} Was it in the list already, and switched off?`);
  const entry = listed ? "it was listed and off" : "it was not listed, or an old entry showed as on";
  trial.note("grants", `${grant} in System Settings`, "seen", `${entry}. ${directions}`);
  return confirm("Have you turned it on?");
}

/** The one moment at which it shows whether a grant takes hold in a running helper. */
export async function obtainGrants(trial: Trial, granting: Granting): Promise<void> {
  for (const [grant, use] of Object.entries(GRANTS)) {
    const isHeld = async (): Promise<boolean> =>
      (await trial.subject.diagnose()).some(({ name, status }) => name === use && status === "ok");
    if (await isHeld()) trial.note("grants", grant, "not run", "it was granted before this run");
    else if (!(await ask(trial, grant, granting)))
      trial.note("grants", grant, "not run", "it was not granted during this run");
    else if (await delay(SETTLE_MS).then(isHeld)) trial.note("grants", grant, "seen", "it took hold without a restart");
    else {
      await granting.restart();
      trial.note(
        "grants",
        grant,
        "seen",
        (await isHeld()) ? "it took hold only after a restart" : "it did not take hold, also after a restart",
      );
    }
  }
}
