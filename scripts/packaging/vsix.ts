import { execFile } from "node:child_process";
import { appendFile, cp, glob, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { listFiles, PackageManager } from "@vscode/vsce";
import { PLATFORM_FILE } from "../../src/shared/platform.ts";
import { cached } from "./helper/cache.ts";
import { buildHelper } from "./helper/executable.ts";
import { finishMacHelper } from "./helper/macos.ts";
import { type Platform, platformNamed } from "./helper/platforms.ts";
import { installRuntime } from "./helper/runtime.ts";
import { NOTICES, noticesFor } from "./notices.ts";

const ROOT = join(import.meta.dirname, "../..");

/** The Marketplace's page, which takes the place of the repository's README. */
const LISTING = "src/extension/README.md";

/** What .vscodeignore lets into the extension, as paths from the project's root. */
function extensionFiles(): Promise<string[]> {
  return listFiles({ cwd: ROOT, packageManager: PackageManager.None });
}

/** Writes the platform's .vsix into `folder` from what `npm run build` left in dist/, and returns its path. */
export async function buildVsix(platform: Platform, folder: string): Promise<string> {
  const {
    scripts: _scripts,
    dependencies: _used,
    devDependencies: _tools,
    bin: _bin,
    ...manifest
  } = await readJson("package.json");
  const { version } = manifest;
  const stage = await mkdtemp(join(tmpdir(), "deskhand-vsix-"));
  try {
    for (const file of await extensionFiles()) await cp(join(ROOT, file), join(stage, file));
    await cp(join(ROOT, LISTING), join(stage, "README.md"));
    await writeFile(join(stage, "package.json"), JSON.stringify({ ...manifest, files: ["**"] }, null, 2));

    const modules = await installRuntime(ROOT, platform);
    const script = join(stage, "dist/helper.cjs");
    await buildHelper(script, platform, modules, join(stage, "bin"));
    if (platform === "darwin-arm64") await finishMacHelper(join(stage, "bin"), String(version));
    await rm(script);
    await writeFile(join(stage, "bin", PLATFORM_FILE), platform);

    await rename(join(stage, "dist", NOTICES), join(stage, NOTICES));
    await appendFile(join(stage, NOTICES), await noticesFor(await filesIn(modules, ["**/package.json"])));

    const vsix = join(folder, `deskhand-${platform}-${version}.vsix`);
    const vsce = fileURLToPath(import.meta.resolve("@vscode/vsce/vsce"));
    const flags = ["--no-dependencies", "--allow-missing-repository", "--no-rewrite-relative-links"];
    await promisify(execFile)(process.execPath, [vsce, "package", "--target", platform, "--out", vsix, ...flags], {
      cwd: stage,
    });
    return vsix;
  } finally {
    await rm(stage, { recursive: true });
  }
}

/** This machine's .vsix, for tests. It is built again only when something that goes into it has changed. */
export async function currentVsix(): Promise<string> {
  const files = await filesIn(ROOT, [
    ...(await extensionFiles()),
    LISTING,
    "package-lock.json",
    "scripts/packaging/**",
  ]);
  const inputs = await Promise.all(files.map(async (file) => [relative(ROOT, file), await readFile(file)]));
  const folder = await cached("vsix", inputs.flat(), async (into) => {
    await rename(await buildVsix(platformNamed(`${process.platform}-${process.arch}`), into), join(into, "test.vsix"));
  });
  return join(folder, "test.vsix");
}

async function filesIn(cwd: string, patterns: string[]): Promise<string[]> {
  const files: string[] = [];
  for await (const entry of glob(patterns, { cwd, withFileTypes: true })) {
    if (entry.isFile()) files.push(join(entry.parentPath, entry.name));
  }
  return files.sort();
}

async function readJson(path: string): Promise<Record<string, unknown>> {
  return JSON.parse(await readFile(join(ROOT, path), "utf8"));
}
