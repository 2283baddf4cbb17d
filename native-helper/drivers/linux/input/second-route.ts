/**
 * Some controls answer an accessibility action and do nothing. Input is never sent again within a call, but when a later
 * call with `foreground` asks the same of the same element, it goes by the real pointer or keys.
 */
import type { Call } from "../../../call.ts";
import type { Delivery, Input } from "../../driver.ts";
import type { Element } from "../atspi/element.ts";
import type { Audience } from "./nudge.ts";

/** For each element, the kinds of input after which its app announced nothing. One call may send several, as text and Enter. */
const ignored = new WeakMap<Element, Set<Input["kind"]>>();

export function wasIgnored(element: Element | undefined, { kind }: Input): boolean {
  return element !== undefined && ignored.get(element)?.has(kind) === true;
}

export function notingSilence(delivery: Delivery, element: Element, { kind }: Input, audience: Audience): Delivery {
  let sent: number | undefined;
  return {
    ...delivery,
    send(call: Call): Promise<void> {
      sent = performance.now();
      return delivery.send(call);
    },
    async release(call: Call): Promise<void> {
      if (sent !== undefined && audience.heard < sent) ignored.set(element, new Set(ignored.get(element)).add(kind));
      else if (sent !== undefined) ignored.get(element)?.delete(kind);
      await delivery.release?.(call);
    },
  };
}
