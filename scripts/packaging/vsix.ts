import { execFile } from "node:child_process";
import { appendFile, cp, glob, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { PLATFORM_FILE } from "../../src/client/platform.ts";
import { cached } from "./helper/cache.ts";
import { buildHelper } from "./helper/executable.ts";
import { finishMacHelper } from "./helper/macos.ts";
import { type Platform, platformNamed } from "./helper/platforms.ts";
import { installRuntime } from "./helper/runtime.ts";
import { NOTICES, noticesFor } from "./notices.ts";

const ROOT = join(import.meta.dirname, "../..");

/** What goes into the extension's folder: from where in the project, and to where. */
const CONTENT = {
  dist: "dist",
  media: "media",
  LICENSE: "LICENSE",
  "CHANGELOG.md": "CHANGELOG.md",
  "src/extension/README.md": "README.md",
};
const MANIFEST = "src/extension/manifest.json";

/** Writes the platform's .vsix into `folder` from what `npm run build` left in dist/, and returns its path. */
export async function buildVsix(platform: Platform, folder: string): Promise<string> {
  const { version } = await readJson("package.json");
  const stage = await mkdtemp(join(tmpdir(), "deskhand-vsix-"));
  try {
    for (const [from, to] of Object.entries(CONTENT)) await cp(join(ROOT, from), join(stage, to), { recursive: true });
    const manifest = { ...(await readJson(MANIFEST)), version, files: ["**"] };
    await writeFile(join(stage, "package.json"), JSON.stringify(manifest, null, 2));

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
  const recipe = ["scripts/packaging", "package.json", "package-lock.json", MANIFEST];
  const files = await filesIn(
    ROOT,
    [...Object.keys(CONTENT), ...recipe].flatMap((path) => [path, `${path}/**`]),
  );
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
