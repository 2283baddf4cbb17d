/** A menu closes at any click, on one of its items or elsewhere. That alone says nothing of the control that was pressed. */
import type { UiNode } from "../../../../src/protocol/node.ts";
import { CONTROLS } from "../../../../src/protocol/roles.ts";
import { isInside, isShown, lineage } from "./dom.ts";
import { holderOf } from "./keys.ts";
import type { Changes } from "./ledger.ts";
import { nameOf } from "./names.ts";
import type { Seen } from "./read.ts";
import { roleOf } from "./roles.ts";

/** For these, closing is what they are there for. */
const DISMISSES =
  /^\W*$|^x$|^ok|close|cancel|dismiss|done|got it|hide|schließen|abbrechen|fermer|annuler|cerrar|cancelar/i;
/** A modal menu sets these on the rest of the page while it is open. */
const SHUTS_OUT = /^(inert|(data-)?aria-hidden)$/;

function popupAround(node: Node): Element | undefined {
  const around = lineage(node);
  const hiddenDropDown = (element: Element): boolean =>
    element.isConnected && !isShown(element) && getComputedStyle(element).position === "absolute";
  return (
    around.find((element) => element.matches("[role=menu], [role=listbox]")) ??
    (around.some((element) => element.matches("dialog, [role$=dialog]")) ? undefined : around.find(hiddenDropDown))
  );
}

function saysTheSame(old: UiNode, now: UiNode): boolean {
  const state = ({ name, value, checked, selected, disabled, children }: UiNode): string =>
    [
      name,
      value,
      checked,
      selected,
      disabled,
      old.children.length === now.children.length && children.map(({ key }) => key),
    ].join();
  return state(old) === state(now);
}

export class Dismissal {
  #pressed: Element | undefined;
  /** What listeners on elements have restyled or removed, as against those that hear the whole page. */
  readonly #byOwnHandler = new Set<Node>();

  clicked(event: Event): void {
    const [target] = event.composedPath();
    this.#pressed ??= lineage(target as Node).find((element) => CONTROLS.has(roleOf(element)));
  }

  changed({ attributeName, target, removedNodes }: MutationRecord): void {
    const listener = window.event instanceof UIEvent ? window.event.currentTarget : undefined;
    if (!(listener instanceof Element) || listener.matches("html, body")) return;
    for (const node of attributeName ? [target] : removedNodes) this.#byOwnHandler.add(node);
  }

  /** Whether the changes to these nodes come to no more than a menu or a drop-down list that has closed. */
  isAll(keys: string[], before: Seen, after: Seen, caused: Changes): boolean {
    const pressed = this.#pressed;
    if (!pressed) return false;
    let closed = false;
    const incidental = (key: string): boolean => {
      const [old, now, holder] = [before.nodes.get(key), after.nodes.get(key), holderOf(key)];
      if (!holder) return false;
      if (old && now)
        return saysTheSame(old, now) && (old.expanded === now.expanded || (!now.expanded && holder !== pressed));
      if (now) {
        const changed = lineage(holder).find((element) => caused.attributes.has(element) || caused.moved.has(element));
        const names = [...((changed && caused.attributes.get(changed)?.keys()) ?? [])];
        return names.length > 0 && names.every((name) => SHUTS_OUT.test(name));
      }
      const popup = popupAround(holder);
      if (!popup) return false;
      closed = true;
      const isItem = isInside(pressed, popup) && pressed.matches("[role=menuitem]");
      return isItem || !lineage(holder).some((element) => this.#byOwnHandler.has(element));
    };
    return keys.every(incidental) && closed && !DISMISSES.test(nameOf(pressed, roleOf(pressed)) || pressed.textContent);
  }
}
