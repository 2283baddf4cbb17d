/** Tells the input's own events from those of a person who uses the page at the same time. */

/** Deskhand's pointer events carry this barrel pressure, which no mouse has. */
export const OWN_PRESSURE = 1 / 1024;

/** The events that are listened for to notice a person, whatever the input is. */
export const PRESSES = ["pointerdown", "keydown"];

export class Hands {
  /** All of the input has been delivered. */
  complete = false;
  /** The latest press was a person's. The mouse events that follow from it say nothing of whose they are. */
  #person = false;

  isPersons(event: Event): boolean {
    const marked = event instanceof PointerEvent && event.tangentialPressure === OWN_PRESSURE;
    if (event.type === "pointerdown" || event.type === "pointerup") this.#person = !marked;
    else if (event instanceof KeyboardEvent || event instanceof InputEvent) this.#person = this.complete;
    else if (event instanceof WheelEvent || !(event instanceof UIEvent)) return false;
    else if (event instanceof FocusEvent) return this.#person || this.complete;
    else if (/^pointer(over|out|move)$/.test(event.type)) this.#person = this.complete && !marked;
    return this.#person;
  }
}
