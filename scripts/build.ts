/** Bundles every program into dist/. */
import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import manifest from "../package.json" with { type: "json" };
import { inlinePlugin } from "./inline.ts";
import { writeNotices } from "./packaging/notices.ts";
import { asAscii, trimPlugin } from "./trim.ts";

const root = join(import.meta.dirname, "..");
const dist = join(root, "dist");
const UNKNOWN_ID = "0000-build-id-00";
const inputs = new Set<string>();

async function bundle(options: BuildOptions): Promise<string | undefined> {
  const { metafile, outputFiles } = await build({ ...options, metafile: true });
  for (const input of Object.keys(metafile.inputs)) inputs.add(input);
  return outputFiles?.[0]?.text;
}

/** Keeps the CLI's other commands in a file of their own, so that a verb call does not parse them. */
const splitCommands: Plugin = {
  name: "split-commands",
  setup(bundler): void {
    bundler.onResolve({ filter: /\/commands\/index\.ts$/ }, () => ({ path: "./commands.cjs", external: true }));
    bundler.onResolve({ filter: /\/mcp\/main\.ts$/ }, () => ({ path: "./mcp.cjs", external: true }));
  },
};

/** For each file that imports it, esbuild would copy the editor's whole API, which is most of the time that loading takes. */
const requireEditor: Plugin = {
  name: "require-editor",
  setup(bundler): void {
    bundler.onLoad({ filter: /src\/extension\/.*\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(
        'import * as vscode from "vscode"',
        'const vscode = require("vscode")',
      ),
      loader: "ts",
    }));
  },
};

function forNode(id: string, entry: string, file: string, extra: BuildOptions = {}): BuildOptions {
  return {
    absWorkingDir: root,
    entryPoints: [entry],
    outfile: join(dist, file),
    bundle: true,
    platform: "node",
    format: "cjs",
    target: "node20",
    mainFields: ["module", "main"],
    external: ["vscode"],
    supported: { "dynamic-import": false },
    minifyWhitespace: true,
    minifySyntax: true,
    logLevel: "warning",
    plugins: [inlinePlugin],
    define: {
      DESKHAND_BUILD: JSON.stringify({ version: manifest.version, id }),
      "import.meta.filename": "__filename",
      "import.meta.dirname": "__dirname",
    },
    ...extra,
  };
}

/** The build's id is a hash of the helper, which is written with it. */
async function buildHelper(): Promise<string> {
  const options = { plugins: [inlinePlugin, trimPlugin], write: false };
  const code = asAscii((await bundle(forNode(UNKNOWN_ID, "native-helper/main.ts", "helper.cjs", options))) ?? "");
  const id = createHash("sha256").update(code).digest("hex").slice(0, UNKNOWN_ID.length);
  writeFileSync(join(dist, "helper.cjs"), code.replaceAll(UNKNOWN_ID, id));
  return id;
}

mkdirSync(dist, { recursive: true });
// CommonJS starts measurably sooner than a module, and every CLI call pays for the start.
writeFileSync(join(dist, "package.json"), '{ "type": "commonjs" }\n');
const id = await buildHelper();
const programs: BuildOptions[] = [
  forNode(id, "src/cli/main.ts", "deskhand.js", {
    plugins: [inlinePlugin, splitCommands],
    banner: { js: "#!/usr/bin/env node" },
  }),
  forNode(id, "src/cli/commands/index.ts", "commands.cjs"),
  forNode(id, "src/mcp/main.ts", "mcp.cjs"),
  forNode(id, "src/extension/main.ts", "extension.cjs", { plugins: [inlinePlugin, requireEditor] }),
  {
    absWorkingDir: root,
    entryPoints: ["webview-ui/main.tsx"],
    outdir: join(dist, "webview"),
    bundle: true,
    minify: true,
    target: "es2022",
    loader: { ".ttf": "file" },
    assetNames: "[name]",
    logLevel: "warning",
    plugins: [inlinePlugin],
  },
];
await Promise.all(programs.map(bundle));
writeFileSync(join(dist, "build.json"), JSON.stringify({ version: manifest.version, id }));
await writeNotices([...inputs]);
chmodSync(join(dist, "deskhand.js"), 0o755);
