/** The helper for Linux on Arm, under qemu-user. */
import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { buildHelper } from "../../scripts/packaging/helper/executable.ts";
import { installRuntime } from "../../scripts/packaging/helper/runtime.ts";
import { prepareHome, socketPath } from "../../src/shared/home.ts";
import { startDeskhand } from "../support/agent.ts";
import { startDesktop } from "../support/desktop.ts";

const ROOT = join(import.meta.dirname, "../..");
const EMULATOR = process.arch === "arm64" ? [] : ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"];

test("it works a real app, and loads its own image library", async () => {
  const folder = mkdtempSync(join(tmpdir(), "deskhand-arm-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const bin = join(folder, "bin");
  await buildHelper(join(ROOT, "dist/helper.cjs"), "linux-arm64", await installRuntime(ROOT, "linux-arm64"), bin);
  const desktop = await startDesktop();
  onTestFinished(() => desktop.stop());
  const home = prepareHome(join(folder, "home"));
  const [program, ...args] = [...EMULATOR, join(bin, "deskhand-helper"), "--home", home];
  const helper = spawn(program, args, { env: desktop.env, stdio: ["ignore", "ignore", "inherit"] });
  onTestFinished(() => void helper.kill("SIGKILL"));
  await vi.waitUntil(() => existsSync(socketPath(home)) || helper.exitCode !== null || helper.signalCode, 120_000);
  const hand = await startDeskhand({ env: desktop.env, home });
  onTestFinished(() => hand.stop());
  expect((await hand.user()).pid).toBe(helper.pid);

  const call = (verb: string, more: object = {}) =>
    hand.call(verb, { app: "gnome-calculator", timeout: 60_000, ...more });
  expect((await call("open")).text).toMatch(/^verified/);
  expect((await call("click", { target: 'button "7"' })).text).toMatch(/^verified[\s\S]*"7"/);
  const { text, image } = await call("screenshot");
  expect(image?.mimeType, text).toBe("image/jpeg");
}, 600_000);
