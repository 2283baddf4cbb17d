import { Problem } from "../../../../src/protocol/errors.ts";
import { centre, type UiNode } from "../../../../src/protocol/node.ts";
import { onDesktop, relativeTo } from "../../../../src/protocol/rect.ts";
import type { Call } from "../../../call.ts";
import type { Delivery, Input } from "../../driver.ts";
import { accessible, type Job, withMeasure } from "./job.ts";
import { moveTo, pointing } from "./pointer.ts";
import { isInView, positionAfter, revealing } from "./reveal.ts";

/** A page is a little less than the view, so that a line stays in sight. */
const PAGE = 0.9;
const WHEEL_STEPS = 5;
const WHEEL_GAP_MS = 10;

export async function scroll(
  job: Job,
  { at, direction, pages }: Extract<Input, { kind: "scroll" }>,
  call: Call,
): Promise<Delivery> {
  const { thread, window, mac } = job;
  const vertical = direction === "up" || direction === "down";
  const bounds = window.bounds ?? { x: 0, y: 0, width: 0, height: 0 };
  const key = at?.node?.key ?? (at?.point && (await thread.ask(call, "keyAt", onDesktop(bounds, at.point))));
  const { frame = bounds, bar } = (await thread.ask(call, "scroller", window.id, key, vertical)) ?? {};
  const distance =
    (vertical ? frame.height : frame.width) * PAGE * pages * (direction === "down" || direction === "right" ? 1 : -1);
  const element = key ? await thread.ask(call, "probe", key) : undefined;
  // Web content scrolls in boxes that have no scroll area, so there the wheel is truer where it is allowed.
  if (bar && !(element?.web && job.foreground)) {
    const delivery = accessible(job, "scroll bar", element, (own) =>
      thread.ask(own, "set", bar.key, "AXValue", positionAfter(bar, distance)),
    );
    return withMeasure(delivery, async (own) => {
      const { number = bar.position } = await thread.ask(own, "probe", bar.key);
      return [{ of: "scroll-bar", before: bar.position, after: number }];
    });
  }
  const spot = element && isInView(element) && element.visible ? element.visible : frame;
  return pointing(job, {
    aims: [{ point: at?.point ?? relativeTo(bounds, centre(spot)) }],
    element,
    exact: false,
    async send(to, [point = bounds], own) {
      own.markSent();
      moveTo(job, to, point);
      for (let step = 0; step < WHEEL_STEPS; step++) {
        await own.sleep(WHEEL_GAP_MS);
        own.markSent();
        mac.events.wheel(
          to,
          point,
          vertical ? { x: 0, y: distance / WHEEL_STEPS } : { x: distance / WHEEL_STEPS, y: 0 },
        );
      }
    },
  });
}

export async function reveal(job: Job, node: UiNode, call: Call): Promise<Delivery> {
  const element = await job.thread.ask(call, "probe", node.key);
  const send = await revealing(job, element, call);
  if (!send)
    throw new Problem("unsupported", "the app offers no way to scroll to this element", {
      next: "Scroll with a direction.",
    });
  return accessible(job, "accessibility action", element, send);
}
