/** Gives a number to a slider, a spin button or a rating, by keys or with the pointer. */
import { Problem } from "../../../src/protocol/errors.ts";
import type { Point, UiNode } from "../../../src/protocol/node.ts";
import type { Call } from "../../call.ts";
import { between } from "../common/drag.ts";
import type { Delivery } from "../driver.ts";
import { deliver, dispatch, spotAt } from "./gesture.ts";
import { KEY_EVENTS, planValue, stroke, takeFocus } from "./keyboard.ts";
import { keyFor } from "./keymap.ts";
import { clickAt, type MouseEvent, mouse, PRESS, plainClick, whileButtonDown } from "./pointer.ts";
import type { Tab } from "./tab.ts";

const MOST_STEPS = 1000;
/** Further than this many steps, the Page keys are tried. */
const NEAR_STEPS = 20;
const LEAVE = ["pointerout", "pointerleave", "mouseout", "mouseleave"];
const SLIDE = [...PRESS, "pointermove", "mousemove"];

type Keys = [less: string, more: string];

/** Stars light up under the pointer, so it is taken off them before they are read. */
function rate(tab: Tab, node: UiNode, value: number): Delivery {
  if (!Number.isInteger(value))
    throw new Problem("bad-arguments", "this rating takes a whole number", { next: "Give one of those." });
  return deliver(tab, { node, following: { events: PRESS, afterwards: LEAVE, target: node.key } }, async () => {
    const document = tab.documentOf(node.key);
    const { aimed, rest } = await document.ask("aimAtStar", node.key, value - 1);
    const spot = await spotAt(document, aimed);
    const plan = clickAt(tab, spot, plainClick({ node }));
    const away = { x: spot.point.x + rest.x, y: spot.point.y + rest.y };
    return {
      ...plan,
      async send(call, trace) {
        await plan.send(call, trace);
        await dispatch(tab, call, () => mouse(document.session, away, { type: "mouseMoved" }));
      },
    };
  });
}

/** For a slider whose value no key moves. Nothing is sent if its handle is covered or its track is not known. */
async function slide(tab: Tab, { key }: UiNode, value: number, call: Call): Promise<void> {
  const document = tab.documentOf(key);
  const way = await tab.wait(document.ask("aimAlongTrack", key, value), call);
  // The gate has heard of keys alone, so the button must go down on no other control.
  if (!way?.aimed.point || way.aimed.control) return;
  const { point: from } = await tab.wait(spotAt(document, way.aimed), call);
  const to = { x: from.x + way.by.x, y: from.y + way.by.y };
  const { session } = document;
  const held = { button: "left", buttons: 1, force: 0.5 } as const;
  async function put(point: Point, event: MouseEvent): Promise<void> {
    await dispatch(tab, call, () => mouse(session, point, event));
    await tab.wait(document.ask("catchUp"), call);
  }
  async function pull(): Promise<void> {
    await put(from, { type: "mouseMoved" });
    await put(from, { type: "mousePressed", clickCount: 1, ...held });
    for (const point of [between(from, to, 0.5), to]) await put(point, { type: "mouseMoved", ...held });
  }
  const letGo = (): Promise<void> => mouse(session, to, { type: "mouseReleased", button: "left", clickCount: 1 });
  await whileButtonDown(pull(), letGo, tab, call);
}

function step(tab: Tab, node: UiNode, value: number): Delivery {
  return deliver(tab, { node, following: { events: KEY_EVENTS, afterwards: SLIDE } }, async () => {
    const entered = await takeFocus(tab, node);
    if (entered.kind.picked) return planValue(tab, entered, node.key, String(value));
    const { document, moved } = entered;
    const arrows: Keys = node.role === "slider" && !entered.kind.upright ? ["left", "right"] : ["down", "up"];
    async function send(sending: Call): Promise<void> {
      const read = (before?: number): Promise<number | undefined> =>
        tab.wait(document.ask("numberIn", node.key, before), sending);
      const hit = (key: string): Promise<unknown> => stroke(tab, keyFor({ modifiers: [], key }), sending);
      let first = await read();
      // A slider with no role shows by a step which number is its own. At one end it moves only the other way.
      for (const key of arrows) first ??= await hit(key).then(() => read());
      if (first === undefined) return;
      let now = first;
      /** Presses until the value is reached or passed, or stops coming nearer. Resolves to the last step's size. */
      async function approach([less, more]: Keys, most: number): Promise<number> {
        const sign = Math.sign(value - now);
        let gain = 0;
        for (let step = 0; step < most && sign * (value - now) > 0; step++) {
          const before = now;
          await hit(sign > 0 ? more : less);
          now = (await read(before)) ?? before;
          gain = sign * (now - before);
          if (!(gain > 0)) break;
        }
        return gain;
      }
      const rising = value > now;
      const size = await approach(arrows, 1);
      if (size === 0 && now !== value) return slide(tab, node, value, sending);
      if (!(size > 0) || rising !== value > now) return;
      if (Math.abs(value - now) > NEAR_STEPS * size) await approach(["pagedown", "pageup"], MOST_STEPS);
      await approach(arrows, MOST_STEPS);
    }
    return { document, moved, send };
  });
}

export async function setNumber(tab: Tab, node: UiNode, value: number, call: Call): Promise<Delivery> {
  const isRating = node.role === "slider" && (await tab.wait(tab.documentOf(node.key).ask("isRating", node.key), call));
  return isRating ? rate(tab, node, value) : step(tab, node, value);
}
