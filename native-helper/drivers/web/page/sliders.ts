/** The handle of a slider that has no role. It does not say its value, which the page writes somewhere near it. */
import type { Point, UiNode } from "../../../../src/protocol/node.ts";
import { isText, lineage } from "./dom.ts";
import { isSecret } from "./names.ts";

const THICKEST_TRACK_PX = 30;
/** In percent of the track. */
const SAME_PLACE = 0.01;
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

function ownPlace(element: Element): string {
  return element instanceof HTMLElement ? element.style.left || element.style.bottom : "";
}

/** What moves along the track: the handle, or a small box that holds it and its tooltip. */
function carriageOf(handle: Element): HTMLElement | undefined {
  let box: Element | null = handle;
  for (let level = 0; box && level < LEVELS; level++, box = box.parentElement) {
    if (!ownPlace(box).endsWith("%")) continue;
    const { width, height } = box.getBoundingClientRect();
    return box === handle || Math.max(width, height) <= THICKEST_TRACK_PX ? (box as HTMLElement) : undefined;
  }
  return undefined;
}

function placeOf(handle: Element): string {
  return ownPlace(carriageOf(handle) ?? handle);
}

/** It takes the focus, and is placed by a percentage along a thin track. */
export function isSliderHandle(element: Element): boolean {
  const carriage = element.hasAttribute("tabindex") && !element.role && carriageOf(element);
  if (!carriage) return false;
  const { width = 0, height = 0 } = carriage.parentElement?.getBoundingClientRect() ?? {};
  const [thickness, length] = carriage.style.left ? [height, width] : [width, height];
  return thickness <= THICKEST_TRACK_PX && length > 3 * thickness && !/\p{L}/u.test(element.textContent);
}

function numbersIn(element: Element): number[] {
  if (isSecret(element) || !element.isConnected) return [];
  const own = [...element.childNodes].filter(isText).map(({ data }) => data);
  const text = element instanceof HTMLInputElement ? element.value : own.join("");
  return (text.match(NUMBER) ?? []).map((number) => Number(number.replaceAll(",", "")));
}

/** A page may write a slider's range or value on a box around the handle. */
function numberAround(handle: Element, ...attributes: string[]): number | undefined {
  const boxes = isSliderHandle(handle) || handle.role === "slider" ? lineage(handle).slice(0, LEVELS) : [];
  const written = boxes.flatMap((box) => attributes.flatMap((name) => box.getAttribute(name) || []))[0];
  return Number.isFinite(Number(written)) ? Number(written) : undefined;
}

export function rangeAround(handle: Element): UiNode["range"] {
  const [min, max] = [numberAround(handle, "aria-valuemin"), numberAround(handle, "aria-valuemax")];
  return min === undefined || max === undefined ? undefined : { min, max };
}

/** How far the handle is from the place of a value on an even scale, in percent of the track. */
function distanceTo(handle: Element, value: number): number {
  const { min, max } = rangeAround(handle) ?? { min: Number.NaN, max: Number.NaN };
  return (100 * (value - min)) / (max - min) - Number.parseFloat(placeOf(handle));
}

/** A value around a handle may be another handle's or out of date, so it counts only if the handle is in its place. */
function valueAround(handle: Element): number | undefined {
  const value = isSliderHandle(handle) ? numberAround(handle, "aria-valuenow", "aria-valuetext") : undefined;
  return value !== undefined && Math.abs(distanceTo(handle, value)) < SAME_PLACE ? value : undefined;
}

/** Unless it is written around the handle, it is undefined until `findReadout` has seen a number move with that. */
export function valueOfHandle(handle: Element): number | undefined {
  const readout = readouts.get(handle);
  return readout ? numbersIn(readout.element)[readout.index] : valueAround(handle);
}

/** How far the handle must go to a value. Undefined if its place shows a scale that is uneven or reversed. */
export function wayAlongTrack(handle: Element, value: number): Point | undefined {
  const carriage = carriageOf(handle);
  const track = carriage?.offsetParent?.getBoundingClientRect();
  const now = handle.ariaValueNow ?? valueOfHandle(handle);
  const part = distanceTo(handle, value) / 100;
  if (!carriage || !track || !Number.isFinite(part)) return undefined;
  if (now !== undefined && Math.abs(distanceTo(handle, Number(now))) > 1) return undefined;
  return carriage.style.left ? { x: part * track.width, y: 0 } : { x: 0, y: -part * track.height };
}

/** Called before and after a step of the handle. The readout is the one number near it that has gone the same way. */
export function findReadout(handle: Element): void {
  const around = lineage(carriageOf(handle) ?? handle)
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
