/** Routes that point: posted to one window where the toolkit takes that, and otherwise the real pointer. */
import { setTimeout as delay } from "node:timers/promises";
import { Problem } from "../../../../src/protocol/errors.ts";
import { centre, contains, type Point } from "../../../../src/protocol/node.ts";
import { hasArea, onDesktop } from "../../../../src/protocol/rect.ts";
import { quote } from "../../../../src/protocol/text.ts";
import type { Call } from "../../../call.ts";
import { pathThrough } from "../../common/drag.ts";
import type { Aim, Delivery, Input } from "../../driver.ts";
import type { Probe } from "../ax/service.ts";
import { K } from "../native/constants.ts";
import { MAY_BE_DROPPED } from "../problems.ts";
import type { ScreenWindow } from "../screen.ts";
import type { Destination } from "./events.ts";
import { inForeground } from "./foreground.ts";
import { type Job, soon, toolkitFor } from "./job.ts";
import { flagsOf } from "./layout.ts";
import { bringIntoView } from "./reveal.ts";
import { holding } from "./strokes.ts";

const BUTTONS = {
  left: { button: K.kCGMouseButtonLeft, down: K.kCGEventLeftMouseDown, up: K.kCGEventLeftMouseUp },
  right: { button: K.kCGMouseButtonRight, down: K.kCGEventRightMouseDown, up: K.kCGEventRightMouseUp },
  middle: { button: K.kCGMouseButtonCenter, down: K.kCGEventOtherMouseDown, up: K.kCGEventOtherMouseUp },
};
const BUTTON_GAP_MS = 15;
/** A control's tracking loop can miss a release that comes sooner than 28 ms after the press. */
const BUTTON_HOLD_MS = 30;
/** Views of an app's own making. Unlike AppKit's controls, by default they take no click while their window is inactive. */
const CUSTOM_VIEWS = new Set(["AXGroup", "AXImage", "AXLayoutArea", "AXScrollArea", "AXUnknown", "AXWindow"]);
const FRAME_MS = 16;
/** A drag is only recognised after a rest with the button down, and only dropped after a rest over the target. */
const DRAG_REST_MS = 80;
/** How long macOS takes to show a tooltip. */
const TOOLTIP_MS = 1_500;

/** File panels and the Dock's menus. */
const DRAWS_FOR_OTHERS = /^com\.apple\.(appkit\.xpc\.openAndSavePanelService|dock\.helper)$/;

interface Gesture {
  aims: Aim[];
  element?: Probe;
  /** Why only the real pointer will do, if so. */
  real?: string;
  /** Whether something of the app's own that lies over the element is a reason to refuse. */
  exact: boolean;
  send(to: Destination, points: Point[], call: Call): Promise<void>;
}

async function locate(job: Job, { node, point }: Aim, origin: Point, exact: boolean, call: Call): Promise<Point> {
  if (point) return onDesktop(origin, point);
  const key = node?.key ?? "";
  const { visible } = await job.thread.ask(call, "probe", key);
  if (!hasArea(visible)) throw new Problem("covered", "the element is out of view", { next: "Scroll to it first." });
  const cover = exact ? await job.thread.ask(call, "cover", key, centre(visible)) : undefined;
  if (cover) throw new Problem("covered", `${quote(cover)} lies over the element`, { next: "Close or move it first." });
  return centre(visible);
}

async function assertOnTop({ mac, connection, thread, window }: Job, point: Point, call: Call): Promise<void> {
  const top = (): ScreenWindow | undefined => mac.screen.solidWindows().find(({ bounds }) => contains(bounds, point));
  // The menu bar and the status items are drawn by the system, whichever app they belong to.
  const inMenuBar = mac.screen
    .displays()
    .some(({ bounds }) => contains(bounds, point) && window.bounds?.y === bounds.y && window.bounds.height < 50);
  const isOwn = (pid = 0): boolean =>
    pid === connection.pid || DRAWS_FOR_OTHERS.test(mac.workspace.withPid(pid)?.id ?? "");
  const isReached = async (): Promise<boolean> => {
    const { pid, layer = 0 } = top() ?? {};
    // Utilities float clear windows that let clicks through, and the window server lists those like any other.
    return isOwn(pid) || (layer > 0 && thread.ask(call, "isTopmostAt", point));
  };
  if (inMenuBar || (await soon(isReached, call))) return;
  throw new Problem(
    "covered",
    top() ? "a window of another app lies over that point" : "that point is on no window that shows",
    { next: "Move the window first." },
  );
}

export function pointing(job: Job, { aims, element, real, exact, send }: Gesture): Delivery {
  const { window, thread, mac, connection } = job;
  const toolkit = toolkitFor(job, element);
  const number = Number(window.id);
  // Menus follow the real pointer, and have no window number here.
  const addressable = Number.isInteger(number) && !window.minimized && mac.events.canAimAtWindows;
  const why =
    real ??
    (!toolkit.postedPointer
      ? `${toolkit.name} takes no pointer input while in the background`
      : addressable
        ? undefined
        : "this window takes only the real pointer");
  const posted = !why && !job.foreground;
  let to: Destination = "real";
  const points: Point[] = [];
  const delivery: Delivery = {
    route: posted ? "pointer events posted to the app" : "real pointer",
    presses: "point",
    latency: toolkit.latency,
    caveat: posted ? MAY_BE_DROPPED : undefined,
    async ready(call) {
      const [first] = aims;
      const scrolled = first?.node && !first.point ? await bringIntoView(job, first.node.key, call) : false;
      const origin = (await thread.ask(call, "probe", { window: window.id })).frame ?? { x: 0, y: 0 };
      for (const aim of aims) points.push(await locate(job, aim, origin, exact && aim === first, call));
      if (posted) to = { pid: connection.pid, window: { number, origin } };
      else for (const point of points) await assertOnTop(job, point, call);
      return scrolled;
    },
    send: (call) => send(to, points, call),
  };
  return posted ? delivery : inForeground(job, why ?? "", delivery, "pointer");
}

export function moveTo({ mac }: Job, to: Destination, point: Point): void {
  mac.events.mouse(to, { type: K.kCGEventMouseMoved, point, button: K.kCGMouseButtonLeft, clicks: 0, flags: 0 });
}

export function pointerClick(
  job: Job,
  input: Omit<Extract<Input, { kind: "click" }>, "kind">,
  element?: Probe,
): Delivery {
  const { events } = job.mac;
  const { button, down, up } = BUTTONS[input.button];
  const flags = flagsOf(input.modifiers);
  const custom = !element || (CUSTOM_VIEWS.has(element.role) && !element.row);
  const refusesFirst = custom && input.button === "left" && !job.window.active;
  return pointing(job, {
    aims: [input.at],
    element,
    real: refusesFirst ? "this view takes no click while its window is inactive" : undefined,
    exact: true,
    async send(to, [point = { x: 0, y: 0 }], call) {
      call.markSent();
      moveTo(job, to, point);
      await holding(events, to, flags, async () => {
        for (let clicks = 1; clicks <= input.count; clicks++) {
          await delay(BUTTON_GAP_MS);
          call.markSent();
          events.mouse(to, { type: down, point, button, clicks, flags });
          await call
            .sleep(Math.max(input.hold ?? 0, BUTTON_HOLD_MS))
            .finally(() => events.mouse(to, { type: up, point, button, clicks, flags }));
        }
      });
    },
  });
}

export function hover(job: Job, at: Aim): Delivery {
  const delivery = pointing(job, {
    aims: [at],
    real: "macOS tracks hovering by the real pointer",
    exact: true,
    async send(to, [point = { x: 0, y: 0 }], call) {
      call.markSent();
      moveTo(job, to, point);
    },
  });
  return { ...delivery, latency: TOOLTIP_MS };
}

export function drag(job: Job, { from, via = [], to: target, duration }: Extract<Input, { kind: "drag" }>): Delivery {
  return pointing(job, {
    aims: [from, ...via, target],
    real: "dragging needs the real pointer",
    exact: true,
    async send(to, points, call) {
      const [start, ...stops] = points as [Point, ...Point[]];
      let point = start;
      const post = (type: number): void =>
        job.mac.events.mouse(to, { type, point, button: K.kCGMouseButtonLeft, clicks: 1, flags: 0 });
      call.markSent();
      moveTo(job, to, start);
      post(K.kCGEventLeftMouseDown);
      try {
        await call.sleep(DRAG_REST_MS);
        const steps = Math.max(4, Math.round(duration / FRAME_MS));
        for (const next of pathThrough(start, stops, steps)) {
          call.markSent();
          point = next;
          post(K.kCGEventLeftMouseDragged);
          await call.sleep(FRAME_MS);
        }
        await call.sleep(DRAG_REST_MS);
      } finally {
        // A drag that is stopped goes back to where it began, so that nothing is dropped half way.
        if (call.signal.aborted) {
          point = start;
          post(K.kCGEventLeftMouseDragged);
        }
        post(K.kCGEventLeftMouseUp);
      }
    },
  });
}
