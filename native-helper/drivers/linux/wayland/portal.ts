/** Buttons and keys through the RemoteDesktop portal, for which the desktop asks the user. */
import { randomUUID } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { messageOf, Problem } from "../../../../src/protocol/errors.ts";
import type { Call } from "../../../call.ts";
import { ifThere } from "../apps/entries.ts";
import { type Bus, optional } from "../atspi/bus.ts";
import { PROPERTIES } from "../atspi/element.ts";
import { joinSessionBus } from "../atspi/session.ts";
import { desktopName } from "./environment.ts";

const PORTAL = { name: "org.freedesktop.portal.Desktop", path: "/org/freedesktop/portal/desktop" };
const REMOTE = "org.freedesktop.portal.RemoteDesktop";
const BACKEND_REMOTE = "org.freedesktop.impl.portal.RemoteDesktop";
const KEYBOARD_AND_POINTER = 3;
const UNTIL_REVOKED = 2;
/** How long a call waits for the user's answer. The dialog stays for the next call. */
const ANSWER_MS = 45_000;
/** How long an unused session is kept: briefly where it can be restored, and longer where the user would be asked again. */
const KEEP_MS = { remembered: 30_000, asked: 600_000 };

type Options = Record<string, [signature: string, value: unknown]>;
type Results = { session_handle?: string; devices?: number; restore_token?: string };

function declined(): Problem {
  return new Problem("denied", "the user did not let Deskhand use the pointer and the keyboard", {
    next: "Use targets by name without foreground, or ask the user.",
  });
}

/** One session, which ends with its connection to the bus. The desktop then lets go of whatever was held down. */
class Session {
  readonly bus: Bus;
  handle = "";
  remembered = false;
  readonly #requests = new Map<string, (response: [number, Results]) => void>();

  constructor(bus: Bus) {
    this.bus = bus;
    bus.onSignal = ({ member, path = "", body }) => {
      if (member === "Closed" && path === this.handle) bus.close("the user stopped the remote control");
      if (member === "Response") this.#requests.get(path.split("/").at(-1) ?? "")?.(body as [number, Results]);
    };
    bus.onClose = () => {
      for (const respond of this.#requests.values()) respond([2, {}]);
    };
  }

  async start(tokenFile: string | undefined): Promise<void> {
    const version = await this.bus.call<number>(PORTAL, PROPERTIES, "Get", "ss", [REMOTE, "version"]);
    const created = await this.#request("CreateSession", "", [], { session_handle_token: ["s", "input"] });
    this.handle = created.session_handle ?? "";
    const token = tokenFile && ifThere(() => readFileSync(tokenFile, "utf8"));
    // A token is good for one try, and the portal rejects every request that has a damaged one.
    if (tokenFile) rmSync(tokenFile, { force: true });
    await this.#request("SelectDevices", "o", [this.handle], {
      types: ["u", KEYBOARD_AND_POINTER],
      ...(version >= 2 && tokenFile && { persist_mode: ["u", UNTIL_REVOKED] }),
      ...(version >= 2 && token && { restore_token: ["s", token] }),
    });
    const { devices = 0, restore_token: next } = await this.#request("Start", "os", [this.handle, ""], {});
    if ((devices & KEYBOARD_AND_POINTER) !== KEYBOARD_AND_POINTER) throw declined();
    if (tokenFile && next) writeFileSync(tokenFile, next, { mode: 0o600 });
    this.remembered = Boolean(tokenFile && next);
  }

  async #request(member: string, signature: string, args: unknown[], options: Options): Promise<Results> {
    const token = randomUUID().replaceAll("-", "");
    const responded = new Promise<[number, Results]>((resolve) => this.#requests.set(token, resolve));
    const all = Object.entries({ ...options, handle_token: ["s", token] });
    await this.bus.call(PORTAL, REMOTE, member, `${signature}a{sv}`, [...args, all]);
    const [code, results] = await responded;
    if (code !== 0) throw member === "Start" ? declined() : new Error(`it refused ${member}`);
    return results;
  }
}

export class Portal {
  /** Whether input may still be on its way to the compositor. */
  inFlight = false;
  readonly #tokenFile: string | undefined;
  #session: Session | undefined;
  #starting: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;

  /** `tokenFile` keeps the user's consent, where the portal can remember it. */
  constructor(tokenFile: string | undefined) {
    this.#tokenFile = tokenFile;
  }

  async engage(call: Call): Promise<void> {
    if (!this.#starting && this.#session?.bus.open) return this.#keep();
    this.#starting ??= this.#start().finally(() => (this.#starting = undefined));
    call.step("waiting for the user to allow remote interaction");
    call.progress("Waiting for the user to allow remote interaction in the desktop's dialog");
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_, reject) => {
      const next = "Ask the user to allow remote interaction in it, then try again.";
      const unanswered = new Problem("permission", "the desktop's Remote Desktop dialog has not been answered", {
        next,
      });
      timer = setTimeout(() => reject(unanswered), ANSWER_MS);
    });
    await call.offTheClock(Promise.race([this.#starting, late])).finally(() => clearTimeout(timer));
  }

  /** The portal handles calls on several threads, so each must be awaited before the next. */
  async notify(member: string, signature: string, ...args: number[]): Promise<void> {
    const session = this.#session;
    if (!session?.bus.open) throw declined();
    this.#keep();
    this.inFlight = true;
    await session.bus.call(PORTAL, REMOTE, `Notify${member}`, `oa{sv}${signature}`, [session.handle, [], ...args]);
  }

  /**
   * The portal answers before it has passed input on. Each program behind it takes its messages in order, so its back
   * end is asked something, and then the compositor with `ping`.
   */
  async flush(ping: (bus: Bus, pingBackend: () => Promise<unknown>) => Promise<unknown>): Promise<void> {
    const bus = this.#session?.bus;
    if (this.inFlight && bus?.open) {
      const backend = { ...PORTAL, name: `org.freedesktop.impl.portal.desktop.${desktopName()}` };
      const pingBackend = (): Promise<unknown> =>
        optional(bus.call(backend, PROPERTIES, "Get", "ss", [BACKEND_REMOTE, "version"]));
      await pingBackend();
      await optional(ping(bus, pingBackend));
    }
    this.inFlight = false;
  }

  close(): void {
    this.inFlight = false;
    clearTimeout(this.#timer);
    this.#session?.bus.close();
  }

  async #start(): Promise<void> {
    const session = new Session(await joinSessionBus());
    this.#session = session;
    this.#keep();
    try {
      await session.start(this.#tokenFile);
      this.#keep();
    } catch (error) {
      this.close();
      if (error instanceof Problem) throw error;
      throw new Problem("unavailable", `the RemoteDesktop portal cannot be used: ${messageOf(error)}`, {
        next: `Ask the user to install xdg-desktop-portal-${desktopName()}.`,
      });
    }
  }

  #keep(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.close(), KEEP_MS[this.#session?.remembered ? "remembered" : "asked"]).unref();
  }
}

/** Asks nothing of the user. */
export async function describePortal(): Promise<string> {
  const bus = await joinSessionBus();
  try {
    const version = await bus.call<number>(PORTAL, PROPERTIES, "Get", "ss", [REMOTE, "version"]);
    return `the RemoteDesktop portal answers, and asks you ${version >= 2 ? "once" : "each time an agent starts to use them"}`;
  } finally {
    bus.close();
  }
}
