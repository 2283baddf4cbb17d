/** The two import suffixes that the build and the tests understand. */
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type Plugin } from "esbuild";

export const SUFFIX = /\?(source|static)$/;

async function sourceOf(file: string): Promise<string> {
  const inPage = file.endsWith(".page.ts");
  const { outputFiles } = await build({
    entryPoints: [file],
    bundle: true,
    write: false,
    minify: inPage,
    format: "iife",
    globalName: "exported",
    platform: inPage ? "browser" : "node",
    // The JavaScript engine of KWin is that of Qt.
    target: inPage ? "es2022" : file.endsWith(".kwin.ts") ? "es2016" : "node20",
    // A worker made from a string has no file of its own, so it resolves packages from the program that started it.
    define: { "import.meta.filename": "process.env.DESKHAND_PROGRAM" },
  });
  return `export default ${JSON.stringify(outputFiles[0]?.text)};`;
}

async function valuesOf(file: string): Promise<string> {
  const values: Record<string, unknown> = await import(pathToFileURL(file).href);
  return Object.entries(values)
    .map(
      ([name, value]) => `export const ${name} = /* @__PURE__ */ JSON.parse(${JSON.stringify(JSON.stringify(value))});`,
    )
    .join("\n");
}

/** `?source` gives a file bundled into a string. `?static` gives its exports as they are at build time. */
export function inline(id: string): Promise<string> {
  return (id.endsWith("?source") ? sourceOf : valuesOf)(id.replace(SUFFIX, ""));
}

export const inlinePlugin: Plugin = {
  name: "inline",
  setup(bundler): void {
    bundler.onResolve({ filter: SUFFIX }, ({ path, importer }) => ({
      path: resolve(dirname(importer), path),
      namespace: "inline",
    }));
    bundler.onLoad({ filter: /./, namespace: "inline" }, async ({ path }) => ({ contents: await inline(path) }));
  },
};
