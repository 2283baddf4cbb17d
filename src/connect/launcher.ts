import { existsSync, lstatSync, mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { Problem } from "../protocol/errors.ts";
import { EXIT_CODES } from "../protocol/result.ts";
import { writeAtomically } from "../shared/atomic.ts";
import { prepareHome } from "../shared/home.ts";

const GONE =
  "refused: Deskhand or its Node has been moved or removed. Open the editor that has the extension, or run deskhand connect again.";

/** Where Deskhand keeps its state, and the folder of the running build. */
export interface Installation {
  home: string;
  dist: string;
}

function shellWord(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

function launcherPath(home: string): string {
  return join(home, "bin", "deskhand");
}

/** Writes the script that other clients run. Its path outlives every update, while the extension's folder does not. */
export function writeLauncher({ home, dist }: Installation): string {
  const path = launcherPath(prepareHome(home));
  const script = [
    "#!/bin/sh",
    `[ -n "$DESKHAND_HOME" ] || export DESKHAND_HOME=${shellWord(home)}`,
    `node=${shellWord(process.execPath)} program=${shellWord(join(dist, "deskhand.js"))}`,
    // A Node moves when it is upgraded, and that of an editor in an AppImage is there only while the editor runs.
    '[ -x "$node" ] || node=$(command -v node)',
    `[ -x "$node" ] && [ -f "$program" ] || { echo ${shellWord(GONE)} >&2; exit ${EXIT_CODES.refused}; }`,
    'ELECTRON_RUN_AS_NODE=1 exec "$node" "$program" "$@"\n',
  ].join("\n");
  if (existsSync(path) && readFileSync(path, "utf8") === script) return path;
  mkdirSync(dirname(path), { recursive: true });
  writeAtomically(path, script, 0o700);
  return path;
}

/** Points an existing launcher at this build. The extension calls it each time it starts. */
export function refreshLauncher(installation: Installation): void {
  if (existsSync(launcherPath(installation.home))) writeLauncher(installation);
}

/** Links `deskhand` into ~/.local/bin, or takes the link away, and says what it did. */
export function setOnPath(installation: Installation, wanted: boolean): string {
  const link = join(homedir(), ".local", "bin", "deskhand");
  const launcher = wanted ? writeLauncher(installation) : launcherPath(prepareHome(installation.home));
  const existing = lstatSync(link, { throwIfNoEntry: false });
  const ours = existing?.isSymbolicLink() && readlinkSync(link) === launcher;
  if (!wanted) {
    if (ours) rmSync(link);
    return ours ? `Removed ${link}.` : `${link} is not Deskhand's link; nothing was changed.`;
  }
  if (existing && !ours)
    throw new Problem("bad-file", `${link} already exists and was left alone`, { next: "Remove it, then try again." });
  mkdirSync(dirname(link), { recursive: true });
  if (!ours) symlinkSync(launcher, link);
  const onPath = process.env.PATH?.split(delimiter).includes(dirname(link));
  return `${link} runs Deskhand.${onPath ? "" : ` Add ${dirname(link)} to your PATH.`}`;
}
