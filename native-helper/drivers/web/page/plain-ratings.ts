/** A rating that a page draws with no role: a line of stars, of which the first few look different from the rest. */
import type { Point } from "../../../../src/protocol/node.ts";
import { isClickable, PRESS } from "./clickable.ts";
import { elementAt, lineage } from "./dom.ts";
import { askForHandlers, handles } from "./handlers.ts";

const CALLED_SO = /(^|[\s_-])(rate|rating|stars?)([\s_-]|$)/i;
const [FEWEST, MOST] = [3, 10];
/** Lit, half lit and dark. */
const MOST_LOOKS = 3;
const LARGEST_PX = 64;
const PARTS = 6;
/** These come with the pointer, the focus or a star's place in the line. */
const PASSING = /focus|hover|ripple|anim|first|last/i;
const LIT = /(^|[_-])(full|solid|fill|filled|active|on|checked|selected)$|★/i;
const UNLIT = /(^|[_-])(empty|outlined?|zero|off|void|regular)$|☆/i;
const HALF = /half|partial/i;
const PICTURE = ["d", "href", "src", "fill"];
const MARGIN_PX = 6;

/** What has been learnt of one rating's looks. `last` is from when all its stars last looked the same. */
const learnt = new WeakMap<Element, { lit?: string; unlit?: string; last?: string }>();

function partsOf(star: Element): Element[] {
  return [star, ...[...star.querySelectorAll("*")].slice(0, PARTS)];
}

/** In the order of reading. */
export function starsOf(rating: Element): Element[] {
  const way = rating.matches(":dir(rtl)") ? -1 : 1;
  return [...rating.children]
    .filter((star) => star.checkVisibility())
    .sort((one, other) => way * (one.getBoundingClientRect().x - other.getBoundingClientRect().x));
}

function takesPress(star: Element): boolean {
  if (partsOf(star).some((part) => getComputedStyle(part).cursor === "pointer")) return true;
  askForHandlers(star);
  return isClickable(star) || handles(star, PRESS);
}

export function isPlainRating(box: Element): boolean {
  if (box.childElementCount < FEWEST || box.childElementCount > MOST + 1 || box.role) return false;
  if (![box, box.lastElementChild].some((each) => CALLED_SO.test(each?.getAttribute("class") ?? ""))) return false;
  if (/[^\s★☆]/.test(box.textContent) || box.querySelector("a[href], button, input:not([type=hidden]), [role]"))
    return false;
  const stars = starsOf(box);
  const first = stars[0]?.getBoundingClientRect();
  const isStar = (star: Element): boolean => {
    const { top, width, height } = star.getBoundingClientRect();
    return (
      star.localName === stars[0]?.localName &&
      width > 0 &&
      width <= LARGEST_PX &&
      Math.abs(top - (first?.top ?? 0)) < height / 2 &&
      takesPress(star)
    );
  };
  if (stars.length < FEWEST || !stars.every(isStar)) return false;
  // A line of icons that all differ is a toolbar.
  return new Set(stars.map(markupOf)).size < Math.min(stars.length, MOST_LOOKS + 1);
}

function markupOf(star: Element): string {
  const tokens = partsOf(star).flatMap((part) => [
    ...[...part.classList].filter((name) => !PASSING.test(name)).map((name) => name.replace(/[_-]\d+$/, "")),
    ...PICTURE.map((name) => part.getAttribute(name)?.replace(/\s/g, "") ?? ""),
    (part as HTMLElement).style.color.replace(/\s/g, ""),
  ]);
  return [...new Set([...tokens, star.textContent.trim()])].sort().join(" ");
}

function hasOwn(look: string, other: string, word: RegExp): boolean {
  const shared = other.split(" ");
  return look.split(" ").some((token) => !shared.includes(token) && word.test(token));
}

function isBrighter(look: string, other: string): boolean {
  return hasOwn(look, other, LIT) || hasOwn(other, look, UNLIT);
}

/** Stars that all look the same are all lit or all dark, which only another look of theirs can tell. */
function valueOfAlike(rating: Element, look: string, count: number): number | undefined {
  const known = learnt.get(rating) ?? {};
  const { last = look } = known;
  if (isBrighter(look, last) !== isBrighter(last, look))
    [known.lit, known.unlit] = isBrighter(look, last) ? [look, last] : [last, look];
  learnt.set(rating, { ...known, last: look });
  return look === known.lit ? count : look === known.unlit ? 0 : undefined;
}

/** Undefined under the pointer, where the stars show what a click would give, and wherever their looks leave a doubt. */
export function valueOfRating(rating: Element): number | undefined {
  if (rating.matches(":hover")) return undefined;
  const looks = starsOf(rating).map(markupOf);
  const [lit = "", unlit = ""] = [looks[0], looks.at(-1)];
  if (new Set(looks).size === 1) return valueOfAlike(rating, lit, looks.length);
  const count = looks.indexOf(unlit);
  const isSplit = looks.every((look, at) => look === (at < count ? lit : unlit));
  if (!isSplit || isBrighter(unlit, lit) || hasOwn(lit, unlit, HALF) || hasOwn(unlit, lit, HALF)) return undefined;
  // A look that only the first or the last star has may be that of half a star.
  const lone = count === 1 ? lit : count === looks.length - 1 ? unlit : undefined;
  if (lone !== undefined && !isBrighter(lit, unlit) && !Object.values(learnt.get(rating) ?? {}).includes(lone))
    return undefined;
  learnt.set(rating, { lit, unlit });
  return count;
}

/** The middle of a star may give half of it, and its far side gives all. */
export function farSideOf(star: Element, middle: Point): Point {
  const { width } = star.getBoundingClientRect();
  const point = { ...middle, x: middle.x + (star.matches(":dir(rtl)") ? -width : width) / 4 };
  return star.contains(elementAt(point) ?? null) ? point : middle;
}

/** Where the pointer can rest just off the rating, on nothing but what is around it if that can be had. */
export function restBeside(rating: Element): Point {
  const { left, right, top, bottom } = rating.getBoundingClientRect();
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  const below = { x, y: bottom + MARGIN_PX };
  const points = [{ x: right + MARGIN_PX, y }, { x: left - MARGIN_PX, y }, below, { x, y: top - MARGIN_PX }];
  const around = lineage(rating).slice(1);
  return points.find((point) => around.some((box) => box === elementAt(point))) ?? below;
}
