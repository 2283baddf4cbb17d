import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { brokenRules, findCycle, importsOf, sendsInput } from "../../scripts/import-rules.ts";

test("every form of import is seen", () => {
  const source = [
    'import a, { type B } from "./a.ts";',
    'import type {\n  C,\n  D as E,\n} from "../c.ts";',
    'import "./style.css";',
    'export * as f from "zod";',
    'export const from = "not an import";',
    'const g = await import(\n  "vscode"\n);',
  ].join("\n");
  expect(importsOf("src/x/y.ts", source)).toEqual(["src/x/a.ts", "src/c.ts", "src/x/style.css", "zod", "vscode"]);
});

test("in the product's own files, the checker sees every import that esbuild does", async () => {
  const root = join(import.meta.dirname, "../..");
  const entryPoints = globSync("{src,native-helper,webview-ui}/**/*.{ts,tsx}", { cwd: root });
  const options = { absWorkingDir: root, outdir: "unused", write: false, metafile: true, jsx: "preserve" };
  const { metafile } = await build({ ...options, entryPoints });
  const outputs = Object.values(metafile.outputs);
  expect(outputs.flatMap((output) => output.imports).length).toBeGreaterThan(10);
  for (const { entryPoint, imports } of outputs) {
    const expected = imports.flatMap(({ path }) => importsOf(entryPoint, `import "${path}";`));
    const seen = importsOf(entryPoint, readFileSync(join(root, entryPoint), "utf8"));
    expect(seen, entryPoint).toEqual(expect.arrayContaining(expected));
  }
});

test.each([
  ["src/protocol/node.ts", "node:fs", 1],
  ["src/protocol/node.ts", "zod", 0],
  ["src/cli/main.ts", "native-helper/call.ts", 1],
  ["webview-ui/main.tsx", "native-helper/call.ts", 1],
  ["src/mcp/server.ts", "vscode", 1],
  ["src/cli/main.ts", "src/extension/main.ts", 1],
  ["src/extension/main.ts", "vscode", 0],
  ["native-helper/engine/act.ts", "native-helper/drivers/web/driver.ts", 1],
  ["native-helper/engine/act.ts", "native-helper/drivers/driver.ts", 0],
  ["native-helper/main.ts", "native-helper/drivers/web/driver.ts", 0],
  ["native-helper/drivers/web/page/walk.ts", "native-helper/drivers/web/tabs.ts", 0],
  ["native-helper/drivers/web/tabs.ts", "native-helper/drivers/common/run.ts", 0],
  ["native-helper/drivers/web/tabs.ts", "native-helper/gate/policy.ts", 1],
  ["native-helper/drivers/ios/driver.ts", "native-helper/drivers/macos/driver.ts", 1],
  ["native-helper/drivers/common/run.ts", "native-helper/engine/act.ts", 1],
  ["native-helper/main.ts", "test/support/agent.ts", 1],
])("%s importing %s breaks %i rules", (file, target, count) => {
  expect(brokenRules(file, target)).toHaveLength(count);
});

test("a circle of imports is found, and named", () => {
  const imports = (...pairs: string[]) => pairs.map(([file, target]) => ({ file, target }));
  expect(findCycle(imports("ab", "bc", "ac"))).toBeUndefined();
  expect(findCycle(imports("ab", "bc", "cd", "db"))).toEqual([..."bcdb"]);
});

test("input that is sent outside the pipeline is found", () => {
  expect(sendsInput("native-helper/engine/verbs/open.ts", "await driver.script?.(app)")).toBe(true);
  expect(sendsInput("native-helper/engine/action/pipeline.ts", "await delivery.send(call)")).toBe(false);
});
