/** Sorts a document's changes into those that the input made and the rest, and answers for nodes accordingly. */
import { type UiNode, walk } from "../../../../src/protocol/node.ts";
import { isElement, isShown, labelsOf, lineage } from "./dom.ts";
import { holderOf } from "./keys.ts";
import type { Seen } from "./read.ts";
import { roleOf } from "./roles.ts";

/** These change how an element looks or whether it shows, and never what it says. */
const LOOKS = /^(class|style|tabindex|title|aria-describedby|data-.*)$/;

const BURST_MS = 30;

export class Changes {
  /** Added, removed, or for text, edited. */
  readonly moved = new Set<Node>();
  /** Has something added, removed or edited inside. */
  readonly around = new Set<Node>();
  /** An attribute or a property that bears on its state has changed. */
  readonly restated = new Set<Node>();
  /** Each changed attribute's first value. */
  readonly attributes = new Map<Element, Map<string, string | null>>();
  /** What is inside may have come into sight or left it, with no change to the document. */
  readonly uncovered = new Set<Node>();
  readonly records: MutationRecord[] = [];

  add(record: MutationRecord): void {
    const { target, attributeName } = record;
    this.records.push(record);
    if (attributeName && isElement(target)) {
      const first = this.attributes.get(target) ?? new Map<string, string | null>();
      if (!first.has(attributeName)) first.set(attributeName, record.oldValue);
      this.attributes.set(target, first);
      if (!LOOKS.test(attributeName)) this.restated.add(target);
      if (attributeName !== "aria-label" && attributeName !== "alt") return;
    }
    if (record.type === "characterData") this.moved.add(target);
    for (const node of [...record.addedNodes, ...record.removedNodes]) this.moved.add(node);
    const holder = target instanceof ShadowRoot ? target.host : target;
    if (!this.around.has(holder)) for (const element of lineage(holder)) this.around.add(element);
  }

  forget({ target, addedNodes, removedNodes }: MutationRecord): void {
    for (const node of [target, ...addedNodes, ...removedNodes]) this.moved.delete(node);
    for (const element of lineage(target)) this.around.delete(element);
    this.restated.delete(target);
    this.attributes.delete(target as Element);
  }

  /** Its attributes are not what they were, so it or what it holds may have appeared or gone. */
  restyled(element: Element): boolean {
    const first = this.attributes.get(element) ?? [];
    // A style or a class that was set and taken back leaves an empty attribute where there was none.
    const isOther = ([name, old]: [string, string | null]): boolean =>
      /^(class|style)$/.test(name)
        ? (element.getAttribute(name) ?? "") !== (old ?? "")
        : element.getAttribute(name) !== old;
    return this.uncovered.has(element) || [...first].some(isOther);
  }

  /** The node was put in, taken out or rewritten, alone or with something around it. */
  replaced(nodes: Node[]): boolean {
    return nodes.some((node) => this.moved.has(node) || lineage(node).some((element) => this.moved.has(element)));
  }
}

/** The way in which a clock or a ticker changes. */
export function sameButForDigits(before: string, after: string): boolean {
  return before.replace(/[\d.,]+/g, "0") === after.replace(/[\d.,]+/g, "0");
}

export function onlyCounts({ type, target, oldValue, addedNodes, removedNodes }: MutationRecord): boolean {
  const text = (nodes: NodeList): string => [...nodes].map((node) => node.textContent).join("");
  if (type === "childList") return sameButForDigits(text(removedNodes), text(addedNodes));
  return type === "characterData" && sameButForDigits(oldValue ?? "", target.textContent ?? "");
}

/** The text that a change has put into the document. */
export function wordsAdded({ type, target, addedNodes }: MutationRecord): string {
  const nodes = type === "characterData" ? [target] : [...addedNodes];
  const spoken = nodes.filter(
    (node) => !/^(#comment|SCRIPT|STYLE)$/.test(node.nodeName) && !document.head?.contains(node),
  );
  return spoken
    .map((node) => node.textContent)
    .join(" ")
    .trim();
}

/** A change that counts as noise for want of a cause. */
export interface Untraced {
  record: MutationRecord;
  at: number;
  /** It came with what may have been a `reply`, with a message that was none, or with a pointer or a key that was not the input. */
  source: "reply" | "message" | "input" | "unknown";
}

function stateOf(node: UiNode): string {
  return JSON.stringify({
    ...node,
    bounds: 0,
    hit: 0,
    more: 0,
    unsearched: 0,
    children: node.children.map(({ key }) => key),
  });
}

/** The children that both have are in another order. Others may have come or gone, as a live region's text does. */
function isReordered(old: UiNode | undefined, now: UiNode | undefined): boolean {
  const [was = [], is = []] = [old, now].map((node) =>
    node?.children.filter((child) => [...walk(child)].some(({ name }) => name)).map(({ key }) => key),
  );
  const [wasThere, isThere] = [new Set(was), new Set(is)];
  return was.filter((key) => isThere.has(key)).join() !== is.filter((key) => wasThere.has(key)).join();
}

/** A box without a name is not shown, and its children pass for those of what is around it. */
function outwards(key: string, { nodes }: Seen): string[] {
  const keys = [key];
  for (
    let node = nodes.get(key);
    node && !node.name && /^(generic|group|rowgroup|tabpanel|paragraph)$/.test(node.role);
  ) {
    const inner: UiNode = node;
    node = [...nodes.values()].find(({ children }) => children.includes(inner));
    if (node) keys.push(node.key);
  }
  return keys;
}

/** Whether these nodes say anything new, rather than having been built again as they were. */
export function differs(keys: string[], before: Seen, after: Seen): boolean {
  const [old, now] = [before, after].map(({ nodes }) =>
    keys
      .flatMap((key) => nodes.get(key) ?? [])
      .filter(({ name, value, checked, offscreen }) => !offscreen && (name || value || checked !== undefined))
      .map(({ role, name, value, checked, expanded, selected }) =>
        [role, name, value, checked, expanded, selected].join(),
      )
      .sort()
      .join(),
  );
  return old !== now;
}

export class Ledger {
  readonly caused = new Changes();
  readonly noise = new Changes();
  readonly untraced: Untraced[] = [];
  /** When work that the input started went on where the wrappers could not follow. */
  suspectTimes: [from: number, to: number][] = [];
  /** What the input has scrolled. Whatever is new in it is worth showing, though an observer may have put it there. */
  scrolled: Element | undefined;
  /** What has scrolled by itself under a drag, as a view does when the pointer nears its edge. */
  drifted: Element[] = [];

  addUntraced(record: MutationRecord, source: Untraced["source"]): void {
    const { target, attributeName, oldValue } = record;
    // Vue writes a field's value again at each render, such as the one for the pointer's coming.
    if (attributeName && isElement(target) && target.getAttribute(attributeName) === oldValue) return;
    this.noise.add(record);
    this.untraced.push({ record, at: Date.now(), source });
  }

  /** Whether the change came when, or with what, an effect of the input's may have come. */
  isSuspect({ at, source }: Untraced): boolean {
    return (
      source === "reply" || (source === "unknown" && this.suspectTimes.some(([from, to]) => at >= from && at <= to))
    );
  }

  /** The suspect changes in each place that changed only that once, and in more than its digits. */
  doubtful(evenDigits: boolean): Untraced[] {
    const first = new Map<Node, number>();
    const restless = new Set<Node>();
    for (const change of this.untraced) {
      const { record, at } = change;
      if (!first.has(record.target)) first.set(record.target, at);
      const again = at - (first.get(record.target) ?? at) > BURST_MS;
      if (!this.isSuspect(change) || again || (!evenDigits && onlyCounts(record))) restless.add(record.target);
    }
    return this.untraced.filter(({ record }) => !restless.has(record.target));
  }

  explain(before: Seen, after: Seen, navigated: boolean): string[] {
    const keys = [...new Set([...before.nodes.keys(), ...after.nodes.keys()])].filter((key) => {
      const [old, now] = [before.nodes.get(key), after.nodes.get(key)];
      const [was, is] = [old !== undefined && !old.offscreen, now !== undefined && !now.offscreen];
      const holder = holderOf(key);
      if (!holder || (old && now && was === is && stateOf(old) === stateOf(now))) return false;
      const texts = [...(before.texts.get(key) ?? []), ...(after.texts.get(key) ?? [])];
      const nodes = texts.length > 0 ? texts : [holder];
      if (old && now && was === is) return this.#explainsChange(holder, nodes, old, now);
      return navigated || this.#explainsPresence(holder, nodes, is, before);
    });
    const explained = keys.flatMap((key) =>
      isReordered(before.nodes.get(key), after.nodes.get(key)) ? outwards(key, after) : key,
    );
    return [...explained, ...this.#receivers(before, after).flatMap((key) => outwards(key, after))];
  }

  /** The nodes that the input moved a child into, as a card into another column. */
  #receivers(before: Seen, after: Seen): string[] {
    if (this.caused.moved.size === 0) return [];
    const wasMoved = ({ key }: UiNode): boolean => {
      const holder = before.nodes.has(key) ? holderOf(key) : undefined;
      const around = holder ? lineage(holder) : [];
      return around.some((element) => this.caused.moved.has(element) && !this.noise.moved.has(element));
    };
    return [...after.nodes.values()].flatMap(({ key, children }) => {
      const own = new Set(before.nodes.get(key)?.children.map((child) => child.key));
      return children.some((child) => !own.has(child.key) && wasMoved(child)) ? key : [];
    });
  }

  #explainsPresence(holder: Node, nodes: Node[], shows: boolean, before: Seen): boolean {
    const around = lineage(holder);
    // A tooltip goes at any press, which says nothing of the control under it.
    if (!shows && around.some((element) => element.role === "tooltip" && roleOf(element) === "tooltip")) return false;
    if (shows && this.scrolled && around.includes(this.scrolled)) return true;
    // What the input put in may be filled in afterwards by work whose cause was lost.
    if (shows && around.some((element) => this.caused.moved.has(element) && !this.noise.moved.has(element)))
      return true;
    if (this.noise.replaced(nodes)) return false;
    if (this.caused.replaced(nodes)) return true;
    const wasOrIsHidden = (): boolean => (shows ? around.some((at) => before.hidden.includes(at)) : !isShown(holder));
    if (this.drifted.some((view) => around.includes(view)) && !wasOrIsHidden()) return false;
    const nearest = around.find((element) => this.caused.restyled(element) || this.noise.restyled(element));
    if (!nearest) return false;
    if (this.caused.restyled(nearest) && !this.noise.restyled(nearest)) return true;
    // Its own animation restyles what the input has just shown, and a carousel restyles what the input never touched.
    return this.caused.restyled(nearest) && (shows || !isShown(holder));
  }

  #explainsChange(holder: Node, nodes: Node[], old: UiNode, now: UiNode): boolean {
    // A rating has no value under the pointer, whatever a click on it has done.
    const unread = now.role === "slider" && now.value === undefined;
    const reworded = old.name !== now.name || (old.value !== now.value && !unread);
    const touched = (changes: Changes): boolean => {
      // Rows that were sorted, or counted anew, have been put in afresh.
      const rows = now.children.map(({ key }) => holderOf(key)).filter(isElement);
      const shuffled = now.children.length === old.children.length && rows.some((row) => changes.moved.has(row));
      if (!reworded && isReordered(old, now) && changes.replaced(rows)) return true;
      if (!reworded && (shuffled || (old.rows?.total !== now.rows?.total && changes.around.has(holder)))) return true;
      if (holder instanceof Document) return reworded && changes.around.has(holder.querySelector("title") ?? holder);
      if (nodes[0] !== holder || !isElement(holder)) return changes.replaced(nodes);
      const control = holder.closest("fieldset[disabled], [aria-disabled]");
      if (changes.restated.has(holder) || (!reworded && control && changes.restated.has(control))) return true;
      return reworded && [holder, ...labelsOf(holder)].some((element) => changes.around.has(element));
    };
    return touched(this.caused) && !touched(this.noise);
  }
}
