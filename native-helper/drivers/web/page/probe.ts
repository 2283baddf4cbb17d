/** Listens for the key by which the helper learns whether input reaches this document, and keeps it from the page. */
import { focusedElement } from "./dom.ts";

const LISTEN_MS = 2000;

let heard = false;

function hear(event: KeyboardEvent): void {
  heard = true;
  if (event.key === "Unidentified") event.stopImmediatePropagation();
}

function getsKeys(): boolean {
  return document.hasFocus() && !focusedElement()?.matches("iframe, frame, embed, object, :disabled");
}

/** False if a key would go elsewhere anyway. */
export function expectProbe(): boolean {
  heard = false;
  addEventListener("keyup", hear, { capture: true, signal: AbortSignal.timeout(LISTEN_MS) });
  return getsKeys();
}

export function missedProbe(): boolean {
  removeEventListener("keyup", hear, { capture: true });
  return !heard && getsKeys();
}
