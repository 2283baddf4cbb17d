/** Says where each of the user's inputs to an app went. */
import { contains, type Point } from "../../../src/protocol/node.ts";
import { relativeTo } from "../../../src/protocol/rect.ts";
import { type Call, withCall } from "../../call.ts";
import { isDrag } from "../common/drag.ts";
import type { UserInput } from "../driver.ts";
import type { Tapped } from "./ax/observer.ts";
import type { WindowFacts } from "./ax/windows.ts";
import type { Connection } from "./connection.ts";
import { Layout, modifiersOf } from "./input/layout.ts";
import type { Mac } from "./mac.ts";

const PLACING_MS = 3_000;
const MISSED: UserInput = { kind: "missed" };

function frontOf(windows: WindowFacts[]): string | undefined {
  return (windows.find(({ active }) => active) ?? windows.find(({ kind }) => kind !== "popup"))?.id;
}

class Placer {
  readonly #mac: Mac;
  readonly #thread: Connection["thread"];
  #down: { point: Point; window?: WindowFacts } | undefined;

  constructor(mac: Mac, { thread }: Connection) {
    this.#mac = mac;
    this.#thread = thread;
  }

  /** The element is asked for first, since the input may be about to remove it. */
  async place(input: Tapped, call: Call): Promise<UserInput | undefined> {
    if (input.kind === "wheel") return { kind: "scroll" };
    if (input.kind !== "key") return this.#pointed(input, call);
    const chord = new Layout(this.#mac.system).chordOf(input.code, input.flags);
    if (!chord) return undefined;
    const [key, windows] = await Promise.all([
      this.#thread.ask(call, "follow", "app", "AXFocusedUIElement"),
      this.#thread.ask(call, "windows"),
    ]);
    const window = frontOf(windows);
    return window ? { kind: "key", window, key, chord } : MISSED;
  }

  async #pointed(input: Extract<Tapped, { point: Point }>, call: Call): Promise<UserInput | undefined> {
    const [thread, down] = [this.#thread, this.#down];
    const { point } = input;
    this.#down = undefined;
    if (input.kind === "up" && !(down && isDrag(down.point, point))) return undefined;
    const key = await thread.ask(call, "keyAt", point);
    const path = key === undefined ? undefined : await thread.ask(call, "commandPath", key);
    const windows = await thread.ask(call, "windows");
    if (path?.length === 0) {
      // A command is chosen by a click of its own, or by letting go of the press that opened its menu.
      if (input.kind === "down") this.#down = { point };
      return undefined;
    }
    const front = frontOf(windows);
    if (path) return front ? { kind: "menu", window: front, path } : MISSED;
    const under = windows.find(({ bounds, minimized }) => bounds && !minimized && contains(bounds, point));
    const window = input.kind === "down" || under?.kind === "popup" ? under : down?.window;
    if (!window?.bounds) return input.kind === "down" ? MISSED : undefined;
    const at = { window: window.id, key, point: relativeTo(window.bounds, point) };
    if (input.kind === "up") return { kind: "drag", ...at };
    this.#down = { point, window };
    return { kind: "click", ...at, button: input.button, count: input.count, modifiers: modifiersOf(input.flags) };
  }
}

export function observeUser(
  mac: Mac,
  connection: Connection,
  listener: (input: UserInput) => void,
  call: Call,
): Promise<() => void> {
  const placer = new Placer(mac, connection);
  let placed = Promise.resolve();
  return connection.listen(
    "input",
    (event) => {
      if (!("input" in event)) return;
      placed = placed.then(async () => {
        const input = await withCall(PLACING_MS, (own) => placer.place(event.input, own)).catch(() => MISSED);
        if (input) listener(input);
      });
    },
    call,
  );
}
