/** Key presses by key code. The layout cannot be changed under Wayland, so other characters go by the input method. */
import { Problem } from "../../../../src/protocol/errors.ts";
import { type Chord, isNamedKey, type Modifier } from "../../../../src/protocol/keys.ts";
import { quote } from "../../../../src/protocol/text.ts";
import type { Call } from "../../../call.ts";
import type { Keys } from "../window-system.ts";
import { keysymOf, MODIFIER_KEYSYMS } from "../x11/keyboard.ts";

import { characterOf } from "../x11/record.ts";

import type { SeatState } from "./messages.ts";

/** X numbers keys from 8, and the kernel from 0. */
const FIRST_CODE = 8;
/** A field that has just got the focus needs a moment to tell the input method. */
const FIELD_MS = 500;

export interface KeyOutlet {
  key(code: number, down: boolean): void;
  text(text: string): void;
  takesText(): Promise<boolean>;
}

type Stroke = [code: number, shifted: boolean];

export class Keyboard implements Keys {
  /** Text and keys take different ways to the app, and one would overtake the other without a pause between them. */
  hasLent = false;
  readonly #outlet: KeyOutlet;
  readonly #keymap: number[][];
  readonly #state: Pick<SeatState, "layout" | "capsLock">;
  readonly #strokes = new Map<string, Stroke | undefined>();

  /** A row of `keymap` starts with the plain and the shifted keysym of the first layout, and then of the second. */
  constructor(outlet: KeyOutlet, keymap: number[][], state: Pick<SeatState, "layout" | "capsLock">) {
    this.#outlet = outlet;
    this.#keymap = keymap;
    this.#state = state;
  }

  check(chords: Chord[]): void {
    for (const chord of chords) {
      for (const modifier of chord.modifiers) this.#modifierCode(modifier);
      if (!this.#strokeOf(chord) && (chord.modifiers.length > 0 || isNamedKey(chord.key)))
        throw new Problem("unsupported", `the keyboard layout has no key for ${quote(chord.key)}`);
    }
  }

  async ready(chords: Chord[], call: Call): Promise<void> {
    this.hasLent = chords.some((chord) => !this.#strokeOf(chord));
    for (
      const deadline = performance.now() + FIELD_MS;
      this.hasLent && !(await call.race(this.#outlet.takesText()));
    ) {
      if (performance.now() > deadline) {
        throw new Problem(
          "unsupported",
          "the keyboard layout lacks a character of the text, and this app takes keys only",
          {
            next: 'Type it without mode "keys", or write it to the clipboard and paste.',
          },
        );
      }
      await call.sleep(20);
    }
  }

  lend(chords: Chord[], from: number): number {
    const isKey = (at: number): boolean => this.#strokeOf(chords[at] as Chord) !== undefined;
    let end = from;
    while (end < chords.length && isKey(end) === isKey(from)) end++;
    return end - from;
  }

  press(chord: Chord): void {
    const [code, shifted] = this.#strokeOf(chord) ?? [];
    if (code === undefined) {
      this.#outlet.text(chord.key);
      return;
    }
    const release = this.hold(shifted ? [...chord.modifiers, "shift"] : chord.modifiers);
    for (const down of [true, false]) this.#outlet.key(code - FIRST_CODE, down);
    release();
  }

  hold(modifiers: Modifier[]): () => void {
    const codes = [...new Set(modifiers.map((modifier) => this.#modifierCode(modifier) - FIRST_CODE))];
    for (const code of codes) this.#outlet.key(code, true);
    return () => {
      for (const code of codes.toReversed()) this.#outlet.key(code, false);
    };
  }

  #strokeOf({ key, modifiers }: Chord): Stroke | undefined {
    const shortcut = modifiers.some((modifier) => modifier !== "shift");
    const name = `${shortcut} ${key}`;
    if (!this.#strokes.has(name)) this.#strokes.set(name, this.#search(key, shortcut));
    return this.#strokes.get(name);
  }

  #search(key: string, shortcut: boolean): Stroke | undefined {
    const { layout, capsLock } = this.#state;
    const keysym = keysymOf(key);
    const named = isNamedKey(key);
    // Toolkits find a shortcut's Latin letter in any layout.
    const layouts = [...(layout < 2 ? [layout] : []), ...(named || shortcut ? [0, 1] : [])];
    const letter = key.toLowerCase() !== key.toUpperCase();
    for (const column of layouts.flatMap((each) => [2 * each, 2 * each + 1])) {
      const code = this.#keymap.findIndex(
        ({ [column]: its = 0 }) => its === keysym || (its > 0xff && its < 0xff00 && characterOf(its) === key),
      );
      if (code < 0) continue;
      const [plain = 0, shifted = 0] = this.#keymap[code]?.slice(column - (column % 2)) ?? [];
      const swapped = capsLock && letter && !named && !shortcut;
      // Shift undoes Caps Lock only on a key that has a letter in both its cases.
      if (swapped && characterOf(plain)?.toUpperCase() !== characterOf(shifted)) return undefined;
      return [code, (column % 2 === 1) !== swapped];
    }
    return undefined;
  }

  #modifierCode(modifier: Modifier): number {
    const code = this.#keymap.findIndex(([keysym]) => keysym === MODIFIER_KEYSYMS[modifier]);
    if (code < 0) throw new Problem("unsupported", `the keyboard layout has no ${modifier} key`);
    return code;
  }
}
