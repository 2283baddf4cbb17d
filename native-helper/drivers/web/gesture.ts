/** What every input into a page has in common: aiming, following, dispatching and cleaning up. */
import { Problem } from "../../../src/protocol/errors.ts";
import type { Point, UiNode } from "../../../src/protocol/node.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Call } from "../../call.ts";
import type { Aim, Delivery } from "../driver.ts";
import type { PageDocument } from "./document.ts";
import type { Aimed } from "./page/aim.ts";
import { Blocked, type Tab } from "./tab.ts";
import { type Following, TabTrace } from "./trace.ts";

/** A point that has passed the hit test in its own document and in each one around it. */
export interface Spot {
  document: PageDocument;
  /** For that document's session, whose frame at the root has coordinates of its own. */
  point: Point;
  /** For the tab's session. */
  inTab: Point;
  scrolled: boolean;
  /** The control that a press there goes to, if that is not the target itself. */
  control?: UiNode;
}

/** The trace of an input whose handler is waiting for a dialog's answer. */
const interrupted = new WeakMap<Tab, TabTrace>();

export function pointOf({ point, cover }: Aimed): Point {
  if (point) return point;
  if (!cover) {
    throw new Problem("covered", "no part of the target can be brought into view", {
      next: "It may be collapsed or lie outside the page. Open what holds it first.",
    });
  }
  throw new Problem(
    "covered",
    `the target is covered by ${cover.role}${cover.name ? ` ${quote(cover.name, 80)}` : ""}`,
    {
      next: "Close or move what covers it first.",
    },
  );
}

/** Carries a point out through the frames around its document. */
export async function spotAt(document: PageDocument, aimed: Aimed): Promise<Spot> {
  const start = pointOf(aimed);
  const spot = { document, point: start, inTab: start, scrolled: aimed.scrolled ?? false, control: aimed.control };
  for (let owner = document.owner; owner; owner = owner.document.owner) {
    const through = await owner.document.ask("aimThroughFrame", owner.key, spot.inTab);
    // The cover belongs to a page around the frame, whose origin the gate has admitted on the way in.
    spot.inTab = pointOf(through);
    spot.scrolled ||= through.scrolled ?? false;
    if (owner.document.session === document.session) spot.point = spot.inTab;
  }
  return spot;
}

export async function findSpot(tab: Tab, { node, point }: Aim): Promise<Spot> {
  if (!point) {
    const document = tab.documentOf(node?.key ?? "");
    return spotAt(document, await document.ask("aim", node?.key ?? ""));
  }
  let document = await tab.document();
  let aimed = await document.ask("aimAtPoint", point);
  while (aimed.frame && aimed.point) {
    document = await tab.documentIn(document, aimed.frame);
    aimed = await document.ask("aimAtPoint", aimed.point);
  }
  if (aimed.point) return spotAt(document, aimed);
  throw new Problem("bad-arguments", `the point ${point.x},${point.y} is outside the page`, {
    next: "Take a new screenshot.",
  });
}

export interface Gesture {
  route?: string;
  /** The target, if the input has just one. */
  node?: UiNode;
  following: Following;
}

/** An input that is ready to go. */
export interface AimedInput {
  document: PageDocument;
  /** Getting ready may have changed the view. */
  moved: boolean;
  /** The control other than the target that it will press. */
  control?: UiNode;
  /** Brings the pointer to where the input will go. */
  approach?(): Promise<unknown>;
  send(call: Call, trace: TabTrace): Promise<unknown>;
}

/** Sends a piece of input, and waits until the page has taken it or has stopped at a dialog. */
export async function dispatch(tab: Tab, call: Call, send: () => Promise<unknown>): Promise<void> {
  call.markSent();
  try {
    await tab.wait(send(), call);
  } catch (error) {
    // Input that closes its own tab or frame is never acknowledged.
    if (!(error instanceof Problem && error.code === "no-window")) throw error;
  }
}

/** Ends a trace, or keeps it for the answer if its handler has stopped at a dialog. */
export function releaseTrace(tab: Tab, trace: TabTrace): void {
  interrupted.delete(tab);
  if (!tab.dialog) {
    trace.stop();
    return;
  }
  interrupted.set(tab, trace);
  const answeredByUser = (): void => {
    if (tab.dialog && !tab.session.closed) return;
    tab.off("change", answeredByUser);
    if (interrupted.get(tab) === trace) releaseTrace(tab, trace);
  };
  tab.on("change", answeredByUser);
}

export function takeInterrupted(tab: Tab): TabTrace | undefined {
  const trace = interrupted.get(tab);
  interrupted.delete(tab);
  return trace;
}

export function deliver(
  tab: Tab,
  { route = "browser input", node, following }: Gesture,
  plan: () => Promise<AimedInput>,
): Delivery {
  const trace = new TabTrace(tab, node?.key);
  let planned: AimedInput;
  let started = false;
  const delivery: Delivery = {
    route,
    presses: "target",
    latency: 0,
    trace,
    async ready(call) {
      call.step("aiming at the target");
      const document = tab.findDocument((node ?? tab.lastRead?.root)?.key ?? "");
      // The trace is started on the heels of the hit test, to save a round trip. If the view moved, it starts over.
      const early = document && !document.owner;
      [, planned] = await tab.wait(
        Promise.all([tab.wake(), plan(), early && trace.start(document, following, call)]),
        call,
      );
      started = !!early && !planned.moved && planned.document === document;
      if (!started) trace.stop();
      delivery.presses = planned.control ?? "target";
      return planned.moved;
    },
    async approach(call) {
      await tab.wait(planned.approach?.() ?? Promise.resolve(), call);
    },
    async send(call) {
      if (!started) await trace.start(planned.document, following, call);
      call.step("waiting for the page to take the input");
      try {
        await planned.send(call, trace);
      } catch (error) {
        if (!(error instanceof Blocked && call.sent)) throw error;
      }
    },
    release: async () => releaseTrace(tab, trace),
  };
  return delivery;
}
