import { setTimeout as delay } from "node:timers/promises";
import type { Call } from "../../../call.ts";
import { interruption } from "../../common/interruption.ts";
import type { Delivery } from "../../driver.ts";
import { FIELDS } from "../ax/nodes.ts";
import type { Probe } from "../ax/service.ts";
import { MAY_BE_DROPPED } from "../problems.ts";
import type { Toolkit } from "../toolkits.ts";
import type { Destination, Events } from "./events.ts";
import { assertInFront, inForeground } from "./foreground.ts";
import { focus, isMenu, type Job } from "./job.ts";
import { MODIFIER_KEYS, type Stroke } from "./layout.ts";

/** Apps drop or reorder events that follow each other more closely. */
const KEY_GAP_MS = 4;

/** Holds modifier keys as a person would while `work` runs. They come up again however it ends. */
export async function holding(
  events: Events,
  to: Destination,
  flags: number,
  work: () => Promise<void>,
): Promise<void> {
  const keys = MODIFIER_KEYS.filter(({ flag }) => flags & flag);
  let down = 0;
  try {
    for (const { code, flag } of keys) {
      down |= flag;
      events.key(to, code, true, down);
    }
    await work();
  } finally {
    for (const { code, flag } of keys.reverse()) {
      down &= ~flag;
      events.key(to, code, false, down);
    }
  }
}

/** A one-line field selects all of its text as it takes the focus, so the first key would wipe it. */
export async function keepText({ thread }: Job, { key, role, length }: Probe, call: Call): Promise<void> {
  if (FIELDS.has(role) && role !== "AXTextArea" && length > 0)
    await thread.ask(call, "set", key, "AXSelectedTextRange", { range: [length, 0] });
}

/** Keystrokes for an element, or for whatever has focus in the window. `aim` runs once focus is there. */
export function keystrokes(
  job: Job,
  element: Probe | undefined,
  toolkit: Toolkit,
  strokes: Stroke[],
  aim?: (call: Call) => Promise<unknown>,
): Delivery {
  const { events } = job.mac;

  // An open menu is closed by activating its app, so it is always posted to.
  const posted = isMenu(job.window) || (toolkit.postedKeys && !job.foreground);
  const to: Destination = posted ? { pid: job.connection.pid } : "real";
  let focusedAt = Number.POSITIVE_INFINITY;
  const delivery: Delivery = {
    route: posted ? "keys posted to the app" : "real keyboard",
    presses: "target",
    latency: toolkit.latency,
    caveat: posted && !isMenu(job.window) ? MAY_BE_DROPPED : undefined,
    async ready(call) {
      const moved = await focus(job, element, call);
      focusedAt = performance.now();
      if (aim) await aim(call);
      else if (moved && element) await keepText(job, element, call);
      return moved;
    },
    async send(call) {
      for (const [sent, { code, flags, text }] of strokes.entries()) {
        if (!posted) await assertInFront(job, call);
        // A click in the app may have moved the focus, and keys follow the focus even when they are posted.
        if (events.lastUserClick() > focusedAt && job.mac.workspace.frontmost() === job.connection.pid)
          throw interruption(sent, strokes.length);
        call.markSent();
        await holding(events, to, text ? 0 : flags, async () => {
          events.key(to, code, true, flags, text);
          await delay(KEY_GAP_MS);
          events.key(to, code, false, flags, text);
        });
      }
    },
  };
  return posted
    ? delivery
    : inForeground(job, `${toolkit.name} takes no keys while in the background`, delivery, "keys");
}
