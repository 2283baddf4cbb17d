/** Input that travels over the accessibility bus. */

import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../../../../src/protocol/errors.ts";
import type { Call } from "../../../call.ts";
import type { Delivery } from "../../driver.ts";
import type { Measurement } from "../../measurements.ts";
import { type Element, PREFIX, PROPERTIES } from "../atspi/element.ts";
import type { Toolkit } from "../atspi/link.ts";
import { dialogsClosed } from "./nested-loop.ts";

export interface Message {
  to: Element;
  iface: string;
  member: string;
  signature?: string;
  body: unknown[];
}

/** GTK 4 and Qt show a button pressed for this long before they act, and drop any press that comes meanwhile. */
const PRESS_MS: Record<Toolkit, number> = { atk: 0, gtk4: 260, qt: 110, web: 0 };
/** A reply that takes longer is held up by a handler, perhaps for as long as a dialog is open. */
const REPLY_MS = 50;

export function message(to: Element, method: string, signature?: string, ...body: unknown[]): Message {
  const [iface, member = ""] = method.split(".");
  return { to, iface: PREFIX + iface, member, signature, body };
}

export function setNumber(to: Element, value: number): Message {
  return {
    to,
    iface: PROPERTIES,
    member: "Set",
    signature: "ssv",
    body: [`${PREFIX}Value`, "CurrentValue", ["d", value]],
  };
}

/** The first of these actions that the element has. Actions are chosen by name, never by position. */
export async function action(element: Element, ...names: string[]): Promise<Message | undefined> {
  const actions = await element.readActions();
  const index = names.map((name) => actions.indexOf(name)).find((at) => at >= 0);
  return index === undefined ? undefined : message(element, "Action.DoAction", "i", index);
}

/** Sends messages in order on one connection. Resolves to a function that tells what the app has refused so far. */
export async function post(
  messages: Message[],
  call: Call,
  before: () => void,
  taken?: () => void,
): Promise<() => string[]> {
  const refusals: string[] = [];
  const to = messages[0]?.to;
  if (!to) return () => refusals;
  const { bus, done } = await call.race(to.link.inputLine(to));
  const replies: Promise<unknown>[] = [];
  try {
    for (const { to, iface, member, signature, body } of messages) {
      before();
      replies.push(
        bus.call(to, iface, member, signature, body).catch((error) => bus.open && refusals.push(messageOf(error))),
      );
    }
  } finally {
    // The connection stays until the app has answered: a stopped app has yet to read it.
    const pressed = messages.some(({ member }) => member === "DoAction");
    void replies[0]?.then(taken);
    void Promise.all(replies)
      .then(() => (pressed ? dialogsClosed(to.link) : undefined))
      .then(done, done);
  }
  await call.race(Promise.race([Promise.all(replies), delay(REPLY_MS, undefined, { ref: false })]));
  return () => refusals;
}

export function byBus(route: string, ...messages: Message[]): Delivery {
  const pressed = messages.find(({ member }) => member === "DoAction")?.to;
  const wait = pressed ? PRESS_MS[pressed.link.toolkit] : 0;
  let refusals = (): string[] => [];
  let takenAt: number | undefined;
  let handledAt: number | undefined;
  return {
    route,
    presses: "target",
    latency: wait + (messages[0]?.to.link.toolkit === "web" ? 150 : 30),
    pressDelay: wait,
    async ready(call: Call): Promise<boolean> {
      const busy = (pressed?.busyUntil ?? 0) - performance.now();
      if (busy > 0) await call.sleep(busy);
      return busy > 0;
    },
    async send(call: Call): Promise<void> {
      call.step("sending the input");
      refusals = await post(
        messages,
        call,
        () => call.markSent(),
        () => {
          takenAt = performance.now();
        },
      );
      if (pressed) pressed.busyUntil = performance.now() + wait;
      // The app answers a press before it runs the handler, and this question only afterwards.
      void pressed?.link.root.ask("Accessible.GetRole").then(
        () => (handledAt = performance.now()),
        () => {},
      );
    },
    takenAt: () => takenAt,
    handledAt: () => handledAt,
    async measure(): Promise<Measurement[]> {
      return refusals().map((detail) => ({ of: "app-error", detail }));
    },
  };
}

/** Adds what is always true of a route to what it measures. */
export function noting(delivery: Delivery, note: Measurement): Delivery {
  return { ...delivery, measure: async (call) => [...((await delivery.measure?.(call)) ?? []), note] };
}
