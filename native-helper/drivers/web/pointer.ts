/** Clicks, hovering and the wheel, as trusted events. */
import type { Protocol } from "devtools-protocol";
import type { Point } from "../../../src/protocol/node.ts";
import type { Call } from "../../call.ts";
import type { Aim, Delivery, Input } from "../driver.ts";
import type { Session } from "./cdp.ts";
import { type AimedInput, deliver, dispatch, findSpot, type Gesture, type Spot, spotAt } from "./gesture.ts";
import { modifierBits } from "./keymap.ts";
import { OWN_PRESSURE } from "./page/hands.ts";
import type { Tab } from "./tab.ts";

type Of<K extends Input["kind"]> = Extract<Input, { kind: K }>;
export type MouseEvent = Omit<Protocol.Input.DispatchMouseEventRequest, "x" | "y">;

export const PRESS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "dblclick",
  "auxclick",
  "contextmenu",
];
// React works out that the pointer has entered one element from its leaving another.
const MOVE = [
  "pointerout",
  "mouseout",
  "pointerover",
  "pointerenter",
  "mouseover",
  "mouseenter",
  "pointermove",
  "mousemove",
];
const BUTTON_BITS = { left: 1, right: 2, middle: 4 };

const pointers = new WeakMap<Session, Point>();

/** A hand that clicks twice in one place does not move in between. */
function restsAt(session: Session, { x, y }: Point): boolean {
  return pointers.get(session)?.x === x && pointers.get(session)?.y === y;
}

export function mouse(session: Session, point: Point, event: MouseEvent): Promise<void> {
  pointers.set(session, point);
  return session.send("Input.dispatchMouseEvent", { ...point, ...event, tangentialPressure: OWN_PRESSURE });
}

export async function planClick(tab: Tab, input: Omit<Of<"click">, "kind">): Promise<AimedInput> {
  return clickAt(tab, await findSpot(tab, input.at), input);
}

export function clickAt(tab: Tab, spot: Spot, input: Omit<Of<"click">, "kind">): AimedInput {
  const { button, count, hold } = input;
  const { document, point, scrolled, control } = spot;
  const modifiers = modifierBits(input.modifiers);
  const event = (type: MouseEvent["type"], clickCount: number): Promise<void> => {
    const buttons = type === "mousePressed" ? BUTTON_BITS[button] : 0;
    return mouse(document.session, point, {
      type,
      modifiers,
      buttons,
      clickCount,
      button: clickCount ? button : "none",
      force: buttons && 0.5,
    });
  };
  return {
    document,
    moved: scrolled,
    control,
    approach: () => event("mouseMoved", 0),
    async send(call) {
      for (let click = 1; click <= count; click++) {
        const press = (): Promise<unknown> =>
          Promise.all([
            click === 1 && !restsAt(document.session, point) && event("mouseMoved", 0),
            event("mousePressed", click),
          ]);
        // The browser holds a move back until the next frame, unless other input follows it at once.
        if (!hold) await dispatch(tab, call, () => Promise.all([press(), event("mouseReleased", click)]));
        else
          await whileButtonDown(
            dispatch(tab, call, press).then(() => call.sleep(hold)),
            () => event("mouseReleased", click),
            tab,
            call,
          );
      }
    },
  };
}

/** Lets go of the button however `work` ends. */
export async function whileButtonDown(
  work: Promise<unknown>,
  letGo: () => Promise<unknown>,
  tab: Tab,
  call: Call,
): Promise<void> {
  try {
    await work;
  } finally {
    if (call.sent) await tab.wait(letGo(), call);
  }
}

export function clickGesture({ node, point }: Aim): Gesture {
  // Pressing a field is how a person opens its picker or its list, and a cell or a text its editor. On anything else,
  // focus is no effect.
  const events =
    node?.editable || /^(combobox|gridcell|cell|text)$/.test(node?.role ?? "") ? [...PRESS, "focus", "focusin"] : PRESS;
  return { node, following: { events, target: point ? undefined : node?.key, movesCaret: node?.editable } };
}

export function click(tab: Tab, input: Omit<Of<"click">, "kind">): Delivery {
  return deliver(tab, clickGesture(input.at), () => planClick(tab, input));
}

export function plainClick(at: Aim, count = 1): Omit<Of<"click">, "kind"> {
  return { at, button: "left", count, modifiers: [] };
}

export function hover(tab: Tab, at: Aim): Delivery {
  return deliver(tab, { node: at.node, following: { events: MOVE } }, async () => {
    const { document, point, scrolled } = await findSpot(tab, at);
    const send = (call: Call): Promise<void> =>
      dispatch(tab, call, () => mouse(document.session, point, { type: "mouseMoved" }));
    return { document, moved: scrolled, send };
  });
}

export function scroll(tab: Tab, { at, direction, pages }: Of<"scroll">): Delivery {
  return deliver(tab, { node: at?.node, following: { events: ["wheel"], scrolls: true } }, async () => {
    const vertical = direction === "up" || direction === "down";
    const node = at?.point ? undefined : at?.node;
    const around = node ? tab.documentOf(node.key) : await tab.document();
    const document = node?.role === "iframe" ? await tab.documentIn(around, node.key) : around;
    const { point, page } = await document.ask(
      "wheelSpot",
      document === around ? (at?.point ?? node?.key) : undefined,
      direction,
    );
    const spot = await spotAt(document, { point });
    const distance = Math.round(pages * page) * (direction === "up" || direction === "left" ? -1 : 1);
    const turn: MouseEvent = { type: "mouseWheel", deltaX: vertical ? 0 : distance, deltaY: vertical ? distance : 0 };
    const send = (call: Call): Promise<void> => dispatch(tab, call, () => mouse(document.session, spot.point, turn));
    const approach = (): Promise<void> => mouse(document.session, spot.point, { type: "mouseMoved" });
    return { document, approach, moved: node !== undefined, send };
  });
}
