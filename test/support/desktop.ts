import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";

export interface Desktop {
  /** The whole environment of a program on this desktop. DESKTOP_DIR is a scratch folder that goes with it. */
  env: Record<string, string>;
  /** Starts a program that ends with the desktop. Its stdin and stdout are pipes; stdout flows, so listen at once. */
  launch(command: string, args?: string[], extraEnv?: Record<string, string>): ChildProcess;
  stop(): Promise<void>;
}

export interface DesktopOptions {
  /** Width, height and depth, such as "3840x2160x24". Under Wayland, one for each monitor. */
  screen?: string;
  /** A Wayland desktop instead of X11. `startGnome` and `startKde` also set Deskhand up in it. */
  compositor?: "gnome" | "kde";
  /** A folder with the `config` and `data` that the desktop starts with. */
  skeleton?: string;
}

/**
 * Runs inside the desktop. It reports the environment, then keeps the list of launched process groups until its stdin
 * closes. That also happens when the test process is killed, so nothing is left behind.
 */
const KEEPER = `
env -0 >&3; exec 3>&-
declare -A live
while read -r change pid; do
  if [ "$change" = + ]; then live[$pid]=1; else unset "live[$pid]"; fi
done
for pid in "\${!live[@]}"; do kill -KILL -- "-$pid" 2>/dev/null; done
exit 0`;

/** A private desktop with accessibility on. Start one per test file. */
export async function startDesktop(options: DesktopOptions = {}): Promise<Desktop> {
  const script = [
    join(import.meta.dirname, "../../scripts/desktop.sh"),
    ...(options.compositor ? [`--${options.compositor}`] : []),
  ];
  const keeper = spawn("bash", [...script, "bash", "-c", KEEPER], {
    detached: true,
    env: { ...process.env, DESKTOP_SCREEN: options.screen, DESKTOP_SKELETON: options.skeleton },
    stdio: ["pipe", "ignore", "pipe", "pipe"],
  });
  const exited = once(keeper, "exit");
  const complaint = text(keeper.stderr as Readable);
  const env = await readEnvironment(keeper.stdio[3] as Readable);
  if (!env) throw new Error(`The private desktop did not start: ${await complaint}`);

  const tell = (line: string): void => {
    if (keeper.stdin?.writable) keeper.stdin.write(`${line}\n`);
  };
  return {
    env,
    launch(command, args = [], extraEnv = {}) {
      const child = spawn(command, args, { detached: true, env: { ...env, ...extraEnv } });
      child.stdout.resume();
      child.stderr.resume();
      if (child.pid) tell(`+ ${child.pid}`);
      child.once("exit", () => tell(`- ${child.pid}`));
      return child;
    },
    async stop() {
      keeper.stdin?.end();
      await exited;
    },
  };
}

async function readEnvironment(pipe: Readable): Promise<Record<string, string> | undefined> {
  const entries = (await text(pipe)).split("\0").filter(Boolean);
  if (entries.length === 0) return undefined;
  return Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s, 2)));
}
