/** The launch agent that starts the helper at login. */
import { mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf, Problem } from "../protocol/errors.ts";
import { MAC_HELPER, propertyList } from "../protocol/macos.ts";
import { quote } from "../protocol/text.ts";
import { writeAtomically } from "../shared/atomic.ts";
import { logPath } from "../shared/home.ts";
import { installMacHelper, type MacUser } from "./macos.ts";

const LAUNCHCTL = "/bin/launchctl";
const DOMAIN = `gui/${process.getuid?.()}`;
const JOB = `${DOMAIN}/${MAC_HELPER.bundleId}`;
const UNLOAD_POLLS = 50;
const UNLOAD_POLL_MS = 200;

function agentFile({ library }: MacUser): string {
  return join(library, "LaunchAgents", `${MAC_HELPER.bundleId}.plist`);
}

/** Unloading returns before the job has gone, and loading it again fails until it has. */
export async function uninstallService(user: MacUser): Promise<void> {
  const succeeds = (command: string): Promise<boolean> =>
    user.run(LAUNCHCTL, [command, JOB]).then(Boolean, () => false);
  await rm(agentFile(user), { force: true });
  await succeeds("bootout");
  for (let poll = 0; await succeeds("print"); poll++) {
    if (poll === UNLOAD_POLLS)
      throw new Problem("unavailable", "the login service does not stop", { next: "Log out and in again." });
    await delay(UNLOAD_POLL_MS);
  }
}

export async function installService(bin: string, home: string, user: MacUser): Promise<void> {
  const app = await installMacHelper(bin, user);
  const file = agentFile(user);
  const log = logPath(home, "helper.log");
  await uninstallService(user);
  await mkdir(dirname(file), { recursive: true });
  const agent = propertyList({
    Label: MAC_HELPER.bundleId,
    ProgramArguments: [join(app, MAC_HELPER.executable), "--home", home, "--stay"],
    AssociatedBundleIdentifiers: [MAC_HELPER.bundleId],
    RunAtLoad: true,
    // It comes back after a crash, but not after `deskhand stop`.
    KeepAlive: { SuccessfulExit: false },
    LimitLoadToSessionType: "Aqua",
    ProcessType: "Interactive",
    StandardOutPath: log,
    StandardErrorPath: log,
  });
  // launchd refuses a file that others can write.
  writeAtomically(file, agent, 0o644);
  await user.run(LAUNCHCTL, ["bootstrap", DOMAIN, file]).catch(async (error: unknown) => {
    await rm(file);
    throw new Problem("unavailable", `launchd did not take the service: ${quote(messageOf(error), 400)}`, {
      next: "Allow Deskhand Helper in System Settings > General > Login Items, and run this from a desktop session.",
    });
  });
}
