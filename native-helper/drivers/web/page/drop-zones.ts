/** An empty box that things can be dragged into. It shows no words, and would otherwise be in no tree. */
import type { Rect } from "../../../../src/protocol/node.ts";
import { askForHandlers, handles } from "./handlers.ts";
import { words } from "./roles.ts";

const NARROWEST_PX = 40;
const LOWEST_PX = 8;
const MOST_TWINS = 20;
const HOLDERS = words("generic list group region main");
const CALLED_SO = /(?<!back)drop(?!-?(down|shadow))|sortable|drag(?!g|-?handle)/i;

function isDraggable(item: Element | null): boolean {
  return item !== null && (item.matches("[draggable=true]") || /grab|move/.test(getComputedStyle(item).cursor));
}

/** As the other columns of a board do. */
function hasTwinWithItems({ className }: Element): boolean {
  const twins = [...document.getElementsByClassName(className)].slice(0, MOST_TWINS);
  return twins.some(({ firstElementChild }) => isDraggable(firstElementChild));
}

export function isEmptyDropZone(element: Element, role: string, { width, height }: Rect): boolean {
  if (!HOLDERS.has(role) || width < NARROWEST_PX || height < LOWEST_PX) return false;
  if (element.firstElementChild || !(element instanceof HTMLElement) || /\S/.test(element.textContent)) return false;
  if (element.hasAttribute("ondrop") || CALLED_SO.test(`${element.className} ${element.id}`)) return true;
  if (document.querySelector("[draggable=true]")) askForHandlers(element);
  return handles(element, /^drop$/) || hasTwinWithItems(element);
}
