/** A switch that a page draws with no role and no input: a small track that its class calls one, with a knob in it. */
import { centre } from "../../../../src/protocol/node.ts";

const CALLED_SO = /(^|[\s_-])switch(\s|$)/i;
const ON = /(?<!not)[\s_-](checked|active|on)(\s|$)/i;
const TALLEST_PX = 40;

export function isPlainSwitch(box: Element): boolean {
  if (!box.firstElementChild || !CALLED_SO.test(box.getAttribute("class") ?? "")) return false;
  const { width, height } = box.getBoundingClientRect();
  const isTrack = height <= TALLEST_PX && width > height && width < 3 * height;
  return (
    isTrack &&
    !box.querySelector("input:not([type=hidden]), button, [role]") &&
    !box.closest("label, button, [role=switch]")
  );
}

/** Undefined unless its classes agree with its hidden field or with the place of its knob. A knob that is on its way says nothing. */
export function stateOfPlainSwitch(track: Element): boolean | undefined {
  const on = ON.test(` ${track.getAttribute("class")}`);
  if (track.querySelector<HTMLInputElement>("input[type=hidden]")?.value === String(on)) return on;
  const [middle, knob] = [track, track.firstElementChild ?? track].map(
    (each) => centre(each.getBoundingClientRect()).x,
  );
  const atEnd = Math.sign((knob ?? 0) - (middle ?? 0)) * (track.matches(":dir(rtl)") ? -1 : 1);
  return atEnd === (on ? 1 : -1) || track.getAnimations({ subtree: true }).length > 0 ? on : undefined;
}
