import { flagOf, numberOf, textOf } from "./attributes.ts";
import { type Element, type Elements, elementOf, elementsOf } from "./elements.ts";

const ITEM = ["AXRole", "AXTitle", "AXChildren", "AXEnabled", "AXMenuItemCmdChar", "AXMenuItemCmdModifiers"];
/** Shortcuts sit in the first levels. Deeper ones hold bookmarks and history, by the thousand. */
const LEVELS = 2;
const ITEMS_PER_MENU = 60;

/**
 * The Apple menu is the system's and not the app's: approving an app does not cover Shut Down or System Settings. It
 * comes first in every bar but that of the status items, whatever its title in the user's language.
 */
export function menuBarItems(bar: Element, items: Element[], elements: Elements): Element[] {
  return bar === elementOf(elements.get(elements.app, ["AXExtrasMenuBar"])?.AXExtrasMenuBar) ? items : items.slice(1);
}

export interface MenuItem {
  key: string;
  title: string;
  enabled: boolean;
}

/** Finds the menu item that a shortcut stands for. */
export class Shortcuts {
  readonly #elements: Elements;
  readonly #known = new Map<string, Element>();

  constructor(elements: Elements) {
    this.#elements = elements;
  }

  /** `modifiers` is a mask of `kAXMenuItemModifier…`. */
  find(character: string, modifiers: number): MenuItem | undefined {
    const sought = `${modifiers} ${character}`;
    const remembered = this.#known.get(sought);
    const quick = remembered && this.#search([remembered], sought, 1);
    if (quick) return quick;
    const elements = this.#elements;
    const bar = elementOf(elements.get(elements.app, ["AXMenuBar"])?.AXMenuBar);
    const items = bar ? menuBarItems(bar, elementsOf(elements.get(bar, ITEM)?.AXChildren), elements) : [];
    return this.#search(items, sought, LEVELS * 2 + 1);
  }

  /** Level by level, where a menu and its items are a level each. Of two items with one shortcut, the enabled one. */
  #search(start: Element[], sought: string, levels: number): MenuItem | undefined {
    let disabled: MenuItem | undefined;
    let level = start;
    for (let depth = 0; depth < levels && !disabled; depth++) {
      const next: Element[] = [];
      for (const element of level) {
        const item = this.#elements.get(element, ITEM) ?? {};
        next.push(...elementsOf(item.AXChildren).slice(0, ITEMS_PER_MENU));
        if (!item.AXMenuItemCmdChar) continue;
        const shortcut = `${numberOf(item.AXMenuItemCmdModifiers) ?? 0} ${textOf(item.AXMenuItemCmdChar).toLowerCase()}`;
        this.#known.set(shortcut, element);
        if (shortcut !== sought) continue;
        const found = { key: element.key, title: textOf(item.AXTitle), enabled: flagOf(item.AXEnabled) !== false };
        if (found.enabled) return found;
        disabled = found;
      }
      level = next;
    }
    return disabled;
  }
}
