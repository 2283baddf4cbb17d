/** An app's windows by accessibility, and those on another Space, which only the window server may know of. */
import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import { type Rect, type UiNode, walk } from "../../../src/protocol/node.ts";
import { encloses, grow } from "../../../src/protocol/rect.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Call } from "../../call.ts";
import type { App, ReadRequest, Window } from "../driver.ts";
import { hasNumber } from "./ax/windows.ts";
import { soon } from "./input/job.ts";
import type { Mac } from "./mac.ts";

/** How long an app that was just started is given to show a window, from when it first answers. Some never do. */
const FIRST_WINDOW_MS = 5_000;
const FIRST_WINDOW_POLL_MS = 150;
/** In multiples of the toolkit's latency: how long it is left to open a window unasked, so that it does not open two. */
const REOPEN_AFTER = 10;
const TITLE_BAR = 28;
/** A terminal keeps its size to whole characters, so it may stay this far from an edge. */
const SIZE_STEP = 24;

function fills(frame: Rect | undefined, workArea: Rect | undefined): boolean {
  return frame !== undefined && workArea !== undefined && encloses(grow(frame, SIZE_STEP), workArea);
}

export async function listWindows(mac: Mac, app: App, call: Call): Promise<Window[]> {
  const connection = await mac.find(app, call);
  if (!connection) return [];
  mac.screen.assertUnlocked();
  call.step("listing the app's windows");
  try {
    const windows = (await connection.thread.ask(call, "windows")).map(
      (window): Window => ({
        ...window,
        app,
        ...(fills(window.bounds, connection.workAreas.get(window.id)) && { maximized: true }),
      }),
    );
    if (windows.some(({ id, permanent }) => hasNumber(id) || !permanent)) return windows;
    const elsewhere = mac.screen
      .onOtherSpaces(connection.pid)
      .map(({ number, bounds }): Window => ({ id: String(number), app, title: "", kind: "window", bounds }));
    return [...elsewhere, ...windows];
  } catch (error) {
    // An app that quits while it is being asked answers as one that hangs, and leaves the system's list only later.
    const hasQuit = (): boolean => !mac.workspace.withPid(connection.pid);
    if (hasCode(error, "timeout", "unavailable") && (await soon(hasQuit, call))) return [];
    throw error;
  }
}

/**
 * An app that is starting answers nothing at first. One that starts in the background may also skip opening its
 * window, as Calculator does, until it is opened a second time.
 */
export async function awaitFirstWindow(mac: Mac, app: App, reopens: boolean, call: Call): Promise<void> {
  // A quarter of the time is left for reading the window.
  let end = performance.now() + call.remaining() * 0.75;
  let reopenAt: number | undefined;
  while (performance.now() < end) {
    const windows = await listWindows(mac, app, call).catch((error: unknown) => {
      if (hasCode(error, "timeout", "unavailable")) return undefined;
      throw error;
    });
    if (windows?.some(({ id, permanent }) => hasNumber(id) || !permanent)) return;
    if (windows && reopenAt === undefined) {
      const { toolkit } = await mac.connect(app, call);
      reopenAt = performance.now() + REOPEN_AFTER * toolkit.latency;
      end = Math.min(end, performance.now() + FIRST_WINDOW_MS);
    }
    if (reopens && reopenAt && performance.now() > reopenAt && hasDockIcon(mac, app)) {
      reopenAt = Number.POSITIVE_INFINITY;
      await mac.apps.open(app, {}, call);
    }
    await call.sleep(FIRST_WINDOW_POLL_MS);
  }
  if (reopenAt && hasDockIcon(mac, app))
    throw new Problem("no-window", `${quote(app.name)} started but opened no window; its menus can be used`);
}

function hasDockIcon(mac: Mac, { pid = 0 }: App): boolean {
  return mac.workspace.withPid(pid)?.regular === true;
}

function onAnotherSpace({ app }: Window): Problem {
  const why = "as when the editor is in full screen, and macOS describes it only once it is raised";
  return new Problem("unavailable", `the window of ${quote(app.name)} is on another Space, ${why}`, {
    next: "Use window with action raise, which takes the user to that Space, or ask them to leave full screen.",
  });
}

/** To accessibility, a window on another Space may look like one that has closed. */
export async function orOnAnotherSpace<T>(mac: Mac, window: Window, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    throw hasCode(error, "no-window") && mac.screen.isOnAnotherSpace(window) ? onAnotherSpace(window) : error;
  }
}

/** SwiftUI describes nothing below the title bar of a window on another Space. */
function isBare(root: UiNode): boolean {
  for (const { name, value, bounds, role } of walk(root)) {
    const inFrame = role.startsWith("menu") || (bounds !== undefined && bounds.y < TITLE_BAR);
    if (!inFrame && (name || value !== undefined)) return false;
  }
  return true;
}

export async function readWindow(mac: Mac, window: Window, request: ReadRequest, call: Call): Promise<UiNode> {
  const connection = await mac.connect(window.app, call);
  const root = await orOnAnotherSpace(mac, window, connection.read(window.id, request, call));
  if (root.children.every(isBare) && mac.screen.isOnAnotherSpace(window)) throw onAnotherSpace(window);
  return root;
}
