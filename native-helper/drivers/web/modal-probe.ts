/** A dialog of the browser's own keeps all input from its tab, which is the only sign of it that the protocol gives. */
import { setTimeout as delay } from "node:timers/promises";
import type { Session } from "./cdp.ts";
import type { PageDocument } from "./document.ts";

/** A page that is too busy to answer by then tells nothing. */
const PROBE_MS = 500;

async function probe(session: Session, document: PageDocument): Promise<boolean> {
  if (!(await document.ask("expectProbe"))) return false;
  await session.send("Input.dispatchKeyEvent", { type: "keyUp", key: "Unidentified" });
  return document.ask("missedProbe");
}

/** Releases a key that no keyboard has, and asks whether that arrived. */
export function isBehindDialog(session: Session, document: PageDocument): Promise<boolean> {
  return Promise.race([probe(session, document).catch(() => false), delay(PROBE_MS, false, { ref: false })]);
}
