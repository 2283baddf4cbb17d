/** Chooses the one route for an input: accessibility where the toolkit has a way, else the real pointer and keys. */

import { Problem } from "../../../../src/protocol/errors.ts";
import { contains, type UiNode } from "../../../../src/protocol/node.ts";
import { area } from "../../../../src/protocol/rect.ts";
import { WHOLE_TARGETS } from "../../../../src/protocol/roles.ts";
import { quote } from "../../../../src/protocol/text.ts";
import type { Call } from "../../../call.ts";
import type { Delivery, Input } from "../../driver.ts";
import type { Element } from "../atspi/element.ts";
import type { Memory } from "../atspi/memory.ts";
import { ROLE } from "../atspi/roles.ts";
import { waylandRefusal } from "../desktop.ts";
import { keepingText, noticingCaret } from "./caret.ts";
import { act, activate, cellOf, click, select } from "./controls.ts";
import { leavesCursor, withCursor } from "./cursor.ts";
import { accessible, bringIntoView, type Destination } from "./destination.ts";
import { setValue, stepNumber, withLengthCheck, writeText } from "./editing.ts";
import type { Foreground } from "./foreground.ts";
import { gestureFor } from "./gestures.ts";
import { byBus, message } from "./message.ts";
import { type Gesture, wheelTo } from "./pointing.ts";
import { RealInput } from "./real-input.ts";
import { revealing } from "./reveal.ts";
import { isScroller, scroll } from "./scrolling.ts";
import { notingSilence, wasIgnored } from "./second-route.ts";
import { pressShortcut } from "./shortcuts.ts";
import { isWx } from "./wx.ts";

const CATCH_UP_MS = 3000;
/** Getting ready that takes longer has waited for the user, who may have changed anything. */
const AT_ONCE_MS = 40;
/** The keys of Select All, Copy, Cut, Paste, Undo, Redo, Delete and Rename. */
const ACTS_ON_FOCUS = /^([acxvzy]|insert|delete|backspace|f2)$/;

function subjectOf(input: Input): UiNode | undefined {
  if (input.kind === "drag") return input.from.node;
  if (input.kind === "choose") return input.option;
  return "at" in input ? input.at?.node : "node" in input ? input.node : undefined;
}

/** What might scroll in a window, the largest first. */
async function scrollersIn(top: Element): Promise<Element[]> {
  const inQt: number[] = [ROLE.filler, ROLE.text, ROLE.panel];
  const elements = top
    .inView()
    .filter((at) =>
      top.link.toolkit === "qt" ? inQt.includes(at.role) : isScroller(at) || at.role === ROLE.webDocument,
    );
  const sized = await Promise.all(elements.map(async (element) => ({ element, size: area(await element.box()) })));
  return sized.sort((a, b) => b.size - a.size).map(({ element }) => element);
}

/** Only an element of the active window has the focus. GTK 4 lets nobody move it. */
async function focus(destination: Destination, element: Element, node: UiNode): Promise<Delivery | undefined> {
  const quiet = element.link.toolkit !== "gtk4" && destination.window.active;
  if (!quiet) return undefined;
  return byBus("accessibility action", message(element, "Component.GrabFocus"), ...(await keepingText(element, node)));
}

async function enter(element: Element, node: UiNode): Promise<Delivery | undefined> {
  if (node.role === "button") return click(element, node);
  // In GTK 4 the action of a field answers, and does nothing.
  // In wxWidgets it presses the dialog's default button, also where the app takes Enter for itself.
  const field = node.editable && !node.multiline && element.link.toolkit === "atk" && !isWx(element.link);
  return field || cellOf(element) ? activate(element) : undefined;
}

async function onElement(
  destination: Destination,
  element: Element,
  node: UiNode,
  input: Input,
  foreground: boolean,
): Promise<Delivery | undefined> {
  switch (input.kind) {
    case "click":
      if (input.button !== "left" || input.modifiers.length > 0 || input.hold) return undefined;
      if (input.at.point && !(WHOLE_TARGETS.has(node.role) && node.bounds && contains(node.bounds, input.at.point)))
        return undefined;
      if (input.count === 1 && leavesCursor(destination, element) && (foreground || isWx(element.link)))
        return undefined;
      if (input.count === 1) return click(element, node);
      return input.count === 2 && cellOf(element) ? activate(element) : undefined;
    case "toggle":
      return click(element, node);
    case "choose":
      return select(element);
    case "number":
      return setValue(element, node, input.value);
    case "type":
      if (node.opensEditor && input.mode !== "keys") return undefined;
      return input.mode === "keys" && foreground && destination.systemId ? undefined : writeText(element, node, input);
    case "submit":
      return enter(element, node);
    case "press":
      return input.chords.length === 1 && input.chords[0]?.key === "enter" && input.chords[0].modifiers.length === 0
        ? enter(element, node)
        : undefined;
    case "reveal": {
      const reveal = await revealing(element, destination.layOut);
      return (
        reveal && {
          route: "scroll bar",
          presses: "target",
          latency: 30,
          send: (call) => reveal(call, () => call.markSent()),
        }
      );
    }
    case "act": {
      if (input.action === "focus") return focus(destination, element, node);
      const sign = { increment: 1, decrement: -1 }[input.action];
      return (await act(element, node, input.action)) ?? (sign ? stepNumber(element, node, sign) : undefined);
    }
    default:
      return undefined;
  }
}

async function byAccessibility(
  destination: Destination,
  input: Input,
  foreground: boolean,
  call: Call,
): Promise<Delivery | undefined> {
  const { frame } = destination;
  if (!frame) return undefined;
  const node = subjectOf(input);
  const element = accessible(destination, node);
  if (input.kind === "scroll") {
    const around =
      element && element !== frame
        ? await scroll(element.lineage(), input.direction, input.pages, destination.layOut)
        : undefined;
    if (around || (element && element !== frame && cellOf(element)) || element?.offers("Table")) return around;
    return scroll(await scrollersIn(element ?? frame), input.direction, input.pages, destination.layOut);
  }
  const delivery = element && node && (await onElement(destination, element, node, input, foreground));
  if (delivery && input.kind !== "reveal") {
    const { ready } = delivery;
    return {
      ...delivery,
      ready: async (readying) =>
        [await bringIntoView(destination, node, readying), await ready?.(readying)].includes(true),
    };
  }
  const [chord, ...others] = input.kind === "press" ? input.chords : [];
  // An Edit menu acts on whatever has the focus, which the menu's route does not move to the target.
  // In a spreadsheet, nearly every command acts on the selection.
  const onFocus = node?.sheetCell || node?.sheetRange || ACTS_ON_FOCUS.test(chord?.key ?? "");
  const astray = element && element !== frame && !(node?.sheetRange ? node.selected : node?.focused) && onFocus;
  return delivery ?? (chord && others.length === 0 && !astray ? pressShortcut(frame, chord, call) : undefined);
}

/** Real input waits in a busy app's queue. The time for its effect starts once the app has come round to it. */
async function caughtUp(frame: Element | undefined, realInput: RealInput, call: Call): Promise<void> {
  const answers = async (waiting: Call): Promise<void> => {
    // The window system tells that the app has taken the input off its queue, and the bus that the handler has returned.
    await realInput.awaitApp(CATCH_UP_MS, waiting);
    await frame?.states();
    await frame?.states();
  };
  await call.within(Math.min(CATCH_UP_MS, call.remaining() / 2), answers).catch(() => {});
}

function byRealInput(destination: Destination, input: Input, gesture: Gesture, realInput: RealInput): Delivery {
  const node = subjectOf(input);
  let perform: ((call: Call) => Promise<void>) | undefined;
  return {
    route: gesture.route,
    presses: gesture.route === "real pointer" ? "point" : "target",
    foreground: true,
    latency: gesture.latency ?? (destination.frame?.link.toolkit === "gtk4" && gesture.chords ? 300 : 150),
    async ready(call: Call): Promise<boolean> {
      const began = performance.now();
      await call.race(realInput.take(gesture.chords ?? [], call));
      if (!(await bringIntoView(destination, node, call)) && input.kind !== "reveal")
        await wheelTo(destination, node, realInput, call, () => call.signal.throwIfAborted());
      await call.race(realInput.prepareToHold(gesture.modifiers ?? []));
      call.step("aiming at the element");
      perform = await call.race(gesture.aim(realInput, call));
      // Typing is judged by reading it back, and a field that was ready for it has been left as it was.
      const wasReady =
        input.kind === "type" && node?.editable && node.focused && !node.offscreen && destination.window.active;
      return !wasReady || performance.now() - began > AT_ONCE_MS;
    },
    async approach(call: Call): Promise<void> {
      // Moving there is all there is to hovering.
      if (!gesture.spot || input.kind === "hover") return;
      await realInput.move(gesture.spot, () => call.signal.throwIfAborted());
      await realInput.noteInput();
    },
    async send(call: Call): Promise<void> {
      call.step("sending the input");
      try {
        await perform?.(call);
        // Moving the focus is all there is to some inputs.
        if (!call.sent) call.markSent();
      } finally {
        await realInput.noteInput();
      }
      await caughtUp(destination.frame, realInput, call);
    },
    release: (call) => realInput.giveBack(call),
  };
}

/** A value is judged by reading it back. Anything else is judged by comparison, which needs a whole read to start from. */
function withMemory(delivery: Delivery, memory: Memory, readBack: boolean): Delivery {
  return {
    ...delivery,
    async ready(call: Call): Promise<boolean> {
      const moved = (await delivery.ready?.(call)) ?? false;
      const again = moved || (memory.served && !readBack);
      memory.served = false;
      if (moved) memory.forget();
      // The engine may yet read again for reasons of its own.
      memory.barred = !readBack;
      return again;
    },
    async send(call: Call): Promise<void> {
      memory.beginInput(readBack);
      await delivery.send(call);
    },
    async release(call: Call): Promise<void> {
      memory.endInput();
      await delivery.release?.(call);
    },
  };
}

function noRoute(input: Input): Problem {
  if (input.kind === "act")
    return new Problem("unsupported", `the element has no action ${quote(input.action)} now`, {
      lines: input.node.actions?.map((name) => quote(name)),
    });
  const next = {
    navigate: "Open the url without a window, or start the browser with a debugging port.",
    files: "Click the control, and type the path into the file dialog.",
    reveal: "Scroll with a direction instead.",
  }[input.kind as string];
  return new Problem("unsupported", "this app offers no way to do that", { next });
}

/** Keys and menu commands do. In GTK 4 a field without the focus is clicked before its keys, which moves the caret too. */
function mayMoveCaret(input: Input, element: Element | undefined): boolean {
  if (input.kind === "click") return input.at.node?.role === "menuitem";
  return input.kind === "press" && (element?.link.toolkit !== "gtk4" || input.node?.focused === true);
}

export async function chooseRoute(
  destination: Destination,
  input: Input,
  foreground: Foreground | undefined,
  allowed: boolean,
  call: Call,
): Promise<Delivery> {
  const node = subjectOf(input);
  const element = accessible(destination, node);
  const again = allowed && foreground && wasIgnored(element, input) && gestureFor(destination, input);
  let delivery = again ? undefined : await byAccessibility(destination, input, allowed, call);
  if (delivery && element && destination.audience)
    delivery = notingSilence(delivery, element, input, destination.audience);
  if (!delivery) {
    const gesture = gestureFor(destination, input);
    if (!gesture) throw noRoute(input);
    if (!destination.systemId || !foreground) throw waylandRefusal("move the pointer or press keys in another");
    if (!allowed) {
      throw new Problem("needs-foreground", `only the ${gesture.route} can do that in this app`, {
        next: "Repeat with foreground: true.",
      });
    }
    delivery = byRealInput(
      destination,
      input,
      gesture,
      new RealInput(foreground, destination.systemId, destination.window.app.pid, destination.frame?.link.toolkit),
    );
  }
  if (destination.frame && destination.audience && mayMoveCaret(input, element))
    delivery = noticingCaret(delivery, destination.frame, destination.audience);
  const secret = input.kind === "type" && node?.password ? accessible(destination, node) : undefined;
  if (secret && input.kind === "type") delivery = await withLengthCheck(delivery, secret, input);
  const readBack = !secret && !delivery.foreground && (input.kind === "type" || input.kind === "number");
  return destination.frame
    ? withMemory(withCursor(delivery, destination, input), destination.frame.link.memory, readBack)
    : delivery;
}
