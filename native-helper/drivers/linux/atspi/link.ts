import { Problem } from "../../../../src/protocol/errors.ts";
import { Bus } from "./bus.ts";
import { Element, PREFIX, type Reference } from "./element.ts";
import { Memory } from "./memory.ts";
import type { Address } from "./wire.ts";

export const ROOT_PATH = "/org/a11y/atspi/accessible/root";
const NULL_PATH = "/org/a11y/atspi/null";
/** An element is forgotten once between one and two times this many others have been met since it was. */
const GENERATION = 25_000;
const ANNOUNCED = 4;

/** `atk` is GTK 2 and 3, and whatever else reaches the bus through ATK. */
export type Toolkit = "atk" | "gtk4" | "qt" | "web";

function toolkitOf(name: string, version: string): Toolkit {
  if (/^qt$/i.test(name)) return "qt";
  if (/^(chromium|gecko)$/i.test(name)) return "web";
  return /^gtk$/i.test(name) && Number.parseInt(version, 10) >= 4 ? "gtk4" : "atk";
}

/** Makers of trees that differ from the others of their toolkit: Firefox, Java and LibreOffice. */
export type Dialect = "gecko" | "java" | "vcl";

function dialectOf(name: string): Dialect | undefined {
  if (/^gecko$/i.test(name)) return "gecko";
  if (/^j2se/i.test(name)) return "java";
  return /^vcl$/i.test(name) ? "vcl" : undefined;
}

/** The way to one app's elements. */
export class Link {
  readonly name: string;
  readonly pid: number;
  readonly root: Element;
  readonly memory = new Memory();
  toolkit: Toolkit = "atk";
  dialect: Dialect | undefined;
  /** The second number of the toolkit's version, as the 14 of GTK 4.14. */
  minor = 0;
  /** The highest number that a path of the app has been seen to end in. */
  highestId = 0;
  /** It has stopped answering, although the app goes on working. */
  hung = false;
  /** What it gives as the place of a menu on the screen is made up, as in GTK 3 under Wayland. */
  misplacesMenus = false;
  /** The last few elements that were new, or said they were shown or focused. */
  announced: Element[] = [];
  /** The last few menus that were found through them. A menu that is shown again may say nothing. */
  strays: Element[] = [];
  readonly #shared: Bus;
  #recent = new Map<string, Element>();
  #older = new Map<string, Element>();
  #peerAddress: string | undefined;
  #peer: Bus | undefined;
  /** The private connections for input, and whether each is free. */
  readonly #lines = new Map<Bus, boolean>();
  #greeting: Promise<void> | undefined;

  constructor(shared: Bus, name: string, pid: number) {
    this.#shared = shared;
    this.name = name;
    this.pid = pid;
    this.root = new Element(this, [name, ROOT_PATH], this.keyOf(name, ROOT_PATH));
  }

  /** The `AtspiCoordType` that the toolkit gets right: GTK 4 knows only its window, the others the screen. */
  get coordinates(): number {
    return this.toolkit === "gtk4" ? 1 : 0;
  }

  /** Learns the toolkit and opens the private socket, if the app has one. This waits for the app. */
  greet(): Promise<void> {
    this.#greeting ??= this.#greet();
    return this.#greeting;
  }

  keyOf(name: string, path: string): string {
    return `${name}${path.slice(path.lastIndexOf("/"))}`;
  }

  element(reference: Reference | undefined): Element | undefined {
    const element = this.passing(reference);
    if (element) this.remember(element);
    return element;
  }

  /** As `element`, for one of the many that are only looked at on the way, such as the cells of a table that is searched. */
  passing(reference: Reference | undefined): Element | undefined {
    if (!reference || reference[1] === NULL_PATH) return undefined;
    const key = this.keyOf(...reference);
    return this.known(key) ?? new Element(this, reference, key);
  }

  remember(element: Element): void {
    if (this.#recent.size >= GENERATION) [this.#older, this.#recent] = [this.#recent, new Map()];
    this.#recent.set(element.key, element);
  }

  announce(path: string): void {
    const element = this.element([this.name, path]);
    if (element) this.announced = [element, ...this.announced.filter((other) => other !== element)].slice(0, ANNOUNCED);
  }

  known(key: string): Element | undefined {
    return this.#recent.get(key) ?? this.#older.get(key);
  }

  require(key: string): Element {
    const element = this.known(key);
    if (!element) throw new Problem("stale", "that element has gone", { next: "Take a new snapshot." });
    return element;
  }

  busFor(address: Address): Bus {
    return this.#peer?.open && address.name === this.name ? this.#peer : this.#shared;
  }

  /**
   * A connection for one input, and what to do once it is answered. A GTK 3 handler that runs a dialog blocks the
   * connection that called it for as long as the dialog is open, so each input gets a private one. They are used again,
   * since every connection that it has ever had slows the app down.
   */
  async inputLine(address: Address): Promise<{ bus: Bus; done: () => void }> {
    const shared = { bus: this.#shared, done: (): void => {} };
    if (address.name !== this.name) return shared;
    for (const line of this.#lines.keys()) if (!line.open) this.#lines.delete(line);
    const bus = [...this.#lines].find(([, free]) => free)?.[0] ?? (await this.#dial());
    if (!bus) return shared;
    this.#lines.set(bus, false);
    // The app answers a press before it runs the handler, so only a later answer shows that the line is free.
    const done = (): void =>
      void bus.call(this.root, `${PREFIX}Accessible`, "GetRole").then(
        () => this.#lines.set(bus, true),
        () => bus.close(),
      );
    return { bus, done };
  }

  close(): void {
    this.#peer?.close();
    for (const line of this.#lines.keys()) line.close();
  }

  async #greet(): Promise<void> {
    const [name = "", current, deprecated, address] = await Promise.all([
      this.root.get<string>("Application", "ToolkitName"),
      this.root.get<string>("Application", "ToolkitVersion"),
      this.root.get<string>("Application", "Version"),
      this.root.ask<string>("Application.GetApplicationBusAddress"),
    ]);
    const version = current || deprecated || "";
    this.toolkit = toolkitOf(name, version);
    this.dialect = dialectOf(name);
    this.minor = Number(version.split(".")[1]) || 0;
    // The app chooses this address, and other kinds would reach the network or start a program.
    if (address && /^unix:path=[^;]+$/.test(address)) this.#peerAddress = address;
    this.#peer = await this.#dial();
  }

  /** Undefined where the socket is out of reach, as in a sandbox. */
  async #dial(): Promise<Bus | undefined> {
    if (!this.#peerAddress) return undefined;
    const bus = new Bus(this.#peerAddress, true);
    if (await bus.connected) return bus;
    this.#peerAddress = undefined;
    return undefined;
  }
}
