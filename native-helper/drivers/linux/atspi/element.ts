import type { Rect } from "../../../../src/protocol/node.ts";
import { optional } from "./bus.ts";
import type { Link } from "./link.ts";
import { ariaRole, ROLE, type States, UNDESCRIBED } from "./roles.ts";
import type { Address } from "./wire.ts";

export const PREFIX = "org.a11y.atspi.";
export const PROPERTIES = "org.freedesktop.DBus.Properties";

/** An element as the bus names it: a bus name and a path. */
export type Reference = [name: string, path: string];

/** What every read needs to know of an element. */
export interface Look {
  name: string;
  description: string;
  states: States;
  /** Absent where it would cost a call of its own. */
  childCount?: number;
  /** What a cell of a spreadsheet holds. */
  text?: string;
}

export interface Kin {
  actions?: Promise<string[]>;
}

const RELATION = { controls: 3, labelFor: 1, labelledBy: 2, popupFor: 15 } as const;
const IN_WINDOW = 1;
const POPUP_LAYER = 5;
const NOWHERE = -(2 ** 30);

/** One accessible object. It remembers what does not change in an element's life, and asks for the rest. */
export class Element implements Address {
  readonly link: Link;
  readonly name: string;
  readonly path: string;
  key: string;
  role = 0;
  interfaces: string[] | undefined;
  /** Where the last read found it. */
  parent: Element | undefined;
  children: Element[] | undefined;
  /** Its children in reading order, for as long as the same ones are there and the same ones show. */
  ordered: { shown: string; children: Element[] } | undefined;
  /** What the app's own cache said of `children` when they were read. */
  places: string | undefined;
  /** Whether the app's own cache is small enough, beside what a read from here visits, to be worth fetching whole. */
  bulk = true;
  /** The table row that a cell was last found in. */
  row: number | undefined;
  /** What it shares with the other cells of its column. */
  column: Kin | undefined;
  /** A GTK 4 popover, which is a window of its own although it lies in its button's tree. */
  popover = false;
  /** Once seen to hide its text, it is never read again. */
  secret = false;
  /** It has been seen pressed. Firefox gives its own switches no other sign of being one. */
  toggles = false;
  /** When the toolkit will have finished showing the last press. */
  busyUntil = 0;
  /** The view that it was last found to be outside of, and its name at the last read. They spare a search some work. */
  outside: string | undefined;
  lastName: string | undefined;
  /** The name and the description that it last announced. */
  readonly announced: Record<string, string> = {};
  /** What the last read that reached it found. */
  presence: "shown" | "away" | "hidden" | undefined;
  #own: Kin = {};
  /** Qt gives the number of its newest object to the next one, if the first has gone by then. */
  #mayBeAnother = false;
  #layer: Promise<number | undefined> | undefined;
  #relations: Promise<[number, Reference[]][] | undefined> | undefined;
  #attributes: Promise<Record<string, string> | undefined> | undefined;

  constructor(link: Link, [name, path]: Reference, key: string) {
    this.link = link;
    this.name = name;
    this.path = path;
    this.key = key;
  }

  /** Calls a method such as `Text.GetText`. Undefined if the element has gone or does not have it. */
  ask<T>(method: string, signature?: string, ...body: unknown[]): Promise<T | undefined> {
    const [iface, member = ""] = method.split(".");
    return optional(this.link.busFor(this).call<T>(this, PREFIX + iface, member, signature, body));
  }

  /** Reads one property. They are never read all at once, since `GetAll` crashes Qt 5. */
  get<T>(iface: string, property: string): Promise<T | undefined> {
    return optional(this.link.busFor(this).call<T>(this, PROPERTIES, "Get", "ss", [PREFIX + iface, property]));
  }

  async find(method: string, signature?: string, ...body: unknown[]): Promise<Element | undefined> {
    return this.link.element(await this.ask<Reference>(method, signature, ...body));
  }

  offers(iface: string): boolean {
    return this.interfaces?.includes(PREFIX + iface) ?? false;
  }

  async states(): Promise<States> {
    return (await this.ask<States>("Accessible.GetState")) ?? [];
  }

  async look(): Promise<Look | undefined> {
    const known = this.interfaces && !this.#mayBeAnother;
    if (this.link.toolkit === "qt") this.#noteId();
    const [states, name = "", description = ""] = await Promise.all([
      this.ask<States>("Accessible.GetState"),
      this.get<string>("Accessible", "Name"),
      known && UNDESCRIBED.has(ariaRole(this.role)) ? "" : this.get<string>("Accessible", "Description"),
      known ? undefined : this.#introduce(),
    ]);
    return states && { name, description, states };
  }

  async readRole(): Promise<number> {
    this.role = (await this.ask<number>("Accessible.GetRole")) ?? this.role;
    return this.role;
  }

  async readChildren(): Promise<Element[]> {
    const references = (await this.ask<Reference[]>("Accessible.GetChildren")) ?? [];
    const children = references.flatMap((reference) => this.link.element(reference) ?? []);
    // Java makes new elements for a list's entries each time that it is asked for them.
    if (this.link.dialect === "java" && this.role === ROLE.list)
      for (const [at, child] of children.entries()) child.key = `${this.key}/${at}`;
    const known = this.children;
    if (known?.length === children.length && children.every((child, at) => child === known[at])) return known;
    this.ordered = undefined;
    this.children = children;
    return children;
  }

  /** In the toolkit's own coordinates. Undefined for an element that has no place. */
  async box(): Promise<Rect | undefined> {
    const coordinates = this.link.misplacesMenus && this.menuDepth() > 0 ? IN_WINDOW : this.link.coordinates;
    const extents = await this.ask<number[]>("Component.GetExtents", "u", coordinates);
    const [x = NOWHERE, y = 0, width = 0, height = 0] = extents ?? [];
    return x > NOWHERE ? { x, y, width, height } : undefined;
  }

  /** Whether it is drawn in a surface of its own, above its window. */
  async floats(): Promise<boolean> {
    this.#layer ??= this.ask("Component.GetLayer");
    return (await this.#layer) === POPUP_LAYER;
  }

  /** As they were first found, for showing. Input goes by `readActions`. */
  actions(): Promise<string[]> {
    const kin = this.column ?? this.#own;
    kin.actions ??= this.readActions();
    return kin.actions;
  }

  /** In lower case and by index. `GetActions` would take one call, but its names are translated or blank. */
  async readActions(): Promise<string[]> {
    const count = this.offers("Action") ? ((await this.get<number>("Action", "NActions")) ?? 0) : 0;
    const names = Array.from({ length: Math.min(count, 16) }, (_, at) => this.ask<string>("Action.GetName", "i", at));
    return (await Promise.all(names)).map((name = "") => name.toLowerCase());
  }

  async related(relation: keyof typeof RELATION): Promise<Element[]> {
    this.#relations ??= this.ask("Accessible.GetRelationSet");
    const targets = (await this.#relations)?.find(([kind]) => kind === RELATION[relation])?.[1] ?? [];
    return targets.flatMap((target) => this.link.element(target) ?? []);
  }

  async attributes(): Promise<Record<string, string>> {
    this.#attributes ??= this.ask("Accessible.GetAttributes");
    return (await this.#attributes) ?? {};
  }

  /** This element and all that the last read found in view under it. */
  inView(): Element[] {
    const found = new Set<Element>([this]);
    for (const { children = [] } of found)
      for (const child of children) if (child.presence === "shown") found.add(child);
    return [...found];
  }

  /** This element and its ancestors, nearest first. */
  lineage(): Element[] {
    const line = new Set<Element>();
    for (let at: Element | undefined = this; at && !line.has(at); at = at.parent) line.add(at);
    return [...line];
  }

  /** How many of GTK 3's menus must be open for it to show. An item with a submenu has the role of a menu itself. */
  menuDepth(): number {
    const [, ...above] = this.lineage();
    const isOptionList = this.role === ROLE.menu && this.parent?.role === ROLE.combo;
    return above.filter(({ role }) => role === ROLE.menu).length + Number(isOptionList);
  }

  #noteId(): void {
    const id = Number(this.path.slice(this.path.lastIndexOf("/") + 1));
    this.#mayBeAnother = id >= this.link.highestId;
    if (this.#mayBeAnother) this.link.highestId = id;
  }

  async #introduce(): Promise<void> {
    const { role } = this;
    [this.#own, this.#relations, this.#attributes] = [{}, undefined, undefined];
    [this.interfaces] = await Promise.all([this.ask<string[]>("Accessible.GetInterfaces"), this.readRole()]);
    if (role !== 0 && this.role !== role) this.children = undefined;
  }
}
