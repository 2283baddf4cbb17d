import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { repair } from "../../../../src/protocol/messages.ts";
import { startRecording } from "../../../../src/protocol/recipes.ts";
import { writeAtomically } from "../../../../src/shared/atomic.ts";
import { OPEN, startDeskhand } from "../../../support/agent.ts";
import { PLASMA_5, startKde } from "../../../support/kde.ts";
import { foreground, testWayland } from "./suite.ts";

const desktop = testWayland({
  name: "kde",
  start: startKde,
  diagnosis: /^ok +Windows: KWin.*^ok +KDE desktop entry.*^ok +Real pointer.*^ok +Clipboard/ms,
  asks: !PLASMA_5,
  pictures: PLASMA_5,
  tellsModifiers: !PLASMA_5,
});

test("a recording is refused, since KWin tells no presses", async () => {
  const { stage, open } = desktop();
  const { peer } = await stage.deskhand.user();
  onTestFinished(() => peer.close());
  const { app } = await open("GTK 3");
  await expect(peer.request(startRecording, { app })).rejects.toThrow("does not let one app see the input");
});

test("a password manager's clipboard is not read", async () => {
  const { stage } = desktop();
  const manager = stage.desktop.launch("wl-copy", ["--foreground", "--type", "x-kde-passwordManagerHint", "secret"]);
  onTestFinished(() => void manager.kill());
  await expect.poll(() => stage.run("wl-paste", "--list-types")).toContain("Hint");
  onTestFinished((await stage.deskhand.approver(() => "once")).close);
  expect((await stage.deskhand.call("clipboard")).text).toMatch(/^refused \(denied\).*password manager/);
});

test("another program's desktop entry is not taken over, and real input is refused until doctor has installed one", async () => {
  const { stage, user, open } = desktop();
  const form = await open("GTK 3");
  const entry = join(stage.desktop.env.XDG_DATA_HOME, "applications/deskhand-helper.desktop");
  const others = readFileSync(entry, "utf8").replace(process.execPath, "/bin/true");
  // KWin notices only a change to the folder.
  writeAtomically(entry, others);
  const hand = await startDeskhand({ env: stage.desktop.env, config: OPEN });
  onTestFinished(() => hand.stop());
  const click = async () =>
    (await hand.call("click", { app: form.app, target: "Add", modifiers: ["shift"], ...foreground })).text;
  expect((await hand.cli("doctor")).stdout).toMatch(/KDE desktop entry: installed for another program/);
  // KWin looks for changes to the desktop entries no more often than this.
  await new Promise((resolve) => setTimeout(resolve, 2000));
  const [refusal] = await Promise.all([click(), user.answer("allow")]);
  expect([refusal, form.events()]).toEqual([expect.stringMatching(/^refused \(permission\): KWin does not let/), []]);
  expect(readFileSync(entry, "utf8")).toBe(others);
  const told = await (await hand.user()).peer.request(repair, { name: "KDE desktop entry" });
  expect(JSON.stringify(told)).toContain("every script that it runs");
  await expect.poll(click, { interval: 500 }).toMatch(/^verified/);
  expect(form.events()).toEqual([["Add", null]]);
});

test("while the screen is locked there is no picture and no real input", async () => {
  const { stage, open, realClick } = desktop();
  const form = await open("GTK 3");
  const locker = ["--session", "--print-reply", "--dest=org.freedesktop.ScreenSaver", "/ScreenSaver"];
  stage.desktop.launch("dbus-send", [...locker, "org.freedesktop.ScreenSaver.Lock"]);
  await expect.poll(() => stage.run("dbus-send", ...locker, "org.freedesktop.ScreenSaver.GetActive")).toContain("true");
  expect((await form.call("screenshot")).status).toBe("refused");
  expect((await realClick(form)).status).toBe("refused");
  expect(form.events()).toEqual([]);
});
