import { Problem } from "../../../../src/protocol/errors.ts";
import { LIMITS } from "../../../../src/protocol/limits.ts";
import type { Point, Rect, UiNode } from "../../../../src/protocol/node.ts";
import { area } from "../../../../src/protocol/rect.ts";
import { NAMED_BY_CONTENT, RANGES } from "../../../../src/protocol/roles.ts";
import { fold } from "../../../../src/protocol/text.ts";
import type { Call } from "../../../call.ts";
import type { ReadRequest } from "../../driver.ts";
import { readingOrder } from "../reading-order.ts";
import { describe } from "./describe.ts";
import { withoutDrift } from "./drift.ts";
import { isDropDownList, noteOpenList } from "./drop-downs.ts";
import type { Element, Look } from "./element.ts";
import { correctCurrentCell } from "./formula-bar.ts";
import { type Away, type Item, lineOf, within } from "./item.ts";
import { PRESENCE } from "./presence.ts";
import { ariaRole, has, ROLE } from "./roles.ts";
import { elementKey, Rows, rangeIn } from "./rows.ts";
import { isSheet } from "./sheet.ts";
import type { Survey } from "./survey.ts";
import { measureGrid, range } from "./table.ts";
import { searchRows } from "./table-search.ts";
import { textRunsOf, withTextRuns } from "./text-runs.ts";

/** How many nodes out of view a seek reads when it is not thorough. */
const CHEAP_SEEK = 300;
/** Check boxes, labels, list items, tabs, radio buttons, separators, cells and headers have no children in Qt. */
const QT_LEAVES: ReadonlySet<number> = new Set([7, 29, 32, 37, 44, 50, 56, 57, 91]);
/** More children than this make a list, which is in order already. */
const QT_SORTED = 40;
/** An empty container that takes the focus, and is at least this large, draws its own content. */
const CANVAS_PIXELS = 100 * 100;

type LeftOut = Pick<UiNode, "more" | "rows" | "unsearched">;
const PAST_LIMIT: LeftOut = { more: true, unsearched: true };

/** After a thorough read, whatever is still unread had no room. */
function markUnsearched({ node, children }: Item): void {
  if (node && children.some((child) => child.away === "scrolled" && !child.node)) node.unsearched = true;
  children.forEach(markUnsearched);
}

/** One read of one window: first what is in view, with all calls pipelined, then what was asked for beyond it. */
export class Reader {
  readonly #survey: Survey;
  readonly #request: ReadRequest;
  readonly #call: Call;
  readonly #texts: string[];
  /** The sought elements and their ancestors. */
  readonly #wanted: Set<Element>;
  readonly #seen = new Set<Element>();
  readonly #offPath = new Set<Element>();
  readonly #postponed: Item[] = [];
  readonly #grids: Rows[] = [];
  readonly #sheets: Item[] = [];
  readonly #drifts = new Map<Element, Promise<Point>>();
  #room: number;

  constructor(frame: Element, survey: Survey, request: ReadRequest, call: Call) {
    this.#survey = survey;
    this.#request = request;
    this.#call = call;
    this.#room = request.limit;
    this.#texts = (request.seek?.texts ?? []).map(fold);
    const keys = [...(request.seek?.keys ?? []), ...(request.within ? [request.within] : [])];
    this.#wanted = new Set(keys.flatMap((key) => frame.link.known(elementKey(key))?.lineage() ?? []));
  }

  async read(frame: Element): Promise<Item> {
    const look = await this.#survey.look(frame);
    if (!look || has(look.states, "defunct")) throw new Problem("no-window", "the window has closed");
    const root: Item = { element: frame, look, depth: 0, children: [] };
    this.#seen.add(frame);
    frame.link.remember(frame);
    await this.#fill(root);
    await Promise.all([this.#readBeyond(), ...this.#sheets.map(correctCurrentCell)]);
    if (this.#request.seek?.thorough) markUnsearched(root);
    return root;
  }

  /** Reads some items of an earlier read again. Resolves to false if their states, or their ancestors', have changed. */
  async refresh(items: Item[]): Promise<boolean> {
    const lines = new Set(items.flatMap((item) => lineOf(item).slice(1)));
    const same = async ({ element, look }: Item): Promise<boolean> =>
      String(await element.states()) === String(look.states);
    const again = async (item: Item): Promise<boolean> => {
      const before = item.look;
      // A field's text is asked for along with its name, since only a label's name is its text.
      const [look] = await Promise.all([this.#survey.look(item.element), item.node?.editable && this.#fill(item)]);
      if (!look || String(look.states) !== String(before.states)) return false;
      item.look = look;
      if (!item.node?.editable || look.name !== before.name) await this.#fill(item);
      return true;
    };
    return (await Promise.all([...items.map(again), ...[...lines].map(same)])).every(Boolean);
  }

  async #visit(element: Element, parent: Item, away?: Away | "shown", known?: Look): Promise<Item | undefined> {
    if (this.#seen.has(element)) return undefined;
    this.#seen.add(element);
    element.link.remember(element);
    element.parent = parent.element;
    if (element.outside && element.outside === parent.view && this.#canSkip(element)) {
      return { element, look: parent.look, parent, depth: parent.depth + 1, away: "scrolled", children: [] };
    }
    if (element.role === ROLE.scrollBar && !this.#measuring) return undefined;
    if (element.presence === "hidden" && (await this.#survey.isInvisible(element))) return undefined;
    const look = known ?? (await this.#survey.look(element));
    if (!look || has(look.states, "defunct") || (element.role === ROLE.scrollBar && !this.#measuring)) return undefined;
    element.lastName = look.name;
    const item: Item = { element, look, parent, depth: parent.depth + 1, children: [] };
    const presence = away ?? (await PRESENCE[element.link.toolkit](item, parent, this.#survey));
    element.outside = presence === "scrolled" ? parent.view : undefined;
    element.presence = presence === "shown" || presence === "hidden" ? presence : "away";
    if (presence === "hidden") return undefined;
    item.away = presence === "shown" ? parent.away : presence;
    if (item.away && item.away !== parent.away && !away) this.#postponed.push(item);
    else if (this.#room > 0 || this.#wanted.has(element)) await this.#fill(item);
    else item.away = "scrolled";
    return item;
  }

  /** Whether something out of view can be passed over on what the last read found. A fresh read passes over nothing. */
  #canSkip(element: Element): boolean {
    const { fresh, scope, seek } = this.#request;
    if (fresh || scope === "all" || seek?.thorough || this.#wanted.has(element)) return false;
    if (this.#texts.length === 0 && !seek?.roles?.length) return true;
    const role = ariaRole(element.role);
    const plain = role === "text" || (NAMED_BY_CONTENT.has(role) && element.link.toolkit === "qt");
    return (
      plain &&
      !seek?.roles?.includes(role) &&
      !this.#texts.some((text) => fold(element.lastName ?? text).includes(text))
    );
  }

  get #measuring(): boolean {
    return Boolean(this.#request.bounds || this.#request.seek?.point);
  }

  async #fill(item: Item): Promise<void> {
    this.#call.signal.throwIfAborted();
    this.#room--;
    const [node, box, cut] = await Promise.all([
      describe(item, this.#survey),
      item.box ?? (this.#measuring || ariaRole(item.element.role) === "canvas" ? this.#boxOf(item) : undefined),
      this.#descend(item),
    ]);
    item.node = Object.assign(node, cut);
    item.box = box;
    for (const child of item.children) if (child.isRun) child.box = box;
    if (node.role !== "generic" || item.element.children?.length || !has(item.look.states, "focusable")) return;
    item.box ??= await this.#boxOf(item);
    if (area(item.box) >= CANVAS_PIXELS && item.element.link.toolkit !== "web") node.role = "canvas";
  }

  async #boxOf({ element }: Item): Promise<Rect | undefined> {
    return withoutDrift(element, await element.box(), this.#drifts);
  }

  async #descend(item: Item): Promise<LeftOut | undefined> {
    const { element, look } = item;
    const role = ariaRole(element.role);
    const { toolkit, dialect } = element.link;
    const plain =
      (role === "text" && toolkit === "web" && dialect !== "gecko" && element.role !== ROLE.label) ||
      (role === "cell" && toolkit === "atk" && element.offers("Text")) ||
      (toolkit === "qt" && QT_LEAVES.has(element.role));
    if (plain || role === "scrollbar" || RANGES.has(role) || (role === "textbox" && toolkit !== "atk"))
      return undefined;
    if (this.#staysShut(item)) {
      element.children = undefined;
      return undefined;
    }
    if (item.depth >= LIMITS.depth) return PAST_LIMIT;
    if (element.offers("Table") && toolkit !== "web") return this.#readGrid(item);
    const [listed, runs] = await Promise.all([this.#survey.children(element, look), textRunsOf(element)]);
    const all = await this.#inOrder(element, listed);
    const children = all.slice(0, this.#request.limit);
    if (element.role === ROLE.menuBar) await this.#passOverMenus(children);
    item.view = item.box && item.clip && JSON.stringify([item.box, item.clip, all.length]);
    item.children = withTextRuns(item, await Promise.all(children.map((child) => this.#visit(child, item))), runs);
    return children.length < all.length ? PAST_LIMIT : undefined;
  }

  /** A path that starts with the name of a menu in the bar leads into none of the others. */
  async #passOverMenus(menus: Element[]): Promise<void> {
    const [start] = this.#texts;
    if (!this.#request.seek?.menus || !start) return;
    const looks = await Promise.all(menus.map((menu) => this.#survey.look(menu)));
    const others = menus.filter((_, at) => fold(looks[at]?.name ?? "") !== start);
    if (others.length < menus.length) for (const menu of others) this.#offPath.add(menu);
  }

  #seeksMenu(owner: Element): boolean {
    return Boolean(this.#request.seek?.menus) && !this.#offPath.has(owner);
  }

  /** A GTK 3 menu is selected for as long as it is open. Most of a large app's elements are in the closed ones. */
  #staysShut({ element, look, away }: Item): boolean {
    if (element.link.toolkit !== "atk" || element.role !== ROLE.menu || !element.offers("Action") || away) return false;
    if (has(look.states, "selected") || this.#wanted.has(element) || this.#seeksMenu(element)) return false;
    return !this.#request.seek?.roles?.includes("menuitem") && !this.#texts.includes(fold(look.name));
  }

  /** Qt, and GTK in a grid, list children in the order in which they were added, or in the reverse. */
  async #inOrder(element: Element, children: Element[]): Promise<Element[]> {
    const { toolkit } = element.link;
    const unordered =
      toolkit === "qt"
        ? ariaRole(element.role) === "generic" && children.length <= QT_SORTED
        : toolkit !== "web" && (element.role === ROLE.panel || element.role === ROLE.rootPane);
    if (!unordered || children.length < 2 || children.length > CHEAP_SEEK) return children;
    const looks = await Promise.all(children.map((child) => this.#survey.look(child)));
    const shown = looks
      .map((look) => Number(look && has(look.states, toolkit === "gtk4" ? "visible" : "showing")))
      .join("");
    if (element.ordered?.shown === shown) return element.ordered.children;
    const boxes = await Promise.all(children.map((child) => child.box()));
    const ordered = readingOrder(children, boxes);
    // Before the first layout nothing has a place.
    if (boxes.some((box) => area(box) > 1)) element.ordered = { shown, children: ordered };
    return ordered;
  }

  async #readGrid(item: Item): Promise<LeftOut | undefined> {
    const grid = await measureGrid(item.element);
    const rows = new Rows(item, grid, (...what) => this.#visit(...what));
    const named = [...this.#wanted].flatMap((cell) => (cell.parent === grid.table && cell.lastName) || []);
    const { seek, within: top = "" } = this.#request;
    const ranges = [...(seek?.keys ?? []), top].flatMap(rangeIn);
    const [first, last] = await rows.readView([...this.#texts, ...named, ...ranges], !seek?.keys && !seek?.menus);
    if (isSheet(grid)) this.#sheets.push(item);
    else if (isDropDownList(grid.table)) {
      // An option is chosen by its text, also where that is out of view.
      const options = this.#texts.length > 0 ? range(0, Math.min(grid.rows, CHEAP_SEEK) - 1) : [];
      await Promise.all([noteOpenList(grid.table), rows.add(options, "scrolled")]);
    }
    if (last - first + 1 >= grid.rows) return undefined;
    const part = { rows: { first: first + 1, last: last + 1, total: grid.rows } };
    if (isSheet(grid)) return { ...part, unsearched: true };
    this.#grids.push(rows);
    return { more: true, ...part };
  }

  #isSought({ node }: Item): boolean {
    const { roles, keys } = this.#request.seek ?? {};
    if (!node || node.role === "generic") return false;
    if (roles?.includes(node.role) || keys?.includes(node.key)) return true;
    return this.#texts.length > 0 && [node.name, node.value].some((text) => text && this.#texts.includes(fold(text)));
  }

  #inScope(item: Item): boolean {
    const { scope, within: key } = this.#request;
    return scope === "all" && (!key || within(item, ({ element }) => element.key === key) !== undefined);
  }

  #isWanted(item: Item): boolean {
    const { seek } = this.#request;
    if (this.#wanted.has(item.element)) return true;
    if (item.away === "menu" && item.parent && this.#seeksMenu(item.parent.element)) return true;
    if (item.away !== "menu" && (seek?.thorough || this.#inScope(item))) return true;
    return item.away !== "scrolled" && item.parent !== undefined && this.#isSought(item.parent);
  }

  async #readBeyond(): Promise<void> {
    const { seek } = this.#request;
    const searching = Boolean(seek?.texts?.length || seek?.roles?.length);
    const floor = this.#room - CHEAP_SEEK;
    while (this.#postponed.length > 0) {
      const waiting = this.#postponed.splice(0);
      const wanted = new Set(waiting.filter((item) => this.#isWanted(item)));
      const cheap = searching ? waiting.filter((item) => item.away === "scrolled" && !wanted.has(item)) : [];
      const room = (item: Item): boolean => this.#room > 0 || this.#wanted.has(item.element);
      await Promise.all([...wanted].map((item) => room(item) && this.#fill(item)));
      for (let at = 0; at < cheap.length && this.#room > Math.max(0, floor); at += 64) {
        await Promise.all(cheap.slice(at, at + 64).map((item) => this.#fill(item)));
      }
    }
    for (const entry of this.#grids) await this.#extend(entry);
  }

  async #extend(entry: Rows): Promise<void> {
    const { item, grid } = entry;
    const node = item.node as UiNode;
    const fit = Math.max(0, Math.floor(this.#room / Math.max(1, grid.columns.length)));
    const rows = [...this.#wanted].flatMap((cell) => (cell.parent === grid.table ? (cell.row ?? []) : []));
    if (this.#inScope(item) && node.rows) {
      const last = Math.min(grid.rows, node.rows.last + fit);
      const first = Math.max(1, node.rows.first - (fit - (last - node.rows.last)));
      rows.push(...range(first - 1, last - 1));
      node.rows = { first, last, total: grid.rows };
      if (first === 1 && last === grid.rows) delete node.more;
    }
    const { thorough, every = false, roles, keys } = this.#request.seek ?? {};
    if (node.more && thorough) {
      const found = this.#texts.length > 0 ? await searchRows(grid, this.#texts, every, this.#call) : [];
      const most = Math.min(fit, CHEAP_SEEK);
      rows.push(...found.slice(0, most));
      const byText = this.#texts.length > 0 && !roles?.length && !keys?.length;
      if (found.length > most || !byText) node.unsearched = true;
    }
    this.#room += rows.length * grid.columns.length;
    await entry.add(rows, "scrolled");
  }
}
