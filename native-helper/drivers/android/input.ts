/** Strokes as arguments to Android's `input` command. */
import { type Chord, isNamedKey, type Modifier, type NamedKey } from "../../../src/protocol/keys.ts";
import type { Point } from "../../../src/protocol/node.ts";
import { quote } from "../../../src/protocol/text.ts";
import { isAscii, pieces, requireAscii, type Stroke, unsupported } from "../common/phone/phone.ts";
import { command } from "./adb.ts";
import { commitCommand, type Keyboards } from "./input-method.ts";

/** `draganddrop` counts its long press as part of the duration. */
const LONG_PRESS_MS = 500;
/** Before Android 12 each `input` starts a VM, which takes longer than a double tap may. */
const QUICK_INPUT_SDK = 31;
/** Before Android 13 `keycombination` is missing or leaves the modifiers off the key. */
const COMBINATION_SDK = 33;

// biome-ignore format: a table
/** Where Android's name is not ours in capitals. */
const KEYS: Partial<Record<NamedKey, string>> & Record<string, string> = {
  backspace: "DEL", delete: "FORWARD_DEL", end: "MOVE_END", pageup: "PAGE_UP", pagedown: "PAGE_DOWN",
  up: "DPAD_UP", down: "DPAD_DOWN", left: "DPAD_LEFT", right: "DPAD_RIGHT",
  recents: "APP_SWITCH", volumeup: "VOLUME_UP", volumedown: "VOLUME_DOWN",
  ",": "COMMA", ".": "PERIOD", "-": "MINUS", "=": "EQUALS", "+": "PLUS", "/": "SLASH", "\\": "BACKSLASH",
  ";": "SEMICOLON", "'": "APOSTROPHE", "`": "GRAVE", "[": "LEFT_BRACKET", "]": "RIGHT_BRACKET",
};
const MODIFIERS: Record<Modifier, string> = { cmd: "CTRL", ctrl: "CTRL", alt: "ALT", shift: "SHIFT", meta: "META" };

function xy({ x, y }: Point): number[] {
  return [Math.floor(x), Math.floor(y)];
}

function chordCommand({ key, modifiers }: Chord, sdk: number): string {
  const name = KEYS[key] ?? (isNamedKey(key) || /^[a-z\d]$/.test(key) ? key.toUpperCase() : undefined);
  if (!name) throw unsupported(`Android has no key ${quote(key)}`, "Use type for text.");
  if (modifiers.length === 0) return command("input", "keyevent", `KEYCODE_${name}`);
  if (sdk < COMBINATION_SDK) throw unsupported("keys with modifiers need Android 13", "Use the app's own controls.");
  const held = new Set(modifiers.map((modifier) => `KEYCODE_${MODIFIERS[modifier]}_LEFT`));
  return command("input", "keycombination", ...held, `KEYCODE_${key === "home" ? "MOVE_HOME" : name}`);
}

/** The command lines for a stroke, to be run in turn. */
export function commandsFor(stroke: Stroke, sdk: number, keyboards?: Keyboards): string[] {
  switch (stroke.kind) {
    case "tap": {
      const { point, count, hold } = stroke;
      if (count > 1 && sdk < QUICK_INPUT_SDK) throw unsupported("a double tap needs Android 12", "Click once.");
      const once = hold
        ? command("input", "swipe", ...xy(point), ...xy(point), hold)
        : command("input", "tap", ...xy(point));
      // Two taps less than 40 ms apart are not a double tap.
      return [Array(count).fill(once).join(" && sleep 0.05 && ")];
    }
    case "swipe": {
      const { from, to, ms, grab } = stroke;
      return [command("input", grab ? "draganddrop" : "swipe", ...xy(from), ...xy(to), grab ? ms + LONG_PRESS_MS : ms)];
    }
    case "text":
      if (keyboards && !isAscii(stroke.text)) return [commitCommand(stroke.text, keyboards)];
      requireAscii(stroke.text, "Ask the user to install ADBKeyBoard on the device, which takes any script.");
      // `input` reads %s as a space and has no escape for it, so a literal one goes in two halves.
      return stroke.text
        .split(/(?<=%)(?=s)/)
        .flatMap((part) => pieces([...part]))
        .map((piece) => command("input", "text", piece.join("").replaceAll(" ", "%s")));
    case "erase": {
      // Both ways, since the End key stops at the end of a line and an arrow key would leave the field.
      const keys = ["KEYCODE_DEL", "KEYCODE_FORWARD_DEL"].flatMap((key) => Array<string>(stroke.length).fill(key));
      return pieces(keys).map((piece) => command("input", "keyevent", ...piece));
    }
    case "end":
      return [chordCommand({ key: "end", modifiers: sdk < COMBINATION_SDK ? [] : ["ctrl"] }, sdk)];
    case "chord":
      return [chordCommand(stroke.chord, sdk)];
  }
}
