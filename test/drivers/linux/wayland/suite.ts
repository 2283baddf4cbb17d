/** What holds on every Wayland desktop: the user's consent, real input, pictures and scales. The apps' own logs tell the truth. */
import { join } from "node:path";
import sharp from "sharp";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { withCall } from "../../../../native-helper/call.ts";
import { describePortal, Portal } from "../../../../native-helper/drivers/linux/wayland/portal.ts";
import * as feed from "../../../../src/protocol/inspector.ts";
import { OPEN } from "../../../support/agent.ts";
import type { WaylandDesktop } from "../../../support/wayland.ts";
import { type Fixture, PATIENTLY, type Stage, startStage } from "../support.ts";

export const foreground = { foreground: true, timeout: 40_000 };
const [LEFT_CTRL, SPACE, CAPS_LOCK] = [29, 57, 58];
const APPS = {
  "GTK 3": ["gtk3", {}],
  "GTK 4": ["gtk4", {}],
  Qt: ["qt", { QT_QPA_PLATFORM: "wayland" }],
  "GTK 3 through XWayland": ["gtk3", { GDK_BACKEND: "x11" }],
  "Qt through XWayland": ["qt", { QT_QPA_PLATFORM: "xcb" }],
} as const;

export const lastText = (form: Fixture, field: string) => form.events().findLast(([name]) => name === field)?.[1];

async function redShare(image: Buffer) {
  const data = await sharp(image).removeAlpha().raw().toBuffer();
  let red = 0;
  for (let at = 0; at < data.length; at += 3) red += Number(data[at] > 200 && data[at + 1] < 60 && data[at + 2] < 60);
  return (3 * red) / data.length;
}

interface Traits {
  name: "gnome" | "kde";
  start(options: { screen: string }): Promise<WaylandDesktop>;
  /** What `doctor` says. */
  diagnosis: RegExp;
  /** Whether the portal shows a dialog. */
  asks: boolean;
  /** Whether the compositor can take pictures on a machine without a GPU. */
  pictures: boolean;
  /** Whether the desktop tells that a modifier is held down. */
  tellsModifiers: boolean;
}

/** Defines the tests, and gives the desktop to those that follow. */
export function testWayland({ name, start, diagnosis, asks, pictures, tellsModifiers }: Traits) {
  let stage: Stage;
  let user: WaylandDesktop["user"];

  beforeAll(async () => {
    stage = await startStage({ wayland: () => start({ screen: "1600x1000 1600x1000" }) });
    ({ user } = stage.desktop as WaylandDesktop);
  });
  afterAll(() => stage.stop());

  async function open(name: keyof typeof APPS) {
    const form = await stage.fixture(APPS[name][0], [], APPS[name][1]);
    onTestFinished(() => form.end());
    return form;
  }
  const realClick = (form: Fixture, more = {}) =>
    form.call("click", { target: "Add", modifiers: ["shift"], ...foreground, ...more });

  test("the desktop is set up, and background actions and pictures need no consent", async () => {
    const form = await open("GTK 3");
    expect((await stage.deskhand.cli("doctor")).stdout).toMatch(diagnosis);
    expect((await form.call("click", { target: "Add", timeout: 40_000 })).text).toMatch(/^verified/);
    expect((await form.call("screenshot")).text).toMatch(pictures ? /^ok/ : /^refused.*only when it draws with OpenGL/);
    expect(form.events()).toEqual([["Add", null]]);
  });

  if (asks)
    test("real input asks the user, an agent cannot answer for them, and a no is a refusal", async () => {
      const form = await open("GTK 3");
      const asking = realClick(form);
      await user.answer("look");
      const portal = await stage.run(
        "dbus-send",
        "--session",
        "--print-reply=literal",
        "--dest=org.freedesktop.DBus",
        "/",
        "org.freedesktop.DBus.GetConnectionUnixProcessID",
        `string:org.freedesktop.impl.portal.desktop.${name}`,
      );
      for (const app of [portal.split(" ").at(-1), `xdg-desktop-portal-${name}`])
        expect((await stage.deskhand.call("click", { app, target: "Share" })).text).toMatch(
          /^refused \((denied|no-app)\)/,
        );
      await user.answer("cancel");
      expect((await asking).text).toMatch(/^refused \(denied\): the user did not let/);
      expect(form.events()).toEqual([]);

      const [reply] = await Promise.all([realClick(form), user.answer("allow")]);
      expect(reply.text).toMatch(/^verified[\s\S]*real pointer/);
      expect(form.events()).toEqual([["Add", null]]);
    });

  if (asks)
    test("the user is asked once where the portal can remember, and otherwise for each session", async () => {
      for (const variable of ["DBUS_SESSION_BUS_ADDRESS", "XDG_CURRENT_DESKTOP"])
        vi.stubEnv(variable, stage.desktop.env[variable]);
      onTestFinished(() => void vi.unstubAllEnvs());
      const session = () => {
        const portal = new Portal(join(stage.folder, "token"));
        return withCall(20_000, (call) => portal.engage(call)).finally(() => portal.close());
      };
      await Promise.all([session(), user.answer("allow")]);
      if ((await describePortal()).endsWith("once")) await expect(session().then(session)).resolves.toBeUndefined();
      else await Promise.all([expect(session()).rejects.toMatchObject({ code: "denied" }), user.answer("cancel")]);
    });

  describe.each(Object.keys(APPS) as (keyof typeof APPS)[])("%s", (app) => {
    test("clicks, keys, drags and menus arrive, the focus goes back, and a dialog blocks", async () => {
      const form = await open(app);
      const mine = await stage.userWindow();
      onTestFinished(() => void mine.child.kill());
      const before = await stage.userState();
      expect((await realClick(form)).text).toMatch(/^verified[\s\S]*real pointer/);
      expect(form.events()).toEqual([["Add", null]]);
      const text = "Yes & no, 1|2";
      expect((await form.call("type", { target: "Name", text, mode: "keys", ...foreground })).text).toMatch(
        /^verified[\s\S]*real keys/,
      );
      expect(lastText(form, "Name")).toBe(text);
      expect((await form.call("drag", { target: "slider", to: 'textbox "Notes"', ...foreground })).text).toMatch(
        /^verified/,
      );
      expect(lastText(form, "Volume")).toBeGreaterThan(0);
      const menu = { button: "right", expect: { target: 'menuitem "Select All"', timeout: 20_000 } };
      expect((await form.call("click", { target: 'textbox "Name"', ...menu, ...foreground })).text).toMatch(
        /^verified/,
      );
      expect((await form.call("click", { target: 'menuitem "Select All"', ...foreground })).text).toMatch(/^verified/);
      form.events();
      for (const target of ['menuitem "Tools"', 'menuitem "Bump"'])
        expect((await realClick(form, { target })).text).toMatch(/^verified[\s\S]*real pointer/);
      expect(form.events()).toEqual([["Bump", null]]);
      await expect.poll(() => stage.userState()).toEqual(before);

      expect((await form.call("click", { target: "Ask", expect: { target: "dialog", timeout: 20_000 } })).text).toMatch(
        /^verified/,
      );
      form.events();
      expect((await form.call("click", { target: "Add" })).status).toBe("refused");
      expect(form.events()).toEqual([]);
    });
  });

  test("of two windows with one title and one size, the meant one is clicked", async () => {
    const twins = await stage.fixture("twins");
    onTestFinished(() => twins.end());
    const windows = async () => (await twins.call("apps")).text.match(/(?<="Twin" id )\w+/g) ?? [];
    await expect.poll(windows).toHaveLength(2);
    for (const window of await windows()) {
      const [, target] = /button "(Left|Right)"/.exec((await twins.call("snapshot", { window })).text);
      const { text } = await realClick(twins, { window, target });
      expect(twins.events(), text).toEqual([[target, null]]);
    }
  });

  test.each(["key", "click"])("what the user's %s does is not the effect of a dead click", async (way) => {
    const app = await stage.fixture("inbox");
    onTestFinished(() => app.end());
    const target = 'button "Quick"';
    expect((await app.call("click", { target, modifiers: ["shift"], ...foreground })).text).toMatch(/^verified/);
    if (way === "click") {
      await app.call("window", { action: "move", x: 200, y: 100 });
      const [x, y] = (await stage.userState()).pointer.split(",").map(Number);
      // The second button. Under GNOME the title bar is a part of the window.
      await user.moveBy(380 - x, (name === "gnome" ? 190 : 150) - y);
    }
    app.events();
    const dead = app.call("click", { target: "Dead", timeout: 30_000 });
    await expect.poll(() => app.events(), { interval: 10 }).toEqual([["Dead", null]]);
    await (way === "key" ? user.tap(SPACE) : user.click());
    expect((await dead).text).toMatch(/^unverified \(no-effect\)/);
    await expect.poll(() => app.events()).toEqual([["Quick", null]]);
  });

  test("the clipboard goes both ways", async () => {
    const form = await open("GTK 4");
    expect((await stage.deskhand.call("clipboard", { text: "é🙂" })).status).toBe("verified");
    await form.call("press", { target: "Name", keys: "ctrl+v", ...foreground });
    await expect.poll(() => lastText(form, "Name")).toBe("é🙂");
    await form.call("type", { target: "Name", text: "copied" });
    await form.call("press", { target: "Name", keys: "ctrl+a ctrl+c", ...foreground });
    onTestFinished((await stage.deskhand.approver(() => "once")).close);
    expect((await stage.deskhand.call("clipboard")).text).toContain("copied");
  });

  test("text arrives with Caps Lock on and on another layout, or none of it does", async () => {
    const x11 = await open("GTK 3 through XWayland");
    const gtk = await open("GTK 3");
    // A layout that changes while Caps Lock is down leaves Mutter and its apps at odds about the lock.
    const switchTo = async (layout: string) => {
      await user.chooseLayout(layout);
      const isGerman = async () => (await stage.run("xkbcomp", stage.desktop.env.DISPLAY, "-")).includes("udiaeresis");
      await vi.waitUntil(async () => (await isGerman()) === (layout === "de"), PATIENTLY);
      await user.tap(CAPS_LOCK);
    };
    await switchTo("de");
    onTestFinished(() => switchTo("us"));
    const type = (form: Fixture, text: string) =>
      form.call("type", { target: "Name", text, mode: "keys", ...foreground });
    const [inLayout, beyond] = ["y-Z Grün", "y-Z Grüße 你好 🙂 a|b"];
    const text = name === "gnome" ? beyond : inLayout;
    expect((await type(gtk, text)).text).toMatch(/^verified/);
    expect(lastText(gtk, "Name")).toBe(text);
    expect((await type(x11, beyond)).text).toMatch(/^refused \(unsupported\): the keyboard layout lacks/);
    expect(x11.events()).toEqual([]);
  });

  if (tellsModifiers)
    test("nothing is sent while the user holds a key", async () => {
      const form = await open("GTK 3");
      await user.key(LEFT_CTRL, true);
      const reply = await realClick(form, { timeout: 2500 });
      await user.key(LEFT_CTRL, false);
      expect([reply.code, form.events()]).toEqual(["user-active", []]);
    });

  if (pictures) {
    test("a window that covers the app is in no picture, and the covered app's picture keeps up", async () => {
      const form = await open("GTK 4");
      const cover = stage.desktop.launch("xterm", ["-bg", "red", "-geometry", "260x72+0+0"]);
      onTestFinished(() => {
        cover.kill();
        stage.deskhand.configure(OPEN);
      });
      const screen = async () => redShare((await stage.deskhand.call("screenshot")).image.data);
      stage.deskhand.configure({ ...OPEN, allowApps: ["*", "xterm"] });
      await expect.poll(screen).toBeGreaterThan(0.3);
      stage.deskhand.configure(OPEN);
      expect(await screen()).toBe(0);
      expect((await form.call("click", { target: "Add" })).status).toBe("verified");
      const { image, text } = await form.call("screenshot", { ocr: true, timeout: 50_000 });
      expect([await redShare(image.data), text]).toEqual([0, expect.stringMatching(/Count ?1/)]);
    });

    test("the inspector's picture is live", async () => {
      const form = await open("GTK 3");
      const { peer } = await stage.deskhand.user();
      onTestFinished(() => peer.close());
      const frames = new Set<string>();
      const showing: feed.Showing[] = [];
      peer.on(feed.frameChanged, ({ value }) => value && frames.add(value.jpeg));
      peer.on(feed.showingChanged, (now) => showing.push(now));
      await peer.request(feed.openInspector, null);
      await peer.request(feed.inspect, {});
      await form.call("snapshot");
      await expect.poll(() => showing.at(-1)?.window).toMatchObject({ title: "Form GTK 3", live: true });
      await expect.poll(() => frames.size).toBeGreaterThan(0);
      const before = frames.size;
      // The user presses the focused button, so no call of an agent's prompts the new picture.
      await user.tap(SPACE);
      await expect.poll(() => form.events()).toEqual([["Add", null]]);
      await expect.poll(() => frames.size).toBeGreaterThan(before);
    });

    test("npm start and the self-test pass", async () => {
      const demo = join(import.meta.dirname, "../../../../scripts/demo.ts");
      expect(await stage.run(process.execPath, demo)).toContain("The calculator shows 408");
      await stage.deskhand.call("window", { app: "gnome-calculator", action: "quit" });
      // The self-test has a helper of its own, for which the desktop asks again.
      const testing = stage.deskhand.cli("selftest", "--clipboard", "--report", join(stage.folder, "report.md"));
      const [{ code, stdout }] = await Promise.all([testing, user.answer("allow")]);
      expect([code, stdout.match(/^fail.*/gm)]).toEqual([0, null]);
    });
  }

  test.each([
    ["200% beside 100%", [2, 1]],
    ["125% beside 150%", [1.25, 1.5]],
  ])("the pointer finds its target on both monitors at %s", async (_, scales) => {
    await vi.waitFor(() => user.scale(...scales), { timeout: 30_000, interval: 500 });
    for (const app of ["GTK 3", "GTK 4", "Qt"] as const) {
      const form = await open(app);
      for (const x of [80, name === "gnome" ? 1800 : 1400]) {
        await form.call("window", { action: "move", x, y: 90 });
        // Plasma 6 puts a window on its monitor's pixels, which may lie between those of the desktop.
        const [, left, top] = / at (\d+),(\d+)/.exec((await form.call("apps")).text).map(Number);
        expect(Math.hypot(left - x, top - 90)).toBeLessThan(2);
        const reply = await realClick(form);
        expect(form.events(), `${app} at ${x}: ${reply.text}`).toEqual([["Add", null]]);
      }
      if (pictures) {
        await form.call("window", { action: "move", x: 80, y: 90 });
        // The app takes a moment to draw at this monitor's scale.
        const width = async () => Number(/ (\d+)x\d+/.exec((await form.call("screenshot")).text)?.[1]);
        await expect.poll(width, { message: "the picture has the monitor's pixels" }).toBeGreaterThan(500);
        expect((await form.call("screenshot", { ocr: true, timeout: 50_000 })).text).toMatch(/Count ?2/);
      }
      await form.end();
    }
  });

  return () => ({ stage, user, open, realClick });
}
