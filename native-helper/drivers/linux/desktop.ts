import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import { flatpakOf } from "./apps/sandbox.ts";
import type { Link } from "./atspi/link.ts";
import { Session } from "./atspi/session.ts";
import type { WindowSystem } from "./window-system.ts";
import { Server } from "./x11/server.ts";
import { x11System } from "./x11/system.ts";

/** Something that is connected on first use, and again after it was lost. */
class Lazy<T extends { open: boolean; close(): void }> {
  readonly #connect: () => Promise<T>;
  #current: Promise<T> | undefined;

  constructor(connect: () => Promise<T>) {
    this.#connect = connect;
  }

  async get(): Promise<T> {
    this.#current ??= this.#connect();
    const attempt = this.#current;
    const forget = (): void => {
      if (this.#current === attempt) this.#current = undefined;
    };
    const connection = await attempt.catch((error: unknown) => {
      forget();
      throw error;
    });
    if (connection.open) return connection;
    forget();
    return this.get();
  }

  close(): void {
    this.#current?.then((connection) => connection.close()).catch(() => {});
    this.#current = undefined;
  }
}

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
  return new Problem("unsupported", `Wayland does not let one app ${what}`, {
    next: "Use targets by name, which go through accessibility, or log in to an X11 session.",
  });
}

/** The connections that the driver works through. */
export class Desktop {
  readonly x = new Lazy(Server.connect);
  readonly bus = new Lazy(Session.connect);
  readonly #systems = new WeakMap<Server, WindowSystem>();

  /** The same object for as long as its connection lasts. */
  async system(): Promise<WindowSystem> {
    const x = await this.x.get();
    const system = this.#systems.get(x) ?? x11System(x);
    this.#systems.set(x, system);
    return system;
  }

  /** A Wayland session can do with the bus alone. Any other cannot. */
  optionalSystem(): Promise<WindowSystem | undefined> {
    return onWayland() ? this.system().catch(unlessUnavailable) : this.system();
  }

  /** Throws without a bus, since an app would otherwise look as if it had no controls. */
  async linksOf(pid: number | undefined): Promise<Link[]> {
    const links = await (await this.bus.get()).links();
    const flatpak = pid && flatpakOf(pid)?.signer;
    return links.filter((link) => link.pid === pid || (flatpak && flatpakOf(link.pid)?.signer === flatpak));
  }

  close(): void {
    this.x.close();
    this.bus.close();
  }
}
