/** One input on its way to a route, and the routes that go through accessibility. */

import { Problem } from "../../../../src/protocol/errors.ts";
import type { Call } from "../../../call.ts";
import type { Delivery, Window } from "../../driver.ts";
import type { Measurement } from "../../measurements.ts";
import type { Address, Probe } from "../ax/service.ts";
import { hasNumber } from "../ax/windows.ts";
import type { Connection } from "../connection.ts";
import type { Mac } from "../mac.ts";
import { K } from "../native/constants.ts";
import { needsForeground } from "../problems.ts";
import { type Toolkit, toolkitAt } from "../toolkits.ts";

export interface Job {
  mac: Mac;
  connection: Connection;
  thread: Connection["thread"];
  window: Window;
  foreground: boolean;
}

const FOCUS_POLLS = 8;
const FOCUS_POLL_MS = 40;

export function toolkitFor(job: Job, element?: Probe): Toolkit {
  return toolkitAt(job.connection.toolkit, element);
}

/** A menu has no window number, unlike a toolkit's own pop-up windows. */
export function isMenu({ kind, id }: Pick<Window, "kind" | "id">): boolean {
  return kind === "popup" && !hasNumber(id);
}

/**
 * Sends accessibility messages once. What the app answers is only noted: it reports success for what it ignored, and
 * a timeout or an error for what it did.
 */
export function accessible(
  job: Job,
  route: string,
  element: Probe | undefined,
  send: (call: Call) => Promise<number>,
): Delivery {
  let status = 0;
  return {
    route,
    presses: "target",
    latency: toolkitFor(job, element).latency,
    async send(call) {
      call.markSent();
      status = await send(call);
    },
    async measure() {
      if (status === 0) return [];
      return [
        status === K.kAXErrorCannotComplete
          ? { of: "app-busy" }
          : { of: "app-error", detail: `accessibility error ${status}` },
      ];
    },
  };
}

export function perform(job: Job, element: Probe, action: string): Delivery {
  return accessible(job, "accessibility action", element, (call) =>
    job.thread.ask(call, "perform", element.key, action),
  );
}

export function write(job: Job, element: Probe, name: string, value: number | boolean): Delivery {
  return accessible(job, "accessibility write", element, (call) =>
    job.thread.ask(call, "set", element.key, name, value),
  );
}

export function withMeasure(delivery: Delivery, more: (call: Call) => Promise<Measurement[]>): Delivery {
  return { ...delivery, measure: async (call) => [...((await delivery.measure?.(call)) ?? []), ...(await more(call))] };
}

/** Waits a moment for something that the app does not announce. */
export async function soon(holds: () => boolean | Promise<boolean>, call: Call, polls = FOCUS_POLLS): Promise<boolean> {
  for (let poll = 0; poll < polls; poll++) {
    if (await holds()) return true;
    await call.sleep(FOCUS_POLL_MS);
  }
  return false;
}

/** Makes this the window that the app's commands go to, without bringing the app forward. */
export async function makeMain({ thread, window }: Job, call: Call): Promise<boolean> {
  const address = { window: window.id };
  if (isMenu(window) || (await thread.ask(call, "flag", address, "AXMain")) !== false) return false;
  await thread.ask(call, "set", address, "AXMain", true);
  return true;
}

/** Has keys go to the element, or else to the window, or refuses. Resolves to whether focus had to move. */
export async function focus(job: Job, element: Probe | undefined, call: Call): Promise<boolean> {
  const { thread, window } = job;
  const address: Address = element?.key ?? { window: window.id };
  // An open menu takes every key, and an app with no window has nothing to focus.
  if (!element && (isMenu(window) || (await thread.ask(call, "probe", address)).role !== "AXWindow")) return false;
  call.step("moving focus");
  if (await thread.ask(call, "hasFocus", address)) return false;
  await makeMain(job, call);
  if (element) await thread.ask(call, "set", element.key, "AXFocused", true);
  if (await soon(() => thread.ask(call, "hasFocus", address), call)) return true;
  const why = `the ${element ? "element" : "window"} did not take focus, so keys would go elsewhere`;
  throw job.foreground ? new Problem("unsupported", why, { next: "Click it first." }) : needsForeground(why);
}
