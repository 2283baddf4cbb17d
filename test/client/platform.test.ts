/** Other computers are played by a Node that misreports what it runs on. */
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { PLATFORM_FILE } from "../../src/shared/platform.ts";
import { CLI } from "../support/agent.ts";

function runOn(platform: string, cpu: string, madeFor: string | undefined, ...args: string[]) {
  const root = mkdtempSync(join(tmpdir(), "deskhand-platform-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  cpSync(dirname(CLI), join(root, "dist"), { recursive: true });
  mkdirSync(join(root, "bin"));
  if (madeFor) writeFileSync(join(root, "bin", PLATFORM_FILE), madeFor);
  const [os, arch] = platform.split("-");
  writeFileSync(
    join(root, "disguise.cjs"),
    `Object.defineProperties(process, { platform: { value: "${os}" }, arch: { value: "${arch}" } });
    require("node:os").cpus = () => [{ model: "${cpu}" }];`,
  );
  const options = { cwd: root, env: { HOME: root, DISPLAY: "" }, encoding: "utf8" } as const;
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ["-r", "./disguise.cjs", "dist/deskhand.js", ...args],
    options,
  );
  spawnSync(process.execPath, ["dist/deskhand.js", "stop"], options);
  return { status, text: stdout + stderr };
}

test.each([
  ["win32-x64", "Intel", undefined, "does not run on Windows"],
  ["win32-x64", "Intel", "linux-x64", "does not run on Windows"],
  ["darwin-x64", "Intel", "darwin-arm64", "but its npm package does"],
  ["darwin-x64", "Apple M2", undefined, "Install Node for Apple silicon"],
  ["darwin-arm64", "Apple M2", "linux-x64", "Install the .vsix for darwin-arm64"],
  ["linux-arm64", "", "linux-x64", "Install the .vsix for linux-arm64"],
  ["linux-riscv64", "", "linux-x64", "There is no extension for it"],
])("on %s (%s), a copy for %s says why it cannot run", (platform, cpu, madeFor, words) => {
  const text = expect.stringContaining(words);
  expect(runOn(platform, cpu, madeFor, "apps")).toEqual({ status: 2, text });
  expect(runOn(platform, cpu, madeFor, "doctor")).toEqual({ status: 1, text });
});

test("on an Intel Mac the npm package starts its helper", () => {
  expect(runOn("darwin-x64", "Intel", undefined, "recipe", "list")).toEqual({
    status: 0,
    text: expect.stringMatching(/^ok/),
  });
});

test("on Windows the help still shows, and no client's configuration is written", () => {
  expect(runOn("win32-x64", "Intel", undefined, "--help").status).toBe(0);
  expect(runOn("win32-x64", "Intel", undefined, "connect", "cursor").text).toContain("does not run on Windows");
});
