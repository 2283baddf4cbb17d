import { hasCode } from "../../src/protocol/errors.ts";
import type { UiNode } from "../../src/protocol/node.ts";
import { quote } from "../../src/protocol/text.ts";
import type { ReadRequest, Seek } from "../drivers/driver.ts";
import { originOf } from "../gate/origins.ts";
import { blockerOf, type Place } from "./directory.ts";
import { natureOf } from "./nature.ts";
import type { Scope } from "./scope.ts";
import type { Site } from "./site.ts";
import { View } from "./view.ts";

/** Enough for whatever fits on a screen. */
const VIEW_NODES = 5_000;
/** How many of the app's other windows are read along, since an effect may show in one of them. */
const OTHER_WINDOWS = 3;
const HUNG_MS = 1_500;

/** A node, and the view that it is in. */
export interface Located {
  node: UiNode;
  view: View;
}

/** The windows that one call looks at, read at one moment. */
export interface Scene {
  /** Popups first, then the call's own window if it is still there, then others. */
  views: View[];
  /** All of the app's windows, read or not. */
  places: Place[];
  /** When the reading began. */
  at: number;
  /** What it was read to reach. */
  seek?: Seek;
  /** The window's content could not be read. Its view is a bare root, and says nothing of what is there. */
  blind?: true;
  /** The element that took the place of the action's target, if the app rebuilt that. */
  successor?: { of: string; node: UiNode };
}

export async function readView(place: Place, request: Partial<ReadRequest>, scope: Scope): Promise<View> {
  const { gate, session, call } = scope;
  const { window, driver } = place;
  call.step(`reading ${quote(window.app.name)}`);
  const tree = await call.race(driver.read(window, { scope: "view", limit: VIEW_NODES, ...request }, call));
  return new View(place, tree, {
    keep: request.seek?.keys,
    withhold: (url) => {
      const standing = gate.pageStanding(session, window.app, url);
      return standing === "allowed" ? undefined : standing === "never" ? "" : (originOf(url, window.app) ?? "");
    },
  });
}

function placesToRead(site: Site, places: Place[], earlier: Scene | undefined, scope: Scope): Place[] {
  const { window: own, driver } = site.place;
  const shown = places.filter((place) => scope.gate.windowStanding(scope.session, place.window) === "allowed");
  const self = shown.filter(({ window }) => window.id === own.id);
  if (natureOf(own).alone) return self;
  const rest = shown.filter((place) => place.driver === driver && place.window.id !== own.id);
  const windows = rest.filter(({ window }) => window.kind !== "popup");
  // Later reads follow the same windows, and any that are new.
  const others = earlier
    ? windows.filter(
        ({ window: { id } }) =>
          earlier.views.some((view) => view.window.id === id) || !earlier.places.some(({ window }) => window.id === id),
      )
    : windows
        .filter(({ window }) => !window.minimized)
        .sort((a, b) => Number(b.window.id === own.owner) - Number(a.window.id === own.owner))
        .slice(0, OTHER_WINDOWS);
  return [...rest.filter(({ window }) => window.kind === "popup"), ...self, ...others];
}

export interface SceneOptions extends Partial<ReadRequest> {
  /** The scene that this one is to be compared with. The windows are then listed afresh. */
  after?: Scene;
  /** The input needs no element, so a device's screen that cannot be read, such as a video, may still take it. */
  orBlind?: boolean;
}

async function currentPlaces({ app, place, places }: Site, { directory, call }: Scope): Promise<Place[]> {
  try {
    return [
      ...(await directory.places(app, call, place.driver)),
      ...places.filter(({ driver }) => driver !== place.driver),
    ];
  } catch (error) {
    if (hasCode(error, "no-app")) return [];
    throw error;
  }
}

function blindScene(place: Place, places: Place[], at: number): Scene {
  const root: UiNode = { key: "", role: "window", name: place.window.title, children: [] };
  return { views: [new View(place, root)], places, at, blind: true };
}

/** For input to a window as a whole, which must work also when its content hangs: that is how a hung tab is closed. */
export async function readSceneOrSkip(site: Site, after: Scene | undefined, scope: Scope): Promise<Scene> {
  if (natureOf(site.place.window).mayBeBlind) return readScene(site, { after, orBlind: true }, scope);
  const at = performance.now();
  try {
    return await scope.call.within(HUNG_MS, (call) => readScene(site, { after }, { ...scope, call }));
  } catch (error) {
    if (!hasCode(error, "timeout", "unavailable")) throw error;
    const places = await currentPlaces(site, scope);
    return blindScene(places.find(({ window }) => window.id === site.place.window.id) ?? site.place, places, at);
  }
}

export async function readScene(site: Site, options: SceneOptions, scope: Scope): Promise<Scene> {
  const { after, orBlind, ...request } = options;
  for (let attempt = 0; ; attempt++) {
    const at = performance.now();
    const places = after || attempt > 0 ? await currentPlaces(site, scope) : site.places;
    try {
      const reads = placesToRead(site, places, after, scope).map((place) => {
        const own = place.window.id === site.place.window.id;
        const seek: Seek | undefined = own ? request.seek : request.seek && { ...request.seek, point: undefined };
        return readView(place, { ...request, seek }, scope);
      });
      return { views: await Promise.all(reads), places, at, seek: request.seek };
    } catch (error) {
      const [place] = placesToRead(site, places, after, scope);
      if (orBlind && place && natureOf(place.window).mayBeBlind && hasCode(error, "unavailable")) {
        return blindScene(place, places, at);
      }
      // A window may close between being listed and being read.
      if (attempt >= 4 || !hasCode(error, "no-window", "no-app", "stale")) throw error;
      await scope.call.sleep(attempt * 25);
    }
  }
}

export function ownView(site: Site, scene: Scene): View | undefined {
  return scene.views.find(({ window }) => window.id === site.place.window.id);
}

/** The views that a target may be in, likeliest first. */
export function searchOrder(site: Site, { views, places }: Scene): View[] {
  const usable = views.filter(
    ({ window }) => !site.pinned || window.kind === "popup" || window.id === site.place.window.id,
  );
  const blocked = usable.filter(({ window }) => blockerOf(window, places));
  return [...usable.filter((view) => !blocked.includes(view)), ...blocked];
}

export function findByKey(scene: Scene, key: string): Located | undefined {
  const view = scene.views.find((each) => each.get(key));
  return view && { node: view.get(key) as UiNode, view };
}

/** The one new element with the role, name, identifier and item of one that has gone from the same page. */
export function successorOf(key: string, before: Scene, after: Scene): UiNode | undefined {
  const old = findByKey(before, key);
  const view = after.views.find(({ root }) => root.key === old?.view.root.key);
  if (!old || !view || view.get(key)) return undefined;
  const mark = ({ node, view: own }: Located): string =>
    JSON.stringify([node.name, node.identifier ?? "", own.itemLabel(node) ?? ""]);
  const wanted = mark(old);
  const alike = (each: View): UiNode[] =>
    [...each.nodes()].filter((node) => node.role === old.node.role && mark({ node, view: each }) === wanted);
  const [twin, ...others] = alike(view);
  return twin && others.length === 0 && alike(old.view).length === 1 ? twin : undefined;
}
