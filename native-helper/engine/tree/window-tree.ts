import { LIMITS } from "../../../src/protocol/limits.ts";
import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { FIELDS, ITEMS, MUTE, PAGE_HOLDERS } from "../../../src/protocol/roles.ts";
import { clip } from "../../../src/protocol/text.ts";
import type { Driver, Window } from "../../drivers/driver.ts";
import type { WindowHandle } from "../apps/windows.ts";

export interface TreeOptions {
  /** The origin to show in place of a page that may not be seen, or undefined if it may. */
  withhold?: (url: string) => string | undefined;
  /** Keys that are kept whatever they are. */
  keep?: string[];
}

function isNoise(node: UiNode, parent: UiNode): boolean {
  if (node.hit || node.editable || node.modal || node.checked !== undefined || node.expanded !== undefined)
    return false;
  if (!MUTE.has(node.role) || node.value || node.rows || node.virtual) return false;
  const name = node.name.trim();
  if (node.clickable) return name !== "" && name === parent.name.trim();
  if (node.role === "text" || node.role === "generic") return name === "" || name === parent.name.trim();
  return name === "" || (name === parent.name && node.children.length === 0);
}

/** Many apps do not tie a label to its field. The colon says that the text is about what follows it. */
function captionOf({ role, description, offscreen }: UiNode, before: UiNode | undefined): string {
  // A text that is out of view is in some reads only, and the name must not come and go with it.
  if (!FIELDS.has(role) || description || before?.role !== "text" || before.offscreen !== offscreen) return "";
  return /^.{1,60}[:：]$/.test(before.name) ? before.name : "";
}

/** A window's tree as an agent sees it: without noise, passwords or withheld pages, and with a way up. */
export class WindowTree {
  readonly window: Window;
  readonly driver: Driver;
  readonly root: UiNode;
  /** Something under the root was not read, other than the rows of a table. */
  partial = false;
  /** The placeholders for pages that are not approved, each with its address. */
  readonly withheld = new Map<UiNode, string>();
  /** The tabs in a browser's strip whose titles were taken out. */
  readonly withheldTabs = new Set<UiNode>();
  readonly #byKey = new Map<string, UiNode>();
  readonly #parents = new Map<UiNode, UiNode>();
  /** The key of each node's parent in the driver's tree, dropped nodes included. */
  readonly #rawParents = new Map<string, string>();
  readonly #itemLabels = new Map<UiNode, string>();

  constructor({ window, driver }: WindowHandle, raw: UiNode, options: TreeOptions = {}) {
    this.window = window;
    this.driver = driver;
    this.root = this.#adopt(raw, undefined, options, 0);
  }

  get(key: string): UiNode | undefined {
    return this.#byKey.get(key);
  }

  nodes(): IterableIterator<UiNode> {
    return this.#byKey.values();
  }

  parent(node: UiNode): UiNode | undefined {
    return this.#parents.get(node);
  }

  /** The node, then its ancestors, nearest first. */
  lineage(node: UiNode): UiNode[] {
    const lineage: UiNode[] = [];
    for (let each: UiNode | undefined = node; each; each = this.#parents.get(each)) lineage.push(each);
    return lineage;
  }

  /** The keys that a driver may name when this node comes or goes: its own, and those up to its parent here. */
  anchors(node: UiNode): string[] {
    const keys = [node.key];
    const top = this.parent(node)?.key;
    for (let key = this.#rawParents.get(node.key); key; key = key === top ? undefined : this.#rawParents.get(key))
      keys.push(key);
    return keys;
  }

  focused(): UiNode | undefined {
    return [...this.nodes()].findLast((node) => node.focused && node !== this.root && node.role !== "document");
  }

  /** The topmost element that keeps input from the rest of the window. */
  modal(): UiNode | undefined {
    return [...this.nodes()].findLast((node) => node.modal && !node.offscreen && node !== this.root);
  }

  /** The text that tells apart the row or item that a node is in, or is. */
  itemLabel(node: UiNode): string | undefined {
    const item = this.lineage(node).find(({ role }) => ITEMS.has(role));
    if (!item) return undefined;
    let label = this.#itemLabels.get(item);
    if (label === undefined) {
      const texts: string[] = [];
      for (const each of walk(item)) {
        if (each !== item && ITEMS.has(each.role)) break;
        // A control's own label and state change as it is used, and do not make the item another one.
        if (each.name && each.role !== "button" && texts.push(each.name) === 2) break;
      }
      // A bare number in front is a row's position, so the text after it counts too.
      label = clip(/\p{L}/u.test(texts[0] ?? "") ? (texts[0] ?? "") : texts.join(" "), 200);
      this.#itemLabels.set(item, label);
    }
    return label;
  }

  /** Adds a node that was read from pixels. */
  addOcrNode(node: UiNode, parent: UiNode): UiNode {
    return this.get(node.key) ?? this.#adopt(node, parent, {}, 0);
  }

  #adopt(raw: UiNode, parent: UiNode | undefined, options: TreeOptions, depth: number): UiNode {
    const origin = raw.url !== undefined && PAGE_HOLDERS.has(raw.role) ? options.withhold?.(raw.url) : undefined;
    const node: UiNode = origin === undefined ? { ...raw, children: [] } : placeholder(raw, origin);
    if (node.password) node.value = undefined;
    node.name ||= captionOf(node, parent?.children.at(-1));
    this.#byKey.set(node.key, node);
    if (parent) {
      parent.children.push(node);
      this.#parents.set(node, parent);
    }
    if (origin === undefined) this.#adoptChildren(raw, node, options, depth);
    else this.withheld.set(node, raw.url ?? "");
    return node;
  }

  #adoptChildren(raw: UiNode, parent: UiNode, options: TreeOptions, depth: number): void {
    if (raw.more && !raw.rows) this.partial = true;
    if (depth >= LIMITS.depth * 2) {
      parent.more = parent.unsearched = true;
      return;
    }
    if (raw.unsearched) parent.unsearched = raw.unsearched;
    for (const child of raw.children) {
      if (this.#rawParents.has(child.key) || this.#byKey.has(child.key)) continue;
      this.#rawParents.set(child.key, raw.key);
      if (isNoise(child, parent) && !options.keep?.includes(child.key))
        this.#adoptChildren(child, parent, options, depth + 1);
      else this.#adopt(child, parent, options, depth + 1);
    }
  }
}

function placeholder(raw: UiNode, origin: string): UiNode {
  const { key, role, bounds, offscreen } = raw;
  const hit = [...walk(raw)].some((node) => node.hit) || undefined;
  const focused =
    raw.focused || [...walk(raw)].some((node) => node.focused && !PAGE_HOLDERS.has(node.role)) || undefined;
  return { key, role, name: origin, bounds, offscreen, hit, focused, children: [] };
}
