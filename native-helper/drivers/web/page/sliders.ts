/** The handle of a slider that has no role. It does not say its value, which the page writes somewhere near it. */
import { isText, lineage } from "./dom.ts";
import { isSecret } from "./names.ts";

const THICKEST_TRACK_PX = 30;
const LEVELS = 4;
/** A box with more elements is a section of the page, and not the slider's surroundings. */
const MOST_NEAR = 150;
const NUMBER = /(?:(?<!\w)-)?\d+(?:,\d{3})*(?:\.\d+)?/g;

interface Readout {
  element: Element;
  /** Which of the numbers in it, as a range shows two. */
  index: number;
}

const readouts = new WeakMap<Element, Readout>();
let lastLook: { handle: Element; place: string; numbers: Map<Element, number[]> } | undefined;

function placeOf(element: Element): string {
  return element instanceof HTMLElement ? element.style.left || element.style.bottom : "";
}

/** It takes the focus, and is placed by a percentage along a thin track. */
export function isSliderHandle(element: Element): boolean {
  if (!element.hasAttribute("tabindex") || !placeOf(element).endsWith("%") || element.role) return false;
  const { width = 0, height = 0 } = element.parentElement?.getBoundingClientRect() ?? {};
  const [thickness, length] = (element as HTMLElement).style.left ? [height, width] : [width, height];
  return thickness <= THICKEST_TRACK_PX && length > 3 * thickness && !/\p{L}/u.test(element.textContent);
}

function numbersIn(element: Element): number[] {
  if (isSecret(element) || !element.isConnected) return [];
  const own = [...element.childNodes].filter(isText).map(({ data }) => data);
  const text = element instanceof HTMLInputElement ? element.value : own.join("");
  return (text.match(NUMBER) ?? []).map((number) => Number(number.replaceAll(",", "")));
}

/** Undefined until `findReadout` has seen a number move with the handle. */
export function valueOfHandle(handle: Element): number | undefined {
  const readout = readouts.get(handle);
  return readout && numbersIn(readout.element)[readout.index];
}

/** Called before and after a step of the handle. The readout is the one number near it that has gone the same way. */
export function findReadout(handle: Element): void {
  const around = lineage(handle)
    .slice(0, LEVELS)
    .findLast((box) => box.getElementsByTagName("*").length <= MOST_NEAR);
  const near = [...(around?.querySelectorAll(":not(script, style, [type=hidden])") ?? []), ...(around ? [around] : [])];
  const before = lastLook?.handle === handle ? lastLook : undefined;
  lastLook = { handle, place: placeOf(handle), numbers: new Map(near.map((each) => [each, numbersIn(each)])) };
  const way = Math.sign(Number.parseFloat(lastLook.place) - Number.parseFloat(before?.place ?? ""));
  if (!before || !way) return;
  const moved = [...lastLook.numbers].flatMap(([element, numbers]) =>
    numbers.flatMap((number, index) =>
      Math.sign(number - (before.numbers.get(element)?.[index] ?? number)) === way ? { element, index, number } : [],
    ),
  );
  const [first] = moved;
  if (first && moved.every(({ number }) => number === first.number)) readouts.set(handle, first);
}
