/** The real pointer and keyboard, with xdotool as the user. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { OPEN } from "../../support/agent.ts";
import { type Fixture, PATIENTLY, type Stage, startStage, TOOLKITS } from "./support.ts";

const foreground = { foreground: true, timeout: 40_000 };
let stage: Stage;

beforeAll(async () => {
  stage = await startStage();
});
afterAll(() => stage.stop());

function lastText(form: Fixture, field: string) {
  return form.events().findLast(([name]) => name === field)?.[1];
}

describe.each(TOOLKITS)("%s", (toolkit) => {
  let form: Fixture;
  beforeAll(async () => {
    form = await stage.fixture(toolkit);
  });
  afterAll(() => form.end());

  test("any text arrives on any layout, with Caps Lock on, and the keyboard is left as it was", async () => {
    const text = "y-z & a|b Grüße 你好 🙂 абвгдеёжзийклмнопрстуфхцчшщ";
    await stage.run("setxkbmap", { gtk3: "us", gtk4: "de", qt: "ru,fr" }[toolkit]);
    await stage.run("xdotool", "key", "Caps_Lock");
    const reply = await form.call("type", { target: "Name", text, mode: "keys", ...foreground });
    expect(reply.text).toMatch(/^verified[\s\S]*real keys/);
    expect(lastText(form, "Name")).toBe(text);
    expect(await stage.run("xkbcomp", stage.desktop.env.DISPLAY as string, "-")).not.toMatch(/U4F60|U04[34]/);
    await stage.run("xdotool", "key", "38");
    await expect.poll(() => lastText(form, "Name")).toMatch(/щ[AФ]$/);
    await stage.run("xdotool", "key", "Caps_Lock");
    await stage.run("setxkbmap", "us");
  });

  test("a context menu is read and used, and the focus goes back once it has closed", async () => {
    await form.call("type", { target: "Name", text: "gone" });
    const mine = await stage.userWindow();
    const before = await stage.userState();
    const opened = await form.call("click", {
      target: 'textbox "Name"',
      button: "right",
      expect: { target: 'menuitem "Select All"', timeout: 20_000 },
      ...foreground,
    });
    expect(opened.text).toMatch(/^verified[\s\S]*menuitem/);
    expect((await form.call("hover", { target: "Add", ...foreground })).code).toBe("covered");
    const chosen = await form.call("click", { target: 'menuitem "Select All"', ...foreground });
    expect(chosen.status, chosen.text).toBe("verified");
    await expect.poll(() => stage.userState()).toEqual(before);
    mine.child.kill();
  });

  test("hovering brings up a tooltip, and presses nothing", async () => {
    form.events();
    const reply = await form.call("hover", {
      target: "Nothing",
      expect: { target: "tooltip", timeout: 20_000 },
      ...foreground,
    });
    expect(reply.status, reply.text).toBe("verified");
    expect(form.events()).toEqual([]);
  });

  test("a slider is dragged, and a real click presses once", async () => {
    form.events();
    const dragged = await form.call("drag", { target: "slider", to: 'textbox "Notes"', ...foreground });
    expect(dragged.status, dragged.text).toBe("verified");
    expect(lastText(form, "Volume")).toBeGreaterThan(0);
    const clicked = await form.call("click", { target: "Add", modifiers: ["shift"], ...foreground });
    expect(clicked.text).toMatch(/^verified[\s\S]*real pointer/);
    expect(form.events()).toEqual([["Add", null]]);
  });
});

describe("the user comes first", () => {
  let form: Fixture;
  beforeAll(async () => {
    form = await stage.fixture("gtk3");
  });
  afterAll(() => form.end());
  const shiftClick = (timeout: number) =>
    form.call("click", { target: "Add", modifiers: ["shift"], foreground: true, timeout });

  test("nothing is sent while they hold a key", async () => {
    await stage.run("xdotool", "keydown", "Control_R");
    const reply = await shiftClick(5000);
    await stage.run("xdotool", "keyup", "Control_R");
    expect(reply.text).toMatch(/^refused \(user-active\)/);
    expect(form.events()).toEqual([]);
  });

  test("a point under another app's window is not clicked", async () => {
    await form.call("window", { action: "move", x: 0, y: 30 });
    const cover = await stage.userWindow("500x300+0+0");
    await stage.run(
      "xprop",
      "-id",
      cover.id,
      "-f",
      "_NET_WM_WINDOW_TYPE",
      "32a",
      "-set",
      "_NET_WM_WINDOW_TYPE",
      "_NET_WM_WINDOW_TYPE_DOCK",
    );
    await stage.run("xdotool", "windowunmap", "--sync", cover.id, "windowmap", "--sync", cover.id);
    expect((await shiftClick(20_000)).text).toMatch(/^refused \(covered\)/);
    expect(form.events()).toEqual([]);
    cover.child.kill();
  });

  test("cancelling stops the keys, and leaves none down", async () => {
    const cancel = new AbortController();
    const text = "Ab".repeat(20_000);
    const typing = stage.deskhand.call(
      "type",
      { app: form.app, target: "Notes", text, mode: "keys", ...foreground },
      { signal: cancel.signal },
    );
    await vi.waitUntil(() => form.events().length > 0, PATIENTLY);
    cancel.abort();
    await expect(typing).rejects.toThrow();
    // This waits its turn behind the cancelled call, and is refused while any key is down.
    expect((await shiftClick(20_000)).status).toBe("verified");
    expect(String(lastText(form, "Notes") ?? "").length).toBeLessThan(text.length / 2);
  });
});

test("a window without a tree is listed, captured and typed into", async () => {
  stage.deskhand.configure({ ...OPEN, allowApps: ["*", "xterm"] });
  const path = join(stage.folder, "typed");
  const { call, end } = await stage.launch("xterm", ["-T", "Plain", "-e", "sh", "-c", 'cat > "$0"', path], "Plain");
  expect((await call("apps")).text).toContain('"Plain"');
  expect((await call("screenshot")).image?.data.length).toBeGreaterThan(500);
  expect((await call("type", { text: "x" })).code).toBe("needs-foreground");
  await call("type", { text: "Grüße Мир", submit: true, ...foreground });
  await expect.poll(() => readFileSync(path, "utf8")).toBe("Grüße Мир\n");
  await end();
});
