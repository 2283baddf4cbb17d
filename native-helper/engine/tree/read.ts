/** Reads trees from the drivers, leaving out what the session may not see. */

import { hasCode } from "../../../src/protocol/errors.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { ReadRequest, Seek } from "../../drivers/driver.ts";
import { originOf } from "../../gate/origins.ts";
import type { AdmittedWindow, WindowHandle } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { HUNG_MS } from "../timing.ts";
import type { AppSnapshot } from "./app-snapshot.ts";
import { concealRevealed, noteSightings } from "./password-sightings.ts";
import { withholdTabTitles } from "./tab-strip.ts";
import { WindowTree } from "./window-tree.ts";

/** Enough for whatever fits on a screen. */
const VIEW_NODES = 5_000;
/** How many of the app's other windows are read along, since an effect may show in one of them. */
const OTHER_WINDOWS = 3;
const HUNG = "the app has stopped answering through accessibility, so it is read from pixels and needs foreground";

export async function readTree(
  handle: WindowHandle,
  request: Partial<ReadRequest>,
  context: CallContext,
): Promise<WindowTree> {
  const { access, call } = context;
  const { window, driver } = handle;
  call.step(`reading ${quote(window.app.name)}`);
  const raw = await call.race(driver.read(window, { scope: "view", limit: VIEW_NODES, ...request }, call));
  const tree = new WindowTree(handle, raw, {
    keep: request.seek?.keys,
    withhold: (url) => {
      const level = access.pageLevel(window.app, url);
      return level === "allowed" ? undefined : level === "never" ? "" : (originOf(url, window.app) ?? "");
    },
  });
  if (raw.unsearched === "hung") context.note(HUNG);
  withholdTabTitles(tree, access);
  concealRevealed(tree, context.passwords);
  noteSightings(tree, context.passwords);
  return tree;
}

function windowsToRead(
  admitted: AdmittedWindow,
  handles: WindowHandle[],
  earlier: AppSnapshot | undefined,
  context: CallContext,
): WindowHandle[] {
  const { window: own, driver } = admitted.handle;
  const shown = handles.filter((handle) => context.access.windowLevel(handle.window) === "allowed");
  const self = shown.filter(({ window }) => window.id === own.id);
  if (driver.capabilities.independentWindows) return self;
  const rest = shown.filter((handle) => handle.driver === driver && handle.window.id !== own.id);
  const windows = rest.filter(({ window }) => window.kind !== "popup");
  // Later reads follow the same windows, and any that are new.
  const others = earlier
    ? windows.filter(
        ({ window: { id } }) =>
          earlier.trees.some((tree) => tree.window.id === id) ||
          !earlier.handles.some(({ window }) => window.id === id),
      )
    : windows
        .filter(({ window }) => !window.minimized)
        .sort((a, b) => Number(b.window.id === own.owner) - Number(a.window.id === own.owner))
        .slice(0, OTHER_WINDOWS);
  return [...rest.filter(({ window }) => window.kind === "popup"), ...self, ...others];
}

export interface ReadOptions extends Partial<ReadRequest> {
  /** The snapshot that this one is to be compared with. The windows are then listed afresh. */
  after?: AppSnapshot;
  /** The input needs no element, so a device's screen that cannot be read, such as a video, may still take it. */
  orBlind?: boolean;
}

async function currentWindows(
  { app, handle, handles }: AdmittedWindow,
  { registry, call }: CallContext,
): Promise<WindowHandle[]> {
  try {
    return [
      ...(await registry.handles(app, call, handle.driver)),
      ...handles.filter(({ driver }) => driver !== handle.driver),
    ];
  } catch (error) {
    if (hasCode(error, "no-app")) return [];
    throw error;
  }
}

function blindSnapshot(handle: WindowHandle, handles: WindowHandle[], at: number): AppSnapshot {
  const root: UiNode = { key: "", role: "window", name: handle.window.title, children: [] };
  return { trees: [new WindowTree(handle, root)], handles, at, blind: true };
}

/** For input to a window as a whole, which must work also when its content hangs: that is how a hung tab is closed. */
export async function readAppOrSkip(
  admitted: AdmittedWindow,
  after: AppSnapshot | undefined,
  context: CallContext,
): Promise<AppSnapshot> {
  if (admitted.handle.driver.capabilities.treeMayBeMissing) return readApp(admitted, { after, orBlind: true }, context);
  const at = performance.now();
  try {
    return await context.call.within(HUNG_MS, (call) => readApp(admitted, { after }, { ...context, call }));
  } catch (error) {
    if (!hasCode(error, "timeout", "unavailable")) throw error;
    const handles = await currentWindows(admitted, context);
    return blindSnapshot(
      handles.find(({ window }) => window.id === admitted.handle.window.id) ?? admitted.handle,
      handles,
      at,
    );
  }
}

export async function readApp(
  admitted: AdmittedWindow,
  options: ReadOptions,
  context: CallContext,
): Promise<AppSnapshot> {
  const { after, orBlind, ...request } = options;
  for (let attempt = 0; ; attempt++) {
    const at = performance.now();
    const handles = after || attempt > 0 ? await currentWindows(admitted, context) : admitted.handles;
    try {
      const reads = windowsToRead(admitted, handles, after, context).map((handle) => {
        const own = handle.window.id === admitted.handle.window.id;
        const seek: Seek | undefined = own ? request.seek : request.seek && { ...request.seek, point: undefined };
        return readTree(handle, { ...request, seek }, context);
      });
      return { trees: await Promise.all(reads), handles, at, seek: request.seek };
    } catch (error) {
      const [handle] = windowsToRead(admitted, handles, after, context);
      if (orBlind && handle?.driver.capabilities.treeMayBeMissing && hasCode(error, "unavailable")) {
        return blindSnapshot(handle, handles, at);
      }
      // A window may close between being listed and being read.
      if (attempt >= 4 || !hasCode(error, "no-window", "no-app", "stale")) throw error;
      await context.call.sleep(attempt * 25);
    }
  }
}
