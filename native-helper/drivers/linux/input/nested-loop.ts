/**
 * A GTK 3 handler that runs a dialog stays inside the press that called it. If anything more arrives on that press's
 * connection, the next key that the app gets, the user's too, freezes it for good. So the connection is left silent.
 */
import { setTimeout as delay } from "node:timers/promises";
import type { Element } from "../atspi/element.ts";
import type { Link } from "../atspi/link.ts";
import { has } from "../atspi/roles.ts";

const LOOK_MS = 1000;
/** Dialogs that an earlier press has opened. */
const awaited = new WeakSet<Element>();

async function isRunning(window: Element): Promise<boolean> {
  const states = await window.states();
  return has(states, "modal") && has(states, "visible");
}

/** Resolves once any modal dialog that the last press opened has closed. */
export async function dialogsClosed({ root, toolkit }: Link): Promise<void> {
  if (toolkit !== "atk") return;
  const closing = (await root.readChildren()).map(async (window) => {
    if (!(await isRunning(window)) || awaited.has(window)) return;
    awaited.add(window);
    do await delay(LOOK_MS, undefined, { ref: false });
    while (await isRunning(window));
    awaited.delete(window);
  });
  await Promise.all(closing);
}
