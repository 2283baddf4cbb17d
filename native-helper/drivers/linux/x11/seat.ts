/** The pointer and the keyboard, through XTEST. */
import type { Point } from "../../../../src/protocol/node.ts";
import type { Pointer, Seat } from "../window-system.ts";
import { Keyboard, readKeymap } from "./keyboard.ts";
import { recordPresses } from "./record.ts";
import type { Server } from "./server.ts";
import { userWatch } from "./user.ts";
import { pidOf, windowsAt } from "./windows.ts";

const [BUTTON_PRESS, BUTTON_RELEASE, MOTION] = [4, 5, 6];
const BUTTONS = 0x1f00;
const [FROZEN, FLOWING] = [0, 1];

interface PointerState {
  rootX: number;
  rootY: number;
  keyMask: number;
}

export function x11Seat(x: Server): Seat {
  const state = async (): Promise<PointerState> => (await x.core.ask("QueryPointer", x.root)) as PointerState;
  return {
    engage: async () => void (await x.require("screen-saver")),
    async activity(): ReturnType<Seat["activity"]> {
      const saver = await x.require("screen-saver");
      const [info, keys, { keyMask }] = await Promise.all([
        saver.ask<{ idle: number }>("QueryInfo", x.root),
        x.core.ask<Buffer>("QueryKeymap"),
        state(),
      ]);
      return { idle: info?.idle ?? 0, held: Boolean(keys?.some(Boolean) || keyMask & BUTTONS) };
    },
    async position(): Promise<Point> {
      const { rootX, rootY } = await state();
      return { x: rootX, y: rootY };
    },
    async focusPid(): Promise<number | undefined> {
      const focus = (await x.core.ask<{ focus: number }>("GetInputFocus"))?.focus ?? 0;
      return focus > 1 ? pidOf(x, focus) : undefined;
    },
    windowsAt: (point) => windowsAt(x, point),
    isCarrying: async () => Boolean(await x.core.ask<number>("GetSelectionOwner", await x.atom("XdndSelection"))),
    async pointer(): Promise<Pointer> {
      const test = await x.require("xtest");
      return {
        move: (point) => test.send("FakeInput", MOTION, 0, 0, x.root, point.x, point.y),
        button: (button, down) => test.send("FakeInput", down ? BUTTON_PRESS : BUTTON_RELEASE, button, 0, 0, 0, 0),
      };
    },
    keys: () => Keyboard.take(x),
    sync: () => x.sync(),
    watchUser: userWatch(x),
    record: (_, listener) => recordPresses(listener),
    keymap: () => readKeymap(x),
    async holdClicks(): Promise<() => void> {
      // This fails, harmlessly, while a menu or a pressed button has the pointer.
      await x.core.ask("GrabPointer", x.root, 0, 0, FROZEN, FLOWING, 0, 0, 0);
      return () => x.core.send("UngrabPointer", 0);
    },
  };
}
