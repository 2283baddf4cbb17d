/** Snaps and Flatpaks. Neither can run here, so `snap` and `flatpak` are scripts that start the real Chromium. */
import { spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { withCall } from "../../../native-helper/call.ts";
import type { App } from "../../../native-helper/drivers/driver.ts";
import { leaveEditorSnap } from "../../../native-helper/drivers/linux/apps/sandbox.ts";
import { advertisedEndpoint } from "../../../native-helper/drivers/web/endpoints.ts";
import { createWebDriver } from "../../../native-helper/drivers/web/index.ts";

const appOf = (id: string, signer: string, pid?: number): App => ({
  id,
  name: id,
  aliases: [],
  signer,
  pid,
  running: !!pid,
  traits: [],
});
let home: string;

beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), "deskhand-packages-"));
  mkdirSync(join(home, "bin"));
  for (const manager of ["snap", "flatpak"]) {
    const script = `#!/bin/sh\necho "$@" > "$0.log"; shift 2; exec chromium --no-sandbox --headless "$@"\n`;
    writeFileSync(join(home, "bin", manager), script, { mode: 0o755 });
  }
  vi.stubEnv("HOME", home);
  vi.stubEnv("PATH", `${home}/bin:${process.env.PATH}`);
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true, force: true, maxRetries: 10 });
});

test.each([
  ["chromium_chromium", "snap:chromium", "snap/chromium/common"],
  ["com.google.Chrome", "flatpak:com.google.Chrome", ".var/app/com.google.Chrome/cache"],
])("%s starts through its package manager, with a throwaway profile that it can reach", async (id, signer, folder) => {
  const driver = createWebDriver({ identify: async (pid) => appOf(id, signer, pid) });
  const [manager, name] = signer.split(":");
  const opened = await withCall(50_000, (call) =>
    driver.open(appOf(id, signer), { profile: "throwaway" }, call),
  ).finally(() => driver.dispose());
  expect(opened.window).toMatch(/^t/);
  const started = readFileSync(join(home, `bin/${manager}.log`), "utf8");
  expect(started).toContain(`run ${name} about:blank --user-data-dir=${join(home, folder)}/deskhand-profile-`);
  expect(existsSync(/--user-data-dir=(\S+)/.exec(started)[1])).toBe(false);
});

test.each([
  ["chromium_chromium", "snap:chromium", "snap/chromium/common/chromium"],
  ["brave_brave", "snap:brave", "snap/brave/current/.config/BraveSoftware/Brave-Browser"],
  ["com.google.Chrome", "flatpak:com.google.Chrome", ".var/app/com.google.Chrome/config/google-chrome"],
])("%s is found where it keeps its profile", async (id, signer, folder) => {
  mkdirSync(join(home, folder), { recursive: true });
  writeFileSync(join(home, folder, "DevToolsActivePort"), "9321\n/devtools/browser/a");
  expect(await advertisedEndpoint(appOf(id, signer, 1), "browser")).toMatchObject({ port: 9321, asks: true });
});

test("an Electron app that could not be started again is not ended", async () => {
  const running = spawn("sleep", ["60"]);
  onTestFinished(() => void running.kill());
  const driver = createWebDriver({ identify: async () => undefined });
  await withCall(20_000, async (call) => {
    await expect(driver.open(appOf("slack", "slack", running.pid), { profile: "debug" }, call)).rejects.toMatchObject({
      code: "no-app",
    });
    expect([call.sent, running.signalCode]).toEqual([false, null]);
  });
});

test("what VS Code's snap put into the environment is taken out again", () => {
  const kept = { HOME: "/home/a", GTK_MODULES: "gail:atk-bridge", PATH: "/usr/bin:/snap/bin" };
  const env = {
    ...kept,
    SNAP: "/snap/code/200",
    SNAP_NAME: "code",
    GTK_PATH: "/snap/code/200/usr/lib/gtk-3.0",
    GTK_PATH_VSCODE_SNAP_ORIG: "",
    XDG_DATA_DIRS: "/snap/code/200/usr/share:/usr/share",
    XDG_DATA_DIRS_VSCODE_SNAP_ORIG: "/usr/share",
    GDK_PIXBUF_MODULE_FILE: "/home/a/snap/code/common/.cache/gdk-pixbuf-loaders.cache",
  };
  leaveEditorSnap(env);
  expect(env).toEqual({ ...kept, XDG_DATA_DIRS: "/usr/share" });
});
