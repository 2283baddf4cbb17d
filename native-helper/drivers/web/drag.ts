/** Drags, whether the page follows the pointer itself or leaves that to the browser. */
import type { Protocol } from "devtools-protocol";
import type { Point } from "../../../src/protocol/node.ts";
import type { Call } from "../../call.ts";
import { between } from "../common/drag.ts";
import type { Aim, Delivery, Input } from "../driver.ts";
import { deliver, dispatch, findSpot, type Spot } from "./gesture.ts";
import { type MouseEvent, mouse, PRESS, whileButtonDown } from "./pointer.ts";
import type { Tab } from "./tab.ts";

const DRAG = ["pointermove", "mousemove", "dragstart", "dragenter", "dragover", "drop", "dragend"];
const DRAG_STEP_MS = 16;
/** Pages spend the first pixels on telling a drag from a click, and some leave the thing behind by as much. */
const PICK_UP_PX = 12;
const PAST_PX = 1.5;
const FEWEST_MOVES = 3;

/** Where the first short move ends: on the way to the goal, if its place is known yet. */
function pickUp(from: Point, goal: Point = { x: from.x + 100, y: from.y + 100 }): Point {
  const part = Math.min(0.5, PICK_UP_PX / Math.hypot(goal.x - from.x, goal.y - from.y));
  return between(from, goal, part);
}

/** A list moves an item past another only once the pointer has crossed the other's middle. */
function justPast(from: Point, goal: Point): Point {
  const distance = Math.hypot(goal.x - from.x, goal.y - from.y);
  return distance === 0 ? goal : between(from, goal, 1 + PAST_PX / distance);
}

/** Resolves to whether the page was scrolled. A point would come to mean another place, so with one it never is. */
async function scrollClearOfEdges(tab: Tab, aims: Aim[]): Promise<boolean> {
  const keys = aims.flatMap(({ node, point }) => (node && !point ? node.key : []));
  const [document, another] = new Set(keys.map((key) => tab.documentOf(key)));
  return document && !another && keys.length === aims.length ? document.ask("scrollClearOfEdges", keys) : false;
}

export function drag(tab: Tab, { from, via = [], to, duration }: Extract<Input, { kind: "drag" }>): Delivery {
  return deliver(tab, { node: from.node, following: { events: [...PRESS, ...DRAG], drags: true } }, async () => {
    // The goals are tried first, so that a drag with nowhere to go is refused before the button goes down.
    const aims = [...via, to];
    const cleared = await scrollClearOfEdges(tab, [from, ...aims]);
    const goals: Spot[] = [];
    for (const aim of aims) goals.push(await findSpot(tab, aim));
    const start = await findSpot(tab, from);
    // Scrolling to one place moves those that were found before it.
    const shifted = [...goals.slice(1), start].some(({ scrolled }) => scrolled);
    const { session } = tab;
    let here = start.inTab;
    let data: Protocol.Input.DragData | undefined;
    const carry = (
      type: "dragEnter" | "dragOver" | "drop" | "dragCancel",
      carried: Protocol.Input.DragData,
    ): Promise<void> => session.send("Input.dispatchDragEvent", { type, ...here, data: carried });

    function moveTo(point: Point): Promise<void> {
      here = point;
      return data
        ? carry("dragOver", data)
        : mouse(session, here, { type: "mouseMoved", button: "left", buttons: 1, force: 0.5 });
    }

    /** The browser holds the last move of each step until its next frame. It does not pace a native drag. */
    async function glide(end: Point, steps: number, call: Call): Promise<void> {
      const begin = here;
      const moves = Math.ceil(FEWEST_MOVES / steps);
      for (let step = 0; step < steps; step++) {
        const points = Array.from({ length: moves }, (_, move) =>
          between(begin, end, (step + (move + 1) / moves) / steps),
        );
        const paced = data !== undefined || steps > 1;
        await Promise.all([
          dispatch(tab, call, () => Promise.all(points.map(moveTo))),
          paced && call.sleep(DRAG_STEP_MS),
        ]);
        if (!paced || step === steps - 1) await catchUp(call);
      }
    }

    /** A drag may well take away the frame that it began in. */
    const catchUp = (call: Call): Promise<void> =>
      tab.wait(
        start.document.ask("catchUp").catch(() => {}),
        call,
      );

    async function send(call: Call): Promise<void> {
      // Left to itself, a native drag would follow the user's real pointer.
      const stop = session.on("Input.dragIntercepted", (event) => {
        data = event.data;
        session.post("Input.dispatchDragEvent", { type: "dragEnter", ...here, data });
      });
      let arrived = false;
      const move = async (): Promise<void> => {
        session.post("Input.setInterceptDrags", { enabled: true });
        const press: MouseEvent = { type: "mousePressed", button: "left", buttons: 1, clickCount: 1, force: 0.5 };
        await dispatch(tab, call, () =>
          Promise.all([mouse(session, here, { type: "mouseMoved" }), mouse(session, here, press)]),
        );
        await glide(pickUp(here, shifted ? undefined : goals[0]?.inTab), 1, call);
        for (const [index, aim] of aims.entries()) {
          const { inTab } = shifted ? await tab.wait(findSpot(tab, aim), call) : (goals[index] as Spot);
          const end = aim === to && !aim.point ? justPast(here, inTab) : inTab;
          await glide(end, Math.max(1, Math.round(duration / aims.length / DRAG_STEP_MS)), call);
        }
        // A native drop is taken only where the page has agreed to it in a move before.
        if (data) await Promise.all([dispatch(tab, call, () => moveTo(here)), call.sleep(DRAG_STEP_MS)]);
        arrived = true;
      };
      const letGo = (): Promise<void> =>
        data
          ? carry(arrived ? "drop" : "dragCancel", data)
          : mouse(session, here, { type: "mouseReleased", button: "left", clickCount: 1 });
      await whileButtonDown(move(), letGo, tab, call).finally(() => {
        stop();
        session.post("Input.setInterceptDrags", { enabled: false });
      });
    }
    const approach = (): Promise<void> => mouse(session, start.inTab, { type: "mouseMoved" });
    const moved = cleared || [start, ...goals].some(({ scrolled }) => scrolled);
    return { document: start.document, approach, moved, control: start.control, send };
  });
}
