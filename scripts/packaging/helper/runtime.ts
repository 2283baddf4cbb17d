import { execFile } from "node:child_process";
import { cp, readFile, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { promisify } from "node:util";
import { cached } from "./cache.ts";
import { PLATFORMS, type Platform } from "./platforms.ts";

/** What the helper never loads. Licence files are collected into the notices before these are dropped. */
const UNUSED = [
  /(^|\/)\./,
  /\.(md|map|[cm]?ts|mjs|cc|hh?|inc|S|asm|gyp|iml|ejs|bnf)$/,
  /^(node-|opencollective-postinstall|idb-keyval|zlibjs|tr46|whatwg-url|webidl-conversions)/,
  /^koffi\/(doc|lib|vendor|cnoke)/,
  /^@koromix\/[^/]+\/musl/,
  /^tesseract\.js\/(dist|docs|examples|scripts|karma)/,
  /^bmp-js\/test/,
  // Of six builds, tesseract.js picks this one on the Node that the helper is made of.
  /^tesseract\.js-core\/tesseract-core(?!-relaxedsimd\.(js|wasm)$)/,
  /^@tesseract\.js-data\/eng\/4\.0\.0$/,
];

/**
 * Installs a platform's Node and the packages that cannot be bundled, and returns their node_modules folder.
 * The project's lockfile decides the versions and checksums, so this works for any platform from any other.
 */
export async function installRuntime(root: string, platform: Platform): Promise<string> {
  const { os, cpu, node } = PLATFORMS[platform];
  const lockfile = await readFile(join(root, "package-lock.json"), "utf8");
  const { packages } = JSON.parse(lockfile);
  const manifest = {
    dependencies: packages[""].dependencies,
    optionalDependencies: { [node]: packages[`node_modules/${node}`].version },
  };
  const folder = await cached(`runtime-${platform}`, [lockfile], async (into) => {
    await writeFile(join(into, "package.json"), JSON.stringify(manifest));
    await writeFile(join(into, "package-lock.json"), lockfile);
    const target = [`--os=${os}`, `--cpu=${cpu}`, "--libc=glibc"];
    const flags = ["--prefix", into, "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-bin-links"];
    await promisify(execFile)("npm", ["install", ...target, ...flags]);
  });
  return join(folder, "node_modules");
}

export async function copyModules(modules: string, to: string): Promise<void> {
  const used = (path: string): boolean => !UNUSED.some((pattern) => pattern.test(relative(modules, path)));
  await cp(modules, to, { recursive: true, filter: used });
}
