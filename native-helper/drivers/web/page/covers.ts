/** What lies over a target, and whether it is on its way out. */
import { isInside, lineage, squeeze } from "./dom.ts";
import { holderOf, keyOf } from "./keys.ts";
import { nameOf, textOf } from "./names.ts";
import { roleOf } from "./roles.ts";
import { startTimer } from "./timers.ts";

/** Longer than a step of a fade that a timer drives. */
const STEP_MS = 80;
const LONGEST_FADE_MS = 2000;

export interface Cover {
  /** Of the very element that a press would meet. */
  key: string;
  role: string;
  name: string;
}

/** A dialog's backdrop is often its sibling, and says nothing itself. */
function dialogOver(backdrop: Element, target: Node): Element | undefined {
  const { width, height } = backdrop.getBoundingClientRect();
  if (width * height < (innerWidth * innerHeight) / 2) return undefined;
  return [...document.querySelectorAll("dialog, [role=dialog], [role=alertdialog]")].findLast(
    (dialog) => dialog.checkVisibility({ visibilityProperty: true }) && !isInside(target, dialog),
  );
}

export function coverOf(hit: Element, target: Node): Cover {
  const landmark = lineage(hit).find((element) => /dialog|banner|navigation|alert|iframe/.test(roleOf(element)));
  const named = landmark ?? dialogOver(hit, target) ?? hit;
  const role = roleOf(named);
  const name =
    nameOf(named, role) || textOf(named) || named.getAttribute("id") || squeeze(named.getAttribute("class") ?? "");
  return { key: keyOf(hit), role: role === "generic" ? "an element" : role, name };
}

/** Waits while script is fading or sliding the cover, which no list of animations tells of. Says whether it was. */
export async function awaitLeaving({ key }: Cover): Promise<boolean> {
  const cover = holderOf(key) as Element;
  const look = (): string =>
    JSON.stringify([cover.getBoundingClientRect(), lineage(cover).map((each) => getComputedStyle(each).opacity)]);
  const deadline = performance.now() + LONGEST_FADE_MS;
  const first = look();
  for (let last = ""; last !== look() && performance.now() < deadline; ) {
    last = look();
    await new Promise<void>((resolve) => startTimer(resolve, STEP_MS));
  }
  return look() !== first;
}
