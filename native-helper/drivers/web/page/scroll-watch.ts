/** Scrolling that an input asked for. It goes on in the compositor, where no cause can be followed. */
import { isElement } from "./dom.ts";

export class ScrollWatch {
  /** How many scroll events have been seen since scrolling was asked for. */
  events = 0;
  expected = false;
  gradual = false;
  scroller: Element | undefined;
  readonly #restless = new Set<EventTarget | null>();
  readonly #moving = new Set<EventTarget | null>();
  #stopped = false;
  #push: Event | undefined;

  /** The browser has said that the scrolling is over. A page that scrolls in its place makes it say so at each step. */
  get ended(): boolean {
    return this.#stopped && this.#moving.size === 0 && !this.#push?.defaultPrevented;
  }

  /** What has scrolled without having been asked to. */
  get unasked(): Element[] {
    return [...this.#restless].map((target) => (isElement(target) ? target : document.documentElement));
  }

  /** A key or a turn of the wheel, which may begin another scroll. */
  pushed(event: Event): void {
    this.#push = event;
    this.#stopped = false;
  }

  expect(gradual: boolean): void {
    this.expected = true;
    this.gradual ||= gradual;
    this.#stopped = false;
  }

  saw({ target }: Event): void {
    if (!this.expected) this.#restless.add(target);
    if (this.#restless.has(target)) return;
    this.events++;
    this.#moving.add(target);
    this.scroller = isElement(target) ? target : (document.scrollingElement ?? undefined);
  }

  sawEnd({ target }: Event): void {
    if (this.#moving.delete(target)) this.#stopped = true;
  }
}
