/** Waits until a started program has something to show for itself. */

import { hasCode } from "../../../src/protocol/errors.ts";
import { isListening, localPortOf } from "../../drivers/common/ports.ts";
import type { App } from "../../drivers/driver.ts";
import { answersTo } from "../../gate/app-kinds.ts";
import { frontOf, instanceOf, isEmbedded, type WindowHandle } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { SERVER_QUIET_MS, SHOW_MS, START_RESERVE_MS, TREE_MS, WINDOW_POLL_MS } from "../timing.ts";
import { readTree } from "../tree/read.ts";
import type { Program } from "./program.ts";

const ADDRESS = /https?:\/\/[\w.[\]:-]+(?:\/[\w./-]*)?/g;

export interface Awaited {
  /** The address that it is to serve. Windows are then not waited for. */
  url?: string;
  debuggingPort?: number;
  /** An app that the command may start through the system, and so not as its child. */
  name?: string;
  /** The apps that ran before it started. */
  before: App[];
  /** Whether what the caller expects of its output or of a file has come about. */
  holds?(): Promise<boolean>;
}

export type Readiness =
  | { kind: "window"; handle: WindowHandle; handles: WindowHandle[] }
  | { kind: "serving"; url: string }
  | { kind: "expected" | "ended" | "silent" };

function orNone<T>(work: Promise<T[]>): Promise<T[]> {
  return work.catch((error: unknown) => {
    if (hasCode(error, "no-app", "no-window", "unavailable", "stale")) return [];
    throw error;
  });
}

/** A program with no window needs no desktop. */
export function desktopApps({ registry, call }: CallContext): Promise<App[]> {
  return orNone(call.race(registry.desktop.apps(call)));
}

async function candidates(
  program: Program,
  { debuggingPort, name, before }: Awaited,
  context: CallContext,
): Promise<App[]> {
  if (debuggingPort) {
    if (!(await isListening(debuggingPort))) return [];
    const found = context.registry.locate(`cdp:${debuggingPort}`, context.call);
    return (await orNone(found.then((app) => (app ? [app] : [])))).filter((app) => program.owns(app));
  }
  const known = new Set(before.map(instanceOf));
  const fresh = (await desktopApps(context)).filter((app) => !known.has(instanceOf(app)));
  const named = fresh.filter((app) => name !== undefined && answersTo(app, name));
  const own = (app: App): boolean => program.owns(app);
  const found = [...named.filter(own), ...fresh.filter(own), ...named];
  return orNone(Promise.all(found.map((app) => context.registry.identified(app, context.call))));
}

async function windowOf(program: Program, awaited: Awaited, context: CallContext): Promise<Readiness | undefined> {
  for (const app of await candidates(program, awaited, context)) {
    const handles = await orNone(context.registry.handles(app, context.call));
    const shown = handles.filter(({ window }) => !window.permanent && window.kind !== "popup");
    const handle = frontOf(awaited.debuggingPort ? shown.filter(isEmbedded) : shown);
    if (handle) return { kind: "window", handle, handles };
  }
  return undefined;
}

/** A window is on the screen a moment before its content can be read. */
export async function hasContent(handle: WindowHandle, context: CallContext): Promise<boolean> {
  if (!context.access.shows(handle.window)) return true;
  return (await orNone(readTree(handle, { fresh: true }, context).then(({ root }) => root.children))).length > 0;
}

/** The addresses on this computer that it has printed, as a development server does. */
function printedAddresses({ output }: Program): string[] {
  const all = output.lines.slice(-200).flatMap(({ text }) => text.match(ADDRESS) ?? []);
  return [...new Set(all)].filter((url) => localPortOf(url) !== undefined).slice(0, 4);
}

async function served(program: Program, urls: string[]): Promise<Readiness | undefined> {
  for (const url of urls) {
    const port = localPortOf(url) as number;
    if (!(await isListening(port))) continue;
    program.ports.add(port);
    return { kind: "serving", url };
  }
  return undefined;
}

export async function awaitReadiness(program: Program, awaited: Awaited, context: CallContext): Promise<Readiness> {
  const { call } = context;
  const { url, name, holds, debuggingPort } = awaited;
  const reserve = Math.min(START_RESERVE_MS, call.remaining() / 4);
  let firstShown: number | undefined;
  for (; ; await call.sleep(WINDOW_POLL_MS)) {
    call.step(url ? "waiting for the server" : "waiting for the program's window");
    const { exit } = program;
    if (exit && !exit.clean) return { kind: "ended" };
    const shown = url ? undefined : await windowOf(program, awaited, context);
    const now = performance.now();
    const late = call.remaining() < reserve;
    if (shown?.kind === "window") {
      firstShown ??= now;
      if (late || now - firstShown > TREE_MS || (await hasContent(shown.handle, context))) return shown;
      continue;
    }
    // A window may yet follow a server, as with an Electron app's.
    const quiet = now - (program.output.lines.at(-1)?.at ?? now) > SERVER_QUIET_MS && !debuggingPort;
    const met = await holds?.();
    const serving = await served(program, url ? [url] : quiet || met ? printedAddresses(program) : []);
    if (met && (serving || !url)) return { kind: "expected" };
    if (serving && !holds) return serving;
    // A launcher may leave before what it has started shows.
    if (exit && (now - exit.at > SHOW_MS || (!program.isRunning() && !name))) return { kind: "ended" };
    if (late) return { kind: "silent" };
  }
}
