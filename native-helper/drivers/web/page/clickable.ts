/** What a page uses as a control without giving it a role. */
import type { Rect } from "../../../../src/protocol/node.ts";
import { BUTTONS, CONTROLS } from "../../../../src/protocol/roles.ts";
import { lineage, parentOf } from "./dom.ts";
import { askForHandlers, handles } from "./handlers.ts";
import { iconName } from "./hints.ts";
import { roleOf, words } from "./roles.ts";

const ICON_PX = 100;
export const PRESS = /^(click|(mouse|pointer)(down|up))$/;
const ICON_ROLES = words("generic image listitem");
/** An icon with such a name is a control of its own, also where it has its cursor from the row around it. */
const COMMAND = /\b(trash|delete|remove|close|clear|edit|star|reply|forward|more|expand|collapse|toggle)\b/;
export const NATIVE_CONTROLS = "a[href], button, input, select, textarea";

const judged = new WeakMap<Element, boolean>();

/** As the reads so far have found it. */
export function isClickable(element: Element): boolean {
  return judged.get(element) === true;
}

/** It is small and shows no words: a picture, a swatch or a sign such as ×. */
export function isIcon(element: Element, { width, height }: Rect): boolean {
  if (width > ICON_PX || height > ICON_PX) return false;
  const text = element instanceof HTMLElement ? element.textContent.trim() : element.querySelector("text")?.textContent;
  const wordless = !/[\p{L}\p{N}]|.{3}/u.test(text ?? "") && element.localName !== "text";
  return wordless && (!element.firstElementChild || !element.querySelector(NATIVE_CONTROLS));
}

function hasHand(element: Element | undefined): boolean {
  return element !== undefined && getComputedStyle(element).cursor === "pointer";
}

function isPartOfIcon(element: Element): boolean {
  const picture = element instanceof SVGElement ? element.ownerSVGElement : null;
  return picture !== null && picture.getBoundingClientRect().width <= ICON_PX / 2;
}

/** `byCursor` is whether the cursor may be believed. */
function looksClickable(element: Element, role: string, box: Rect, hand: boolean, byCursor: boolean): boolean {
  const icon = isIcon(element, box);
  if (icon ? isPartOfIcon(element) : role === "listitem" || box.width * box.height > (innerWidth * innerHeight) / 2)
    return false;
  // A handle for resizing may get its cursor only as the pointer comes.
  if (icon && /resize-?(handle|r)/i.test(element.getAttribute("class") ?? "")) return false;
  if (icon || element.localName === "a") askForHandlers(element);
  const own =
    element.hasAttribute("onclick") ||
    handles(element, PRESS) ||
    (byCursor && hand && !hasHand(parentOf(element))) ||
    (icon && Number(element.getAttribute("tabindex") ?? -1) >= 0);
  const isLeaf = !element.firstElementChild || element.localName === "svg";
  if (!own && !(icon && hand && byCursor && isLeaf && COMMAND.test(iconName(element)))) return false;
  if ((element as HTMLElement).isContentEditable || element.closest("label")?.control) return false;
  const outer = lineage(element).find((each) => each !== element && (isClickable(each) || CONTROLS.has(roleOf(each))));
  if (!outer) return true;
  if (isClickable(outer)) return own || !isIcon(outer, outer.getBoundingClientRect());
  // In a control, only an icon beside its words can be another thing to press, as the cross of a chip is.
  return icon && /\S/.test(outer.textContent.replace(element.textContent, "")) && (own || !BUTTONS.has(roleOf(outer)));
}

/** A yes stays, and a cursor that comes with the pointer is not believed, so that hovering alone changes no tree. */
export function judgeClickable(element: Element, role: string, box: Rect, style: CSSStyleDeclaration): boolean {
  if (!ICON_ROLES.has(role) || box.width < 4 || box.height < 4) return false;
  const { cursor } = style;
  if (cursor.endsWith("resize")) return false;
  const before = judged.get(element);
  if (before) return true;
  const hand = cursor === "pointer";
  const clickable = looksClickable(
    element,
    role,
    box,
    hand,
    before === undefined || !hand || !element.matches(":hover"),
  );
  judged.set(element, clickable);
  return clickable;
}
