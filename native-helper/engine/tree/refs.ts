import type { UiNode } from "../../../src/protocol/node.ts";
import { CONTROLS, PRESSABLE } from "../../../src/protocol/roles.ts";
import { fold } from "../../../src/protocol/text.ts";
import { instanceOf } from "../apps/windows.ts";
import { type Fingerprint, fingerprintOf, subjectOf } from "./fingerprint.ts";
import type { Ids } from "./ids.ts";
import type { WindowTree } from "./window-tree.ts";

/** Refs beyond this many are forgotten, oldest first, and are then stale. */
const KEPT = 50_000;

/** What is known of the element that a ref was given to, as it was last shown. */
export interface RefEntry {
  ref: string;
  /** The running app, from `instanceOf`. */
  instance: string;
  window: string;
  key: string;
  role: string;
  name: string;
  identifier?: string;
  /** The label of the row or item that it is in. An element that is reused for another item is another element. */
  item?: string;
  fingerprint?: Fingerprint;
}

/** Toolkits name these after what they hold. */
const NAMED_BY_VALUE: ReadonlySet<string> = new Set(["combobox", "listbox", "terminal"]);

/**
 * Whether a control's label has changed in more than a count since its ref was shown. The label says what the control
 * does, and a virtual list reuses the button "Remove Alice" for "Remove Bruno".
 */
export function isRelabelled({ role, name, value }: UiNode, entry: RefEntry): boolean {
  if (name === entry.name || !name || !entry.name || name === value || NAMED_BY_VALUE.has(role)) return false;
  const meaning = (text: string): string => fold(text.length > 100 ? text : subjectOf(text));
  return (CONTROLS.has(role) || PRESSABLE.has(role)) && meaning(name) !== meaning(entry.name);
}

export class Refs {
  readonly #ids: Ids;
  readonly #byRef = new Map<string, RefEntry>();
  readonly #byElement = new Map<string, RefEntry>();

  constructor(ids: Ids) {
    this.#ids = ids;
  }

  /** The ref to show for a node: the one that it already has, if it is still the same element. */
  of(node: UiNode, tree: WindowTree): string {
    const { key, role, name, identifier } = node;
    const instance = instanceOf(tree.window.app);
    const element = `${instance} ${key}`;
    const item = tree.itemLabel(node);
    const known = this.#byElement.get(element);
    const same = known && known.item === item && known.role === role && !isRelabelled(node, known);
    const ref = same ? known.ref : this.#ids.next("e");
    const entry: RefEntry = {
      ref,
      instance,
      window: tree.window.id,
      key,
      role,
      name,
      identifier,
      item,
      fingerprint: fingerprintOf(node, tree),
    };
    this.#byElement.set(element, entry);
    this.#byRef.delete(ref);
    this.#byRef.set(ref, entry);
    if (this.#byRef.size > KEPT) this.#forgetOldest();
    return ref;
  }

  lookup(ref: string): RefEntry | undefined {
    return this.#byRef.get(ref);
  }

  #forgetOldest(): void {
    for (const [ref, entry] of this.#byRef) {
      if (this.#byRef.size <= KEPT * 0.9) return;
      this.#byRef.delete(ref);
      const element = `${entry.instance} ${entry.key}`;
      if (this.#byElement.get(element) === entry) this.#byElement.delete(element);
    }
  }
}
