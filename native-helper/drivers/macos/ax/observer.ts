/** The two things that an app's thread listens to: the app's notifications, and while recording the user's input to it. */
import { Problem } from "../../../../src/protocol/errors.ts";
import type { Point } from "../../../../src/protocol/node.ts";
import { OWN_EVENT } from "../input/events.ts";
import type { Ref } from "../native/bind.ts";
import { K } from "../native/constants.ts";
import type { System } from "../native/system.ts";
import { assertAnswered, type Element, type Elements } from "./elements.ts";

/** Focus and the caret are left out: their moving is no effect. */
// biome-ignore format: a table
const NOTIFICATIONS = [
  "AXValueChanged", "AXTitleChanged", "AXCreated", "AXUIElementDestroyed", "AXLayoutChanged", "AXRowCountChanged",
  "AXSelectedChildrenChanged", "AXSelectedRowsChanged", "AXSelectedCellsChanged", "AXRowExpanded", "AXRowCollapsed",
  "AXExpandedChanged", "AXElementBusyChanged", "AXLiveRegionChanged", "AXLoadComplete", "AXMenuOpened", "AXMenuClosed",
  "AXWindowCreated", "AXSheetCreated", "AXDrawerCreated", "AXHelpTagCreated", "AXWindowMoved", "AXWindowResized",
  "AXWindowMiniaturized", "AXWindowDeminiaturized",
];

/** Keeps `owner` and has this thread's run loop serve its source, until the result is called. */
function attach(system: System, owner: Ref, source: Ref | null): () => void {
  const { c, symbols } = system;
  c.CFRetain(owner);
  c.CFRetain(source);
  c.CFRunLoopAddSource(c.CFRunLoopGetCurrent(), source, symbols.kCFRunLoopDefaultMode);
  return () => {
    c.CFRunLoopRemoveSource(c.CFRunLoopGetCurrent(), source, symbols.kCFRunLoopDefaultMode);
    c.CFRelease(source);
    c.CFRelease(owner);
  };
}

export function observeChanges(
  system: System,
  elements: Elements,
  pid: number,
  listener: (name: string, element: Element) => void,
): () => void {
  const { c } = system;
  const callback = system.callback("AXObserverCreate", (_observer: Ref, element: Ref, name: Ref) =>
    listener(system.text(name) ?? "", elements.intern(element)),
  );
  try {
    const { status, ref: observer } = system.copy((out) => c.AXObserverCreate(pid, callback.address, out));
    if (!observer) throw new Problem("unavailable", `the app cannot be watched (error ${status})`);
    // Registered on the app, a notification is delivered for all of its elements. No app supports every one.
    for (const name of NOTIFICATIONS) {
      elements.checkpoint();
      assertAnswered(c.AXObserverAddNotification(observer, elements.app.ref, system.string(name), null));
    }
    const detach = attach(system, observer, c.AXObserverGetRunLoopSource(observer));
    return () => {
      detach();
      callback.free();
    };
  } catch (error) {
    callback.free();
    throw error;
  }
}

export type Tapped =
  | { kind: "down"; button: "left" | "right" | "middle"; point: Point; count: number; flags: number }
  | { kind: "up"; point: Point }
  | { kind: "wheel" }
  | { kind: "key"; code: number; flags: number };

const BUTTONS = new Map<number, "left" | "right" | "middle">([
  [K.kCGEventLeftMouseDown, "left"],
  [K.kCGEventRightMouseDown, "right"],
  [K.kCGEventOtherMouseDown, "middle"],
]);
const RELEASES = [K.kCGEventLeftMouseUp, K.kCGEventRightMouseUp, K.kCGEventOtherMouseUp];

function tapped({ c }: System, type: number, event: Ref): Tapped {
  const field = (name: number): number => c.CGEventGetIntegerValueField(event, name);
  const flags = c.CGEventGetFlags(event);
  if (type === K.kCGEventScrollWheel) return { kind: "wheel" };
  if (type === K.kCGEventKeyDown) return { kind: "key", code: field(K.kCGKeyboardEventKeycode), flags };
  const [button, point] = [BUTTONS.get(type), c.CGEventGetLocation(event)];
  return button
    ? { kind: "down", button, point, count: field(K.kCGMouseEventClickState), flags }
    : { kind: "up", point };
}

/** The tap only listens, and only to this process, so it can neither delay the user nor see another app's input. */
export function tapInput(system: System, pid: number, listener: (input: Tapped) => void): () => void {
  const { c } = system;
  const callback = system.callback("CGEventTapCreateForPid", (_proxy: Ref, type: number, event: Ref) => {
    if (type >= K.kCGEventTapDisabledByTimeout) c.CGEventTapEnable(tap, true);
    else if (c.CGEventGetIntegerValueField(event, K.kCGEventSourceUserData) !== OWN_EVENT)
      listener(tapped(system, type, event));
    return event;
  });
  const mask = [...BUTTONS.keys(), ...RELEASES, K.kCGEventScrollWheel, K.kCGEventKeyDown].reduce(
    (bits, type) => bits | (1 << type),
    0,
  );
  const tap = system.own(
    c.CGEventTapCreateForPid(pid, K.kCGTailAppendEventTap, K.kCGEventTapOptionListenOnly, mask, callback.address, null),
  );
  if (!tap) {
    callback.free();
    throw new Problem("permission", "Deskhand Helper may not watch the user's input", {
      next: "Ask the user to turn on Deskhand Helper in System Settings > Privacy & Security > Input Monitoring.",
    });
  }
  const detach = attach(system, tap, system.own(c.CFMachPortCreateRunLoopSource(null, tap, 0)));
  return () => {
    c.CFMachPortInvalidate(tap);
    detach();
    callback.free();
  };
}
