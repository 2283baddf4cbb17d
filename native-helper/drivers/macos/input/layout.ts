/** Which key makes which character under the user's layout. These calls end the process if made off the main thread. */
import { Problem } from "../../../../src/protocol/errors.ts";
import { type Chord, isNamedKey, type Modifier, parseKeys } from "../../../../src/protocol/keys.ts";
import { quote } from "../../../../src/protocol/text.ts";
import { K } from "../native/constants.ts";
import type { System } from "../native/system.ts";

export interface Stroke {
  code: number;
  flags: number;
  /** What it types, whatever the layout makes of the key. */
  text?: string;
}

export const MODIFIER_KEYS = [
  { name: "cmd", flag: K.kCGEventFlagMaskCommand, code: K.kVK_Command },
  { name: "ctrl", flag: K.kCGEventFlagMaskControl, code: K.kVK_Control },
  { name: "alt", flag: K.kCGEventFlagMaskAlternate, code: K.kVK_Option },
  { name: "shift", flag: K.kCGEventFlagMaskShift, code: K.kVK_Shift },
] as const;

// biome-ignore format: a table
const PLAIN_KEYS = {
  enter: K.kVK_Return, tab: K.kVK_Tab, escape: K.kVK_Escape, space: K.kVK_Space, backspace: K.kVK_Delete,
  menu: K.kVK_ContextualMenu,
};
const ARROWS = { up: K.kVK_UpArrow, down: K.kVK_DownArrow, left: K.kVK_LeftArrow, right: K.kVK_RightArrow };
// biome-ignore format: a table
const FUNCTION_KEYS = {
  delete: K.kVK_ForwardDelete, insert: K.kVK_Help, home: K.kVK_Home, end: K.kVK_End, pageup: K.kVK_PageUp,
  pagedown: K.kVK_PageDown, f1: K.kVK_F1, f2: K.kVK_F2, f3: K.kVK_F3, f4: K.kVK_F4, f5: K.kVK_F5, f6: K.kVK_F6,
  f7: K.kVK_F7, f8: K.kVK_F8, f9: K.kVK_F9, f10: K.kVK_F10, f11: K.kVK_F11, f12: K.kVK_F12,
};

function strokes(keys: Record<string, number>, flags: number): [string, Stroke][] {
  return Object.entries(keys).map(([name, code]) => [name, { code, flags }]);
}

/** With the flags that a real keyboard gives these keys. */
const NAMED = new Map([
  ...strokes(PLAIN_KEYS, 0),
  ...strokes(ARROWS, K.kCGEventFlagMaskSecondaryFn | K.kCGEventFlagMaskNumericPad),
  ...strokes(FUNCTION_KEYS, K.kCGEventFlagMaskSecondaryFn),
]);
const HISTORY = new Map([
  ["back", "["],
  ["forward", "]"],
]);

/** Carbon's modifier bits, and the event flags that go with them, plainest first. */
const LEVELS = [
  [0, 0],
  [K.shiftKey, K.kCGEventFlagMaskShift],
  [K.optionKey, K.kCGEventFlagMaskAlternate],
  [K.shiftKey | K.optionKey, K.kCGEventFlagMaskShift | K.kCGEventFlagMaskAlternate],
] as const;

export function flagsOf(modifiers: Modifier[]): number {
  const held = modifiers.map((modifier) => (modifier === "meta" ? "cmd" : modifier));
  return MODIFIER_KEYS.reduce((flags, { name, flag }) => (held.includes(name) ? flags | flag : flags), 0);
}

export function modifiersOf(flags: number): Modifier[] {
  return MODIFIER_KEYS.flatMap(({ name, flag }) => (flags & flag ? [name] : []));
}

export class Layout {
  readonly name: string;
  /** An input method is on, which composes the keys that reach it. */
  readonly composing: boolean;
  /** The layout in use types these characters, and not only the Latin one behind it. */
  readonly latin: boolean;
  readonly #plain = new Map<string, Stroke>();
  /** Some layouts, such as "Dvorak - QWERTY ⌘", move the keys while Command is down. */
  readonly #withCommand = new Map<string, Stroke>();

  constructor(system: System) {
    const { c, symbols } = system;
    [this.name, this.composing, this.latin] = system.scoped(() => {
      const current = system.own(c.TISCopyCurrentKeyboardInputSource());
      // Shortcuts go by this one, also while a Cyrillic layout or an input method is on.
      const latin = system.own(c.TISCopyCurrentASCIICapableKeyboardLayoutInputSource());
      const data = latin && c.TISGetInputSourceProperty(latin, symbols.kTISPropertyUnicodeKeyLayoutData);
      if (!current || !data) throw new Problem("unavailable", "the keyboard layout cannot be read");
      const [table, keyboard] = [c.CFDataGetBytePtr(data), c.LMGetKbdType()];
      const [dead, length, units] = [new Uint32Array(1), new BigUint64Array(1), new Uint16Array(4)];
      const learn = (keys: Map<string, Stroke>, code: number, carbon: number, flags: number): void => {
        dead[0] = 0;
        const status = c.UCKeyTranslate(
          table,
          code,
          K.kUCKeyActionDown,
          carbon >> 8,
          keyboard,
          0,
          dead,
          units.length,
          length,
          units,
        );
        // A dead key types nothing by itself.
        const character = status === 0 ? String.fromCharCode(...units.subarray(0, Number(length[0]))) : "";
        if (character >= " " && !keys.has(character)) keys.set(character, { code, flags });
      };
      for (const [carbon, flags] of LEVELS) {
        for (let code = 0; code < 128; code++) {
          if (code >= K.kVK_ANSI_KeypadDecimal && code <= K.kVK_ANSI_Keypad9) continue;
          learn(this.#plain, code, carbon, flags);
          if (carbon === 0) learn(this.#withCommand, code, K.cmdKey, 0);
        }
      }
      const [name = "unknown", latinName] = [current, latin].map((source) =>
        system.text(c.TISGetInputSourceProperty(source, symbols.kTISPropertyInputSourceID)),
      );
      return [
        name,
        !c.TISGetInputSourceProperty(current, symbols.kTISPropertyUnicodeKeyLayoutData),
        name === latinName,
      ] as const;
    });
  }

  keyFor(character: string): Stroke | undefined {
    return this.#plain.get(character);
  }

  press({ key, modifiers }: Chord): Stroke {
    const history = HISTORY.get(key);
    if (history) return this.press({ key: history, modifiers: ["cmd", ...modifiers] });
    const flags = flagsOf(modifiers);
    const command = flags & K.kCGEventFlagMaskCommand ? this.#withCommand.get(key) : undefined;
    const stroke = NAMED.get(key) ?? command ?? this.#plain.get(key);
    if (isNamedKey(key) && !stroke) throw new Problem("unsupported", `a Mac app takes no ${key} key`);
    if (flags === 0 && !isNamedKey(key)) return { code: 0, flags: 0, ...stroke, text: key };
    if (!stroke)
      throw new Problem("unsupported", `the keyboard layout has no key for ${quote(key)}`, {
        next: "Use the command's menu item.",
      });
    return { code: stroke.code, flags: stroke.flags | flags };
  }

  /** The chord for a key that the user pressed, as `parseKeys` would give it: shift+a for a capital, but "!" alone. */
  chordOf(code: number, flags: number): Chord | undefined {
    const modifiers = modifiersOf(flags);
    const find = (keys: Map<string, Stroke>, held?: number): string | undefined =>
      [...keys].find(([, stroke]) => stroke.code === code && (held === undefined || stroke.flags === held))?.[0];
    const named = find(NAMED);
    if (named) return { modifiers, key: named };
    const typed = find(this.#plain, flagsOf(modifiers));
    if (typed) return parseKeys(typed.trim() || "space")[0];
    const key = find(modifiers.includes("cmd") ? this.#withCommand : this.#plain, 0);
    return key ? { modifiers, key } : undefined;
  }
}
