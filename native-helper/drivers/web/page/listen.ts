/** Reports that go on between actions: that the document changed, and what the user does in it. */

import type { Modifier } from "../../../../src/protocol/keys.ts";
import { CONTROLS } from "../../../../src/protocol/roles.ts";
import { isDrag } from "../../common/drag.ts";
import { describe, takesText } from "./describe.ts";
import { elementAt, focusedElement, lineage } from "./dom.ts";
import { keyOf } from "./keys.ts";
import { seen } from "./read.ts";
import { type Report, report } from "./report.ts";
import { roleOf } from "./roles.ts";

const BUTTONS = ["left", "middle", "right"] as const;
let watching: AbortController | undefined;
let recording: AbortController | undefined;
/** The button that is down. It is reported only once it is known to have begun a drag. */
let pressed: Report["click"];
/** The last press was a drag, so the click that the browser makes of it is none. */
let dragged = false;

/** Reports the next change, once. The read that follows asks again, so a busy page costs no more than its reads. */
export function watch(on: boolean): void {
  watching?.abort();
  if (!on) return;
  const controller = new AbortController();
  const { signal } = controller;
  watching = controller;
  const changed = (): void => {
    controller.abort();
    report({ changed: true });
  };
  const observer = new MutationObserver(changed);
  signal.addEventListener("abort", () => observer.disconnect());
  for (const root of [document, ...seen.roots]) {
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    for (const type of ["input", "scroll", "focusin", "toggle", "transitionend", "animationend"]) {
      root.addEventListener(type, changed, { capture: true, passive: true, signal });
    }
  }
  // Script sets a field's value without any event.
  const fields = [...document.querySelectorAll<HTMLInputElement>("input, textarea, select")].slice(0, 500);
  const state = (): string => fields.map(({ value, checked }) => `${checked}${value}`).join();
  const before = state();
  const timer = fields.length > 0 ? setInterval(() => state() !== before && changed(), 200) : undefined;
  signal.addEventListener("abort", () => clearInterval(timer));
}

function modifiersOf({ ctrlKey, altKey, shiftKey, metaKey }: MouseEvent | KeyboardEvent): Modifier[] {
  const held = { ctrl: ctrlKey, alt: altKey, shift: shiftKey, meta: metaKey };
  return (Object.keys(held) as (keyof typeof held)[]).filter((name) => held[name]);
}

function clickOf(event: MouseEvent): NonNullable<Report["click"]> {
  const point = { x: event.clientX, y: event.clientY };
  const hit = elementAt(point);
  const control = hit && (lineage(hit).find((at) => CONTROLS.has(roleOf(at))) ?? hit.closest("label")?.control);
  const text = [...(hit?.childNodes ?? [])].find((child) => child instanceof Text && /\S/.test(child.data));
  const node = control ?? text ?? hit;
  const button = BUTTONS[event.button] ?? "left";
  return { key: node && keyOf(node), point, button, count: Math.max(1, event.detail), modifiers: modifiersOf(event) };
}

function onClick(event: MouseEvent): void {
  // A click without a count is the browser's own, made for a key or passed on by a label.
  if (!event.isTrusted || dragged || (event.type === "click" && event.detail === 0)) return;
  const hit = elementAt({ x: event.clientX, y: event.clientY });
  if (hit && !event.composedPath().includes(hit) && hit.closest("label")) return;
  report({ click: clickOf(event) });
}

function onPress(event: MouseEvent): void {
  if (event.isTrusted) [pressed, dragged] = [clickOf(event), false];
}

function onRelease(event: MouseEvent): void {
  if (!event.isTrusted || !pressed) return;
  const { key, point } = clickOf(event);
  dragged = isDrag(pressed.point, point);
  if (dragged) report({ click: pressed, drag: { key, point } });
  pressed = undefined;
}

function onWheel(event: WheelEvent): void {
  if (event.isTrusted) report({ scroll: true });
}

function onKey(event: KeyboardEvent): void {
  if (!event.isTrusted || /^(Shift|Control|Alt|Meta|Dead|Process|CapsLock)/.test(event.key)) return;
  const focused = focusedElement();
  const modifiers = modifiersOf(event);
  const isText = [...event.key].length === 1 && !event.metaKey && (!event.ctrlKey || event.altKey);
  if (isText && focused && takesText(focused)) return;
  const key = event.key === " " ? "space" : event.key.toLowerCase().replace(/^arrow|^context/, "");
  report({ key: { key: focused && keyOf(focused), chord: { modifiers, key } } });
}

function onEdit(event: Event): void {
  const focused = focusedElement();
  const field = focused && (takesText(focused) || focused.matches("select, input[type=range]")) ? focused : undefined;
  if (!event.isTrusted || !field) return;
  const { key, value } = describe(field, roleOf(field), focused);
  report({ edit: { key, value } });
}

export function record(on: boolean): void {
  recording?.abort();
  if (!on) return;
  recording = new AbortController();
  const options = { capture: true, passive: true, signal: recording.signal };
  addEventListener("click", onClick, options);
  addEventListener("auxclick", onClick, options);
  addEventListener("pointerdown", onPress, options);
  // The browser's own drag and drop takes the pointer's events away.
  for (const type of ["pointerup", "drop", "dragend"] as const) addEventListener(type, onRelease, options);
  addEventListener("wheel", onWheel, options);
  addEventListener("keydown", onKey, options);
  addEventListener("input", onEdit, options);
}
