/** Finds the user's Linux desktop for a helper whose client was started with a bare environment. */
import { existsSync, readFileSync } from "node:fs";
import { desktopVariables, namesDesktop, type Variables } from "../shared/desktop-variables.ts";
import { runProgram } from "../shared/programs.ts";

const SYSTEMD_MS = 1_000;

function parse(entries: string[]): Variables {
  return desktopVariables(Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s, 2))));
}

/** The variables of this process's parent, of its parent, and so on, for as far as they can be read. */
function* ancestors(): Generator<Variables> {
  try {
    for (let pid = process.ppid; pid > 1; ) {
      yield parse(readFileSync(`/proc/${pid}/environ`, "utf8").split("\0"));
      pid = Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]);
    }
  } catch {
    // That process is another user's, or has ended.
  }
}

/** What the desktop told the user's systemd when it started. */
async function systemdSession(): Promise<Variables> {
  const XDG_RUNTIME_DIR = process.env.XDG_RUNTIME_DIR || `/run/user/${process.getuid?.()}`;
  if (!existsSync(`${XDG_RUNTIME_DIR}/systemd`)) return {};
  const options = { env: { ...process.env, XDG_RUNTIME_DIR }, signal: AbortSignal.timeout(SYSTEMD_MS) };
  const output = await runProgram("systemctl", ["--user", "show-environment"], options).catch(() => undefined);
  // A value that needs quoting is printed as $'…'.
  return parse(
    String(output?.stdout)
      .replace(/=\$'(.*)'$/gm, "=$1")
      .split("\n"),
  );
}

/** Fills the gaps in `known`, unless `other` is of another desktop or of none. */
function completed(known: Variables, other: Variables): Variables {
  const differs = (name: string): boolean => known[name] !== undefined && known[name] !== other[name];
  return namesDesktop(other) && !differs("DISPLAY") && !differs("WAYLAND_DISPLAY") ? { ...other, ...known } : known;
}

/** This process's own variables always hold. */
export async function findDesktop(): Promise<Variables> {
  if (process.platform !== "linux") return {};
  const inherited = [...ancestors()].reduce(completed, desktopVariables(process.env));
  return namesDesktop(inherited) ? inherited : completed(inherited, await systemdSession());
}
