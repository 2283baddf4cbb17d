/** Windows and displays as KWin knows them. */
import { contains, type Point, type Rect } from "../../../../../../src/protocol/node.ts";
import { encloses, hull, intersection } from "../../../../../../src/protocol/rect.ts";
import type { Display } from "../../../../driver.ts";
import type { WindowRequest } from "../../../window-system.ts";
import { type DesktopState, type DesktopWindow, TOOLTIP_HEIGHT } from "../../messages.ts";
import { ACTIVE, allWindows, connect, currentDesktop, KWin, type QObject, QTimer, workspace } from "./kwin.ts";

// biome-ignore format: a table
const WINDOW_SIGNALS = [
  "frameGeometryChanged", "bufferGeometryChanged", "stackingOrderChanged", "captionChanged", "minimizedChanged",
  "hiddenChanged", "desktopsChanged", "desktopChanged", "activitiesChanged", "modalChanged", "transientChanged",
  "windowClassChanged",
];
const SCREEN_SIGNALS = ["screensChanged", "screenResized", "numberScreensChanged", "virtualScreenGeometryChanged"];
/** Windows that take no click. */
const GHOSTS = ["deleted", "outline", "dndIcon"];
// biome-ignore format: a table
const PARTS_OF_THE_DESKTOP = [
  "desktopWindow", "dock", "splash", "notification", "criticalNotification", "onScreenDisplay", "appletPopup",
  "inputMethod",
];
/** What KWin adds to a title that another window has too. */
const TWIN_MARK = / <\d+>\u200e?$/;
const PLACING_MS = 50;

function rounded({ x, y, width, height }: Rect): Rect {
  return { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) };
}

/** The frame has KWin's decoration, and the buffer the app's own shadow. In Plasma 5 an X window's buffer is its frame. */
export function boundsOf({ frameGeometry, bufferGeometry }: QObject): Rect {
  return rounded(intersection(frameGeometry, bufferGeometry));
}

/** With both, since a toolkit may count either as a part of its window. */
export function surfaceOf({ frameGeometry, bufferGeometry }: QObject): Rect {
  return rounded(hull(frameGeometry, bufferGeometry));
}

/**
 * A new size takes effect, and the new place with it, only when the app next draws. On a display of another scale
 * KWin may round an unchanged size to a new one, so a mere move tries the sizes next to it until one goes through.
 */
function place(window: QObject, { x, y, width, height }: Rect): void {
  const frame = { x: window.x, y: window.y, width: window.width, height: window.height };
  const inner = intersection(frame, window.bufferGeometry);
  const [wider, higher] = [width - Math.round(inner.width), height - Math.round(inner.height)];
  const corner = { x: x + frame.x - inner.x, y: y + frame.y - inner.y };
  const slack = wider === 0 && higher === 0 ? [0, -1, 1] : [0];
  for (const across of slack) {
    for (const down of slack) {
      window.frameGeometry = { ...corner, width: frame.width + wider + across, height: frame.height + higher + down };
      if (Math.hypot(window.x - corner.x, window.y - corner.y) < 1) return;
    }
  }
  window.frameGeometry = { ...corner, width: frame.width + wider, height: frame.height + higher };
}

export function isShowing(window: QObject): boolean {
  const among = (all: QObject[], one: QObject): boolean => all.length === 0 || Array.from(all).includes(one);
  // Plasma 5 numbers its desktops.
  const onDesktop = window.desktop
    ? window.desktop === workspace.currentDesktop
    : among(window.desktops, currentDesktop());
  const here = (window.onAllDesktops || onDesktop) && among(window.activities, workspace.currentActivity);
  return here && !window.minimized && !window.hidden;
}

/** Plasma 5 tells the scale of a display only in this text. */
function readDisplays(): Display[] {
  if (workspace.screenOrder) {
    return Array.from<QObject>(workspace.screenOrder).map(({ geometry, devicePixelRatio }) => ({
      bounds: rounded(geometry),
      scale: devicePixelRatio,
    }));
  }
  const screens: string[] = workspace.supportInformation().match(/^Geometry: .*\nScale: .*/gm) ?? [];
  return screens.map((screen) => {
    const [x = 0, y = 0, width = 0, height = 0, scale = 1] = (screen.match(/-?[\d.]+/g) ?? []).map(Number);
    return { bounds: { x, y, width, height }, scale };
  });
}

export class Windows {
  private readonly ids = new Map<string, number>();
  private readonly placing: QObject = new QTimer();
  private placeAgain: () => void = () => {};
  private nextId: number;
  private displays: Display[] | undefined;

  /** `changed` hears of whatever may change `state`, and `painted` of each repaint. */
  constructor(firstId: number, changed: () => void, painted: (id: number) => void) {
    this.nextId = firstId;
    this.placing.interval = PLACING_MS;
    this.placing.singleShot = true;
    connect(this.placing, ["timeout"], () => this.placeAgain());
    const add = (window: QObject): void => {
      const id = this.nextId++;
      this.ids.set(String(window.internalId), id);
      connect(window, WINDOW_SIGNALS, changed);
      connect(window, ["damaged", "bufferGeometryChanged"], () => painted(id));
      changed();
    };
    allWindows().forEach(add);
    connect(workspace, ["windowAdded", "clientAdded"], add);
    connect(workspace, ["windowRemoved", "clientRemoved"], (window) => {
      this.ids.delete(String(window.internalId));
      changed();
    });
    connect(
      workspace,
      ["windowActivated", "clientActivated", "currentDesktopChanged", "currentActivityChanged"],
      changed,
    );
    connect(workspace, SCREEN_SIGNALS, () => {
      this.displays = undefined;
      changed();
    });
  }

  find(id: number): QObject | undefined {
    return this.stack().find((window) => this.idOf(window) === id);
  }

  state(): DesktopState {
    this.displays ??= readDisplays();
    const windows = this.stack().filter((window) => this.isOfAnApp(window));
    return {
      windows: windows.map((window) => this.describe(window)),
      active: this.idOf(workspace[ACTIVE]) ?? 0,
      displays: this.displays,
    };
  }

  at(point: Point): number | null {
    this.displays ??= readDisplays();
    if (!this.displays.some(({ bounds }) => contains(bounds, point))) return null;
    const window = this.stack().find((each) => isShowing(each) && contains(each.frameGeometry, point));
    return (window && this.isOfAnApp(window) && this.idOf(window)) || 0;
  }

  carryOut(id: number, request: WindowRequest): void {
    const window = this.find(id);
    if (!window) return;
    if (request === "raise") workspace[ACTIVE] = window;
    else if (request === "minimize") window.minimized = true;
    else if (request === "close") window.closeWindow();
    else if (request === "maximize") {
      if (window.maximizable) window.setMaximize(true, true);
    } else {
      window.setMaximize(false, false);
      place(window, request.bounds);
      // The decoration changes its size on a display of another scale, and when the window stops being maximized.
      this.placeAgain = () => this.find(id) && place(window, request.bounds);
      this.placing.start();
    }
  }

  private idOf(window: QObject): number | undefined {
    return window ? this.ids.get(String(window.internalId)) : undefined;
  }

  /** Front first. */
  private stack(): QObject[] {
    return allWindows()
      .filter((window) => this.idOf(window) && !GHOSTS.some((kind) => window[kind]))
      .sort((a, b) => b.stackingOrder - a.stackingOrder);
  }

  /** Toolkits keep tiny windows for grabs and selections. */
  private isOfAnApp(window: QObject): boolean {
    const tiny = Math.min(window.width, window.height) <= (window.managed && !window.popupWindow ? 0 : 10);
    return !tiny && !PARTS_OF_THE_DESKTOP.some((kind) => window[kind]);
  }

  private describe(window: QObject): DesktopWindow {
    const xwayland = /^KWin::(X11|Xwayland)Window/.test(String(window));
    const managed = window.managed && !window.popupWindow;
    const bounds = boundsOf(window);
    const owner = this.idOf(window.transientFor);
    const holdsInput = xwayland
      ? window.dropdownMenu || window.popupMenu || window.comboBox
      : bounds.height > TOOLTIP_HEIGHT;
    return {
      id: this.idOf(window) as number,
      pid: window.pid > 0 ? window.pid : undefined,
      managed,
      title: window.captionNormal ?? window.caption.replace(TWIN_MARK, ""),
      classes: [window.resourceName, window.resourceClass].map(String).filter(Boolean),
      bounds,
      surface: surfaceOf(window),
      minimized: window.minimized,
      maximized:
        managed && encloses(rounded(window.frameGeometry), rounded(workspace.clientArea(KWin.MaximizeArea, window))),
      showing: isShowing(window),
      modal: window.modal,
      dialog: window.dialog || (managed && !xwayland && owner !== undefined),
      modalUnknown: !xwayland,
      tooltip: window.tooltip,
      menu: !managed && !window.tooltip && holdsInput,
      owner,
      xwayland,
    };
  }
}
