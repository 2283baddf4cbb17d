/** The real adb, with a server of its own that looks for nothing, and stand-in devices on loopback. */
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { vi } from "vitest";
import { startAdbd } from "./adbd.ts";
import { AndroidSystem } from "./android-system.ts";
import { installPrograms } from "./programs.ts";

const which = (name: string) => execFileSync("/bin/sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();
const PATIENCE = { timeout: 30_000, interval: 30 };

/** An adb whose server has a socket in this folder. It notes its arguments there, as a list of processes would show them. */
export function privateAdb(folder: string) {
  const socket = join(folder, "socket");
  const path = join(folder, "adb");
  const env = `HOME='${folder}' TMPDIR='${folder}' ADB_EMU=0 ADB_MDNS=0 ADB_USB=0 ADB_SERVER_SOCKET='localfilesystem:${socket}'`;
  writeFileSync(path, `#!/bin/sh\nexport ${env}\necho "$*" >>'${folder}/arguments'\nexec '${which("adb")}' "$@"\n`, {
    mode: 0o755,
  });
  return { path, socket };
}

export async function startAndroid() {
  const folder = mkdtempSync(join(tmpdir(), "adb-"));
  const { path, socket } = privateAdb(folder);
  // The shell ends the server when its input closes, so that it goes even if the test's process is killed.
  const server = spawn("/bin/sh", ["-c", '"$0" nodaemon server & read -r _; kill $!; wait', path], {
    stdio: ["pipe", "ignore", "ignore"],
  });
  await vi.waitUntil(() => existsSync(socket), PATIENCE);
  const adb = async (...args: string[]) => (await promisify(execFile)(path, args)).stdout;
  const closers: (() => void)[] = [];

  async function attach({ emulator = false, unauthorized = false, model = "Pixel 9" } = {}) {
    const system = new AndroidSystem(emulator);
    const bin = mkdtempSync(join(folder, "bin-"));
    const programs = await installPrograms(bin, system.programs());
    for (const name of ["grep", "sleep", "timeout"]) symlinkSync(which(name), join(bin, name));
    const adbd = await startAdbd({ model, folder: bin, unauthorized });
    const terminal = createServer((client) => {
      client.on("error", () => {}).write("Android Console\r\nOK\r\n");
      client.on("data", (data) => {
        if (!/^kill$/m.test(String(data))) return;
        client.end("OK: killing emulator, bye bye\r\nOK\r\n");
        adbd.unplug();
      });
    });
    await once(terminal.listen(0, "127.0.0.1"), "listening");
    closers.push(programs.close, adbd.close, () => terminal.close());
    const { port } = terminal.address() as AddressInfo;
    const serial = emulator ? `emulator-${port}` : `127.0.0.1:${adbd.port}`;
    await adb("connect", emulator ? `emu:${port},${adbd.port}` : serial);
    const ready = `${serial}\t${unauthorized ? "unauthorized" : "device"}`;
    await vi.waitUntil(async () => (await adb("devices")).includes(ready), PATIENCE);
    return {
      id: `android:${serial}`,
      serial,
      system,
      phone: system.phone,
      bin,
      runs: programs.runs,
      complaints: adbd.complaints,
      unplug: adbd.unplug,
      dumps: () => programs.runs.filter(([name]) => name === "uiautomator").length,
      reset() {
        system.reset();
        programs.runs.length = 0;
        adbd.complaints.length = 0;
      },
    };
  }

  async function stop() {
    server.stdin.end();
    await once(server, "exit");
    for (const close of closers) close();
    rmSync(folder, { recursive: true, force: true });
  }

  return { path, folder, adb, attach, stop };
}
