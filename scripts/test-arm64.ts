/**
 * node scripts/test-arm64.ts [FILE...]   Runs the macOS driver's tests on arm64 under qemu-user, where structs and
 * floats travel as on Apple silicon. Only the tests' own processes are emulated. It needs Debian's qemu-user,
 * gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and libstdc++6-arm64-cross.
 */
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createVitest } from "vitest/node";
import { PLATFORMS } from "./packaging/helper/platforms.ts";
import { installRuntime } from "./packaging/helper/runtime.ts";

const root = join(import.meta.dirname, "..");
const modules = await installRuntime(root, "linux-arm64");
const folder = await mkdtemp(join(tmpdir(), "deskhand-arm64-"));
const node = join(folder, "node");
const emulated = join(modules, PLATFORMS["linux-arm64"].node, "bin/node");
// A test that starts `execPath` must come through the emulator again.
const preload = join(folder, "exec-path.cjs");
await writeFile(preload, `process.execPath = ${JSON.stringify(node)};\n`);
const emulator = `qemu-aarch64 -L /usr/aarch64-linux-gnu "${emulated}" --require "${preload}"`;
await writeFile(node, `#!/bin/sh\nexec ${emulator} "$@"\n`, { mode: 0o755 });
await writeFile(join(folder, "cc"), '#!/bin/sh\nexec aarch64-linux-gnu-gcc "$@"\n', { mode: 0o755 });

const vitest = await createVitest("test", { root, watch: false, globalSetup: [], maxWorkers: 1, testTimeout: 600_000 });
// The packages' add-ons for arm64 are found through NODE_PATH, and workers are forked from `execPath`.
Object.assign(process.env, { NODE_PATH: modules, PATH: `${folder}:${process.env.PATH}` });
process.execPath = node;
await vitest.start(process.argv.length > 2 ? process.argv.slice(2) : ["test/drivers/macos"]);
await vitest.close();
await rm(folder, { recursive: true });
