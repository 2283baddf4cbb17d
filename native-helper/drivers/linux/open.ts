import { messageOf, Problem } from "../../../src/protocol/errors.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Call } from "../../call.ts";
import type { App, OpenRequest, Window } from "../driver.ts";
import { findInstalled, isInSession } from "./apps/identity.ts";
import { commandFor, start } from "./apps/launch.ts";
import { activate } from "./input/foreground.ts";
import type { WindowSystem } from "./window-system.ts";

const LOOK_MS = 40;
/** How long a new window gets to turn up on the accessibility bus. */
const TREE_MS = 1500;
/** A running app that is handed a file may show it in a window that it already has. */
const HANDOVER_MS = 400;

export interface Observer {
  apps(): Promise<App[]>;
  windows(app: App): Promise<Window[]>;
  hasTree(window: Window): Promise<boolean>;
}

/** The window manager gives a new window the focus, which goes back to where the user had it. */
async function returnFocus(system: WindowSystem, previous: number, pid: number | undefined, call: Call): Promise<void> {
  const [taker, owner] = await Promise.all([system.pidOf(await system.active()), system.pidOf(previous)]);
  if (taker === pid && owner && owner !== pid) await activate(system, previous, call);
}

/** Gives a new window the time to get its tree. A splash screen, which few apps mark as one, may close meanwhile. */
async function lasts(window: Window, observer: Observer, call: Call): Promise<boolean> {
  const patience = performance.now() + TREE_MS;
  while (!(await observer.hasTree(window)) && performance.now() < patience) await call.sleep(LOOK_MS);
  return (await observer.windows(window.app)).some(({ id }) => id === window.id);
}

/** Starts an app by its desktop entry, and waits for its window. */
export async function openApp(
  app: App,
  request: OpenRequest,
  system: WindowSystem | undefined,
  observer: Observer,
  call: Call,
): Promise<{ app: App; window?: string }> {
  if (app.running && request.url === undefined && request.path === undefined) return { app };
  const installed = [app.name, app.id].map(findInstalled).find((found) => found?.app.id === app.id);
  if (!installed) {
    throw new Problem("unsupported", `${quote(app.name)} has no desktop entry that says how to start it`, {
      next: "Use the app's own Open command.",
    });
  }
  const command = commandFor(installed.entry, app, request);
  const mine = async (leader?: number): Promise<Window[]> => {
    const apps = (await observer.apps()).filter(({ id, pid }) => id === app.id || isInSession(pid, leader));
    return (await Promise.all(apps.map((each) => observer.windows(each))))
      .flat()
      .filter(({ kind }) => kind !== "popup");
  };
  const [before, previous] = await Promise.all([mine(), system ? system.active() : 0]);
  call.step("waiting for the app's window");
  call.markSent();
  const child = start(command, installed.entry.directory);
  let failure: string | undefined;
  let handedOver = Number.POSITIVE_INFINITY;
  child.on("error", (error) => (failure = messageOf(error)));
  child.on("exit", (code, signal) => {
    if (code === 0) handedOver = performance.now() + HANDOVER_MS;
    else failure = `it ended with ${signal ?? `exit code ${code}`}`;
  });
  for (;;) {
    const now = await mine(child.pid);
    const fresh = now.find((window) => !before.some((old) => old.id === window.id && old.title === window.title));
    const window = fresh ?? (performance.now() > handedOver ? now[0] : undefined);
    if (window && (await lasts(window, observer, call))) {
      if (system && previous) await returnFocus(system, previous, window.app.pid, call);
      return { app: window.app, window: fresh?.id };
    }
    if (failure) throw new Problem("unavailable", `${quote(app.name)} did not start: ${failure}`);
    await call.sleep(LOOK_MS);
  }
}
