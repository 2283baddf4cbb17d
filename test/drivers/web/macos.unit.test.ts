/** Finding and ending a browser where macOS stands in the way. Its `open`, its lsof and its refusal to read are played. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { withCall } from "../../../native-helper/call.ts";
import { advertisedEndpoint } from "../../../native-helper/drivers/web/endpoints.ts";
import { Throwaway } from "../../../native-helper/drivers/web/launch.ts";
import * as programs from "../../../src/shared/programs.ts";

vi.mock("node:fs/promises", async (original) => {
  const real = await original<typeof import("node:fs/promises")>();
  const refusal = Object.assign(new Error("operation not permitted"), { code: "EPERM" });
  const readFile = (path: string, encoding: "utf8") =>
    path.includes("Application Support") ? Promise.reject(refusal) : real.readFile(path, encoding);
  return { ...real, readFile };
});
vi.mock("../../../src/shared/programs.ts", { spy: true });

const CHROME = { id: "com.google.Chrome", name: "Chrome", aliases: [], signer: "EQHXZ8M8AV", traits: [] };

function onMac() {
  const { platform } = process;
  Object.defineProperty(process, "platform", { value: "darwin" });
  onTestFinished(() => void Object.defineProperty(process, "platform", { value: platform }));
}

test("a profile that may not be read is not taken for debugging being off", async () => {
  onMac();
  const stdout = Buffer.from("p4242\nf80\nn*:7000\nf126\nn127.0.0.1:9222\n");
  vi.mocked(programs.runProgram).mockResolvedValueOnce({ ok: true, code: 0, stdout, stderr: "" });
  const endpoint = await advertisedEndpoint({ ...CHROME, pid: 4242, running: true }, "Google Chrome");
  expect(endpoint).toEqual({ port: 9222, asks: true });
});

test("a throwaway browser that never listens is ended, although it is no child of the helper", async () => {
  onMac();
  let ended: Promise<unknown> | undefined;
  vi.mocked(programs.startProgram).mockImplementationOnce((_open, args) => {
    const option = args.find((arg) => arg.startsWith("--user-data-dir=")) as string;
    const browser = spawn(process.execPath, ["-e", "setTimeout(() => {}, 20_000)", "--", option]);
    ended = once(browser, "exit");
    symlinkSync(`ann-s-mac-${browser.pid}`, `${option.split("=")[1]}/SingletonLock`);
    return spawn("true");
  });
  const throwaway = new Throwaway();
  await expect(withCall(1500, (call) => throwaway.start({ ...CHROME, running: false }, call))).rejects.toThrow("time");
  await throwaway.remove();
  expect(await ended).toEqual([null, "SIGTERM"]);
});
