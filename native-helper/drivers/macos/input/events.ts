/** Keyboard and pointer events. Posting does not wait for the app, so it is done on the main thread. */
import type { Point } from "../../../../src/protocol/node.ts";
import { relativeTo } from "../../../../src/protocol/rect.ts";
import type { Ref } from "../native/bind.ts";
import { K } from "../native/constants.ts";
import { type System, utf16 } from "../native/system.ts";

/** Marks our events, so that a recording leaves them out. */
export const OWN_EVENT = 0x6465736b;
/** The field from which AppKit takes an event's window. It has no public name. */
const WINDOW_NUMBER_FIELD = 51;
const MODIFIER_FLAGS =
  K.kCGEventFlagMaskCommand | K.kCGEventFlagMaskControl | K.kCGEventFlagMaskAlternate | K.kCGEventFlagMaskShift;
/** How far the system's time for an event of ours may lie from our own, in ms. */
const CLOCK_SLACK = 60;
const CLICKS = [K.kCGEventLeftMouseDown, K.kCGEventRightMouseDown, K.kCGEventOtherMouseDown];
const PRESSES = [...CLICKS, K.kCGEventLeftMouseUp, K.kCGEventKeyDown];

/** One process, and for the pointer one of its windows; or the real devices' own stream. */
export type Destination = { pid: number; window?: { number: number; origin: Point } } | "real";

export interface MouseEvent {
  type: number;
  point: Point;
  button: number;
  clicks: number;
  flags: number;
}

export class Events {
  readonly #system: System;
  #lastReal = Number.NEGATIVE_INFINITY;

  constructor(system: System) {
    this.#system = system;
  }

  /** Without a point in the window, AppKit drops a pointer event that is posted to it. */
  get canAimAtWindows(): boolean {
    return this.#system.has("CGEventSetWindowLocation");
  }

  key(to: Destination, code: number, down: boolean, flags: number, text?: string): void {
    const { c } = this.#system;
    this.#post(to, flags, undefined, () => {
      const event = c.CGEventCreateKeyboardEvent(null, code, down);
      if (text) c.CGEventKeyboardSetUnicodeString(event, text.length, utf16(text));
      return event;
    });
  }

  mouse(to: Destination, { type, point, button, clicks, flags }: MouseEvent): void {
    const { c } = this.#system;
    this.#post(to, flags, point, () => {
      const event = c.CGEventCreateMouseEvent(null, type, point, button);
      c.CGEventSetIntegerValueField(event, K.kCGMouseEventClickState, clicks);
      return event;
    });
  }

  /** Positive distances scroll down and right. */
  wheel(to: Destination, point: Point, by: Point): void {
    const { c } = this.#system;
    this.#post(to, 0, point, () => {
      const event = c.CGEventCreateScrollWheelEvent2(
        null,
        K.kCGScrollEventUnitPixel,
        2,
        -Math.round(by.y),
        -Math.round(by.x),
        0,
      );
      c.CGEventSetLocation(event, point);
      return event;
    });
  }

  pointer(): Point {
    const system = this.#system;
    return system.scoped(() => system.c.CGEventGetLocation(system.own(system.c.CGEventCreate(null))));
  }

  warp(point: Point): void {
    this.#system.c.CGWarpMouseCursorPosition(point);
    // Otherwise the mouse is dead for a quarter of a second after a warp.
    this.#system.c.CGAssociateMouseAndMouseCursorPosition(1);
  }

  /** Whether the user holds a button or a modifier, or has touched a device in the last `ms`. */
  userIsActive(ms: number): boolean {
    const { c } = this.#system;
    const state = K.kCGEventSourceStateHIDSystemState;
    if (
      (c.CGEventSourceFlagsState(state) & MODIFIER_FLAGS) !== 0 ||
      c.CGEventSourceButtonState(state, K.kCGMouseButtonLeft)
    )
      return true;
    const age = c.CGEventSourceSecondsSinceLastEventType(state, K.kCGAnyInputEventType) * 1000;
    // The system counts our real input as the user's.
    return age < ms && age < performance.now() - this.#lastReal - CLOCK_SLACK;
  }

  /** When the user last pressed a key or a button, in any app. Undefined if the last press may have been ours. */
  lastUserPress(): number | undefined {
    const at = this.#latest(PRESSES);
    return at > this.#lastReal + CLOCK_SLACK ? at : undefined;
  }

  /** The same for the pointer's buttons alone, which can be told while we press keys. */
  lastUserClick(): number {
    return this.#latest(CLICKS);
  }

  #latest(types: number[]): number {
    const { c } = this.#system;
    const ages = types.map((type) =>
      c.CGEventSourceSecondsSinceLastEventType(K.kCGEventSourceStateHIDSystemState, type),
    );
    return performance.now() - Math.min(...ages) * 1000;
  }

  #post(to: Destination, flags: number, point: Point | undefined, create: () => Ref | null): void {
    const system = this.#system;
    const { c } = system;
    system.scoped(() => {
      const event = system.own(create());
      // A new event starts out with whatever modifiers are down.
      c.CGEventSetFlags(event, flags);
      c.CGEventSetIntegerValueField(event, K.kCGEventSourceUserData, OWN_EVENT);
      if (to === "real") {
        this.#lastReal = performance.now();
        c.CGEventPost(K.kCGHIDEventTap, event);
        return;
      }
      if (point && to.window) {
        const fields = [
          WINDOW_NUMBER_FIELD,
          K.kCGMouseEventWindowUnderMousePointer,
          K.kCGMouseEventWindowUnderMousePointerThatCanHandleThisEvent,
        ];
        for (const field of fields) c.CGEventSetIntegerValueField(event, field, to.window.number);
        c.CGEventSetWindowLocation(event, relativeTo(to.window.origin, point));
      }
      c.CGEventPostToPid(to.pid, event);
    });
  }
}
