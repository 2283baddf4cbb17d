/** What the driver sends, event by event. */

import { beforeEach, describe, expect, test } from "vitest";
import { Call } from "../../../native-helper/call.ts";
import type { Input } from "../../../native-helper/drivers/driver.ts";
import { OWN_EVENT } from "../../../native-helper/drivers/macos/input/events.ts";
import { K } from "../../../native-helper/drivers/macos/native/constants.ts";
import { parseKeys } from "../../../src/protocol/keys.ts";
import { FORM } from "./apps.ts";
import { useStandIn, within } from "./engine.ts";
import { button, el, field, window } from "./standin/element.ts";
import { type FakeApp, GERMAN, US } from "./standin/stand-in.ts";

const world = useStandIn();
let form: FakeApp;
beforeEach(() => {
  form = world.mac.launch(FORM);
});

/** As the engine delivers. Resolves to the route, or to the code of the problem and whether anything was sent. */
async function deliver(
  make: (named: (name: string) => any) => Input,
  foreground = false,
  call = new Call(30_000),
  app = form,
) {
  const { window: shown, named } = await world.read(app, { scope: "all" });
  let delivery: any;
  try {
    delivery = await world.mac.driver.prepare(shown, make(named), foreground, call);
    await delivery.ready?.(call);
    await delivery.send(call);
    return delivery.route;
  } catch (error: any) {
    return `${error.code}, ${call.sent ? "sent" : "nothing sent"}`;
  } finally {
    call.end();
    await within(async (own) => delivery?.release?.(own));
  }
}

const events = (app = form) => app.log.filter(([what]) => what === "event").map(([, event]) => event);
const keys = (app = form) =>
  events(app).map(
    (event) => `${event.type === K.kCGEventKeyDown ? "down" : "up"} ${event[9]} ${event.flags.toString(16)}`,
  );
const press = (text: string) => () => ({ kind: "press", chords: parseKeys(text) }) as const;
const typing = (name: string, text: string) => (named) =>
  ({ kind: "type", node: named(name), text, mode: "keys" }) as const;
const click =
  (name: string, more = {}) =>
  (named) =>
    ({ kind: "click", at: { node: named(name) }, button: "left", count: 1, modifiers: [], ...more }) as Input;

describe("keys", () => {
  test("a shortcut goes through the layout in use, and its modifiers come up again", async () => {
    await deliver(press("cmd+z"));
    world.mac.setLayout("German", GERMAN);
    await deliver(press("cmd+z ctrl+/"));
    expect(keys()).toEqual([
      ...["down 55 100000", "down 6 100000", "up 6 100000", "up 55 0"],
      ...["down 55 100000", "down 16 100000", "up 16 100000", "up 55 0"],
      ...["down 59 40000", "down 56 60000", "down 26 60000", "up 26 60000", "up 56 40000", "up 59 0"],
    ]);
    expect(await deliver(press("tab cmd+["))).toBe("unsupported, nothing sent");
    expect(await deliver(press("recents"))).toBe("unsupported, nothing sent");
  });

  test("text goes one whole character to an event, with no flags", async () => {
    world.mac.setLayout("German", GERMAN);
    expect(await deliver(typing("Name", "yZ🙂"))).toBe("keys posted to the app");
    const down = events().filter(({ type }) => type === K.kCGEventKeyDown);
    expect(down.map((event) => [event.text, event[9], event.flags])).toEqual([
      ["y", 6, 0],
      ["Z", 16, 0],
      ["🙂", 0, 0],
    ]);
  });

  test("under an input method, text is inserted and no key is pressed", async () => {
    world.mac.setLayout("US", US, "Pinyin");
    expect(await deliver(typing("Name", "y-z & a|b"), true)).toBe("accessibility write");
    expect([form.find("Name").value, events()]).toEqual(["y-z & a|b", []]);
  });

  test("what could not arrive whole is refused before the first key", async () => {
    expect(await deliver(typing("Name", "a\tb"))).toBe("bad-arguments, nothing sent");
    expect(await deliver(typing("Name", "a".repeat(100_000)))).toBe("too-large, nothing sent");
    form.find("Name").set({ settable: ["AXValue"] });
    expect(await deliver(typing("Name", "a"))).toBe("needs-foreground, nothing sent");
    const simulator = world.mac.launch({
      name: "Simulator",
      id: "com.apple.iphonesimulator",
      build: () => [window("iPhone", [0, 0, 300, 600], [field("Search", [0, 40, 200, 20])])],
    });
    expect(await deliver(typing("Search", "abש"), true, undefined, simulator)).toBe("unsupported, nothing sent");
    expect([...events(), ...events(simulator)]).toEqual([]);
    await deliver(typing("Search", "A"), true, undefined, simulator);
    expect(keys(simulator)).toEqual(["down 56 20000", "down 0 20000", "up 0 20000", "up 56 0"]);
  });

  test("real keys stop when another app comes to the front", async () => {
    form.spec = { ...FORM, key: (event) => event.text === "c" && world.mac.activate(world.desk) };
    expect(await deliver(typing("Name", "abcdef"), true)).toBe("user-active, sent");
    expect(form.find("Name").value).toBe("abc");
    expect(events(world.desk).filter(({ type }) => type === K.kCGEventKeyDown)).toEqual([]);
  });
});

describe("pointer", () => {
  test("a posted double click names its window, its point in it, and its count", async () => {
    world.mac.activate(form);
    expect(await deliver(click("Canvas", { count: 2 }))).toBe("pointer events posted to the app");
    expect(events().map((event) => [event.type, event[1]])).toEqual([
      [5, 0],
      [1, 1],
      [2, 1],
      [1, 2],
      [2, 2],
    ]);
    const { id } = form.windows[0];
    expect(events()[1]).toMatchObject({
      x: 370,
      y: 320,
      inWindow: { x: 270, y: 220 },
      flags: 0,
      51: id,
      91: id,
      92: id,
    });
  });

  test("a stop in mid-click leaves no button and no key down", async () => {
    const call = new Call(30_000);
    const done = deliver(click("Canvas", { hold: 20_000, modifiers: ["shift"] }), true, call);
    await expect.poll(() => world.mac.realEvents.length).toBe(3);
    call.end();
    expect(await done).toBe("cancelled, sent");
    expect(world.mac.realEvents.map(({ type }) => type)).toEqual([5, 10, 1, 2, 11]);
    expect(world.mac.front).toBe(world.desk);
  });

  test("an overlay of another app that lets clicks through does not cover what is under it", async () => {
    const bounds = { x: 0, y: 0, width: 1440, height: 900 };
    world.mac.overlays = [{ pid: world.desk.pid, layer: 3, bounds, clear: true }];
    expect([await deliver(click("Canvas"), true), form.find("status").value]).toEqual(["real pointer", "Painted"]);
  });

  test("the real pointer is not used under another app's window, or while the user holds a button", async () => {
    world.mac.overlays = [
      {
        pid: world.mac.launch({ name: "Dock", id: "com.apple.dock", build: () => [] }).pid,
        layer: 20,
        bounds: { x: 0, y: 0, width: 1440, height: 900 },
        clear: true,
      },
    ];
    expect(await deliver(click("Canvas"), true)).toBe("real pointer");
    world.mac.realEvents.length = 0;
    world.mac.overlays = [{ pid: world.desk.pid, layer: 3, bounds: { x: 300, y: 250, width: 200, height: 200 } }];
    expect(await deliver(click("Canvas"), true)).toBe("covered, nothing sent");
    world.mac.set("user", { idle: 60, button: 1 });
    expect(await deliver(click("Tray"), true)).toBe("user-active, nothing sent");
    expect(world.mac.realEvents).toEqual([]);
    expect(world.mac.front).toBe(world.desk);
  });

  test("something of the app's own over the element is named, and a row out of view is scrolled to", async () => {
    form.windows[0].add(button("Banner", [200, 160, 150, 120]));
    expect(await deliver(click("Canvas", { button: "middle" }))).toBe("covered, nothing sent");
    expect(await deliver(click("Order 120", { count: 2 }))).toBe("pointer events posted to the app");
    expect(form.at(events()[1])?.value).toBe("Order 120");
  });

  test("a view with no scroll bar gets the wheel", async () => {
    form.windows[0].add(el("AXScrollArea", { AXDescription: "Map", frame: [380, 300, 200, 100] }));
    await deliver((named) => ({ kind: "scroll", at: { node: named("Map") }, direction: "down", pages: 1 }));
    expect(events().reduce((sum, { up = 0 }) => sum + up, 0)).toBe(-90);
    expect(events().at(-1)).toMatchObject({ type: 22, x: 580, y: 450 });
  });

  test("when AXFrontmost succeeds and does nothing, the app is activated the other way", async () => {
    form.spec = { ...FORM, written: (_, name) => (name === "AXFrontmost" ? 0 : undefined) };
    expect(await deliver(typing("Name", "hi"), true)).toBe("real keyboard");
    expect(form.find("Name").value).toBe("hi");
  });
});

test("a recording hears the user's input to that app, and not ours or another app's", async () => {
  const { window: shown, named } = await world.read(form);
  const heard: any[] = [];
  const observe = () =>
    within(async (call) => world.mac.driver.observe?.(shown.app, (input) => heard.push(input), call));
  world.mac.set("monitoring", false);
  await expect(observe()).rejects.toMatchObject({ code: "permission" });
  world.mac.set("monitoring", true);
  const stop = await observe();
  world.mac.userEvent(world.desk, { type: 10, 9: 0 });
  world.mac.userEvent(form, { type: 10, 9: 0, 42: OWN_EVENT });
  world.mac.userEvent(form, { type: 1, 1: 2, x: 120, y: 150 });
  const [shift, command] = [K.kCGEventFlagMaskShift, K.kCGEventFlagMaskCommand];
  for (const [code, flags] of [
    [0, 0],
    [0, shift],
    [18, shift],
    [49, 0],
    [1, command | shift],
    [36, 0],
  ])
    world.mac.userEvent(form, { type: 10, 9: code, flags });
  await expect.poll(() => heard.length).toBe(7);
  expect(heard[0]).toEqual({
    kind: "click",
    window: shown.id,
    key: named("Count").key,
    point: { x: 20, y: 50 },
    button: "left",
    count: 2,
    modifiers: [],
  });
  expect(heard.slice(1).map(({ chord }) => chord)).toEqual(parseKeys("a A ! space cmd+shift+s enter"));

  heard.length = 0;
  const pointer = (type: number, x: number, y: number, flags = 0) =>
    world.mac.userEvent(form, { type, 1: 1, x, y, flags });
  pointer(K.kCGEventLeftMouseUp, 122, 151);
  pointer(K.kCGEventLeftMouseDown, 350, 300, shift);
  pointer(K.kCGEventLeftMouseUp, 350, 420);
  pointer(K.kCGEventScrollWheel, 350, 420);
  pointer(K.kCGEventLeftMouseDown, 1400, 850);
  await expect.poll(() => heard.length).toBe(4);
  expect(heard).toMatchObject([
    { kind: "click", key: named("Canvas").key, modifiers: ["shift"] },
    { kind: "drag", key: named("Tray").key, point: { x: 250, y: 320 } },
    { kind: "scroll" },
    { kind: "missed" },
  ]);

  heard.length = 0;
  form.at = ({ x }) => form.find(["File", "Export", "PDF"][x]);
  for (const x of [0, 1, 2]) pointer(K.kCGEventLeftMouseDown, x, 10);
  await expect.poll(() => heard).toEqual([{ kind: "menu", window: shown.id, path: ["File", "Export", "PDF"] }]);
  stop?.();
});
