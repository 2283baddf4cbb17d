/** How each kind of window differs for the engine. A driver chooses among these by the `kind` that it reports. */
import type { App, Window } from "../drivers/driver.ts";
import { instanceOf } from "./apps/registry.ts";

export interface Nature {
  /** Its driver traces an input's effects, so it need not be listened to between calls. */
  traced?: true;
  /** Input to it shows in no other window of its app, and need not wait for theirs. */
  alone?: true;
  /** Its controls are each site's own making: a list may lie outside its dialog, and a field may hide its value. */
  custom?: true;
  /** Every read takes all of it, slowly, so a second look finds no more. */
  readWhole?: true;
  /** It may have no tree at all, as while a video plays, and still take input. */
  mayBeBlind?: true;
  /** An empty field may report its placeholder as its value. */
  placeholderAsValue?: true;
}

const NATURES: Record<Window["kind"], Nature> = {
  window: {},
  dialog: {},
  popup: {},
  tab: { traced: true, alone: true, custom: true },
  screen: { readWhole: true, mayBeBlind: true, placeholderAsValue: true },
};

export function natureOf({ kind }: Window): Nature {
  return NATURES[kind];
}

/** Names the windows that take input one action at a time, and whose changes belong together. */
export function queueOf(app: App, window?: Window): string {
  return `${instanceOf(app)} ${window && natureOf(window).alone ? window.id : ""}`;
}
