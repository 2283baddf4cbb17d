/** Windows as Mutter knows them. */
import type { Point, Rect } from "../../../../../../src/protocol/node.ts";
import type { WindowRequest } from "../../../window-system.ts";
import { type DesktopState, type DesktopWindow, TOOLTIP_HEIGHT } from "../../messages.ts";
import { connect, type Gnome, type GObject } from "./gnome.ts";

const WINDOW_SIGNALS = ["position-changed", "size-changed", "workspace-changed", "unmanaged", "shown"].concat(
  ["title", "minimized", "maximized-vertically", "window-type", "wm-class"].map((property) => `notify::${property}`),
);

export function rectOf({ x, y, width, height }: Rect): Rect {
  return { x, y, width, height };
}

/** Front first. The actor of a closed window stays for its animation. */
function actorsOf({ global }: Gnome): GObject[] {
  return global
    .get_window_actors()
    .filter((actor: GObject) => !actor.is_destroyed() && actor.meta_window)
    .reverse();
}

export function actorOf(gnome: Gnome, id: number): GObject | undefined {
  return actorsOf(gnome).find((actor) => actor.meta_window.get_stable_sequence() === id);
}

/** In its overview, its menus and its dialogs, the Shell takes all input for itself. */
export function shellHasInput({ Main }: Gnome): boolean {
  return Main.modalCount > 0 || Main.overview.visible;
}

export function isAnimated(actor: GObject): boolean {
  return ["opacity", "scale-x", "scale-y", "x", "y", "translation-x", "translation-y"].some((name) =>
    actor.get_transition(name),
  );
}

export function windowAt(gnome: Gnome, { x, y }: Point): number | null {
  const { Clutter, Main, Meta, global } = gnome;
  const holds = (area: Rect): boolean =>
    x >= area.x && y >= area.y && x < area.x + area.width && y < area.y + area.height;
  if (!Main.layoutManager.monitors.some(holds)) return null;
  let actor = shellHasInput(gnome) ? null : global.stage.get_actor_at_pos(Clutter.PickMode.REACTIVE, x, y);
  while (actor && !(actor instanceof Meta.WindowActor)) actor = actor.get_parent();
  return actor?.meta_window?.get_stable_sequence() ?? 0;
}

/** Since GNOME 44, Mutter does not tell whether a popup has a grab. */
function holdsInput({ Meta, global: { display } }: Gnome, popup: GObject, xwayland: boolean): boolean {
  if (popup.get_pid() !== display.focus_window?.get_pid()) return false;
  if (xwayland) return true;
  return display.get_grab_op
    ? display.get_grab_op() !== Meta.GrabOp.NONE
    : popup.get_frame_rect().height > TOOLTIP_HEIGHT;
}

function describe(gnome: Gnome, window: GObject): DesktopWindow | [] {
  const { Meta, global } = gnome;
  const is = (...types: string[]): boolean => types.some((type) => window.window_type === Meta.WindowType[type]);
  const bounds = rectOf(window.get_frame_rect());
  const menu = is("DROPDOWN_MENU", "POPUP_MENU", "COMBO");
  const xwayland = window.get_client_type() === Meta.WindowClientType.X11;
  const managed = !menu && !window.is_override_redirect();
  // Toolkits keep tiny windows for grabs and selections, and a Wayland window has no size before it is first drawn.
  if (is("SPLASHSCREEN", "DND") || Math.min(bounds.width, bounds.height) <= (managed ? 0 : 10)) return [];
  return {
    id: window.get_stable_sequence(),
    pid: window.get_pid() > 0 ? window.get_pid() : undefined,
    managed,
    title: window.get_title() ?? "",
    classes: [window.get_wm_class_instance(), window.get_wm_class()].filter(Boolean),
    bounds,
    surface: rectOf(window.get_buffer_rect()),
    minimized: window.minimized,
    maximized: window.maximized_horizontally && window.maximized_vertically,
    showing:
      window.showing_on_its_workspace() && window.located_on_workspace(global.workspace_manager.get_active_workspace()),
    modal: is("MODAL_DIALOG"),
    dialog: is("DIALOG") || (managed && !xwayland && window.get_transient_for() !== null),
    modalUnknown: !xwayland,
    tooltip: is("TOOLTIP"),
    menu: menu && holdsInput(gnome, window, xwayland),
    owner: window.get_transient_for()?.get_stable_sequence(),
    xwayland,
  };
}

export function stateOf(gnome: Gnome): DesktopState {
  const { Main, St, global } = gnome;
  const { monitors, primaryIndex } = Main.layoutManager;
  // Without fractional scaling, places are in pixels already, and the Shell scales its own theme instead.
  const inPixels = St.ThemeContext.get_for_stage(global.stage).scale_factor > 1;
  return {
    windows: actorsOf(gnome).flatMap((actor) => describe(gnome, actor.meta_window)),
    active: global.display.focus_window?.get_stable_sequence() ?? 0,
    displays: [...monitors]
      .sort((a, b) => Number(b.index === primaryIndex) - Number(a.index === primaryIndex))
      .map((monitor) => ({ bounds: rectOf(monitor), scale: inPixels ? 1 : monitor.geometry_scale })),
  };
}

export function carryOut(gnome: Gnome, id: number, request: WindowRequest): void {
  const { Main, Meta, global } = gnome;
  const window = actorOf(gnome, id)?.meta_window;
  if (!window) return;
  const time = global.display.get_current_time_roundtrip();
  // GNOME 49 dropped this argument, together with get_maximized.
  const bothWays = window.get_maximized ? [Meta.MaximizeFlags.BOTH] : [];
  if (request === "raise") Main.activateWindow(window, time);
  else if (request === "minimize") window.minimize();
  else if (request === "close") window.delete(time);
  else if (request === "maximize") {
    // Mutter would also mark a window of a fixed size as maximized.
    if (window.can_maximize()) window.maximize(...bothWays);
  } else {
    if (window.maximized_horizontally || window.maximized_vertically) window.unmaximize(...bothWays);
    const { x, y, width, height } = request.bounds;
    window.move_resize_frame(true, x, y, width, height);
  }
}

/** Reports whatever may change `stateOf`, and as `used` that a window has been activated or given input. */
export function watchState(gnome: Gnome, changed: () => void, used: () => void): () => void {
  const { Main, global } = gnome;
  const stops = new Set([
    connect(global.display, ["restacked", "notify::focus-window"], changed),
    connect(global.display, ["window-created"], (_, window) => add(window)),
    connect(global.window_manager, ["map", "destroy", "switch-workspace"], changed),
    connect(Main.layoutManager, ["monitors-changed"], changed),
  ]);
  function add(window: GObject): void {
    const own = [
      connect(window, WINDOW_SIGNALS, changed),
      connect(window, ["notify::user-time"], used),
      connect(window, ["unmanaged"], stop),
    ];
    function stop(): void {
      for (const each of own) each();
      stops.delete(stop);
    }
    stops.add(stop);
    changed();
  }
  for (const actor of actorsOf(gnome)) add(actor.meta_window);
  return () => {
    for (const stop of [...stops]) stop();
  };
}
