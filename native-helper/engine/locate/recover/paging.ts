/** Looks for a target by scrolling through a list that builds only the rows near its view. */

import { type UiNode, walk } from "../../../../src/protocol/node.ts";
import type { CallContext } from "../../context.ts";
import { NEW_ROWS_MS, NEW_ROWS_REREAD_MS } from "../../timing.ts";
import { findByKey, searchOrder, type TreeNode } from "../../tree/app-snapshot.ts";
import { label } from "../../tree/lines.ts";
import type { Locator } from "../locator.ts";
import type { SearchResult } from "../search.ts";

const LISTS = 3;
const FURTHEST_PAGES = 100_000;
/** A collator made at start-up would load 2.6 MB of tables into every helper. */
const compare = (a: string, b: string): number => a.localeCompare(b, "en", { numeric: true });

function textsIn(list: UiNode): string[] {
  return [...walk(list)].flatMap((node) => (node !== list && node.name && !node.offscreen ? node.name : []));
}

function shapedLike(wanted: string, texts: string[]): string[] {
  const shape = (text: string): string => text.replace(/\d+/g, "0");
  return [...new Set(texts.filter((text) => shape(text) === shape(wanted)))];
}

function middleOf(wanted: string, texts: string[]): string | undefined {
  const alike = shapedLike(wanted, texts);
  return alike[alike.length >> 1];
}

/**
 * Which way a numbered name lies from rows that are in order, such as "Order 8200" from "Order 1" to "Order 12". It goes
 * by the middle row, since a list keeps its focused row wherever it is scrolled to.
 */
function bearing(texts: string[], wanted: string): "up" | "down" | undefined {
  const alike = shapedLike(wanted, texts);
  const steps = alike.slice(1).map((text, index) => Math.sign(compare(text, alike[index] as string)));
  const order = steps.reduce((sum, step) => sum + step, 0);
  if (alike.length < 3 || alike.includes(wanted) || Math.abs(order) < 0.75 * steps.length) return undefined;
  return compare(wanted, alike[alike.length >> 1] as string) * order > 0 ? "down" : "up";
}

class Pager {
  found: SearchResult | undefined;
  moved = false;
  texts: string[];
  #list: TreeNode;
  readonly #locator: Locator;
  readonly #context: CallContext;
  readonly #end: number;

  constructor(list: TreeNode, locator: Locator, end: number, context: CallContext) {
    [this.#list, this.#locator, this.#end, this.#context] = [list, locator, end, context];
    this.texts = textsIn(list.node);
  }

  /** Whether scrolling many pages is as quick as scrolling one. On a touch screen each page is a swipe. */
  get jumps(): boolean {
    return !this.#list.tree.driver.capabilities.touch;
  }

  /** Resolves to whether other rows came into view and the search goes on. */
  async turn(direction: "up" | "down", pages: number): Promise<boolean> {
    if (this.found || performance.now() >= this.#end) return false;
    const before = this.texts.join("\n");
    const latency = await this.#context.scrollList?.(this.#list, direction, pages);
    for (
      const until = performance.now() + (latency ?? 0) + NEW_ROWS_MS;
      latency !== undefined;
      await this.#context.call.sleep(NEW_ROWS_REREAD_MS)
    ) {
      const look = await this.#locator.look(this.#context);
      const list = findByKey(look.snapshot, this.#list.node.key);
      if (look.matches.length > 0) this.found = look;
      if (this.found || !list) return false;
      [this.#list, this.texts] = [list, textsIn(list.node)];
      if (this.texts.length > 0 && this.texts.join("\n") !== before) {
        this.moved = true;
        return true;
      }
      if (look.snapshot.at >= until) break;
    }
    return false;
  }
}

/** Where the numbers rise evenly, each turn tells how many pages are left. It gives up once that stops paying. */
async function jump(pager: Pager, wanted: string): Promise<void> {
  const numberIn = (text = ""): number => Number.parseInt(text.replace(/\D/g, ""), 10);
  const away = (): number => numberIn(wanted) - numberIn(middleOf(wanted, pager.texts));
  for (let pages = 1; pages >= 1 && pages <= FURTHEST_PAGES; ) {
    const [way, before] = [bearing(pager.texts, wanted), away()];
    if (!way || !(await pager.turn(way, pages))) return;
    if (Math.abs(away()) > Math.abs(before) / (pages > 1 ? 2 : 1)) return;
    pages *= Math.abs(away() / (before - away()));
  }
}

/** Doubles its stride until it has passed the row, then halves it. Resolves to whether the rows' order was of use. */
async function leap(pager: Pager, wanted: string): Promise<boolean> {
  if (!bearing(pager.texts, wanted)) return false;
  if (pager.jumps) await jump(pager, wanted);
  let way = bearing(pager.texts, wanted);
  for (let pages = 1, passed = false; way && pages >= 0.25 && (await pager.turn(way, pages)); ) {
    const next = bearing(pager.texts, wanted);
    passed ||= next !== way;
    pages = passed ? (pages <= 1 && next === way ? pages : pages / 2) : pages * 2;
    way = next;
  }
  return true;
}

/** Goes to the end, then from the top to where it began, so that a miss leaves the list about where it was. */
async function sweep(pager: Pager): Promise<void> {
  const home = pager.texts;
  const own = home.filter((text) => home.indexOf(text) === home.lastIndexOf(text));
  let pages = 0;
  while (await pager.turn("down", 1)) pages++;
  while (await pager.turn("up", Math.max(8, 2 * pages)));
  const isHome = (): boolean => own.filter((text) => pager.texts.includes(text)).length > own.length / 2;
  while (!isHome() && (await pager.turn("down", 1)));
}

export async function pageThrough(locator: Locator, context: CallContext): Promise<SearchResult | undefined> {
  const { admitted, snapshot, target } = locator;
  const step = target.kind === "path" ? target.steps.find(({ ref, name }) => ref ?? name) : undefined;
  const entry = context.refs.lookup(step?.ref ?? "");
  const wanted = entry ? (entry.item ?? entry.name) : step?.name;
  if (!wanted) return undefined;
  const lists = searchOrder(admitted, snapshot).flatMap((tree) => {
    const modal = tree.modal();
    const usable = (node: UiNode): boolean => !node.offscreen && (!modal || tree.lineage(node).includes(modal));
    return [...tree.nodes()].filter((node) => node.virtual && usable(node)).map((node) => ({ node, tree }));
  });
  const end = performance.now() + context.call.remaining() * 0.6;
  for (const list of lists.slice(0, LISTS)) {
    const pager = new Pager(list, locator, end, context);
    const home = middleOf(wanted, pager.texts);
    if (!(await leap(pager, wanted))) await sweep(pager);
    else if (home) await leap(pager, home);
    if (pager.found) {
      context.note(`healed: scrolled ${label(list.node)} until the target was built`);
      return pager.found;
    }
    const how = performance.now() < end ? "" : ", until the time for that ran out";
    if (pager.moved) context.note(`scrolled ${label(list.node)} to look for it${how}`);
  }
  return undefined;
}
