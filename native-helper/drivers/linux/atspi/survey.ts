import { isBrittle, lookWithCare } from "./brittle.ts";
import { optional } from "./bus.ts";
import { type Element, type Look, PREFIX, type Reference } from "./element.ts";
import { has, ROLE, type States } from "./roles.ts";

type Entry = [
  self: Reference,
  app: Reference,
  parent: Reference,
  index: number,
  childCount: number,
  interfaces: string[],
  name: string,
  role: number,
  description: string,
  states: States,
];

/**
 * The state of an app's elements for the length of one read. GTK describes most of its elements, as they are at that
 * moment, in a single reply; whatever that leaves out is asked for element by element.
 */
export class Survey {
  readonly #entries = new Map<string, Entry>();
  readonly #looks = new Map<Element, Promise<Look | undefined>>();
  readonly #children = new Map<Element, Promise<Element[]>>();
  #brittle = false;

  static async of(top: Element): Promise<Survey> {
    const { link, bulk } = top;
    const survey = new Survey();
    survey.#brittle = await isBrittle(link);
    if (survey.#brittle) return survey;
    if (!bulk || link.toolkit === "qt" || link.toolkit === "web") {
      survey.#askAhead(top);
      return survey;
    }
    const cache = { name: link.name, path: "/org/a11y/atspi/cache" };
    const entries = await optional(link.busFor(cache).call<Entry[]>(cache, `${PREFIX}Cache`, "GetItems"));
    for (const entry of entries ?? []) if (entry.length === 10) survey.#entries.set(entry[0][1], entry);
    return survey;
  }

  /** Whether asking element by element would have been cheaper. */
  get wasteful(): boolean {
    return this.#entries.size > 3 * this.#looks.size + 200;
  }

  look(element: Element): Promise<Look | undefined> {
    let look = this.#looks.get(element);
    if (!look) {
      look = this.#fromEntry(element) ?? (this.#brittle ? lookWithCare(element) : element.look());
      this.#looks.set(element, look);
    }
    return look;
  }

  /** One call instead of three, for an element that is likely to be hidden. Qt and browsers set this state in other ways. */
  async isInvisible(element: Element): Promise<boolean> {
    if (element.link.toolkit !== "atk" || this.#looks.has(element) || this.#entry(element)) return false;
    const states = await element.states();
    return !has(states, "visible") && !has(states, "showing") && element.role !== ROLE.menu;
  }

  async children(element: Element, look: Look): Promise<Element[]> {
    if (look.childCount === 0) return [];
    const [only, second] = element.children ?? [];
    if (this.#brittle && only && !second) return this.#onlyChild(element, only);
    const asked = this.#children.get(element);
    if (asked) return asked;
    const known = element.children;
    const places = known?.map((child) => this.#placeOf(child, element));
    // A GTK 3 stack swaps its one child, and the old one differs only in no longer showing.
    const settled = places?.some((place) => place?.endsWith("shown")) && places.every(Boolean);
    if (known && settled && known.length === look.childCount && places?.join() === element.places) return known;
    const children = await element.readChildren();
    element.places = children.map((child) => this.#placeOf(child, element)).join();
    return children;
  }

  /** Whether an element may have another parent than the one that lists it, as a page of a GTK 4 stack has. */
  isAdopted(element: Element, parent: Element): boolean {
    return this.#entry(element)?.[2][1] !== parent.path;
  }

  /** What was in view last time is nearly always there still. Asking for all of it at once saves two waits a level. */
  #askAhead(top: Element): void {
    for (const element of top.inView()) {
      // An answer that the read does not come to is dropped, and so is its error.
      this.look(element).catch(() => {});
      if (!element.children) continue;
      const children = element.readChildren();
      children.catch(() => {});
      this.#children.set(element, children);
    }
  }

  /** What crashes is an element that holds one GTK widget, once that has gone. So a child that still shows is not asked for. */
  async #onlyChild(element: Element, child: Element): Promise<Element[]> {
    const [count, held] = await Promise.all([element.get<number>("Accessible", "ChildCount"), child.states()]);
    if (count === 1 && has(held, "showing") && !has(held, "defunct")) return [child];
    // The look that led here may be older than the element's end.
    const states = await element.states();
    return states.length === 0 || has(states, "defunct") ? [] : element.readChildren();
  }

  #placeOf(child: Element, parent: Element): string | undefined {
    const entry = this.#entry(child);
    if (entry?.[2][1] !== parent.path) return undefined;
    return `${entry[3]} ${has(entry[9], child.link.toolkit === "gtk4" ? "visible" : "showing") ? "shown" : "hidden"}`;
  }

  #entry(element: Element): Entry | undefined {
    return element.name === element.link.name ? this.#entries.get(element.path) : undefined;
  }

  #fromEntry(element: Element): Promise<Look> | undefined {
    const entry = this.#entry(element);
    if (!entry) return undefined;
    const [, , , , childCount, interfaces, name, role, description, states] = entry;
    element.role = role;
    element.interfaces = interfaces;
    return Promise.resolve({ name, description, states, childCount: childCount < 0 ? undefined : childCount });
  }
}
