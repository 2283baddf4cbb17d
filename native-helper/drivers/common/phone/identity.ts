/**
 * Neither platform names its elements, and lists reuse their views for other items. So keys are carried from one tree
 * to the next by content. In doubt an element gets a new key: a stale ref is refused, a wrong one would be tapped.
 */
import { walk } from "../../../../src/protocol/node.ts";
import { conceal, type Screen, type Sketch } from "./phone.ts";

const REMEMBERED_WINDOWS = 16;

/** An element among its siblings. */
interface Item {
  node: Sketch;
  shape: string;
  /** Every name and value in it, in reading order. */
  texts: string[];
  typing: boolean;
  /** Another sibling has the same shape. */
  twin: boolean;
}

function groupBy<T>(items: T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    groups.set(keyOf(item), group);
    group.push(item);
  }
  return groups;
}

function itemsOf(parent: Sketch): Item[] {
  const items = parent.children.map((node): Item => {
    const all = [...walk(node)];
    const texts = all.flatMap(({ name, value }) => [name, value ?? ""]).filter(Boolean);
    const typing = all.some(({ editable, focused }) => editable && focused);
    return { node, shape: `${node.kind} ${node.identifier ?? ""}`, texts, typing, twin: false };
  });
  for (const group of groupBy(items, (item) => item.shape).values()) {
    for (const item of group) item.twin = group.length > 1;
  }
  return items;
}

function samePlace(a: Item, b: Item): boolean {
  const [p, q] = [a.node.bounds, b.node.bounds];
  return p.y === q.y && p.x < q.x + q.width && q.x < p.x + p.width;
}

function sameButDigits(a: string, b: string): boolean {
  return a.replace(/\d+/g, "0") === b.replace(/\d+/g, "0");
}

function survive(texts: string[], among: string[]): boolean {
  const kept = new Set(among);
  return texts.every((text) => kept.has(text));
}

/** Pairs the siblings whose content is the same, and unlike any other's, in both trees. New to old. */
function anchorsOf(before: Item[], after: Item[]): Map<Item, Item> {
  const content = (item: Item): string => JSON.stringify([item.shape, item.texts]);
  const old = groupBy(before, content);
  const anchors = new Map<Item, Item>();
  for (const [key, [item, ...others]] of groupBy(after, content)) {
    const [match, ...rivals] = old.get(key) ?? [];
    if (!item || !match || others.length + rivals.length > 0) continue;
    // A blank among twins is told from them only by its neighbours.
    if (item.texts.length > 0 || !(item.twin || match.twin)) anchors.set(item, match);
  }
  return anchors;
}

/** The siblings between anchors, by the key of the anchor that they follow. */
function runsOf(items: Item[], anchorKey: (item: Item) => string | undefined): Map<string, Item[]> {
  let run: Item[] = [];
  const runs = new Map([["", run]]);
  for (const item of items) {
    const key = anchorKey(item);
    if (key === undefined) run.push(item);
    else {
      run = [];
      runs.set(key, run);
    }
  }
  return runs;
}

interface Setting {
  list: boolean;
  /** There are anchors, and none has moved. */
  still: boolean;
  /** No text has gone from between the two anchors. */
  intact: boolean;
  /** How many of the old siblings hold each text. */
  spread: Map<string, string[]>;
}

/** Whether two elements of one shape, in the same position between the same anchors, are one. */
function isSame(old: Item, item: Item, { list, still, intact, spread }: Setting): boolean {
  const [was, now] = [old.node, item.node];
  const alone = !list && !old.twin && !item.twin;
  const inPlace = still && samePlace(old, item);
  const onlyDigits = sameButDigits(old.texts.join("\n"), item.texts.join("\n"));
  if (old.typing && item.typing && (alone || intact || samePlace(old, item))) return true;
  if (alone) return !now.tappable || !!now.editable || !!now.identifier || sameButDigits(was.name, now.name);
  const own = old.texts.filter((text) => spread.get(text)?.length === 1);
  // One of several Delete buttons belongs to the text around it.
  if (own.length === 0) return intact && old.texts.length > 0 === item.texts.length > 0 && was.name === now.name;
  if (survive(old.texts, item.texts) && was.name === now.name) return true;
  // A clock or a counter.
  if (onlyDigits && inPlace && !list && ![...walk(now)].some((node) => (node as Sketch).tappable)) return true;
  const texts = new Set(item.texts);
  const kept = own.filter((text) => texts.has(text));
  if (list || now.tappable) return inPlace && kept[0] === own[0] && was.name === now.name;
  return kept[0] === own[0] || kept.length * 2 > own.length;
}

function pairChildren(old: Sketch, parent: Sketch): Map<Sketch, Sketch> {
  const [before, after] = [itemsOf(old), itemsOf(parent)];
  const pairs = anchorsOf(before, after);
  const anchored = new Set(pairs.values());
  const oldRuns = runsOf(before, (item) => (anchored.has(item) ? item.node.key : undefined));
  const newRuns = runsOf(after, (item) => pairs.get(item)?.node.key);
  const list = parent.role === "list" || (!!parent.scrolls && after.some((item) => item.twin));
  const still = pairs.size > 0 && [...pairs].every(([item, match]) => samePlace(item, match));
  const spread = groupBy(
    before.flatMap((item) => [...new Set(item.texts)]),
    (text) => text,
  );
  for (const [anchor, run] of newRuns) {
    const oldRun = oldRuns.get(anchor) ?? [];
    const settled = (items: Item[]): string[] => items.flatMap((item) => (item.node.editable ? [] : item.texts));
    const intact = survive(settled(oldRun), settled(run));
    const oldShapes = groupBy(oldRun, (item) => item.shape);
    for (const [shape, items] of groupBy(run, (item) => item.shape)) {
      const matches = oldShapes.get(shape);
      if (matches?.length !== items.length) continue;
      for (const [index, item] of items.entries()) {
        const match = matches[index] as Item;
        if (isSame(match, item, { list, still, intact, spread })) pairs.set(item, match);
      }
    }
  }
  return new Map([...pairs].map(([item, match]) => [item.node, match.node]));
}

/** Gives keys to one device's trees. */
export class Identities {
  readonly #last = new Map<string, Sketch>();
  #count = 0;

  assign({ scope, root }: Screen): void {
    const old = this.#last.get(scope);
    root.key = old?.key ?? `n${++this.#count}`;
    this.#carry(old, root);
    this.#last.delete(scope);
    this.#last.set(scope, root);
    for (const oldest of [...this.#last.keys()].slice(0, -REMEMBERED_WINDOWS)) this.#last.delete(oldest);
  }

  #carry(old: Sketch | undefined, parent: Sketch): void {
    const pairs = old && pairChildren(old, parent);
    for (const child of parent.children) {
      const match = pairs?.get(child);
      child.key = match?.key ?? `n${++this.#count}`;
      // "Show password" turns the field into a plain one.
      if (match?.password && !child.password) {
        conceal(child);
        child.revealed = true;
      }
      this.#carry(match, child);
    }
  }
}
