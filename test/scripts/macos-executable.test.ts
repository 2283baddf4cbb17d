/** The real Mach-O file after the helper has been injected into it and it has been signed, read with LLVM's tools. */
import { execFileSync } from "node:child_process";
import { globSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { buildHelper } from "../../scripts/packaging/helper/executable.ts";
import { finishMacHelper } from "../../scripts/packaging/helper/macos.ts";
import { assertSigned } from "../../scripts/packaging/helper/macos-signature.ts";
import { macHelperObstacle } from "../../scripts/packaging/helper/macos-signing.ts";
import { PLATFORMS } from "../../scripts/packaging/helper/platforms.ts";
import { installRuntime } from "../../scripts/packaging/helper/runtime.ts";
import { MAC_HELPER } from "../../src/protocol/macos.ts";

const ROOT = join(import.meta.dirname, "../..");
const TOOLS = join(homedir(), ".cache/deskhand-dev/macos-tools/bin");

function output(tool: string, ...args: string[]) {
  return execFileSync(join(TOOLS, tool), args, { encoding: "utf8", maxBuffer: 1 << 28 }).split("\n");
}

/** Without the line that names the file. */
const dump = (what: string, file: string) =>
  output("llvm-objdump", "--macho", what, file).filter((line) => line && !line.startsWith(file));
const lastWords = (lines: string[]) => lines.map((line) => line.split(" ").at(-1));

test("injection leaves Node's exports and imports as they were, and every page's hash holds", async () => {
  // Without conda-forge's tools there is no package for macOS, and packaging says so.
  if (macHelperObstacle()) return expect(macHelperObstacle()).toContain("micromamba");
  const bin = mkdtempSync(join(tmpdir(), "deskhand-mach-o-"));
  onTestFinished(() => rmSync(bin, { recursive: true }));
  const modules = await installRuntime(ROOT, "darwin-arm64");
  await buildHelper(join(ROOT, "dist/helper.cjs"), "darwin-arm64", modules, bin);
  await finishMacHelper(bin, "1.0.0");
  const node = join(modules, PLATFORMS["darwin-arm64"].node, "bin/node");
  const helper = join(bin, MAC_HELPER.bundle, MAC_HELPER.executable);

  for (const what of ["--exports-trie", "--dylibs-used", "--dyld-info", "--bind"]) {
    const [before, after] = [dump(what, node), dump(what, helper)];
    expect([what, after.length, after.find((line, index) => line !== before[index])]).toEqual([
      what,
      before.length,
      undefined,
    ]);
  }
  const exported = new Set(lastWords(dump("--exports-trie", helper)));
  const addOns = globSync(join(bin, "**/*.node"));
  const needed = addOns
    .flatMap((file) => output("llvm-nm", "-u", file))
    .filter((name) => /^_(napi|node_api|uv)_/.test(name));
  expect([addOns.length, needed.length > 20]).toEqual([2, true]);
  expect(needed.filter((name) => !exported.has(name))).toEqual([]);

  for (const file of [helper, ...globSync(join(bin, "**/*.{node,dylib}"))]) assertSigned(readFileSync(file), file);
  const { id } = JSON.parse(readFileSync(join(ROOT, "dist/build.json"), "utf8"));
  expect(dump("--section-headers", helper).join()).toContain("__NODE_SEA_BLOB");
  expect(
    [id, "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2:1"].every((text) => readFileSync(helper).includes(text)),
  ).toBe(true);
}, 400_000);
