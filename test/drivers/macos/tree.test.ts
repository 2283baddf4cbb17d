import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Call } from "../../../native-helper/call.ts";
import { NODE_ATTRIBUTES, toNode } from "../../../native-helper/drivers/macos/ax/nodes.ts";
import { LIMITS } from "../../../src/protocol/limits.ts";
import { CHAT, FORM } from "./apps.ts";
import { useStandIn, within } from "./engine.ts";
import { button, el, type FakeElement, field, label, table, window } from "./standin/element.ts";
import { Native, url } from "./standin/library.ts";

const world = useStandIn();
const showing = (children: FakeElement[], more = {}) =>
  world.mac.launch({ name: "App", build: () => [window("App", [100, 100, 600, 500], children)], ...more });
const numbered = (count: number, noun: string) => Array.from({ length: count }, (_, i) => `${noun} ${i + 1}`);

const squeezed = (y: number) => (y < 40 ? [0, 40, 600, 1] : y >= 440 ? [0, 439, 600, 1] : [0, y, 600, 20]);

describe("cost", () => {
  test("a read takes about one message for each element in view", async () => {
    const form = world.mac.launch(FORM);
    await world.read(form);
    const { nodes, messages } = await world.read(form);
    console.log(`form: ${messages} messages for ${nodes.length} elements`);
    expect(messages / nodes.length).toBeLessThan(1.2);
  });

  test("of 20,000 rows, those out of view are never built", async () => {
    const app = showing([table("Big", [0, 40, 600, 400], numbered(20_000, "Row"))]);
    const before = world.mac.count("unbuilt");
    const { named, nodes, messages } = await world.read(app, { seek: { texts: ["Row 19999"] } });
    console.log(`table: ${messages} messages for ${nodes.length} elements`);
    expect(named("Big")).toMatchObject({ more: true, rows: { first: 1, last: 20, total: 20_000 } });
    expect(world.mac.count("unbuilt") - before).toBe(0);
    expect(messages / nodes.length).toBeLessThan(1.2);

    const all = await world.read(app, { scope: "all", limit: 500 });
    expect(all.nodes.length).toBeLessThan(520);
    expect(all.named("Big").rows.last).toBeGreaterThan(100);
    const found = await world.read(app, { seek: { texts: ["Row 777"], thorough: true } });
    expect(found.named("Row 777").offscreen).toBe(true);
    expect(found.named("Row 776")).toBeUndefined();
    const again = await world.read(app, { seek: { keys: [found.named("Row 777").key] } });
    expect(again.named("Row 777").key).toBe(found.named("Row 777").key);
    expect(again.messages).toBeLessThan(messages + 10);
  });

  test.each([
    ["as WebKit places them", (y: number) => [0, y, 600, 20], 40],
    ["as Chromium squeezes them", squeezed, 40],
    ["in a box of Chromium's that scrolls by itself", squeezed, 0],
  ])("a page of 5,000 lines, %s, is read only where it shows", async (_, place, top) => {
    const frame = [0, top, 600, 480 - 2 * top];
    const lines = numbered(5_000, "Line").map((text, i) => label(text, place(40 + (i - 2_000) * 20)));
    const app = showing([el("AXScrollArea", { frame }, [el("AXWebArea", { frame }, lines)])]);
    const { nodes, messages } = await world.read(app);
    expect(nodes.filter(({ role }) => role === "text").map(({ name }) => name)).toEqual(
      numbered(2_020, "Line").slice(2_000),
    );
    expect(nodes.find(({ role }) => role === "document")?.more).toBe(true);
    expect(messages).toBeLessThan(80);
  });

  test("a menu path reads only the menus on it", async () => {
    const { named, messages } = await world.read(world.mac.launch(FORM), {
      seek: { menus: true, texts: ["File", "Export", "PDF"] },
    });
    expect(named("PDF").offscreen).toBe(true);
    expect(messages).toBeLessThan(100);
  });

  test("10,000 snapshots leak nothing", async () => {
    const app = showing([button("One", [0, 40, 50, 20]), field("Two", [0, 70, 50, 20])]);
    const { window: shown } = await world.read(app);
    const counts = () => [world.mac.count("held"), world.mac.count("alive")];
    const read = () => within((call) => world.mac.driver.read(shown, { scope: "view", limit: 100 }, call), 100_000);
    const before = counts();
    for (let batch = 0; batch < 100; batch++) await Promise.all(Array.from({ length: 100 }, read));
    await expect.poll(counts).toEqual(before);
  }, 180_000);
});

describe("odd trees", () => {
  test("a cycle and a chain 20,000 deep both end", async () => {
    let chain = el("AXGroup");
    for (let depth = 0; depth < 20_000; depth++) chain = el("AXGroup", {}, [chain]);
    const loop = el("AXGroup", { AXTitle: "Loop" });
    const app = showing([loop, chain]);
    loop.set({ AXChildren: [loop, app.windows[0], app.root] });
    const { nodes, named } = await world.read(app);
    expect(new Set(nodes.map(({ key }) => key)).size).toBe(nodes.length);
    expect(named("Loop").children).toEqual([]);
    expect(nodes.length).toBeLessThan(LIMITS.depth + 10);
    expect(nodes.filter(({ more }) => more)).toHaveLength(1);
  });

  test("one element that fails spoils no read, and does not pass for empty", async () => {
    const { named } = await world.read(
      showing([
        field("Choking", [0, 40, 50, 20], { AXValue: "held", AXChokesOn: "AXValue" }),
        el("AXGroup", { AXTitle: "Closed", AXChokesOn: "AXChildren" }, [button("Inner", [0, 70, 50, 20])]),
        el("AXGroup", { AXTitle: "Crashed", AXOrphaned: true }),
      ]),
    );
    expect([named("Choking").valueCut, named("Closed").more, named("Crashed")]).toEqual([true, true, undefined]);
  });

  test("a key stays with its element and is never given to another", async () => {
    const app = showing([button("Save", [0, 40, 50, 20]), button("Send", [60, 40, 50, 20])]);
    const first = await world.read(app);
    app.windows[0].add(button("New", [120, 40, 50, 20]), 0);
    app.find("Save").remove();
    const second = await world.read(app);
    expect(second.named("Send").key).toBe(first.named("Send").key);
    expect(first.nodes.map(({ key }) => key)).not.toContain(second.named("New").key);
    const input = { kind: "act", node: first.named("Save"), action: "press" } as const;
    await expect(within((call) => world.mac.driver.prepare(first.window, input, false, call))).rejects.toMatchObject({
      code: "stale",
    });
  });

  test("values of every type are decoded by their own type", async () => {
    const { named } = await world.read(
      showing([
        el("AXSlider", { AXTitle: "Float", AXValue: Math.fround(0.3) }),
        el("AXDateField", { AXTitle: "Date", AXValue: new Date("2026-03-04T05:06:07Z") }),
        el("AXTextArea", { AXTitle: "Rich", AXValue: new Native("attributed", [], "", ["a\0b 🙂"]) }),
        el("AXTextArea", { AXTitle: "Huge", AXValue: "x".repeat(LIMITS.text + 5) }),
        el("AXCheckBox", { AXTitle: "Mixed", AXValue: 2 }),
        el("AXLink", {
          AXTitle: "Link",
          AXURL: url("https://example.com/"),
          AXChildren: "no list",
          AXEnabled: "no flag",
        }),
      ]),
    );
    expect(["Float", "Date", "Rich"].map((name) => named(name).value)).toEqual([
      "0.3",
      "2026-03-04T05:06:07.000Z",
      "a\0b 🙂",
    ]);
    expect([named("Huge").value.length, named("Huge").valueCut, named("Mixed").checked, named("Link").url]).toEqual([
      LIMITS.text,
      true,
      "mixed",
      "https://example.com/",
    ]);
  });

  test("whatever an app answers, the node is well formed and a password has no value", () => {
    const roles = fc.constantFrom(
      "AXTextField",
      "AXSecureTextField",
      "AXStaticText",
      "AXSlider",
      "AXCheckBox",
      "constructor",
    );
    const answers = fc.dictionary(
      fc.constantFrom(...NODE_ATTRIBUTES),
      fc.oneof(roles, fc.anything({ withDate: true })),
    );
    fc.assert(
      fc.property(answers, (attributes) => {
        const { role, name, value = "", password } = toNode("k", attributes, {});
        expect([typeof role, typeof name, typeof value]).toEqual(["string", "string", "string"]);
        if ([attributes.AXRole, attributes.AXSubrole].includes("AXSecureTextField"))
          expect([password, value]).toEqual([true, ""]);
      }),
      { seed: 3, numRuns: 500 },
    );
  });
});

describe("apps that are in the way", () => {
  test("a hung app delays only its own calls, and gets nothing once its call has ended", async () => {
    const form = world.mac.launch(FORM);
    const { window: shown, named } = await world.read(form);
    const { driver } = world.mac;
    const click = { kind: "act", node: named("Count"), action: "press" } as const;
    const delivery = await within((call) => driver.prepare(shown, click, false, call));
    form.hang();
    await expect(world.read(form)).rejects.toMatchObject({ code: "timeout", message: "the app does not answer" });
    const before = world.mac.count("messages");
    const stuck = world.read(form).catch(() => {});
    await expect.poll(() => world.mac.count("messages")).toBeGreaterThan(before);
    const call = new Call(30_000);
    const queued = delivery.send(call);
    call.end();
    await expect(queued).rejects.toMatchObject({ code: "cancelled" });
    expect((await world.read(world.desk)).named("Draft")).toBeDefined();
    form.hang(false);
    await stuck;
    await world.read(form);
    expect(form.presses("Count")).toBe(0);
  });

  test("a locked screen is a refusal and never an empty window", async () => {
    world.mac.set("session", { CGSSessionScreenIsLocked: true });
    await expect(world.windows(world.desk)).rejects.toThrow("locked");
    world.mac.set("session", {});
    world.desk.root.set({ AXChildren: [world.desk.root] });
    await expect(world.windows(world.desk)).rejects.toThrow("locked");
  });

  test("Electron's tree is asked for once, waited for, and switched off again", async () => {
    const chat = world.mac.launch(CHAT);
    const reads = await Promise.all([world.read(chat), world.read(chat)]);
    expect(reads.map(({ named }) => named("Message")?.role)).toEqual(["textbox", "textbox"]);
    await world.mac.driver.dispose();
    expect(chat.log).toEqual([true, false].map((value) => ["set", "AXManualAccessibility", value]));
  });

  test("a browser's window names the page that it shows now", async () => {
    const page = (address: string, width: number) =>
      el("AXScrollArea", {}, [el("AXWebArea", { AXURL: url(address), frame: [0, 40, width, 400] })]);
    const tabs = el("AXTabGroup", {}, [page("https://sidebar.example/", 100), page("https://one.example/", 500)]);
    const safari = showing([el("AXSplitGroup", {}, [tabs])], { id: "com.apple.Safari" });
    expect((await world.windows(safari))[0].url).toBe("https://one.example/");
    tabs.set({ AXChildren: [tabs.add(page("https://two.example/", 500))] });
    expect((await world.windows(safari))[0].url).toBe("https://two.example/");
  });
});

test("signals carry the keys of the tree, leave out focus, and cost the app nothing", async () => {
  const form = world.mac.launch(FORM);
  const { window: shown, named } = await world.read(form);
  const signals: unknown[] = [];
  const stop = await within(async (call) =>
    world.mac.driver.watch?.(shown.app, (signal) => signals.push(signal), call),
  );
  const messages = world.mac.count("messages");
  form.announce("AXFocusedUIElementChanged", form.find("Name"));
  form.announce("AXSelectedTextChanged", form.find("Name"));
  form.find("Volume").set({ AXValue: 5 });
  form.find("Nothing").remove();
  form.root.add(window("Second", [0, 0, 200, 200], []));
  await expect.poll(() => signals).toEqual([{ key: named("Volume").key }, { key: named("Form").key }, {}]);
  expect(world.mac.count("messages")).toBe(messages);
  stop?.();
});
