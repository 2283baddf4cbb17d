/**
 * Dialogs that another process shows for an app: the portal's file chooser, and those of the app's own plug-ins. They
 * count as that app's, for its approval and for input. The portal's other dialogs, which grant permissions, never do.
 */
import { basename } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { isKnownAs } from "../../known-apps.ts";
import { hasEntry, identify, isDescendant } from "./apps/identity.ts";
import { isFileChooser } from "./atspi/chooser.ts";
import type { Link } from "./atspi/link.ts";
import { Desktop } from "./desktop.ts";
import { framesOf } from "./frames.ts";
import type { Owned, WindowSystem } from "./window-system.ts";

const PORTAL = /^xdg-desktop-portal-/;
const PORTAL_MS = 1500;
const REMEMBERED = 500;

type Kind = "portal" | "plug-in" | "app";

function kindOf(pid: number): Kind {
  const app = identify(pid);
  if (!app) return "app";
  if (PORTAL.test(basename(app.signer))) return "portal";
  const guarded = [app.id, ...app.aliases].some((name) =>
    isKnownAs(
      name,
      "secrets",
      "settings",
      "security prompt",
      "deskhand",
      "editor",
      "terminal",
      "launcher",
      "dialog tool",
    ),
  );
  return guarded || app.traits.length > 0 || hasEntry(app) ? "app" : "plug-in";
}

class Guests {
  /** The window system as it would be if each such dialog were its app's own. */
  readonly adopting: WindowSystem;
  readonly #system: WindowSystem;
  readonly #linksOf: (pid: number) => Promise<Link[]>;
  /** By process and window, since a process's id may be used again. */
  readonly #kinds = new Map<string, Kind>();
  readonly #asked = new Map<number, Promise<boolean>>();
  /** The windows that were last found to be guests, each with its own process and its host's. */
  #found = new Map<number, { pid: number; host: number }>();

  constructor(system: WindowSystem, linksOf: (pid: number) => Promise<Link[]>) {
    this.#system = system;
    this.#linksOf = linksOf;
    this.adopting = this.#adopt();
  }

  /** The processes that show a dialog for this one. */
  of(host: number | undefined): number[] {
    return [...this.#found.values()].flatMap((guest) => (guest.host === host ? guest.pid : []));
  }

  #adopt(): WindowSystem {
    const system = this.#system;
    const adopt = async <W extends Owned>(listing: Promise<W[]>): Promise<W[]> => {
      const [windows] = await Promise.all([listing, this.#survey()]);
      return Promise.all(windows.map(async (each) => ({ ...each, pid: await this.#hostOf(each) })));
    };
    const focusPid = async (): Promise<number | undefined> =>
      this.#hostOf({ id: 0, pid: await system.seat.focusPid(), managed: false });
    const pidOf = async (id: number): Promise<number | undefined> => {
      const pid = await system.pidOf(id);
      const managed = this.#found.size > 0 && (await system.list()).some((each) => each.id === id && each.managed);
      return this.#hostOf({ id, pid, managed });
    };
    const overlaid = <T extends object>(base: T, own: Partial<T>): T =>
      new Proxy(base, {
        get: (_, name) => {
          const value = own[name as keyof T] ?? base[name as keyof T];
          return typeof value === "function" ? value.bind(base) : value;
        },
      });
    return overlaid(system, {
      seat: overlaid(system.seat, { focusPid }),
      list: () => adopt(system.list()),
      shown: () => adopt(system.shown()),
      menus: () => adopt(system.menus()),
      pidOf,
      // An app answers to its windows' classes, and a guest's are not its own.
      classes: async (id) => (this.#found.has(id) ? [] : system.classes(id)),
    });
  }

  /** A guest's menus, and its keyboard focus, are the host's for as long as its dialog is the active window. */
  async #hostOf({ id, pid, managed }: Owned): Promise<number | undefined> {
    if (![...this.#found.values()].some((guest) => guest.pid === pid)) return pid;
    const guest = this.#found.get(managed ? id : await this.#system.active());
    return guest && guest.pid === pid ? guest.host : pid;
  }

  async #survey(): Promise<void> {
    const windows = (await this.#system.list()).filter(({ managed }) => managed);
    const found = new Map<number, { pid: number; host: number }>();
    // Back to front, so that a dialog's owner is settled before the dialog.
    for (const { id, pid } of windows.toReversed()) {
      const kind = pid && this.#kindOf(pid, id);
      if (!pid || kind === "app" || windows.every((other) => other.pid === pid)) continue;
      const hosts =
        kind === "portal" ? windows : windows.filter((other) => other.pid !== pid && isDescendant(pid, other.pid));
      const details = hosts.length > 0 ? await this.#system.details(id) : undefined;
      if (!details) continue;
      const above = found.get(details.owner ?? 0);
      const owner = hosts.find((other) => other.id === details.owner && other.pid !== pid)?.pid;
      const host =
        above?.pid === pid
          ? above.host
          : (kind === "plug-in" || (owner && (await this.#isChooser(pid, id, details.title)))) && owner;
      if (host) found.set(id, { pid, host });
    }
    this.#found = found;
  }

  #kindOf(pid: number, id: number): Kind {
    const kind = this.#kinds.get(`${pid} ${id}`) ?? kindOf(pid);
    if (this.#kinds.size >= REMEMBERED) this.#kinds.clear();
    this.#kinds.set(`${pid} ${id}`, kind);
    return kind;
  }

  /** An app gives its chooser any title, so every window of the portal that bears it must be a chooser. */
  async #isChooser(pid: number, id: number, title: string): Promise<boolean> {
    if (this.#found.get(id)?.pid === pid) return true;
    const asking = async (): Promise<boolean> => {
      const frames = (await Promise.all((await this.#linksOf(pid)).map((link) => framesOf(link, false)))).flat();
      const named = frames.filter(({ look }) => look.name === title);
      return named.length > 0 && (await Promise.all(named.map(({ element }) => isFileChooser(element)))).every(Boolean);
    };
    // Every listing of windows waits for this, so a portal that hangs is not waited for long, nor asked twice at once.
    const answer =
      this.#asked.get(id) ??
      asking()
        .catch(() => false)
        .finally(() => this.#asked.delete(id));
    this.#asked.set(id, answer);
    return Promise.race([answer, delay(PORTAL_MS, false, { ref: false })]);
  }
}

/** The desktop with each such dialog given to its app. */
export class HostingDesktop extends Desktop {
  readonly #guests = new WeakMap<WindowSystem, Guests>();
  #latest: Guests | undefined;

  override async system(): Promise<WindowSystem> {
    const system = await super.system();
    this.#latest = this.#guests.get(system) ?? new Guests(system, (pid) => super.linksOf(pid));
    this.#guests.set(system, this.#latest);
    return this.#latest.adopting;
  }

  override async linksOf(pid: number | undefined): Promise<Link[]> {
    const pids = new Set([pid, ...(this.#latest?.of(pid) ?? [])]);
    return (await Promise.all([...pids].map((each) => super.linksOf(each)))).flat();
  }
}
