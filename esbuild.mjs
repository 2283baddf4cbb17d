// node esbuild.mjs [--watch]   Bundles every program into dist/, with source maps.
import { createHash } from "node:crypto";
import { chmodSync, copyFileSync, mkdirSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { configSchema } from "./native-helper/gate/config.ts";
import manifest from "./package.json" with { type: "json" };
import { inlinePlugin } from "./scripts/inline.ts";
import { writeNotices } from "./scripts/packaging/notices.ts";
import { asAscii, trimPlugin } from "./scripts/trim.ts";

const root = import.meta.dirname;
const dist = join(root, "dist");
const watching = process.argv.includes("--watch");
const UNKNOWN_ID = "0000-build-id-00";
/** An editor saves several files, or one in several steps. */
const GATHER_MS = 100;

/** Keeps the CLI's other commands in a file of their own, so that a verb call does not parse them. */
const splitCommands = {
  name: "split-commands",
  setup(bundler) {
    bundler.onResolve({ filter: /\/commands\/index\.ts$/ }, () => ({ path: "./commands.cjs", external: true }));
    bundler.onResolve({ filter: /\/mcp\/main\.ts$/ }, () => ({ path: "./mcp.cjs", external: true }));
  },
};

const common = {
  absWorkingDir: root,
  bundle: true,
  metafile: true,
  sourcemap: true,
  sourcesContent: false,
  logLevel: "warning",
  plugins: [inlinePlugin],
};

function forNode(id, entry, file, extra = {}) {
  return {
    ...common,
    entryPoints: [entry],
    outfile: join(dist, file),
    platform: "node",
    format: "cjs",
    target: "node20",
    mainFields: ["module", "main"],
    external: ["vscode"],
    supported: { "dynamic-import": false },
    minifyWhitespace: !watching,
    minifySyntax: !watching,
    // Escaping a character moves the rest of its line away from its source map.
    lineLimit: 500,
    define: {
      DESKHAND_BUILD: JSON.stringify({ version: manifest.version, id }),
      "import.meta.filename": "__filename",
      "import.meta.dirname": "__dirname",
    },
    ...extra,
  };
}

/** The build's id is a hash of the helper, which is written with it. */
async function buildHelper() {
  const options = { plugins: [inlinePlugin, trimPlugin], write: false };
  const { metafile, outputFiles } = await build(forNode(UNKNOWN_ID, "native-helper/main.ts", "helper.cjs", options));
  const [map, script] = [".map", ".cjs"].map((ending) => outputFiles.find(({ path }) => path.endsWith(ending)));
  const code = asAscii(script.text);
  const id = createHash("sha256").update(code).digest("hex").slice(0, UNKNOWN_ID.length);
  writeFileSync(script.path, code.replaceAll(UNKNOWN_ID, id));
  writeFileSync(map.path, map.contents);
  return { id, metafile };
}

async function buildAll() {
  mkdirSync(dist, { recursive: true });
  // CommonJS starts measurably sooner than a module, and every CLI call pays for the start.
  writeFileSync(join(dist, "package.json"), '{ "type": "commonjs" }\n');
  const helper = await buildHelper();
  const { id } = helper;
  const programs = [
    forNode(id, "src/cli/main.ts", "deskhand.js", {
      plugins: [inlinePlugin, splitCommands],
      banner: { js: "#!/usr/bin/env node" },
    }),
    forNode(id, "src/cli/commands/index.ts", "commands.cjs"),
    forNode(id, "src/mcp/main.ts", "mcp.cjs"),
    forNode(id, "src/extension/main.ts", "extension.cjs"),
    {
      ...common,
      entryPoints: ["webview-ui/main.tsx"],
      outdir: join(dist, "webview"),
      minify: !watching,
      target: "es2022",
      loader: { ".ttf": "file" },
      assetNames: "[name]",
    },
  ];
  const built = [helper, ...(await Promise.all(programs.map((options) => build(options))))];
  writeFileSync(join(dist, "build.json"), JSON.stringify({ version: manifest.version, id }));
  writeFileSync(join(dist, "config.schema.json"), JSON.stringify(configSchema()));
  await writeNotices([...new Set(built.flatMap(({ metafile }) => Object.keys(metafile.inputs)))]);
  // `deskhand test` brings this desktop where there is no display.
  copyFileSync(join(root, "scripts/desktop.sh"), join(dist, "desktop.sh"));
  chmodSync(join(dist, "deskhand.js"), 0o755);
}

/** Every program holds the helper's id, so any change builds them all. .vscode/tasks.json waits for these lines. */
async function rebuild() {
  console.log("[watch] build started");
  // esbuild has printed its own errors.
  await buildAll().catch((error) => error.errors ?? console.error(error));
  console.log("[watch] build finished");
}

if (watching) {
  let builds = rebuild();
  let timer;
  for (const folder of ["src", "native-helper", "webview-ui"]) {
    watch(join(root, folder), { recursive: true }, () => {
      clearTimeout(timer);
      timer = setTimeout(() => (builds = builds.then(rebuild)), GATHER_MS);
    });
  }
} else await buildAll();
