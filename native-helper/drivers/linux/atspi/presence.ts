/** Whether a person can see an element. Each toolkit says so in its own way, or leaves it to geometry. */

import { centre } from "../../../../src/protocol/node.ts";
import { area, overlap } from "../../../../src/protocol/rect.ts";
import { NAMED_BY_CONTENT } from "../../../../src/protocol/roles.ts";
import type { Element } from "./element.ts";
import { type Away, type Item, within } from "./item.ts";
import type { Toolkit } from "./link.ts";
import { ariaRole, has, ROLE } from "./roles.ts";
import type { Survey } from "./survey.ts";

type Presence = "shown" | "hidden" | Away;
type Rule = (item: Item, parent: Item, survey: Survey) => Promise<Presence>;

function closed(parent: Item): Away {
  return within(parent, ({ element }) => element.role === ROLE.combo) ? "options" : "menu";
}

/** Containers are always measured, and what is in them only if they reach past the view. */
async function byGeometry(item: Item, parent: Item, container: boolean, clips: boolean): Promise<Presence> {
  item.clip = parent.clip;
  const cut = parent.clip && parent.box && area(overlap(parent.box, parent.clip)) < area(parent.box);
  if (!container && !cut) return "shown";
  item.box = await item.element.box();
  if (!item.box) return "shown";
  if (area(item.box) === 0) return "hidden";
  const seen = parent.clip ? overlap(item.box, parent.clip) : item.box;
  if (clips) item.clip = seen;
  return seen ? "shown" : "scrolled";
}

/** The GTK 3 popovers that have been seen open under a button that was down. */
const buttonsPopovers = new WeakSet<Element>();

/** A popover that is fading out has closed. Its going must not be taken for an effect of the next input. */
async function isFading(popover: Element): Promise<boolean> {
  const [button] = await popover.related("popupFor");
  if (!button) return false;
  const down = has(await button.states(), "checked");
  if (down) buttonsPopovers.add(popover);
  return !down && buttonsPopovers.has(popover);
}

const atk: Rule = async (item, parent) => {
  const { states } = item.look;
  // LibreOffice keeps a second menu bar of no height beside the one that GTK draws.
  if (
    item.element.role === ROLE.menuBar &&
    parent.element.role === ROLE.rootPane &&
    area(await item.element.box()) === 0
  )
    return "hidden";
  const isPopover = item.element.role === ROLE.panel && has(states, "modal") && has(states, "showing");
  if (isPopover && (await isFading(item.element))) return "hidden";
  // A viewport that has been scrolled takes itself for out of view.
  if (has(states, item.element.role === ROLE.viewport ? "visible" : "showing")) return "shown";
  if (item.element.role === ROLE.menu && parent.element.role === ROLE.combo) return "options";
  if (!has(states, "visible")) return "hidden";
  if (parent.element.role === ROLE.menu) return closed(parent);
  if (parent.element.role === ROLE.cell) return "shown";
  if (parent.element.role === ROLE.tab && !has(parent.look.states, "selected")) return "hidden";
  return within(parent, ({ element }) => element.role === ROLE.viewport) ? "scrolled" : "hidden";
};

/** From this version on, GTK 4 hides what is on a page that has been left, and `Contains` compares the wrong numbers. */
const HIDES_PAGES = 10;
const MAY_FLOAT: ReadonlySet<string> = new Set(["dialog", "generic", "group", "listbox"]);

/** A page that has been left may stay as an empty panel, whose box is uninitialised memory. */
async function isLeftPage({ element, look }: Item, survey: Survey): Promise<boolean> {
  if (element.role !== ROLE.panel || has(look.states, "focusable")) return false;
  return (await survey.children(element, look)).length === 0;
}

const gtk4: Rule = async (item, parent, survey) => {
  const { element, look } = item;
  const current = element.link.minor >= HIDES_PAGES;
  if (!has(look.states, "visible")) return "hidden";
  const [floats, left] = await Promise.all([
    current ? MAY_FLOAT.has(ariaRole(element.role)) && element.floats() : /Popover$/.test(look.name),
    current && look.name !== "" && isLeftPage(item, survey),
  ]);
  if (left) return "hidden";
  element.popover = element.role === ROLE.menu || (floats && (current || element.role === ROLE.filler));
  // A popover is not clipped by whatever holds its button.
  if (element.popover || NAMED_BY_CONTENT.has(ariaRole(parent.element.role))) return "shown";
  const container = look.childCount !== 0 && !NAMED_BY_CONTENT.has(ariaRole(element.role));
  const page = survey.isAdopted(element, parent.element);
  const presence = await byGeometry(item, parent, container || page, element.role === ROLE.scrollPane);
  if (current || presence === "hidden" || !item.box || !(page || parent.element.role === ROLE.filler)) return presence;
  // A page that has been left keeps its place and its states, but no longer contains any point.
  const { x, y } = centre(item.box);
  return (await element.ask<boolean>(
    "Component.Contains",
    "iiu",
    Math.floor(x),
    Math.floor(y),
    element.link.coordinates,
  )) === false
    ? "hidden"
    : presence;
};

/** Qt parks a dock whose tab is not the current one above and to the left of its window, and still calls it showing. */
async function isParked({ box }: Item, window: Item): Promise<boolean> {
  const frame = box && (window.box ?? (await window.element.box()));
  return !!box && !!frame && box.x + box.width <= frame.x && box.y + box.height <= frame.y;
}

const qt: Rule = async (item, parent) => {
  const { element, look } = item;
  if (element.role === ROLE.popupMenu) return has(look.states, "showing") ? "shown" : "menu";
  if (element.role === ROLE.list && parent.element.role === ROLE.combo) {
    return area(await element.box()) > 0 ? "shown" : "options";
  }
  if (parent.away === "menu") return area(await element.box()) > 0 ? "menu" : "hidden";
  if (!has(look.states, "showing")) return "hidden";
  const container = ariaRole(element.role) === "generic";
  const presence = await byGeometry(item, parent, container, true);
  return container && !parent.parent && (await isParked(item, parent)) ? "hidden" : presence;
};

function isInPage(item: Item): boolean {
  return within(item, ({ element }) => element.role === ROLE.webDocument) !== undefined;
}

/** Firefox keeps the pages of its other tabs, and a spare New Tab page, in the window's tree as if scrolled away. */
function isBackgroundTab({ element, look }: Item, parent: Item): boolean {
  if (isInPage(parent)) return false;
  // In a minimized window nothing shows, and only the current tab's frame can take the focus.
  if (element.role === ROLE.innerFrame) return !has(look.states, "focusable");
  return element.role === ROLE.scrollPane && has(parent.look.states, "showing");
}

const web: Rule = async (item, parent) => {
  const { states } = item.look;
  const gecko = item.element.link.dialect === "gecko";
  // The options inside Firefox's select answer to nothing. Opening it brings up a menu of others that do.
  if (gecko && parent.element.role === ROLE.combo && item.element.role === ROLE.menu && isInPage(parent))
    return "hidden";
  if (has(states, "showing")) return "shown";
  if (gecko && isBackgroundTab(item, parent)) return "hidden";
  if (within(parent, ({ element }) => element.role === ROLE.combo)) return "options";
  return has(states, "visible") ? "scrolled" : "hidden";
};

export const PRESENCE: Record<Toolkit, Rule> = { atk, gtk4, qt, web };
