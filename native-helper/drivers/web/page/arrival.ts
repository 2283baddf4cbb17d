/** What may have changed between aiming an input and its arrival. */
import type { Measurement } from "../../measurements.ts";
import { reaches } from "./aim.ts";
import { elementAt, focusedElement, isElement, isShown, lineage } from "./dom.ts";
import { hasFocus } from "./fields.ts";
import { holderOf, liveNode } from "./keys.ts";
import { nameOf } from "./names.ts";
import { seen } from "./read.ts";
import { report } from "./report.ts";
import { roleOf } from "./roles.ts";

/** Events are only ever stopped this soon after the input. Later ones are the user's. */
const GUARD_MS = 1500;

/** Says where a press or a key is about to go, if that is not the target. */
function strayInput(event: Event, target: string): Measurement | undefined {
  const node = liveNode(target);
  const pressed = event instanceof MouseEvent;
  const receiver = pressed ? elementAt({ x: event.clientX, y: event.clientY }) : focusedElement();
  if (node && (pressed ? reaches(receiver, node) : hasFocus(node))) return undefined;
  const role = receiver ? roleOf(receiver) : "generic";
  return { of: "stray-input", device: pressed ? "pointer" : "keys", role, detail: receiver && nameOf(receiver, role) };
}

/** A control that says it opens something may do so at the pointer's coming, and hide its own button. */
function popupInPlaceOf(target: string, event: Event): Element | undefined {
  const button = liveNode(target);
  if (!button || isShown(button)) return undefined;
  const [own, holder] = lineage(button);
  const opens = [own, holder].some(
    (each) => (each?.ariaHasPopup ?? "false") !== "false" || each?.ariaExpanded === "true",
  );
  return opens && holder && event.composedPath().includes(holder) ? holder : undefined;
}

/** The page may have moved between the hit test and the press, or have moved focus in the middle of the text. */
export class Guard {
  tripped = false;
  /** The pop-up that has taken the target's place at the pointer's coming. */
  opened: Element | undefined;
  #hovered = false;
  readonly #target: string | undefined;

  constructor(target: string | undefined) {
    this.#target = target;
  }

  /** Hears of each element that the pointer comes to. */
  entered(event: Event): void {
    const node = liveNode(this.#target ?? "");
    this.#hovered ||= node !== undefined && event.composedPath().includes(node);
  }

  /** Keeps an event from the page if it, or one before it, would reach the wrong element. */
  stops(event: Event, lastInput: number, first: boolean): boolean {
    if (this.#target === undefined || performance.now() - lastInput > GUARD_MS) return false;
    const decisive =
      event.type === "keydown" || event.type === "beforeinput" || (event.type === "pointerdown" && first);
    const measurement = decisive && !this.tripped ? strayInput(event, this.#target) : undefined;
    if (measurement && this.#hovered) this.opened = popupInPlaceOf(this.#target, event);
    if (measurement) report({ astray: true, measurement: this.opened ? { of: "opened-by-hover" } : measurement });
    this.tripped ||= measurement !== undefined;
    if (!this.tripped) return false;
    event.preventDefault();
    event.stopImmediatePropagation();
    return true;
  }
}

/** The pointer comes to the target before it presses. What that alone has shown or hidden is not the press's doing. */
export function changedByHover(): Element[] {
  const shown = seen.hidden.filter((element) =>
    element.checkVisibility({ visibilityProperty: true, opacityProperty: true }),
  );
  const read = [...seen.nodes.keys()].map(holderOf).filter(isElement);
  const undrawn = read.filter((element) => !element.checkVisibility({ visibilityProperty: true }));
  return [...shown, ...undrawn.filter((element) => !element.matches("input, option") && !isShown(element))];
}
