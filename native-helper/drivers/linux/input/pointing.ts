/** Gestures of the real pointer. */

import { Problem } from "../../../../src/protocol/errors.ts";
import type { Chord, Modifier } from "../../../../src/protocol/keys.ts";
import { centre, contains, type Point, type Rect, type UiNode } from "../../../../src/protocol/node.ts";
import { area, overlap } from "../../../../src/protocol/rect.ts";
import type { Call } from "../../../call.ts";
import { pathThrough } from "../../common/drag.ts";
import type { Aim, Input } from "../../driver.ts";
import { withoutDrift } from "../atspi/drift.ts";
import type { Element } from "../atspi/element.ts";
import { ROLE } from "../atspi/roles.ts";
import { middleOfRun } from "../atspi/text-runs.ts";
import { cellOf } from "./controls.ts";
import { accessible, type Destination } from "./destination.ts";
import { post } from "./message.ts";
import type { RealInput } from "./real-input.ts";
import { isScroller } from "./scrolling.ts";
import { goingTo } from "./sheet-selection.ts";

const BUTTONS = { left: 1, middle: 2, right: 3 } as const;
const [MOST_STALLS, STALL_MS] = [10, 50];
const WHEEL = { up: 4, down: 5, left: 6, right: 7 } as const;
/** About how far one notch of the wheel scrolls. */
const NOTCH_PIXELS = 80;
/** A toolkit takes in one motion a frame. It needs one to start a drag, and others to find what is under it. */
const DRAG_STEP_MS = 16;
const DRAG_STEPS = 3;
/** Rows that one notch scrolls in Qt, as it comes. */
const NOTCH_ROWS = 3;

export interface Gesture {
  route: "real pointer" | "real keys";
  /** Every key that it may press. */
  chords?: Chord[];
  /** Those that it holds during a click. */
  modifiers?: Modifier[];
  latency?: number;
  /** Where the pointer goes first, on the screen. Known after `aim`. */
  spot?: Point;
  /** Runs once the window is active, sends no input, and resolves to the step that does. */
  aim(realInput: RealInput, call: Call): Promise<(call: Call) => Promise<void>>;
}

/** The middle of what can be seen of a node, in the window. */
async function middleOf(destination: Destination, node: UiNode, onBox = false): Promise<Point> {
  const { bounds, place } = await destination.again();
  const element = accessible(destination, node);
  const whole = bounds && { ...bounds, x: 0, y: 0 };
  if (!element || element === destination.frame) return centre((node.bounds ?? whole) as NonNullable<typeof whole>);
  const line = element.lineage();
  const popup = line.findIndex((at) => at.popover || at.role === ROLE.menu || at.role === ROLE.popupMenu);
  const inList = node.role === "option";
  const above = line.slice(1, popup >= 0 ? popup : inList ? 2 : undefined);
  const clipping = above.filter((at) => isScroller(at) || at.link.toolkit === "qt");
  const [popover, box, ...clips] = await Promise.all(
    [line.find((at) => at.popover), element, ...clipping].map(async (at) => at && withoutDrift(at, await at.box())),
  );
  let seen = clips.reduce(
    (part, clip) => (part && clip ? overlap(part, clip) : part),
    (await middleOfRun(element, node.key)) ?? box,
  );
  seen = seen && place(seen, popover, element);
  if (seen && whole && popup < 0 && !inList) seen = overlap(seen, whole);
  if (!seen)
    throw new Problem("covered", "the element is out of view, where the pointer cannot reach it", {
      next: "Scroll to it, or open what holds it.",
    });
  // A stretched checkbox or radio button may take clicks only on its box and its label.
  const small = (onBox || node.role === "checkbox" || node.role === "radio") && element.link.toolkit === "qt";
  return small ? { x: seen.x + Math.min(8, seen.width / 2), y: centre(seen).y } : centre(seen);
}

async function onScreen(destination: Destination, at: Aim, realInput: RealInput): Promise<Point> {
  const point = at.point ?? (await middleOf(destination, at.node as UiNode));
  const { bounds } = await destination.again();
  const spot = { x: Math.floor((bounds?.x ?? 0) + point.x), y: Math.floor((bounds?.y ?? 0) + point.y) };
  if (!at.node && bounds && !contains(bounds, spot))
    throw new Problem("bad-arguments", "that point is outside the window");
  await realInput.checkClear(spot, at.node?.role.startsWith("menu"));
  return spot;
}

export function pointing(
  destination: Destination,
  at: Aim,
  then: (realInput: RealInput, call: Call, spot: Point) => Promise<void>,
): Gesture {
  return {
    route: "real pointer",
    async aim(realInput: RealInput): ReturnType<Gesture["aim"]> {
      const spot = await onScreen(destination, at, realInput);
      this.spot = spot;
      return async (call) => {
        await realInput.checkClear(spot, at.node?.role.startsWith("menu"));
        await realInput.move(spot, () => call.markSent());
        await then(realInput, call, spot);
      };
    },
  };
}

export function clicking(destination: Destination, input: Omit<Extract<Input, { kind: "click" }>, "kind">): Gesture {
  const { at, button, count, modifiers, hold } = input;
  const corner = at.node?.sheetRange && accessible(destination, at.node);
  if (corner && button !== "right")
    throw new Problem("unsupported", "a range takes a plain click or a right click", { next: "Name one cell." });
  const gesture = pointing(destination, at, async (realInput, call) => {
    // The menu that a right click opens is about the selection that it falls in.
    if (corner) await post(await goingTo(corner, at.node), call, () => call.markSent());
    await realInput.drain(call);
    for (let done = 0; done < count; done++) {
      await realInput.holding(BUTTONS[button], modifiers, call, hold ? () => call.sleep(hold) : undefined);
    }
  });
  return { ...gesture, modifiers };
}

export function plainClick(destination: Destination, node: UiNode, count = 1): Gesture {
  return clicking(destination, { at: { node }, button: "left", count, modifiers: [] });
}

/** Clicks the box of a toggle. In a Qt view that is at the start of the cell. */
export function ticking(destination: Destination, node: UiNode): Gesture {
  if (!node.opensEditor) return plainClick(destination, node);
  return {
    route: "real pointer",
    async aim(realInput: RealInput, call: Call): ReturnType<Gesture["aim"]> {
      const at = { node, point: await middleOf(destination, node, true) };
      return clicking(destination, { at, button: "left", count: 1, modifiers: [] }).aim(realInput, call);
    },
  };
}

export function dragging(
  destination: Destination,
  { from, via = [], to, duration }: Extract<Input, { kind: "drag" }>,
): Gesture {
  return {
    route: "real pointer",
    async aim(realInput: RealInput, aiming: Call): ReturnType<Gesture["aim"]> {
      const stops: Point[] = [];
      for (const stop of [...via, to]) stops.push(await onScreen(destination, stop, realInput));
      const end = stops.at(-1) as Point;
      const steps = Math.max(DRAG_STEPS, Math.round(duration / DRAG_STEP_MS));
      const travel = async (call: Call, start: Point): Promise<void> => {
        const path = pathThrough(start, stops, steps);
        for (const { x, y } of path) {
          await realInput.move({ x: Math.round(x), y: Math.round(y) }, () => call.markSent());
          await call.sleep(Math.max(DRAG_STEP_MS, duration / path.length));
        }
        await realInput.drain(call);
        if (!(await realInput.isCarrying())) return;
        // What is dropped is taken only where its receiver has had the time to accept it.
        for (const x of [end.x + 1, end.x]) {
          await realInput.move({ x, y: end.y }, () => call.markSent());
          await call.sleep(2 * DRAG_STEP_MS);
          await realInput.drain(call);
        }
      };
      const pressing = pointing(destination, from, (_, call, start) =>
        realInput.holding(BUTTONS.left, [], call, () => travel(call, start)),
      );
      const perform = await pressing.aim(realInput, aiming);
      this.spot = pressing.spot;
      return perform;
    },
  };
}

export function wheeling(
  destination: Destination,
  { at, direction, pages }: Extract<Input, { kind: "scroll" }>,
): Gesture {
  const whole = {
    x: 0,
    y: 0,
    width: 0,
    height: 0,
    ...(destination.bounds && { width: destination.bounds.width, height: destination.bounds.height }),
  };
  return pointing(destination, at ?? { point: centre(whole) }, async (realInput, call) => {
    const element = accessible(destination, at?.node);
    const { height } =
      (await element
        ?.lineage()
        .find((above) => above.offers("Table") || isScroller(above))
        ?.box()) ?? whole;
    const notches = Math.max(1, Math.round((pages * height) / NOTCH_PIXELS));
    await realInput.wheel(WHEEL[direction], notches, call, () => call.markSent());
  });
}

/** Turns of the wheel that are still on their way would carry a row past the view, or from under the pointer. */
async function boxAtRest(element: Element, call: Call): Promise<Rect | undefined> {
  const box = await call.race(element.box());
  await call.sleep(STALL_MS);
  return (await call.race(element.box()))?.y === box?.y ? box : boxAtRest(element, call);
}

/** Qt keeps the scroll bars of a table off the bus, so only the wheel reaches a row that is out of view. */
export async function wheelTo(
  destination: Destination,
  node: UiNode | undefined,
  realInput: RealInput,
  call: Call,
  before: () => void,
): Promise<void> {
  const element = node?.offscreen ? accessible(destination, node) : undefined;
  const cell = element && cellOf(element);
  const view = await cell?.parent?.box();
  if (!cell || !view || area(view) === 0) return;
  const spot = await onScreen(
    destination,
    { node: node as UiNode, point: centre((await destination.again()).place(view) ?? view) },
    realInput,
  );
  await realInput.move(spot, before);
  for (let last = Number.POSITIVE_INFINITY, stalls = 0; stalls <= MOST_STALLS; ) {
    const box = await boxAtRest(cell, call);
    if (!box) return;
    const distance = centre(box).y - centre(view).y;
    const notches = Math.min(200, Math.round(Math.abs(distance) / (NOTCH_ROWS * (box.height || 1))));
    if (area(overlap(box, view)) === area(box) || notches === 0) return;
    if (Math.abs(distance) >= last) {
      // Under Wayland the app may answer before the wheel's turns have reached it.
      stalls++;
      continue;
    }
    [last, stalls] = [Math.abs(distance), 0];
    await realInput.wheel(distance > 0 ? WHEEL.down : WHEEL.up, notches, call, before);
  }
}

export function wheelingTo(destination: Destination, node: UiNode): Gesture | undefined {
  const element = accessible(destination, node);
  if (!element || !cellOf(element)) return undefined;
  return {
    route: "real pointer",
    aim: async (realInput) => (call) => wheelTo(destination, node, realInput, call, () => call.markSent()),
  };
}
