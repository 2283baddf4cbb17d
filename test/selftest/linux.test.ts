import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startAndroid } from "../drivers/phones/standin/android.ts";
import { startDeskhand } from "../support/agent.ts";
import { startDesktop } from "../support/desktop.ts";

test("deskhand selftest passes for real on a Linux desktop, and leaves nothing running or approved", async () => {
  const desktop = await startDesktop();
  const adb = await startAndroid();
  (await adb.attach({ emulator: true })).phone.installed.set("com.android.settings", 1);
  const hand = await startDeskhand({ env: desktop.env, config: { adbPath: adb.path } });
  try {
    const file = join(desktop.env.DESKTOP_DIR, "report.md");
    const { code, stdout } = await hand.cli("selftest", "--clipboard", "--device", "--report", file);
    expect([code, stdout.match(/^fail.*/gm)]).toEqual([0, null]);
    expect(readFileSync(file, "utf8")).toMatch(
      /^# Deskhand self-test\n\n\d\d passed, 0 failed[\s\S]*pass +It shows 408[\s\S]*pass +The saved file[\s\S]*pass +Go back home/,
    );
    expect((await hand.call("apps")).text).not.toMatch(/calculator|mousepad/i);
    expect(JSON.parse((await hand.cli("sessions", "--json")).stdout).remembered).toEqual([]);
    await hand.cli("pause");
    expect(await hand.cli("selftest", "--report", file)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("paused"),
    });
  } finally {
    await hand.stop();
    await adb.stop();
    await desktop.stop();
  }
}, 180_000);

test("it fails when the helper that agents use refuses every call, and when it has sent no input", async () => {
  const hand = await startDeskhand({ config: { alowApps: [] } });
  try {
    const { code, stdout } = await hand.cli("selftest", "--report", join(hand.home, "report.md"));
    expect(code).toBe(1);
    expect(stdout).toMatch(/^fail +The helper that agents use: .*alowApps[\s\S]*^fail +Input reaches an app/m);
  } finally {
    await hand.stop();
  }
}, 120_000);

test("Pause ends it", async () => {
  const desktop = await startDesktop();
  const hand = await startDeskhand({ env: desktop.env });
  try {
    const running = hand.cli("selftest", "--report", join(hand.home, "report.md"));
    await expect.poll(async () => (await hand.cli("sessions")).stdout).toContain("Command line");
    await hand.cli("pause");
    const { code, stdout } = await running;
    expect([code, stdout]).toEqual([
      1,
      expect.stringMatching(/^fail +The self-test ran to its end: Deskhand is paused/m),
    ]);
    expect(stdout).not.toContain("The saved file");
  } finally {
    await hand.stop();
    await desktop.stop();
  }
}, 120_000);
