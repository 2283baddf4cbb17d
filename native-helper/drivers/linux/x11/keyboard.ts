/** Key presses through XTEST, which sends key codes: the layout decides what they mean. */
import { Problem } from "../../../../src/protocol/errors.ts";
import { type Chord, isNamedKey, type Modifier, type NamedKey } from "../../../../src/protocol/keys.ts";
import type { Keys } from "../window-system.ts";
import type { Protocol, Server } from "./server.ts";

const KEY_PRESS = 2;
const KEY_RELEASE = 3;
const CORE_KEYBOARD = 0x100;
const CAPS_LOCK = 2;

// biome-ignore format: a table
export const KEYSYMS: Record<NamedKey, number> = {
  enter: 0xff0d, tab: 0xff09, escape: 0xff1b, space: 0x20, backspace: 0xff08, delete: 0xffff, insert: 0xff63,
  up: 0xff52, down: 0xff54, left: 0xff51, right: 0xff53, home: 0xff50, end: 0xff57, pageup: 0xff55, pagedown: 0xff56,
  menu: 0xff67, f1: 0xffbe, f2: 0xffbf, f3: 0xffc0, f4: 0xffc1, f5: 0xffc2, f6: 0xffc3, f7: 0xffc4, f8: 0xffc5,
  f9: 0xffc6, f10: 0xffc7, f11: 0xffc8, f12: 0xffc9, back: 0x1008ff26, forward: 0x1008ff27,
  recents: 0, power: 0, volumeup: 0, volumedown: 0,
};
export const MODIFIER_KEYSYMS: Record<Modifier, number> = {
  cmd: 0xffe3,
  ctrl: 0xffe3,
  alt: 0xffe9,
  shift: 0xffe1,
  meta: 0xffeb,
};

export function keysymOf(key: string): number {
  const point = key.codePointAt(0) ?? 0;
  const control = point < 0x20 || (point >= 0x7f && point < 0xa0) || (point >= 0xd800 && point < 0xe000);
  const keysym = isNamedKey(key) ? KEYSYMS[key] : control ? 0 : point < 0x100 ? point : point + 0x1000000;
  if (!keysym) throw new Problem("unsupported", `there is no key for ${JSON.stringify(key)} in a Linux app`);
  return keysym;
}

export async function readKeymap(x: Server): Promise<number[][]> {
  const { min_keycode: min, max_keycode: max } = x.display;
  const rows = (await x.core.ask<number[][]>("GetKeyboardMapping", min, max - min + 1)) ?? [];
  return [...Array.from({ length: min }, () => [-1]), ...rows];
}

/** The keyboard for the length of one input. `restore` undoes all that was done to it. */
export class Keyboard implements Keys {
  readonly #x: Server;
  readonly #test: Protocol;
  readonly #keymap: number[][];
  readonly #spare: number[];
  /** Unused key codes that have been given a character that the layout lacks. */
  readonly #lent = new Map<number, number>();
  readonly #changed = new Set<number>();
  #relock = (): void => {};

  private constructor(x: Server, test: Protocol, keymap: number[][]) {
    this.#x = x;
    this.#test = test;
    this.#keymap = keymap;
    this.#spare = keymap.flatMap((row, code) => (code > 8 && row.every((keysym) => keysym === 0) ? code : []));
  }

  /** Switches to the first layout with Caps Lock off, which is the state that the key map describes. */
  static async take(x: Server): Promise<Keyboard> {
    const [test, keymap, xkb] = await Promise.all([x.require("xtest"), readKeymap(x), x.require("xkb")]);
    const keyboard = new Keyboard(x, test, keymap);
    const state = await xkb.ask<{ lockedMods: number; lockedGroup: number }>("GetState", CORE_KEYBOARD);
    const lock = (mods: number, group: number): void =>
      xkb.send("LatchLockState", CORE_KEYBOARD, CAPS_LOCK, mods & CAPS_LOCK, true, group, 0, 0, false, 0);
    if (state && (state.lockedMods & CAPS_LOCK || state.lockedGroup)) {
      lock(0, 0);
      keyboard.#relock = () => lock(state.lockedMods, state.lockedGroup);
    }
    return keyboard;
  }

  get hasLent(): boolean {
    return this.#changed.size > 0;
  }

  check(chords: Chord[]): void {
    for (const { key, modifiers } of chords) {
      for (const modifier of modifiers) this.#modifierCode(modifier);
      if (!this.#find(keysymOf(key)) && this.#spare.length === 0) {
        throw new Problem(
          "unsupported",
          "the keyboard layout lacks a character of the text, and has no unused key for it",
        );
      }
    }
  }

  /** Gives keys to as many of the chords as there are unused keys for, and returns how many can now be pressed. */
  lend(chords: Chord[], from: number): number {
    this.#lent.clear();
    let at = from;
    for (; at < chords.length; at++) {
      const keysym = keysymOf((chords[at] as Chord).key);
      if (this.#find(keysym)) continue;
      const code = this.#spare[this.#lent.size];
      if (code === undefined) break;
      this.#lent.set(keysym, code);
      this.#changed.add(code);
      this.#x.core.send("ChangeKeyboardMapping", code, 2, [keysym, keysym]);
    }
    return at - from;
  }

  press({ key, modifiers }: Chord): void {
    const [code, shifted] = this.#find(keysymOf(key)) as [number, boolean];
    const release = this.hold(shifted ? [...modifiers, "shift"] : modifiers);
    this.#fake(KEY_PRESS, code);
    this.#fake(KEY_RELEASE, code);
    release();
  }

  hold(modifiers: Modifier[]): () => void {
    const codes = [...new Set(modifiers.map((modifier) => this.#modifierCode(modifier)))];
    for (const code of codes) this.#fake(KEY_PRESS, code);
    return () => {
      for (const code of codes.toReversed()) this.#fake(KEY_RELEASE, code);
    };
  }

  restore(): void {
    for (const code of this.#changed) this.#x.core.send("ChangeKeyboardMapping", code, 2, [0, 0]);
    this.#relock();
  }

  #find(keysym: number): [code: number, shifted: boolean] | undefined {
    for (const level of [0, 1]) {
      const code = this.#keymap.findIndex((row) => row[level] === keysym);
      if (code >= 0) return [code, level === 1];
    }
    const lent = this.#lent.get(keysym);
    return lent === undefined ? undefined : [lent, false];
  }

  #modifierCode(modifier: Modifier): number {
    const [code] = this.#find(MODIFIER_KEYSYMS[modifier]) ?? [];
    if (code === undefined) throw new Problem("unsupported", `the keyboard layout has no ${modifier} key`);
    return code;
  }

  #fake(type: number, code: number): void {
    this.#test.send("FakeInput", type, code, 0, 0, 0, 0);
  }
}
