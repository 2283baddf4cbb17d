/** The real engine over the real driver, against the stand-in. The app's own state and log have the last word. */

import { beforeEach, describe, expect, test } from "vitest";
import { CHAT, FORM, TERMINAL } from "./apps.ts";
import { useStandIn } from "./engine.ts";
import { button, el, field, window } from "./standin/element.ts";
import type { FakeApp } from "./standin/stand-in.ts";

const world = useStandIn();
let form: FakeApp;
const run = (verb: string, args: object = {}) => world.run(verb, { app: "Form", ...args });
const text = async (verb: string, args: object = {}) => (await run(verb, args)).text;
const status = () => form.find("status").value;

beforeEach(() => {
  form = world.mac.launch(FORM);
});

function expectUserUndisturbed() {
  expect(world.mac.front).toBe(world.desk);
  expect(world.mac.pointer).toEqual({ x: 700, y: 500 });
  expect(world.desk.log.filter(([what]) => what === "event")).toEqual([]);
}

describe("in the background", () => {
  test("a snapshot shows the controls and the rows in view", async () => {
    const snapshot = await text("snapshot");
    for (const line of [
      /button "Locked" e\d+ disabled/,
      /textbox "City:"/,
      /textbox "Serial".* readonly/,
      /table "Orders".*rows 1-10 of 200/,
    ]) {
      expect(snapshot).toMatch(line);
    }
    expect(await text("snapshot", { find: "Order 150" })).toContain("Order 150");
  });

  test("a click is verified by its effect, and is unverified without one", async () => {
    expect(await text("click", { target: "Count" })).toMatch(/^verified[\s\S]*Counted 1/);
    expect(await text("click", { target: "Nothing" })).toMatch(/^unverified/);
    expect(await text("click", { target: "Locked" })).toMatch(/^refused \(disabled\)/);
    expect(["Count", "Nothing", "Locked"].map((name) => form.presses(name))).toEqual([1, 1, 0]);
    expectUserUndisturbed();
  });

  test("an effect that the app does not announce is still seen", async () => {
    form.find("Nothing").props.press = () => form.find("status").set({ AXValue: "Quietly" }, "");
    expect(await text("click", { target: "Nothing" })).toMatch(/^verified[\s\S]*Quietly/);
  });

  test("in Safari a write counts, but is not made while another field has the focus", async () => {
    const [name, stuck] = [
      field("Name", [0, 40, 200, 20]),
      field("Stuck", [0, 70, 200, 20], { settable: ["AXValue"] }),
    ];
    const page = el("AXWebArea", { AXURL: "https://example.com/", frame: [0, 28, 400, 272] }, [name, stuck]);
    world.mac.launch({
      name: "Safari",
      id: "com.apple.Safari",
      build: () => [window("Page", [0, 0, 400, 300], [page])],
    });
    expect(await text("type", { app: "Safari", target: "Name", text: "Ann" })).toMatch(/^verified/);
    expect(await text("type", { app: "Safari", target: "Stuck", text: "Bob" })).toMatch(
      /^refused \(needs-foreground\)/,
    );
    expect([name.value, stuck.value]).toEqual(["Ann", ""]);
  });

  test("a file panel takes writes, but no posted keys", async () => {
    const name = field("Save As", [110, 40, 200, 22]);
    form.windows[0].add(el("AXSheet", { AXIdentifier: "save-panel", frame: [100, 28, 300, 100] }, [name]));
    expect(await text("type", { target: "Save As", text: "Report" })).toMatch(/^verified/);
    expect(form.log.at(-1)).toEqual(["set", "AXSelectedText", "Report"]);
    expect(await text("press", { keys: "enter" })).toMatch(/^refused \(needs-foreground\)/);
    name.set({ settable: ["AXValue", "AXFocused"] });
    expect(await text("type", { target: "Save As", text: "Plan" })).toMatch(/^refused \(needs-foreground\)/);
    expect(name.value).toBe("Report");
  });

  test("a press that times out on a sheet is not repeated, and the sheet blocks the rest", async () => {
    expect(await text("click", { target: "Ask" })).toMatch(/^verified[\s\S]*dialog "Confirm"/);
    expect(await text("click", { target: "Count" })).toMatch(/^refused \(covered\)/);
    expect(await text("click", { target: "Done" })).toMatch(/^verified/);
    expect([form.presses("Ask"), form.presses("Count"), status()]).toEqual([1, 0, "Confirmed"]);
  });

  test("text is written, appended, typed and submitted", async () => {
    expect(await text("type", { target: "Name", text: "Grüße Мир 你好 🙂", submit: true })).toMatch(/^verified/);
    expect(status()).toBe("Hello Grüße Мир 你好 🙂");
    expect(await text("type", { target: "Notes", text: "one\ntwo" })).toMatch(/^verified/);
    expect(await text("type", { target: "Notes", text: "!", mode: "append" })).toMatch(/^verified/);
    expect(await text("type", { target: "Notes", text: "\n\ty-z 🙂", mode: "keys" })).toMatch(/^verified/);
    expect(form.find("Notes").value).toBe("one\ntwo!\n\ty-z 🙂");
    expect(status()).not.toBe("Sent");
    expectUserUndisturbed();
  });

  test("a one-line field is edited and not overwritten, since its app would not hear of that", async () => {
    const name = form.find("Name");
    name.set({ AXValue: "Old", settable: ["AXValue", "AXFocused"] });
    form.spec = {
      ...FORM,
      // The field's editor comes with the focus.
      written: (element, attribute) =>
        void (
          element === name &&
          attribute === "AXFocused" &&
          name.props.settable?.push("AXSelectedText", "AXSelectedTextRange")
        ),
    };
    expect(await text("type", { target: "Name", text: "New" })).toMatch(/^verified/);
    expect(await text("type", { target: "Name", text: "er", mode: "append" })).toMatch(/^verified/);
    expect(await text("type", { target: "Password", text: "abc" })).toMatch(/^verified/);
    expect([name.value, form.log.filter(([, attribute]) => attribute === "AXValue")]).toEqual(["Newer", []]);

    form.find("city").set({ settable: ["AXValue"] });
    expect(await text("type", { target: "city", text: "Oslo" })).toMatch(/^unverified \(echo\)/);
  });

  test("a panel that takes long to open is waited for", async () => {
    const sheet = el("AXSheet", { AXIdentifier: "save-panel", AXDescription: "save", frame: [100, 28, 300, 100] });
    form.find("Save As…").props.press = () => void setTimeout(() => form.windows[0].add(sheet), 1_400);
    expect(await text("press", { keys: "cmd+shift+s" })).toMatch(/^verified[\s\S]*dialog "save"/);
  });

  test("text that the app cuts short fails, and a password is checked without being shown", async () => {
    expect(await text("type", { target: "Code", text: "123456" })).toMatch(/^failed/);
    const typed = await text("type", { target: "Password", text: "marker-secret" });
    expect(typed).toMatch(/^verified/);
    expect(form.find("Password").value).toBe("marker-secret");
    form.find("Password").set({ AXLeaksValue: true });
    expect(typed + (await text("snapshot"))).not.toContain("marker");
  });

  test.each([
    ["Subscribe", true, 1],
    ["Volume", 65, 65],
    ["Colour", "Blue", "Blue"],
    ["Copies", 4, 4],
  ])("%s is set to %s", async (target, value, held) => {
    expect(await text("set", { target, value })).toMatch(/^verified/);
    expect(form.find(target).value).toBe(held);
  });

  test("menu paths and shortcuts press the menu item without opening a menu", async () => {
    expect(await text("click", { target: "menu:File > Export > PDF" })).toMatch(
      /^verified[^\n]*\n[^\n]*Exported[^\n]*$/,
    );
    expect(await text("press", { keys: "cmd+shift+s" })).toMatch(/^verified[\s\S]*Saved as/);
    expect(await text("click", { target: "menu:Apple > Shut Down" })).toMatch(/^refused \(not-found\)/);
    expect(form.log.filter(([what]) => what !== "set")).toEqual([
      ["press", "PDF"],
      ["press", "Save As…"],
    ]);
  });

  test("an app with no window still takes File > New", async () => {
    expect(await text("window", { action: "close" })).toMatch(/^verified/);
    expect(await text("click", { target: "menu:File > New" })).toMatch(/^verified/);
    expect(form.windows.map(({ props }) => props.AXTitle)).toEqual(["Untitled"]);
  });

  test("opening an app whose windows are all closed asks it for one, as a click in the Dock does", async () => {
    form.windows[0].remove();
    FORM.opened = (_, app) => app.root.add(window("Inbox", [0, 0, 300, 300], [button("Write", [0, 40, 80, 24])]), 0);
    expect(await text("open").finally(() => delete FORM.opened)).toMatch(/^verified[\s\S]*Inbox/);
  });

  test("a custom view takes a posted left click only while its window is active", async () => {
    expect(await text("click", { target: "Canvas" })).toMatch(/^refused \(needs-foreground\).*inactive/);
    world.mac.activate(form);
    expect(await text("click", { target: "Canvas" })).toMatch(/^verified[\s\S]*Painted/);
    expect(world.mac.realEvents).toEqual([]);
  });

  test("a control with no action is clicked by events posted to its window", async () => {
    expect(await text("click", { target: "Count", modifiers: ["shift"] })).toMatch(/^verified[\s\S]*Counted 1/);
    expect(await text("click", { target: "Canvas", button: "right" })).toMatch(/^verified[\s\S]*menuitem "Green"/);
    expect(await text("click", { target: "Green" })).toMatch(/^verified/);
    expect(form.find("Colour").value).toBe("Green");
    expect(world.mac.realEvents).toEqual([]);
    expectUserUndisturbed();
  });

  test("posted input that the app drops is not verified, and the reply names the way round", async () => {
    expect(await text("type", { target: "Name", text: "Ann" })).not.toContain("foreground");
    form.spec = { ...form.spec, deaf: true };
    expect(await text("click", { target: "Count", duration: 40 })).toMatch(/^unverified.*may drop.*foreground/s);
    expect(await text("type", { target: "Name", text: "Bo" })).toMatch(/^(failed|unverified).*may drop.*foreground/s);
    expect([form.find("status").value, form.find("Name").value]).toEqual(["Ready", "Ann"]);
    expect(await text("type", { target: "Name", text: "Bo", foreground: true })).toMatch(/^verified/);
  });

  test("a table scrolls by its bar, and a far row is found, selected and revealed", async () => {
    expect(await text("scroll", { target: "Orders", direction: "down" })).toMatch(/^verified[\s\S]*Order 19/);
    expect(await text("scroll", { target: "Order 150" })).toMatch(/^verified/);
    expect(await text("click", { target: "Order 150" })).toMatch(/^verified/);
    expect(form.find("Orders").children[149].props).toMatchObject({ AXSelected: true, unbuilt: false });
  });

  test("a window fills the display that it is on, or the reply says that it stayed smaller", async () => {
    const [main] = form.windows;
    expect(await text("window", { action: "maximize" })).toMatch(/^verified: maximized/);
    expect(main.props.frame).toEqual([0, 25, 1440, 805]);
    expect(await text("window", { action: "maximize" })).toMatch(/^verified.*already so/);
    world.mac.displays.push({ x: 1440, y: -300, width: 1920, height: 1080, scale: 1 });
    await text("window", { action: "move", x: 1500, y: 0 });
    expect(await text("window", { action: "maximize" })).toMatch(/^verified: maximized/);
    expect(main.props.frame).toEqual([1440, -275, 1920, 1055]);
    await text("window", { action: "resize", width: 640, height: 520 });
    form.spec = { ...form.spec, written: (_, name) => (name === "AXSize" ? 0 : undefined) };
    expect(await text("window", { action: "maximize" })).toMatch(/^failed \(mismatch\).*its size is 640x520/);
    world.mac.displays.pop();
  });

  test("a window is moved, resized, minimized and raised, and the app quits", async () => {
    for (const args of [
      { action: "move", x: -200, y: 40 },
      { action: "resize", width: 640, height: 520 },
      { action: "minimize" },
      { action: "raise" },
    ]) {
      expect(await text("window", args)).toMatch(/^verified/);
    }
    expect(form.windows[0].props).toMatchObject({ frame: [-200, 40, 640, 520], AXMinimized: false });
    expect(await text("window", { action: "quit" })).toMatch(/^verified/);
    expect(world.mac.running).toEqual([world.desk]);
  });

  test("an installed app is opened behind the user's", async () => {
    world.mac.install({
      name: "Notes Plus",
      build: () => [window("Notes", [0, 0, 300, 300], [button("Add", [10, 40, 50, 20])])],
    });
    expect(await text("open", { app: "notes plus" })).toMatch(/^verified[\s\S]*button "Add"/);
    expectUserUndisturbed();
  });

  test("a terminal gets keystrokes and never a write", async () => {
    const terminal = world.mac.launch(TERMINAL);
    expect(await text("type", { app: "Terminal", target: "shell", text: "ls -l", submit: true })).toMatch(/^verified/);
    expect(terminal.find("shell").value).toBe("$ ls -l\nran");
    expect(terminal.log.filter(([what, name]) => what === "set" && name !== "AXFocused")).toEqual([]);
  });
});

describe("in the foreground", () => {
  test("drag and hover are refused without it, and give back the front and the pointer with it", async () => {
    expect(await text("drag", { target: "Canvas", to: "Tray" })).toMatch(/^refused \(needs-foreground\)/);
    expect(form.log).toEqual([]);
    expect(await text("drag", { target: "Canvas", to: "Tray", foreground: true })).toMatch(
      /^verified[\s\S]*used the foreground/,
    );
    expect(status()).toBe("Got Canvas");
    expect(await text("hover", { target: "Canvas", foreground: true })).toMatch(/^verified[\s\S]*Hovered/);
    expectUserUndisturbed();
  });

  test("Electron's echo is no proof, and real keys are", async () => {
    const chat = world.mac.launch(CHAT);
    expect(await text("type", { app: "Chat", target: "Message", text: "first" })).toMatch(/^unverified/);
    expect(await text("press", { app: "Chat", keys: "enter" })).toMatch(/^refused \(needs-foreground\)/);
    expect(
      await text("type", { app: "Chat", target: "Message", text: "a\nb", mode: "replace", foreground: true }),
    ).toMatch(/^verified/);
    expect(chat.find("Message").value).toBe("a\nb");
    expect(chat.log.filter(([what]) => what === "submit")).toEqual([]);
    expectUserUndisturbed();
  });

  test("a write that Electron echoes while its page's input stays empty is unverified, and is made once", async () => {
    const page = { input: "" };
    const chat = world.mac.launch({ ...CHAT, key: ({ text }) => Object.assign(page, { input: page.input + text }) });
    expect(await text("type", { app: "Chat", target: "Message", text: "hello" })).toMatch(/^unverified/);
    const writes = chat.log.filter(([what, name]) => what === "set" && name === "AXValue");
    expect([chat.find("Message").value, page.input, writes.length]).toEqual(["hello", "", 1]);
  });

  test("a command that reads as disabled is judged by opening its menu, which is closed again", async () => {
    for (const name of ["Save", "PDF"]) form.find(name).set({ AXEnabled: false });
    form.find("File").set({ press: () => form.find("Save").set({ AXEnabled: true }, "") });
    expect(await text("click", { target: "menu:File > Save", foreground: true })).toMatch(/^verified/);
    expect(await text("click", { target: "menu:File > Export > PDF", foreground: true })).toMatch(
      /^refused \(disabled\)/,
    );
    const sent = form.log
      .filter(([what]) => what === "press" || what === "AXCancel")
      .map(([what, name]) => (what === "press" ? name : "close"));
    expect(sent).toEqual(["File", "close", "Save", "File", "Export", "close", "close"]);
  });

  test("a command that is disabled only in the background asks for the foreground", async () => {
    const save = form.find("Save");
    save.set({ AXEnabled: false });
    form.spec = { ...FORM, written: (_, name) => void (name === "AXFrontmost" && save.set({ AXEnabled: true }, "")) };
    expect(await text("press", { keys: "cmd+s" })).toMatch(/^refused \(needs-foreground\)/);
    expect(await text("click", { target: "menu:File > Save" })).toMatch(/^refused \(needs-foreground\)/);
    expect(await text("click", { target: "menu:File > Save", foreground: true })).toMatch(/^verified/);
    expect(form.presses("Save")).toBe(1);
    expectUserUndisturbed();
  });
});
