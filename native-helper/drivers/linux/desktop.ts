import { join } from "node:path";
import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import { flatpakOf } from "./apps/sandbox.ts";
import type { Link } from "./atspi/link.ts";
import { Session } from "./atspi/session.ts";
import { Lazy } from "./lazy.ts";
import { withUntypedMenus } from "./untyped-menus.ts";
import type { Compositor } from "./wayland/compositor.ts";
import { desktopName } from "./wayland/environment.ts";
import { Shell } from "./wayland/gnome/shell.ts";
import { KWin } from "./wayland/kde/kwin.ts";
import { Portal } from "./wayland/portal.ts";
import { waylandSystem } from "./wayland/system.ts";
import type { WindowSystem } from "./window-system.ts";
import { Server } from "./x11/server.ts";
import { x11System } from "./x11/system.ts";

function unlessUnavailable(error: unknown): undefined {
  if (hasCode(error, "unavailable")) return undefined;
  throw error;
}

export function onWayland(): boolean {
  return (
    process.env.XDG_SESSION_TYPE === "wayland" ||
    (process.env.XDG_SESSION_TYPE !== "x11" && Boolean(process.env.WAYLAND_DISPLAY))
  );
}

export function waylandRefusal(what: string): Problem {
  const setUp =
    desktopName() === "gnome" ? " For the rest, ask the user to set up Deskhand's GNOME Shell extension." : "";
  return new Problem("unsupported", `Wayland does not let one app ${what}`, {
    next: `Use targets by name, which go through accessibility.${setUp}`,
  });
}

/** The connections that the driver works through. */
export class Desktop {
  readonly x = new Lazy(Server.connect);
  readonly bus = new Lazy(Session.connect);
  readonly compositor = new Lazy<Compositor>(() =>
    desktopName() === "kde" ? KWin.connect(this.portal) : Shell.connect(this.portal),
  );
  readonly portal: Portal;
  readonly #systems = new WeakMap<Server | Compositor, WindowSystem>();

  /** `home` keeps what the desktop lets Deskhand remember. */
  constructor(home?: string) {
    this.portal = new Portal(home && join(home, "portal-token"));
  }

  /**
   * The same object for as long as its connection lasts. Under Wayland without a compositor that answers it is XWayland,
   * which knows only some of the windows.
   */
  async system(): Promise<WindowSystem> {
    const compositor = onWayland() ? await this.compositor.get().catch(unlessUnavailable) : undefined;
    const connection = compositor ?? (await this.x.get());
    const system = this.#systems.get(connection) ?? this.#systemOn(connection);
    this.#systems.set(connection, system);
    return system;
  }

  /** The window system, if it knows every window. `what` is for the refusal otherwise. */
  async whole(what: string): Promise<WindowSystem> {
    const system = await this.optionalSystem();
    if (!system || system.partial) throw waylandRefusal(what);
    return system;
  }

  /** A Wayland session can do with the bus alone. Any other cannot. */
  optionalSystem(): Promise<WindowSystem | undefined> {
    return onWayland() ? this.system().catch(unlessUnavailable) : this.system();
  }

  /** Throws without a bus, since an app would otherwise look as if it had no controls. */
  async linksOf(pid: number | undefined): Promise<Link[]> {
    return (await this.#everyLinkOf(pid)).filter(({ hung }) => !hung);
  }

  async hasHungTree(pid: number | undefined): Promise<boolean> {
    return (await this.#everyLinkOf(pid)).some(({ hung }) => hung);
  }

  async #everyLinkOf(pid: number | undefined): Promise<Link[]> {
    const links = await (await this.bus.get()).links();
    const flatpak = pid && flatpakOf(pid)?.signer;
    return links.filter((link) => link.pid === pid || (flatpak && flatpakOf(link.pid)?.signer === flatpak));
  }

  close(): void {
    this.x.close();
    this.bus.close();
    this.compositor.close();
    this.portal.close();
  }

  #systemOn(connection: Server | Compositor): WindowSystem {
    if (connection instanceof Server)
      return { ...withUntypedMenus(x11System(connection), connection), partial: onWayland() };
    const ping = async (pid: number | undefined): Promise<boolean> => {
      const links = await this.linksOf(pid);
      // The first answer may overtake input that arrived in the same turn of the app's loop.
      for (let round = 0; round < 2; round++) await Promise.all(links.map(({ root }) => root.states()));
      return links.length > 0;
    };
    return waylandSystem(connection, { portal: this.portal, xwayland: () => this.x.get(), ping });
  }
}
