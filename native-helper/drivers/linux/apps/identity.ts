/** Who a process or an installed app is. It comes from /proc and desktop entries, never from what the app says. */

import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { basename, dirname, join, parse } from "node:path";
import { fold } from "../../../../src/protocol/text.ts";
import { isKnownAs } from "../../../known-apps.ts";
import type { App, Trait } from "../../driver.ts";
import { type Entry, findProgram, ifThere, installedEntries, realPath } from "./entries.ts";
import { type Program, programOf } from "./program.ts";
import { flatpakOf, flatpakRunBy, snapOf } from "./sandbox.ts";

interface Installed {
  entry: Entry;
  program: Program;
}

// biome-ignore format: a table
const TRAITS: Record<string, Trait> = {
  TerminalEmulator: "terminal", IDE: "editor", Debugger: "editor", Settings: "settings", DesktopSettings: "settings",
  PackageManager: "settings", Security: "secrets", WebBrowser: "browser",
};
const [STATE, PARENT, SESSION, STARTED] = [0, 1, 3, 19];
const REMEMBERED = 500;
const SYSTEM_FOLDER = /^\/(opt|usr)\//;
const SHARED_FOLDER = /\/(s?bin|games|libexec|lib|lib64)$/;

/** Skips `env` and its assignments. */
function commandProgram(command: string[]): Program | undefined {
  const start =
    basename(command[0] ?? "") === "env" ? command.findIndex((word, at) => at > 0 && !/=|^-/.test(word)) : 0;
  const [program = "", ...args] = command.slice(start).filter((word) => !/^%\w$/.test(word));
  const path = findProgram(program);
  if (!path) return undefined;
  return snapOf(path) ?? flatpakRunBy(path, args) ?? programOf(realPath(path), args, "/");
}

const resolved = new WeakMap<Entry[], Installed[]>();

/** Where several entries start one program, the plainest comes first. */
function installed(): Installed[] {
  const entries = installedEntries();
  let apps = resolved.get(entries);
  if (!apps) {
    const weight = ({ entry }: Installed): number =>
      Number(entry.unlisted) * 100 + entry.command.filter((word) => !word.startsWith("%")).length;
    apps = entries.flatMap((entry) => {
      const program = commandProgram(entry.command);
      return program ? { entry, program } : [];
    });
    resolved.set(
      entries,
      apps.sort((a, b) => weight(a) - weight(b)),
    );
  }
  return apps;
}

/** An entry often starts a script that has the name of the real program or of its jar, or lies beside it in the app's own folder. */
function installedAs({ signer, name, bare, jars = [] }: Program): Installed | undefined {
  if (bare) return undefined;
  const apps = installed().filter(({ program }) => !program.bare);
  const folder = dirname(signer);
  // Any class can be run with an app's jar on its class path, so the class must be named after that jar.
  const runs = (jar: string): boolean =>
    jar === signer || name.toLowerCase().split(".").includes(parse(jar).name.toLowerCase());
  const ownJars = jars.every((jar) => SYSTEM_FOLDER.test(jar)) ? jars.filter(runs) : [];
  const isWrapper = ({ program }: Installed): boolean =>
    basename(program.signer) === basename(signer).replace(/[-.]bin$/, "") ||
    (dirname(program.signer) === folder && SYSTEM_FOLDER.test(folder) && !SHARED_FOLDER.test(folder));
  return (
    apps.find(({ program }) => program.signer === signer) ??
    apps.find((app) => !/\.\w{2,3}$/.test(app.program.signer) && isWrapper(app)) ??
    apps.find(({ program }) => ownJars.some((jar) => parse(jar).name === parse(program.signer).name))
  );
}

function appOf(program: Program, entry: Entry | undefined): App {
  const traits = new Set((entry?.categories ?? []).flatMap((category) => TRAITS[category] ?? []));
  if (entry?.terminal) traits.add("terminal");
  if (isKnownAs(program.name, "browser")) traits.add("browser");
  const resources = join(dirname(program.signer), "resources");
  if (["app.asar", "app", "default_app.asar"].some((name) => existsSync(join(resources, name)))) traits.add("electron");
  const aliases = [...new Set([program.name, basename(program.signer), ...(entry?.aliases ?? [])])];
  return {
    id: entry?.id ?? program.name,
    name: entry?.name ?? program.name,
    aliases,
    signer: program.signer,
    running: false,
    traits: [...traits],
  };
}

/** The fields after a process's name. Its state is a letter, such as `T` for stopped. */
function statusOf(pid: number): string[] {
  const stat = ifThere(() => readFileSync(`/proc/${pid}/stat`, "latin1"));
  return stat?.slice(stat.lastIndexOf(")") + 2).split(" ") ?? [];
}

/** The words that begin the name of each entry of a suite, as "LibreOffice" does. Empty for any other program. */
function suiteName({ signer, bare }: Program): string {
  const names = installed().flatMap(({ program, entry }) =>
    program.signer === signer && !bare && !entry.unlisted ? [entry.name.split(" ")] : [],
  );
  const [first = []] = names;
  return first
    .slice(
      0,
      Math.max(
        0,
        first.findIndex((word, at) => names.some((name) => name[at] !== word)),
      ),
    )
    .join(" ");
}

/** An entry's name, and within a suite also its own part, as "Calc". */
function namesOfEntry({ entry, program }: Installed): string[] {
  const suite = suiteName(program);
  return suite && entry.name.startsWith(`${suite} `) ? [entry.name, entry.name.slice(suite.length + 1)] : [entry.name];
}

function describeProcess(pid: number, executable: string, args: string[]): App {
  const directory = ifThere(() => readlinkSync(`/proc/${pid}/cwd`)) ?? "/";
  const program = flatpakOf(pid) ?? snapOf(executable) ?? programOf(executable, args, directory);
  const known = installedAs(program);
  const app = { ...appOf(program, known?.entry), pid, running: true };
  const suite = known && suiteName(known.program);
  if (suite) Object.assign(app, { name: suite, aliases: [...app.aliases, app.name] });
  // One approval covers the app before and after it starts. A namesake outside the system's folders inherits none.
  if (known && SYSTEM_FOLDER.test(program.signer)) app.signer = known.program.signer;
  if (/^electron\d*$/.test(basename(executable)) && !app.traits.includes("electron")) app.traits.push("electron");
  return app;
}

/** A process keeps its identity, also when its app is upgraded or it changes its folder. */
const identified = new Map<string, App>();

export function identify(pid: number): App | undefined {
  const status = statusOf(pid);
  const state = status[STATE];
  const [first, ...args] =
    ifThere(() => readFileSync(`/proc/${pid}/cmdline`, "utf8").replace(/\0+$/, "").split("\0")) ?? [];
  if (!state || state === "Z" || !first) return undefined;
  // The link is closed to us for a process that guards its memory, as password managers do.
  const executable =
    ifThere(() => readlinkSync(`/proc/${pid}/exe`).replace(/ \(deleted\)$/, "")) ??
    realPath(findProgram(first) ?? first);
  const process = [pid, status[STARTED], executable, ...args].join("\0");
  const app = identified.get(process) ?? describeProcess(pid, executable, args);
  if (identified.size >= REMEMBERED) identified.clear();
  identified.set(process, app);
  return /t/i.test(state) ? { ...app, state: "not responding" } : app;
}

/** Only apps with a desktop entry: a name is never taken for a command. */
export function findInstalled(name: string): { app: App; entry: Entry } | undefined {
  const sought = fold(name.replace(/\.desktop$/, ""));
  const tests: ((app: Installed) => string[])[] = [
    ({ entry }) => [entry.id],
    ({ entry }) => [entry.name],
    ({ entry, program }) => [program.name, basename(entry.command[0] ?? ""), ...entry.aliases],
    namesOfEntry,
  ];
  for (const namesOf of tests) {
    const found = installed().find((app) => namesOf(app).some((known) => fold(known) === sought));
    if (!found) continue;
    // Entries that start one program, as those of an office suite do, are one app once it runs.
    const { id, traits } = appOf(found.program, installedAs(found.program)?.entry ?? found.entry);
    const own = appOf(found.program, found.entry);
    return { app: { ...own, id, traits: [...new Set([...traits, ...own.traits])] }, entry: found.entry };
  }
  return undefined;
}

/** The apps that the desktop's menu lists. */
export function installedNames(): string[] {
  return [...new Set(installed().flatMap(({ entry }) => (entry.unlisted ? [] : entry.name)))];
}

/** The names of the other entries of this app that its windows, by their classes, stand for. */
export function namesByClass(app: App, classes: string[]): string[] {
  const own = installed().filter(
    ({ program, entry }) => program.signer === app.signer && classes.includes(entry.windowClass ?? ""),
  );
  return own.flatMap((each) => [each.entry.id, ...namesOfEntry(each)]);
}

/** Whether a process was started, however indirectly, by the one that leads this session. */
export function isInSession(pid: number | undefined, leader: number | undefined): boolean {
  return leader !== undefined && statusOf(pid ?? 0)[SESSION] === String(leader);
}

/** Whether a process was started by another, or by one that the other started. */
export function isDescendant(pid: number, ancestor: number | undefined): boolean {
  const parent = Number(statusOf(pid)[PARENT]);
  return parent > 1 && (parent === ancestor || isDescendant(parent, ancestor));
}

export function hasEntry({ id }: App): boolean {
  return installedEntries().some((entry) => entry.id === id);
}
