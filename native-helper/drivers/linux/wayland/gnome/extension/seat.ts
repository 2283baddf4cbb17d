/** The state of the pointer and the keyboard, and the clipboard. Buttons and keys go through the portal instead. */
import type { Point } from "../../../../../../src/protocol/node.ts";
import type { SeatState } from "../../messages.ts";
import type { Methods } from "../messages.ts";
import { type Gnome, type GObject, sleep } from "./gnome.ts";
import { shellHasInput } from "./windows.ts";

const HELD = ["SHIFT", "CONTROL", "MOD1", "MOD4", "MOD5", "BUTTON1", "BUTTON2", "BUTTON3"];
const MOVE_MS = 500;

export function layoutOf({ KeyboardManager }: Gnome): number {
  return KeyboardManager.getKeyboardManager().currentLayout?.groupIndex ?? 0;
}

export function seatOf(gnome: Gnome): SeatState {
  const { Clutter, Main, global } = gnome;
  const [x, y, modifiers] = global.get_pointer();
  const isOn = (name: string): boolean => Boolean(modifiers & Clutter.ModifierType[`${name}_MASK`]);
  const focus = shellHasInput(gnome) ? undefined : global.display.focus_window;
  return {
    position: { x, y },
    idle: global.backend.get_core_idle_monitor().get_idletime(),
    held: HELD.some(isOn),
    capsLock: isOn("LOCK"),
    layout: layoutOf(gnome),
    focusPid: focus?.get_pid(),
    takesText: Boolean(focus && Main.inputMethod.currentFocus),
  };
}

/** The press that Mutter is handling, if it is handling one. An input method hands each key back once it has seen it. */
export function currentPress({ Clutter }: Gnome): GObject | undefined {
  const event = Clutter.get_current_event();
  if (!event || event.get_flags() & Clutter.EventFlags.FLAG_INPUT_METHOD) return undefined;
  const { KEY_PRESS, BUTTON_PRESS, TOUCH_BEGIN } = Clutter.EventType;
  return [KEY_PRESS, BUTTON_PRESS, TOUCH_BEGIN].includes(event.type()) ? event : undefined;
}

/** A button's place, or null for a key. */
export function placeOf({ Clutter }: Gnome, press: GObject): Point | null {
  const [x, y] = press.get_coords();
  return press.type() === Clutter.EventType.KEY_PRESS ? null : { x, y };
}

/** The portal takes a place only on a monitor that is being filmed, and a warp is not told to the app under the pointer. */
export function createPointer({ Clutter, global }: Gnome): GObject {
  const backend = global.stage.context?.get_backend() ?? Clutter.get_default_backend();
  return backend.get_default_seat().create_virtual_device(Clutter.InputDeviceType.POINTER_DEVICE);
}

/** Mutter moves the pointer on another thread. */
export async function movePointer(gnome: Gnome, pointer: GObject, point: Point): Promise<boolean> {
  const { GLib, global } = gnome;
  pointer.notify_absolute_motion(GLib.get_monotonic_time(), point.x, point.y);
  for (let waited = 0; waited < MOVE_MS; waited++) {
    await sleep(gnome, 1);
    const [x, y] = global.get_pointer();
    if (x === point.x && y === point.y) return true;
  }
  return false;
}

/** As the on-screen keyboard types a character that the layout lacks. */
export function commitText(gnome: Gnome, text: string): boolean {
  const { takesText } = seatOf(gnome);
  if (takesText) gnome.Main.inputMethod.commit(text);
  return takesText;
}

export async function readClipboard({ St }: Gnome): Promise<ReturnType<Methods["readClipboard"]>> {
  const clipboard = St.Clipboard.get_default();
  if (clipboard.get_mimetypes(St.ClipboardType.CLIPBOARD).includes("x-kde-passwordManagerHint"))
    return { text: "", secret: true };
  const text = await new Promise<string | null>((resolve) =>
    clipboard.get_text(St.ClipboardType.CLIPBOARD, (_: unknown, read: string | null) => resolve(read)),
  );
  return { text: text ?? "", secret: false };
}

export function writeClipboard({ St }: Gnome, text: string): void {
  St.Clipboard.get_default().set_text(St.ClipboardType.CLIPBOARD, text);
}
