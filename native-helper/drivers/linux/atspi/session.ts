import type { Message } from "dbus-native";
import { messageOf, Problem } from "../../../../src/protocol/errors.ts";
import type { Signal } from "../../driver.ts";
import { Bus, optional } from "./bus.ts";
import { type Element, PREFIX, PROPERTIES, type Reference } from "./element.ts";
import { Link, ROOT_PATH } from "./link.ts";
import type { Address } from "./wire.ts";

const LAUNCHER: Address = { name: "org.a11y.Bus", path: "/org/a11y/bus" };
const REGISTRY = "org.a11y.atspi.Registry";

/** Toolkits send only what somebody has registered for. Bounds and caret events are left out: they are a flood. */
// biome-ignore format: a table
const EVENTS = [
  ...["name", "description", "role", "value"].map((property) => `object:property-change:accessible-${property}`),
  "object:state-changed", "object:children-changed", "object:text-changed",
  "object:selection-changed", "object:visible-data-changed", "object:model-changed", "object:row-inserted",
  "object:row-deleted", "object:row-reordered", "window:", "document:load-complete",
];
const IGNORED_MEMBERS = /^(BoundsChanged|TextCaretMoved|TextSelectionChanged|TextAttributesChanged|(de)?activate)$/i;
const TEXT_EVENTS = /^(TextChanged|VisibleDataChanged|PropertyChange accessible-(name|value))/;
const IGNORED_STATES = new Set(["focused", "active", "armed", "defunct"]);

const ROW_EVENTS = /^(ModelChanged|Row(Inserted|Deleted|Reordered))$/;

/**
 * Reading makes apps announce properties too: GTK 3 those of each cell that it makes, LibreOffice those of each that it
 * drops, and Thunar the name and description that its view already has.
 */
function isNews(element: Element | undefined, [property, , , value]: unknown[]): boolean {
  if (property === "accessible-role" || property === "accessible-parent") return element !== undefined;
  const isText = property === "accessible-name" || property === "accessible-description";
  if (!isText || element?.link.toolkit !== "atk" || typeof value !== "string")
    return String(property).startsWith("accessible-");
  const repeated =
    element.announced[property] === value && (property !== "accessible-name" || element.lastName === value);
  element.announced[property] = value;
  return !repeated;
}

function unavailable(why: string): Problem {
  return new Problem("unavailable", `the accessibility bus cannot be reached: ${why}`, {
    next: "Run Deskhand inside the desktop session, with at-spi2-core installed. deskhand doctor tells more.",
  });
}

async function join(address: string): Promise<Bus> {
  const bus = new Bus(address);
  try {
    await bus.daemon("Hello");
    return bus;
  } catch (error) {
    bus.close();
    const abstract = address.startsWith("unix:abstract=") ? " (Node before 22 cannot open an abstract socket)" : "";
    throw unavailable(messageOf(error) + abstract);
  }
}

export async function joinSessionBus(): Promise<Bus> {
  const { DBUS_SESSION_BUS_ADDRESS: given, XDG_RUNTIME_DIR: runtime } = process.env;
  const address = given || (runtime && `unix:path=${runtime}/bus`);
  if (!address) throw unavailable("there is no session bus (DBUS_SESSION_BUS_ADDRESS is not set)");
  return join(address);
}

async function onSessionBus<T>(work: (bus: Bus) => Promise<T>): Promise<T> {
  const bus = await joinSessionBus();
  try {
    return await work(bus);
  } catch (error) {
    throw unavailable(messageOf(error));
  } finally {
    bus.close();
  }
}

/** Whether the desktop tells apps to be accessible. Qt and browsers stay silent until it does. */
export function isSwitchedOn(): Promise<boolean> {
  return onSessionBus((bus) => bus.call(LAUNCHER, PROPERTIES, "Get", "ss", ["org.a11y.Status", "IsEnabled"]));
}

export function switchOn(): Promise<void> {
  return onSessionBus((bus) =>
    bus.call(LAUNCHER, PROPERTIES, "Set", "ssv", ["org.a11y.Status", "IsEnabled", ["b", true]]),
  );
}

/** The accessibility bus: which apps are on it, and what they announce. Nothing here waits for an app. */
export class Session {
  readonly #bus: Bus;
  readonly #links = new Map<string, Promise<Link | undefined>>();
  readonly #listeners = new Set<(message: Message) => void>();

  private constructor(bus: Bus) {
    this.#bus = bus;
    bus.onSignal = (message) => {
      for (const listener of this.#listeners) listener(message);
    };
    bus.onClose = () => this.#keepOnly(new Set());
  }

  static async connect(): Promise<Session> {
    const address =
      process.env.AT_SPI_BUS_ADDRESS ||
      (await onSessionBus((bus) => bus.call<string>(LAUNCHER, LAUNCHER.name, "GetAddress")));
    const bus = await join(address);
    const registry = { name: REGISTRY, path: "/org/a11y/atspi/registry" };
    // An older registry knows no longer form of this call. Without events, silence would be taken for stillness.
    await Promise.all(EVENTS.map((event) => bus.call(registry, REGISTRY, "RegisterEvent", "sas", [event, []]))).catch(
      () => {
        bus.close();
        throw unavailable("its registry does not answer");
      },
    );
    return new Session(bus);
  }

  get open(): boolean {
    return this.#bus.open;
  }

  async links(): Promise<Link[]> {
    const apps = await this.#bus
      .call<Reference[]>({ name: REGISTRY, path: ROOT_PATH }, `${PREFIX}Accessible`, "GetChildren")
      .catch(() => {
        throw unavailable("its registry does not answer");
      });
    const names = new Set(apps.map(([name]) => name));
    this.#keepOnly(names);
    return (await Promise.all([...names].map((name) => this.#link(name)))).flatMap((link) => link ?? []);
  }

  /** Hears an app's events. The bus sends us none while nobody listens, so an idle helper is never woken. */
  async listen(link: Link, listener: (signal: Signal) => void): Promise<() => void> {
    const hear = ({ sender, path = "", member = "", interface: iface = "", body = [] }: Message): void => {
      if (sender !== link.name || !iface.startsWith(`${PREFIX}Event.`)) return;
      const key = link.keyOf(sender, path);
      if (link.toolkit === "gtk4" && !link.known(key)) {
        link.announce(path);
        // Of a new context menu, nothing else may be heard.
        if (link.memory.afterInput) listener({ key });
      }
      if (IGNORED_MEMBERS.test(member)) return;
      if (member === "PropertyChange" && !isNews(link.known(key), body)) return;
      if (ROW_EVENTS.test(member)) link.memory.noteRows();
      if (TEXT_EVENTS.test(`${member} ${body[0]}`)) link.memory.noteText(key);
      else link.memory.forget();
      if (member === "StateChanged") {
        const [state, on] = body as [string, number];
        if (on && (state === "focused" || state === "showing")) link.announce(path);
        if (IGNORED_STATES.has(state)) return;
      }
      listener(iface.endsWith(".Window") || path === ROOT_PATH ? {} : { key });
    };
    const rules = ["Object", "Window", "Document"].map(
      (kind) => `type='signal',sender='${link.name}',interface='${PREFIX}Event.${kind}'`,
    );
    this.#listeners.add(hear);
    await Promise.all(rules.map((rule) => this.#bus.daemon("AddMatch", rule)));
    const forget = link.memory.listen();
    return () => {
      if (!this.#listeners.delete(hear)) return;
      forget();
      for (const rule of rules) this.#bus.daemon("RemoveMatch", rule).catch(() => {});
    };
  }

  close(): void {
    this.#bus.close();
  }

  #link(name: string): Promise<Link | undefined> {
    let link = this.#links.get(name);
    if (!link) {
      const pid = optional(this.#bus.daemon<number>("GetConnectionUnixProcessID", name));
      link = pid.then((found) => (found ? new Link(this.#bus, name, found) : undefined));
      this.#links.set(name, link);
    }
    return link;
  }

  #keepOnly(names: Set<string>): void {
    for (const [name, link] of this.#links) {
      if (names.has(name)) continue;
      this.#links.delete(name);
      link.then((gone) => gone?.close()).catch(() => {});
    }
  }
}
