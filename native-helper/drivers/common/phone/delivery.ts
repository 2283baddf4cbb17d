/** Turns the engine's inputs into touches and keys. */

import { Problem } from "../../../../src/protocol/errors.ts";
import type { Chord } from "../../../../src/protocol/keys.ts";
import type { UiNode } from "../../../../src/protocol/node.ts";
import { quote } from "../../../../src/protocol/text.ts";
import type { Call } from "../../../call.ts";
import type { Aim, Delivery, Input, Window } from "../../driver.ts";
import type { Measurement } from "../../measurements.ts";
import { pointOf, scrollStrokes, sketchOf, strokesTowards } from "./aim.ts";
import { type Phone, rootSketch, type Screen, type Sketch, type Stroke, unsupported } from "./phone.ts";
import { requireGuest, requireSameApps, type Screens, sketches } from "./screens.ts";

/** Characters typed or erased in one call. Each is a key press of its own. */
const MAX_KEYS = 5_000;
const MAX_REVEAL_SWIPES = 20;
const ENTER: Stroke = { kind: "chord", chord: { modifiers: [], key: "enter" } };

function tap(screen: Screen, at: Aim, count = 1, hold?: number): Stroke {
  return { kind: "tap", point: pointOf(screen, at), count, hold };
}

function textStroke(text: string): Stroke {
  if (text.length > MAX_KEYS) throw new Problem("too-large", `a device takes ${MAX_KEYS} characters at most at a time`);
  if (/[\r\n\t]/.test(text)) {
    throw unsupported(
      "on a device a newline or a tab is a key press, which may submit or leave the field",
      "Type each line, and press enter between them.",
    );
  }
  if (/[\p{Cc}\p{Cs}]/u.test(text)) throw unsupported("a device cannot be sent a control character", "Leave it out.");
  return { kind: "text", text };
}

function chordStroke(chord: Chord): Stroke {
  const { key, modifiers } = chord;
  if ([...key].length === 1 && modifiers.length === 0) return textStroke(key);
  if (/^[a-z]$/.test(key) && modifiers.join() === "shift") return textStroke(key.toUpperCase());
  return { kind: "chord", chord };
}

function lengthOf(field: Sketch): number {
  return field.hidden?.length ?? field.value?.length ?? 0;
}

function typeStrokes(screen: Screen, { node, text, mode }: Input & { kind: "type" }): Stroke[] {
  const typing = text ? [textStroke(text)] : [];
  const length = node && mode !== "keys" ? lengthOf(sketchOf(screen, node)) : 0;
  if (length > MAX_KEYS) throw new Problem("too-large", `the field holds more than ${MAX_KEYS} characters`);
  return length > 0 ? [{ kind: mode === "replace" ? "erase" : "end", length }, ...typing] : typing;
}

function strokesOf(screen: Screen, input: Input): Stroke[] {
  switch (input.kind) {
    case "click":
      if (input.button !== "left" || input.modifiers.length > 0) {
        throw unsupported("a touch screen has no buttons or modifiers", "For a long press, give a duration.");
      }
      return [tap(screen, input.at, input.count, input.hold)];
    case "toggle":
      return [tap(screen, { node: input.node })];
    case "choose":
      return [tap(screen, { node: input.option })];
    case "type":
      return typeStrokes(screen, input);
    case "submit":
      return [ENTER];
    case "press":
      return input.chords.map(chordStroke);
    case "scroll":
      return scrollStrokes(screen, input.at, input.direction, input.pages);
    case "reveal":
      return [];
    case "drag": {
      const { from, via, to, duration } = input;
      if (via?.length) throw unsupported("a swipe on a device goes in a straight line", "Leave out via.");
      const grab = !from.point && !to.point && from.node?.role !== "slider";
      return [{ kind: "swipe", from: pointOf(screen, from), to: pointOf(screen, to), ms: Math.max(1, duration), grab }];
    }
    case "act":
      if (input.action === "confirm" && input.node.editable) return [ENTER];
      if (input.action === "focus" ? input.node.editable : ["select", "open", "pick"].includes(input.action)) {
        return [tap(screen, { node: input.node })];
      }
      throw unsupported(`this element has no action ${quote(input.action)} on a device`, "Use click or drag.");
    case "number":
      throw unsupported("a device does not report a slider's range", "Drag it to a point instead.");
    default:
      throw unsupported(`a device's screen takes no ${input.kind} input`, "Use click, type, press, scroll or drag.");
  }
}

/** The element that must have the focus for the input's keys to reach it. */
function keyTarget(input: Input): UiNode | undefined {
  if (input.kind === "act") return input.action === "confirm" ? input.node : undefined;
  return input.kind === "type" || input.kind === "submit" || input.kind === "press" ? input.node : undefined;
}

function touchTarget(input: Input): UiNode | undefined {
  if (input.kind === "click") return input.at.node;
  if (input.kind === "choose") return input.option;
  return input.kind === "toggle" || input.kind === "act" ? input.node : undefined;
}

/** A password is never read back, but its dots can be counted. */
function measurePassword(before: Sketch, after: Sketch | undefined, text: string): Measurement {
  const dots = ({ hidden }: Sketch): number => (hidden?.dots ? hidden.length : 0);
  const countable = after?.hidden && (after.hidden.dots || text === "");
  return {
    of: "password",
    length: countable ? dots(after) : undefined,
    counted: { before: dots(before), typed: text.length },
  };
}

function measureToasts(texts: string[] | undefined): Measurement[] {
  if (texts?.length === 0) return [{ of: "toast-shown" }];
  return (texts ?? []).map((detail) => ({ of: "toast-read", detail }));
}

class Touch implements Delivery {
  readonly route: string;
  readonly presses = "point";
  readonly latency: number;
  readonly #phone: Phone;
  readonly #screens: Screens;
  readonly #window: Window;
  readonly #input: Input;
  #screen: Screen;

  constructor(phone: Phone, screens: Screens, window: Window, input: Input, screen: Screen) {
    this.route = phone.route;
    this.latency = phone.latency;
    this.#phone = phone;
    this.#screens = screens;
    this.#window = window;
    this.#input = input;
    this.#screen = screen;
    const field = keyTarget(input);
    if (field && !field.focused && !field.editable) {
      throw unsupported("on a device only a text field can be given the focus", "Click it, or leave out the target.");
    }
    // Whatever cannot be sent is refused now, before the tap that gives the focus.
    if (!touchTarget(input)?.offscreen) for (const stroke of strokesOf(screen, input)) phone.compile(stroke, screen);
  }

  async ready(call: Call): Promise<boolean> {
    // The user may have been asked in the meantime, and have picked the phone up.
    const front = await this.#phone.glance?.(call);
    requireSameApps(this.#window, front);
    if (front && front.area.width !== this.#screen.area.width) {
      throw new Problem("stale", "the screen has turned", { next: "Try again." });
    }
    const start = { ...this.#screen, ...front };
    this.#screen = start;
    const field = keyTarget(this.#input);
    const node = field ?? touchTarget(this.#input);
    if (node) await this.#reveal(node, call);
    if (field) await this.#focus(field, call);
    return this.#screen !== start;
  }

  async send(call: Call): Promise<void> {
    const input = this.#input;
    if (input.kind === "reveal") return this.#reveal(input.node, call);
    await this.#perform(strokesOf(this.#screen, input), call);
    if (input.kind === "type") this.#screens.typedInto = input.node?.key;
  }

  async measure(): Promise<Measurement[]> {
    const [input, now] = [this.#input, this.#screens.last];
    const toast: Measurement[] = measureToasts(this.#screens.toasts);
    if (input.kind !== "type" || !input.node?.password || !now) return toast;
    const after = sketches(now.root).find(({ key }) => key === input.node?.key);
    return [...toast, measurePassword(sketchOf(this.#screen, input.node), after, input.text)];
  }

  async #perform(strokes: Stroke[], call: Call): Promise<void> {
    const senders = strokes.map((stroke) => this.#phone.compile(stroke, this.#screen));
    call.step("sending input to the device");
    this.#screens.typedInto = undefined;
    try {
      for (const sender of senders) await sender(call);
    } finally {
      this.#screens.outdate();
    }
  }

  async #performAndLook(strokes: Stroke[], call: Call): Promise<void> {
    await this.#perform(strokes, call);
    await call.sleep(this.latency);
    this.#screen = await this.#screens.look(this.#phone, call);
    requireGuest(this.#window, this.#screen);
  }

  async #reveal(node: UiNode, call: Call): Promise<void> {
    for (let swipes = 0, was = ""; ; swipes++) {
      const now = sketchOf(this.#screen, node);
      if (!now.offscreen) return;
      const place = JSON.stringify(now.bounds);
      if (place === was || swipes === MAX_REVEAL_SWIPES) {
        throw new Problem("covered", `swiping did not bring ${node.role} ${quote(node.name)} into view`);
      }
      was = place;
      await this.#performAndLook(strokesTowards(this.#screen, now), call);
    }
  }

  /** Keys go wherever the focus is, so they would erase or fill another field if this tap missed. */
  async #focus(field: UiNode, call: Call): Promise<void> {
    const { reportsFocus } = this.#phone;
    if (sketchOf(this.#screen, field).focused) return;
    if (!reportsFocus && this.#input.kind === "submit" && this.#screens.typedInto === field.key) return;
    await this.#performAndLook([tap(this.#screen, { node: field })], call);
    const now = sketches(this.#screen.root).find(({ key }) => key === field.key);
    if (now && (now.focused || !reportsFocus)) return;
    const outcome = now ? "did not take the focus" : "gave way to something else";
    throw new Problem("unavailable", `the field was tapped and ${outcome}, so no keys were sent`);
  }
}

export async function prepareTouch(
  phone: Phone,
  screens: Screens,
  window: Window,
  input: Input,
  call: Call,
): Promise<Delivery> {
  const { last } = screens;
  // Points and keys need no tree, and a screen that never stands still gives none.
  const front = last ? undefined : await phone.glance?.(call);
  const bare = front && { ...front, scope: "", root: rootSketch("", front.area, []) };
  const screen = bare ?? (last && last.guest.id === window.guest?.id ? last : await screens.look(phone, call));
  requireGuest(window, screen);
  return new Touch(phone, screens, window, input, screen);
}
