/** Scrolling by setting the value of a scroll bar. */

import type { Rect } from "../../../../src/protocol/node.ts";
import { area } from "../../../../src/protocol/rect.ts";
import type { Call } from "../../../call.ts";
import type { Delivery, Direction } from "../../driver.ts";
import type { Measurement } from "../../measurements.ts";
import type { Element } from "../atspi/element.ts";
import { has, ROLE } from "../atspi/roles.ts";
import type { WindowSystem } from "../window-system.ts";
import { action, byBus, type Message, setNumber } from "./message.ts";

/** A page leaves a little of the last one in view. */
const PAGE = 0.9;
/** Qt scrolls plain text by lines, which are about this high. */
const LINE_PIXELS = 18;
/** GTK lays out what has scrolled in its next frame, which comes within this time if it comes at all. */
const LAYOUT_MS = 50;

export type LayOut = (scroll: () => Promise<unknown>, call: Call) => Promise<void>;

/** Without a window system there is no telling when a window has been painted. */
export function layingOut(system: WindowSystem | undefined, id: number | undefined): LayOut {
  return async (scroll, call) => {
    let paint = (): void => {};
    const painted = new Promise<void>((resolve) => (paint = resolve));
    const stop = system && id ? await system.watchPixels(id, paint) : undefined;
    try {
      await scroll();
      await Promise.race([painted, call.sleep(LAYOUT_MS)]);
    } finally {
      stop?.();
    }
  };
}

export interface Bar {
  element: Element;
  value: number;
  min: number;
  max: number;
  /** The scrolling area. */
  view: Rect;
  /** Pixels per unit of the value. */
  unit: number;
}

async function introduced(parent: Element): Promise<Element[]> {
  const children = await parent.readChildren();
  await Promise.all(children.map((child) => child.interfaces ?? child.look()));
  return children;
}

/** An app may give its scrolled window another role, as Thunar does. */
export function isScroller({ role, children = [], link }: Element): boolean {
  return (
    role === ROLE.scrollPane || (link.toolkit === "atk" && children.some((child) => child.role === ROLE.scrollBar))
  );
}

/** Qt keeps each bar in a box of its own after the content, and GTK 4 keeps the value in a child of the bar. */
async function barsOf(scroller: Element): Promise<Element[]> {
  const { toolkit } = scroller.link;
  if (toolkit === "qt" ? scroller.offers("Table") || (scroller.children?.length ?? 0) > 4 : !isScroller(scroller))
    return [];
  const children = await introduced(scroller);
  const boxes = children.slice(1).filter((child) => child.role === ROLE.filler);
  const near = toolkit === "qt" ? (await Promise.all(boxes.map(introduced))).flat() : children;
  const bars = near.filter((child) => child.role === ROLE.scrollBar);
  return toolkit === "gtk4" ? (await Promise.all(bars.map(introduced))).flat() : bars;
}

async function barOf(scroller: Element, vertical: boolean): Promise<Bar | undefined> {
  for (const element of await barsOf(scroller)) {
    const names = ["CurrentValue", "MinimumValue", "MaximumValue", "MinimumIncrement"];
    const [states, box, view, [value = 0, min = 0, max = 0, step]] = await Promise.all([
      element.states(),
      element.box(),
      scroller.box(),
      Promise.all(names.map((name) => element.get<number>("Value", name))),
    ]);
    const qt = element.link.toolkit === "qt";
    const upright = qt ? box && box.height > box.width : has(states, "vertical");
    if (!view || max <= min || upright !== vertical || (qt && area(box) === 0)) continue;
    return { element, value, min, max, view, unit: qt && step === 1 ? LINE_PIXELS : 1 };
  }
  return undefined;
}

export async function nearestBar(candidates: Element[], vertical: boolean): Promise<Bar | undefined> {
  for (const candidate of candidates) {
    const bar = await barOf(candidate, vertical);
    if (bar) return bar;
  }
  return undefined;
}

export function moveTo({ element, min, max }: Bar, value: number): Message {
  return setNumber(element, Math.round(Math.min(max, Math.max(min, value))));
}

/** LibreOffice's bars ignore a new value. They have actions that move them by a page or by a line. */
async function stepping({ element, view }: Bar, sign: number, pages: number): Promise<Message[] | undefined> {
  const way = sign > 0 ? "increment" : "decrement";
  const [block, line] = await Promise.all(["block", "line"].map((size) => action(element, way + size)));
  if (!block || !line) return undefined;
  const lines = Math.ceil(((pages % 1) * view.height) / LINE_PIXELS);
  return [...Array.from({ length: Math.floor(pages) }, () => block), ...Array.from({ length: lines }, () => line)];
}

/** `candidates` are what might scroll, the likeliest first. */
export async function scroll(
  candidates: Element[],
  direction: Direction,
  pages: number,
  layOut: LayOut,
): Promise<Delivery | undefined> {
  if (candidates[0]?.link.toolkit === "web") {
    for (const candidate of candidates) {
      const step = await action(candidate, `scroll${direction}`);
      if (step) return byBus("accessibility action", ...Array.from({ length: Math.ceil(pages) }, () => step));
    }
    return undefined;
  }
  const vertical = direction === "up" || direction === "down";
  const bar = await nearestBar(candidates, vertical);
  if (!bar) return undefined;
  const sign = direction === "down" || direction === "right" ? 1 : -1;
  const page = ((vertical ? bar.view.height : bar.view.width) * PAGE) / bar.unit;
  const steps = await stepping(bar, sign, pages);
  const delivery = byBus("scroll bar", ...(steps ?? [moveTo(bar, bar.value + sign * Math.max(1, page * pages))]));
  return {
    ...delivery,
    send: (call) => layOut(() => delivery.send(call), call),
    async measure(call: Call): Promise<Measurement[]> {
      const now = await call.race(bar.element.get<number>("Value", "CurrentValue"));
      const share = (value: number): number => (value - bar.min) / (bar.max - bar.min);
      return now === undefined ? [] : [{ of: "scroll-bar", before: share(bar.value), after: share(now) }];
    },
  };
}
