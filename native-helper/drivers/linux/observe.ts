/** Tells which of the user's presses go to one app. The rest are dropped at once. */
import { Problem } from "../../../src/protocol/errors.ts";
import { contains, type Rect } from "../../../src/protocol/node.ts";
import { relativeTo } from "../../../src/protocol/rect.ts";
import { isDrag } from "../common/drag.ts";
import type { UserInput, Window } from "../driver.ts";
import type { Foreground } from "./input/foreground.ts";
import type { Owned, Press } from "./window-system.ts";
import { systemIdOf } from "./windows.ts";
import { chordOf, modifiersIn } from "./x11/record.ts";

const BUTTONS = [undefined, "left", "middle", "right"] as const;
const WHEEL = [4, 5, 6, 7];
const DOUBLE_CLICK_MS = 400;
const DOUBLE_CLICK_PIXELS = 5;

/** The desktop just before a press, which may well close the window that it goes to. */
interface Layout {
  stack: (Owned & { bounds: Rect })[];
  /** Where keys go. */
  focus: Owned | undefined;
  listed: Window[];
  keymap: number[][];
}

export async function observeUser(
  foreground: Foreground,
  pid: number | undefined,
  windows: () => Promise<Window[]>,
  listener: (input: UserInput) => void,
): Promise<() => void> {
  const { system } = foreground;
  if (!system.seat.record) {
    throw new Problem("unsupported", "this Wayland desktop does not let one app see the input that goes to another", {
      next: "Have an agent do the steps, and save those as a recipe.",
    });
  }
  const survey = async (): Promise<Layout> => {
    const [stack, active, [menu], listed, keymap] = await Promise.all([
      system.shown(),
      system.active(),
      system.menus(),
      windows(),
      system.seat.keymap(),
    ]);
    return { stack, focus: menu ?? stack.find(({ id }) => id === active), listed, keymap };
  };
  let layout: Promise<Layout | undefined> = Promise.resolve(await survey());
  let waiting = false;
  const refresh = (): void => {
    if (waiting) return;
    waiting = true;
    layout = layout.then(() => {
      waiting = false;
      return survey().catch(() => undefined);
    });
  };
  let last: (Press & { count: number }) | undefined;
  /** The window of the last click, while its button is down. */
  let held: Window | undefined;
  const report = (press: Press, { stack, focus, listed, keymap }: Layout): void => {
    const { point, detail } = press;
    const target = press.kind === "key" ? focus : stack.find(({ bounds }) => contains(bounds, point));
    if (press.kind === "release") {
      const over = listed.find((each) => each.kind === "popup" && systemIdOf(each) === target?.id) ?? held;
      if (held && over?.bounds && last && isDrag(last.point, point))
        listener({ kind: "drag", window: over.id, point: relativeTo(over.bounds, point) });
      held = undefined;
      return;
    }
    if (!target || target.pid !== pid) return;
    if (press.kind === "key" && detail === 0) listener({ kind: "missed" });
    if (press.kind === "button" && WHEEL.includes(detail)) listener({ kind: "scroll" });
    // A menu that is not listed is part of its window's tree.
    const window = listed.find((each) => systemIdOf(each) === target.id) ?? listed.find(({ kind }) => kind !== "popup");
    const chord = press.kind === "key" ? chordOf(keymap[detail] ?? [], press.state) : undefined;
    const button = press.kind === "button" ? BUTTONS[detail] : undefined;
    if (window && chord) listener({ kind: "key", window: window.id, chord });
    if (!window?.bounds || !button || (target.managed && !contains(window.bounds, point))) return;
    const near = last && Math.hypot(last.point.x - point.x, last.point.y - point.y) <= DOUBLE_CLICK_PIXELS;
    const count =
      last && near && last.detail === detail && press.time - last.time <= DOUBLE_CLICK_MS ? (last.count % 3) + 1 : 1;
    last = { ...press, count };
    held = window;
    listener({
      kind: "click",
      window: window.id,
      point: relativeTo(window.bounds, point),
      button,
      count,
      modifiers: modifiersIn(press.state),
    });
  };
  const stopRecording = await system.seat.record(pid, (press) => {
    if (!foreground.inUse) void layout.then((known) => known && report(press, known));
  });
  const stopWatching = system.watch(refresh);
  return () => {
    stopRecording();
    stopWatching();
  };
}
