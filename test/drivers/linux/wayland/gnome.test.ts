import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { USER_EFFECT_MS } from "../../../../native-helper/engine/timing.ts";
import { fileOf, record } from "../../../recipes/support.ts";
import { OPEN } from "../../../support/agent.ts";
import { askShell, startGnome } from "../../../support/gnome.ts";
import { LEFT_BUTTON } from "../../../support/wayland.ts";
import { FIXTURES, type Fixture, PATIENTLY, PYTHON } from "../support.ts";
import { foreground, lastText, testWayland } from "./suite.ts";

const [SUPER, SHIFT, ENTER, A, N, Q] = [125, 42, 28, 30, 49, 16];

const desktop = testWayland({
  name: "gnome",
  start: (options) => startGnome({ ...options, animations: true }),
  diagnosis: /^ok +GNOME Shell extension.*^ok +Real pointer/ms,
  asks: true,
  pictures: true,
  tellsModifiers: true,
});

/** At a person's pace: nobody acts on what has not been on the screen for a moment. */
async function clickAsUser(form: Fixture, role: string, label: string) {
  const { stage, user } = desktop();
  const locate = async (frame: string) =>
    (await stage.run(PYTHON, join(FIXTURES, "locate.py"), form.app, role, label, frame)).split(" ").map(Number);
  const inWindow = await vi.waitFor(() => locate("WINDOW"), PATIENTLY);
  const [{ windows }, { position }] = [await askShell(stage.desktop, "state"), await askShell(stage.desktop, "seat")];
  // The widget is in the window or the menu that is in front.
  const { surface, xwayland } = windows.find(({ pid }) => String(pid) === form.app);
  const [x, y] = xwayland ? await locate("SCREEN") : [surface.x + inWindow[0], surface.y + inWindow[1]];
  // XWayland takes the pointer's place only from a move within a window.
  await user.moveBy(x - position.x - 1, y - position.y);
  await user.moveBy(1, 0);
  for (const down of [true, false]) await delay(150).then(() => user.button(LEFT_BUTTON, down));
  await delay(700);
}

test.each(["GTK 3", "GTK 3 through XWayland"] as const)(
  "%s: the user's steps are recorded and replay, without a password or another app's keys",
  { timeout: 180_000 },
  async (toolkit) => {
    const { stage, user, open } = desktop();
    const tap = async (...codes: number[]) => {
      for (const code of codes) await user.tap(code).then(() => delay(60));
      await delay(700);
    };
    await user.scale(1, 1);
    const form = await open(toolkit);
    const name = toolkit.replaceAll(" ", "-").toLowerCase();
    const finish = await record(stage.deskhand, form.app, name);
    await clickAsUser(form, "push button", "Add");
    await clickAsUser(form, "text", "Name");
    await user.key(SHIFT, true);
    await user.tap(A);
    await user.key(SHIFT, false);
    await tap(N, N);
    await tap(ENTER);
    await clickAsUser(form, "password text", "Secret");
    await tap(Q, Q, Q);
    await clickAsUser(form, "check box", "Agree");
    await clickAsUser(form, "menu", "Tools");
    await clickAsUser(form, "menu item", "Bump");
    await clickAsUser(form, "push button", "Ask");
    await clickAsUser(form, "push button", "Yes");
    const other = await open("GTK 3");
    await clickAsUser(other, "text", "Name");
    await tap(Q, Q, Q);
    expect(lastText(other, "Name")).toBe("qqq");
    await other.end();
    expect(await finish()).toEqual([
      "open",
      'click button "Add"',
      'type textbox "Name" {{name}}',
      'type textbox "Secret" {{password}}',
      'set checkbox "Agree" true',
      "click menu:Tools > Bump",
      'click button "Ask"',
      'click button "Yes"',
    ]);
    expect(fileOf(stage.deskhand, name)).not.toContain("qqq");
    const deeds = (app: Fixture) => app.events().filter(([event]) => !["Name", "Secret"].includes(event));
    const taught = deeds(form);
    expect(taught).toContainEqual(["submit", "Ann"]);
    await form.end();

    const again = await open(toolkit);
    await delay(USER_EFFECT_MS);
    const { code, stdout } = await stage.deskhand.cli("replay", name, "password=other");
    expect([code, deeds(again)], stdout).toEqual([0, taught]);
  },
);

test.each(["wayland", "x11"])("a tree that hangs gives way to pixels and keys, on GDK's %s", async (backend) => {
  const app = await desktop().stage.fixture("stalling", [], { GDK_BACKEND: backend });
  onTestFinished(() => app.end());
  expect((await app.call("press", { keys: "s", ...foreground })).text).toContain("stopped answering");
  expect((await app.call("snapshot", { timeout: 50_000 })).text).toMatch(/"Store".*from pixels/);
  expect((await app.call("click", { target: "Store", ...foreground })).text).toMatch(/^verified/);
  await app.call("click", { target: "Resume", ...foreground });
  expect(app.events()).toEqual(["Stall", "Store", "Resume"].map((event) => [event, null]));
  await expect.poll(async () => (await app.call("snapshot")).text).toContain('button "Store"');
});

test("the Shell outlives pictures of a window that has not drawn yet", async () => {
  const { stage } = desktop();
  stage.deskhand.configure({ ...OPEN, allowApps: ["xterm"] });
  onTestFinished(() => stage.deskhand.configure(OPEN));
  for (let round = 0; round < 3; round++) {
    const terminal = stage.desktop.launch("xterm", ["-maximized"]);
    const take = async () => (await stage.deskhand.call("screenshot", { app: String(terminal.pid) })).text;
    await expect.poll(take, { interval: 1 }).toMatch(/^ok/);
    terminal.kill();
  }
});

test("no key goes to the Shell's overview", async () => {
  const { stage, user, open } = desktop();
  const form = await open("GTK 3");
  await user.tap(SUPER);
  await expect.poll(async () => (await stage.userState()).active).toBe("undefined");
  const { text } = await form.call("type", { target: "Name", text: "calc", mode: "keys", ...foreground });
  expect(lastText(form, "Name"), text).toBe("calc");
});
